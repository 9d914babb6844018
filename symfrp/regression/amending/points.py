"""The points at which a change is evaluated: the tests, and members across their range for checking trends."""

import numpy as np
from scipy.stats import qmc

from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Lookup
from symfrp.equation.kinds import is_material_property
from symfrp.equation.wording import safe_side_of
from symfrp.fitting.ordering import column_order, row_order
from symfrp.fitting.sample import Sample

_TESTS_CHECKED, _OTHERS_CHECKED = 40, 100
_AT_AN_END = 0.25
"""The share of the other members that have an input at each end of its range."""
_NUDGE = 1e-6
"""The small rise in an input, as a share of its range."""
_FLAT = 1e-11
"""A smaller change in the logarithm of the result is rounding error."""

Values = dict[str, np.ndarray]


class Points:
    """The evaluation points: first the tests, then the members, then the members with each input raised a little."""

    def __init__(self, clause: Equation, sample: Sample) -> None:
        self.clause, self.n_tests = clause, len(sample)
        members = _members(clause, sample)
        groups = [dict(sample.values), members]
        groups += [members | {v.symbol: members[v.symbol] + _NUDGE * np.ptp(v.range)} for v in sample.numeric]
        self._inputs = {symbol: np.concatenate([each[symbol] for each in groups]) for symbol in members}
        self._count, self._n_inputs = len(next(iter(self._inputs.values()))), len(sample.numeric)
        self.values = clause.run_steps(self._inputs, self._count)
        """The values of every input, parameter and step of the clause."""
        self._logs = _logarithm(self.values[clause.result.symbol])

        slopes = self._slopes(self._logs)
        rises, falls = (slopes > _FLAT).any(axis=-1), (slopes < -_FLAT).any(axis=-1)
        is_resistance = safe_side_of(clause) == "lower"
        is_material = np.array([is_resistance and is_material_property(each) for each in sample.numeric], dtype=bool)
        self._may_fall, self._may_rise = falls | ~(rises | is_material), rises | ~falls
        self._may_turn = rises & falls

    def effect_of(self, changed: Equation) -> np.ndarray:
        """Return the change in the logarithm of the result, at every point."""
        return _logarithm(changed.run_steps(self._inputs, self._count)[changed.result.symbol]) - self._logs

    def effects_with(self, changed: Equation, symbol: str, numbers: list[float]) -> np.ndarray:
        """Return the effects as `effect_of` does, with a row for each of the `numbers` that parameter `symbol` is set to."""
        values = self.values | {symbol: np.array(numbers)[:, None]}
        moved = {symbol}
        for step in changed.steps:
            if not isinstance(step, Lookup) and not moved.isdisjoint(step.uses):
                values[step.symbol] = evaluate(step.formula, values)
                moved.add(step.symbol)
        results = np.broadcast_to(values[changed.result.symbol], (len(numbers), self._count))
        return _logarithm(results) - self._logs

    def keeps_the_trends(self, effects: np.ndarray) -> np.ndarray:
        """Return, for each row of effects, whether the result is still positive and has only the clause's trends.

        An input that is new to the clause may go either way, but not both. A stronger material may not weaken a member.
        """
        slopes = self._slopes(self._logs + effects)
        rises, falls = (slopes > _FLAT).any(axis=-1), (slopes < -_FLAT).any(axis=-1)
        is_kept = (self._may_rise | ~rises) & (self._may_fall | ~falls) & (self._may_turn | ~(rises & falls))
        return is_kept.all(axis=-1) & (np.isfinite(effects) | np.isnan(self._logs)).all(axis=-1)

    def _slopes(self, logs: np.ndarray) -> np.ndarray:
        """Return the changes in `logs` when each input rises, with the shape (..., input, member)."""
        n_members = (self._count - self.n_tests) // (1 + self._n_inputs)
        by_input = logs[..., self.n_tests :].reshape(*logs.shape[:-1], 1 + self._n_inputs, n_members)
        return by_input[..., 1:, :] - by_input[..., :1, :]


def _members(clause: Equation, sample: Sample) -> Values:
    """Return some of the tests, and other combinations of their values that lie in the clause's scope."""
    columns = [sample.values[each.symbol] for each in sample.variables]
    rows = row_order(columns, sample.y)[np.linspace(0, len(sample) - 1, _TESTS_CHECKED).astype(int)]
    spread = qmc.Halton(len(columns), scramble=False).random(_OTHERS_CHECKED)
    places = (np.clip((spread - _AT_AN_END) / (1 - 2 * _AT_AN_END), 0, 1) * (len(sample) - 1)).astype(int)
    members = {}
    for column, own in zip(column_order(columns, sample.y), places.T, strict=True):
        variable, in_order = sample.variables[column], np.sort(columns[column])
        if not variable.levels:  # the range may reach zero where these tests do not
            in_order[0] = variable.range[0]
        members[variable.symbol] = np.concatenate([columns[column][rows], in_order[own]])
    values = clause.run_steps(members, _TESTS_CHECKED + _OTHERS_CHECKED)
    is_valid = values[clause.result.symbol] > 0
    for condition in clause.checked_conditions:
        is_valid &= evaluate(condition, values) == 1
    return {symbol: column[is_valid] for symbol, column in members.items()}


def _logarithm(values: np.ndarray) -> np.ndarray:
    """Return the logarithm, or NaN where a value is not positive."""
    return np.log(np.where(values > 0, values, np.nan))
