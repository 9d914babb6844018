"""A formula and its calibration, written as a characteristic and a design equation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from symfrp.algebra.expression import Name, call
from symfrp.algebra.naming import safe_symbol
from symfrp.assess.calibration import Calibration, rounded_safely
from symfrp.catalogue import Binding
from symfrp.catalogue.binding import range_as_scope
from symfrp.data import TestData
from symfrp.equation import Equation, Parameter, Step
from symfrp.equation.far_points import positions
from symfrp.equation.origin import REGION
from symfrp.equation.seen_tests import SeenTests
from symfrp.equation.wording import current_notes
from symfrp.workflows.calibrate.on_basis import OnBasis, result_with_margin
from symfrp.workflows.records.conditions import with_conditions
from symfrp.workflows.records.tested_range import within_the_tests


def calibrated_equations(
    binding: Binding, tests: TestData, found: Calibration, notes: Sequence[str]
) -> tuple[Equation, Equation]:
    """Return the characteristic and design equations. Both are valid only over the range of the calibration tests."""
    formula = narrowed_formula(binding, tests)
    taken, unit = (
        {part.symbol for part in (*formula.variables, *formula.parameters, *formula.steps)},
        formula.result.unit,
    )
    side = "lower" if found.safe_side == "lower" else "upper"
    fractile, factored = (
        result_with_margin(formula, letter, f"{side} {what} value")
        for letter, what in (("k", "characteristic"), ("d", "design"))
    )
    last = replace(formula.steps[-1], unit=unit, description=f"{formula.kind} value")
    scaling = call("mul", found.factors.characteristic, Name(last.symbol))
    scaled = Step(symbol=fractile.symbol, unit=unit, formula=scaling, description="characteristic value")
    characteristic = formula.restated(
        name=f"{formula.name}, calibrated" if formula.name else "",
        kind="characteristic",
        safe_side=found.safe_side,
        result=fractile,
        # The calibration replaces the clause's own safety factors.
        parameters=tuple(replace(each, design=None) for each in formula.parameters),
        steps=(*formula.steps[:-1], last, scaled),
        notes=(*formula.notes, *notes),
    )
    gamma = found.factors.partial
    partial = Parameter(symbol=safe_symbol("gamma_M", taken), value=gamma, design=gamma, description="partial factor")
    applied = call("div" if found.safe_side == "lower" else "mul", Name(fractile.symbol), Name(partial.symbol))
    design = characteristic.restated(
        kind="design",
        result=factored,
        steps=(*characteristic.steps, Step(symbol=factored.symbol, formula=applied)),
        parameters=(*characteristic.parameters, partial),
    )
    columns = tests.inputs.assign(**{formula.result.header: tests.target})
    seen = SeenTests.record(formula.result, formula.inputs, formula.inputs, columns).model_dump(exclude_defaults=True)
    record = {name: list(each) if isinstance(each, tuple) else each for name, each in asdict(found).items()}
    characteristic, design = (
        each.with_provenance(calibration={**record, "seen": seen, "steps_sha256": each.steps_sha256})
        for each in (characteristic, design)
    )
    return characteristic, design


def narrowed_formula(binding: Binding, tests: TestData) -> Equation:
    """Return the formula limited to the range of these tests, with the conditions that selected them."""
    ratios = worked_out_ratios(binding, tests)
    formula = with_conditions(_within_the_tests(_with_true_score(binding.equation), ratios, tests), tests)
    formula = _with_tests_in_region(formula, tests)
    headers = {each.header for each in formula.variables}
    restrictions = (each for each in binding.unchecked if each.header not in headers)
    return replace(formula, variables=(*formula.variables, *restrictions))


def as_calibrated(design: Equation, characteristic: Equation, on_basis: OnBasis) -> Equation:
    """Record the margin of a design equation on a basis. Its tests are those of the characteristic equation."""
    own = characteristic.provenance["calibration"]
    record = {key: own[key] for key in ("tests", "safe_side", "beta", "characteristic", "seen")}
    record |= {"basis": on_basis.basis.name, "design": on_basis.multiplier, "index": on_basis.index}
    return design.with_provenance(calibration={**record, "steps_sha256": design.steps_sha256})


def worked_out_ratios(binding: Binding, tests: TestData) -> dict[str, np.ndarray]:
    """Return the values of each input that is computed from several columns, by symbol.

    Such an input has its own range, which the ranges of its columns do not imply.
    """
    values = binding.equation.evaluate(tests.inputs)
    steps = [step for step in binding.equation.steps if step.symbol in binding.worked_out and len(step.uses) > 1]
    return {step.symbol: values[step.symbol] for step in steps}


def _with_true_score(equation: Equation) -> Equation:
    """Remove the equation's score unless the record shows that the score belongs to this formula."""
    fit = equation.origin.fit
    if fit is None or fit.score is None or fit.steps_sha256 == equation.steps_sha256:
        return equation
    notes = tuple(note for note in current_notes(equation) if not note.startswith(fit.score.opening))
    return replace(equation, notes=notes, provenance={k: v for k, v in equation.provenance.items() if k != "score"})


def _within_the_tests(equation: Equation, ratios: Mapping[str, np.ndarray], tests: TestData) -> Equation:
    limits = [limit for symbol, values in ratios.items() for limit in range_as_scope(symbol, *_outward(values))]
    return within_the_tests(equation, tests.inputs).restated(scope=(*equation.scope, *limits))


def _with_tests_in_region(equation: Equation, tests: TestData) -> Equation:
    """Add the calibration tests to the tested region.

    A test that the margin is based on must not count as far from every test, even if it was not in the fit.
    """
    region, places = equation.origin.tested_region, positions(equation, equation.evaluate(tests.inputs))
    if region is None or not places:
        return equation
    return equation.with_provenance(**{REGION: region.including(places).model_dump(exclude_defaults=True)})


def _outward(values: np.ndarray) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    return (rounded_safely(low), rounded_safely(high, upward=True)) if low > 0 else (low, high)
