"""Removal of floating-point noise from constants."""

import math
from functools import lru_cache

from symfrp.algebra.expression import Call, Expr, Number, call

FROM_ARITHMETIC = 1e-13
"""The relative noise that a few multiplications leave."""
FROM_SOLVING = 1e-11
"""The relative noise that a least-squares solve leaves."""


@lru_cache(maxsize=4096)  # a column repeats its values
def without_noise(value: float, noise: float = FROM_ARITHMETIC) -> float:
    """Return the shortest decimal that lies within `noise` of the value: 0.605 for 0.6050000000000004."""
    if not math.isfinite(value):
        return value
    shortened = (float(f"{value:.{figures}g}") for figures in range(1, 18))
    return next(short for short in shortened if abs(short - value) <= noise * abs(value))


def formula_without_noise(expr: Expr) -> Expr:
    """Return the formula with the noise removed from every constant."""
    if isinstance(expr, Call):
        return call(expr.operator, *map(formula_without_noise, expr.args))
    return Number(without_noise(expr.value)) if isinstance(expr, Number) else expr
