"""Layers 2 and 3: the rules' firing strengths, normalised in log space so that they never all underflow to zero."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symfrp.anfis.memberships import TINY, Shape

FAINTEST = 1e-30
FALLBACK_LEVEL, FALLBACK_SHARPNESS = -70.0, 300.0
"""If the sets have edges, a rule whose strength is below FAINTEST takes the log strength
FALLBACK_LEVEL - FALLBACK_SHARPNESS * (mean squared distance from its centre, in ranges),
so that the nearest rule governs a gap.
"""

# Limits on training. The first three are shares of an input's range.
_OVERHANG = 0.25
_NARROWEST, _WIDEST = 1 / 40, 4.0
_EXPONENTS = (0.6, 8.0)


@dataclass(frozen=True)
class Premises:
    """Which fuzzy sets the rules use. The sets themselves are arrays of (batch, input, set, parameter)."""

    shape: Shape
    rule_sets: np.ndarray
    """For each rule, the set that it takes for each input."""
    ranges: np.ndarray
    """Each input's least and greatest value."""
    exponent: float | None
    """The bell's exponent; None to learn it."""

    @property
    def n_rules(self) -> int:
        """The number of rules."""
        return len(self.rule_sets)

    @property
    def spans(self) -> np.ndarray:
        """The width of each input's range."""
        return self.ranges[:, 1] - self.ranges[:, 0]

    @cached_property
    def _incidence(self) -> np.ndarray:
        return np.eye(self.rule_sets.max() + 1)[self.rule_sets].reshape(self.n_rules, -1)

    def make_sets(self, centres: np.ndarray, half_widths: np.ndarray) -> np.ndarray:
        """Return sets that fall to one half at `half_widths` from their centres. Both are (..., input, set)."""
        sizes = half_widths[..., None] * np.array(self.shape.start)
        if self.shape.has_exponent:
            sizes[..., -1] = self.exponent or self.shape.start[-1]
        return np.clip(np.concatenate([centres[..., None], np.log(sizes + TINY)], axis=-1), *self.bounds)

    @cached_property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The bounds for training. A set stays near the tests, and becomes neither too narrow nor too wide."""
        spans, start = self.spans[:, None], np.array(self.shape.start)
        low = np.column_stack([self.ranges[:, :1] - _OVERHANG * spans, np.log(_NARROWEST * spans * start)])
        high = np.column_stack([self.ranges[:, 1:] + _OVERHANG * spans, np.log(_WIDEST * spans * start)])
        if self.shape.has_exponent:
            low[:, -1], high[:, -1] = np.log(_EXPONENTS if self.exponent is None else (self.exponent,) * 2)
        n_sets = self.rule_sets.max() + 1
        return np.repeat(low[:, None], n_sets, axis=1), np.repeat(high[:, None], n_sets, axis=1)

    def strengths(self, sets: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """Return the normalised strengths as (batch, rule, row), from inputs as (input, row)."""
        offsets, sizes = _unpack(sets, inputs)
        logs = self._over_rules(self.shape.log_grade(offsets, *sizes))
        if self.shape.has_edges:
            fallback = FALLBACK_LEVEL - FALLBACK_SHARPNESS * self._over_rules(offsets**2 * self._nearness)
            logs = np.where(logs > np.log(FAINTEST), logs, fallback)
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def backpropagate(self, sets: np.ndarray, inputs: np.ndarray, by_rule: np.ndarray) -> np.ndarray:
        """Return a cost's gradient with respect to the sets, from its gradient with respect to the log strengths."""
        offsets, sizes = _unpack(sets, inputs)
        through_fallback = np.zeros(1)
        if self.shape.has_edges:
            fires = self._over_rules(self.shape.log_grade(offsets, *sizes)) > np.log(FAINTEST)
            idle = (self._incidence.T @ (by_rule * ~fires)).reshape(offsets.shape)
            through_fallback = 2 * FALLBACK_SHARPNESS * (idle * offsets * self._nearness).sum(-1)
            by_rule = by_rule * fires
        by_set = (self._incidence.T @ by_rule).reshape(offsets.shape)
        gradient = np.stack([np.vecdot(by_set, each) for each in self.shape.gradient(offsets, *sizes)], axis=-1)
        gradient[..., 0] += through_fallback
        return gradient

    @cached_property
    def _nearness(self) -> np.ndarray:
        return 1 / (len(self.spans) * self.spans[:, None, None] ** 2)

    def _over_rules(self, by_set: np.ndarray) -> np.ndarray:
        return self._incidence @ by_set.reshape(len(by_set), -1, by_set.shape[-1])


def _unpack(sets: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return each input minus each centre, and the sizes of the sets."""
    offsets = inputs[:, None, :] - sets[..., :1]
    sizes = [np.exp(sets[..., k : k + 1]) for k in range(1, sets.shape[-1])]
    return offsets, sizes
