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
        inputs, roots = _with_ones(X), np.ones(len(y)) if sample_weight is None else np.sqrt(sample_weight)
        count = self.hidden * (inputs.shape[1] + 1) + 1
        weights = np.random.default_rng(self.random_state).normal(0, 1 / np.sqrt(inputs.shape[1]), count)

        def cost(trial: np.ndarray) -> float:
            residuals = roots * (y - self._forward(trial, inputs)[0])
            penalty = self.decay * trial @ trial
            return float(np.sum(residuals**2) + penalty)

        damping, least = 1.0, cost(weights)
        for _ in range(self.max_iter):
            predicted, units = self._forward(weights, inputs)
            pulls = (1 - units**2) * weights[-self.hidden - 1 : -1]
            jacobian = np.column_stack([(inputs[:, :, None] * pulls[:, None]).reshape(len(y), -1), _with_ones(units)])
            jacobian *= roots[:, None]
            curvature, slope = jacobian.T @ jacobian, jacobian.T @ (roots * (y - predicted)) - self.decay * weights
            while damping < 1e10:
                trial = weights + np.linalg.solve(curvature + (self.decay + damping) * np.eye(count), slope)
                if (lower := cost(trial)) < least:
                    weights, least, damping = trial, lower, max(damping / 10, 1e-9)
                    break
                damping *= 10
            else:
                break
        self.weights_ = weights
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the network's output for each row."""
        return self._forward(self.weights_, _with_ones(X))[0]

    def _forward(self, weights: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        units = np.tanh(inputs @ weights[: -self.hidden - 1].reshape(-1, self.hidden))
        return _with_ones(units) @ weights[-self.hidden - 1 :], units


def _with_ones(columns: np.ndarray) -> np.ndarray:
    return np.column_stack([columns, np.ones(len(columns))])
