"""From a mean or nominal equation and its tests to characteristic and design equations."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from symfrp.assess.annex_d import USUAL_BETA
from symfrp.assess.calibration import STATUS, Calibration, check_settings, rounded_safely
from symfrp.assess.calibration import calibrate as calibrate_ratios
from symfrp.assess.diagnosis import drifts, input_scatter, tail_counts
from symfrp.assess.reliability import Loads, resistance_factor
from symfrp.catalogue import Binding
from symfrp.catalogue.overlap import Overlap, find_overlap
from symfrp.catalogue.plausibility import slip_of_units
from symfrp.columns import UNITS
from symfrp.data import TestData, select
from symfrp.data.settling import settle_units
from symfrp.equation import Equation
from symfrp.equation.origin import SafeSide
from symfrp.equation.wording import safe_side_of
from symfrp.errors import InputError, listed, quoted
from symfrp.export import to_excel, to_latex
from symfrp.files import write_atomically
from symfrp.runtime import ResultFolder
from symfrp.workflows.calibrated_equations import calibrated_equations
from symfrp.workflows.derive_files import account_for_tests, as_json, records, tests_table
from symfrp.workflows.held_out import held_out_evidence
from symfrp.workflows.progress import Listener
from symfrp.workflows.scoring import SAFE_SIDE_UNKNOWN
from symfrp.workflows.tables import for_table, results_column

FILES = (
    *(f"{kind}.{suffix}" for kind in ("characteristic", "design") for suffix in ("toml", "xlsx", "tex")),
    "calibration.json",
)
_MOST_BIAS = 4.0
"""Hardly a formula misses its own kind of test by this factor on average, and a kip taken for a kN is 4.45."""


@dataclass(frozen=True)
class Calibrated:
    """Everything that `calibrate` found."""

    tests: TestData
    sources: tuple[str, ...]
    """Where each input came from, in words."""
    calibration: Calibration
    characteristic: Equation
    design: Equation
    tails: pd.DataFrame
    drifts: pd.DataFrame
    loads: Loads
    resistance_factor: float | None
    """None where a higher value is safe."""
    notes: list[str]
    warnings: list[str]


def calibrate(
    equation: Equation,
    table: pd.DataFrame,
    target: str | None = None,
    *,
    group: str | None = None,
    mapping: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    safe_side: SafeSide | None = None,
    beta: float = USUAL_BETA,
    bias: Any = "geometric",
    input_covs: Mapping[str, float] | None = None,
    loads: Loads | None = None,
    new_tests: bool = False,
    impute: str | None = None,
    n_jobs: int = 1,
    listener: Listener | None = None,
) -> Calibrated:
    """Calibrate the formula as it is written, with its safety factors at 1.

    If it was fitted to these tests, its scatter is at least that of its held-out folds. If it was fitted to others,
    `new_tests` must vouch for that.
    """
    require_uncalibrated(equation)
    check_settings(beta, bias, safe_side)
    side = _safe_side(equation, safe_side)
    table, renamed = settle_units(table, units or {})
    mapping = {symbol: renamed.get(header, header) for symbol, header in (mapping or {}).items()}
    target = renamed.get(target, target) if target else results_column(equation, table)
    binding = for_table(equation.unfactored(), table, mapping, target)
    formula, offered = binding.equation, tests_for(binding.equation, table, group, impute)
    input_cov = input_scatter(formula, offered.inputs, input_covs or {})

    overlap = find_overlap(equation, offered.filled_table, target, mapping)
    tests = _tests_that_apply(formula, offered, overlap)
    measured, predicted = tests.target.to_numpy(), formula.predict(tests.inputs)
    is_vouched = target in table.attrs.get(UNITS, {})
    if not is_vouched and (slip := slip_of_units(formula.result, measured, predicted, _MOST_BIAS)):
        raise InputError(f"{slip} If the unit is right, say so with --unit too.")
    evidence = held_out_evidence(equation, offered, overlap, mapping, new_tests, n_jobs, listener or Listener())
    found = calibrate_ratios(
        measured,
        predicted,
        tests.studies,
        held_out=evidence.predictions(measured, predicted, np.isin(offered.rows, tests.rows)),
        least_deviation=evidence.least_deviation,
        safe_side=side,
        beta=beta,
        input_cov=input_cov,
        bias=bias,
    )

    ratios, loads = measured / predicted, loads or Loads()
    drifting = drifts(tests.inputs, ratios, tests.studies)
    notes = [*filter(None, [evidence.note]), *_notes(binding, tests, found, bool(input_covs))]
    warnings = _warnings(tests, drifting)
    characteristic, design = calibrated_equations(binding, tests, found, [*notes, *warnings])
    phi = rounded_safely(resistance_factor(found, loads)) if side == "lower" else None
    tails = tail_counts(ratios, found)
    return Calibrated(
        tests, binding.sources, found, characteristic, design, tails, drifting, loads, phi, notes, warnings
    )


def require_uncalibrated(equation: Equation) -> None:
    """A second margin would go on top of the first."""
    if equation.origin.calibration is not None:
        raise InputError("This equation is already calibrated. Give the mean equation that it came from.")


def tests_for(equation: Equation, table: pd.DataFrame, group: str | None, impute: str | None = None) -> TestData:
    """The rows that have a result and everything that the bound equation uses."""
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


def _safe_side(equation: Equation, chosen: SafeSide | None) -> SafeSide:
    if chosen and equation.safe_side not in (None, chosen):
        raise InputError(
            f"The equation's file says that a {equation.safe_side} value is safe. Change that, if it is wrong."
        )
    if side := chosen or safe_side_of(equation):
        return side
    raise InputError(SAFE_SIDE_UNKNOWN.format(header=equation.result.header))


def _tests_that_apply(formula: Equation, tests: TestData, overlap: Overlap) -> TestData:
    if formula.origin.fit and formula.origin.fit.only_where and overlap.is_large:
        tests = tests.keeping(
            overlap.seen,
            f"that the equation did not see, which rests only on tests where {listed(formula.origin.fit.only_where)}",
        )
    flags = formula.flags(tests.inputs)
    if all(flags):
        raise InputError(f"No test lies inside the equation's range and scope. In row {tests.rows[0]}, {flags[0]}.")
    return tests.keeping(np.array([not flag for flag in flags]), "outside the equation's range or scope")


def _notes(binding: Binding, tests: TestData, found: Calibration, has_input_scatter: bool) -> list[str]:
    usual = [f"{each.symbol} = {each.value:g}" for each in binding.equation.settable]
    return [
        *([f"Every test was taken to have {listed(usual)}."] if usual else []),
        f"Scatter of the inputs: Vrt = {found.input_cov:.3f}."
        if has_input_scatter
        else "Scatter of the inputs is omitted.",
        f"Calibrated on {tests.tally()} after EN 1990 Annex D, for a reliability index of {found.beta:g}. {STATUS}",
    ]


def _warnings(tests: TestData, drifting: pd.DataFrame) -> list[str]:
    warnings = []
    if drifting["drifts"].any():
        warnings.append(
            f"The ratio drifts with {quoted(drifting['input'][drifting['drifts']])}, so the margin is uneven."
        )
    if tests.studies is None:
        warnings.append("No study is named, so the tests are taken as independent, and the margin may be too small.")
    return warnings


def write_calibration(result: Calibrated, folder: ResultFolder) -> None:
    """Both equations in three forms each, and every figure in calibration.json."""
    tests, found = tests_table(result.tests), result.calibration
    summary = {
        **asdict(found),
        "slope": found.slope,
        "error_cov": found.error_cov,
        "partial_factor": found.partial_factor,
        "printed": found.factors._asdict(),
        "resistance_factor": result.resistance_factor,
        "loads": asdict(result.loads),
        "tails": records(result.tails),
        "drifts": records(result.drifts),
        "inputs": result.sources,
        "data": account_for_tests(result.tests),
        "notes": result.notes,
        "warnings": result.warnings,
    }
    with folder.filling() as draft:
        for equation in (result.characteristic, result.design):
            equation.save(draft / f"{equation.kind}.toml")
            to_excel(equation, draft / f"{equation.kind}.xlsx", data=tests)
            to_latex(equation, draft / f"{equation.kind}.tex")
        write_atomically(draft / "calibration.json", as_json(summary))
