"""The numbers that a code would print."""

import math
from collections.abc import Callable

_LEADING_FIGURES = (
    1,
    1.1,
    1.2,
    1.3,
    1.4,
    1.5,
    1.6,
    1.8,
    2,
    2.2,
    2.5,
    2.8,
    3,
    3.5,
    4,
    4.5,
    5,
    5.5,
    6,
    6.5,
    7,
    7.5,
    8,
    9,
)
_PLAINEST_FIGURES = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


def round_values(low: float, high: float, plainest: bool = False) -> list[float]:
    """List the round numbers from `low` to `high`, which must be positive.

    Examples
    --------
    >>> round_values(0.7, 1.25), round_values(70, 320, plainest=True)
    ([0.7, 0.75, 0.8, 0.9, 1.0, 1.1, 1.2], [80.0, 100.0, 150.0, 200.0, 250.0, 300.0])
    """
    decades = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    figures = _PLAINEST_FIGURES if plainest else _LEADING_FIGURES
    values = (float(f"{each}e{decade}") for decade in decades for each in figures)
    return [each for each in values if low <= each <= high]


def nearest_plain_value(value: float) -> float:
    """Return the simplest round number near a positive value, such as 300 for 283."""
    return min(round_values(value / 2, value * 2, plainest=True), key=lambda each: abs(math.log(each / value)))


def round_coefficient(value: float, direction: Callable[[float], int] = round) -> float:
    """Round a positive number to two figures; one that begins with 1 may also end in a 5.

    Examples
    --------
    >>> round_coefficient(0.7438), round_coefficient(1.164), round_coefficient(0.519, math.floor)
    (0.74, 1.15, 0.51)
    """
    decade = 10.0 ** math.floor(math.log10(value))
    step = decade * (0.05 if value < 2 * decade else 0.1)
    return float(f"{direction(round(value / step, 9)) * step:.3g}")
