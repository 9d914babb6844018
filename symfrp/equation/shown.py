"""An equation as a document shows it: with long constants rounded. Files and programs keep every figure."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symfrp.algebra.expression import Call, Expr, Number, call
from symfrp.equation.model import Equation
from symfrp.equation.parts import Lookup, Step, Variable

_MOST_KEPT = 6
"""A constant with no more figures than this was chosen by someone, as 459.67 was, and is shown in full."""
_FIGURES = range(4, 13)
_TOLERANCE = 5e-4
"""The fraction by which rounding may change a result."""
_POINTS = 200


class Shown(NamedTuple):
    """An equation as it is shown to a reader."""

    equation: Equation
    remarks: tuple[str, ...] = ()
    """A sentence on the rounding, if anything was rounded."""


def as_shown(equation: Equation) -> Shown:
    """Round long constants to the fewest figures that change no result by over 0.05%, at points in the valid range."""
    if _rounded(equation, _FIGURES[0]) == equation:
        return Shown(equation)
    generator = np.random.default_rng(0)
    points = {each.header: _values(each, generator) for each in equation.inputs}
    exact = equation.predict(points)
    is_defined = np.isfinite(exact)
    for figures in _FIGURES if is_defined.any() else [_MOST_KEPT]:
        rounded = _rounded(equation, figures)
        if np.allclose(rounded.predict(points)[is_defined], exact[is_defined], rtol=_TOLERANCE, atol=0):
            remark = f"Long constants are shown to {figures} figures. The equation file keeps every figure."
            return Shown(rounded, (remark,))
    return Shown(equation)


def _values(variable: Variable, generator: np.random.Generator) -> np.ndarray:
    if variable.levels:
        return generator.choice(variable.levels, _POINTS)
    low, high = max(variable.range[0], variable.possible[0]), min(variable.range[1], variable.possible[1])
    if all(map(math.isfinite, variable.range)):
        return generator.uniform(*variable.range, _POINTS)
    return np.clip((variable.example or 1.0) * generator.uniform(0.5, 2, _POINTS), low, high)


def _rounded(equation: Equation, figures: int) -> Equation:
    def number(value: float) -> float:
        return value if float(f"{value:.{_MOST_KEPT}g}") == value else float(f"{value:.{figures}g}")

    def formula(expr: Expr) -> Expr:
        if isinstance(expr, Call):
            return call(expr.operator, *map(formula, expr.args))
        return Number(number(expr.value)) if isinstance(expr, Number) else expr

    def step(each: Step | Lookup) -> Step | Lookup:
        if isinstance(each, Step):
            return replace(each, formula=formula(each.formula))
        return replace(each, table=tuple((level, number(value)) for level, value in each.table))

    return equation.restated(steps=tuple(map(step, equation.steps)), scope=tuple(map(formula, equation.scope)))
