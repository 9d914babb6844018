"""What has happened to a table since its file was opened. The history is stored in the table's `attrs`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from numbers import Integral
from typing import Any, NamedTuple, Self

import pandas as pd

from symfrp.algebra.column_formula import ColumnFormula
from symfrp.columns import NOTES
from symfrp.errors import counted, listed

_HISTORY = "history"
_MOST_RANGES = 40


class SetAside(NamedTuple):
    """Rows that are not among the tests."""

    rows: tuple[Any, ...]
    reason: str
    """A phrase that follows "3 rows", such as "listed twice"."""

    def __str__(self) -> str:
        return f"Left out {counted(len(self.rows), 'row')} {self.reason}: row {listed(row_ranges(self.rows), 20)}."


@dataclass(frozen=True)
class Condition:
    """A condition that every row of a table meets."""

    text: str
    comparison: ColumnFormula | None = None
    """The comparison, for a condition on numbers."""
    category: str | None = None
    """The header, for a condition on a category's level."""


class OwnLimit(NamedTuple):
    """A limit that the user typed: `small` can never exceed `large`."""

    text: str
    small: ColumnFormula
    large: ColumnFormula


@dataclass(frozen=True)
class History:
    """The record of how a table was read and cleaned. Rows are numbered as in the file."""

    not_tests: tuple[SetAside, ...] = ()
    """Rows of the sheet that are not tests, such as totals."""
    set_aside: tuple[SetAside, ...] = ()
    conditions: tuple[Condition, ...] = ()
    excluded: tuple[str, ...] = ()
    """Columns that the user excluded."""
    accepted_inputs: frozenset[str] = frozenset()
    """Columns that the user accepts as inputs, though they may leak the result."""
    accepted_values: Mapping[str, frozenset[Any]] = field(default_factory=dict)
    """By header, the rows whose unusual values the user says are right."""
    replicates: frozenset[Any] = frozenset()
    """Rows that count as tests of their own, though they repeat another."""
    screen: bool = False
    """Whether the user asks to set aside the tests that screening flags."""
    limits: tuple[OwnLimit, ...] = ()
    weight: str | None = None
    """The header of the column of weights."""
    hidden_rows: tuple[int, ...] = ()
    """Rows that are hidden, until the user says whether they count."""
    struck_rows: tuple[int, ...] = ()
    """Rows with a cell that is struck through, until the user says whether they count."""
    hidden_columns: tuple[str, ...] = ()
    """Columns that are hidden or struck through."""
    percent_columns: tuple[str, ...] = ()
    """Columns whose cells were shown in per cent, so that their unit is known whatever their headers say."""
    not_available: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """By header, the rows that held #N/A. They are read as empty, though the user did not leave them empty."""

    def __deepcopy__(self, _: Any) -> Self:
        return self  # pandas copies a table's attrs at every step, and this never changes


def history_of(table: pd.DataFrame) -> History:
    """Return a table's history. It is empty for a table that symfrp did not read."""
    return table.attrs.get(_HISTORY, History())


def record(table: pd.DataFrame, **changes: Any) -> None:
    """Replace these parts of the table's history."""
    table.attrs[_HISTORY] = replace(history_of(table), **changes)


def note(table: pd.DataFrame, sentence: str) -> None:
    """Add a sentence to the notes on how the table was read."""
    table.attrs[NOTES] = [*table.attrs.get(NOTES, []), sentence]


def row_ranges(rows: Iterable[Any]) -> list[str]:
    """Return rows as ranges in the form that `exclude_rows` takes: 2, 10-14."""
    rows = list(rows)
    if not all(isinstance(row, Integral) for row in rows):
        return [str(row) for row in rows]
    runs = ([row for _, row in run] for _, run in groupby(enumerate(sorted(rows)), lambda each: each[1] - each[0]))
    return [str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs]


def rows_for_option(rows: Iterable[Any]) -> str:
    """Return rows as one value for an option that a message suggests, or the placeholder ROWS if that would be too long."""
    ranges = row_ranges(rows)
    return ",".join(ranges) if len(ranges) <= _MOST_RANGES else "ROWS"
