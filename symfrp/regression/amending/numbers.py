"""The changes that add nothing to a clause: another round value for a number, or a cap dropped."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from symfrp.algebra.expression import Call, Expr, Name, names_in
from symfrp.algebra.naming import safe_symbol
from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Parameter, Step
from symfrp.fitting.coefficient import movable_constants
from symfrp.fitting.constants import Constant, rewritten
from symfrp.fitting.products import Path, part_at
from symfrp.fitting.round_numbers import round_values
from symfrp.regression.amending.changes import COSTS, DroppedCap, NewValue, Options
from symfrp.regression.amending.points import Points

_FURTHEST = 4.0
"""A number may be multiplied or divided by this much."""


def new_values(points: Points) -> Iterator[Options]:
    """Yield the round values of each number that may move."""
    clause = points.clause
    symbol = safe_symbol("number", points.values)
    for constant in movable_constants(clause):
        size, sign = abs(constant.value), np.sign(constant.value)
        values = [float(sign * each) for each in round_values(size / _FURTHEST, size * _FURTHEST) if each != size]
        yield Options(
            sort="cap" if _is_a_cap(clause, constant) else "constant",
            place=(constant.step, constant.path),
            changes=[NewValue(constant, each) for each in values],
            effects=points.effects_with(_as_parameter(clause, constant, symbol), symbol, values),
            costs=(np.log(np.array(values) / constant.value) / COSTS.usual_move) ** 2,
        )


def dropped_caps(points: Points) -> Iterator[Options]:
    """Yield each operand of a min or a max that only limits another. The clause must keep all its inputs without it."""
    clause = points.clause
    for place, step in enumerate(clause.steps):
        if not isinstance(step, Step) or step.symbol in clause.converting_symbols:
            continue
        for path, cap in _caps_in(step.formula):
            for operand in (each for each in range(len(cap.args)) if _is_a_limit(cap, each, points)):
                change = DroppedCap(place, path, operand)
                without = change.made_to(clause)
                if all(each.symbol in without.needed_symbols for each in clause.inputs):
                    effects = points.effect_of(without)[None]
                    yield Options("cap", (place, (*path, operand), "dropped"), [change], effects, np.zeros(1))


def _is_a_limit(cap: Call, operand: int, points: Points) -> bool:
    """Return whether the operand is a limit: a number beside a formula, or a formula that governs in under half the tests."""
    if not any(names_in(each) for place, each in enumerate(cap.args) if place != operand):
        return False
    if not names_in(cap.args[operand]):
        return True
    governs = evaluate(cap.args[operand], points.values) == evaluate(cap, points.values)
    return bool(governs[: points.n_tests].mean() < 0.5)


def _caps_in(formula: Expr, path: Path = ()) -> Iterator[tuple[Path, Call]]:
    if isinstance(formula, Call):
        if formula.operator in ("min", "max"):
            yield path, formula
        for place, operand in enumerate(formula.args):
            yield from _caps_in(operand, (*path, place))


def _is_a_cap(clause: Equation, constant: Constant) -> bool:
    step = clause.steps[constant.step]
    assert isinstance(step, Step)
    around = part_at(step.formula, constant.path[:-1])
    return isinstance(around, Call) and around.operator in ("min", "max")


def _as_parameter(clause: Equation, constant: Constant, symbol: str) -> Equation:
    steps = list(clause.steps)
    step = steps[constant.step]
    assert isinstance(step, Step)
    steps[constant.step] = replace(step, formula=rewritten(step.formula, constant.path, lambda _: Name(symbol)))
    parameters = (*clause.parameters, Parameter(symbol=symbol, value=constant.value))
    return replace(clause, steps=tuple(steps), parameters=parameters)
