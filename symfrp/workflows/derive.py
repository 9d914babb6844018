"""The main job: from a table of tests to an equation, its honest score and its exports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import clone

from symfrp.assess import OutOfFold, cross_predict
from symfrp.assess.calibration import Calibration
from symfrp.assess.fold_fits import whole_or_nothing
from symfrp.assess.fold_store import FoldStore
from symfrp.data import TestData, select
from symfrp.data.selection import with_all_inputs, without_inputs
from symfrp.equation import CheckReport, Equation, check
from symfrp.equation.origin import HeldOutScore, SafeSide
from symfrp.equation.seen_tests import SeenTests
from symfrp.equation.trends import Trend, stated_trends, trends
from symfrp.equation.wording import safe_side_of
from symfrp.errors import quoted
from symfrp.fitting.estimator import checkpointed
from symfrp.fitting.folds import Folds
from symfrp.fitting.gaps import idle_inputs
from symfrp.gep import GEPRegressor
from symfrp.regression import PowerLawRegressor
from symfrp.workflows.clauses import require_unseen_form
from symfrp.workflows.conditions import with_conditions
from symfrp.workflows.models import make_model
from symfrp.workflows.progress import Listener
from symfrp.workflows.scoring import Score, folds_for, margin_of, metric_name, score, unseen

OURS, POWER_LAW = "derived equation", "power law"


@dataclass(frozen=True)
class Derivation:
    tests: TestData
    folds: Folds
    equation: Equation
    model: Any
    """Fitted to all the tests."""
    proofs: CheckReport
    held_out: dict[str, OutOfFold]
    scores: dict[str, Score]
    """By model: the derived equation, and the power law when every test is positive."""
    trends: dict[str, Trend]
    calibration: Calibration | str
    """What `calibrate` would give with its defaults, or the reason that it would give nothing."""

    @property
    def margins(self) -> dict[str, float]:
        """Multiples of the prediction: the characteristic value and the ends of an interval."""
        if isinstance(self.calibration, str):
            return {}
        factors = self.calibration.factors
        return {
            "Characteristic (5%)": factors.characteristic,
            "95% of tests from": factors.interval[0],
            "95% of tests to": factors.interval[1],
        }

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
        self.file: Path | None = None
        """Where the equation was saved."""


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
    **options: Any,
) -> Derivation:
    """Choose the tests from a table, and `derive_from` them. `n_folds` has the folds drawn, despite a fold column."""
    tests = select(
        table, target, inputs=inputs, group=group, categorical=categorical, use_fold_column=not n_folds, impute=impute
    )
    return derive_from(tests, model, n_folds=n_folds, **options)


def derive_from(
    tests: TestData,
    model: Any = None,
    *,
    safe_side: SafeSide | None = None,
    n_folds: int | None = None,
    seed: int = 0,
    n_jobs: int = 1,
    credit: str = "",
    store: FoldStore | None = None,
    listener: Listener | None = None,
) -> Derivation:
    """Fit `model` to all the tests, and score the same procedure on folds that it never sees.

    A model's `max_time` covers all its searches.
    """
    listener = listener or Listener()
    model = make_model("gep", seed) if model is None else model
    require_unseen_form(model, tests)
    folds = folds_for(tests, n_folds, seed)
    listener.read(tests, folds)

    listener.begin(
        "Deriving (a first run also compiles)" if isinstance(model, GEPRegressor) else "Deriving",
        1 + len(set(folds.numbers)),
    )
    fitted = clone(checkpointed(model, store.folder) if store else model)
    fitted.set_params(**({"n_jobs": n_jobs} if "n_jobs" in model.get_params() else {}))
    if isinstance(fitted, GEPRegressor):
        searches = 2 if tests.inputs_with_gaps else 1
        seconds = _share_of_time(fitted, len(set(folds.numbers)), n_jobs)
        fitted.set_params(max_time=seconds and seconds / searches)
    complete = tests
    try:
        with whole_or_nothing():
            tests = _fit_to_all(fitted, complete, listener)
        listener.advance()
        folds = folds if tests is complete else folds_for(tests, n_folds, seed)
        rows = (tests.target, folds.numbers, tests.studies)
        again = clone(model).set_params(**repeating_limits(fitted))
        # Each fold decides for itself which inputs it can do without.
        ours = cross_predict(
            again,
            with_all_inputs(tests, complete),
            *rows,
            imputer=tests.imputer,
            store=store,
            n_jobs=n_jobs,
            on_fold=listener.advance,
        )
    except KeyboardInterrupt:
        if not isinstance(fitted, GEPRegressor) or not hasattr(fitted, "equation_"):
            raise
        notes = (*fitted.equation_.notes, "The run was stopped before this equation was scored on unseen studies.")
        unscored = replace(fitted.equation_, notes=notes, safe_side=safe_side)
        raise Stopped(with_conditions(unscored, tests), fitted.n_evaluations_) from None
    held_out = {OURS: ours}
    if (tests.target > 0).all():
        held_out[POWER_LAW] = cross_predict(PowerLawRegressor(), tests.unfilled, *rows, imputer=tests.imputer)
    scores = {name: score(tests, each) for name, each in held_out.items()}
    equation = _with_record(fitted.equation_, tests, folds, ours, scores, seed)
    equation = replace(equation, safe_side=safe_side or safe_side_of(equation))
    equation = equation.with_provenance(credit=credit) if credit else equation
    margin = margin_of(tests, equation, ours.predicted, equation.safe_side)
    found = trends(equation, stated_trends(equation), max_boxes=200)
    return Derivation(tests, folds, equation, fitted, check(equation), held_out, scores, found, margin)


def _fit_to_all(model: Any, tests: TestData, listener: Listener) -> TestData:
    """Gives the tests of the last fit: more than `tests`, if the equation can do without an input that has gaps."""
    model.fit(tests.inputs, tests.target, groups=tests.studies)
    idle = idle_inputs(model, tests.inputs_with_gaps)
    if not any(set(empty) <= set(idle) for empty in tests.dropped.values()):
        return tests
    wider = without_inputs(tests, idle, "it has empty cells, and the equation does not need it")
    listener.note(f"The equation does not need {quoted(idle)}, so it is derived again from {wider.tally()}.")
    model.fit(wider.inputs, wider.target, groups=wider.studies)
    return wider


def _share_of_time(model: GEPRegressor, n_folds: int, n_jobs: int) -> float | None:
    """The first search's part of `max_time`. It uses every worker; each fold then does as much work on one."""
    if model.max_time is None:
        return None
    model.check_settings()
    workers = effective_n_jobs(n_jobs)
    return float(model.max_time) / (1 + math.ceil(n_folds / workers) * min(workers, model.n_runs))


def _with_record(
    equation: Equation, tests: TestData, folds: Folds, held_out: OutOfFold, scores: dict[str, Score], seed: int
) -> Equation:
    """The equation carrying its score, so that every export states it, and each test's held-out ratio."""
    record = HeldOutScore(
        metric=metric_name(tests),
        on=unseen(tests),
        folds=len(set(folds.numbers)),
        seed=seed,
        error=scores[OURS].headline,
        power_law=scores[POWER_LAW].headline if POWER_LAW in scores else None,
        bias=scores[OURS].bias,
    )
    columns = tests.inputs.assign(**{equation.result.header: tests.target})
    # Zero stands for a fold's failure to give a number, since NaN stands for a test that no fold was asked about.
    predicted = None if record.bias is None else np.where(held_out.predicted > 0, held_out.predicted, 0.0)
    seen = SeenTests.record(equation.result, equation.variables, equation.inputs, columns, predicted)
    recorded = equation.with_provenance(
        score=record.model_dump(by_alias=True, exclude_none=True), seen=seen.model_dump(exclude_defaults=True)
    )
    return with_conditions(replace(recorded, notes=(*equation.notes, *_notes(tests, record, scores))), tests)


def _notes(tests: TestData, record: HeldOutScore, scores: dict[str, Score]) -> list[str]:
    notes = [f"Derived from {tests.tally()}."]
    if stated := ", ".join(f"{name} {each.headline:.3g}" for name, each in scores.items() if each.headline is not None):
        bias = "" if record.bias is None else f" There, test / prediction averages {record.bias:.2f} (geometric mean)."
        notes.append(f"{record.opening}: {stated}.{bias}")
    if tests.imputer:
        notes.append(f"Empty cells of {quoted(tests.imputer.columns)} were filled with means.")
    if not tests.group:
        notes.append("No study was named, so this score may flatter.")
    return notes
