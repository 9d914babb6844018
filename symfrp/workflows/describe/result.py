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
    """Of every row that the cleaning kept, incomplete ones too."""
    statistics: pd.DataFrame
    correlations: pd.DataFrame
    """Pearson's, between the columns that are plotted."""
    cleaned: pd.DataFrame
    """The tests as a fit gets them, with each settled unit in its header, so that they need no options."""
    funnel: pd.DataFrame
    """The tests that are left after each criterion."""
    studies: pd.DataFrame
    """Each study's count, ranges, mean ratio to a rough law, and findings. Empty if no column names the studies."""
    doubts: Doubts
    notes: list[str]
    problems: list[str]
    """What a fit would refuse."""
    warnings: list[str]
    """All else that was found, with the findings on studies."""
