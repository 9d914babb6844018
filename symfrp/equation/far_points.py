"""The position of an equation's inputs in the region of its tests, even after its columns or units have changed."""

from collections.abc import Mapping

import numpy as np

from symfrp.algebra.expression import Expr
from symfrp.algebra.operators import evaluate
from symfrp.equation.content import EquationContent
from symfrp.equation.parts import Symbol
from symfrp.equation.tested_region import Axis
from symfrp.errors import InputError
from symfrp.units import conversion

FAR = "inside the valid range but far from every test"


def position_formulas(equation: EquationContent) -> dict[str, Expr]:
    """Return the formula for a point's position on each axis of the region. Empty for an equation with no region.

    An axis whose input was removed by an edit is left out, which can only bring a point nearer to the tests.
    """
    region = equation.origin.tested_region
    formulas = {}
    for symbol, axis in region.axes.items() if region else ():
        if (part := _holder(equation, symbol, axis)) is None:
            continue
        try:
            change = conversion(part.unit or axis.unit, axis.unit or part.unit)
        except InputError:  # an edit gave the symbol to another quantity
            continue
        formulas[symbol] = axis.position(part.symbol, change)
    return formulas


def positions(equation: EquationContent, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return each row's position on each axis, from the values that `Equation.evaluate` returns."""
    return {symbol: evaluate(formula, values) for symbol, formula in position_formulas(equation).items()}


def _holder(equation: EquationContent, symbol: str, axis: Axis) -> Symbol | None:
    """Return the input or step that now holds an axis's quantity.

    Binding keeps the quantity's symbol, perhaps as a step; renaming keeps its header.
    """
    numbers = [each for each in equation.inputs if not each.levels]
    steps = {place: step for place, step in enumerate(equation.steps) if step.symbol == symbol}
    candidates: list[Symbol] = [
        *(each for each in numbers if each.symbol == symbol),
        *(step for place, step in steps.items() if place in equation.origin.conversion_steps),
        *(each for each in numbers if each.header == axis.header),
        *steps.values(),
    ]
    return candidates[0] if candidates else None
