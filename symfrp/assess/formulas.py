"""A given formula as a model, so that it is scored exactly as fitted models are."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from symfrp.equation import Equation
from symfrp.fitting.scores import is_invalid


class Formula(RegressorMixin, BaseEstimator):
    """With `remove_bias`, it is multiplied by the geometric mean of test over prediction on the training rows."""

    def __init__(self, equation: Equation, remove_bias: bool = False) -> None:
        self.equation = equation
        self.remove_bias = remove_bias

    def fit(self, X: Any, y: Any) -> Self:
        """Learn nothing, or with `remove_bias`, the geometric mean of test over prediction."""
        self.bias_ = 1.0
        if self.remove_bias:
            predicted = self.equation.predict(X)
            if (valid := ~is_invalid(predicted)).any():
                self.bias_ = float(np.exp(np.mean(np.log(np.asarray(y)[valid] / predicted[valid]))))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The formula's values, times the bias that was learnt."""
        return self.bias_ * self.equation.predict(X)
