"""Running a verification."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from symfrp.algebra.operators import evaluate
from symfrp.assess.calibration import SIGNS
from symfrp.assess.new_tests import CHANCE, FEWEST_TESTS, Level, Verdict, drifts_within, level_of, own_fractile
from symfrp.catalogue.matching import Matcher
from symfrp.catalogue.overlap import find_overlap
from symfrp.catalogue.plausibility import slip_of_units
from symfrp.columns import UNITS, split_header
from symfrp.data import TestData
from symfrp.data.roles import assign_roles
from symfrp.data.selection import unaudited
from symfrp.equation import Equation
from symfrp.equation.origin import SafeSide, StudyScatter
from symfrp.equation.safety_factors import design_values, with_design_values
from symfrp.equation.wording import safe_side_of
from symfrp.errors import InputError, listed, setting
from symfrp.runtime.context import RunContext
from symfrp.workflows.calibrate import run as calibrating
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.calibrate.spec import CalibrateSpec
from symfrp.workflows.inputs.equation_on_table import for_table, results_column, sound_equation
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.job import Job
from symfrp.workflows.records.study_scatter import scatter_in
from symfrp.workflows.settings.study_file import load_study
from symfrp.workflows.verify.document import verification_document
from symfrp.workflows.verify.files import file_names, write_verification
from symfrp.workflows.verify.result import COUNTS, NO_VALUE, OUT_OF_SCOPE, SEEN, Verification
from symfrp.workflows.verify.spec import EARLIER_JOBS, VerifySpec
from symfrp.workflows.verify.with_new_tests import before_and_after

ONE_LABORATORY = "the new tests"


def run(spec: VerifySpec, context: RunContext) -> Verification:
    """Set each new test against the equation's margins, and their level against the earlier studies."""
    given, source = sound_equation(spec.equation), Source(spec)
    earlier = _earlier(spec, context)
    equation = given if earlier is None else earlier.design
    scatter = _scatter(equation, is_calibrated_now=earlier is not None)
    side = safe_side_of(equation) if scatter is None else scatter.safe_side
    if side is None:
        raise InputError(
            'The equation does not say which side is safe. Write safe_side = "lower", or "higher", in its file.'
        )

    table, mapping = source.table, source.mapping(spec.map)
    target = source.header(spec.target) or _results_column(equation, table)
    as_tested = equation.unfactored() if scatter is None else _with_factors(equation, scatter.parameters)
    binding = for_table(as_tested, table, mapping, target)
    tests = _new_tests(binding.equation, table, source.header(spec.group))
    if unusable := [row for row, value in zip(tests.rows, tests.target, strict=True) if not value > 0]:
        raise InputError(f'Every result must be above zero, and "{target}" is not in row {listed(unusable)}.')
    checked = _checked(equation, binding.equation, tests, scatter, side, mapping)
    measured, predicted = checked[["test", "predicted"]].to_numpy().T
    slip = slip_of_units(binding.equation.result, measured, predicted, calibrating.MOST_BIAS)
    if slip and target not in table.attrs.get(UNITS, {}):
        raise InputError(f"{slip} If the unit is right, say so with {setting('units')} too.")

    counts = (checked["status"] == COUNTS).to_numpy()
    logs, laboratories = np.log(checked["ratio"].to_numpy()[counts]), checked["laboratory"].to_numpy()[counts]
    level = level_of(SIGNS[side] * (logs - scatter.mean), laboratories, scatter) if scatter and counts.any() else None
    constants, factors = before_and_after(earlier, tests.keeping(counts, ""), laboratories, mapping)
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
        level=level,
        laboratories=_laboratories(level, scatter),
        drifts=drifts_within(tests.inputs[counts], logs, laboratories, scatter.within if scatter else 0.0),
        constants=constants,
        factors=factors,
    )


def _new_tests(bound: Equation, table: pd.DataFrame, group: str | None) -> TestData:
    """Choose the complete rows. The audit would ask to leave out a very weak result, which is what must be found here."""
    inputs, categories = [each.header for each in bound.inputs], [each.header for each in bound.inputs if each.levels]
    tests = unaudited(table, assign_roles(table, bound.result.header, inputs, group, categories, False, None, False))
    if not tests.rows:
        raise InputError(f'No row has both a result in "{bound.result.header}" and every input of the equation.')
    return tests


def _earlier(spec: VerifySpec, context: RunContext) -> Calibrated | None:
    """Calibrate the equation on the earlier tests, if those are given."""
    earlier = spec.earlier
    if earlier is None or isinstance(earlier, Calibrated):
        return earlier
    own: Any
    if isinstance(earlier, CalibrateSpec):
        own = earlier
    elif hasattr(earlier, "spec"):
        own = CalibrateSpec.of({"equation": earlier})
    elif isinstance(earlier, str) and earlier.endswith(".toml"):
        own = load_study(Path(earlier), EARLIER_JOBS)
        own = own if isinstance(own, CalibrateSpec) else CalibrateSpec.of({"equation": Path(earlier).parent})
    else:
        shared = {name: getattr(spec, name) for name in ("target", "group", "map")}
        own = CalibrateSpec.of({"equation": spec.equation, "file": earlier, **shared})
    try:
        return calibrating.run(own.model_copy(update={"equation": spec.equation}), context)
    except InputError as error:
        raise InputError(f"In the earlier tests: {error}") from None


def _scatter(equation: Equation, is_calibrated_now: bool) -> StudyScatter | None:
    """Only a clause may go without a record of its studies."""
    scatter, origin = scatter_in(equation), equation.origin
    if scatter is not None or (origin.fit is None and origin.calibration is None):
        return scatter
    if is_calibrated_now:
        raise InputError(
            "The earlier tests do not show how laboratories differ. That needs three studies or more, and one of them "
            f"with two tests. Name their column with {setting('group')}, and derive or calibrate again."
        )
    raise InputError(
        "This file does not record how its studies scatter. Give the result folder that holds it. Or run symfrp calibrate "
        f"on the mean equation and the earlier tests, with {setting('group')}, and give the design.toml that it writes."
    )


def _with_factors(equation: Equation, values: dict[str, float]) -> Equation:
    own = {each.symbol for each in equation.parameters}
    return equation.with_parameters(**{symbol: value for symbol, value in values.items() if symbol in own})


def _results_column(equation: Equation, table: pd.DataFrame) -> str:
    """A calibrated equation's result has a name of its own, so its record says what the tests' result was called."""
    margin = equation.origin.calibration
    if margin is None or margin.seen is None:
        return results_column(equation, table)
    header = margin.seen.result
    return Matcher(table, equation.variables, is_clause=False).header_for(split_header(header)[0], header) or header


def _checked(
    equation: Equation,
    bound: Equation,
    tests: TestData,
    scatter: StudyScatter | None,
    side: SafeSide,
    mapping: dict[str, str],
) -> pd.DataFrame:
    """Give a row for each test. `bound` is the equation in the tests' columns."""
    values, measured = bound.evaluate(tests.inputs, pool_unseen=True), tests.target.to_numpy()
    predicted = values[bound.result.symbol] / (scatter.own if scatter else 1.0)
    margins = dict.fromkeys(
        ["interval from", "interval to", "characteristic", "design"], np.full(len(measured), np.nan)
    )
    if scatter is not None:
        multiples = (*scatter.interval, scatter.characteristic, scatter.design)
        margins = {name: each * predicted for name, each in zip(margins, multiples, strict=True)}
    elif (factors := design_values(equation)[0]) or equation.kind == "design":
        margins["design"] = with_design_values(bound, factors).predict(tests.inputs)

    is_outside = np.zeros(len(measured), dtype=bool)
    for condition in bound.scope:
        is_outside |= evaluate(condition, values) == 0
    is_seen = find_overlap(equation, tests.table, str(tests.target.name), mapping).seen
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
        "status": np.select([is_seen, is_outside, ~(np.isfinite(ratios) & (ratios > 0))], [SEEN, OUT_OF_SCOPE, NO_VALUE], COUNTS),
        "outside the range": bound.range_flags(tests.table),
    })  # fmt: skip


def _verdict(checked: pd.DataFrame, level: Level | None, scatter: StudyScatter | None, side: SafeSide) -> Verdict:
    counted, sign = checked[checked["status"] == COUNTS], SIGNS[side]
    if counted["beyond design"].any() or (level is not None and level.chance < CHANCE):
        return "contradicted"
    if len(counted) < FEWEST_TESTS:
        return "too few to tell"
    if level is not None and scatter is not None:
        is_clear = level.least_mean > sign * (math.log(scatter.characteristic) - scatter.mean)
    else:
        is_clear = own_fractile(sign * np.log(counted["test"] / counted["design"]).to_numpy()) > 0
    return "holds" if is_clear else "too few to tell"


def _laboratories(level: Level | None, scatter: StudyScatter | None) -> pd.DataFrame:
    """Give each laboratory's ratio, and its place among the earlier studies."""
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
