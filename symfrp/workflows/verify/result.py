"""Everything that `verify` found."""

from dataclasses import dataclass

import pandas as pd

from symfrp.assess.new_tests import Level, Verdict
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.origin import SafeSide, StudyScatter
from symfrp.workflows.job import Result

COUNTS, SEEN, OUT_OF_SCOPE, NO_VALUE = "counts", "seen before", "outside the scope", "no prediction"
SCREENED_OUT, REPEATED = "set aside by the screen", "listed twice"
_EXIT_STATUS = {"holds": 0, "contradicted": 1, "too few to tell": 3}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Verification(Result):
    """A verdict on an equation, from tests that it has not seen."""

    verdict: Verdict
    equation: Equation
    """The equation as it was given."""
    tests: TestData
    sources: tuple[str, ...]
    """Where each input came from."""
    checked: pd.DataFrame
    """Each test, with its prediction, its interval, its characteristic and design values, and whether it counts."""
    safe_side: SafeSide
    scatter: StudyScatter | None
    """The scatter of the earlier studies; None for a clause that has none."""
    has_clause_margin: bool
    """Whether the design values are those of a clause's own factors."""
    level: Level | None
    """The level of the new tests among the earlier studies; None without earlier studies, or if no test counts."""
    laboratories: pd.DataFrame
    drifts: pd.DataFrame
    constants: pd.DataFrame
    """With the earlier tests: each fitted constant, before and after adding the new ones."""
    factors: pd.DataFrame
    """The factors of the margin, before and after adding the new tests."""

    @property
    def exit_status(self) -> int:
        """The exit status of the command."""
        return _EXIT_STATUS[self.verdict]

    @property
    def counted(self) -> pd.DataFrame:
        """The rows of `checked` that the verdict is based on."""
        return self.checked[self.checked["status"] == COUNTS]
