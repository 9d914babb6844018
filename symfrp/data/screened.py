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
    """The most credible listing is first."""
    tests: tuple[Mapping[str, Any], ...]
    """For each test, its row under each study that lists it."""
    headers: tuple[str, ...]
    """The columns in which the listings differ, and then the result."""
    reason: str
    """Why the first listing is the most credible, to follow "since"."""


class CheckedLimit(NamedTuple):
    """One limit of mechanics, set against the tests."""

    title: str
    side: Side
    status: str
    source: str
    """Its name in the catalogue and where its inputs came from; empty for a limit that was typed."""
    checked: int
    """How many tests have all that it needs."""
    broken: tuple[Any, ...]
    """The rows that lie beyond it."""
    is_used: bool
    """False if so many lie beyond it that it cannot be a limit for these tests."""


@dataclass(frozen=True, eq=False)
class Screening:
    """It is the same for every job that reads one table, whichever inputs the job uses."""

    table: pd.DataFrame
    """The table that was screened. It has the rows outside any range of `where` too."""
    series: tuple[Series, ...]
    limits: tuple[CheckedLimit, ...]
    ratios: pd.Series
    """By row: the result over a rough law of the tests that break no limit. Empty if no law can be fitted."""
    doubted_studies: tuple[str, ...]
    """Those in which so many tests are beyond a limit that all are in doubt."""
    doubtful: tuple[SetAside, ...]
    """The rows that the setting `screen` sets aside."""
    is_applied: bool
    """Whether that setting was given."""

    @property
    def doubtful_rows(self) -> list[Any]:
        """List the rows that the setting `screen` sets aside, whatever the reason."""
        return [row for lot in self.doubtful for row in lot.rows]
