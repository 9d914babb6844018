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
    """The proposed equation, with no safety margin."""
    calibrated: Calibrated | str
    """Its margin, or the reason that it has none."""
    derivation: Derivation | None
    """The derivation; None for an equation that was given."""
    has_seen_the_tests: bool
    scoring_notes: list[str]
    """Further notes that a reader of the score needs."""
    no_recurrence: str | None
    """For a given equation whose derivation was not repeated, a sentence that says why."""
    same_as: list[str]
    """The clauses that give the same values as the equation, and so are not among its rivals."""
    score: Score
    """The score on unseen studies."""
    not_run: dict[str, str]
    """Baselines that failed or are not installed, with the reason."""
    diagnostics: Diagnostics
    defence: Defence
    edit: Edit | None
    """The comparison of an edited equation with its parent."""
    statistics: pd.DataFrame
    """The statistics of each numeric column."""
    studies: pd.DataFrame
    """Each study's count, ranges, mean ratio of test to held-out prediction, and findings."""
    screen_effect: pd.DataFrame
    """The score and the margin, with and without the screen. Empty if it makes no difference, or there is no margin."""
    importance: pd.DataFrame
    """The importance of the inputs, with one row per input and one column per measure."""
    shap: Shap | None
    recommendation: Decision
    """The decision to "keep", "amend" or "replace" today's clause; or "no clause", if none fits the tests."""
    today: Today | None
    is_amendment: bool
    """Whether the equation is an amendment of today's clause."""
    amendment: Amendment | None
    """The result of the search for an amendment, if `amend` was given."""
    alternative: Alternative | None
    """The smallest change to today's clause, if the proposal is a new equation."""
    effect: Effect | None
    """The effect on designs; None if there is no margin."""
    methods: pd.DataFrame
    """With a basis: the indices of the proposal and of today's clause, by each method from the committee's to symfrp's."""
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
        """The title of the ballot."""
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
        """The characteristic equation; None if the tests allow no margin."""
        return None if isinstance(self.calibrated, str) else self.calibrated.characteristic

    @property
    def design(self) -> Equation | None:
        """The design equation; None if the tests allow no margin."""
        return None if isinstance(self.calibrated, str) else self.calibrated.design

    @property
    def clause(self) -> Equation:
        """The equation that the proposal prints: the design equation, if there is one."""
        return self.design or self.equation

    @property
    def specified_inputs(self) -> list[str]:
        """The headers of the inputs for which the tests list specified values, in place of measured ones."""
        headers = (each.header for each in self.equation.inputs if not each.levels)
        return [each for each in headers if is_specified_value(each, column_kind(self.tests.inputs, each))]
