"""Layers 4 and 5: the consequents, solved by least squares, and the cost that every optimiser lowers.

The output is one global law, plus the categories' effects, plus each rule's departure from that law, weighted by its
strength. The departures are regularised, so each rule is shrunk towards the global law. The coefficients are
stored in that order.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from symfrp.anfis.premises import Premises
from symfrp.anfis.scaled_tests import ScaledTests

LEAST_RIDGE = 1e-10
"""The smallest ridge. It keeps the system solvable with no regularisation, even with repeated columns or few rows."""

_MOST_SLOPE_RIDGE = 1.0
_MOST_LEVEL_RIDGE = 10.0
_RIDGE_RATIO = 10
"""Up to the limits above, the ridge is divided by this for the global slopes, and multiplied by it for a level."""
_BATCH_NUMBERS = 2_000_000


@dataclass(frozen=True)
class Network:
    """A rule structure on some tests. Its methods take a batch of fuzzy sets, to score a population at once."""

    premises: Premises
    tests: ScaledTests
    is_linear: bool
    regularization: float

    def on(self, tests: ScaledTests) -> "Network":
        """Return the same network on other tests."""
        return replace(self, tests=tests)

    @property
    def terms(self) -> np.ndarray:
        """The terms that a consequent's coefficients multiply, as (term, row)."""
        return self.tests.augmented if self.is_linear else self.tests.augmented[:1]

    @property
    def n_shared(self) -> int:
        """The number of coefficients that all rules share: those of the global law and of the levels."""
        return len(self.terms) + len(self.tests.levels)

    @cached_property
    def ridges(self) -> np.ndarray:
        """The penalty on the square of each coefficient."""
        least = LEAST_RIDGE * self.tests.effects.count
        slopes = min(self.regularization / _RIDGE_RATIO, _MOST_SLOPE_RIDGE)
        levels = min(self.regularization * _RIDGE_RATIO, _MOST_LEVEL_RIDGE)
        n_terms = len(self.terms)
        counts = [1, n_terms - 1, len(self.tests.levels), self.premises.n_rules * n_terms]
        return least + np.repeat([0.0, slopes, levels, self.regularization], counts)

    def design(self, strengths: np.ndarray) -> np.ndarray:
        """Return the design columns, with the target last, as (batch, column, row)."""
        terms, n_shared = self.terms, self.n_shared
        columns = np.empty((len(strengths), len(self.ridges) + 1, len(self.tests)))
        columns[:, : len(terms)], columns[:, len(terms) : n_shared] = terms, self.tests.levels
        for rule in range(self.premises.n_rules):
            start = n_shared + rule * len(terms)
            np.multiply(strengths[:, rule, None], terms, out=columns[:, start : start + len(terms)])
        columns[:, -1] = self.tests.target
        return columns

    def products(self, strengths: np.ndarray) -> np.ndarray:
        """Return the inner products of the design's columns, after study effects."""
        return self.tests.effects.products(self.design(strengths))

    def solve(self, products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the coefficients and the cost of each member of a batch."""
        moments = products[:, :-1, -1]
        coefficients = np.linalg.solve(products[:, :-1, :-1] + np.diag(self.ridges), moments[..., None])[..., 0]
        squares = np.maximum(products[:, -1, -1] - np.vecdot(coefficients, moments), 0)
        return coefficients, squares / self.tests.effects.count

    def strengths(self, sets: np.ndarray) -> np.ndarray:
        """Return the rules' normalised firing strengths, as (batch, rule, row)."""
        return self.premises.strengths(sets, self.tests.inputs)

    def consequents(self, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the best coefficients for each array of sets in a batch, and their costs."""
        solved = [self.solve(self.products(self.strengths(sets[part]))) for part in self._batches(len(sets))]
        return np.concatenate([each for each, _ in solved]), np.concatenate([cost for _, cost in solved])

    def residuals(self, strengths: np.ndarray, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the residuals as (batch, row), and each rule's departure from the global law as (batch, rule, row)."""
        n_terms = len(self.terms)
        departures = coefficients[:, self.n_shared :].reshape(len(coefficients), -1, n_terms) @ self.terms
        shared = coefficients[:, :n_terms] @ self.terms + coefficients[:, n_terms : self.n_shared] @ self.tests.levels
        return self.tests.target - shared - (strengths * departures).sum(axis=1), departures

    def squared_errors(self, sets: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """Return the sum of squared residuals, after study effects, of each member of a batch."""
        parts = [self.residuals(self.strengths(sets[part]), coefficients[part])[0] for part in self._batches(len(sets))]
        return (self.tests.effects.whiten(np.concatenate(parts).T) ** 2).sum(axis=0)

    def costs(self, sets: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """Return the mean squared residual plus the ridge penalty, for each member of a batch."""
        return (self.squared_errors(sets, coefficients) + coefficients**2 @ self.ridges) / self.tests.effects.count

    def gradient(self, sets: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """Return the best coefficients, the cost and the cost's gradient for one array of sets.

        The coefficients minimise the cost, so their own change adds nothing to the gradient.
        """
        strengths, effects = self.strengths(sets[None]), self.tests.effects
        coefficients, cost = self.solve(self.products(strengths))
        residuals, departures = self.residuals(strengths, coefficients)
        in_output = -2 * effects.precision_times(residuals[0]) / effects.count
        mean_departure = (strengths * departures).sum(axis=1, keepdims=True)
        in_log_strengths = in_output * strengths * (departures - mean_departure)
        in_sets = self.premises.backpropagate(sets[None], self.tests.inputs, in_log_strengths)
        return coefficients[0], float(cost[0]), in_sets[0]

    def _batches(self, count: int) -> list[slice]:
        width = max(len(self.ridges), self.premises.bounds[0].size)
        size = max(_BATCH_NUMBERS // (width * max(len(self.tests), width)), 1)
        return [slice(start, start + size) for start in range(0, count, size)]
