"""Distinguishing a column of codes, such as a surface of 1, 2 or 3, from a quantity that takes few values."""

from typing import Literal

import numpy as np
import pandas as pd

from symfrp.columns import UNITS, split_header
from symfrp.glossary import column_kind, has_short_symbol, kinds_of

Reading = Literal["quantity", "category", "in doubt"]

_MOST_CODES = 12


def read_whole_numbers(column: pd.Series) -> Reading:
    """Classify a column of numbers by its kind and its values. A unit, in its header or given, makes it a quantity."""
    header, values = str(column.name), np.unique(column.dropna())
    kind = column_kind(column, header)
    by_kind: Reading = "category" if kind.holds == "categories" else "quantity"
    if kind.is_known and header in kinds_of(column).stated:
        return by_kind
    has_unit = header in column.attrs.get(UNITS, {}) or split_header(header)[1] not in ("", "-")
    if has_unit or not 1 < len(values) <= _MOST_CODES or (values != np.round(values)).any():
        return "quantity"
    if kind.is_known:
        return by_kind
    # Between two values, a power and a factor are the same fit.
    return "quantity" if has_short_symbol(header) or len(values) == 2 or not _are_numbered(values) else "in doubt"


def _are_numbered(values: np.ndarray) -> bool:
    """Return whether the values look like codes: 1, 2, 3, or 0, 10, 20, or 101, 102, 103, perhaps with gaps."""
    step = next(step for step in (100, 10, 1) if not (values % step).any())
    counts = values / step
    starts_a_series = counts[0] % 10 <= 1
    has_few_gaps = np.ptp(counts) < 2 * len(values)
    return bool(starts_a_series and has_few_gaps)
