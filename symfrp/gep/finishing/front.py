"""The front of printed equations, and the choice among them."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from symfrp.equation import Equation
from symfrp.errors import InputError, setting
from symfrp.fitting.scores import log_error, rmse
from symfrp.gep.finishing.blow_ups import broken_rule
from symfrp.gep.finishing.description_length import description_length
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.rounding import rounded
from symfrp.gep.search.constraints import Obstacle

_LEAST_GAIN = 1e-4
"""A larger equation joins the front only if it lowers the error by this share."""
_TOO_LARGE = Obstacle("short enough")


@dataclass(frozen=True)
class Member:
    """One equation of the front."""

    equation: Equation
    link: str
    error: float
    """Of the printed equation, on the tests that it was fitted to."""
    description_length: float


def printed_front(
    models: Iterable[Multigene], max_size: float, preferred: Iterable[Multigene] = ()
) -> tuple[list[Member], Member]:
    """The models rounded and proved, smallest first, each with a lower error than any smaller one; and the choice.

    That is the first of the `preferred` to meet every requirement, or else the member of least description length.
    """
    finished = [_finish(model, max_size) for model in models]
    members = [each for each in finished if isinstance(each, Member)]
    trials = (_finish(model, max_size) for model in preferred)
    if chosen := next((each for each in trials if isinstance(each, Member)), None):
        members = [chosen, *(each for each in members if _improves_on(each, chosen) or _improves_on(chosen, each))]
    if not members:
        raise InputError(_why_none([each for each in finished if isinstance(each, Obstacle)], max_size))
    front: list[Member] = []
    for member in sorted(members, key=lambda each: (each.equation.size, each.description_length)):
        if not front or _improves_on(member, front[-1]):
            front.append(member)
    return front, chosen or min(front, key=lambda member: member.description_length)


def _why_none(obstacles: list[Obstacle], max_size: float) -> str:
    """Call a requirement a constraint only if the user set it."""
    larger, longer = f"raise {setting('max_size')}", f"search for longer with {setting('max_evaluations')}"
    if asked := Counter(each.words for each in obstacles if each.is_asked_for):
        words = asked.most_common(1)[0][0]
        return (
            f"No equation met every constraint. Most of those found were not {words}. Drop that, {larger}, or {longer}."
        )
    if own := Counter(each.words for each in obstacles if each != _TOO_LARGE):
        words = own.most_common(1)[0][0]
        return f"The search found no equation that it could show to be {words}. Try another {setting('seed')}, or {longer}."
    limit = f" of at most {max_size} nodes" if math.isfinite(max_size) else ""
    return f"The search found no usable equation{limit}. To find one, {larger}, or {longer}."


def _improves_on(member: Member, smaller: Member) -> bool:
    return member.equation.size > smaller.equation.size and member.error < smaller.error * (1 - _LEAST_GAIN)


def _finish(exact: Multigene, max_size: float) -> Member | Obstacle:
    """A member of the front, or the requirement that the model fails."""
    problem = exact.design.problem
    constraints, tests = problem.constraints, problem.constraints.frame.outer
    model = rounded(exact, may_drop=not constraints.required)
    if not math.isfinite(model.loss):
        return Obstacle("finite")
    equation = model.equation()
    searched = equation if constraints.frame.inner is tests else problem.sample.equation(model.steps)
    if (searched if constraints.frame.known else equation).size > max_size:
        return _TOO_LARGE
    if problem.link.is_guarded and (rule := broken_rule(model, searched)):
        return Obstacle(rule)
    if obstacle := constraints.obstacle(equation, searched):
        return obstacle
    predicted = equation.run_steps(tests.values, len(tests))[tests.result.symbol]
    error = (log_error if problem.loss == "log" else rmse)(tests.y, predicted, tests.weights)
    # The luck of rounding should not decide the choice.
    return Member(equation, problem.link.name, error, description_length(model, min(model.loss, exact.loss)))
