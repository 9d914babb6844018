"""Impossible combinations of sizes, such as an effective depth greater than the total depth.

The rules use the inputs' kinds, not their names.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.algebra.expression import Expr, Name, call, rescaled
from symfrp.columns import unit_of
from symfrp.equation.content import EquationContent
from symfrp.equation.kinds import kind_of
from symfrp.equation.parts import Variable
from symfrp.errors import InputError
from symfrp.glossary import column_kind
from symfrp.units import conversion

_ROUNDING = 1e-4
"""The fraction by which two equal sizes may differ, where one was converted or rounded."""


class _Rule(NamedTuple):
    """A rule that the kind `part` is at most `share` times the kind `whole`."""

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
    """The largest ratio of the part to the whole: 1, or 0.5 for a part that the whole holds twice."""
    factor: float
    """The share, multiplied by the conversion from the unit of the whole to the unit of the part."""

    def is_broken(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        """Mark the rows in which the part is too large. `values` is by symbol; an empty cell is not marked."""
        return values[self.part.symbol] > self.factor * values[self.whole.symbol] * (1 + _ROUNDING)

    def excess_in(self, cells: pd.DataFrame) -> np.ndarray:
        """Return the ratio of the part to its limit, for each row of a table of numbers. NaN where a size is missing."""
        part, whole = (cells[each.header].to_numpy() for each in (self.part, self.whole))
        return part / np.where(whole > 0, self.factor * whole * (1 + _ROUNDING), np.nan)

    @property
    def condition(self) -> Expr:
        """The limit as a formula that is true or false, with the allowance for rounding."""
        return call("le", Name(self.part.symbol), rescaled(Name(self.whole.symbol), self.factor * (1 + _ROUNDING)))

    @property
    def text(self) -> str:
        """The limit in words."""
        return f"{self.part.header} is at most {'half of ' * (self.share < 1)}{self.whole.header}"

    @property
    def flag(self) -> str:
        """The message for a row that breaks the limit."""
        return (
            f"impossible geometry: {self.part.header} is more than {'half of ' * (self.share < 1)}{self.whole.header}"
        )


def size_limits(equation: EquationContent) -> list[SizeLimit]:
    """List the limits between the equation's inputs, except any that the valid ranges show to be broken by a test."""
    return [each for each in _limits_among(equation.inputs) if not _is_broken_by_ranges(each)]


def table_size_limits(table: pd.DataFrame, headers: Iterable[str]) -> list[SizeLimit]:
    """List the limits between these columns of a table."""
    columns = [
        Variable(symbol=f"x{place}", header=header, unit=unit_of(table, header), kind=column_kind(table, header).name)
        for place, header in enumerate(headers)
    ]
    return _limits_among(columns)


def _limits_among(variables: Iterable[Variable]) -> list[SizeLimit]:
    """List the limits between the variables.

    A kind may be a guess. So a limit is left out where two variables have its kind, or where a unit is not stated.
    """
    by_kind: dict[str, list[Variable]] = {}
    for each in variables:
        by_kind.setdefault(kind_of(each).name, []).append(each)
    limits = []
    for rule in _RULES:
        match by_kind.get(rule.part), by_kind.get(rule.whole):
            case [part], [whole] if part.unit and whole.unit and (not rule.beside or rule.beside in by_kind):
                with suppress(InputError):
                    factor = rule.share * conversion(whole.unit, part.unit).factor
                    limits.append(SizeLimit(part, whole, rule.share, factor))
    return limits


def _is_broken_by_ranges(limit: SizeLimit) -> bool:
    """Return whether the valid ranges show that a test broke the limit.

    If every test met the limit, then so would the least values of the two inputs, and their greatest values.
    """
    ends = {each.symbol: np.array(each.range) for each in (limit.part, limit.whole)}
    return bool(np.isfinite(list(ends.values())).all() and limit.is_broken(ends).any())
