"""Tests that break a limit because they are another kind of member, such as prestressed beams or T-beams.

An error belongs to one paper. If several studies break a limit in just those tests that one column identifies,
then the limit ignores a property that this column holds.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import levels_in
from symfrp.data.audit.standard_form import by_name
from symfrp.data.history import history_of
from symfrp.data.roles import is_property
from symfrp.screening.database import Database

_LEAST_SHARE = 1 / 3
"""Of the tests that the column identifies, the share that must break the limit."""
_LEAST_CONTRAST = 3
"""The least ratio of that share to the share among the other tests."""
_FEWEST_STUDIES, _FEWEST_TESTS = 3, 10
_MOST_LEVELS = 12


class OtherMembers(NamedTuple):
    """Rows of the table to which a limit does not apply."""

    header: str
    which: str
    """The description of the tests that the column identifies, as in 'is "T"'."""
    rows: np.ndarray


def find_other_members(database: Database, excess: np.ndarray, read: tuple[str, ...]) -> OtherMembers | None:
    """Find a column that the limit does not read, and that identifies the tests that break it.

    `excess` is over 1 for each row that breaks the limit.
    """
    is_checked, is_broken, table = ~np.isnan(excess), excess > 1, database.table
    if is_broken.sum() < _FEWEST_TESTS:
        return None
    history, found = history_of(table), []
    roles = () if database.tests.offered is None else (database.tests.group, database.tests.offered[1].fold)
    for header in by_name(set(table.columns) - {*read, *roles, *history.excluded, history.weight}):
        # A beam that failed in bending correctly breaks a limit for shear tests.
        if (
            not is_property(table[header])
            or database.kind(header).input != "yes"
            or database.is_from_the_result(header)
        ):
            continue
        for which, rows, is_sharp in _classes(database, header):
            own, others = is_broken[rows & is_checked], is_broken[~rows & is_checked]
            if own.sum() < _FEWEST_TESTS or not len(others) or own.mean() <= _LEAST_SHARE:
                continue
            n_studies = len(set(database.table_studies[rows & is_broken])) if database.names else _FEWEST_STUDIES
            if n_studies >= _FEWEST_STUDIES and own.mean() > _LEAST_CONTRAST * others.mean():
                members = OtherMembers(header, which, rows if is_sharp else np.ones(len(table), dtype=bool))
                found.append((own.mean() - others.mean(), is_sharp, members))
    return max(found, key=lambda each: each[:2])[2] if found else None


def _classes(database: Database, header: str) -> Iterator[tuple[str, np.ndarray, bool]]:
    """Yield each class of rows with its description, and whether it has a sharp boundary.

    High and low values have none.
    """
    values = database.values(header)
    if np.isnan(values).all() or database.kind(header).holds == "categories":
        levels = levels_in(database.table[header], strict=False)
        for level in sorted(pd.Series(levels).value_counts().index[:_MOST_LEVELS]):
            yield f'is "{level}"', levels == level, True
        return
    yield "has a value other than zero", np.nan_to_num(values) != 0, True
    low, high = np.nanquantile(values, [1 / 3, 2 / 3])
    yield "is high", values > high, False
    yield "is low", values < low, False
