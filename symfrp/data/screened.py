"""What screening found in a table, as plain records. `symfrp.screening` makes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import pandas as pd

from symfrp.data.history import SetAside

Side = Literal["upper", "lower", "geometry"]


class Series(NamedTuple):
    """Tests that several studies list. Rows are numbered as in the file."""

    studies: tuple[str, ...]
    """The studies that list the series, with the most credible first."""
    tests: tuple[Mapping[str, Any], ...]
    """For each test, its row under each study that lists it."""
    headers: tuple[str, ...]
    """The columns in which the listings differ, and then the result."""
    reason: str
    """Why the first listing is the most credible, as a phrase that follows "since"."""


class CheckedLimit(NamedTuple):
    """One limit of mechanics, checked against the tests."""

    title: str
    side: Side
    status: str
    source: str
    """The limit's name in the catalogue and where its inputs came from; empty for a limit that was typed."""
    checked: int
    """The number of tests that have every value that the limit needs."""
    broken: tuple[Any, ...]
    """The rows that lie beyond it."""
    is_used: bool
    """False if so many tests lie beyond the limit that it cannot apply to these tests."""


@dataclass(frozen=True, eq=False)
class Screening:
    """The outcome of screening a table. It is the same for every job that reads the table, whichever inputs it uses."""

    table: pd.DataFrame
    """The table that was screened. It has the rows outside any range of `where` too."""
    series: tuple[Series, ...]
    limits: tuple[CheckedLimit, ...]
    ratios: pd.Series
    """By row, the result divided by a rough power-law fit to the tests that break no limit.

    Empty if no fit is possible.
    """
    doubted_studies: tuple[str, ...]
    """The studies in which so many tests are beyond a limit that all their tests are in doubt."""
    doubtful: tuple[SetAside, ...]
    """The rows that the setting `screen` sets aside."""
    is_applied: bool
    """Whether that setting was given."""

    @property
    def doubtful_rows(self) -> list[Any]:
        """The rows that the setting `screen` sets aside, whatever the reason."""
        return [row for lot in self.doubtful for row in lot.rows]
