"""How far an equation's result jumps where a conditional changes from one branch to the other."""

import numpy as np

from symfrp.algebra.expression import Call, Expr, Name, walk
from symfrp.equation.boxes import Points, Region
from symfrp.equation.model import Equation
from symfrp.equation.parts import Step

_SAMPLES, _MOST_CROSSINGS = 2_000, 100
_HALVINGS = 45


def conditions_of(equation: Equation) -> list[Expr]:
    """List the condition of each conditional, in written order."""
    nodes = (node for step in equation.steps if isinstance(step, Step) for node in walk(step.formula))
    return [node.args[0] for node in nodes if isinstance(node, Call) and node.operator == "if"]


def largest_jump(equation: Equation, condition: Expr) -> float:
    """Return the largest relative jump found where the condition changes, inside the range and scope; 0 for none.

    The search bisects between sampled points on either side. It can show a jump but cannot prove that there is none.
    """
    region = Region(equation)
    if not region.whole:
        return 0.0
    first = region.sample([region.whole], _SAMPLES)
    second = {symbol: column if symbol in region.levels else np.roll(column, 1) for symbol, column in first.items()}
    sides = region.values_at(first, condition)[0]
    crossing = np.flatnonzero(np.abs(sides - region.values_at(second, condition)[0]) == 1)[:_MOST_CROSSINGS]
    if not len(crossing):
        return 0.0
    near, far = ({symbol: column[crossing] for symbol, column in each.items()} for each in (first, second))
    for _ in range(_HALVINGS):
        middle = {symbol: (near[symbol] + far[symbol]) / 2 for symbol in near}
        is_near = region.values_at(middle, condition)[0] == sides[crossing]
        near, far = _chosen(is_near, middle, near), _chosen(is_near, far, middle)
    (before, was_in), (after, is_in) = (region.values_at(each, Name(equation.result.symbol)) for each in (near, far))
    jumps = np.abs(after - before) / (np.maximum(np.abs(before), np.abs(after)) + 1e-300)
    return float(np.max(jumps, where=was_in & is_in & np.isfinite(jumps), initial=0.0))


def _chosen(mask: np.ndarray, where_true: Points, where_false: Points) -> Points:
    return {symbol: np.where(mask, where_true[symbol], where_false[symbol]) for symbol in where_true}
