"""A table as a matrix of numbers, for models that cannot take categories or empty cells."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from symfrp.columns import is_category, levels_in, numbers_in, require_columns
from symfrp.fitting.zeros import least_to_allow_for

_BELOW_LEAST = 1000
"""Before its logarithm is taken, a new value is clipped below at the least training value divided by this."""


class Encoder(TransformerMixin, BaseEstimator):
    """An encoder with one column per level, and the training mean for an empty cell. A new level is all zeros.

    `log` takes the logarithm of each column that is positive throughout, and `scale` standardises the numeric columns.
    """

    def __init__(self, log: bool = False, scale: bool = False) -> None:
        self.log = log
        self.scale = scale

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Learn each category's levels, and each numeric column's mean and spread."""
        levels = {header: sorted(filter(None, set(levels_in(X[header])))) for header in X if is_category(X[header])}
        self.headers_ = list(X.columns)
        self.numeric_ = [header for header in X if header not in levels]
        self.categories_ = [header for header in levels if levels[header]]
        if self.numeric_:
            numbers = self._numbers(X)
            ends = zip(self.numeric_, pd.DataFrame(numbers).min(), pd.DataFrame(numbers).max(), strict=True)
            least = np.array([least_to_allow_for(X, *each) for each in ends])
            floors = np.where((least > 0) & self.log, least / _BELOW_LEAST, np.nan)
            self.number_steps_ = make_pipeline(
                SimpleImputer(strategy="mean", keep_empty_features=True),
                FunctionTransformer(_logarithms, kw_args={"floors": floors}),
                StandardScaler(with_mean=self.scale, with_std=self.scale),
            ).fit(numbers)
        if self.categories_:
            known = [levels[header] for header in self.categories_]
            one_hot = OneHotEncoder(categories=known, handle_unknown="ignore", sparse_output=False)
            self.one_hot_ = one_hot.fit(self._levels(X))
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        """Return the numeric columns in their order, and then each category's levels."""
        require_columns(X, map(str, self.headers_))
        blocks = [np.empty((len(X), 0))]
        if self.numeric_:
            blocks.append(self.number_steps_.transform(self._numbers(X)))
        if self.categories_:
            blocks.append(self.one_hot_.transform(self._levels(X)))
        return np.hstack(blocks)

    def _numbers(self, table: pd.DataFrame) -> np.ndarray:
        return np.column_stack([numbers_in(table[header]) for header in self.numeric_])

    def _levels(self, table: pd.DataFrame) -> np.ndarray:
        return np.column_stack([levels_in(table[header]) for header in self.categories_])


def _logarithms(numbers: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """Take the logarithm of each column, clipped below at its `floors` value; a column for which that is NaN is kept."""
    logged = ~np.isnan(floors)
    values = np.array(numbers)
    values[:, logged] = np.log(np.maximum(values[:, logged], floors[logged]))
    return values
