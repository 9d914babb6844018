"""Interval rules: bounds on every value that an operator computes from operands within bounds.

A rule returns UNDEFINED when some such operands may lie outside its domain. IEEE addition, multiplication, division and
square root are monotone, so their end points bound them exactly; library functions are widened by a few last digits.
The search compiles these same rules with Numba, so they use only plain floats and tuples.
"""

import math

import numpy as np

Interval = tuple[float, float]

UNDEFINED = (math.nan, math.nan)
_SLACK = 1e-15


def widened(low: float, high: float) -> Interval:
    """Return the bounds moved outward by a few last digits, to cover a library function's rounding."""
    return low - abs(low) * _SLACK, high + abs(high) * _SLACK


def hull(a: float, b: float, c: float, d: float) -> Interval:
    """Return the least and the greatest of four values."""
    return min(min(a, b), min(c, d)), max(max(a, b), max(c, d))


def add(x: Interval, y: Interval) -> Interval:
    """Return bounds on x + y."""
    return x[0] + y[0], x[1] + y[1]


def sub(x: Interval, y: Interval) -> Interval:
    """Return bounds on x - y."""
    return x[0] - y[1], x[1] - y[0]


def neg(x: Interval) -> Interval:
    """Return bounds on -x."""
    return -x[1], -x[0]


def mul(x: Interval, y: Interval) -> Interval:
    """Return bounds on x * y, whose extremes lie at the corners."""
    return hull(x[0] * y[0], x[0] * y[1], x[1] * y[0], x[1] * y[1])


def div(x: Interval, y: Interval) -> Interval:
    """Return bounds on x / y; UNDEFINED if y may be zero."""
    if y[0] <= 0.0 <= y[1]:
        return UNDEFINED
    return hull(x[0] / y[0], x[0] / y[1], x[1] / y[0], x[1] / y[1])


def power(x: Interval, y: Interval) -> Interval:
    """Return bounds on x^y.

    The result is UNDEFINED if x may be negative and y is not one whole number, or if x may be zero with y <= 0.
    """
    whole = y[0] == y[1] and y[0] % 1.0 == 0.0
    reaches_zero = x[0] <= 0.0 <= x[1]
    if (x[0] < 0.0 and not whole) or (reaches_zero and y[0] <= 0.0):
        return UNDEFINED
    low, high = hull(math.pow(x[0], y[0]), math.pow(x[0], y[1]), math.pow(x[1], y[0]), math.pow(x[1], y[1]))
    if reaches_zero:
        low = min(low, 0.0)
    # Whole powers stay exact, or sqrt(x^2 - 4) could not be proved from x = 2.
    return (low, high) if whole else widened(low, high)


def sqrt(x: Interval) -> Interval:
    """Return bounds on the square root; UNDEFINED if x may be negative."""
    return UNDEFINED if x[0] < 0.0 else (math.sqrt(x[0]), math.sqrt(x[1]))


def cbrt(x: Interval) -> Interval:
    """Return bounds on the real cube root, which a negative number also has."""
    return widened(float(np.cbrt(x[0])), float(np.cbrt(x[1])))


def exp(x: Interval) -> Interval:
    """Return bounds on e^x. Widening never moves the bounds across 1 unless x crosses zero."""
    low, high = widened(math.exp(x[0]), math.exp(x[1]))
    return (max(low, 1.0) if x[0] >= 0.0 else low), (min(high, 1.0) if x[1] <= 0.0 else high)


def ln(x: Interval) -> Interval:
    """Return bounds on the natural logarithm; UNDEFINED unless x is positive."""
    return UNDEFINED if x[0] <= 0.0 else widened(math.log(x[0]), math.log(x[1]))


def log10(x: Interval) -> Interval:
    """Return bounds on the common logarithm; UNDEFINED unless x is positive."""
    return UNDEFINED if x[0] <= 0.0 else widened(math.log10(x[0]), math.log10(x[1]))


def sin(x: Interval) -> Interval:
    """Return bounds on the sine, counting any crest or trough between the ends."""
    if math.isinf(x[1] - x[0]):
        return -1.0, 1.0
    return _wave(x, math.sin(x[0]), math.sin(x[1]), crest=math.pi / 2)


def cos(x: Interval) -> Interval:
    """Return bounds on the cosine, counting any crest or trough between the ends."""
    if math.isinf(x[1] - x[0]):
        return -1.0, 1.0
    return _wave(x, math.cos(x[0]), math.cos(x[1]), crest=0.0)


def _wave(x: Interval, first: float, last: float, crest: float) -> Interval:
    def passes(phase: float) -> bool:
        start, end = (x[0] - phase) / math.tau, (x[1] - phase) / math.tau
        margin = _SLACK * (1.0 + abs(start) + abs(end))
        return math.ceil(start - margin) <= math.floor(end + margin)

    low, high = widened(min(first, last), max(first, last))
    return -1.0 if passes(crest + math.pi) else max(low, -1.0), 1.0 if passes(crest) else min(high, 1.0)


def absolute(x: Interval) -> Interval:
    """Return bounds on |x|, from zero if x may change sign."""
    return max(x[0], -x[1], 0.0), max(-x[0], x[1])


def least(*operands: Interval) -> Interval:
    """Return bounds on the minimum. On conditions, this is `and`."""
    return min(x[0] for x in operands), min(x[1] for x in operands)


def greatest(*operands: Interval) -> Interval:
    """Return bounds on the maximum. On conditions, this is `or`."""
    return max(x[0] for x in operands), max(x[1] for x in operands)


# A condition's bounds are (0, 0) for false throughout, (1, 1) for true throughout and (0, 1) for either.


def below(x: Interval, y: Interval) -> Interval:
    """Return bounds on the condition x < y: (1, 1) if always true, (0, 0) if never true, and (0, 1) otherwise."""
    return float(x[1] < y[0]), float(x[0] < y[1])


def at_most(x: Interval, y: Interval) -> Interval:
    """Return bounds on the condition x <= y, in the form that `below` uses."""
    return float(x[1] <= y[0]), float(x[0] <= y[1])


def choose(condition: Interval, if_true: Interval, if_false: Interval) -> Interval:
    """Return the bounds of the branch that is taken, or of both if the condition could go either way."""
    if condition[0] == condition[1]:
        return if_true if condition[0] else if_false
    return hull(*if_true, *if_false)
