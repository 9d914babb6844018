"""The clauses and the power law that the members of a front are shown against.

They are scored again each time, and not read from the folder, where an older release may have scored a clause outside
its scope.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symfrp.assess import Entrant, OutOfFold
from symfrp.errors import InputError
from symfrp.regression import PowerLawRegressor
from symfrp.runtime.context import RunContext
from symfrp.workflows.compare.given_equation import GivenSubject
from symfrp.workflows.comparison import Trials, run_trials
from symfrp.workflows.comparison.contests import clause_contests, clauses_on, error_on
from symfrp.workflows.comparison.rankings import describe_scope, scopes
from symfrp.workflows.comparison.verdict import verdict_on
from symfrp.workflows.derive.result import OURS, POWER_LAW
from symfrp.workflows.inputs.clauses import Clauses
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.settings.shared import Fitting

_MOST_CLAUSES = 4


class Scope(NamedTuple):
    """One set of tests on which the front can be drawn."""

    scope: np.ndarray
    on: str
    """Which tests they are, as a phrase."""
    errors: dict[str, float]
    """The errors on those tests, by label, of the best few clauses that cover them and of the power law."""


@dataclass(frozen=True, eq=False)
class FrontRivals:
    """The rivals' held-out predictions, which any member can be compared with."""

    trials: Trials

    @cached_property
    def views(self) -> list[Scope]:
        """The scopes: all the tests first, and then each narrower scope of a clause."""
        narrower = [scope for scope in scopes(self.trials) if not scope.all()]
        return [self._view(scope) for scope in (self.trials.scored, *narrower)]

    def _view(self, scope: np.ndarray) -> Scope:
        trials = self.trials
        power_laws = [each for each in trials.rivals.values() if each.sort == "power law"]
        shown = [*clauses_on(trials, scope)[:_MOST_CLAUSES], *power_laws]
        errors = {each.label: error_on(trials, each.label, scope) for each in shown}
        return Scope(scope, describe_scope(trials, scope), errors)

    def error(self, held_out: np.ndarray, view: Scope) -> float:
        """Return a member's error on the tests of a view."""
        return error_on(self.trials.with_subject(OURS, OutOfFold.of(held_out)), OURS, view.scope)

    def verdict(self, held_out: np.ndarray, is_given: bool) -> str:
        """Return how a member compares with the clauses, as a proposal would say it. Empty if there are no clauses."""
        trials = self.trials.with_subject(OURS, OutOfFold.of(held_out), is_given)
        contests = clause_contests(trials)
        return verdict_on(trials, contests) if contests else ""


def front_rivals(spec: Fitting, source: Source, subject: GivenSubject) -> FrontRivals:
    """Score the clauses that a derivation's settings ask for, and the power law, on its folds."""
    tests, folds = subject.tests, subject.folds
    try:
        found, _ = subject.rival_clauses(spec, source)
    except InputError:  # a formula's file has gone or changed, which is no reason to hide the front
        found = Clauses()
    clauses = Clauses(bound=found.bound, in_scope=found.in_scope, parts=found.parts)  # nothing is derived again
    models = {POWER_LAW: Entrant(PowerLawRegressor(), tests.unfilled)} if (tests.target > 0).all() else {}
    return FrontRivals(run_trials(tests, folds, models, clauses, seed=spec.seed, context=RunContext()))
