"""How the ratios of test to prediction scatter, where the tests of one study err together."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

TAIL_FREEDOM = 10
"""Real ratios have heavier tails than a lognormal. They are taken as Student's t with these degrees of freedom."""

_ITERATIONS = 50


@dataclass(frozen=True)
class Scatter:
    """Of the logarithms of the ratios."""

    mean: float
    deviation: float
    tail_scale: float
    """The scale of the best-fitting Student's t, which a few wild tests move much less than they move the deviation."""
    effective_sample_size: float
    """The number of independent tests that they are worth."""
    studies: float
    """The effective number of studies: one over the sum of their squared shares of the tests."""


def measure_scatter(logs: np.ndarray, studies: Any, by_worth: bool = True) -> Scatter:
    """With each test weighted by its worth, or else all counted alike. With no `studies`, each test is its own."""
    shares = independent_shares(logs, studies)
    weights, worth = shares if by_worth else np.ones(len(logs)), round(float(shares.sum()), 9)
    mean = float(np.average(logs, weights=weights))
    deviation = math.sqrt(weights @ (logs - mean) ** 2 / (weights.sum() - 1)) if worth > 1 else 0.0
    sizes = np.ones(len(logs)) if studies is None else np.bincount(pd.factorize(np.asarray(studies))[0])
    effective = round(float(sizes.sum() ** 2 / (sizes @ sizes)), 9)
    return Scatter(mean, deviation, _tail_scale(logs, weights, mean, deviation), worth, effective)


def independent_shares(logs: np.ndarray, studies: Any) -> np.ndarray:
    """How much of an independent test each one is worth. Tests of one study err together, and share its worth."""
    if studies is None or not len(logs):
        return np.ones(len(logs))
    grouped = pd.Series(logs).groupby(np.asarray(studies))
    sizes, own_size, n = grouped.size().to_numpy(), grouped.transform("size").to_numpy(), len(logs)
    if len(sizes) in (1, n) or not logs.var():
        return 1 / own_size
    within = float(((logs - grouped.transform("mean")) ** 2).sum()) / (n - len(sizes))
    between = float(sizes @ (grouped.mean() - logs.mean()) ** 2) / (len(sizes) - 1)
    shared = max(between - within, 0.0) / ((n - sizes @ sizes / n) / (len(sizes) - 1))
    return 1 / (1 + (own_size - 1) * shared / (shared + within))


def _tail_scale(logs: np.ndarray, weights: np.ndarray, centre: float, scale: float) -> float:
    """By expectation and maximisation: a test far from the centre counts for less in the next round."""
    for _ in range(_ITERATIONS):
        if scale < 1e-12:
            break
        pulls = weights * (TAIL_FREEDOM + 1) / (TAIL_FREEDOM + ((logs - centre) / scale) ** 2)
        centre = float(np.average(logs, weights=pulls))
        scale = math.sqrt(pulls @ (logs - centre) ** 2 / (weights.sum() - 1))
    return scale
