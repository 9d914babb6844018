"""The front of printed equations, and the choice among them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from symfrp.algebra.expression import Name, Number, names_in, walk
from symfrp.equation import Equation
from symfrp.errors import InputError
from symfrp.fitting.scores import log_error, rmse
from symfrp.gep.multigene import Multigene
from symfrp.gep.rounding import rounded
from symfrp.gep.scoring import REPEAT_COST, SECOND_GUESS_COST

# Costs are in units of twice a log likelihood. A weight costs its Occam factor, so one that the tests leave uncertain
# stays, shrunk, and one that they pin near zero goes. A shape costs more: it is the luckiest of the many that were tried.
_DEAREST_WEIGHT = 6.0
_INPUT_CREDIT = 2.0
"""The user chose the inputs because they are likely to matter."""
_NODE_COST = 4.0
_LINK_COST = 6.0

_EXACT = 1e-9
_TOO_LARGE = "within max_size"


@dataclass(frozen=True)
class Member:
    equation: Equation
    link: str
    error: float
    """Of the printed equation, on the tests that it was fitted to."""
    description_length: float


def printed_front(models: Iterable[Multigene], max_size: float) -> list[Member]:
    """The models rounded and proved, smallest first, each with a lower error than any smaller one."""
    finished = [_finish(model, max_size) for model in models]
    if not (members := [each for each in finished if isinstance(each, Member)]):
        obstacles = Counter(each for each in finished if each != _TOO_LARGE) or Counter([_TOO_LARGE])
        raise InputError(
            f"No equation met every constraint. The one most in the way is that it be {obstacles.most_common(1)[0][0]}. "
            "Drop or loosen that, or allow a larger size."
        )
    front: list[Member] = []
    for member in sorted(members, key=lambda each: (each.equation.size, each.description_length)):
        if not front or (
            member.equation.size > front[-1].equation.size and member.error < front[-1].error * (1 - 1e-4)
        ):
            front.append(member)
    return front


def choose(front: Sequence[Member]) -> Member:
    return min(front, key=lambda member: member.description_length)


def _finish(exact: Multigene, max_size: float) -> Member | str:
    """A member of the front, or the requirement that the model fails."""
    problem = exact.design.problem
    constraints, tests = problem.constraints, problem.constraints.frame.outer
    model = rounded(exact, may_drop=not constraints.required)
    if not math.isfinite(model.loss):
        return "finite"
    equation = model.equation()
    if obstacle := constraints.obstacle(equation):
        return obstacle
    if equation.size - constraints.frame.given_size(equation) > max_size:
        return _TOO_LARGE
    predicted = equation.run_steps(tests.values, len(tests))[tests.result.symbol]
    error = (log_error if problem.loss == "log" else rmse)(tests.y, predicted, tests.weights)
    # The luck of rounding should not decide the choice.
    return Member(equation, problem.link, error, _description_length(model, min(model.loss, exact.loss)))


def _description_length(model: Multigene, loss: float) -> float:
    """The misfit, after study effects, plus the cost of everything that the equation says."""
    problem = model.design.problem
    terms = [term for column, term in enumerate(model.design.terms, start=1) if model.printed(column)]
    nodes = [node for term in terms for node in walk(term.formula)]
    names = [node.name for node in nodes if isinstance(node, Name)]
    levels = sum(len(each.levels) for each in model.design.categories)
    second_guesses = sum(
        problem.link == "product"
        and term.role == "multiple"
        and all(problem.wide_box[name][0] > 0 for name in names_in(term.formula))
        for term in terms
    )
    count = problem.effects.count
    plain_share = max(problem.evidence / count, 0.5)  # a plain factor is cheap to print, so more tests count for it
    occam = np.minimum(model.design.narrowing, _DEAREST_WEIGHT)
    weights = (
        np.maximum(occam[: len(model.design.terms)] - _INPUT_CREDIT, 0).sum() + occam[len(model.design.terms) :].sum()
    )
    cost = (
        plain_share * weights
        + SECOND_GUESS_COST * second_guesses
        + _NODE_COST * (len(nodes) - len(terms))
        + REPEAT_COST * (len(names) - len(set(names)))
        + _LINK_COST * (not problem.is_linear and bool(terms))
    )
    constants = len(terms) + levels + sum(isinstance(node, Number) for node in nodes)
    if constants > max(2 / 3 * (count - 1), 0):
        return math.inf  # so many constants could pass through any tests
    return float(2 * problem.evidence * np.log(max(loss, _EXACT)) + cost * count / (count - constants))
