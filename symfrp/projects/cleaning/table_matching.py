"""Carrying the steps over to another table: a newer workbook, or another sheet."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from symfrp.algebra.naming import name_key
from symfrp.columns import as_number, split_header
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.named_tests import Sheet
from symfrp.projects.cleaning.naming import ColumnId
from symfrp.projects.cleaning.steps import Step

_SAME_COLUMN = 0.8
"""The share of its values that a column under a new header must keep."""
_FEWEST_VALUES = 5
"""A column with fewer different values can agree with another by chance."""
_MOST = 0.5


def headers_in(new: Sheet, old: Sheet) -> dict[ColumnId, str]:
    """Return the header of each old column in a new table. Columns are matched by header, then name, then values."""
    found = {column: header for column, header in old.headers.items() if header in new.table}

    def pair(are_same: Callable[[ColumnId, ColumnId], bool]) -> None:
        free = [column for column, header in new.headers.items() if header not in found.values()]
        pairs = [(one, other) for one in old.headers if one not in found for other in free if are_same(one, other)]
        counts = Counter((side, column) for both in pairs for side, column in enumerate(both))
        found.update({one: new.headers[other] for one, other in pairs if counts[0, one] == counts[1, other] == 1})

    def have_same_values(one: ColumnId, other: ColumnId) -> bool:
        values = old.cells.get(one, [])
        return len(set(values)) >= _FEWEST_VALUES and _share_kept(values, new.cells.get(other, [])) >= _SAME_COLUMN

    pair(lambda one, other: _name(old.headers[one]) == _name(new.headers[other]))
    pair(have_same_values)
    return found


def _name(header: str) -> str:
    return name_key(split_header(header)[0])


def _share_kept(old: list[str] | list[Hashable], new: list[str] | list[Hashable]) -> float:
    return (Counter(old) & Counter(new)).total() / len(old) if old else 0.0


class Match(NamedTuple):
    """How the rows of two tables correspond."""

    rows: dict[int, int]
    """The new row of each old row that was found."""
    rewritten: set[ColumnId]
    """The columns in which most of the same tests now hold other values."""


def match_rows(old: Sheet, new: Sheet) -> Match:
    """Match rows by all their cells, except in columns that were rewritten, such as by a change of unit."""
    shared = [column for column in old.cells if column in new.cells]
    if len(shared) <= _MOST * len(old.cells):
        return Match({}, set())
    steady = [column for column in shared if _share_kept(old.cells[column], new.cells[column]) >= _MOST]
    rewritten = [column for column in shared if column not in steady]
    rows = _rows_alike(old, new, steady, rewritten) if len(steady) > _MOST * len(shared) else {}
    if len(rows) < _MOST * len(old.rows):  # these are mostly other tests
        return Match(_rows_alike(old, new, shared, []), set())
    return Match(rows, set(rewritten))


def _rows_alike(old: Sheet, new: Sheet, steady: list[ColumnId], rewritten: list[ColumnId]) -> dict[int, int]:
    """Match the rows that agree in the unchanged (`steady`) columns.

    Several such rows, as replicates are, are matched only if the pairing is certain.
    """
    later, matched = new.rows_by_cells(tuple(steady)), dict[int, int]()
    old_keys, new_keys = _sizes(old, rewritten), _sizes(new, rewritten)
    whole = {row: cells for cells, rows in old.rows_by_cells(tuple(old.cells)).items() for row in rows}
    for cells, rows in old.rows_by_cells(tuple(steady)).items():
        twins = later.get(cells, [])
        # A change of unit keeps the order of the values, so that order tells replicates apart.
        are_told_apart = len({old_keys[row] for row in rows}) == len({whole[row] for row in rows})
        if len(twins) == len(rows) and are_told_apart:
            matched.update(
                zip(sorted(rows, key=old_keys.__getitem__), sorted(twins, key=new_keys.__getitem__), strict=True)
            )
    return matched


def _sizes(sheet: Sheet, columns: list[ColumnId]) -> dict[int, tuple[float, ...]]:
    """Return each row's numbers in these columns, with zero for any text."""
    return {
        row: tuple(as_number(sheet.cells[column][place]) or 0.0 for column in columns)
        for place, row in enumerate(sheet.rows)
    }


def followed(steps: tuple[Step, ...], old: Sheet, new: Sheet, match: Match) -> tuple[Step, ...]:
    """Update each step to name its tests as the new table holds them. A test that is not found keeps its old name."""

    def moved(step: Step) -> Step:
        # A conversion or an acceptance is about one column's values, so it must not follow tests that lose them.
        has_lost_its_values = isinstance(step, st.OnColumn) and (
            step.column in match.rewritten or (step.column in old.cells and step.column not in new.cells)
        )
        if not isinstance(step, st.OnTests) or has_lost_its_values:
            return step
        rows = [match.rows.get(old.row_of(test) or 0, 0) for test in step.tests]
        named = {test.row: test for test in new.name(rows)}
        return step.replace(tests=tuple(named.get(row, test) for row, test in zip(rows, step.tests, strict=True)))

    return tuple(map(moved, steps))
