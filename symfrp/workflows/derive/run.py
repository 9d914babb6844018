"""Running a derivation: fit to all the tests, repeat the whole procedure in each fold, and score its rivals."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from symfrp.assess import Entrant, OutOfFold, cross_validate
from symfrp.assess.splits import FOLD_SPLITS, HOLD_OUTS, Split, hold_out
from symfrp.baselines import Baseline
from symfrp.data import TestData
from symfrp.data.selection import with_all_inputs
from symfrp.equation import Equation
from symfrp.equation.wording import safe_side_of
from symfrp.errors import InputError, quoted, setting
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.folds import Folds
from symfrp.regression import PowerLawRegressor, RefitRegressor
from symfrp.runtime.context import RunContext
from symfrp.workflows.appraisal import appraise, with_curves
from symfrp.workflows.clauses import Clauses, check_matching, find_clauses, require_unseen_form
from symfrp.workflows.defence import defend
from symfrp.workflows.derive import files
from symfrp.workflows.derive.document import derivation_document
from symfrp.workflows.derive.front import scored_front
from symfrp.workflows.derive.record import with_record
from symfrp.workflows.derive.refit import keeping_the_edit, score_edit
from symfrp.workflows.derive.repeats import split_statistics, with_other_seeds
from symfrp.workflows.derive.result import OURS, POWER_LAW, Derivation
from symfrp.workflows.derive.search import fit_to_all, keeping_the_best_so_far, ready_to_fit, repeating_limits
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.edits import Lineage, find_lineage
from symfrp.workflows.job import Job
from symfrp.workflows.largest import score_largest
from symfrp.workflows.models import make_model
from symfrp.workflows.records import tests_table
from symfrp.workflows.scoring import Score, folds_for, metric_name, score, unseen
from symfrp.workflows.settings import Model
from symfrp.workflows.source import Source
from symfrp.workflows.tables import with_columns
from symfrp.workflows.tests_section import tests_section
from symfrp.workflows.wanted_models import count_models, named_equations, refit_model, search_settings, sweep

Settings = TypeVar("Settings", bound=DeriveSpec)

_MOST_FOR_BASELINES = 2_000
"""Beyond so many tests, the baselines would take longer than the derivation."""


def run(spec: DeriveSpec, context: RunContext) -> Derivation:
    """Everything that can be refused is refused before the first fit."""
    source = Source(spec)
    mapping = source.mapping(spec.map)
    check_matching(source.table, mapping, named_equations(spec))
    model = _wanted_model(spec, source)
    offered = source.tests_to_fit(spec)
    codes = spec.codes if spec.report else spec.codes or []
    clauses = find_clauses(offered, codes, mapping, spec.new_tests)
    split = _random_split(spec, offered)
    lineage, changed = _lineage(model, offered, mapping, context), list[str]()
    if lineage is not None:
        model, changed = keeping_the_edit(model, lineage, offered)

    folds, rivals = folds_for(offered, spec.folds, spec.seed), _rivals(offered, clauses, spec)
    context.listener.show(tests_section(offered, folds))
    fitted = ready_to_fit(model, offered, len(set(folds.numbers)), spec.report, context)
    with keeping_the_best_so_far(fitted, offered, spec, context), context.on_workers():
        tests = fit_to_all(fitted, offered, context)
    if tests is not offered:  # it won back rows that had gaps
        clauses, split = find_clauses(tests, codes, mapping, spec.new_tests), _random_split(spec, tests)
        lineage, folds = _lineage(model, tests, mapping, context), folds_for(tests, spec.folds, spec.seed)
        rivals = _rivals(tests, clauses, spec)
    repeated = clone(model).set_params(**repeating_limits(fitted))
    # Each fold decides for itself which inputs it can do without.
    entrants = {OURS: Entrant(repeated, with_all_inputs(tests, offered)), **rivals}
    with keeping_the_best_so_far(fitted, tests, spec, context):
        held_out = _held_out(entrants, tests, folds, context)
    edit = None
    if lineage is not None:
        held_out[OURS], edit = score_edit(model, lineage, held_out[OURS], tests, folds, spec.seed)
    ours = held_out[OURS]
    scores = _scores(tests, held_out, clauses, np.ones(len(tests.target), dtype=bool))
    largest = None
    if spec.report:
        # An equation that has seen these tests has seen the largest too.
        largest = score_largest(entrants if lineage is None else rivals, tests, folds, clauses.scored_on, context)

    stated = {name: scores[name] for name in (OURS, POWER_LAW) if name in scores}

    def recorded(bare: Equation, own: OutOfFold) -> Equation:
        whole = with_record(bare, tests, folds, own, {**stated, OURS: score(tests, own)}, spec.seed)
        whole = replace(whole, safe_side=spec.safe_side or safe_side_of(whole))
        return whole.with_provenance(credit=source.credit) if source.credit else whole

    equation, front = recorded(fitted.equation_, ours), getattr(fitted, "front_", None)
    appraisal = appraise(tests, OURS, ours.predicted, equation, equation.safe_side)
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
        held_out=held_out,
        scores=scores,
        ranking=_ranking(tests, scores, clauses),
        largest=largest,
        partial_rankings={
            part.reason: _ranking(tests, _scores(tests, held_out, clauses, part.rows), clauses)
            for part in clauses.distinct_parts()
        },
        predictions=_predictions(tests, folds, equation, {name: held_out[name] for name in stated}),
        clauses=clauses,
        appraisal=with_curves(appraisal, tests, clauses) if spec.report else appraisal,
        defence=defend(equation, tests, ours.predicted, others, spec.seed),
        front=None if front is None else scored_front(front, equation, ours, tests, recorded),
        edit=edit and replace(edit, held=tuple(changed)),
        split_statistics=split and split_statistics(repeated, tests, split, context),
    )


def _random_split(spec: DeriveSpec, tests: TestData) -> Split | None:
    if spec.split in (None, *FOLD_SPLITS):
        return None
    if spec.split not in HOLD_OUTS:
        raise InputError(f'There is no split "{spec.split}". Choose from {quoted(HOLD_OUTS)}.')
    return replace(hold_out(np.arange(len(tests.target)), spec.split, spec.seed), mixes_studies=True)


def _lineage(model: Any, tests: TestData, mapping: dict[str, str], context: RunContext) -> Lineage | None:
    if isinstance(model, RefitRegressor) and isinstance(model.formula, Equation):
        return find_lineage(model.formula, tests, mapping, context)
    require_unseen_form(model, tests)
    return None


def _wanted_model(spec: DeriveSpec, source: Source) -> Any:
    if spec.models and spec.method is not None:
        raise InputError(f"Give either {setting('method')} or models.")
    if count_models(spec.models) > 1:
        raise InputError("A derivation takes one model and no sweep.")
    entry = spec.models[0] if spec.models else Model(name="gep" if spec.method is None else spec.method)
    settings = {**search_settings(spec, source), **entry.settings, **sweep(entry)[0]}
    if spec.refit is not None:
        return refit_model(spec, source, **settings)
    if not isinstance(entry.name, str | EquationRegressor):
        raise InputError(f"{type(entry.name).__name__} gives no equation. To score it, use compare.")
    return make_model(entry.name, spec.seed, **settings)


def _held_out(entrants: dict[str, Entrant], tests: TestData, folds: Folds, context: RunContext) -> dict[str, OutOfFold]:
    """All in one batch, so that the rivals' quick fits fill the time while the last search ends."""
    split = Split(folds.numbers)
    context.listener.begin(f"Scoring on {unseen(tests)}", len(entrants) * len(split.trainings))
    how: dict[str, Any] = {"store": context.store, "n_jobs": context.workers, "on_fold": context.listener.advance}
    with context.on_workers():
        found = cross_validate(entrants, tests.target, {"folds": split}, tests.studies, imputer=tests.imputer, **how)
    return found.held_out["folds"]


def _rivals(tests: TestData, clauses: Clauses, spec: DeriveSpec) -> dict[str, Entrant]:
    models: dict[str, Any] = {POWER_LAW: PowerLawRegressor()} if (tests.target > 0).all() else {}
    if spec.report and len(tests.target) <= _MOST_FOR_BASELINES:
        models["support-vector regression"] = Baseline("svr")
        models["extra trees"] = Baseline("extra-trees", {"max_features": [1.0], "min_samples_leaf": [3]})
    formulas = clauses.entrants(tests)
    if both := formulas.keys() & {OURS, *models}:
        raise InputError(f'"{both.pop()}" names both a model and a formula. Rename its file.')
    return {**{name: Entrant(model, tests.unfilled) for name, model in models.items()}, **formulas}


def _scores(tests: TestData, held_out: dict[str, OutOfFold], clauses: Clauses, rows: np.ndarray) -> dict[str, Score]:
    return {name: score(tests, each, rows) for name, each in held_out.items() if clauses.scored_on(name, rows)}


def _ranking(tests: TestData, scores: dict[str, Score], clauses: Clauses) -> pd.DataFrame:
    metric = metric_name(tests)
    columns = {
        "model": list(scores),
        metric: np.array([each.headline for each in scores.values()], dtype=float),
        "bias": np.array([each.bias for each in scores.values()], dtype=float),
        "status": [clauses.status_of(name) for name in scores],
    }
    return pd.DataFrame(columns).sort_values(metric, kind="stable", ignore_index=True)


def _predictions(tests: TestData, folds: Folds, equation: Equation, held_out: dict[str, OutOfFold]) -> pd.DataFrame:
    table = tests_table(tests)
    columns = {
        "held_out" if name == OURS else f"held_out_{name.replace(' ', '_')}": each.predicted
        for name, each in held_out.items()
    }
    return with_columns(table, row=tests.rows, fold=folds.numbers, predicted=equation.predict(table), **columns)


def with_limits(spec: Settings, limits: dict[str, int | None]) -> Settings:
    """The Spec of a timed search, with the count of evaluations that repeats it in place of the time."""

    def without_limits(settings: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name not in limits}

    models = [
        entry.model_copy(update={"settings": without_limits(entry.settings), "sweep": without_limits(entry.sweep)})
        for entry in spec.models
    ]
    return spec.model_copy(update={**limits, "models": models})


JOB = Job(run, derivation_document, files.file_names, files.write_derivation)
