"""The scatter of the ratios of test to prediction, where the tests of one study have correlated errors."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

TAIL_FREEDOM = 10
"""Real ratios have heavier tails than a lognormal. They are taken as Student's t with these degrees of freedom."""

_ITERATIONS = 50
_COUNT_DECIMALS = 9
"""The decimal places of an effective count. Rounding stops four tests from counting as 3.999..., which is too few."""
NO_SCATTER = 1e-12


@dataclass(frozen=True)
class Scatter:
    """The scatter of the logarithms of the ratios."""

    mean: float
    deviation: float
    tail_scale: float
    """The scale of the best-fitting Student's t. A few outliers change it much less than the standard deviation."""
    effective_sample_size: float
    """The equivalent number of independent tests."""
    studies: float
    """The effective number of studies: one over the sum of their squared shares of the tests."""


def measure_scatter(logs: np.ndarray, studies: Any, weighted: bool = True) -> Scatter:
    """Measure the scatter of log ratios.

    If `weighted`, each test is weighted by its independent share; otherwise all count equally. With no `studies`, each
    test is its own study.
    """
    shares = independent_shares(logs, studies)
    weights = shares if weighted else np.ones(len(logs))
    effective_sample_size = round(float(shares.sum()), _COUNT_DECIMALS)
    mean = float(np.average(logs, weights=weights))
    deviation = math.sqrt(weights @ (logs - mean) ** 2 / (weights.sum() - 1)) if effective_sample_size > 1 else 0.0
    study_count = float(len(logs)) if studies is None else effective_studies(studies)
    tail_scale = _tail_scale(logs, weights, mean, deviation)
    return Scatter(mean, deviation, tail_scale, effective_sample_size, study_count)


def effective_studies(studies: Any) -> float:
    """Return one over the sum of the studies' squared shares of the tests."""
    sizes = np.bincount(pd.factorize(np.asarray(studies))[0])
    return round(float(sizes.sum() ** 2 / (sizes @ sizes)), _COUNT_DECIMALS)


def independent_shares(logs: np.ndarray, studies: Any) -> np.ndarray:
    """Return the share of an independent test that each test counts as.

    Tests of one study have correlated errors, so each counts as less than one.
    """
    if studies is None or not len(logs):
        return np.ones(len(logs))
    own_size = pd.Series(logs).groupby(np.asarray(studies)).transform("size").to_numpy()
    return 1 / (1 + (own_size - 1) * study_correlation(logs, studies))


def study_correlation(logs: np.ndarray, studies: Any) -> float:
    """Estimate the share of the variance that the tests of a study have in common; 1 where the tests cannot show it."""
    grouped = pd.Series(logs).groupby(np.asarray(studies))
    n = len(logs)
    sizes = grouped.size().to_numpy()
    if len(sizes) in (1, n) or not logs.var():
        return 1.0
    # A one-way analysis of variance, with the studies as random effects.
    within = float(((logs - grouped.transform("mean")) ** 2).sum()) / (n - len(sizes))
    between = float(sizes @ (grouped.mean() - logs.mean()) ** 2) / (len(sizes) - 1)
    typical_size = (n - sizes @ sizes / n) / (len(sizes) - 1)
    study_variance = max(between - within, 0.0) / typical_size
    return float(study_variance / (study_variance + within))


def _tail_scale(logs: np.ndarray, weights: np.ndarray, centre: float, scale: float) -> float:
    """Estimate the scale of Student's t by expectation-maximisation.

    A test far from the centre counts for less in the next round.
    """
    for _ in range(_ITERATIONS):
        if scale < NO_SCATTER:
            break
        robust_weights = weights * (TAIL_FREEDOM + 1) / (TAIL_FREEDOM + ((logs - centre) / scale) ** 2)
        centre = float(np.average(logs, weights=robust_weights))
        scale = math.sqrt(robust_weights @ (logs - centre) ** 2 / (weights.sum() - 1))
    return scale
