"""Descriptive statistics."""

import numpy as np
import pandas as pd
from scipy import stats


def statistics(numbers: pd.DataFrame) -> pd.DataFrame:
    """Return descriptive statistics, with one row for each column.

    Skewness and excess kurtosis are the sample estimates that spreadsheets give.
    """
    count = numbers.count()
    table = {
        **{
            "count": count,
            "missing": len(numbers) - count,
            "mean": numbers.mean(),
            "standard deviation": numbers.std(),
        },
        **{"minimum": numbers.min(), "median": numbers.median(), "maximum": numbers.max(), "skewness": numbers.skew()},
        **{"kurtosis": numbers.kurt(), "mode": numbers.mode().iloc[0], "variance": numbers.var(), "sum": numbers.sum()},
        "range": numbers.max() - numbers.min(),
        "standard error": numbers.sem(),
        "95% half width": numbers.sem() * stats.t.ppf(0.975, np.maximum(count - 1, 1)),
    }
    return pd.DataFrame(table).rename_axis("column").reset_index()
