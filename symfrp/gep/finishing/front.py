"""Printed equations: each candidate rounded and proved, and the front that they form."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from symfrp.algebra.expression import Call, walk
from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Step, Variable
from symfrp.errors import setting
from symfrp.fitting.scores import log_error, rmse
from symfrp.gep.finishing.candidates import Candidate
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.pruning import pruned
from symfrp.gep.finishing.rounding import rounded
from symfrp.gep.kernels.grammar import LARGEST_EXPONENT
from symfrp.gep.search.constraints import Obstacle

TOLERANCE, _CLOSE_TOLERANCE = 0.005, 0.00005
"""The share by which rounding may raise the error: normally, and where the normal rounding fails a proof."""
_LEAST_GAIN = 1e-4
"""A larger equation joins the front only if it lowers the error by this share."""
_TOO_LARGE = Obstacle("short enough")


@dataclass(frozen=True, eq=False)
class FrontEquation:
    """One printed equation."""

    equation: Equation
    link: str
    error: float
    """The error of the printed equation, on the tests that it was fitted to."""
    reversals: frozenset[Variable]
    """The inputs whose trend should be monotonic, and is not proved to be."""
    source: Candidate
    """The candidate, with only the terms that are printed."""


def finish(candidate: Candidate, max_size: float) -> FrontEquation | Obstacle:
    """Prune, round and prove a candidate. Return the printed equation, or the requirement that it fails."""
    exact = pruned(candidate.model())
    source = candidate._replace(parts=(exact.design.terms, exact.design.categories, exact.design.mechanisms))
    usual = _printed(exact, TOLERANCE, source, max_size)
    if usual == _TOO_LARGE or (isinstance(usual, FrontEquation) and not usual.reversals):
        return usual
    # Rounding may have carried a trend past the point where it turns.
    closer = _printed(exact, _CLOSE_TOLERANCE, source, max_size)
    is_better = isinstance(closer, FrontEquation) and (
        isinstance(usual, Obstacle) or closer.reversals < usual.reversals
    )
    return closer if is_better else usual


def _printed(exact: Multigene, tolerance: float, source: Candidate, max_size: float) -> FrontEquation | Obstacle:
    problem = exact.design.problem
    constraints, tests = problem.constraints, problem.constraints.frame.outer
    model = rounded(exact, tolerance, may_drop=not constraints.required)
    if not math.isfinite(model.loss):
        return Obstacle("finite")
    equation = model.equation()
    searched = equation if constraints.frame.inner is tests else problem.sample.equation(model.steps)
    if problem.link.is_guarded and max(map(abs, _exponents(model, searched)), default=0.0) > LARGEST_EXPONENT:
        return Obstacle(f"free of exponents beyond {LARGEST_EXPONENT}")
    if (searched if constraints.frame.known else equation).size > max_size:
        return _TOO_LARGE
    if obstacle := constraints.obstacle(equation, searched):
        return obstacle
    predicted = equation.run_steps(tests.values, len(tests))[tests.result.symbol]
    error = (log_error if problem.loss == "log" else rmse)(tests.y, predicted, tests.weights)
    return FrontEquation(
        equation, problem.link.name, error, frozenset(constraints.reversals(equation, searched)), source
    )


def _exponents(model: Multigene, equation: Equation) -> list[float]:
    """Return the fitted exponents.

    Those of a clause's mechanisms are omitted: they follow from the units, and may be larger, as in L^4.
    """
    if model.design.problem.link.is_clause:
        return [model.printed(column) for column, term in enumerate(model.design.terms, 1) if term.role == "power"]
    formulas = [*(step.formula for step in equation.steps if isinstance(step, Step)), *equation.compact_steps.values()]
    powers = [node for each in formulas for node in walk(each) if isinstance(node, Call) and node.operator == "pow"]
    return [float(evaluate(each.args[1], {})) for each in powers]


def front_around(chosen: FrontEquation, members: Iterable[FrontEquation]) -> list[FrontEquation]:
    """Return the front, smallest first. Each equation has a lower error than any smaller one.

    No equation on the front has a reversal that the chosen equation does not have.
    """
    fitting = (each for each in members if _improves_on(each, chosen) or _improves_on(chosen, each))
    front: list[FrontEquation] = []
    for member in sorted([chosen, *fitting], key=lambda each: (each.equation.size, each.source.length)):
        if member.reversals <= chosen.reversals and (not front or _improves_on(member, front[-1])):
            front.append(member)
    return front


def _improves_on(member: FrontEquation, smaller: FrontEquation) -> bool:
    return member.equation.size > smaller.equation.size and member.error < smaller.error * (1 - _LEAST_GAIN)


def why_none(obstacles: list[Obstacle], max_size: float) -> str:
    """Say why no equation was found. Call a requirement a constraint only if the user set it."""
    larger, longer = f"raise {setting('max_size')}", f"search for longer with {setting('max_evaluations')}"
    if asked := Counter(each.words for each in obstacles if each.is_asked_for):
        words = asked.most_common(1)[0][0]
        return (
            f"No equation met every constraint. Most of those found were not {words}. "
            f"Remove that constraint, {larger}, or {longer}."
        )
    if own := Counter(each.words for each in obstacles if each != _TOO_LARGE):
        words = own.most_common(1)[0][0]
        return f"The search found no equation that it could show to be {words}. Try another {setting('seed')}, or {longer}."
    limit = f" of at most {max_size} nodes" if math.isfinite(max_size) else ""
    return f"The search found no usable equation{limit}. To find one, {larger}, or {longer}."
