"""The main job: from a table of tests to an equation, its honest score and its exports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import clone

from symfrp.assess import OutOfFold, cross_predict
from symfrp.assess.calibration import calibrate, rounded_safely
from symfrp.assess.fold_fits import whole_or_nothing
from symfrp.assess.fold_store import FoldStore
from symfrp.data import Selection, select
from symfrp.equation import CheckReport, Equation, check
from symfrp.equation.trends import Trend, stated_trends, trends
from symfrp.errors import InputError, quoted
from symfrp.fitting.estimator import checkpointed
from symfrp.fitting.folds import Folds
from symfrp.gep import GEPRegressor
from symfrp.regression import PowerLawRegressor
from symfrp.workflows.models import make_model
from symfrp.workflows.progress import Listener
from symfrp.workflows.scoring import Score, folds_for, metric_name, score, unseen

OURS, POWER_LAW = "derived equation", "power law"


@dataclass(frozen=True)
class Derivation:
    tests: Selection
    folds: Folds
    equation: Equation
    model: Any
    """Fitted to all the tests."""
    proofs: CheckReport
    held_out: dict[str, OutOfFold]
    scores: dict[str, Score]
    """By model: the derived equation, and the power law when every test is positive."""
    trends: dict[str, Trend]
    margins: dict[str, float]
    """Multiples of the prediction, from the held-out ratios: the characteristic value and the ends of an interval."""

    @property
    def front(self) -> pd.DataFrame | None:
        return getattr(self.model, "front_", None)

    @property
    def rules(self) -> list[str]:
        return getattr(self.model, "rules_", [])


class Stopped(KeyboardInterrupt):
    """Ctrl-C came when there was already an equation to keep."""

    def __init__(self, equation: Equation, evaluations: int) -> None:
        super().__init__()
        self.equation, self.evaluations = equation, evaluations


def repeating_limits(fitted: Any) -> dict[str, int | None]:
    """The settings that turn a timed search into one that repeats it; none for any other fit."""
    is_timed = isinstance(fitted, GEPRegressor) and fitted.max_time is not None
    return {"max_evaluations": fitted.n_evaluations_, "max_time": None} if is_timed else {}


def derive(
    table: pd.DataFrame,
    target: str,
    model: Any = None,
    *,
    inputs: Sequence[str] = (),
    group: str | None = None,
    categorical: Sequence[str] = (),
    impute: str | None = None,
    n_folds: int | None = None,
    seed: int = 0,
    n_jobs: int = 1,
    credit: str = "",
    store: FoldStore | None = None,
    listener: Listener | None = None,
) -> Derivation:
    """Fit `model` to all the tests, and score the same procedure on folds that it never sees.

    `n_folds` has the folds drawn, even if the table has a fold column. A model's `max_time` covers all its searches.
    """
    listener = listener or Listener()
    model = make_model("gep", seed) if model is None else model
    tests = select(
        table, target, inputs=inputs, group=group, categorical=categorical, use_fold_column=not n_folds, impute=impute
    )
    folds = folds_for(tests, n_folds, seed)
    listener.read(tests, folds)

    listener.begin(
        "Deriving (a first run also compiles)" if isinstance(model, GEPRegressor) else "Deriving",
        1 + len(set(folds.numbers)),
    )
    fitted = clone(checkpointed(model, store.folder) if store else model)
    fitted.set_params(**({"n_jobs": n_jobs} if "n_jobs" in model.get_params() else {}))
    if isinstance(fitted, GEPRegressor):
        fitted.set_params(max_time=_share_of_time(fitted, len(set(folds.numbers)), n_jobs))
    rows = (tests.gapped, tests.target, folds.numbers, tests.studies)
    try:
        with whole_or_nothing():
            fitted.fit(tests.inputs, tests.target, groups=tests.studies)
        listener.advance()
        again = clone(model).set_params(**repeating_limits(fitted))
        ours = cross_predict(again, *rows, imputer=tests.imputer, store=store, n_jobs=n_jobs, on_fold=listener.advance)
    except KeyboardInterrupt:
        if not isinstance(fitted, GEPRegressor) or not hasattr(fitted, "equation_"):
            raise
        notes = (*fitted.equation_.notes, "The run was stopped before this equation was scored on unseen studies.")
        raise Stopped(replace(fitted.equation_, notes=notes), fitted.n_evaluations_) from None
    held_out = {OURS: ours}
    if (tests.target > 0).all():
        held_out[POWER_LAW] = cross_predict(PowerLawRegressor(), *rows, imputer=tests.imputer)
    scores = {name: score(tests, each) for name, each in held_out.items()}
    equation = _with_record(fitted.equation_, tests, folds, scores, credit, seed)
    found = trends(equation, stated_trends(equation), max_boxes=200)
    return Derivation(
        tests, folds, equation, fitted, check(equation), held_out, scores, found, _margins(tests, held_out[OURS])
    )


def _share_of_time(model: GEPRegressor, n_folds: int, n_jobs: int) -> float | None:
    """The first search's part of `max_time`. It uses every worker; each fold then does as much work on one."""
    if model.max_time is None:
        return None
    model._check_settings()
    workers = effective_n_jobs(n_jobs)
    return float(model.max_time) / (1 + math.ceil(n_folds / workers) * min(workers, model.n_runs))


def _margins(tests: Selection, held_out: OutOfFold) -> dict[str, float]:
    try:
        found = calibrate(tests.target, held_out.predicted, tests.studies)
    except InputError:  # too few studies, or results that are not all positive; `calibrate` says which
        return {}
    return {
        "Characteristic (5%)": rounded_safely(found.characteristic),
        "95% of tests from": rounded_safely(found.interval[0]),
        "95% of tests to": rounded_safely(found.interval[1], upward=True),
    }


def _with_record(
    equation: Equation, tests: Selection, folds: Folds, scores: dict[str, Score], credit: str, seed: int
) -> Equation:
    """The equation carrying its score, so that every export states it."""
    figures = {name: each.headline for name, each in scores.items() if each.headline is not None}
    source = f"{len(tests.target)} tests"
    if tests.studies is not None:
        source += f" from {len(np.unique(tests.studies))} studies"
    stated = ", ".join(f"{name} {figure:.3g}" for name, figure in figures.items())
    notes = [
        f"Derived from {source}.",
        *([f"The {metric_name(tests)} on {unseen(tests)}: {stated}."] if stated else []),
    ]
    if tests.imputer:
        notes.append(f"Empty cells of {quoted(tests.imputer.columns)} were filled with means.")
    if not tests.group:
        notes.append("No study was named, so this score may flatter.")
    record = {
        "metric": metric_name(tests),
        "on": unseen(tests),
        "folds": len(set(folds.numbers)),
        "seed": seed,
        **figures,
    }
    provenance = {**equation.provenance, **({"credit": credit} if credit else {}), "score": record}
    return replace(equation, notes=(*equation.notes, *notes), provenance=provenance)
