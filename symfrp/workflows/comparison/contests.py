"""Contests: comparisons of the subject with one rival at a time, on the tests in that rival's scope."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess.bootstrap import Difference, paired_difference
from symfrp.workflows.comparison.rankings import count_studies, describe_scope, misses, scopes
from symfrp.workflows.comparison.rivals import Rival
from symfrp.workflows.comparison.trials import Trials

_ORDER = ("worse", "tie", "better", "unknown")


class Contest(NamedTuple):
    """A comparison of the subject with one rival. Both errors are on the same tests."""

    rival: str
    """The rival's label. A clause is taken as written or with its bias removed, whichever does better."""
    tests: int
    own_error: float
    rival_error: float
    difference: Difference
    """The subject's error minus the rival's. It has no interval where the tests allow no verdict."""
    studies: int | None
    own: str
    """The subject's label. A given equation is also taken in whichever form does better."""
    on: str
    """The phrase that describes the tests, as in the ranking on those tests."""


def clause_contests(trials: Trials) -> list[Contest]:
    """Compare the subject with each clause. The clause that does best against the subject is first."""
    contests = [
        _contest(trials, clause, scope)
        for scope in (scopes(trials) if trials.subject else ())
        for clause in clauses_on(trials, scope)
        if np.array_equal(clause.rows, scope)
    ]
    return sorted(contests, key=lambda each: (_ORDER.index(each.difference.verdict), -each.difference.value))


def power_law_contest(trials: Trials) -> Contest | None:
    """Compare the subject with the plain power law, if both were scored."""
    plain = next((each for each in trials.rivals.values() if each.sort == "power law"), None)
    return _contest(trials, plain, plain.rows) if plain and trials.subject else None


def deciding_contest(leaders: dict[str, Contest], contests: list[Contest]) -> Contest:
    """Choose the contest that decides the verdict. `leaders` is from `best_on_each_scope`; `contests` is not empty.

    If the best clause on some set of tests beats the subject, choose that contest, on the widest such set. Otherwise
    choose the first contest, or the contest with the best clause on the same tests if its verdict is the same.
    """
    if losses := [each for each in leaders.values() if each.difference.verdict == "worse"]:
        return losses[0]
    first, leader = contests[0], leaders[contests[0].on]
    return leader if leader.difference.verdict == first.difference.verdict else first


def best_on_each_scope(trials: Trials) -> dict[str, Contest]:
    """Compare the subject with the best clause on each scope that has a clause.

    The keys are the phrases that describe the scopes, and the widest scope is first.
    """
    found = [_contest(trials, clause, scope) for scope in scopes(trials) for clause in clauses_on(trials, scope)[:1]]
    return {each.on: each for each in found}


def clauses_on(trials: Trials, scope: np.ndarray) -> list[Rival]:
    """List the clauses that cover a scope, best first. Each is as written or with its bias removed, whichever is better."""
    forms = [each for each in trials.covering(scope) if each.sort == "clause"]
    best: dict[str, Rival] = {}
    for form in sorted(forms, key=lambda each: error_on(trials, each.label, scope)):
        best.setdefault(form.name, form)
    return list(best.values())


def error_on(trials: Trials, label: str, scope: np.ndarray) -> float:
    """Return a rival's log error, or its RMSE, on the scored tests of a scope."""
    return float(np.sqrt(np.mean(misses(trials, label, scope & trials.scored) ** 2)))


def clauses_with_their_bias(trials: Trials) -> list[Rival]:
    """List the clauses whose bias could not be removed, because too few training studies are in their scope."""
    if not (trials.tests.target > 0).all():
        return []
    clauses = [each for each in trials.rivals.values() if each.sort == "clause"]
    unbiased = {each.name for each in clauses if each.is_bias_removed}
    return [each for each in clauses if each.name not in unbiased]


def _contest(trials: Trials, rival: Rival, scope: np.ndarray) -> Contest:
    forms = [label for label, each in trials.rivals.items() if each.sort == "subject"]
    subject = min(forms, key=lambda label: error_on(trials, label, scope))
    labels, rows = (subject, rival.label), scope & trials.scored
    own, others = (misses(trials, label, rows) for label in labels)
    difference = paired_difference(own, others, trials.folds.blocks[rows], trials.seed)
    if difference.verdict == "better" and rival in clauses_with_their_bias(trials):
        difference = Difference(difference.value, np.nan, np.nan)  # the clause may only be conservative
    own_error, rival_error = (error_on(trials, label, rows) for label in labels)
    studies, on = count_studies(trials, rows), describe_scope(trials, scope)
    return Contest(rival.label, len(own), own_error, rival_error, difference, studies, subject, on)


def contest_table(contests: list[Contest]) -> pd.DataFrame:
    """Return one row for each contest, unrounded."""
    rows = [
        (
            each.rival,
            each.tests,
            each.own_error,
            each.rival_error,
            *each.difference,
            each.difference.verdict,
            each.studies,
            each.own,
            each.on,
        )
        for each in contests
    ]
    columns = ["clause", "tests", "own error", "its error", "difference", "from", "to", "the equation is", "studies"]
    return pd.DataFrame(rows, columns=[*columns, "own form", "on"])
