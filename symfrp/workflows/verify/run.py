"""Running a verification."""

import math

import numpy as np
import pandas as pd

from symfrp.assess.calibration import SIGNS
from symfrp.assess.new_tests import CHANCE, FEWEST_TESTS, Level, Verdict, drifts_within, level_of, own_fractile
from symfrp.catalogue.matching import Matcher
from symfrp.catalogue.overlap import find_overlap
from symfrp.catalogue.plausibility import unit_mistake
from symfrp.columns import UNITS, row_labels, split_header
from symfrp.data import TestData
from symfrp.data.history import history_of, row_ranges
from symfrp.data.roles import assign_roles
from symfrp.data.selection import unaudited
from symfrp.equation import Equation
from symfrp.equation.origin import SafeSide, StudyScatter
from symfrp.equation.tolerance import meets
from symfrp.equation.wording import safe_side_of
from symfrp.errors import InputError, listed, quoted, setting
from symfrp.runtime.context import RunContext
from symfrp.workflows.calibrate import run as calibrating
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.inputs.equation_on_table import for_table, results_column, sound_equation
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.job import Job
from symfrp.workflows.verify.document import verification_document
from symfrp.workflows.verify.files import file_names, write_verification
from symfrp.workflows.verify.margins import (
    calibrate_on_earlier,
    design_equation,
    is_plain_clause,
    recorded_scatter,
    screened_out,
    with_factors,
    with_margin,
)
from symfrp.workflows.verify.result import COUNTS, NO_VALUE, OUT_OF_SCOPE, REPEATED, SCREENED_OUT, SEEN, Verification
from symfrp.workflows.verify.spec import VerifySpec
from symfrp.workflows.verify.with_new_tests import before_and_after

ONE_LABORATORY, NO_LABORATORY = "the new tests", "not named"


def run(spec: VerifySpec, context: RunContext) -> Verification:
    """Compare each new test with the equation's margins, and the level of the new tests with the earlier studies."""
    given, source = sound_equation(spec.equation), Source(spec)
    earlier = calibrate_on_earlier(spec, given, context)
    equation = with_margin(given, spec, earlier)
    scatter = recorded_scatter(equation, is_calibrated_now=earlier is not None)
    side = safe_side_of(equation) if scatter is None else scatter.safe_side
    if side is None:
        raise InputError(
            'The equation does not say which side is safe. Write safe_side = "lower", or "higher", in its file.'
        )

    table, mapping = source.table, source.mapping(spec.map)
    target = source.header(spec.target) or _results_column(equation, table)
    as_tested = equation.unfactored() if scatter is None else with_factors(equation, scatter.parameters)
    binding = for_table(as_tested, table, mapping, target)
    tests = _new_tests(binding.equation, table, source.header(spec.group))
    if unusable := [row for row, value in zip(tests.rows, tests.target, strict=True) if not value > 0]:
        raise InputError(f'Every result must be above zero, and "{target}" is not in row {listed(unusable)}.')
    is_clause = is_plain_clause(given, spec)
    design = design_equation(given if is_clause else equation)
    bound_design = design and for_table(design, table, mapping, target).equation
    statuses = _statuses(equation, binding.equation, tests, earlier, mapping)
    checked = _checked(binding.equation, bound_design, tests, statuses, scatter, side)
    measured, predicted = checked[["test", "predicted"]].to_numpy().T
    mistake = unit_mistake(binding.equation.result, measured, predicted, calibrating.MOST_BIAS)
    if mistake and target not in table.attrs.get(UNITS, {}):
        raise InputError(f"{mistake} If the unit is right, say so with {setting('units')} too.")

    counts = (checked["status"] == COUNTS).to_numpy()
    logs, laboratories = np.log(checked["ratio"].to_numpy()[counts]), checked["laboratory"].to_numpy()[counts]
    level = level_of(SIGNS[side] * (logs - scatter.mean), laboratories, scatter) if scatter and counts.any() else None
    is_earlier = np.zeros_like(counts) if earlier is None else _seen_by(earlier.design, tests, mapping)
    added = tests.keeping(counts & ~is_earlier, "")
    constants, factors = before_and_after(earlier, added, laboratories[~is_earlier[counts]], mapping)
    return Verification(
        job=JOB,
        spec=spec,
        verdict=_verdict(checked, level, scatter, side),
        equation=given,
        tests=tests,
        sources=binding.sources,
        checked=checked,
        safe_side=side,
        scatter=scatter,
        has_clause_margin=is_clause and design is not None,
        level=level,
        laboratories=_laboratories(level, scatter),
        drifts=drifts_within(tests.inputs[counts], logs, laboratories, scatter.within if scatter else 0.0),
        constants=constants,
        factors=factors,
    )


def _new_tests(bound: Equation, table: pd.DataFrame, group: str | None) -> TestData:
    """Select the rows that have a result.

    The audit is skipped: it would ask to leave out a very weak result, which a verification must find.
    """
    inputs, categories = [each.header for each in bound.inputs], [each.header for each in bound.inputs if each.levels]
    target = bound.result.header
    roles = assign_roles(table, target, inputs, group, categories, False, None, False)
    if roles.study is not None and table[roles.study].isna().any():
        table = table.assign(**{roles.study: table[roles.study].astype(object).fillna(NO_LABORATORY)})
    tests = unaudited(table, roles)
    has_result = dict(zip(row_labels(table), table[target].notna(), strict=True))
    unreadable = history_of(table).not_available.get(target, ())
    if lacking := {row: columns for row, columns in tests.dropped.items() if has_result[row] or row in unreadable}:
        rows = listed(f"{row} ({quoted(columns)})" for row, columns in lacking.items())
        leave_out = setting("exclude_rows", ",".join(row_ranges(lacking)))
        raise InputError(f"A test cannot be checked without its numbers: row {rows}. Fill them in, or add {leave_out}.")
    if not tests.rows:
        raise InputError(f'No row has both a result in "{target}" and every input of the equation.')
    return tests


def _results_column(equation: Equation, table: pd.DataFrame) -> str:
    """Find the column of results.

    A calibrated equation's result has its own name, so its record gives the tests' header.
    """
    margin = equation.origin.calibration
    if margin is None or margin.seen is None:
        return results_column(equation, table)
    header = margin.seen.result
    return Matcher(table, equation.variables, is_clause=False).header_for(split_header(header)[0], header) or header


def _seen_by(equation: Equation, tests: TestData, mapping: dict[str, str]) -> np.ndarray:
    return find_overlap(equation, tests.table, str(tests.target.name), mapping).seen


def _statuses(
    equation: Equation, bound: Equation, tests: TestData, earlier: Calibrated | None, mapping: dict[str, str]
) -> np.ndarray:
    """Return whether each test counts, or why it does not. `bound` is the equation in the tests' columns."""
    values = bound.evaluate(tests.inputs, pool_unseen=True)
    predicted = values[bound.result.symbol]
    reasons = {
        SEEN: _seen_by(equation, tests, mapping),
        SCREENED_OUT: screened_out(earlier, tests, mapping),
        OUT_OF_SCOPE: ~meets(bound.scope, values),
        NO_VALUE: ~(np.isfinite(predicted) & (predicted > 0)),
        REPEATED: pd.concat([tests.inputs, tests.target], axis=1).duplicated().to_numpy(),
    }
    return np.select(list(reasons.values()), list(reasons), COUNTS)


def _checked(
    bound: Equation,
    design: Equation | None,
    tests: TestData,
    statuses: np.ndarray,
    scatter: StudyScatter | None,
    side: SafeSide,
) -> pd.DataFrame:
    """Return a row for each test. Both equations are in the tests' columns."""
    measured = tests.target.to_numpy()
    predicted = bound.predict(tests.inputs, pool_unseen=True) / (scatter.own if scatter else 1.0)
    margins = dict.fromkeys(
        ["interval from", "interval to", "characteristic", "design"], np.full(len(measured), np.nan)
    )
    if scatter is not None:
        multiples = (*scatter.interval, scatter.characteristic, scatter.design)
        margins = {name: each * predicted for name, each in zip(margins, multiples, strict=True)}
    elif bound.kind == "characteristic":
        margins["characteristic"] = predicted
    if design is not None:
        margins["design"] = design.predict(tests.inputs, pool_unseen=True)

    with np.errstate(all="ignore"):
        ratios = measured / predicted
    return pd.DataFrame({
        "row": tests.rows,
        "laboratory": ONE_LABORATORY if tests.citations is None else tests.citations,
        "test": measured,
        "predicted": predicted,
        "ratio": ratios,
        **margins,
        **{f"beyond {name}": SIGNS[side] * (measured - margins[name]) < 0 for name in ("characteristic", "design")},
        "status": statuses,
        "outside the range": bound.range_flags(tests.table),
    })  # fmt: skip


def _verdict(checked: pd.DataFrame, level: Level | None, scatter: StudyScatter | None, side: SafeSide) -> Verdict:
    counted, sign = checked[checked["status"] == COUNTS], SIGNS[side]
    if counted["beyond design"].any() or (level is not None and level.chance < CHANCE):
        return "contradicted"
    # With no earlier studies: fewer than 1 laboratory in 20 has its median beyond a true 5% value.
    if level is None and len(counted) >= FEWEST_TESTS and counted["beyond characteristic"].mean() > 0.5:
        return "contradicted"
    # Other laboratories must not make up for one that would contradict the equation by itself.
    if len(counted) < FEWEST_TESTS or (level is not None and level.laboratories["chance"].min() < CHANCE):
        return "too few to tell"
    if level is not None and scatter is not None:
        is_clear = level.least_mean > sign * (math.log(scatter.characteristic) - scatter.mean)
    else:
        is_clear = own_fractile(sign * np.log(counted["test"] / counted["design"]).to_numpy()) > 0
    return "holds" if is_clear else "too few to tell"


def _laboratories(level: Level | None, scatter: StudyScatter | None) -> pd.DataFrame:
    """Return each laboratory's ratio, and its place among the earlier studies."""
    if level is None or scatter is None:
        return pd.DataFrame()
    own, sign = level.laboratories, SIGNS[scatter.safe_side]
    offsets = sign * np.array(scatter.offsets)
    return pd.DataFrame({
        "laboratory": own.index,
        "tests": own["tests"].to_numpy(),
        "ratio": np.exp(scatter.mean + sign * own["mean"].to_numpy()),
        "earlier studies less safe": [round(scatter.studies * np.mean(offsets < each)) for each in own["mean"]],
        "chance": own["chance"].to_numpy(),
    })  # fmt: skip


JOB = Job(run, verification_document, file_names, write_verification)
