"""Running a proposal: each job in turn, on one reading of the tests and one set of folds."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess import Entrant, explanation
from symfrp.catalogue.overlap import Overlap
from symfrp.columns import require_columns
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.parent import clause_amended_by
from symfrp.equation.safety_factors import with_design_values
from symfrp.errors import InputError, listed, setting
from symfrp.fitting.sample import make_sample
from symfrp.runtime.context import RunContext
from symfrp.screening.tables import studies_table
from symfrp.workflows import comparison
from symfrp.workflows.amend import run as amending
from symfrp.workflows.amend.result import Amendment
from symfrp.workflows.amend.spec import AmendSpec
from symfrp.workflows.calibrate import run as calibrating
from symfrp.workflows.calibrate.on_basis import FOR_A_RESISTANCE, by_method, by_share, given_statistics
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.calibrate.spec import CalibrateSpec
from symfrp.workflows.compare.given_equation import given_subject
from symfrp.workflows.comparison.tables import prediction_columns
from symfrp.workflows.derive.run import with_limits
from symfrp.workflows.derive.search import repeating_limits
from symfrp.workflows.inputs.clauses import Clauses, check_matching, find_clauses, rival_clauses
from symfrp.workflows.inputs.equation_on_table import with_columns
from symfrp.workflows.inputs.given_equations import as_equation, is_typed
from symfrp.workflows.inputs.models import ready_for
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.inputs.wanted_models import named_equations
from symfrp.workflows.job import Job
from symfrp.workflows.propose.annex import annex_document
from symfrp.workflows.propose.baselines import baseline_models
from symfrp.workflows.propose.document import proposal_document
from symfrp.workflows.propose.example import Example, typical_place, worked_out
from symfrp.workflows.propose.files import file_names, write_proposal
from symfrp.workflows.propose.printed import as_printed
from symfrp.workflows.propose.recommendation import decide, least_change
from symfrp.workflows.propose.result import PROPOSED, Proposal
from symfrp.workflows.propose.screen_effect import screen_effect
from symfrp.workflows.propose.spec import ONLY_FOR_DERIVING, ProposeSpec
from symfrp.workflows.propose.subject import Subject, defended_subject, derived_subject
from symfrp.workflows.propose.today import (
    Today,
    effect_on_designs,
    find_today,
    with_the_amended_clause,
    without_loss_in_service,
)
from symfrp.workflows.records.meanings import with_meanings
from symfrp.workflows.records.result_files import tests_table
from symfrp.workflows.scoring.diagnostics import Diagnostics, diagnose, with_curves
from symfrp.workflows.scoring.scores import SAFE_SIDE_UNKNOWN, safe_side_for
from symfrp.workflows.sections.tests import tests_section

_MOST_RANGES = 3
_STATISTICS = {"min": "least", "50%": "median", "mean": "mean", "max": "greatest", "std": "standard deviation"}


class _Prepared(NamedTuple):
    """All that is known before the rivals are fitted."""

    subject: Subject
    calibrated: Calibrated | str
    clauses: Clauses
    same_as: list[str]
    overlap_with: Callable[[TestData], Overlap] | None = None
    """For a given equation, the function that finds which tests it was fitted to."""
    given: Equation | None = None
    """The given equation, in the columns of its file."""
    amended: str | None = None
    """The name, among the clauses, of the clause that the equation amends."""
    amendment: Amendment | None = None


def run(spec: ProposeSpec, context: RunContext) -> Proposal:
    """Run a proposal. The settings and the data are checked before the first fit."""
    source = Source(spec)
    models, not_installed = baseline_models(spec)
    _check_settings(spec, source)
    meanings = {source.header(name): text for name, text in spec.meaning.items()}
    require_columns(source.table, meanings)
    prepare = _derived if spec.equation is None and spec.amend is None else _given
    subject, calibrated, clauses, same_as, overlap_with, given, amended, amendment = prepare(
        spec, source, meanings, context
    )
    if not isinstance(calibrated, str):
        fractile, design = (with_meanings(each, meanings) for each in (calibrated.characteristic, calibrated.design))
        calibrated = replace(calibrated, characteristic=fractile, design=design)
    equation, tests, held_out = with_meanings(subject.equation, meanings), subject.tests, subject.held_out

    @cache
    def analysed() -> tuple[Diagnostics, pd.DataFrame, explanation.Shap | None]:
        """Analyse the equation. This needs no rival, so it is done while the workers begin to fit them."""
        found = diagnose(tests, PROPOSED, held_out.predicted, equation, equation.safe_side)
        return with_curves(found, tests, clauses), *_explained(equation, tests, spec.seed)

    trials = comparison.run_trials(
        tests,
        subject.folds,
        {name: Entrant(ready_for(tests, model), tests.unfilled) for name, model in models.items()},
        clauses,
        subject=comparison.Subject(PROPOSED, subject.entrant, held_out, subject.is_given),
        with_largest=True,
        any_models=True,
        seed=spec.seed,
        context=context,
        meanwhile=analysed,
    )
    standings = comparison.judge(trials)

    diagnostics, importance, shap = analysed()
    derivation, today = subject.derivation, find_today(standings, amended, calibrated)
    is_new = today is not None and amended is None and (tests.target > 0).all()
    alternative = least_change(standings, today, spec, context) if today is not None and is_new else None
    printed = as_printed(equation if isinstance(calibrated, str) else calibrated.design, given, tests.inputs)
    methods, shares = _reliability(calibrated, today)
    return Proposal(
        **vars(standings),
        job=JOB,
        spec=spec if derivation is None else with_limits(spec, repeating_limits(derivation.model)),
        equation=equation,
        calibrated=calibrated,
        derivation=derivation,
        has_seen_the_tests=subject.has_seen_the_tests,
        scoring_notes=subject.notes,
        no_recurrence=subject.no_recurrence,
        same_as=same_as,
        score=standings.rankings[0].scores[PROPOSED],
        not_run=not_installed | trials.failed,
        diagnostics=diagnostics,
        defence=subject.defence,
        edit=subject.edit,
        statistics=_statistics(tests),
        studies=_studies(equation, tests, held_out.predicted, importance),
        screen_effect=pd.DataFrame()
        if isinstance(calibrated, str)
        else screen_effect(equation, tests, held_out.predicted, calibrated.calibration, spec, overlap_with),
        importance=importance,
        shap=shap,
        recommendation=decide(equation, today, amended is not None, alternative, not isinstance(calibrated, str)),
        today=today,
        is_amendment=amended is not None,
        amendment=amendment,
        alternative=alternative,
        effect=None if isinstance(calibrated, str) else effect_on_designs(standings, today, calibrated),
        methods=methods,
        shares=shares,
        printed=printed,
        example=_example(printed, equation if isinstance(calibrated, str) else calibrated, today, tests),
        make_annex=annex_document,
        predictions=with_columns(tests_table(tests), **prediction_columns(trials), **_front_predictions(subject)),
    )


def _check_settings(spec: ProposeSpec, source: Source) -> None:
    given = {name: each for name in ("equation", "amend") if (each := getattr(spec, name)) is not None}
    if len(given) > 1:
        raise InputError(f"Give either {setting('equation')} or {setting('amend')}.")
    mapping, files = source.mapping(spec.map), (each for each in given.values() if not is_typed(each))
    check_matching(source.table, mapping, [*named_equations(spec), *files])
    basis = calibrating.read_reliability(spec)[2]
    if not given:
        tests = source.tests_to_fit(spec)
        given_statistics(spec, make_sample(tests.inputs, tests.target, None, np.ones(len(tests.rows))).variables)
        side = spec.safe_side or safe_side_for(tests.target)
        if (tests.target > 0).all() and not side:
            raise InputError(SAFE_SIDE_UNKNOWN.format(header=tests.target.name))
        if basis is not None and side == "higher":
            raise InputError(FOR_A_RESISTANCE)
        if spec.codes:
            find_clauses(tests, spec.codes, mapping, spec.new_tests)
    elif idle := [name for name in ONLY_FOR_DERIVING if getattr(spec, name) != type(spec).model_fields[name].default]:
        raise InputError(f"With {setting(*given)} nothing is derived, so {listed(map(setting, idle))} cannot apply.")


def _derived(spec: ProposeSpec, source: Source, meanings: dict[str, str], context: RunContext) -> _Prepared:
    subject = derived_subject(spec, context)
    assert subject.derivation is not None
    own = spec.for_job(CalibrateSpec, equation=with_meanings(subject.equation, meanings), map={}, new_tests=False)
    margin = subject.derivation.calibration
    try:
        calibrated = margin if isinstance(margin, str) else calibrating.run(own, context)
    except InputError as error:  # the basis allows no usable factor; the derivation is still worth having
        calibrated = str(error)
    rivals = rival_clauses(subject.equation, subject.tests, spec.codes, source.mapping(spec.map), spec.new_tests)
    return _Prepared(subject, calibrated, *rivals)


def _given(spec: ProposeSpec, source: Source, meanings: dict[str, str], context: RunContext) -> _Prepared:
    amendment = None
    if spec.amend is not None:
        own = spec.for_job(AmendSpec, clause=spec.amend, map=spec.map | spec.equation_map, report=False)
        amendment = amending.amend_on(own, source, context)
    equation, target = (
        as_equation(spec.equation) if amendment is None else amendment.equation,
        source.header(spec.target),
    )
    # The design value's meaning is made from the result's, so that is set before the calibration.
    of_result = {equation.result.header: meanings[target]} if target in meanings else {}
    given = given_subject(with_meanings(equation, of_result), spec, source, context, needs_margin=True)
    clauses, same_as = given.rival_clauses(spec, source)
    amended = clause_amended_by(equation)
    name = None if amended is None else with_the_amended_clause(clauses, amended, given.tests, given.mapping)
    same_as = [each for each in same_as if each != name]
    context.listener.show(tests_section(given.tests, given.folds))
    subject = defended_subject(given, spec, context)
    return _Prepared(subject, given.calibrated, clauses, same_as, given.overlap_with, given.as_written, name, amendment)


def _reliability(calibrated: Calibrated | str, today: Today | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the calibration's tables of indices, with those of today's clause beside the proposal's."""
    if isinstance(calibrated, str) or (found := calibrated.on_basis) is None:
        return pd.DataFrame(), pd.DataFrame()
    designs = {"design": (found.assessment, found.at)}
    designs |= {"present": (today.present.assessment, 1.0)} if today and today.present else {}
    level = found.multiplier / found.at
    return by_method(found.assessment, level, designs), by_share(found.assessment, level, designs)


def _example(printed: Equation, subject: Calibrated | Equation, today: Today | None, tests: TestData) -> Example:
    """Evaluate a typical test by the proposal, and also by today's clause if the proposal has a design value."""
    bound = subject if isinstance(subject, Equation) else without_loss_in_service(subject)
    place = typical_place(bound, tests, np.ones(len(tests.rows), dtype=bool) if today is None else today.rows)
    old = None
    if today is not None and today.rows[place] and not isinstance(subject, Equation):
        clause, in_columns = (with_design_values(each, today.factors) for each in (today.clause, today.bound))
        old = worked_out(clause, in_columns, tests.table.iloc[[place]])
    study = None if tests.citations is None else str(tests.citations[place])
    proposed = worked_out(printed, bound, tests.inputs.iloc[[place]])
    return Example(tests.rows[place], study, float(tests.target.iloc[place]), proposed, old)


def _front_predictions(subject: Subject) -> dict[str, np.ndarray]:
    """Return the held-out predictions behind the score of each other member of the front."""
    front = None if subject.derivation is None else subject.derivation.front
    sizes = [] if front is None else front["size"][~front["chosen"]]
    return {f"front, size {size}": subject.held_out.at_size(size).predicted for size in sizes}


def _explained(equation: Equation, tests: TestData, seed: int) -> tuple[pd.DataFrame, explanation.Shap | None]:
    inputs = tests.inputs[[each.header for each in equation.inputs]]
    if inputs.shape[1] < 2:  # there is nothing to rank
        return pd.DataFrame(), None
    sobol, _ = explanation.sobol_indices(equation.predict, inputs, seed=seed)
    shap = explanation.shap_values(equation.predict, inputs, seed=seed)
    others = {
        "mean |SHAP|": np.abs(shap.values).mean(axis=0),
        "permutation": explanation.permutation_importance(equation.predict, inputs, tests.target, seed),
    }
    return sobol.assign(**others), shap


def _studies(equation: Equation, tests: TestData, held_out: np.ndarray, importance: pd.DataFrame) -> pd.DataFrame:
    """Return the table of studies.

    To fit a page, it has the ranges of only the result and the most important inputs.
    """
    whole = tests.unscreened or tests
    ranked = list(importance["mean |SHAP|"].sort_values(ascending=False).index) if len(importance) else []
    numbers = [
        each
        for each in ranked or [each.header for each in equation.inputs]
        if each in whole.inputs.select_dtypes("number")
    ]
    ratios = pd.Series(tests.target.to_numpy() / held_out, tests.rows)
    return studies_table(tests, ratios, [*numbers[:_MOST_RANGES], str(tests.target.name)])


def _statistics(tests: TestData) -> pd.DataFrame:
    numbers = pd.concat([tests.target, tests.inputs.select_dtypes("number")], axis=1)
    return numbers.describe().T[list(_STATISTICS)].rename(columns=_STATISTICS)


JOB = Job(run, proposal_document, file_names, write_proposal)
