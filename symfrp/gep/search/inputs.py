"""The role that an input can have in a clause, judged from its unit, kind and range.

The kind only makes one product more likely than another, and shows which components a member may lack.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from symfrp.columns import split_header
from symfrp.equation import Quantity, Variable
from symfrp.equation.kinds import confirmed_kind, meaning_of
from symfrp.units import measure, temperatures
from symfrp.units.dimensions import AREA, FORCE, LENGTH, STRESS, dimension_of, is_same_dimension

PURE = "-"
"""The unit of a modifier's step."""

_GROWTH = ((LENGTH, 1), (AREA, 2), (3 * LENGTH, 3), (4 * LENGTH, 4), (FORCE, 2), (FORCE + LENGTH, 3))


@dataclass(frozen=True)
class Input:
    """A numeric input, with the properties that the mechanism link uses."""

    symbol: str
    dimension: float
    unit: str
    size: float
    """The size of its unit, in SI units."""
    zero: float
    """The zero of its unit's scale, in SI units: 273.15 for °C."""
    can_multiply: bool
    """Whether it may be a factor of a mechanism or a ratio: it is never negative, and its scale has a true zero."""
    is_optional: bool
    """Whether a member may lack it altogether, as with stirrups or an axial load."""
    is_named_component: bool
    """Whether its kind, or the user, states that a member may lack it."""
    is_temperature: bool
    """Whether it is a temperature, and not a rise in temperature."""
    is_exposure_time: bool
    """Whether it is a time, other than the specimen's age."""
    may_be_bonded_length: bool
    place: int
    """Its position among the user's numeric inputs. This sets only the order of printing."""
    part: str = ""
    """Its role in a mechanism, from the glossary: "bar amount", "bar strength" and so on."""
    component: str = ""
    """The reinforcement that it describes, such as "stirrups". An amount and a stress of one component go together."""

    def has(self, dimension: float) -> bool:
        """Return whether the input has this dimension."""
        return is_same_dimension(self.dimension, dimension)

    @property
    def growth(self) -> int:
        """The power of a member's size by which it grows, when the materials stay the same."""
        return next((power for dimension, power in _GROWTH if self.has(dimension)), 0)

    @property
    def is_modulus(self) -> bool:
        """Whether it is an elastic modulus, which gives a force only with a strain."""
        return self.has(STRESS) and self.part in ("modulus", "bar modulus")

    @property
    def is_bar_stress(self) -> bool:
        """Whether it is the strength or the modulus of a reinforcement."""
        return self.has(STRESS) and self.part in ("bar strength", "bar modulus")

    @property
    def is_matrix_strength(self) -> bool:
        """Whether it may be the strength of concrete, grout or masonry, which clauses take under a root."""
        return self.has(STRESS) and not (self.is_bar_stress or self.is_modulus or self.is_optional)

    @property
    def is_bar_amount(self) -> bool:
        """Whether it is the ratio or the area of a reinforcement."""
        return self.part == "bar amount" and (self.has(0.0) or self.has(AREA))

    @property
    def is_layer_thickness(self) -> bool:
        """Whether it is the thickness of a bonded sheet or a jacket."""
        return self.part == "layer thickness" and self.has(LENGTH)


def read_input(variable: Variable, is_declared_optional: bool = False, place: int = 0) -> Input:
    """Describe a variable for the search. It is optional if it is zero in some test, or a member can lack its kind."""
    unit, low = measure(variable.unit), variable.range[0]
    kind = confirmed_kind(variable)
    is_named = is_declared_optional or kind.may_be_absent
    dimension = dimension_of(variable.unit)
    # A rise has a unit of its own, such as Δ°C. Values in kelvin that reach zero are rises too.
    is_temperature = unit is not None and temperatures.is_temperature(variable.unit) and low * unit.size + unit.zero > 0
    is_exposure_time = is_same_dimension(dimension, dimension_of("s")) and not kind.is_a("age") and low >= 0
    return Input(
        symbol=variable.symbol,
        dimension=dimension,
        unit=variable.unit,
        size=unit.size if unit else 1.0,
        zero=unit.zero if unit else 0.0,
        can_multiply=unit is not None and low >= 0 and not unit.zero and not unit.dimension[-1],
        is_optional=not is_temperature and low >= 0 and (low == 0 or is_named or kind.is_a("exposure time")),
        is_named_component=is_named,
        is_temperature=is_temperature,
        is_exposure_time=is_exposure_time,
        may_be_bonded_length=kind.is_a("bonded length") or kind.name == "length",
        place=place,
        part=kind.part,
        component=kind.component,
    )


def is_resistance(result: Quantity) -> bool:
    """Return whether the result is a resistance or a strength."""
    return any(map(confirmed_kind(result, is_result=True).is_a, ("resistance", "strength")))


def has_dimension(quantity: Quantity) -> bool:
    """Return whether the quantity's unit is known, and is not that of a pure number."""
    unit = measure(quantity.unit)
    return unit is not None and not unit.is_pure_number


def modifier_for(variables: Iterable[Variable]) -> str:
    """Describe a modifier's step by the meanings of its inputs, or by their names where they have none."""
    return f"modifier for {' and '.join(meaning_of(each) or split_header(each.header)[0] for each in variables)}"
