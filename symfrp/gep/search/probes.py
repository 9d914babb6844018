"""Probe points: lines through the valid range along which the search tests a trend, far more cheaply than a proof."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from symfrp.algebra.operators import evaluate
from symfrp.equation import Variable
from symfrp.equation.defined import followers
from symfrp.fitting.frames import Frame

_LINES_A_TREND = 3
"""One with the other inputs low, one with them high, and one with them mixed."""
_POINTS_A_LINE = 10


class Probes(NamedTuple):
    """Lines through the valid range, each along one constrained input."""

    values: Mapping[str, np.ndarray]
    form: np.ndarray
    """The known part of the equation at each point."""
    signs: np.ndarray
    """The way the result must move from the point before; 0 at the start of a line."""


def make_probes(frame: Frame, trends: Mapping[Variable, int]) -> Probes:
    """The same points every time, in the variables that the search sees."""
    sample = frame.outer
    rng = np.random.default_rng(0)
    n_lines = len(trends) * _LINES_A_TREND
    values = {}
    for variable in sample.variables:
        tested = np.unique(sample.values[variable.symbol])
        picks = [(0, -1, rng.integers(len(tested)))[line % _LINES_A_TREND] for line in range(n_lines)]
        values[variable.symbol] = np.repeat(tested[np.array(picks, dtype=int)], _POINTS_A_LINE)

    signs = np.repeat(np.array(list(trends.values()), dtype=float), _LINES_A_TREND * _POINTS_A_LINE)
    for line in range(n_lines):
        trend, repeat = divmod(line, _LINES_A_TREND)
        moved = list(trends)[trend]
        points = slice(line * _POINTS_A_LINE, (line + 1) * _POINTS_A_LINE)
        tested = np.unique(sample.values[moved.symbol])
        values[moved.symbol][points] = np.quantile(tested, np.linspace(0, 1, _POINTS_A_LINE))
        signs[points.start] = 0.0
        _move_followers(frame, moved, values, points, share=(repeat + 1) / (_LINES_A_TREND + 1))
    return Probes(*frame.transform(values, len(signs)), signs)


def _move_followers(frame: Frame, moved: Variable, values: dict[str, np.ndarray], points: slice, share: float) -> None:
    """Along a line, inputs defined from the moved one move too. Their other columns stay at this share of their range."""
    others = followers(frame.outer.variables, moved)
    known: dict[str, Any] = {symbol: column[points] for symbol, column in values.items()}
    for held in others.held:
        low, high = held.range
        known[held.symbol] = low + share * (high - low)
    for step in others.steps:
        found = evaluate(step.formula, known)
        known[step.symbol] = values[step.symbol][points] = np.where(np.isnan(found), known[step.symbol], found)
