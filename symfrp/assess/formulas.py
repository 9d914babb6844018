"""A given formula as a model, so that it is scored exactly as fitted models are."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from symfrp.equation import Equation


class Formula(RegressorMixin, BaseEstimator):
    """An equation that is used as it is written."""

    def __init__(self, equation: Equation) -> None:
        self.equation = equation

    def fit(self, X: Any, y: Any) -> Self:
        """Return the model unchanged, since there is nothing to fit."""
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Work out the formula for each row."""
        return self.equation.predict(X)
