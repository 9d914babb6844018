"""Limits with an allowance for rounding, so that a value at a limit is inside it in any units.

Every check of a range, a scope or the possible values takes its numbers from here, and so does every export.
"""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from symfrp.algebra.expression import Call, Expr, Number, call
from symfrp.algebra.noise import without_noise
from symfrp.algebra.operators import evaluate

TOLERANCE = 2e-5
"""The allowance, as a fraction of the limit.

It covers a value kept to six figures, or converted by a five-figure factor such as 145.04.
"""

_MOST_OF_WIDTH = 0.01
"""A narrow range grows by at most this fraction of its width."""
_LEAST_OF_WIDTH = 1e-12
"""Zero degrees, converted from another scale, can miss zero by about this fraction of the range."""
_NEAR_ZERO = 1e-10
"""The same allowance for a condition, which has no width."""
_OUTWARD = {"le": 1, "ge": -1, "lt": -1, "gt": 1}
"""The direction in which the right side moves. A strict limit moves inward, so a value at it stays outside."""


def allowances(ends: tuple[float, float]) -> tuple[float, float]:
    """Return how far a value may lie below the least end, and above the greatest. Zero and infinity are exact."""
    width = ends[1] - ends[0]

    def allowance(end: float) -> float:
        if end == 0 or math.isinf(end):
            return 0.0
        usual = TOLERANCE * abs(end)
        if math.isinf(width) or width <= usual:  # one end, or a single value
            return usual
        return min(max(usual, _LEAST_OF_WIDTH * width), _MOST_OF_WIDTH * width)

    return without_noise(allowance(ends[0])), without_noise(allowance(ends[1]))


def checked_ends(ends: tuple[float, float]) -> tuple[float, float]:
    """Widen a range by the allowance for rounding.

    Examples
    --------
    >>> checked_ends((150, 700)), checked_ends((0, math.inf))
    ((149.997, 700.014), (0.0, inf))
    """
    below, above = allowances(ends)
    return without_noise(ends[0] - below), without_noise(ends[1] + above)


def checked_condition(condition: Expr) -> Expr:
    """Rewrite a condition so that two sides which differ only by rounding count as equal."""
    if not isinstance(condition, Call):
        return condition
    if condition.operator not in _OUTWARD:
        return Call(condition.operator, tuple(map(checked_condition, condition.args)))
    left, right = condition.args
    direction, is_strict = _OUTWARD[condition.operator], condition.operator in ("lt", "gt")
    if isinstance(left, Number):
        return call(condition.operator, _moved(left, -direction, is_strict), right)
    return call(condition.operator, left, _moved(right, direction, is_strict))


def meets(conditions: Iterable[Expr], values: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return whether each row meets all the conditions, to rounding. A condition that has no value is not met."""
    is_met = np.array(True)
    for condition in conditions:
        is_met = is_met & (evaluate(checked_condition(condition), values) == 1)
    return is_met


def _moved(limit: Expr, direction: int, is_strict: bool) -> Expr:
    if not isinstance(limit, Number):
        return call("add" if direction > 0 else "sub", limit, call("mul", TOLERANCE, call("abs", limit)))
    allowance = TOLERANCE * abs(limit.value) or (0.0 if is_strict else _NEAR_ZERO)
    return Number(without_noise(limit.value + direction * allowance))
