"""One fair comparison: every model and clause on the same splits of the same tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from symfrp.assess.fold_fits import fit_and_predict, fit_each
from symfrp.assess.fold_store import Fit, FoldJob, FoldStore
from symfrp.assess.splits import HOLD_OUTS, Split, hold_out
from symfrp.baselines import LEARNERS, Baseline, missing_extra
from symfrp.columns import is_category
from symfrp.data import TestData, select
from symfrp.data.settling import settle_units
from symfrp.errors import InputError, quoted
from symfrp.fitting.encoding import Encoder
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.folds import DEFAULT_FOLDS, Folds, assign_folds
from symfrp.workflows.breakdown import Breakdown, parse_breakdowns
from symfrp.workflows.clauses import Clauses, check_matching, find_clauses, require_unseen_form
from symfrp.workflows.models import MODELS, make_model
from symfrp.workflows.progress import Listener
from symfrp.workflows.scoring import folds_for

DEFAULT_MODELS = (
    *("gep", "anfis", "power-law", "linear", "quadratic"),
    *("tree", "forest", "extra-trees", "svr", "xgboost", "catboost", "network"),
)
SPLITS = ("study", "kfold", *HOLD_OUTS)
BY_STUDY, TOGETHER, RANDOM = "by study", "replicates together", "random split"


@dataclass(frozen=True)
class Comparison:
    tests: TestData
    folds: Folds
    splits: dict[str, Split]
    """The first gives the headline."""
    fits: dict[str, dict[str, np.ndarray]]
    """By split and model: each fit's predictions for every row, as (fit, row)."""
    models: dict[str, Any]
    clauses: Clauses
    in_scope: dict[str, np.ndarray]
    """For each clause, the rows inside its scope and range."""
    not_run: dict[str, str]
    """Models that failed or are not installed, with the reason."""
    breakdowns: list[Breakdown]
    seed: int

    @property
    def headline(self) -> str:
        return next(iter(self.splits))

    def held_out(self, split: str) -> dict[str, np.ndarray]:
        """Each model's prediction for each row from a fit that did not see it; NaN for a row that every fit saw."""
        unseen = ~np.array(self.splits[split].trainings)
        rows, fit = np.arange(unseen.shape[1]), unseen.argmax(axis=0)
        return {name: np.where(unseen.any(axis=0), each[fit, rows], np.nan) for name, each in self.fits[split].items()}


def compare(
    table: pd.DataFrame,
    target: str,
    models: Sequence[str] | Mapping[str, Any] | None = None,
    *,
    codes: Sequence[str] | None = None,
    inputs: Sequence[str] = (),
    group: str | None = None,
    categorical: Sequence[str] = (),
    mapping: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    new_tests: bool = False,
    impute: str | None = None,
    split: str = "study",
    n_folds: int | None = None,
    by: Sequence[str] = (),
    seed: int = 0,
    n_jobs: int = 1,
    store: FoldStore | None = None,
    listener: Listener | None = None,
) -> Comparison:
    """`models` are names, or a dict from a label to a name or to any scikit-learn regressor.

    `codes` are catalogue names or equation files; by default, every entry of the catalogue that fits the table.
    `new_tests` vouches that none of them was fitted to these tests, where its own record cannot show that.
    """
    listener = listener or Listener()
    if split not in SPLITS:
        raise InputError(f'There is no split "{split}". Choose from {quoted(SPLITS)}.')
    table, renamed = settle_units(table, units or {})
    target, inputs = renamed.get(target, target), [renamed.get(header, header) for header in inputs]
    mapping = {symbol: renamed.get(header, header) for symbol, header in (mapping or {}).items()}
    check_matching(table, mapping, codes or ())
    tests = select(
        table, target, inputs=inputs, group=group, categorical=categorical, use_fold_column=not n_folds, impute=impute
    )
    clauses = find_clauses(tests, codes, mapping, new_tests)
    breakdowns, folds = parse_breakdowns(tests.table, by, tests), folds_for(tests, n_folds, seed)
    splits = _splits(tests, folds, split, n_folds or DEFAULT_FOLDS, seed)
    entrants, not_run = _entrants(models, tests, seed)
    jobs = {name: (model, tests.unfilled) for name, model in entrants.items()}
    formulas = clauses.entrants(tests)
    if both := jobs.keys() & formulas.keys():
        raise InputError(f'"{both.pop()}" names both a model and a formula. Rename one.')
    for model in entrants.values():
        require_unseen_form(model, tests)
        if isinstance(model, EquationRegressor):
            model.check_settings()
    jobs |= formulas
    if jobs and not any(clauses.scored_on(name, np.arange(len(tests.target))) for name in jobs):
        raise InputError(
            "No formula can be scored on all of these tests. Add a --model, or keep fewer rows with --where."
        )
    listener.read(tests, folds)

    tasks = [(scheme, name, train) for name in jobs for scheme, each in splits.items() for train in each.trainings]
    listener.begin("Comparing", len(tasks))
    folds_to_fit = [
        FoldJob(*jobs[name], tests.target, None if scheme == RANDOM else tests.studies, train, tests.imputer)
        for scheme, name, train in tasks
    ]
    outcomes = fit_each(folds_to_fit, store, listener.advance, _attempt, n_jobs=n_jobs)
    found: dict[str, dict[str, list[Any]]] = {scheme: {name: [] for name in jobs} for scheme in splits}
    for (scheme, name, _), outcome in zip(tasks, outcomes, strict=True):
        if isinstance(outcome, str):
            not_run.setdefault(name, outcome)
        else:
            found[scheme][name].append(outcome[0])
    if not jobs.keys() - not_run.keys():
        raise InputError(f"No model could be fitted. {' '.join(f'{name}: {why}' for name, why in not_run.items())}")
    fits = {
        scheme: {name: np.array(each) for name, each in by_model.items() if name not in not_run}
        for scheme, by_model in found.items()
    }
    in_scope = {
        name: np.array([not flag for flag in binding.equation.flags(tests.filled_table)])
        for name, binding in clauses.bound.items()
        if name not in not_run
    }
    return Comparison(tests, folds, splits, fits, entrants, clauses, in_scope, not_run, breakdowns, seed)


def _splits(tests: TestData, folds: Folds, name: str, n_folds: int, seed: int) -> dict[str, Split]:
    grouped, each_row = BY_STUDY if tests.group else TOGETHER, np.arange(len(tests.target))
    if name in HOLD_OUTS:
        return {grouped: hold_out(folds.blocks, name, seed), RANDOM: hold_out(each_row, name, seed)}
    if name == "kfold":
        return {RANDOM: Split(assign_folds(each_row, n_folds, seed) + 1)}
    return {grouped: Split(folds.numbers), RANDOM: Split(assign_folds(each_row, len(set(folds.numbers)), seed) + 1)}


def _entrants(
    models: Sequence[str] | Mapping[str, Any] | None, tests: TestData, seed: int
) -> tuple[dict[str, Any], dict[str, str]]:
    """A default model that is not installed is skipped; one that the user named is an error."""
    wanted = (
        models
        if isinstance(models, Mapping)
        else {name: name for name in (DEFAULT_MODELS if models is None else models)}
    )
    has_categories = any(is_category(column) for _, column in tests.inputs.items())
    entrants, not_run = {}, {}
    for label, model in wanted.items():
        if isinstance(model, str):
            if advice := model in LEARNERS and missing_extra(model):
                if models is not None:
                    raise InputError(advice)
                not_run[label] = advice
                continue
            model = make_model(model, seed, MODELS)
        takes_categories = isinstance(model, EquationRegressor | Baseline) or hasattr(model, "steps")
        entrants[label] = make_pipeline(Encoder(), model) if has_categories and not takes_categories else model
    return entrants, not_run


def _attempt(job: FoldJob) -> Fit | str:
    try:
        return fit_and_predict(job)
    except Exception as error:  # whatever one model does, the others' results are kept
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
