"""Everything that `describe` found."""

from dataclasses import dataclass

import pandas as pd

from symfrp.data import TestData
from symfrp.workflows.describe.doubts_workbook import Doubts
from symfrp.workflows.job import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Description(Result):
    """A table's statistics and its audit."""

    tests: TestData
    columns: pd.DataFrame
    """Each column's kind, unit and role."""
    numbers: pd.DataFrame
    """The numeric columns of every row that the cleaning kept, including incomplete rows."""
    statistics: pd.DataFrame
    correlations: pd.DataFrame
    """The Pearson correlations between the columns that are plotted."""
    cleaned: pd.DataFrame
    """The tests as a fit receives them, with each column's final unit in its header, so that they need no options."""
    funnel: pd.DataFrame
    """The tests that are left after each criterion."""
    studies: pd.DataFrame
    """Each study's count, ranges, mean ratio to a rough power-law fit, and findings. Empty with no study column."""
    doubts: Doubts
    notes: list[str]
    problems: list[str]
    """The findings for which a fit would refuse the table."""
    warnings: list[str]
    """All other findings, including those on studies."""
