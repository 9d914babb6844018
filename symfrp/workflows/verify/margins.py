"""The margin that new tests are checked against, and the earlier tests that it is based on."""

from pathlib import Path
from typing import Any

import numpy as np

from symfrp.catalogue.overlap import restate
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.origin import StudyScatter
from symfrp.equation.safety_factors import design_values, with_design_values
from symfrp.equation.seen_tests import SeenTests
from symfrp.errors import InputError, setting
from symfrp.runtime.context import RunContext
from symfrp.workflows.calibrate import run as calibrating
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.calibrate.spec import CalibrateSpec
from symfrp.workflows.records.study_scatter import scatter_in
from symfrp.workflows.settings.study_file import load_study
from symfrp.workflows.verify.spec import EARLIER_JOBS, VerifySpec


def calibrate_on_earlier(spec: VerifySpec, given: Equation, context: RunContext) -> Calibrated | None:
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
    if given.origin.calibration is None:  # otherwise the study names the mean equation that it came from
        own = own.model_copy(update={"equation": spec.equation})
    try:
        return calibrating.run(own, context)
    except InputError as error:
        raise InputError(f"In the earlier tests: {error}") from None


def with_margin(given: Equation, spec: VerifySpec, earlier: Calibrated | None) -> Equation:
    """Return the equation whose margin is checked.

    An equation that records its own margin keeps it, because the earlier tests may have changed.
    """
    is_calibration_given = isinstance(spec.earlier, Calibrated | CalibrateSpec)
    if earlier is None or (scatter_in(given) is not None and not is_calibration_given):
        return given
    return earlier.design


def is_plain_clause(given: Equation, spec: VerifySpec) -> bool:
    """Return whether the equation is a code's clause as written, whose own factors give the design value."""
    return given.origin.fit is None and given.origin.calibration is None and not isinstance(spec.earlier, Calibrated)


def design_equation(equation: Equation) -> Equation | None:
    """Return the equation for the design value, or None if this equation states none. No loss in service is counted."""
    if equation.origin.calibration is not None:
        in_service = dict.fromkeys(equation.origin.service_factors, 1.0)
        return with_factors(equation, in_service) if equation.kind == "design" else None
    factors = design_values(equation)[0]
    if equation.origin.fit is None and (factors or equation.kind == "design"):
        return with_design_values(equation.unfactored(), factors)
    return None


def recorded_scatter(equation: Equation, is_calibrated_now: bool) -> StudyScatter | None:
    """Return the equation's record of the scatter of its studies. Only a clause may have none."""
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


def with_factors(equation: Equation, values: dict[str, float]) -> Equation:
    """Set those of these parameters that the equation has."""
    own = {each.symbol for each in equation.parameters}
    return equation.with_parameters(**{symbol: value for symbol, value in values.items() if symbol in own})


def screened_out(earlier: Calibrated | None, tests: TestData, mapping: dict[str, str]) -> np.ndarray:
    """Mark the tests that the screen set aside from the earlier database. They are not new."""
    if earlier is None or (whole := earlier.tests.unscreened) is None:
        return np.zeros(len(tests.rows), dtype=bool)
    result, inputs = earlier.formula.result, earlier.formula.inputs
    removed = whole.inputs.assign(**{result.header: whole.target})[~np.isin(whole.rows, earlier.tests.rows)]
    record = SeenTests.record(result, inputs, inputs, removed)
    return record.find(restate(tests.table, str(tests.target.name), mapping, result, inputs)) >= 0
