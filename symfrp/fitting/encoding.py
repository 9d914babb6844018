"""A table as a matrix of numbers, for models that cannot take categories or empty cells."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import OneHotEncoder, StandardScaler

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
            self._fit_numbers(X)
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
            blocks.append((self._filled_and_logged(self._numbers(X)) - self.centres_) / self.spreads_)
        if self.categories_:
            blocks.append(self.one_hot_.transform(self._levels(X)))
        return np.hstack(blocks)

    def _fit_numbers(self, table: pd.DataFrame) -> None:
        numbers = self._numbers(table)
        is_known = ~np.isnan(numbers)
        self.means_ = np.nansum(numbers, axis=0) / np.maximum(is_known.sum(axis=0), 1)  # 0 for an empty column
        ends = zip(self.numeric_, np.fmin.reduce(numbers), np.fmax.reduce(numbers), strict=True)
        least = np.array([least_to_allow_for(table, *each) for each in ends])
        self.floors_ = np.where((least > 0) & self.log, least / _BELOW_LEAST, np.nan)
        """The value at which each column is clipped before its logarithm is taken; NaN if none is taken."""
        self.centres_, self.spreads_ = np.zeros(len(least)), np.ones(len(least))
        if self.scale:
            scaler = StandardScaler().fit(self._filled_and_logged(numbers))
            self.centres_, self.spreads_ = scaler.mean_, scaler.scale_

    def _filled_and_logged(self, numbers: np.ndarray) -> np.ndarray:
        values, is_logged = np.where(np.isnan(numbers), self.means_, numbers), ~np.isnan(self.floors_)
        values[:, is_logged] = np.log(np.maximum(values[:, is_logged], self.floors_[is_logged]))
        return values

    def _numbers(self, table: pd.DataFrame) -> np.ndarray:
        return np.column_stack([numbers_in(table[header]) for header in self.numeric_])

    def _levels(self, table: pd.DataFrame) -> np.ndarray:
        return np.column_stack([levels_in(table[header]) for header in self.categories_])
