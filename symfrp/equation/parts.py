"""The parts of an Equation: its inputs, its parameters, its steps and its result."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from symfrp.algebra.column_formula import ColumnFormula
from symfrp.algebra.expression import Expr, names_in
from symfrp.algebra.latex_text import check_label
from symfrp.algebra.parser import is_symbol
from symfrp.equation.tolerance import checked_ends
from symfrp.errors import InputError

UNBOUNDED = (-math.inf, math.inf)
_NAMESAKE = 10.0
"""Unless its file gives the possible values, a column may set a parameter to within this factor of its usual value."""


@dataclass(frozen=True, kw_only=True)
class Symbol:
    """Anything that a formula can name, with how it is shown to a reader."""

    symbol: str
    label: str = ""
    """The symbol in LaTeX mathematics; made from the header or the symbol when empty."""
    unit: str = ""
    description: str = ""

    def __post_init__(self) -> None:
        if not is_symbol(self.symbol):
            raise InputError(
                f'"{self.symbol}" cannot be a symbol. Use a letter followed by letters, digits or underscores, '
                "and neither a function's name nor a Python keyword (write lambda_ for lambda)."
            )
        check_label(self.label)


@dataclass(frozen=True, kw_only=True)
class Quantity(Symbol):
    """A quantity with a column of its own in a table of tests."""

    header: str = ""
    kind: str = ""
    """The name of its kind in the glossary. When empty, the kind is recognised from the header."""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "header", self.header or self.symbol)


@dataclass(frozen=True, kw_only=True)
class Variable(Quantity):
    """An input: a number with a valid range, or a category with levels."""

    range: tuple[float, float] = UNBOUNDED
    possible: tuple[float, float] = UNBOUNDED
    """The physically possible values. Beyond `range` a result is flagged; beyond this there is no result."""
    definition: ColumnFormula | None = None
    """The formula by which the input was computed from other columns of the tests."""
    levels: tuple[str, ...] = ()
    example: float | None = None
    """A value for a calculator to start from."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.range[0] <= self.range[1] and self.possible[0] <= self.possible[1]):
            raise InputError(f'The range of "{self.symbol}" must run from its least value to its greatest.')
        if self.levels and any(map(math.isfinite, self.range)):
            raise InputError(f'"{self.symbol}" has both levels and a range. Give one of them.')
        if len(set(self.levels)) < len(self.levels):
            raise InputError(f'"{self.symbol}" lists a level twice.')

    def is_impossible(self, values: np.ndarray) -> np.ndarray:
        """Mark the values that the quantity cannot have. An empty cell is not marked."""
        if self.possible == UNBOUNDED:
            return np.zeros(len(values), dtype=bool)
        least, greatest = checked_ends(self.possible)
        return (values < least) | (values > greatest)


@dataclass(frozen=True, kw_only=True)
class Parameter(Symbol):
    """A named constant that the user may change, such as a safety factor."""

    value: float
    design: float | None = None
    """For a safety factor, its value in design; None for any other parameter."""
    possible: tuple[float, float] = UNBOUNDED
    """The values that the parameter can take."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not math.isfinite(self.value) or not math.isfinite(self.design or 0.0):
            raise InputError(f'The parameter "{self.symbol}" must be a finite number.')
        low, high = self.possible
        if not low <= self.value <= high:
            raise InputError(f'The parameter "{self.symbol}" can be from {low:g} to {high:g}, not {self.value:g}.')

    @property
    def headers(self) -> list[str]:
        """The headers of a column that sets the parameter row by row: `lambda` as well as `lambda_`."""
        names = dict.fromkeys([self.symbol.rstrip("_"), self.symbol])
        return [*(f"{name} ({self.unit})" for name in names if self.unit), *names]

    def as_variable(self, header: str) -> Variable:
        """Return the parameter as an input."""
        possible = self.possible
        if possible == UNBOUNDED and self.value:
            # A column of the same name may hold something else altogether, such as an angle.
            ends = self.value / _NAMESAKE, self.value * _NAMESAKE
            possible = min(ends), max(ends)
        about: dict[str, Any] = {"label": self.label, "unit": self.unit, "description": self.description}
        return Variable(symbol=self.symbol, header=header, possible=possible, example=self.value, **about)


@dataclass(frozen=True, kw_only=True)
class Step(Symbol):
    """One line of an equation: a symbol, and the formula that gives it."""

    formula: Expr

    @cached_property
    def uses(self) -> list[str]:
        """The symbols that must be known before this step."""
        return names_in(self.formula)


@dataclass(frozen=True, kw_only=True)
class Lookup(Symbol):
    """A step that takes its value from a table, by the level of a category."""

    by: str
    table: tuple[tuple[str, float], ...]
    pooled: float | None = None
    """The value for a level that the fit never saw. It is used only on request, as validation does."""
    one_study: tuple[str, ...] = ()
    """The levels whose value is based on a single study."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(math.isfinite(value) for value in (*dict(self.table).values(), self.pooled or 0.0)):
            raise InputError(f'The table of "{self.symbol}" must hold finite numbers.')

    @property
    def uses(self) -> list[str]:
        """The one symbol that must be known before this step: its category."""
        return [self.by]
