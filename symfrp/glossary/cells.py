"""The evidence that a column's values give about its kind."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from symfrp.columns import as_number, is_category
from symfrp.glossary.kind import Kind

_MOST_LEVELS, _TESTS_A_LEVEL = 10, 4
"""A column with at most this many levels, and at least this many tests per level, is not a name or number of a test."""


@dataclass(frozen=True)
class Cells:
    """A column's values, or None for a header alone. Neither their order nor their unit changes the conclusions."""

    column: pd.Series | None
    unit: str

    def fit(self, kind: Kind) -> bool:
        """Return whether a column of this kind can hold these values."""
        if self.column is None or self._is_empty:
            return True
        if kind.is_distinct and (self._has_few_levels or not (self._is_text or self._are_whole)):
            return False
        if self._is_text:
            return kind.holds != "numbers"
        if kind.holds == "categories":
            return self._are_whole
        middle = np.array([self._middle])
        if kind.unit == "-" and not self.unit:
            return not all(kind.impossible(middle, unit)[0] for unit in ("-", "%"))
        # Values that another unit would make possible keep the kind, and the audit asks about the unit.
        return not kind.impossible(middle, self.unit)[0] or bool(kind.units_that_fit(middle, self.unit))

    def are_usual(self, kind: Kind) -> bool:
        """Return whether the values are in the kind's usual range."""
        return self.column is None or self._is_text or kind.is_usual(self._middle, self.unit)

    @cached_property
    def _is_empty(self) -> bool:
        return self.column is not None and bool(pd.isna(self.column.array).all())

    @cached_property
    def _is_text(self) -> bool:
        return self.column is not None and is_category(self.column)

    @cached_property
    def _has_few_levels(self) -> bool:
        assert self.column is not None
        return 1 < self.column.nunique() <= min(_MOST_LEVELS, self.column.count() / _TESTS_A_LEVEL)

    @cached_property
    def _numbers(self) -> np.ndarray:
        assert self.column is not None
        cells = self.column.dropna()
        numbers = cells.to_numpy(dtype=float) if cells.dtype.kind in "iuf" else cells.map(as_number).to_numpy(float)
        return numbers[np.isfinite(numbers)]

    @property
    def _are_whole(self) -> bool:
        return bool((self._numbers == np.round(self._numbers)).all())

    @cached_property
    def _middle(self) -> float:
        """The median of the values that are not zero."""
        present = self._numbers[self._numbers != 0]
        return float(np.median(present)) if present.size else np.nan
