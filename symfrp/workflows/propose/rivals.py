"""The proposed equation against the code clauses and the baselines, on the same unseen studies."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess import Entrant, cross_validate
from symfrp.assess.bootstrap import Difference, paired_difference
from symfrp.assess.splits import Split
from symfrp.baselines import LEARNERS, missing_extra
from symfrp.errors import InputError
from symfrp.fitting.scores import log_ratios
from symfrp.runtime.context import RunContext
from symfrp.workflows.clauses import BIAS_REMOVED, Clauses
from symfrp.workflows.compare.models import DEFAULT_MODELS
from symfrp.workflows.models import MODELS, make_model, ready_for
from symfrp.workflows.propose.spec import ProposeSpec
from symfrp.workflows.propose.subject import Subject
from symfrp.workflows.trials import BY_STUDY, TOGETHER, Trials

PROPOSED = "proposed equation"


class Contest(NamedTuple):
    """The proposed equation against one rival."""

    rival: str
    """For a clause: as it is written or with its bias removed, whichever does better."""
    tests: int
    own_error: float
    rival_error: float
    difference: Difference
    """The proposed equation's error less the rival's."""


def baseline_models(spec: ProposeSpec) -> tuple[dict[str, Any], dict[str, str]]:
    """By name; and how to install each default one that is missing."""
    names = [name for name in DEFAULT_MODELS if name != "gep"] if spec.baselines is None else spec.baselines
    missing = {name: advice for name in names if name in LEARNERS and (advice := missing_extra(name))}
    if missing and spec.baselines is not None:
        raise InputError(next(iter(missing.values())))
    return {name: make_model(name, spec.seed, MODELS) for name in names if name not in missing}, missing


def rival_entrants(models: dict[str, Any], clauses: Clauses, subject: Subject) -> dict[str, Entrant]:
    """Each with the columns that it is given."""
    tests, formulas = subject.tests, clauses.entrants(subject.tests)
    if both := formulas.keys() & {PROPOSED, *models}:
        raise InputError(f'"{both.pop()}" names both a model and a formula. Rename its file.')
    return {name: Entrant(ready_for(tests, model), tests.unfilled) for name, model in models.items()} | formulas


def run_trials(
    subject: Subject, entrants: dict[str, Entrant], clauses: Clauses, seed: int, context: RunContext
) -> tuple[Trials, dict[str, str]]:
    """Also gives the reason for each rival that could not be fitted."""
    tests, split = subject.tests, Split(subject.folds.numbers)
    splits = {BY_STUDY if tests.group else TOGETHER: split}
    context.listener.begin("Comparing", len(entrants) * len(split.trainings))
    how: dict[str, Any] = {"store": context.store, "n_jobs": context.workers, "on_fold": context.listener.advance}
    with context.on_workers():
        found = cross_validate(
            entrants, tests.target, splits, tests.studies, imputer=tests.imputer, any_models=True, **how
        )
    trials = Trials(
        tests=tests,
        folds=subject.folds,
        splits=splits,
        out_of_fold={name: {PROPOSED: subject.held_out, **each} for name, each in found.held_out.items()},
        clauses=clauses,
        in_scope={name: rows for name, rows in clauses.in_scope.items() if name not in found.failed},
        breakdowns=[],
        seed=seed,
    )
    return trials, found.failed


def clause_contests(trials: Trials) -> list[Contest]:
    """The nearest rival first. A clause is met inside its own scope, since it claims nothing elsewhere."""
    contests = []
    for name, in_scope in trials.in_scope.items():
        part = trials.clauses.part_of(name)
        rows = in_scope if part is None else in_scope & part.rows
        forms = [each for each in (name, name + BIAS_REMOVED) if each in trials.held_out(trials.headline)]
        if rows.any():
            contests.append(min((contest(trials, each, rows) for each in forms), key=lambda each: each.rival_error))
    order = {"worse": 0, "tie": 1, "better": 2, "unknown": 3}
    return sorted(contests, key=lambda each: (order[each.difference.verdict], -each.difference.value))


def contest(trials: Trials, rival: str, rows: np.ndarray | slice = slice(None)) -> Contest:
    """On all the tests, or on some of them."""
    predicted, measured = trials.held_out(trials.headline), trials.tests.target.to_numpy()
    own, others = (
        (log_ratios(measured, predicted[name]) if (measured > 0).all() else measured - predicted[name])[rows]
        for name in (PROPOSED, rival)
    )
    own_error, rival_error = (float(np.sqrt(np.mean(each**2))) for each in (own, others))
    difference = paired_difference(own, others, trials.folds.blocks[rows], trials.seed)
    return Contest(rival, len(own), own_error, rival_error, difference)


def contest_table(contests: list[Contest]) -> pd.DataFrame:
    """One row each, unrounded."""
    rows = [(*each[:-1], *each.difference, each.difference.verdict) for each in contests]
    columns = ["clause", "tests", "own error", "its error", "difference", "from", "to", "the equation is"]
    return pd.DataFrame(rows, columns=columns)
