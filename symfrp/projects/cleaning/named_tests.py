"""Tests named by their content, so that a step finds them again in a newer workbook, in whatever row."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import row_labels
from symfrp.data.roles import is_row_number
from symfrp.projects.cleaning.naming import ColumnId
from symfrp.projects.record import Record

Cells = tuple[str, ...]


class NamedTest(Record):
    """One test, as the file held it."""

    row: int
    """The test's row when it was named. This is only for messages."""
    cells: dict[ColumnId, str]
    twin: int = 0
    """The test's position among the rows that hold the same cells."""
    twins: int = 1
    """How many such rows there were."""


class Found(NamedTuple):
    """Where some named tests are in a table."""

    rows: list[int]
    lost: list[NamedTest]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table as it was read, before any cleaning."""

    table: pd.DataFrame
    headers: Mapping[ColumnId, str]
    _groups: dict[tuple[ColumnId, ...], dict[Cells, list[int]]] = field(default_factory=dict)

    @cached_property
    def rows(self) -> list[int]:
        """Each row's number in the file."""
        return row_labels(self.table)

    @cached_property
    def cells(self) -> dict[ColumnId, list[str]]:
        """Each column as text. A column that numbers the rows is left out, since a new row would change it."""
        columns = {column: self.table[header] for column, header in self.headers.items()}
        return {column: list(map(_as_text, own)) for column, own in columns.items() if not is_row_number(own)}

    def numbers(self, column: ColumnId) -> np.ndarray:
        """Return the distinct numbers in a column, in ascending order."""
        values = pd.to_numeric(self.table[self.headers[column]], errors="coerce").to_numpy(dtype=float)
        return np.unique(values[np.isfinite(values)])

    def rows_by_cells(self, columns: tuple[ColumnId, ...]) -> dict[Cells, list[int]]:
        """Group the rows by what they hold in these columns."""
        if columns not in self._groups:
            groups = defaultdict(list)
            for row, *cells in zip(self.rows, *(self.cells[each] for each in columns), strict=True):
                groups[tuple(cells)].append(row)
            self._groups[columns] = dict(groups)
        return self._groups[columns]

    def name(self, rows: Iterable[int]) -> tuple[NamedTest, ...]:
        """Name the tests in these rows."""
        wanted, columns = set(rows), tuple(self.cells)
        named = [
            NamedTest(row=row, cells=dict(zip(columns, cells, strict=True)), twin=place, twins=len(twins))
            for cells, twins in (self.rows_by_cells(columns).items() if wanted else ())
            for place, row in enumerate(twins)
            if row in wanted
        ]
        return tuple(sorted(named, key=lambda each: each.row))

    def row_of(self, test: NamedTest) -> int | None:
        """Return the row of a test, or None if a cell differs or is missing, or if the match is ambiguous."""
        if not test.cells or not test.cells.keys() <= self.cells.keys():
            return None
        twins = self.rows_by_cells(tuple(test.cells)).get(tuple(test.cells.values()), [])
        # More twins are new rows that repeat it, unless a new column tells them apart.
        has_new_twins = len(twins) > test.twins and len(test.cells) == len(self.cells)
        return twins[test.twin] if len(twins) == test.twins or has_new_twins else None

    def find(self, tests: Sequence[NamedTest]) -> Found:
        """Return the rows of these tests, and the tests that are not found."""
        rows = [self.row_of(each) for each in tests]
        lost = [test for test, row in zip(tests, rows, strict=True) if row is None]
        return Found(sorted({row for row in rows if row is not None}), lost)


def _as_text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.10g}" if isinstance(cell, float) else " ".join(str(cell).split())
