"""The constants of a refit whose best values have no meaning."""

import math
from collections.abc import Collection
from typing import NamedTuple

from symfrp.fitting.constants import Constant
from symfrp.fitting.figures import FEWEST_FIGURES
from symfrp.regression.least_squares import LeastSquares, Values

_ERRORS = 2.0
"""The approximate number of standard errors from a value to the end of its 95% interval."""
_WIDEST = math.log(1000) / _ERRORS
"""With a larger relative error, the interval spans over a factor of 1000 either way, and would not be printed."""
_SIGN = "to keep its sign"
_UNDETERMINED = "because the tests do not determine it"


class Doubt(NamedTuple):
    """A constant that should not take its best value, the value to use, and the words that say why."""

    constant: Constant
    value: float
    reason: str


def first_doubt(
    fit: LeastSquares, unknowns: Collection[Constant], is_clause: bool, best: Values, fixed: Values
) -> Doubt | None:
    """Find the least certain of the `best` values that should not be used.

    A clause's constant keeps its sign. If the tests do not determine the constant, it stays as written, unless the
    tests rule that value out: then it moves only as far as the tests require. In any other formula the numbers may be
    guesses, so a number may change its sign if the tests show the new sign. A level of a table is always free.
    """
    values = {**fixed, **best}
    moved = [each for each in best if best[each] != each.value and each not in unknowns and each.role != "level"]
    if not moved:
        return None
    errors = fit.standard_errors(list(best), values)
    moved.sort(key=errors.__getitem__, reverse=True)
    for each in (each for each in moved if best[each] * each.value < 0):
        if is_clause:
            return Doubt(each, each.value, _SIGN)
        if _ERRORS * errors[each] * max(abs(each.value), abs(best[each])) > abs(best[each]):
            return Doubt(each, each.value, _UNDETERMINED)
    undetermined = [each for each in moved if is_clause and errors[each] > _WIDEST]
    for each in undetermined:
        if _cost(fit, each, each.value, best, fixed) <= _ERRORS**2:
            return Doubt(each, each.value, _UNDETERMINED)
    for each in undetermined:
        for value in _doublings(each.value, best[each]):
            if _cost(fit, each, value, best, fixed) <= 1:
                return Doubt(each, value, _UNDETERMINED)
    return None


def _doublings(given: float, best: float) -> list[float]:
    """List the values that doubling or halving the given one reaches before the best."""
    steps = math.log2(best / given) if best else 0.0
    values = [given * 2 ** math.copysign(count, steps) for count in range(1, math.ceil(abs(steps)))]
    return [float(f"{each:.{FEWEST_FIGURES}g}") for each in values]


def _cost(fit: LeastSquares, constant: Constant, value: float, best: Values, fixed: Values) -> float:
    """Return the rise in the loss, in variances, when the constant has this value and the others are refitted."""
    values, held = {**fixed, **best}, {**fixed, constant: value}
    others = fit.rounded_best([each for each in best if each != constant], held, near=best)
    rise, variance = fit.loss({**held, **others}) - fit.loss(values), fit.variance(values, len(best))
    return rise / variance if variance else (math.inf if rise > 0 else 0.0)
