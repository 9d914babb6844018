"""The search for inputs at which an equation fails. Intervals only show a possible fault; such inputs confirm it."""

from collections.abc import Iterator

import numpy as np

from symfrp.algebra.expression import Call, Expr, Name
from symfrp.equation.boxes import Points, Region
from symfrp.equation.parts import Step

Point = dict[str, float]

_HALVINGS = 80
_TRIES = 12
_VANISHED = 1e-9
"""The fraction of its size that a divisor may keep at a pole. A divisor that keeps more has jumped across zero."""


def point_at(points: Points, index: int) -> Point:
    """Return one of the points, as plain floats by symbol."""
    return {symbol: float(column[index]) for symbol, column in points.items()}


def undefined_points(region: Region, points: Points) -> Iterator[tuple[Call, Point]]:
    """Yield the points with no result, each with the operation that causes this."""
    values, in_scope = region.values_at(points, Name(region.equation.result.symbol))
    for index in np.flatnonzero(np.isnan(values) & in_scope)[: 4 * _TRIES]:
        point = point_at(points, index)
        for site in _suspects_between(region, point, point):
            yield site, point


def find_pole(region: Region, site: Call, points: Points) -> Point | None:
    """Find inputs at which the site's divisor, or the argument of its logarithm, passes through zero."""
    if site.operator not in ("div", "pow", "ln", "log10"):
        return None
    for factor in _factors(region, site.args[1] if site.operator == "div" else site.args[0]):
        values, in_scope = region.values_at(points, factor)
        negative, positive = (np.flatnonzero(side & in_scope) for side in (values < 0, values > 0))
        for start, end in _nearby_pairs(region, points, negative, positive):
            ends = _bisect(region, factor, start, end)
            if ends is not None and site in _suspects_between(region, *ends):
                return ends[0]
    return None


def _suspects_between(region: Region, first: Point, second: Point) -> frozenset[Call]:
    box = {symbol: (min(value, second[symbol]), max(value, second[symbol])) for symbol, value in first.items()}
    found = region.enclose_result(box)
    return found if isinstance(found, frozenset) else frozenset()


def _factors(region: Region, expr: Expr) -> list[Expr]:
    """Return the parts whose zeros are the formula's zeros: (x - 5)^2 never changes sign, but x - 5 does."""
    formulas = {step.symbol: step.formula for step in region.equation.steps if isinstance(step, Step)}
    found, waiting = [], [expr]
    while waiting:
        part = waiting.pop()
        if part in found:
            continue
        found.append(part)
        if isinstance(part, Name) and part.name in formulas:
            waiting.append(formulas[part.name])
        elif isinstance(part, Call) and part.operator in ("mul", "div", "pow", "neg", "abs", "sqrt", "cbrt"):
            waiting.extend(part.args if part.operator == "mul" else part.args[:1])
    return found


def _nearby_pairs(
    region: Region, points: Points, negative: np.ndarray, positive: np.ndarray
) -> Iterator[tuple[Point, Point]]:
    """Yield pairs of points on either side of zero with the same category levels, so that a straight path joins them."""
    tried = 0
    for start in negative[:200]:
        partners = positive
        for symbol in region.levels:
            partners = partners[points[symbol][partners] == points[symbol][start]]
        if partners.size:
            distance = sum(
                abs(column[partners] - column[start]) / (np.ptp(column) or 1.0) for column in points.values()
            )
            yield point_at(points, start), point_at(points, partners[np.argmin(distance)])
            if (tried := tried + 1) == _TRIES:
                return


def _bisect(region: Region, factor: Expr, negative: Point, positive: Point) -> tuple[Point, Point] | None:
    def value(point: Point) -> float:
        values, in_scope = region.values_at({symbol: np.array([x]) for symbol, x in point.items()}, factor)
        return float(values[0]) if in_scope[0] else np.nan

    first_gap = value(positive) - value(negative)
    for _ in range(_HALVINGS):
        middle = {symbol: (x + positive[symbol]) / 2 for symbol, x in negative.items()}
        if middle in (negative, positive):
            break
        if value(middle) < 0:
            negative = middle
        else:
            positive = middle
    return (negative, positive) if value(positive) - value(negative) <= _VANISHED * first_gap else None
