"""Everything that `propose` found."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from symfrp.assess.explanation import Shap
from symfrp.equation import Equation
from symfrp.equation.kinds import meaning_of
from symfrp.glossary import column_kind, is_specified_value
from symfrp.report.document import Document
from symfrp.workflows.amend.result import Amendment
from symfrp.workflows.calibrate.on_basis import OnBasis
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.comparison import Standings
from symfrp.workflows.defence.analysis import Defence
from symfrp.workflows.derive.result import Derivation
from symfrp.workflows.job import Result
from symfrp.workflows.propose.example import Example
from symfrp.workflows.propose.recommendation import Alternative, Decision
from symfrp.workflows.propose.today import Effect, Today
from symfrp.workflows.scoring.diagnostics import Diagnostics
from symfrp.workflows.scoring.edits import Edit
from symfrp.workflows.scoring.scores import Score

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
    diagnostics: Diagnostics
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
    recommendation: Decision
    """To "keep", "amend" or "replace" today's clause; or "no clause", if none fits the tests."""
    today: Today | None
    is_amendment: bool
    """Whether the equation is an amendment of today's clause."""
    amendment: Amendment | None
    """With `amend`: all that the search for it found."""
    alternative: Alternative | None
    """For a new equation: the least change to today's clause."""
    effect: Effect | None
    """None if there is no margin."""
    methods: pd.DataFrame
    """With a basis: from the committee's method to ours, for the proposal and for today's clause."""
    shares: pd.DataFrame
    """The same against the share of load."""
    printed: Equation
    """`clause` as the ballot prints it: in a clause's own symbols, and with its limits rounded inward."""
    example: Example
    predictions: pd.DataFrame
    """Each test with every held-out prediction, and whether it is in each clause's scope."""
    make_annex: Callable[["Proposal"], Document]

    @cached_property
    def annex(self) -> Document:
        """The technical annex, which goes with the ballot in `document`."""
        return self.make_annex(self)

    @property
    def title(self) -> str:
        """Of the ballot."""
        if self.is_amendment and self.today is not None:
            return self.spec.title or f"Proposed amendment to {self.today.clause.name}"
        meaning = meaning_of(self.equation.result, is_result=True)
        return self.spec.title or f"Proposed equation for {f'the {meaning}' if meaning else self.tests.target.name}"

    @property
    def on_basis(self) -> OnBasis | None:
        """The calibration on a basis, if one was named."""
        return None if isinstance(self.calibrated, str) else self.calibrated.on_basis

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

    @property
    def specified_inputs(self) -> list[str]:
        """The headers of the inputs for which the tests list specified values, in place of measured ones."""
        headers = (each.header for each in self.equation.inputs if not each.levels)
        return [each for each in headers if is_specified_value(each, column_kind(self.tests.inputs, each))]
