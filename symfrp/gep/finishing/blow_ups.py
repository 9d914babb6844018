"""The rules against blowing up, on the printed equation. Tidying, the consensus and rounding all move its constants."""

from itertools import combinations

import numpy as np

from symfrp.algebra.expression import Call, names_in, walk
from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Step
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.kernels.blow_ups import LARGE_EXPONENT, MOST_CHANGE_BY_ABSENCE
from symfrp.gep.kernels.grammar import LARGEST_EXPONENT


def broken_rule(model: Multigene, searched: Equation) -> str | None:
    """What the part of an equation that was searched for fails to be; None if it keeps every rule."""
    if _greatest_exponent(searched) > LARGEST_EXPONENT:
        return f"free of exponents beyond {LARGEST_EXPONENT}"
    if _has_cancelling_powers(model):
        return "free of large powers that cancel"
    if not _survives_absences(model, searched):
        return "sound for a member that lacks a component"
    return None


def _greatest_exponent(equation: Equation) -> float:
    """As printed, and with like factors merged."""
    formulas = [*(step.formula for step in equation.steps if isinstance(step, Step)), *equation.compact_steps.values()]
    powers = [node for each in formulas for node in walk(each) if isinstance(node, Call) and node.operator == "pow"]
    return max((abs(float(evaluate(each.args[1], {}))) for each in powers), default=0.0)


def _has_cancelling_powers(model: Multigene) -> bool:
    design = model.design
    ratios = design.problem.vocabulary.ratios
    weighted = [(term, model.printed(column)) for column, term in enumerate(design.terms, start=1)]
    weighted += [(each.modifier, each.weight) for each in design.mechanisms.members if each.modifier]
    held_inputs = []
    for term, exponent in weighted:
        if term.role == "power" and abs(exponent) > LARGE_EXPONENT:
            names = names_in(term.formula)
            held_inputs.append(
                {*names, *(each for name in names if name in ratios for each in names_in(ratios[name].formula))}
            )
    return any(first & second for first, second in combinations(held_inputs, 2))


def _survives_absences(model: Multigene, equation: Equation) -> bool:
    problem = model.design.problem
    count = 1 + len(problem.vocabulary.optional)
    if count == 1:
        return True
    as_first_test = {symbol: np.repeat(column[:1], count) for symbol, column in problem.sample.values.items()}
    typical, *lacking = equation.run_steps(as_first_test | problem.vocabulary.absences, count)[equation.result.symbol]
    return bool((np.abs(np.log(np.array(lacking) / typical)) < np.log(MOST_CHANGE_BY_ABSENCE)).all())
