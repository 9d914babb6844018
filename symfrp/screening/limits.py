"""Checking a table against the limits of mechanics: the catalogue's, the user's own, and those of geometry."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from symfrp.algebra.column_formula import ColumnFormula
from symfrp.catalogue import bind, limits
from symfrp.columns import unit_of
from symfrp.data import TestData
from symfrp.data.history import OwnLimit, history_of
from symfrp.data.screened import CheckedLimit, Side
from symfrp.equation import Equation
from symfrp.equation.geometry import table_size_limits
from symfrp.errors import InputError, setting
from symfrp.screening.database import Database
from symfrp.screening.other_members import OtherMembers, find_other_members

_MOST_BROKEN = 1 / 3
"""If a larger share of the tests break a limit, then a column has been misread, or the limit is for other members."""
_ROUNDING = 1e-9
_OTHER_SCALE = 200
"""A limit that differs from a typical test by this factor was typed for other units."""


@dataclass(frozen=True, eq=False)
class Limit:
    """One limit, bound to a table."""

    title: str
    side: Side
    status: str
    headers: tuple[str, ...]
    """The columns that the limit reads. The first is the column that it limits."""
    excess_in: Callable[[pd.DataFrame], np.ndarray]
    """For each row of those columns, the factor by which it lies beyond the limit. A row inside gives 1 or less."""
    cells: pd.DataFrame
    """Those columns of the whole table."""
    source: str = ""
    is_for_shear: bool = False
    is_the_users: bool = False
    other_members: OtherMembers | None = None
    """The tests to which the limit does not apply, if a column identifies any."""

    @cached_property
    def excess(self) -> np.ndarray:
        """`excess_in` for the whole table. NaN for a row that lacks a value, or to which the limit does not apply."""
        excess = self.excess_in(self.cells)
        return excess if self.other_members is None else np.where(self.other_members.rows, np.nan, excess)

    @cached_property
    def is_broken(self) -> np.ndarray:
        """A mask of the rows of the table that lie beyond the limit."""
        return is_beyond(self.excess)

    @property
    def is_used(self) -> bool:
        """Whether few enough tests break the limit for it to be used. The user's own limit is always used."""
        checked = np.count_nonzero(~np.isnan(self.excess))
        return self.is_the_users or bool(checked and self.is_broken.sum() <= _MOST_BROKEN * checked)

    def record(self, database: Database, counts: np.ndarray) -> CheckedLimit:
        """Summarise the limit for the rows of the table that `counts` marks."""
        checked, broken = ~np.isnan(self.excess) & counts, tuple(database.table_rows[self.is_broken & counts])
        return CheckedLimit(self.title, self.side, self.status, self.source, int(checked.sum()), broken, self.is_used)


def is_beyond(excess: np.ndarray) -> np.ndarray:
    """Mark the rows that break a limit. A row that lies exactly on the limit does not."""
    return excess > 1 + _ROUNDING


def bound_limits(database: Database) -> list[Limit]:
    """List every limit that can be worked out for at least one row of the table."""
    own = (_own_limit(database, each) for each in history_of(database.table).limits)
    found = (*_catalogue_limits(database), *own, *_geometric_limits(database))
    return [each for each in found if each.other_members or not np.isnan(each.excess).all()]


def count_beyond(tests: TestData, results: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Return a row for each limit on the result.

    For each set of values, count those that were checked and those that lie beyond the limit.
    """
    rows, target = list[dict[str, object]](), str(tests.target.name)
    for limit in bound_limits(Database(tests.table, tests)):
        if limit.side != "geometry" and limit.is_used:
            rows.append({"limit": limit.title, "side": limit.side})
            for name, values in results.items():
                excess = np.where(
                    np.isnan(limit.excess), np.nan, limit.excess_in(limit.cells.assign(**{target: values}))
                )
                rows[-1] |= {name: int(is_beyond(excess).sum()), f"{name} checked": int((~np.isnan(excess)).sum())}
    return pd.DataFrame(
        rows, columns=["limit", "side", *(each for name in results for each in (name, f"{name} checked"))]
    )


def _cells(database: Database, headers: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame({header: database.values(header) for header in headers})


def _excess(values: np.ndarray, limit: np.ndarray, is_upper: bool) -> np.ndarray:
    """Return the factor by which each value lies beyond the limit.

    Where a ratio has no meaning, as for a limit of zero, a row beyond the limit gives infinity.
    """
    high, low = (values, limit) if is_upper else (limit, values)
    with np.errstate(all="ignore"):
        signed = np.where(high > low, np.inf, 0.0)
        return np.where(np.isnan(high + low), np.nan, np.where((high > 0) & (low > 0), high / low, signed))


def _catalogue_limits(database: Database) -> Iterator[Limit]:
    """Yield the catalogue's limits that the table can use.

    Columns are matched only by kind and name, so `map` has no effect and all jobs agree.
    """
    table, units = database.tests.table, _evident_units(database)
    for name, entry in limits().items():
        try:
            binding = bind(entry, table, target=database.target, units=units)
        except InputError:
            continue
        if any(each.levels for each in binding.equation.inputs):
            continue
        side, headers = entry.origin.limit, (database.target, *(each.header for each in binding.equation.inputs))
        assert side is not None
        assumed = [f'"{header}" taken to be in {unit}' for header, unit in units.items() if header in headers]
        limit = Limit(
            title=entry.name,
            side=side,
            status=entry.origin.status or "not stated",
            headers=headers,
            excess_in=partial(_beyond_an_equation, binding.equation, side == "upper"),
            cells=_cells(database, headers),
            source=f"{name}: {'; '.join([*binding.sources, *assumed])}. {' '.join(entry.notes[:1])}".rstrip(),
            is_for_shear=entry.result.kind == "shear resistance",
        )
        if side == "upper" and limit.is_used:
            limit = replace(limit, other_members=find_other_members(database, limit.excess, headers))
        yield limit


def _beyond_an_equation(equation: Equation, is_upper: bool, cells: pd.DataFrame) -> np.ndarray:
    limit = equation.predict(cells)
    if equation.scope:
        limit = np.where([not flag for flag in equation.range_flags(cells)], limit, np.nan)
    # A limit of zero comes from a zero that means "not reported".
    return _excess(cells[equation.result.header].to_numpy(), np.where(limit > 0, limit, np.nan), is_upper)


def _evident_units(database: Database) -> dict[str, str]:
    """Find the ratios of bars that have no unit, and whose values are possible in only one of the two units."""
    units = {}
    for header, column in database.numbers.items():
        if database.kind(header).is_a("bar ratio") and not unit_of(database.table, header):
            # No real member has a fifth of its section in bars, and no real database has under 0.2% throughout.
            units[header] = "%" if column.median() > 0.2 else "fraction" if column.max() < 0.2 else ""
    return {header: unit for header, unit in units.items() if unit}


def _own_limit(database: Database, own: OwnLimit) -> Limit:
    """Bind a limit that the user typed.

    A limit on the result is an upper or a lower limit. Any other limit states which inputs are possible.
    """
    target = database.target
    # A defined column, such as a stress, may hold the result.
    small, large = database.written_out(own.small), database.written_out(own.large)
    headers = tuple(sorted(dict.fromkeys([*small.headers, *large.headers]), key=lambda each: each != target))
    cells, named = _cells(database, headers), setting("limit", own.text)
    if not headers or np.isnan(excess := _beyond_a_formula(small, large, cells)).all():
        raise InputError(f"{named} cannot be worked out for any test.")
    known = excess[np.isfinite(excess) & (excess > 0)]
    if (
        len(known)
        and (known.min() > 1 or known.max() <= 1)
        and abs(np.log(usual := np.median(known))) > np.log(_OTHER_SCALE)
    ):
        units = ", ".join(f'"{each}"' for each in headers)
        raise InputError(
            f"The two sides of {named} differ about {max(usual, 1 / usual):.0f} times for a usual test. Its numbers "
            f"are in the units of {units}. Put the missing factor in, such as / 1000 from N to kN."
        )
    side = _side_of(small, large, cells, named) if target in headers else "geometry"
    return Limit(own.text, side, "typed", headers, partial(_beyond_a_formula, small, large), cells, is_the_users=True)


def _side_of(small: ColumnFormula, large: ColumnFormula, cells: pd.DataFrame, named: str) -> Side:
    """Find whether a higher result moves a test toward the limit or away from it. The first column is the result."""
    results = cells.iloc[:, 0]
    raised = cells.assign(**{str(results.name): results + 0.01 * results.abs()})
    with np.errstate(all="ignore"):
        change = (small.values(raised) - large.values(raised)) - (small.values(cells) - large.values(cells))
    if (change > 0).any() == (change < 0).any():
        raise InputError(f"{named} must be either an upper or a lower limit on the result. Give each side on its own.")
    return "upper" if (change > 0).any() else "lower"


def _beyond_a_formula(small: ColumnFormula, large: ColumnFormula, cells: pd.DataFrame) -> np.ndarray:
    return _excess(small.values(cells), large.values(cells), is_upper=True)


def _geometric_limits(database: Database) -> Iterator[Limit]:
    excluded = history_of(database.table).excluded
    for size in table_size_limits(database.table, [each for each in database.table if each not in excluded]):
        headers = (size.part.header, size.whole.header)
        yield Limit(size.text, "geometry", "exact", headers, size.excess_in, _cells(database, headers))
