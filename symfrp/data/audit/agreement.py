"""The chance that two replicates have the same result after rounding.

The chance is estimated from the steps between results, and not from their decimal places, which change with the unit.
"""

import numpy as np
import pandas as pd

_USUAL_DIFFERENCE = 0.05
"""The usual difference between two replicates, as a share of the result.

It is assumed where the table has no replicates that differ.
"""
_GAPS_USED, _MOST_STEPS, _TOLERANCE = 8, 50, 0.09
"""A study's smallest gaps between results must be multiples of one step, to within this share of the step."""
_FEW_NEIGHBOURS = 5


def chance_of_agreeing(rows: pd.DataFrame) -> pd.Series:
    """Estimate the chance for each row, from the columns `study`, `specimen` and `result`."""
    distinct = rows.drop_duplicates(["study", "specimen", "result"]).sort_values("result")
    replicates = distinct.groupby(["study", "specimen"])["result"]
    # The mean difference between two normal values is 1.13 standard deviations.
    shares = (1.13 * replicates.std() / replicates.mean().abs()).dropna()
    usual = shares.median() if len(shares) else _USUAL_DIFFERENCE
    differences = np.fmin(rows["study"].map(shares.groupby("study").median()), usual) * rows["result"].abs()
    by_rounding = 0.4 * _steps(distinct, rows["study"]) / differences
    # One study may round in several ways. A coarsely rounded result then recurs among different specimens.
    results = np.sort(rows.drop_duplicates(["specimen", "result"])["result"])
    equal, near = (
        results.searchsorted(rows["result"] + width, "right") - results.searchsorted(rows["result"] - width) - 1
        for width in (0, 0.99 * differences)
    )
    # Without studies, the neighbours mix laboratories that round coarsely with others, and so recur too seldom.
    by_recurrence = equal / (near + _FEW_NEIGHBOURS) * (2 if rows["study"].nunique() == 1 else 1)
    return np.fmax(by_rounding, by_recurrence).clip(1e-9, 1 - 1e-9)


def _steps(distinct: pd.DataFrame, studies: pd.Series) -> pd.Series:
    """Find the step to which each of these studies rounds.

    A study with few results gets no more than the usual step.
    """
    values = distinct.drop_duplicates(["study", "result"])
    gaps = values.assign(gap=values.groupby("study")["result"].diff()).dropna().sort_values("gap")
    gaps["place"] = gaps.groupby("study").cumcount()
    least = gaps[gaps["place"] < _GAPS_USED].pivot_table("gap", "study", "place")
    if least.empty:
        return pd.Series(_least_gap(distinct), studies.index)
    ratios, steps = least.to_numpy() / least[[0]].to_numpy(), least[0] / _MOST_STEPS
    for count in range(_MOST_STEPS, 0, -1):
        is_whole = ~(np.abs(ratios * count - np.round(ratios * count)) > _TOLERANCE).any(axis=1)
        steps = steps.mask(is_whole, least[0] / count)
    is_sure = least.count(axis=1) >= 3
    usual = steps[is_sure].median() if is_sure.any() else _least_gap(distinct)
    return studies.map(steps.where(is_sure, np.minimum(steps, usual))).fillna(usual)


def _least_gap(distinct: pd.DataFrame) -> float:
    return float(np.diff(distinct["result"].unique()).min(initial=np.inf))
