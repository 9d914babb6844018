"""Carrying the steps over to another table: a newer workbook, or another sheet."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from symfrp.algebra.naming import name_key
from symfrp.columns import split_header
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.named_tests import NamedTest, Sheet
from symfrp.projects.cleaning.naming import ColumnId
from symfrp.projects.cleaning.steps import Step
from symfrp.units import is_same_unit

_SAME_COLUMN = 0.8
"""The share of its values that a column under a new header must keep."""
_FEWEST_VALUES = 5
"""A column with fewer different values can agree with another by chance."""
_MOST = 0.5


def headers_in(new: Sheet, old: Sheet) -> dict[ColumnId, str]:
    """Find the old columns in a new table: by header, then by name, then by their values. Give each one's header."""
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
    """The new row of each old one that was found."""
    rewritten: set[ColumnId]
    """The columns in which most of the same tests now hold other values."""


def match_rows(old: Sheet, new: Sheet) -> Match:
    """Match rows by all that they hold, but for any columns that were rewritten, such as by a change of unit."""
    shared = [column for column in old.cells if column in new.cells]
    steady = [column for column in shared if _share_kept(old.cells[column], new.cells[column]) >= _MOST]
    rows = _rows_alike(old, new, tuple(steady)) if len(steady) > _MOST * len(shared) else {}
    if len(rows) < _MOST * len(old.rows):  # these are mostly other tests
        return Match(_rows_alike(old, new, tuple(shared)) if shared else {}, set())
    return Match(rows, set(shared) - set(steady))


def _rows_alike(old: Sheet, new: Sheet, columns: tuple[ColumnId, ...]) -> dict[int, int]:
    """Rows that the columns cannot tell apart are matched in order, and only if their count is the same."""
    later = new.rows_by_cells(columns)
    return {
        row: twin
        for cells, rows in old.rows_by_cells(columns).items()
        if len(later.get(cells, ())) == len(rows)
        for row, twin in zip(rows, later[cells], strict=True)
    }


def followed(steps: tuple[Step, ...], old: Sheet, new: Sheet, match: Match) -> tuple[Step, ...]:
    """Name each step's tests as the new table holds them. A test that is not found keeps its old name."""
    named = {test.row: test for test in new.name(match.rows.values())} if any(map(_names_tests, steps)) else {}

    def renamed(test: NamedTest) -> NamedTest:
        return named.get(match.rows.get(old.row_of(test) or 0, 0), test)

    def is_changed(column: ColumnId) -> bool:
        if column not in old.headers or column not in new.headers:
            return False
        before, now = (split_header(each.headers[column])[1] for each in (old, new))
        return column in match.rewritten or (before != now and not is_same_unit(before, now))

    def moved(step: Step) -> Step:
        if isinstance(step, st.SetUnit) and is_changed(step.column):
            return step.replace(is_in_doubt=True)
        # A conversion or an acceptance is about one column's values, so it must not follow them when they change.
        if isinstance(step, st.OnTests) and not (isinstance(step, st.OnColumn) and step.column in match.rewritten):
            return step.replace(tests=tuple(map(renamed, step.tests)))
        return step

    return tuple(map(moved, steps))


def _names_tests(step: Step) -> bool:
    return isinstance(step, st.OnTests) and bool(step.tests)
