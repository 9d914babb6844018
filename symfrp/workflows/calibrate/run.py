"""Running a calibration."""

from dataclasses import replace

import numpy as np
import pandas as pd

from symfrp.assess.annex_d import USUAL_BETA
from symfrp.assess.basis import Basis, read_basis
from symfrp.assess.basis.file import LOAD_NAMES
from symfrp.assess.calibration import SIGNS, STATUS, Calibration, check_settings, rounded_safely
from symfrp.assess.calibration import calibrate as calibrate_ratios
from symfrp.assess.diagnosis import drifts, input_scatter, tail_counts
from symfrp.assess.reliability import Loads, resistance_factor
from symfrp.catalogue import Binding
from symfrp.catalogue.overlap import Overlap, find_overlap
from symfrp.catalogue.plausibility import unit_mistake
from symfrp.columns import UNITS
from symfrp.data import TestData, select
from symfrp.equation import Equation
from symfrp.equation.kinds import kind_of
from symfrp.equation.margin_side import SideSource, side_statement
from symfrp.equation.origin import SafeSide
from symfrp.equation.parent import clause_amended_by
from symfrp.equation.safety_factors import safety_factors
from symfrp.equation.wording import safe_side_of
from symfrp.errors import InputError, listed, quoted, setting
from symfrp.glossary import column_kind, kinds_of
from symfrp.runtime.context import RunContext
from symfrp.workflows.calibrate.basis_sections import basis_notes, other_family_warnings
from symfrp.workflows.calibrate.document import calibration_document
from symfrp.workflows.calibrate.equations import (
    as_calibrated,
    calibrated_equations,
    narrowed_formula,
    worked_out_ratios,
)
from symfrp.workflows.calibrate.files import file_names, write_calibration
from symfrp.workflows.calibrate.on_basis import FOR_A_RESISTANCE, BasisEvidence, calibrate_on_basis, given_statistics
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.calibrate.spec import CalibrateSpec, Reliability
from symfrp.workflows.inputs.equation_on_table import for_table, results_column
from symfrp.workflows.inputs.given_equations import as_equation
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.job import Job
from symfrp.workflows.records.study_scatter import with_scatter
from symfrp.workflows.scoring.held_out import held_out_evidence
from symfrp.workflows.scoring.scores import SAFE_SIDE_UNKNOWN
from symfrp.workflows.sections.margin_table import weak_part_statements

MOST_BIAS = 4.0
"""The largest plausible bias.

Few formulas miss their own kind of test by this factor, and a kip read as a kN gives 4.45.
"""


def run(spec: CalibrateSpec, context: RunContext) -> Calibrated:
    """Calibrate the formula as it is written, with its safety factors at 1."""
    equation, (beta, loads, basis) = as_equation(spec.equation), read_reliability(spec)
    _require_uncalibrated(equation)

    source = Source(spec)
    table, mapping = source.table, source.mapping(spec.map)
    target = source.header(spec.target) or results_column(equation, table)
    side, side_source = _safe_side(equation, spec.safe_side, table, target)
    if basis is not None and side != "lower":
        raise InputError(FOR_A_RESISTANCE)
    binding = for_table(equation.unfactored(), table, mapping, target)
    formula = binding.equation
    offered = source.screened(tests_for(formula, table, source.header(spec.group), source.header(spec.impute)))
    input_cov = input_scatter(formula, offered.inputs, spec.input_cov)

    overlap = find_overlap(equation, offered.filled_table, target, mapping)
    tests = _tests_that_apply(formula, offered, overlap)
    measured, predicted = tests.target.to_numpy(), formula.predict(tests.inputs)
    is_unit_stated = target in table.attrs.get(UNITS, {})
    if not is_unit_stated and (mistake := unit_mistake(formula.result, measured, predicted, MOST_BIAS)):
        raise InputError(f"{mistake} If the unit is right, say so with {setting('units')} too.")
    evidence = held_out_evidence(equation, offered, overlap, mapping, spec.new_tests, context)
    held_out = evidence.predictions(measured, predicted, np.isin(offered.rows, tests.rows))
    columns = tests.inputs.assign(**worked_out_ratios(binding, tests))
    found = calibrate_ratios(
        measured,
        predicted,
        tests.studies,
        held_out=held_out,
        least_deviation=evidence.least_deviation,
        inputs=columns,
        safe_side=side,
        side_source=side_source,
        beta=beta,
        input_cov=input_cov,
        bias=spec.bias,
    )

    ratios = measured / predicted
    drifting = drifts(tests.inputs, ratios, tests.studies)
    assumed = [*filter(None, [evidence.note]), *_assumptions(binding, found)]
    notes = [*assumed, *_annex_d_notes(tests, found, bool(spec.input_cov))]
    warnings = _warnings(tests, found, drifting)
    characteristic, design = calibrated_equations(binding, tests, found, [*notes, *warnings])
    unseen, factors = predicted if held_out is None else held_out, found.factors
    characteristic = with_scatter(characteristic, tests, unseen, found, own=factors.characteristic)
    design = with_scatter(design, tests, unseen, found, own=factors.characteristic / factors.partial ** SIGNS[side])
    on_basis = None
    if basis is not None:
        evidence_for = BasisEvidence(
            tests, columns, held_out, evidence.least_deviation, *given_statistics(spec, formula.variables)
        )
        on_basis, design = calibrate_on_basis(basis, narrowed_formula(binding, tests), evidence_for)
        notes = [*assumed, *basis_notes(on_basis, tests)]
        warnings += other_family_warnings(basis, clause_amended_by(equation) or equation)
        design = as_calibrated(replace(design, notes=(*design.notes, *notes, *warnings)), characteristic, on_basis)
        # A clause's factors may act inside it, so the design value need not be one multiple of the prediction.
        as_tested = design.with_parameters(**dict.fromkeys(on_basis.in_service, 1.0))
        implied_prediction = as_tested.predict(tests.inputs) / on_basis.multiplier
        design = with_scatter(design, tests, unseen * implied_prediction / predicted, found, own=on_basis.multiplier)
    phi = rounded_safely(resistance_factor(found, loads)) if side == "lower" and basis is None else None
    return Calibrated(
        job=JOB,
        spec=spec,
        characteristic=characteristic,
        design=design,
        calibration=found,
        formula=formula,
        held_out=unseen,
        worked_out=tuple(columns.columns.difference(tests.inputs.columns)),
        tests=tests,
        sources=binding.sources,
        predicted=pd.Series(predicted),
        ratios=pd.Series(ratios),
        tails=tail_counts(ratios, found),
        drifts=drifting,
        loads=loads,
        resistance_factor=phi if on_basis is None else on_basis.multiplier,
        on_basis=on_basis,
        notes=notes,
        warnings=warnings,
    )


def read_reliability(spec: Reliability) -> tuple[float, Loads, Basis | None]:
    """Check the settings, and return the reliability index, the loads and any basis."""
    check_settings(USUAL_BETA if spec.beta is None else spec.beta, spec.bias, None)
    if spec.basis is not None:
        basis = read_basis(spec.basis, spec.beta, spec.load)
        return basis.target.beta, Loads(), basis
    unknown = spec.load.keys() - vars(Loads()).keys()
    if spec.input_bias or (unknown and unknown <= set(LOAD_NAMES)):
        needing = setting("input_bias") if spec.input_bias else f"The load statistic {quoted(unknown)}"
        raise InputError(f"{needing} needs a family of codes. Add {setting('basis')}.")
    if unknown:
        raise InputError(f"There is no load statistic {quoted(unknown)}. Choose from {quoted(vars(Loads()))}.")
    return USUAL_BETA if spec.beta is None else spec.beta, Loads(**spec.load), None


def _require_uncalibrated(equation: Equation) -> None:
    """Refuse an equation that is already calibrated, because a second margin would be added to the first."""
    if equation.origin.calibration is not None:
        raise InputError("This equation is already calibrated. Give the mean equation that it came from.")


def tests_for(equation: Equation, table: pd.DataFrame, group: str | None, impute: str | None = None) -> TestData:
    """Select the rows that have a result and every column that the bound equation uses."""
    return select(
        table,
        equation.result.header,
        inputs=[each.header for each in equation.inputs],
        also=[each.header for each in equation.variables if each not in equation.inputs and each.header != group],
        categorical=[each.header for each in equation.variables if each.levels],
        group=group,
        impute=impute,
        is_for_fit=False,
    )


def _safe_side(
    equation: Equation, chosen: SafeSide | None, table: pd.DataFrame, target: str
) -> tuple[SafeSide, SideSource]:
    """Return the safe side and its source.

    If the equation and the tests disagree, raise an error that asks the user.
    """
    of_tests = column_kind(table, target, is_result=True).safe_side if target in table else None
    chosen = chosen or (of_tests if target in kinds_of(table).stated else None)
    stored = equation.safe_side
    # A derivation from before the glossary stored a guess, which counts only if the result's kind agrees.
    is_old_guess = equation.origin.fit is not None and not equation.result.kind
    if chosen:
        if stored not in (None, chosen) and not is_old_guess:
            raise InputError(
                f"The equation's file says that a {stored} value is safe. "
                f'If that is wrong, write safe_side = "{chosen}" in it.'
            )
        return chosen, "user"
    if stored:
        if is_old_guess and kind_of(equation.result, is_result=True).safe_side != stored:
            raise InputError(SAFE_SIDE_UNKNOWN.format(header=equation.result.header))
        return stored, "derivation" if equation.origin.fit else "equation"
    side = safe_side_of(equation)
    # If the target has the equation's own header, use the equation's kind, because the user may have stated it.
    if side and (of_tests in (None, side) or target == equation.result.header):
        return side, "kind"
    raise InputError(SAFE_SIDE_UNKNOWN.format(header=equation.result.header))


def _tests_that_apply(formula: Equation, tests: TestData, overlap: Overlap) -> TestData:
    if formula.origin.fit and formula.origin.fit.only_where and overlap.is_large:
        tests = tests.keeping(
            overlap.seen,
            f"that the equation did not see, which rests only on tests where {listed(formula.origin.fit.only_where)}",
        )
    if formula.origin.is_clause:  # an imputed mean cannot show that a test is in the clause's scope
        tests = tests.keeping_complete([each.header for each in formula.inputs], "with an empty input of the clause")
    flags = formula.range_flags(tests.inputs)
    if all(flags):
        raise InputError(f"No test lies inside the equation's range and scope. In row {tests.rows[0]}, {flags[0]}.")
    return tests.keeping(np.array([not flag for flag in flags]), "outside the equation's range or scope")


def _assumptions(binding: Binding, found: Calibration) -> list[str]:
    equation = binding.equation
    factors = safety_factors(equation).keys() - set(equation.origin.service_factors)
    usual = [f"{each.symbol} = {each.value:g}" for each in equation.parameters if each.symbol not in factors]
    return [
        side_statement(found.safe_side, found.side_source),
        *([f"Every test was taken to have {listed(usual)}."] if usual else []),
    ]


def _annex_d_notes(tests: TestData, found: Calibration, has_input_scatter: bool) -> list[str]:
    return [
        f"Scatter of the inputs: Vrt = {found.input_cov:.3f}."
        if has_input_scatter
        else "Scatter of the inputs is omitted.",
        f"Calibrated on {tests.tally()} after EN 1990 Annex D, for a reliability index of {found.beta:g}. {STATUS}",
    ]


def _warnings(tests: TestData, found: Calibration, drifting: pd.DataFrame) -> list[str]:
    warnings = weak_part_statements(found)
    if drifting["drifts"].any():
        warnings.append(
            f"The ratio drifts with {quoted(drifting['input'][drifting['drifts']])}, so the margin is uneven."
        )
    if tests.studies is None:
        warnings.append("No study is named, so the tests are taken as independent, and the margin may be too small.")
    return warnings


JOB = Job(run, calibration_document, file_names, write_calibration)
