"""A valid range as it is printed: to a few figures, and never wider than the range that is stored."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import NamedTuple

from symfrp.algebra.latex import number_latex
from symfrp.algebra.printers import number_text

NO_RANGE = "no stated range"

_FIGURES = 3
_ALL_FIGURES = 17
_MOST_LOST = 0.02
"""The fraction of a range's width that rounding may remove from either end."""
_NOISE = 1e-5
"""A change of units moves each end outward by less than this fraction, which separates the ends of a single value."""
_LONGEST_VALUE = 7
"""The most figures in a single value. A value that needs more is printed as approximate."""


class _Notation(NamedTuple):
    number: Callable[[float], str]
    at_most: str
    at_least: str
    about: str


_TEXT = _Notation(number_text, "≤", "≥", "is about")
_LATEX = _Notation(number_latex, r"\le", r"\ge", r"\approx")


def printed_ends(ends: tuple[float, float]) -> tuple[float, float]:
    """Round both ends inward, to three figures or as many more as a narrow range needs.

    Examples
    --------
    >>> printed_ends((1.5961, 2.7049)), printed_ends((1000.42, 1001.77))
    ((1.6, 2.7), (1000.42, 1001.77))
    """
    low, high = ends
    if math.isinf(low) or math.isinf(high):
        return _rounded(low, _FIGURES, ROUND_CEILING), _rounded(high, _FIGURES, ROUND_FLOOR)
    width = high - low
    if width <= _NOISE * abs(high):
        value = _shortened(low, ROUND_CEILING, lambda short: short <= high)
        return value, value
    # Zero degrees, converted from another scale, becomes a tiny number that is not exactly zero.
    if -_NOISE * width < low < 0:
        low = 0.0
    if 0 < high < _NOISE * width:
        high = 0.0
    return (
        _shortened(low, ROUND_CEILING, lambda short: short - low <= _MOST_LOST * width),
        _shortened(high, ROUND_FLOOR, lambda short: high - short <= _MOST_LOST * width),
    )


def limits_text(name: str, ends: tuple[float, float]) -> str:
    """Return a range as text, such as `1.6 ≤ a/d ≤ 2.7`, `a/d ≥ 2.5` or `fc = 30`. Empty if neither end is stated."""
    return _limits(name, ends, _TEXT)


def limits_latex(label: str, ends: tuple[float, float]) -> str:
    """Return a range as `limits_text` does, in LaTeX mathematics."""
    return _limits(label, ends, _LATEX)


def with_ascii_signs(text: str) -> str:
    """Replace ≤ and ≥ by <= and >=, for a format that lacks those signs."""
    return text.replace("≤", "<=").replace("≥", ">=")


def _limits(name: str, ends: tuple[float, float], notation: _Notation) -> str:
    low, high = printed_ends(ends)
    least, greatest = notation.number(low), notation.number(high)
    if math.isinf(low):
        return "" if math.isinf(high) else f"{name} {notation.at_most} {greatest}"
    if math.isinf(high):
        return f"{name} {notation.at_least} {least}"
    if low < high:
        return f"{least} {notation.at_most} {name} {notation.at_most} {greatest}"
    if low == _rounded(low, _LONGEST_VALUE, ROUND_FLOOR):
        return f"{name} = {least}"
    return f"{name} {notation.about} {notation.number(float(f'{low:.{_FIGURES}g}'))}"


def _shortened(end: float, direction: str, is_near: Callable[[float], bool]) -> float:
    """Round the end to the fewest figures that leave it near enough."""
    candidates = (_rounded(end, figures, direction) for figures in range(_FIGURES, _ALL_FIGURES + 1))
    return next(filter(is_near, candidates), end)


def _rounded(value: float, figures: int, direction: str) -> float:
    if math.isinf(value):
        return value
    # Round the decimal as it was typed: in binary, 2.7 is not exactly 2.7, and would lose its last figure.
    typed = Decimal(repr(float(value)))
    last_place = Decimal(1).scaleb(typed.adjusted() - figures + 1)
    return float(typed.quantize(last_place, direction)) + 0.0  # the sum turns -0 into 0
