"""A robust power law, by which the audit judges what a test's result should roughly have been."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_ROUNDS = 12
_CAUCHY_WIDTH = 2.4
"""In robust deviations. This keeps 95% of the efficiency of least squares on normal scatter."""
_MAD_TO_DEVIATION = 1.4826
_MOST_FITTED = 5_000


@dataclass(frozen=True)
class RoughLaw:
    """ln(result) as a linear function of `columns_of` the numeric inputs."""

    misses: np.ndarray
    """ln(test / prediction) of every row."""
    deviation: float
    exponents: dict[str, float]
    """By header, for the inputs that are always positive."""


def columns_of(numbers: pd.DataFrame) -> pd.DataFrame:
    """The logarithm of each input that varies. One that reaches zero is taken as it is."""
    varying = {header: column for header, column in numbers.items() if column.min() < column.max()}
    return pd.DataFrame({header: np.log(c) if c.min() > 0 else c for header, c in varying.items()}, numbers.index)


def fit_rough_law(numbers: pd.DataFrame, target: pd.Series, trusted: np.ndarray | None = None) -> RoughLaw | None:
    """Fitted to the `trusted` rows. None if the results are not all positive, or the rows are too few."""
    columns = columns_of(numbers)
    rows = np.arange(len(target)) if trusted is None else np.flatnonzero(trusted)
    if not (target > 0).all() or len(rows) < 3 * (columns.shape[1] + 1):
        return None
    rows = rows[:: 1 + len(rows) // _MOST_FITTED]
    values = columns.to_numpy()
    spreads = np.where(values[rows].std(axis=0) > 1e-9, values[rows].std(axis=0), np.inf)
    design = np.column_stack([np.ones(len(target)), (values - values[rows].mean(axis=0)) / spreads])
    logs, weights = np.log(target.to_numpy()), np.ones(len(rows))
    for _ in range(_ROUNDS):
        roots = np.sqrt(weights)
        solution = np.linalg.lstsq(design[rows] * roots[:, None], logs[rows] * roots, rcond=1e-8)[0]
        misses = logs[rows] - design[rows] @ solution
        deviation = max(_MAD_TO_DEVIATION * float(np.median(np.abs(misses))), 1e-12)
        weights = 1 / (1 + (misses / (_CAUCHY_WIDTH * deviation)) ** 2)
    slopes = dict(zip(columns.columns, (solution[1:] / spreads).tolist(), strict=True))
    return RoughLaw(logs - design @ solution, deviation, {h: s for h, s in slopes.items() if numbers[h].min() > 0})
