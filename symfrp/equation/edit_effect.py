"""The effect of an edit on a derived equation's result, estimated from its file alone."""

import base64

import numpy as np

from symfrp.algebra.operators import evaluate
from symfrp.equation.content import EquationContent
from symfrp.equation.origin import AS_DERIVED
from symfrp.equation.parts import Lookup
from symfrp.equation.tested_region import GRID, TestedRegion
from symfrp.equation.toml_format import decode
from symfrp.errors import InputError
from symfrp.units import SAME, Conversion, conversion


def edit_effect(equation: EquationContent) -> float | None:
    """Estimate the geometric mean of the edited result over the derived result, at the tests.

    The file holds no tests, so the centres of its tested region are used instead. The result is None if the file does
    not hold enough information, as when the edit adds another input.
    """
    region = equation.origin.tested_region
    if region is None or AS_DERIVED not in equation.provenance:
        return None
    try:
        parent = decode(EquationContent, base64.b64decode(equation.provenance[AS_DERIVED], validate=True), AS_DERIVED)
        before = _change(parent.result.unit, equation.result.unit).apply(_at_centres(parent, region))
        now = _at_centres(equation, region)
    except (InputError, ValueError, TypeError):  # the record is damaged, or the edit changed what a unit measures
        return None
    with np.errstate(all="ignore"):
        shifts = np.log(now / before)
    return float(np.exp(shifts.mean())) if np.isfinite(shifts).all() else None


def _at_centres(equation: EquationContent, region: TestedRegion) -> np.ndarray:
    """Evaluate the equation at each centre, with each category at the mean of its table."""
    count = len(region.points())
    units = {part.symbol: part.unit for part in (*equation.variables, *equation.steps)}
    values = {each.symbol: np.full(count, np.nan) for each in equation.variables}
    values |= {each.symbol: np.full(count, float(each.value)) for each in equation.parameters}
    for symbol, axis in region.axes.items():
        start, end = axis.least + axis.shift, axis.greatest + axis.shift
        column = start * (end / start) ** (region.points([symbol])[:, 0] / GRID) - axis.shift
        values[symbol] = _change(axis.unit, units.get(symbol, "")).apply(column)
    for step in equation.steps:
        if step.symbol not in region.axes:  # after binding, an input may be a step that converts a column
            if isinstance(step, Lookup):
                values[step.symbol] = np.full(count, np.mean([value for _, value in step.table]))
            else:
                values[step.symbol] = np.broadcast_to(evaluate(step.formula, values), count)
    return values[equation.result.symbol]


def _change(old: str, new: str) -> Conversion:
    return conversion(old, new) if old and new else SAME
