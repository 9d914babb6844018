"""Running a comparison: every model and clause on the same splits of the same tests."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from symfrp.assess import Entrant
from symfrp.assess.splits import FOLD_SPLITS, HOLD_OUTS, Split, hold_out
from symfrp.data import TestData
from symfrp.errors import InputError, quoted
from symfrp.fitting.estimator import EquationRegressor, with_workers
from symfrp.fitting.folds import DEFAULT_FOLDS, Folds, assign_folds
from symfrp.runtime.context import RunContext
from symfrp.workflows.compare import tables
from symfrp.workflows.compare.breakdown import parse_breakdowns
from symfrp.workflows.compare.document import comparison_document
from symfrp.workflows.compare.files import file_names, write_comparison
from symfrp.workflows.compare.given_equation import given_subject
from symfrp.workflows.compare.identical import find_identical, row_notes, shown_once
from symfrp.workflows.compare.model_settings import model_settings
from symfrp.workflows.compare.models import single_sweeps, wanted_models
from symfrp.workflows.compare.result import YOURS, Comparison
from symfrp.workflows.compare.spec import CompareSpec
from symfrp.workflows.compare.subject import as_subject, diagnose_given
from symfrp.workflows.compare.training import training_and_testing
from symfrp.workflows.comparison import judge, run_trials
from symfrp.workflows.comparison.tables import prediction_columns
from symfrp.workflows.comparison.trials import RANDOM, grouped_split_name
from symfrp.workflows.inputs.clauses import check_matching, find_clauses, require_unseen_form
from symfrp.workflows.inputs.equation_on_table import with_columns
from symfrp.workflows.inputs.given_equations import as_equation
from symfrp.workflows.inputs.models import ready_for
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.inputs.wanted_models import named_equations
from symfrp.workflows.job import Job
from symfrp.workflows.records.conditions import with_conditions
from symfrp.workflows.records.result_files import tests_table
from symfrp.workflows.scoring.diagnostics import diagnose, with_curves
from symfrp.workflows.scoring.scores import folds_for, safe_side_for
from symfrp.workflows.sections.tests import tests_section

SPLITS = (*FOLD_SPLITS, *HOLD_OUTS)


def run(spec: CompareSpec, context: RunContext) -> Comparison:
    """Run a comparison.

    The settings and the data are checked before the first fit. A model that then fails is left out.
    """
    if spec.split not in SPLITS:
        raise InputError(f'There is no split "{spec.split}". Choose from {quoted(SPLITS)}.')
    source = Source(spec)
    mapping = source.mapping(spec.map)
    equation = None if spec.equation is None else as_equation(spec.equation)
    check_matching(source.table, mapping, [*named_equations(spec), *([] if equation is None else [equation])])
    wanted, not_installed = wanted_models(spec, source)
    if equation is None:
        given, tests = None, source.tests_to_fit(spec)
        clauses, same_as = find_clauses(tests, spec.codes, mapping, spec.new_tests), list[str]()
    else:
        given = given_subject(equation, spec, source, context, needs_margin=False)
        tests, (clauses, same_as) = given.tests, given.rival_clauses(spec, source)
    subject = None if given is None else as_subject(given, spec.split)
    models = {label: ready_for(tests, model) for label, model in wanted.items()}
    breakdowns = parse_breakdowns(tests.table, spec.by, tests)
    folds = folds_for(tests, spec.folds, spec.seed) if given is None else given.folds
    splits = _splits(tests, folds, spec.split, spec.folds or DEFAULT_FOLDS, spec.seed)
    entrants = _entrants(models, tests)
    context.listener.show(tests_section(tests, folds))

    trials = run_trials(
        tests,
        folds,
        entrants,
        clauses,
        subject=subject,
        splits=splits,
        with_largest=spec.report,
        any_models=True,
        seed=spec.seed,
        context=context,
    )
    not_run = not_installed | trials.failed
    if subject is not None and trials.subject is None:
        raise InputError(f"The equation could not be scored under this split. {trials.failed[YOURS]}")
    if not trials.rivals:
        raise InputError(f"No model could be fitted. {' '.join(f'{name}: {why}' for name, why in not_run.items())}")
    identical = find_identical(trials, models)
    standings, remarks = judge(shown_once(trials, identical)), row_notes(trials, models, identical)

    def noted(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(note=[remarks.get(label, "") for label in table["model"]]) if len(table) else table

    standings = replace(standings, rankings=[replace(each, table=noted(each.table)) for each in standings.rankings])
    result = Comparison(
        **vars(standings),
        job=JOB,
        spec=spec,
        models=models,
        not_run=not_run,
        given=given,
        same_as=same_as,
        identical=identical,
        sweeps=single_sweeps(spec),
        credit=source.credit,
        training_and_testing=noted(training_and_testing(standings)),
        model_settings=noted(model_settings(standings, models)),
        metrics=noted(tables.all_metrics(standings)),
        scope_metrics=tables.in_scope(standings),
        part_metrics=tables.by_part(standings, standings.rankings[:1], breakdowns),
        scope_part_metrics=tables.by_part(standings, standings.rankings[1:], breakdowns),
        histograms=tables.histograms(standings),
        predictions=with_columns(tests_table(tests), **prediction_columns(standings)),
    )
    return _with_diagnostics(result)


def _splits(tests: TestData, folds: Folds, name: str, n_folds: int, seed: int) -> dict[str, Split]:
    """Return the split that ranks the models, and a random split for comparison."""
    each_row = np.arange(len(tests.target))
    if name == "kfold":
        return {RANDOM: Split(assign_folds(each_row, n_folds, seed) + 1, mixes_studies=True)}
    if name in HOLD_OUTS:
        blocks = "studies that share no test" if tests.group else "different sets of inputs"
        grouped, random = hold_out(folds.blocks, name, seed, blocks), hold_out(each_row, name, seed, "tests")
    else:
        grouped, random = Split(folds.numbers), Split(assign_folds(each_row, len(set(folds.numbers)), seed) + 1)
    return {grouped_split_name(tests): grouped, RANDOM: replace(random, mixes_studies=True)}


def _entrants(models: dict[str, Any], tests: TestData) -> dict[str, Entrant]:
    for model in models.values():
        require_unseen_form(model, tests)
        if isinstance(model, EquationRegressor):
            model.check_settings()
    return {label: Entrant(model, tests.unfilled) for label, model in models.items()}


def _with_diagnostics(result: Comparison) -> Comparison:
    """Add the diagnostics that the report needs.

    They are for the given equation, if there is one. Otherwise they are for the best model that is an equation, fitted
    to all the tests, or else for the best model.
    """
    if not result.spec.report:
        return result
    if result.given is not None:
        return replace(result, diagnostics=diagnose_given(result.given, result))
    tests, ranked = result.tests, list(result.ranking["model"])
    safe_side = result.spec.safe_side or safe_side_for(tests.target)
    equations = [name for name in ranked if isinstance(result.models.get(name), EquationRegressor)]
    name, equation, front = (equations or ranked)[0], None, None
    if equations:
        fitted = with_workers(result.models[name], result.spec.workers)
        fitted.fit(tests.inputs, tests.target, **tests.for_fit)
        equation = with_conditions(replace(fitted.equation_, safe_side=safe_side), tests)
        front = getattr(fitted, "front_", None)
    diagnostics = diagnose(tests, name, result.held_out(result.headline)[name], equation, safe_side)
    return replace(result, diagnostics=with_curves(diagnostics, tests, result.clauses), front=front)


JOB = Job(run, comparison_document, file_names, write_comparison)
