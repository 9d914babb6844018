"""Characteristic and design values from tests, after EN 1990 Annex D. Ratios are never clipped here."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import stats

from symfrp.errors import InputError

Bias = Literal["geometric", "slope"]

STATUS = "The procedure is unverified against EN 1990 itself; its Tables D1 and D2 are confirmed."
FRACTILE, SENSITIVITY, USUAL_BETA = 0.05, 0.8, 3.8
FEWEST_TESTS = 4


@dataclass(frozen=True)
class Calibration:
    """Every factor multiplies the prediction."""

    tests: int
    worth: float
    """The number of independent tests that they are worth."""
    geometric_bias: float
    slope: float
    """Annex D's b."""
    log_deviation: float
    input_cov: float
    kn: float
    kdn: float
    beta: float
    characteristic: float
    design: float
    interval: tuple[float, float]
    """Holds 95% of the tests of a new study."""

    @property
    def partial_factor(self) -> float:
        return self.characteristic / self.design

    @property
    def error_cov(self) -> float:
        return math.sqrt(math.expm1(self.log_deviation**2))


def fractile_factor(probability: float, count: float, is_scatter_known: bool = False) -> float:
    """How many deviations below the mean of `count` tests a further one falls with this probability."""
    quantile = stats.norm.isf(probability) if is_scatter_known else stats.t.isf(probability, count - 1)
    return float(quantile * math.sqrt(1 + 1 / count))


def design_probability(beta: float) -> float:
    """For the finite-sample factor. Table D2 is built on 0.001, not on the 0.00118 that 0.8 * 3.8 implies."""
    return float(0.001 * stats.norm.sf(SENSITIVITY * beta) / stats.norm.sf(SENSITIVITY * USUAL_BETA))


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


def _moments(logs: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    mean = float(np.average(logs, weights=shares))
    return mean, math.sqrt(shares @ (logs - mean) ** 2 / (shares.sum() - 1))


def annex_d_factor(
    bias: float, deviation: float, input_cov: float, k_inputs: float, k_error: float, is_mean: bool
) -> float:
    """Equations D.17 and D.21. A median bias takes no -Q^2/2 for the model error, only for the inputs."""
    inputs, error = math.log1p(input_cov**2), deviation**2
    total = math.sqrt(inputs + error) or 1.0
    return bias * math.exp(-(k_inputs * inputs + k_error * error) / total - (inputs + is_mean * error) / 2)


def calibrate(
    tests: Any,
    predicted: Any,
    studies: Any = None,
    *,
    beta: float = USUAL_BETA,
    input_cov: float = 0.0,
    bias: Bias = "geometric",
) -> Calibration:
    """`predicted` must come from a model that never saw these tests. `input_cov` is Annex D's Vrt."""
    y, p = np.asarray(tests, dtype=float), np.asarray(predicted, dtype=float)
    if bias not in ("geometric", "slope") or not 2.5 <= beta <= 6 or not 0 <= input_cov < 1:
        raise InputError('Calibration needs a bias of "geometric" or "slope", beta from 2.5 to 6, and scatter under 1.')
    if bad := int((~(np.isfinite(y * p) & (y > 0) & (p > 0))).sum()):
        raise InputError(f"Calibration needs every test and prediction to be positive, and {bad} are not.")
    logs = np.log(y / p)
    shares = independent_shares(logs, studies)
    if (worth := round(float(shares.sum()), 9)) < FEWEST_TESTS:
        raise InputError(
            f"Too few tests for a fractile: these {len(y)} are worth {worth:.1f} independent ones, and Annex D needs at "
            f"least {FEWEST_TESTS}. Add tests from other studies."
        )
    kn, kdn = fractile_factor(FRACTILE, worth), fractile_factor(design_probability(beta), worth)
    # Counted alike, the tests of one large study can hide the scatter between studies; weighted by their worth, a large
    # study of low results counts for little. So the safer of the two is used.
    counted_alike, by_worth = _moments(logs, np.ones(len(logs))), _moments(logs, shares)
    mean, deviation = min(counted_alike, by_worth, key=lambda each: (bias == "geometric") * each[0] - kn * each[1])
    geometric, slope = math.exp(mean), float(y @ p / (p @ p))
    centre = (slope if bias == "slope" else geometric, deviation, input_cov)
    spread = math.exp(fractile_factor(0.025, worth) * deviation)
    return Calibration(
        tests=len(y),
        worth=worth,
        geometric_bias=geometric,
        slope=slope,
        log_deviation=deviation,
        input_cov=input_cov,
        kn=kn,
        kdn=kdn,
        beta=beta,
        characteristic=annex_d_factor(*centre, float(stats.norm.isf(FRACTILE)), kn, bias == "slope"),
        design=annex_d_factor(*centre, SENSITIVITY * beta, kdn, bias == "slope"),
        interval=(geometric / spread, geometric * spread),
    )


def rounded_safely(factor: float, upward: bool = False) -> float:
    """Three figures, on the safe side."""
    places = 2 - math.floor(math.log10(factor))
    return round((math.ceil if upward else math.floor)(factor * 10**places) / 10**places, places)
