"""Whether new tests contradict an equation, given that the tests of one laboratory have correlated errors."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from symfrp.equation.origin import StudyScatter

Verdict = Literal["holds", "contradicted", "too few to tell"]

CHANCE = 0.05
"""The chance that the level of a laboratory's tests wrongly contradicts a correct equation."""
FEWEST_TESTS = 3
_FEWEST_STUDIES = 3
_FEWEST_FOR_A_DRIFT = 6
_MOST_OFFSETS = 500
_LEAST_DEVIATION = 1e-9


class Level(NamedTuple):
    """How some new tests compare with the earlier studies. Values are logarithms, and less is unsafe."""

    laboratories: pd.DataFrame
    """For each laboratory: its tests, its mean minus that of the earlier studies, and the chance of so unsafe a mean."""
    chance: float
    """The chance that a correct equation gives tests so far on the unsafe side, allowing for the number of laboratories."""
    chance_of_so_safe: float
    least_mean: float
    """The 95% lower confidence bound on these laboratories' own mean, relative to the earlier mean."""


def scatter_of(logs: np.ndarray, studies: Any) -> dict[str, Any] | None:
    """Split the scatter of ln(test / prediction) into that within studies and that between them.

    Return None if that is not possible.
    """
    is_valid = np.isfinite(logs)
    if studies is None or not is_valid.any():
        return None
    logs, studies = logs[is_valid], np.asarray(studies)[is_valid]
    by_study = pd.Series(logs).groupby(studies)
    sizes, means = by_study.size().to_numpy(), by_study.mean().to_numpy()
    if not _FEWEST_STUDIES <= len(sizes) < len(logs):
        return None
    within = math.sqrt(float(((logs - by_study.transform("mean")) ** 2).sum()) / (len(logs) - len(sizes)))
    # Each study counts equally here, since a new laboratory is as likely to be like a small one as like a large one.
    between = math.sqrt(max(means.var(ddof=1) - within**2 * np.mean(1 / sizes), 0.0))
    within = max(within, _LEAST_DEVIATION)
    mean = float(np.average(means, weights=1 / (between**2 + within**2 / sizes)))
    shown = np.quantile(means - mean, np.linspace(0, 1, min(len(means), _MOST_OFFSETS)))
    figures = {
        name: float(f"{value:.6g}") for name, value in {"mean": mean, "within": within, "between": between}.items()
    }
    return {**figures, "studies": len(sizes), "offsets": shown.round(3).tolist()}


def level_of(misses: np.ndarray, laboratories: np.ndarray, earlier: StudyScatter) -> Level:
    """Assess the level of new tests.

    `misses` are their logarithms minus the earlier mean, signed so that less is unsafe.
    """
    table = pd.Series(misses).groupby(laboratories, sort=False).agg(["size", "mean"])
    of_tests, freedom = earlier.within**2 / table["size"], earlier.studies - 1
    variances, of_earlier_mean = earlier.between**2 + of_tests, earlier.between**2 / earlier.studies
    table["chance"] = stats.t.cdf(table["mean"] / np.sqrt(variances + of_earlier_mean), freedom)

    weights = (1 / variances) / (1 / variances).sum()
    mean = float(weights @ table["mean"])
    together = float(stats.t.cdf(mean / math.sqrt(1 / (1 / variances).sum() + of_earlier_mean), freedom))
    # With several laboratories there are two significance tests, one of all of them and one of the worst. Each gets
    # half of the significance level.
    chance = together if len(table) == 1 else min(2 * min(together, len(table) * table["chance"].min()), 1.0)
    least_mean = mean - stats.norm.isf(CHANCE) * math.sqrt(weights**2 @ of_tests)
    return Level(table.rename(columns={"size": "tests"}), chance, 1 - together, float(least_mean))


def own_fractile(logs: np.ndarray) -> float:
    """Return the value that one more such test would exceed 95% of the time, from these tests' own scatter."""
    count = len(logs)
    return float(logs.mean() - stats.t.isf(CHANCE, count - 1) * logs.std(ddof=1) * math.sqrt(1 + 1 / count))


def drifts_within(
    inputs: pd.DataFrame, logs: np.ndarray, laboratories: np.ndarray, least_deviation: float
) -> pd.DataFrame:
    """Return how much the ratio changes over each input's new range, within laboratories, and whether that is significant."""
    rows, left = [], logs - pd.Series(logs).groupby(laboratories).transform("mean").to_numpy()
    freedom = len(logs) - len(set(laboratories)) - 1
    for header, column in inputs.select_dtypes("number").items() if len(logs) >= _FEWEST_FOR_A_DRIFT else ():
        values = pd.Series(np.log(column.to_numpy()) if column.min() > 0 else column.to_numpy())
        x = (values - values.groupby(laboratories).transform("mean")).to_numpy()
        if freedom > 0 and np.ptp(x) > 1e-9 * np.abs(values).max():
            slope = x @ left / (x @ x)
            deviation = max(math.sqrt(np.sum((left - slope * x) ** 2) / freedom), least_deviation, _LEAST_DEVIATION)
            chance = 2 * stats.t.sf(abs(slope) * math.sqrt(x @ x) / deviation, freedom)
            rows.append((header, float(np.exp(slope * np.ptp(values))), float(chance)))
    table = pd.DataFrame(rows, columns=["input", "change", "p"])
    return table.assign(drifts=table["p"] * len(table) < CHANCE)


def without_study_levels(columns: np.ndarray, studies: np.ndarray, scatter: StudyScatter) -> np.ndarray:
    """Whiten columns, as (test, column): each study keeps only as much of its mean as its own level allows."""
    codes = pd.factorize(studies)[0]
    kept = scatter.within / np.sqrt(scatter.within**2 + np.bincount(codes) * scatter.between**2)
    means = pd.DataFrame(columns).groupby(codes).transform("mean").to_numpy()
    return (columns - (1 - kept[codes, None]) * means) / scatter.within
