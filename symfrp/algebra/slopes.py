"""Interval arithmetic on the derivative: bounds on how a formula changes with one input, over a box.

Bounds may be infinite, as the slope of a root is at zero. Each rule is also kept relative to the value, because the
factors of a product then drop out instead of widening the bounds.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from symfrp.algebra import intervals
from symfrp.algebra.enclosure import Enclosure, enclose, enclose_call
from symfrp.algebra.expression import Call, Expr, Name
from symfrp.algebra.intervals import Interval

FLAT, ANY, ONE = (0.0, 0.0), (-math.inf, math.inf), (1.0, 1.0)


class Slope(NamedTuple):
    """Bounds on a formula's derivative with respect to one input."""

    absolute: Interval
    relative: Interval
    """The slope divided by the value."""


STILL, UNKNOWN = Slope(FLAT, FLAT), Slope(ANY, ANY)


def _times(x: Interval, y: Interval) -> Interval:
    (a, b), (c, d) = x, y
    # Zero times infinity is zero here.
    return intervals.hull(
        a * c if a and c else 0.0, a * d if a and d else 0.0, b * c if b and c else 0.0, b * d if b and d else 0.0
    )


def _plus(x: Interval, y: Interval) -> Interval:
    low, high = intervals.add(x, y)
    return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high


def _inverse(x: Interval) -> Interval:
    if x[0] < 0 < x[1] or x == FLAT:
        return ANY
    return 1 / x[1] if x[1] else -math.inf, 1 / x[0] if x[0] else math.inf


def slopes_of_input(value: Interval) -> list[Slope]:
    """Return the slopes of an input within `value`: against its logarithm if it has one, and against itself.

    Both have the same sign. The first gives exact bounds for powers, and the second for linear terms.
    """
    return [*([Slope(value, ONE)] if value[0] >= 0 and value[1] > 0 else []), Slope(ONE, _inverse(value))]


def slope(expr: Expr, values: Mapping[str, Enclosure], slopes: Mapping[str, Slope]) -> Slope:
    """Return bounds on the formula's slope.

    `slopes` holds the names that vary. A conditional that may switch as they vary could jump, so its slope is UNKNOWN.
    """
    return _bounds_and_slope(expr, values, slopes)[1]


def _bounds_and_slope(
    expr: Expr, values: Mapping[str, Enclosure], slopes: Mapping[str, Slope]
) -> tuple[Enclosure, Slope]:
    """Compute the bounds and the slope in one pass, since each slope rule needs the bounds on its operands."""
    if not isinstance(expr, Call):
        return enclose(expr, values), slopes.get(expr.name, STILL) if isinstance(expr, Name) else STILL
    below = [_bounds_and_slope(arg, values, slopes) for arg in expr.args]
    operands, moves = [bounds for bounds, _ in below], [move for _, move in below]
    value = enclose(expr, values) if expr.operator == "if" else enclose_call(expr, operands)
    return value, _slope_of_call(expr, value, operands, moves)


def _slope_of_call(expr: Call, value: Enclosure, operands: list[Enclosure], moves: list[Slope]) -> Slope:
    if all(each.absolute == FLAT for each in moves):
        return STILL
    if expr.operator == "if":
        if operands[0] in (FLAT, ONE):
            return moves[1 if operands[0] == ONE else 2]
        return _either(moves[1:]) if moves[0].absolute == FLAT else UNKNOWN
    bounds = [each for each in operands if isinstance(each, tuple)]
    if not isinstance(value, tuple) or expr.operator not in _RULES:
        return UNKNOWN
    found = _RULES[expr.operator](expr, value, bounds, moves)
    absolute = _common(found.absolute, _times(found.relative, value) if found.relative != ANY else ANY)
    return Slope(absolute, _common(found.relative, _times(absolute, _inverse(value))))


def _common(x: Interval, y: Interval) -> Interval:
    low, high = max(x[0], y[0]), min(x[1], y[1])
    return min(low, high), max(low, high)  # they can cross by a last digit


def _either(moves: list[Slope]) -> Slope:
    def covering(bounds: list[Interval]) -> Interval:
        return min(low for low, _ in bounds), max(high for _, high in bounds)

    return Slope(covering([move.absolute for move in moves]), covering([move.relative for move in moves]))


def _sum(call: Call, value: Interval, x: list[Interval], moves: list[Slope]) -> Slope:
    second = moves[1].absolute if call.operator == "add" else intervals.neg(moves[1].absolute)
    are_positive = call.operator == "add" and min(x[0][0], x[1][0]) >= 0 and value[0] > 0
    return Slope(_plus(moves[0].absolute, second), _weighted_mean(x, moves) if are_positive else ANY)


def _weighted_mean(x: list[Interval], moves: list[Slope]) -> Interval:
    """Bound the relative slope of a sum of positive terms: the mean of their relative slopes, weighted by share."""
    (first_low, first_high), (second_low, second_high) = x
    if not math.isfinite(first_high + second_high):
        return ANY
    shares = first_low / (first_low + second_high), first_high / (first_high + second_low)
    means = [_plus(_times((s, s), moves[0].relative), _times((1 - s, 1 - s), moves[1].relative)) for s in shares]
    return min(low for low, _ in means), max(high for _, high in means)


def _product(call: Call, value: Interval, x: list[Interval], moves: list[Slope]) -> Slope:
    first, second = moves
    if call.operator == "mul":
        absolute = _plus(_times(first.absolute, x[1]), _times(second.absolute, x[0]))
        return Slope(absolute, _plus(first.relative, second.relative))
    absolute = _times(_plus(first.absolute, intervals.neg(_times(value, second.absolute))), _inverse(x[1]))
    return Slope(absolute, _plus(first.relative, intervals.neg(second.relative)))


def _power(call: Call, value: Interval, x: list[Interval], moves: list[Slope]) -> Slope:
    base, exponent = x[0], x[1] if call.operator == "pow" else (0.5, 0.5) if call.operator == "sqrt" else (1 / 3, 1 / 3)
    relative = _times(exponent, moves[0].relative)
    if call.operator == "pow" and moves[1].absolute != FLAT:
        return Slope(ANY, _plus(relative, _times(moves[1].absolute, intervals.ln(base)))) if base[0] > 0 else UNKNOWN
    if base[0] >= 0 or call.operator == "cbrt":  # value / base is never negative, though it may be infinite
        ratio = _common(_times(value, _inverse(base)), (0.0, math.inf))
    else:
        ratio = ONE if exponent == ONE else intervals.power(base, intervals.sub(exponent, ONE))
    if base[0] == 0 and exponent[0] >= 1 and exponent[0] == exponent[1]:
        ratio = (0.0 if exponent[0] > 1 else 1.0, base[1] ** (exponent[0] - 1))
    return UNKNOWN if math.isnan(ratio[0]) else Slope(_times(_times(exponent, ratio), moves[0].absolute), relative)


def _extreme(call: Call, value: Interval, x: list[Interval], moves: list[Slope]) -> Slope:
    may_govern = [each[0] <= value[1] if call.operator == "min" else each[1] >= value[0] for each in x]
    return _either([move for move, governs in zip(moves, may_govern, strict=True) if governs])


def _chain(outer: Callable[[Interval], Interval]) -> Callable[..., Slope]:
    return lambda call, value, x, moves: Slope(_times(outer(x[0]), moves[0].absolute), ANY)


_RULES: dict[str, Callable[..., Slope]] = {
    **{"add": _sum, "sub": _sum, "mul": _product, "div": _product, "min": _extreme, "max": _extreme},
    **{"pow": _power, "sqrt": _power, "cbrt": _power},
    "neg": lambda call, value, x, moves: Slope(intervals.neg(moves[0].absolute), moves[0].relative),
    "exp": lambda call, value, x, moves: Slope(_times(value, moves[0].absolute), moves[0].absolute),
    "ln": lambda call, value, x, moves: Slope(moves[0].relative, ANY),
    "log10": lambda call, value, x, moves: Slope(_times(moves[0].relative, (1 / math.log(10),) * 2), ANY),
    "sin": _chain(intervals.cos),
    "cos": _chain(lambda x: intervals.neg(intervals.sin(x))),
    "abs": _chain(lambda x: (1.0 if x[0] >= 0 else -1.0, -1.0 if x[1] <= 0 and x[0] < 0 else 1.0)),
}
