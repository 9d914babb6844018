"""Sizes that no member can have together, such as an effective depth over the total depth. Kinds decide, not names."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from symfrp.equation.content import EquationContent
from symfrp.equation.kinds import kind_of
from symfrp.equation.parts import Variable
from symfrp.errors import InputError
from symfrp.units import conversion

_ROUNDING = 1e-4
"""Two equal sizes may differ by this share, where one was converted or rounded."""


class _Rule(NamedTuple):
    """The kind `part` is at most this share of the kind `whole`."""

    part: str
    whole: str
    share: float = 1.0
    beside: str = ""
    """A kind that must be an input too. A thickness is a wall's only in a section with both a width and a depth."""


_RULES = (
    _Rule("effective depth", "total depth"),
    _Rule("FRP depth", "total depth"),
    _Rule("cover", "total depth"),
    _Rule("flange thickness", "total depth"),
    _Rule("thickness", "diameter", 0.5),
    _Rule("inner tube thickness", "diameter", 0.5),
    _Rule("thickness", "width", 0.5, beside="total depth"),
    _Rule("thickness", "total depth", 0.5, beside="width"),
    _Rule("corner radius", "width", 0.5),
    _Rule("corner radius", "total depth", 0.5),
    _Rule("FRP width", "substrate width"),
    _Rule("strip width", "substrate width"),
    _Rule("strip width", "strip spacing"),
    _Rule("column perimeter", "control perimeter"),
)


class SizeLimit(NamedTuple):
    """One input that cannot be more than a share of another."""

    part: Variable
    whole: Variable
    share: float
    """1, or 0.5 for a part that the whole holds twice."""
    factor: float
    """The share, with the change from the unit of the whole to the unit of the part."""

    def is_broken(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        """Mark the rows in which the part is too large. `values` is by symbol; an empty cell breaks nothing."""
        return values[self.part.symbol] > self.factor * values[self.whole.symbol] * (1 + _ROUNDING)


def size_limits(equation: EquationContent) -> list[SizeLimit]:
    """List the limits between the equation's inputs.

    A kind may be a guess. So a limit is left out where two inputs have its kind, where a unit is not stated, or where
    the valid ranges show that a test broke it.
    """
    by_kind: dict[str, list[Variable]] = {}
    for each in equation.inputs:
        by_kind.setdefault(kind_of(each).name, []).append(each)
    limits = []
    for rule in _RULES:
        match by_kind.get(rule.part), by_kind.get(rule.whole):
            case [part], [whole] if part.unit and whole.unit and (not rule.beside or rule.beside in by_kind):
                try:
                    limits.append(
                        SizeLimit(part, whole, rule.share, rule.share * conversion(whole.unit, part.unit).factor)
                    )
                except InputError:
                    continue
    return [each for each in limits if not _is_broken_by_ranges(each)]


def _is_broken_by_ranges(limit: SizeLimit) -> bool:
    """If every test kept the limit, then so would the least values of the two inputs, and their greatest."""
    ends = {each.symbol: np.array(each.range) for each in (limit.part, limit.whole)}
    return bool(np.isfinite(list(ends.values())).all() and limit.is_broken(ends).any())
