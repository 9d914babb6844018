"""A record, for a fit to some of the rows, of the inputs that are zero or negative in the other rows.

Without this, a fold whose training tests all have fibres takes the logarithm of the fibre content, and then predicts zero
for a held-out test that has none. Only the inputs of the other rows are used, and never their results.
"""

import numpy as np
import pandas as pd

from symfrp.columns import is_category, numbers_in

_LEAST = "least_in_whole_table"
"""The key in a table's `attrs`: by header, the least value of each input that is not always positive."""


def training_inputs(inputs: pd.DataFrame, train: np.ndarray) -> pd.DataFrame:
    """Take the training rows, with a record of the inputs that reach zero anywhere in the table."""
    numbers = {header: numbers_in(column) for header, column in inputs.items() if not is_category(column)}
    least = {header: float(np.nanmin(values)) for header, values in numbers.items() if (values <= 0).any()}
    rows = inputs[train]
    rows.attrs = {**inputs.attrs, _LEAST: least | inputs.attrs.get(_LEAST, {})}
    return rows


def least_to_allow_for(table: pd.DataFrame, header: str, low: float, high: float) -> float:
    """Return the least value of an input that a fit must be able to predict, from its range in the training rows.

    That is `low`, unless the input varies, and the whole table reaches zero or below it where these rows do not.
    """
    least = table.attrs.get(_LEAST, {}).get(header, low)
    return float(least if low < high and np.sign(least) < np.sign(low) else low)
