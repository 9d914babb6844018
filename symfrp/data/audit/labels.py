"""Categories that only name ranges of a numeric input, as "small" and "large" do for a diameter."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.data.audit.rough_fit import columns_of, share_explained
from symfrp.data.audit.standard_form import sample_of

_MOST_OF, _NEARLY_ALL = 0.7, 0.95
"""Shares of a numeric input's variance that lie between the levels."""
_LEAST_SPAN = 1.48
"""An input whose extremes are less than this factor apart cannot represent the effect of a category."""
_OWN_EFFECT = 0.25
"""The share of a power law's squared residuals that a category must explain to be more than a label."""


class Label(NamedTuple):
    """A category whose every level is one range of a numeric input."""

    header: str
    number: str
    is_needless: bool
    """Whether the category and the input almost determine each other, and the category explains no more of the results."""


def find_labels(inputs: pd.DataFrame, target: pd.Series) -> list[Label]:
    """Find the categories that restate a numeric input. The categories and the target must have no empty cells."""
    categories = [header for header, column in inputs.select_dtypes("category").items() if column.nunique() > 1]
    if not categories:
        return []
    numbers = inputs.select_dtypes("number").dropna(axis=1)
    columns, labels = columns_of(numbers), []
    for header in categories:
        shares = {number: _share_between(column, inputs[header]) for number, column in columns.items()}
        number = max(shares, key=shares.__getitem__, default=None)
        if number is None or shares[number] < _MOST_OF:
            continue
        spans_enough = numbers[number].max() > _LEAST_SPAN * numbers[number].min()
        is_needless = shares[number] > _NEARLY_ALL and spans_enough and not _has_own_effect(header, inputs, target)
        labels.append(Label(header, number, is_needless))
    return labels


def _share_between(values: pd.Series, levels: pd.Series) -> float:
    """Return the share of the variance that lies between the levels; 0 if their ranges overlap."""
    groups = values.groupby(levels, observed=True)
    ranges = groups.agg(["min", "max"]).sort_values("min").to_numpy()
    if (ranges[1:, 0] <= ranges[:-1, 1]).any():
        return 0.0
    return round(float(groups.transform("mean").var() / values.var()), 9)


def _has_own_effect(header: str, inputs: pd.DataFrame, target: pd.Series) -> bool:
    rows = sample_of(pd.concat([inputs, target], axis=1))
    inputs, results = inputs.iloc[rows], target.to_numpy()[rows]
    given = columns_of(inputs.select_dtypes("number").dropna(axis=1)).to_numpy(dtype=float)
    levels = pd.get_dummies(inputs[header]).to_numpy(dtype=float)
    return share_explained(levels, given, np.log(results) if results.min() > 0 else results) > _OWN_EFFECT
