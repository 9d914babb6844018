"""One hidden layer of tanh units, trained by Levenberg-Marquardt."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin


class LevenbergMarquardtNetwork(RegressorMixin, BaseEstimator):
    """A network that minimises the squared error plus `decay` times the squared weights. It expects standardised data."""

    def __init__(self, hidden: int = 8, decay: float = 0.1, max_iter: int = 80, random_state: int = 0) -> None:
        self.hidden = hidden
        self.decay = decay
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        """Minimise the squared error plus the weight decay, from seeded random weights."""
        inputs, roots = _by_input(X), np.ones(len(y)) if sample_weight is None else np.sqrt(sample_weight)
        count = self.hidden * (len(inputs) + 1) + 1
        weights = np.random.default_rng(self.random_state).normal(0, 1 / np.sqrt(len(inputs)), count)

        def assess(trial: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            """Return the cost of some weights, their weighted residuals, and the values of the hidden units."""
            predicted, units = self._forward(trial, inputs)
            residuals = roots * (y - predicted)
            return float(residuals @ residuals + self.decay * trial @ trial), residuals, units

        damping, (least, residuals, units) = 1.0, assess(weights)
        for _ in range(self.max_iter):
            jacobian = self._jacobian(weights, inputs, units, roots)
            curvature, slope = jacobian @ jacobian.T, jacobian @ residuals - self.decay * weights
            while damping < 1e10:
                trial = weights + np.linalg.solve(curvature + (self.decay + damping) * np.eye(count), slope)
                if (found := assess(trial))[0] < least:
                    weights, (least, residuals, units), damping = trial, found, max(damping / 10, 1e-9)
                    break
                damping *= 10
            else:
                break
        self.weights_ = weights
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the network's output for each row."""
        return self._forward(self.weights_, _by_input(X))[0]

    def _forward(self, weights: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        units = np.tanh(weights[: -self.hidden - 1].reshape(-1, self.hidden).T @ inputs)
        return weights[-self.hidden - 1 : -1] @ units + weights[-1], units

    def _jacobian(self, weights: np.ndarray, inputs: np.ndarray, units: np.ndarray, roots: np.ndarray) -> np.ndarray:
        """Return the derivatives of the weighted predictions, with a row for each weight."""
        pulls = (1 - units**2) * weights[-self.hidden - 1 : -1, None] * roots
        return np.vstack([(inputs[:, None] * pulls).reshape(-1, len(roots)), units * roots, roots])


def _by_input(X: np.ndarray) -> np.ndarray:
    """Return a row for each input, and a row of ones. Long rows are faster to multiply than long columns."""
    return np.ascontiguousarray(np.vstack([np.transpose(X), np.ones(len(X))]))
