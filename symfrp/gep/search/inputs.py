"""What an input's unit, name and range say about the part that it can play in a clause.

The names only make one product likelier than another, and say which components a member may lack.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from symfrp.columns import split_header
from symfrp.equation import Quantity, Variable
from symfrp.units import measure
from symfrp.units.dimensions import AREA, FORCE, LENGTH, STRESS, dimension_of, is_same_dimension

PURE = "-"
"""The unit of a modifier's step."""

_GROWTH = ((LENGTH, 1), (AREA, 2), (3 * LENGTH, 3), (4 * LENGTH, 4), (FORCE, 2), (FORCE + LENGTH, 3))

_MODULUS = re.compile(r"E")
_BAR_STRENGTH = re.compile(r"f(y|u|f|s|p)")
_BAR_RATIO = re.compile(r"(?i)rho|r[lsvwthfb]?$|p[stvwf]$")
_BAR_AREA = re.compile(r"A[sfvpht]")
_MAY_BE_LACKING = re.compile(
    r"(rho|r|p|A|a)s?(v|t|h|wh|wv|sw|sp)$"  # stirrups, ties and web bars
    r"|(rho|r)[a-z]{0,2}fy[a-z]?$"  # a steel ratio times its yield stress
    r"|(sigma|s)(0|v|n|cp)$"  # an axial stress
    r"|(?i:.*(axial|stirrup|prestress|precompress))"
)
_AXIAL_LOAD = re.compile(r"[NP](u|0|Ed)?$")


@dataclass(frozen=True)
class Input:
    """A numeric input, as the mechanism link sees it."""

    symbol: str
    dimension: float
    size: float
    """Of its unit, in SI units."""
    can_multiply: bool
    """Whether it may be a factor of a mechanism or a ratio: it is never negative, and its scale has a true zero."""
    is_optional: bool
    """Whether a member may lack it altogether, as with stirrups or an axial load."""
    is_named_component: bool
    """Whether its name, or the user, says so."""

    @property
    def name(self) -> str:
        """Its symbol, as one word."""
        return self.symbol.replace("_", "")

    def has(self, dimension: float) -> bool:
        """Whether it is of this dimension."""
        return is_same_dimension(self.dimension, dimension)

    @property
    def growth(self) -> int:
        """The power of a member's size by which it grows, when the materials stay the same."""
        return next((power for dimension, power in _GROWTH if self.has(dimension)), 0)

    @property
    def is_modulus(self) -> bool:
        """Whether it is an elastic modulus, which gives a force only with a strain."""
        return self.has(STRESS) and bool(_MODULUS.match(self.name))

    @property
    def is_bar_stress(self) -> bool:
        """Whether it is the strength or the modulus of a reinforcement."""
        is_concrete = self.name.startswith(("Ec", "Em"))
        return self.has(STRESS) and not is_concrete and (self.is_modulus or bool(_BAR_STRENGTH.match(self.name)))

    @property
    def is_matrix_strength(self) -> bool:
        """Whether it may be the strength of concrete, grout or masonry, which clauses take under a root."""
        return self.has(STRESS) and not (self.is_bar_stress or self.is_modulus or self.is_optional)

    @property
    def is_bar_amount(self) -> bool:
        """Whether it is the ratio or the area of a reinforcement."""
        pattern = _BAR_RATIO if self.has(0.0) else _BAR_AREA if self.has(AREA) else None
        return bool(pattern and pattern.match(self.name))


def read_input(variable: Variable, is_declared_optional: bool = False) -> Input:
    """An input is optional if it is zero in some test, or is named as stirrups, web steel or an axial load are."""
    unit, low = measure(variable.unit), variable.range[0]
    dimension = dimension_of(variable.unit)
    name = variable.symbol.replace("_", "")
    is_load = is_same_dimension(dimension, FORCE) and _AXIAL_LOAD.match(name)
    is_named = (
        is_declared_optional or is_load or (not is_same_dimension(dimension, LENGTH) and _MAY_BE_LACKING.match(name))
    )
    return Input(
        symbol=variable.symbol,
        dimension=dimension,
        size=unit.size if unit else 1.0,
        can_multiply=unit is not None and low >= 0 and not unit.zero and not unit.dimension[-1],
        is_optional=low == 0 or (low > 0 and bool(is_named)),
        is_named_component=bool(is_named),
    )


def has_dimension(quantity: Quantity) -> bool:
    """Whether its unit is known, and is not that of a pure number."""
    unit = measure(quantity.unit)
    return unit is not None and not unit.is_pure_number


def modifier_for(headers: Iterable[str]) -> str:
    """The description of a modifier's step."""
    return f"modifier for {', '.join(split_header(header)[0] for header in headers)}"
