"""What the proposal recommends: to keep today's clause, to amend it, or to replace it."""

from typing import Literal, NamedTuple

from symfrp.assess.bootstrap import Difference, paired_difference
from symfrp.equation import Equation
from symfrp.errors import InputError
from symfrp.fitting.folds import Folds
from symfrp.fitting.scores import log_ratios
from symfrp.runtime.context import RunContext
from symfrp.workflows.amend import run as amending
from symfrp.workflows.amend.result import Amendment
from symfrp.workflows.amend.spec import AmendSpec
from symfrp.workflows.comparison import Standings
from symfrp.workflows.propose.spec import ProposeSpec
from symfrp.workflows.propose.today import Today

Decision = Literal["keep", "amend", "replace", "no clause"]

_MOST_BEYOND_DESIGN, _MOST_BEYOND_MEAN = 0.1, 0.8
"""The share of the tests that may lie on the unsafe side of a design value, and of a value with no margin."""
_FEWEST_STUDIES = 3


class Alternative(NamedTuple):
    """The smallest change to today's clause, where the proposal is a new equation."""

    amendment: Amendment
    difference: Difference
    """The proposal's error minus the amendment's, on the same tests."""

    @property
    def is_a_clear_gain(self) -> bool:
        """Whether the amendment changes the clause's form, and clearly beats the clause with its bias removed."""
        return self.amendment.changes_the_form and self.amendment.difference.verdict == "better"


def least_change(standings: Standings, today: Today, spec: ProposeSpec, context: RunContext) -> Alternative | None:
    """Amend today's clause in the proposal's own folds. Return None if the tests in its scope do not allow that."""
    rows, folds = today.rows, standings.folds
    tests, own_folds = standings.tests.keeping(rows, ""), Folds(folds.numbers[rows], folds.blocks[rows], [])
    own_spec = spec.for_job(AmendSpec, clause=today.name, report=False)
    try:
        amending.require_enough(tests)
        found = amending.amendment_of(
            today.clause, standings.clauses.bound[today.name], tests, own_folds, own_spec, context
        )
    except InputError:
        return None
    assert today.contest is not None
    own = standings.held_out(standings.headline)[today.contest.own][rows]
    misses = (log_ratios(tests.target, each) for each in (own, found.held_out))
    return Alternative(found, paired_difference(next(misses), next(misses), own_folds.blocks, spec.seed))


def decide(
    equation: Equation, today: Today | None, is_amendment: bool, other: Alternative | None, has_margin: bool
) -> Decision:
    """Recommend a change only for a gain that is too large to be chance, or for a clause that is shown to be unsafe."""
    if today is None:
        return "no clause"
    is_unsafe = misses_its_target(today) or fails_many_tests(today)
    # Without a margin the equation cannot be designed with, however accurate it is.
    is_better = has_margin and today.contest is not None and today.contest.difference.verdict == "better"
    if is_amendment:
        changes_the_form = equation.origin.fit is not None and bool(equation.origin.fit.changes)
        return "amend" if (is_better and changes_the_form) or is_unsafe else "keep"
    is_worth_amending = other is not None and other.is_a_clear_gain
    if is_better and not (other is not None and is_worth_amending and other.difference.verdict != "better"):
        return "replace"
    return "amend" if is_worth_amending or is_unsafe else "keep"


def fails_many_tests(today: Today) -> bool:
    """Return whether a clause that has no index is shown to be unsafe, by counting the tests beyond its values."""
    most = today.rows.sum() * (_MOST_BEYOND_DESIGN if today.has_margin else _MOST_BEYOND_MEAN)
    return today.present is None and today.unsafe_tests > most and today.unsafe_studies >= _FEWEST_STUDIES


def misses_its_target(today: Today) -> bool:
    """Return whether the clause is shown not to reach the target index with its present factors."""
    return today.present is not None and today.present.index < today.present.assessment.basis.target.beta
