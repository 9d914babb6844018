"""An order of the columns, rows and studies that depends only on the tests' values.

It is the same however the table was sorted, whatever its columns are called, and in any units.
"""

from collections.abc import Sequence

import numpy as np


def column_order(columns: Sequence[np.ndarray], target: np.ndarray) -> list[int]:
    """Return the positions of the columns, ordered by their number of values and their association with the target."""
    results = _ranks(target)
    keys = [(ranks.max(), int(ranks @ results)) for ranks in (_ranks(each, results) for each in columns)]
    return sorted(range(len(columns)), key=keys.__getitem__)


def group_numbers(columns: Sequence[np.ndarray], target: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return each row's group, renumbered from zero in the order of the groups' least results."""
    in_order = groups[row_order(columns, target, np.bincount(groups)[groups])]
    _, firsts, codes = np.unique(np.concatenate([in_order, groups]), return_index=True, return_inverse=True)
    return _ranks(firsts)[codes[len(groups) :]]


def row_order(columns: Sequence[np.ndarray], target: np.ndarray, *tie_breakers: np.ndarray) -> np.ndarray:
    """Return the rows, ordered by their results and then by their inputs."""
    results = _ranks(target)
    inputs = [_ranks(columns[place], results) for place in column_order(columns, target)]
    return np.lexsort([*tie_breakers, *inputs, results])


def _ranks(column: np.ndarray, results: np.ndarray | None = None) -> np.ndarray:
    """Rank the values; equal values share a rank. A category's levels are ranked by mean result, not by name."""
    if column.dtype == object:
        levels = np.unique(column.astype(str), return_inverse=True)[1]
        column = (np.bincount(levels, results) / np.bincount(levels))[levels]
    return np.unique(column, return_inverse=True)[1]
