"""Running a derivation: fit to all the tests, repeat the whole procedure in each fold, and score its rivals."""

from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from symfrp.assess import Entrant, OutOfFold
from symfrp.assess.splits import FOLD_SPLITS, HOLD_OUTS, Split, hold_out
from symfrp.baselines import Baseline
from symfrp.data import TestData
from symfrp.data.selection import with_all_inputs
from symfrp.equation import Equation
from symfrp.equation.wording import safe_side_of
from symfrp.errors import InputError, quoted, setting
from symfrp.fitting.estimator import EquationRegressor
from symfrp.regression import PowerLawRegressor, RefitRegressor
from symfrp.runtime.context import RunContext
from symfrp.workers import nothing
from symfrp.workflows.comparison import Subject, Trials, judge, run_trials
from symfrp.workflows.comparison.rivals import enter
from symfrp.workflows.comparison.tables import prediction_columns
from symfrp.workflows.defence.analysis import defend
from symfrp.workflows.derive import files
from symfrp.workflows.derive.document import derivation_document
from symfrp.workflows.derive.front import scored_front
from symfrp.workflows.derive.record import with_record
from symfrp.workflows.derive.refit import keeping_the_edit, score_edit
from symfrp.workflows.derive.repeats import split_statistics, with_other_seeds
from symfrp.workflows.derive.result import OURS, POWER_LAW, Derivation
from symfrp.workflows.derive.search import (
    fit_to_all,
    folds_depend_on,
    keeping_the_best_so_far,
    ready_to_fit,
    repeating_limits,
)
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.inputs.clauses import check_matching, find_clauses, require_unseen_form
from symfrp.workflows.inputs.equation_on_table import with_columns
from symfrp.workflows.inputs.models import make_model
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.inputs.wanted_models import count_models, named_equations, refit_model, search_settings, sweep
from symfrp.workflows.job import Job
from symfrp.workflows.records.result_files import tests_table
from symfrp.workflows.records.study_scatter import with_scatter
from symfrp.workflows.scoring.diagnostics import diagnose, with_curves
from symfrp.workflows.scoring.edits import Lineage, find_lineage
from symfrp.workflows.scoring.scores import folds_for, score, unseen
from symfrp.workflows.sections.tests import tests_section
from symfrp.workflows.settings.shared import Model

Settings = TypeVar("Settings", bound=DeriveSpec)

_MOST_FOR_BASELINES = 2_000
"""The most tests for which the baselines are fitted. With more, they would take longer than the derivation."""


def run(spec: DeriveSpec, context: RunContext) -> Derivation:
    """Run a derivation. The settings and the data are checked before the first fit."""
    source = Source(spec)
    mapping, own_mapping = source.mapping(spec.map), source.mapping(spec.map | spec.equation_map)
    check_matching(source.table, mapping, named_equations(spec))
    model = _wanted_model(spec, source)
    offered = source.tests_to_fit(spec)
    codes = spec.codes if spec.report else spec.codes or []
    clauses = find_clauses(offered, codes, mapping, spec.new_tests)
    split = _random_split(spec, offered)
    lineage, changed = _lineage(model, offered, own_mapping, context), list[str]()
    if lineage is not None:
        model, changed = keeping_the_edit(model, lineage, offered)

    folds = folds_for(offered, spec.folds, spec.seed)
    enter(offered, _baselines(offered, spec), clauses, Subject(OURS))  # refuses a name that two rivals share
    context.listener.show(tests_section(offered, folds))
    fitted = ready_to_fit(model, offered, len(set(folds.numbers)), spec.report, context)
    tests = offered
    if is_fitted_first := folds_depend_on(fitted, offered):
        with keeping_the_best_so_far(fitted, offered, spec, context), context.on_workers():
            tests = fit_to_all(fitted, offered, context)
    if tests is not offered:  # rows with empty cells were restored
        clauses, split = find_clauses(tests, codes, mapping, spec.new_tests), _random_split(spec, tests)
        lineage, folds = _lineage(model, tests, own_mapping, context), folds_for(tests, spec.folds, spec.seed)
    repeated = clone(model).set_params(**repeating_limits(fitted))
    # Each fold decides separately which inputs it does not need.
    subject = Subject(OURS, Entrant(repeated, with_all_inputs(tests, offered)), is_given=bool(spec.hold))
    with keeping_the_best_so_far(fitted, tests, spec, context):
        trials = run_trials(
            tests,
            folds,
            _baselines(tests, spec),
            clauses,
            subject=subject,
            with_largest=spec.report,
            stage=f"Scoring on {unseen(tests)}",
            seed=spec.seed,
            context=context,
            meanwhile=nothing if is_fitted_first else partial(fit_to_all, fitted, tests, context),
        )
    ours, edit = trials.out_of_fold[trials.headline][OURS], None
    if lineage is not None:
        ours, edit = score_edit(model, lineage, ours, tests, folds, spec.seed)
        # The form was chosen using the largest specimens, so its score on them is removed.
        trials = trials.with_subject(OURS, ours, is_given=edit is not None or bool(spec.hold))
    standings = judge(trials)
    stated = {name: each for name, each in standings.rankings[0].scores.items() if name in (OURS, POWER_LAW)}

    def recorded(bare: Equation, own: OutOfFold) -> Equation:
        whole = with_record(bare, tests, folds, own, {**stated, OURS: score(tests, own)}, spec.seed)
        whole = replace(whole, safe_side=spec.safe_side or safe_side_of(whole))
        return whole.with_provenance(credit=source.credit) if source.credit else whole

    equation, front = recorded(fitted.equation_, ours), getattr(fitted, "front_", None)
    diagnostics = diagnose(tests, OURS, ours.predicted, equation, equation.safe_side)
    if not isinstance(diagnostics.calibration, str):
        equation = with_scatter(equation, tests, ours.predicted, diagnostics.calibration)
        diagnostics = replace(diagnostics, equation=equation)
    others = {
        "folds": [] if isinstance(model, RefitRegressor) else list(ours.equations.values()),
        "seeds": with_other_seeds(repeated, tests, spec.seed, spec.seeds, context),
    }
    return Derivation(
        job=JOB,
        spec=with_limits(spec, repeating_limits(fitted)),
        equation=equation,
        model=fitted,
        tests=tests,
        folds=folds,
        standings=standings,
        predictions=_predictions(standings, equation),
        diagnostics=with_curves(diagnostics, tests, clauses) if spec.report else diagnostics,
        defence=defend(equation, tests, ours.predicted, others, spec.seed),
        front=None if front is None else scored_front(front, equation, ours, tests, recorded),
        edit=edit and replace(edit, held=tuple(changed)),
        split=split,
        split_statistics=split and split_statistics(repeated, tests, split, context),
    )


def _random_split(spec: DeriveSpec, tests: TestData) -> Split | None:
    if spec.split in (None, *FOLD_SPLITS):
        return None
    if spec.split not in HOLD_OUTS:
        raise InputError(f'There is no split "{spec.split}". Choose from {quoted(HOLD_OUTS)}.')
    return replace(hold_out(np.arange(len(tests.target)), spec.split, spec.seed, "tests"), mixes_studies=True)


def _lineage(model: Any, tests: TestData, mapping: dict[str, str], context: RunContext) -> Lineage | None:
    if isinstance(model, RefitRegressor) and isinstance(model.formula, Equation):
        return find_lineage(model.formula, tests, mapping, context)
    require_unseen_form(model, tests)
    return None


def _wanted_model(spec: DeriveSpec, source: Source) -> Any:
    if spec.models and spec.method is not None:
        raise InputError(f"Give either {setting('method')} or models.")
    if count_models(spec.models) > 1:
        raise InputError("A derivation takes one model and no sweep. To score several models, use compare.")
    entry = spec.models[0] if spec.models else Model(name="gep" if spec.method is None else spec.method)
    settings = {**search_settings(spec, source), **entry.settings, **sweep(entry)[0]}
    if spec.refit is not None:
        return refit_model(spec, source, **settings)
    if not isinstance(entry.name, str | EquationRegressor):
        raise InputError(f"{type(entry.name).__name__} gives no equation. To score it, use compare.")
    return make_model(entry.name, spec.seed, **settings)


def _baselines(tests: TestData, spec: DeriveSpec) -> dict[str, Entrant]:
    models: dict[str, Any] = {POWER_LAW: PowerLawRegressor()} if (tests.target > 0).all() else {}
    if spec.report and len(tests.target) <= _MOST_FOR_BASELINES:
        models["support-vector regression"] = Baseline("svr")
        models["extra trees"] = Baseline("extra-trees", {"max_features": [1.0], "min_samples_leaf": [3]})
    return {name: Entrant(model, tests.unfilled) for name, model in models.items()}


def _predictions(trials: Trials, equation: Equation) -> pd.DataFrame:
    table, names = tests_table(trials.tests), {OURS: "held_out", POWER_LAW: "held_out_power_law"}
    columns = {names.get(name, name): values for name, values in prediction_columns(trials).items()}
    first = {"row": columns["row"], "fold": columns["fold"], "predicted": equation.predict(table)}
    return with_columns(table, **first | {name: columns[name] for name in names.values() if name in columns} | columns)


def with_limits(spec: Settings, limits: dict[str, int | None]) -> Settings:
    """Return the Spec of a timed search, with the time replaced by the count of evaluations that repeats the search."""

    def without_limits(settings: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name not in limits}

    models = [
        entry.model_copy(update={"settings": without_limits(entry.settings), "sweep": without_limits(entry.sweep)})
        for entry in spec.models
    ]
    return spec.model_copy(update={**limits, "models": models})


JOB = Job(run, derivation_document, files.file_names, files.write_derivation)
