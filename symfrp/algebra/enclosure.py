"""Bounds on a whole formula over a box of inputs, or the places in it that may be undefined there."""

import math
from collections.abc import Mapping

from symfrp.algebra import intervals
from symfrp.algebra.expression import Call, Expr, Name, Number
from symfrp.algebra.intervals import Interval
from symfrp.algebra.operators import OPERATORS

Suspects = frozenset[Call]
Enclosure = Interval | Suspects

_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "and": "or", "or": "and"}
_MIRROR = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def enclose(expr: Expr, known: Mapping[str, Enclosure]) -> Enclosure:
    """Return bounds on the formula's values, or else the innermost operations that could not be proved defined."""
    if isinstance(expr, Number):
        return expr.value, expr.value
    if isinstance(expr, Name):
        return known[expr.name]
    if expr.operator == "if":
        return _enclose_choice(expr, known)
    return enclose_call(expr, [enclose(arg, known) for arg in expr.args])


def enclose_call(expr: Call, operands: list[Enclosure]) -> Enclosure:
    """Return what `enclose` does for any operation but "if", given the bounds on its operands."""
    if suspects := _suspects_among(operands):
        return suspects
    if expr.operator == "mul" and expr.args[0] == expr.args[1]:
        operands = [OPERATORS["abs"].interval(operand) for operand in operands]  # x * x is never negative
    try:
        low, high = OPERATORS[expr.operator].interval(*operands)
    except OverflowError:
        return frozenset([expr])
    return (low, high) if math.isfinite(low) and math.isfinite(high) else frozenset([expr])


def _suspects_among(enclosures: list[Enclosure]) -> Suspects:
    suspects: Suspects = frozenset()
    for each in enclosures:
        if isinstance(each, frozenset):
            suspects |= each
    return suspects


def _enclose_choice(choice: Call, known: Mapping[str, Enclosure]) -> Enclosure:
    test, if_true, if_false = choice.args
    truth = enclose(test, known)
    if isinstance(truth, frozenset):
        return truth
    branches = [
        enclose(branch, narrowed)
        for branch, holds in ((if_true, True), (if_false, False))
        if float(holds) in truth and (narrowed := assuming(test, holds, known)) is not None
    ]
    bounds = [branch for branch in branches if isinstance(branch, tuple)]
    if not bounds or len(bounds) < len(branches):
        return _suspects_among(branches)
    return intervals.choose((0.0, 1.0), bounds[0], bounds[-1])


def assuming(test: Expr, holds: bool, known: Mapping[str, Enclosure]) -> dict[str, Enclosure] | None:
    """Narrow the bounds to where the condition is true (or false); return None when there is no such place."""
    assert isinstance(test, Call)
    operator = test.operator if holds else _OPPOSITE[test.operator]
    narrowed = dict(known)
    if operator == "or":
        return narrowed
    if operator == "and":
        for part in test.args:
            if (further := assuming(part, holds, narrowed)) is None:
                return None
            narrowed = further
        return narrowed
    left, right = test.args
    for side, sign, other in ((left, operator, right), (right, _MIRROR[operator], left)):
        if not isinstance(side, Name):
            continue
        own, limit = narrowed[side.name], enclose(other, narrowed)
        if isinstance(own, frozenset) or isinstance(limit, frozenset):
            continue
        low, high = own
        if sign in ("lt", "le"):
            high = min(high, math.nextafter(limit[1], -math.inf) if sign == "lt" else limit[1])
        else:
            low = max(low, math.nextafter(limit[0], math.inf) if sign == "gt" else limit[0])
        if low > high:
            return None
        narrowed[side.name] = low, high
    return narrowed
