"""The user's weight for each test. A weight changes the fits, and never a score or a safety margin."""

import numpy as np
import pandas as pd

from symfrp.columns import numbers_in, row_labels
from symfrp.data.history import history_of, row_ranges, rows_for_option
from symfrp.errors import InputError, listed, setting


def weights_in(table: pd.DataFrame) -> np.ndarray | None:
    """Return each row's weight, or None if no column gives weights."""
    header = history_of(table).weight
    if header is None:
        return None
    weights = numbers_in(table[header])
    if (wrong := ~(weights > 0)).any():
        rows = row_labels(table[wrong])
        raise InputError(
            f'"{header}" gives the weights, so every test needs a number above zero, but row {listed(row_ranges(rows))} '
            f"has none. Type 1 for full weight, or add {setting('exclude_rows', rows_for_option(rows))} to leave them out."
        )
    return weights
