"""What a refit must keep of the formula that it was given: its continuity, its sign and its trends."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from symfrp.algebra.expression import Call, walk
from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Step, Variable, check
from symfrp.equation.check import CheckReport, Status
from symfrp.equation.jumps import conditions_of, largest_jump
from symfrp.equation.trends import MAX_BOXES, WORDS, prove_trend
from symfrp.fitting.constants import Constant
from symfrp.fitting.figures import FEWEST_FIGURES
from symfrp.fitting.given import with_tested_scope
from symfrp.fitting.sample import Sample
from symfrp.regression.least_squares import LeastSquares, Values
from symfrp.regression.undetermined import Doubt

_BOXES_FOR_A_FAULT = 5
"""Faults are found by sampling, so a claim that was never proved needs few boxes."""
_BOXES_ACROSS_A_SWITCH = 100
"""Slopes are hard to bound where a conditional switches, so even a long proof seldom succeeds there."""
_ROUNDED_JUMP = 0.01
"""A clause whose branches meet to within this share is continuous, apart from the rounding of its constants."""
_NO_JUMP = 1e-9
_HALVINGS = 4


class Property(NamedTuple):
    """Something that is true of the given formula over the range of the tests."""

    words: str
    holds: Callable[[Equation], bool]
    has_slack: bool = True
    """Whether a constant may move part of the way without losing the property."""


class Refit(NamedTuple):
    """The new value of each constant that was free to move."""

    values: dict[Constant, float]
    limited: dict[Constant, str]
    """The constants that do not reach their best value, each with the reason in words."""


def continuity(given: Equation) -> list[Property]:
    """Return a property for each conditional whose branches meet."""
    jumps = [largest_jump(given, condition) for condition in conditions_of(given)]
    return [
        Property("continuous", partial(_jumps_at_most, 2 * jump + _NO_JUMP, place), has_slack=False)
        for place, jump in enumerate(jumps)
        if jump < _ROUNDED_JUMP
    ]


def _jumps_at_most(limit: float, place: int, equation: Equation) -> bool:
    return largest_jump(equation, conditions_of(equation)[place]) <= limit


def sign_and_trends(given: Equation, sample: Sample, effort: int = MAX_BOXES) -> Iterator[Property]:
    """Yield a property for each claim that is not shown false. A claim proved with this `effort` must stay proved."""

    @cache
    def report(equation: Equation, boxes: int) -> CheckReport:
        return check(with_tested_scope(equation, sample), boxes)

    def checked(claim: str, equation: Equation, boxes: int) -> Status:
        return getattr(report(equation, boxes), claim).status

    def trend(variable: Variable, sign: int, equation: Equation, boxes: int) -> Status:
        if boxes == MAX_BOXES and checked("defined", equation, boxes) != "proved":
            return "undecided"
        return prove_trend(with_tested_scope(equation, sample), variable, sign, boxes).verdict.status

    for words, status in {"finite": partial(checked, "defined"), "positive": partial(checked, "positive")}.items():
        if status(given, _BOXES_FOR_A_FAULT) != "violated":
            yield Property(words, _no_worse_than(given, status, effort))
    boxes = min(_BOXES_ACROSS_A_SWITCH, effort) if _has_a_switch(given, sample) else effort
    for variable in (each for each in given.inputs if not each.levels):
        signs = [sign for sign in WORDS if trend(variable, sign, given, _BOXES_FOR_A_FAULT) != "violated"]
        # An input that has no effect as given, in either direction, has no trend to keep.
        if len(signs) == 1:
            holds = _no_worse_than(given, partial(trend, variable, signs[0]), boxes)
            yield Property(f'{WORDS[signs[0]]} in "{variable.header}"', holds)


def _has_a_switch(equation: Equation, sample: Sample) -> bool:
    """Return whether the formula has a condition which some tests meet and others do not."""
    values = equation.run_steps(sample.values, len(sample))
    nodes = (node for step in equation.steps if isinstance(step, Step) for node in walk(step.formula))
    conditions = (node.args[0] for node in nodes if isinstance(node, Call) and node.operator == "if")
    return any(np.ptp(evaluate(each, values)) > 0 for each in conditions)


def _no_worse_than(
    given: Equation, status: Callable[[Equation, int], Status], boxes: int
) -> Callable[[Equation], bool]:
    """Make the test of one claim. The given formula has these `boxes` for its proof, which is tried only when needed."""
    as_given = cache(partial(status, given, boxes))

    def holds(equation: Equation) -> bool:
        if (found := status(equation, _BOXES_FOR_A_FAULT)) == "proved" or as_given() == "violated":
            return True
        return found != "violated" and (as_given() != "proved" or status(equation, MAX_BOXES) == "proved")

    return holds


def refit_keeping(
    fit: LeastSquares,
    free: Sequence[Constant],
    properties: Sequence[Property],
    doubt: Callable[[Values, Values], Doubt | None],
) -> Refit:
    """Fit the constants, and keep the properties.

    While a constant is in doubt or a property is lost, fix the constant that is the cause, and refit the others.
    """
    fixed: dict[Constant, float] = {}
    limited: dict[Constant, str] = {}
    near: Values | None = None
    while True:
        best = fit.rounded_best([each for each in free if each not in fixed], fixed, near)
        if found := doubt(best, fixed):
            fixed[found.constant], limited[found.constant] = found.value, found.reason
            near = best
            continue
        values = {**fixed, **best}
        moved = [each for each in free if values[each] != each.value]
        at_risk = properties if moved and not _is_only_scaled(fit, values) else ()
        lost = next((each for each in at_risk if not each.holds(fit.equation(values))), None)
        if lost is None:
            return Refit({each: values[each] for each in free}, limited)
        near, culprit = None, _culprit(fit, values, moved, lost)
        # A constant that is the cause twice goes back to its given value, so at worst the loop ends at the given
        # formula.
        may_move = lost.has_slack and culprit not in fixed
        fixed[culprit] = _furthest(fit, values, culprit, lost) if may_move else culprit.value
        limited[culprit] = f"to keep the formula {lost.words}"


def _is_only_scaled(fit: LeastSquares, values: Values) -> bool:
    """Return whether the new values only multiply the result by a positive number, which keeps every property."""
    changed = [constant for constant, value in values.items() if value != constant.value]
    if len(changed) != 1 or not isinstance(step := fit.given.steps[changed[0].step], Step):
        return False
    # A number that governs every test may still be in one branch of a formula, so the later steps must have no
    # branches.
    later = (each for each in fit.given.steps[fit.given.steps.index(step) :] if isinstance(each, Step))
    if any(isinstance(node, Call) and node.operator in ("if", "min", "max") for e in later for node in walk(e.formula)):
        return False
    sample, result = fit.sample, fit.given.result.symbol
    new, old = (each.run_steps(sample.values, len(sample))[result] for each in (fit.equation(values), fit.given))
    factor = values[changed[0]] / changed[0].value
    return factor > 0 and bool(np.allclose(new, factor * old, rtol=1e-12, atol=0))


def _culprit(fit: LeastSquares, values: Values, moved: Sequence[Constant], lost: Property) -> Constant:
    """Find the constant whose reset restores the property at the least cost, or else one that alone loses it."""
    by_cost = sorted(moved, key=lambda each: fit.loss({**values, each: each.value}))
    restoring = (each for each in by_cost if lost.holds(fit.equation({**values, each: each.value})))
    losing = (each for each in by_cost if not lost.holds(fit.equation({each: values[each]})))
    return next(restoring, None) or next(losing, by_cost[0])


def _furthest(fit: LeastSquares, values: Values, constant: Constant, lost: Property) -> float:
    """Find how far the constant can go from its given value towards its best, with the property kept."""
    kept, beyond = constant.value, values[constant]
    for _ in range(_HALVINGS):
        middle = float(f"{(kept + beyond) / 2:.{FEWEST_FIGURES}g}")
        if lost.holds(fit.equation({**values, constant: middle})):
            kept = middle
        else:
            beyond = middle
    return kept
