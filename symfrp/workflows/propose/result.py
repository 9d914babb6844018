"""Everything that `propose` found."""

from dataclasses import dataclass

import pandas as pd

from symfrp.assess.explanation import Shap
from symfrp.equation import Equation
from symfrp.workflows.appraisal import Appraisal
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.comparison import Standings
from symfrp.workflows.defence import Defence
from symfrp.workflows.derive.result import Derivation
from symfrp.workflows.edits import Edit
from symfrp.workflows.job import Result
from symfrp.workflows.propose.example import Example
from symfrp.workflows.scoring import Score

PROPOSED = "proposed equation"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Proposal(Result, Standings):
    """An equation with its margin, and the evidence for both."""

    equation: Equation
    """With no safety margin."""
    calibrated: Calibrated | str
    """Its margin, or the reason that it has none."""
    derivation: Derivation | None
    """None for an equation that was given."""
    has_seen_the_tests: bool
    scoring_notes: list[str]
    """What else a reader of its score must know."""
    no_recurrence: str | None
    """For a given equation whose derivation was not repeated, a sentence that says why."""
    same_as: list[str]
    """The clauses that give the same values as the equation, and so are not among its rivals."""
    score: Score
    """On unseen studies."""
    not_run: dict[str, str]
    """Baselines that failed or are not installed, with the reason."""
    appraisal: Appraisal
    defence: Defence
    edit: Edit | None
    """For an edited equation: how it does beside its parent."""
    statistics: pd.DataFrame
    """Of each numeric column."""
    studies: pd.DataFrame
    """Each study's count, ranges, mean ratio of test to held-out prediction, and findings."""
    screen_effect: pd.DataFrame
    """The score and the margin, with and without the screen. Empty if it makes no difference, or there is no margin."""
    importance: pd.DataFrame
    """One row an input, and one column a measure."""
    shap: Shap | None
    example: Example
    predictions: pd.DataFrame
    """Each test with every held-out prediction, and whether it is in each clause's scope."""

    @property
    def characteristic(self) -> Equation | None:
        """None if the tests allow no margin."""
        return None if isinstance(self.calibrated, str) else self.calibrated.characteristic

    @property
    def design(self) -> Equation | None:
        """None if the tests allow no margin."""
        return None if isinstance(self.calibrated, str) else self.calibrated.design

    @property
    def clause(self) -> Equation:
        """What the proposal prints: the design equation, if there is one."""
        return self.design or self.equation
