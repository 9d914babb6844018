"""The trends that the search must keep, laid out as the arrays that the kernels read."""

from typing import Any

import numpy as np

from symfrp.algebra.operators import evaluate
from symfrp.equation import Variable
from symfrp.equation.defined import followers
from symfrp.fitting.sample import Sample
from symfrp.gep.kernels.arrays import N_TYPICAL_POINTS, TrendArrays
from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.search.constraints import Constraints
from symfrp.gep.search.vocabulary import Vocabulary

_N_MEMBERS = 64
"""The rates are measured on this many of the tests."""
_NUDGE = 1e-6


def trend_arrays(
    constraints: Constraints, vocabulary: Vocabulary, terminals: np.ndarray, wide_box: np.ndarray
) -> TrendArrays:
    """Lay out the trends for the kernels.

    `terminals` has a row of scaled test values for each terminal, and `wide_box` has their scaled ranges.
    """
    tests, directions = constraints.frame.outer, constraints.directions
    inputs = [each for each in tests.numeric if constraints.is_steady or each in directions]
    members = tests.take(np.linspace(0, len(tests) - 1, _N_MEMBERS).astype(int))
    moves = [(place, *move) for place, each in enumerate(inputs) for move in _moves(members, each)]
    rates = _rates(constraints, vocabulary, members, [pair for _, *pair in moves])
    terminal_rates = np.nan_to_num(np.ma.median(rates[:-1], axis=2).filled(0.0)).round(4)
    exponents = [[dict(product.powers).get(each, 0.0) for each in vocabulary.inputs] for product in vocabulary.products]
    n_inputs = len(vocabulary.inputs)
    return TrendArrays(
        points=_points(terminals, wide_box),
        terminal_rates=np.ascontiguousarray(terminal_rates),
        product_rates=np.array(exponents).reshape(len(exponents), n_inputs) @ terminal_rates[:n_inputs],
        form_slopes=np.column_stack([rates[-1].min(axis=1).filled(0.0), rates[-1].max(axis=1).filled(0.0)]),
        moved_inputs=np.array([place for place, *_ in moves], dtype=np.int64),
        directions=np.array([directions.get(each, 0) for each in inputs], dtype=float),
        reversal_costs=np.array([PRIOR.possible_reversal * (each in directions) for each in inputs], dtype=float),
    )


def _moves(members: Sample, moved: Variable) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Return the members before and after the input rises: alone, and with any inputs that are defined from it."""
    column = members.values[moved.symbol]
    before, after = dict(members.values), {**members.values, moved.symbol: column + _NUDGE * np.abs(column)}
    others = followers(members.variables, moved)
    if not others.steps:
        return [(before, after)]
    following = [known | {each.symbol: np.mean(each.range) for each in others.held} for known in (before, after)]
    for known in following:
        for step in others.steps:
            known[step.symbol] = evaluate(step.formula, known)
    return [(before, after), (following[0], following[1])]


def _rates(constraints: Constraints, vocabulary: Vocabulary, members: Sample, moves: list[Any]) -> np.ma.MaskedArray:
    """Return the rates of each terminal and then of the known form, with the shape (quantity, move, member).

    A rate is masked where the quantity is zero.
    """
    states = [state for move in moves for state in move] or [members.values] * 2
    stacked = {symbol: np.concatenate([each[symbol] for each in states]) for symbol in members.values}
    values, form = constraints.frame.transform(stacked, len(states) * len(members))
    quantities = np.array([*vocabulary.terminal_values(values).values(), form]).reshape(
        -1, len(states) // 2, 2, len(members)
    )
    before, after = quantities[:, : len(moves), 0], quantities[:, : len(moves), 1]
    with np.errstate(all="ignore"):
        rates = np.ma.masked_invalid((after - before) / np.abs(before) / _NUDGE)
    # An input that is zero did not move. Neither did one whose dependent input is held at the end of its range.
    return np.ma.masked_where((after == before) & (after != before).any(axis=2, keepdims=True), rates)


def _points(terminals: np.ndarray, wide_box: np.ndarray) -> np.ndarray:
    """Return values from the tests, and then the ends of the ranges, mixed so that most pairs reach all four corners."""
    places = np.arange(len(terminals))[:, None]
    shares = ((np.arange(N_TYPICAL_POINTS) + 5 * places) % N_TYPICAL_POINTS + 0.5) / N_TYPICAL_POINTS
    typical = np.take_along_axis(np.sort(terminals), (shares * terminals.shape[1]).astype(int), axis=1)
    is_high = np.bitwise_count(np.arange(8) & (places % 7 + 1)) % 2
    return np.hstack([typical, np.take_along_axis(wide_box, is_high.astype(int), axis=1)])
