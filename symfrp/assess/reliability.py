"""The probability that a member fails under its loads, and the resistance factor that reaches a reliability index."""

import math
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage, optimize, special, stats

from symfrp.assess.annex_d import design_probability, fractile_factor
from symfrp.assess.calibration import Calibration
from symfrp.assess.scatter import TAIL_FREEDOM
from symfrp.errors import InputError

_FURTHEST = 200.0
"""The largest absolute logarithm of a factor that is searched. A factor so small is effectively zero."""
_NORMAL_GRID = np.linspace(-8, 8, 161)
"""The standard normal values over which each load is integrated."""
_COARSER, _REACH = 4, 8.0
_LOG_STEP, _LEAST_LOAD, _NEGLIGIBLE = 0.002, 0.05, 1e-16


@dataclass(frozen=True)
class Loads:
    """A normal dead load and a Gumbel live load. A bias is the mean load divided by the nominal one."""

    dead_bias: float = 1.05
    dead_cov: float = 0.10
    live_bias: float = 1.0
    live_cov: float = 0.25
    dead_factor: float = 1.2
    live_factor: float = 1.6
    live_over_dead: float = 1.0

    def __post_init__(self) -> None:
        if not all(0 <= value < math.inf for value in astuple(self)) or not self.dead_bias * self.dead_factor > 0:
            raise InputError("Load statistics must be zero or more, and the dead load's bias and factor above zero.")


class LoadCase(NamedTuple):
    """The means of a normal dead load and of a Gumbel load beside it, as shares of their factored sum."""

    dead: float
    dead_cov: float
    other: float
    other_cov: float
    effect_cov: float = 0.0
    """The coefficient of variation of a lognormal factor on the other load. The factor's mean is 1."""

    @property
    def mean(self) -> float:
        """The mean of the total load."""
        return self.dead + self.other

    @property
    def deviation(self) -> float:
        """The standard deviation of the total load."""
        other_cov = math.hypot(self.other_cov, self.effect_cov, self.other_cov * self.effect_cov)
        return math.hypot(self.dead * self.dead_cov, self.other * other_cov)


class ModelError(NamedTuple):
    """The distribution of test / prediction.

    Its logarithm follows Student's t, which is normal at infinite degrees of freedom.
    """

    median: float
    scale: float
    freedom: float


def probability_of_failure(factor: float, error: ModelError, loads: LoadCase, deviation: float = 0.0) -> float:
    """Return the probability of failure of a member whose predicted resistance, times `factor`, equals its factored load.

    `deviation` is the standard deviation of the logarithm of another factor on the resistance. That factor is
    lognormal, and its median is 1.
    """
    logs, weights = _log_load(loads, deviation)
    shortfall = (logs + math.log(factor / error.median)) / max(error.scale, 1e-9)
    below = special.ndtr(shortfall) if math.isinf(error.freedom) else special.stdtr(error.freedom, shortfall)
    return float(weights @ below)


def failure_probability(phi: float, median: float, scale: float, freedom: float, loads: Loads) -> float:
    """Return `probability_of_failure` for dead and live load in one proportion."""
    factored = loads.dead_factor + loads.live_factor * loads.live_over_dead
    live = loads.live_over_dead * loads.live_bias
    case = LoadCase(loads.dead_bias / factored, loads.dead_cov, live / factored, loads.live_cov)
    return probability_of_failure(phi, ModelError(median, scale, freedom), case)


def model_errors(calibration: Calibration) -> tuple[ModelError, ModelError]:
    """Return two distributions of a new study's error: one that allows for the few tests, and one for heavy tails."""
    median, worth = calibration.geometric_bias, calibration.effective_sample_size
    few_tests = ModelError(median, calibration.log_deviation * math.sqrt(1 + 1 / worth), worth - 1)
    # Scaled to pass through the design value, which the tests themselves may have pushed further out.
    probability = design_probability(calibration.beta)
    design_reach = stats.t.isf(probability, TAIL_FREEDOM)
    is_few = fractile_factor(probability, worth) >= calibration.kdn
    heavy_scale = calibration.tail_scale if is_few else calibration.kdn * calibration.log_deviation / design_reach
    return few_tests, ModelError(median, float(heavy_scale), TAIL_FREEDOM)


def resistance_factor(calibration: Calibration, loads: Loads) -> float:
    """Return the resistance factor. It multiplies the equation as calibrated, so it also corrects that equation's bias.

    Like the design value, it is the safer of two: allowing for the few tests, and allowing for heavy tails.
    """
    if calibration.safe_side != "lower":
        raise InputError("A resistance factor is for a resistance, for which a lower value is safe.")
    inputs, errors = math.log1p(calibration.input_cov**2), model_errors(calibration)
    median = calibration.geometric_bias * math.exp(-inputs / 2)

    def index(phi: float) -> float:
        widened = ((math.sqrt(each.scale**2 + inputs), each.freedom) for each in errors)
        probability = max(failure_probability(phi, median, *each, loads) for each in widened)
        return float(stats.norm.isf(np.clip(probability, 1e-300, 1 - 1e-15)))

    found = factor_for(calibration.beta, index)
    return median * math.exp(-_FURTHEST) if math.isnan(found) else found


def factor_for(beta: float, index: Callable[[float], float]) -> float:
    """Find the factor at which a falling `index` equals beta. NaN if even the smallest factor does not reach it."""

    def excess(log_factor: float) -> float:
        return index(math.exp(log_factor)) - beta

    # Most factors are near 1, and a narrow start saves most of the trials.
    low = next((each for each in (-2.0, -10.0, -_FURTHEST) if excess(each) > 0), None)
    high = next((each for each in (1.0, 10.0, _FURTHEST) if excess(each) < 0), None)
    return math.nan if low is None or high is None else math.exp(optimize.brentq(excess, low, high, xtol=1e-8))


@lru_cache(256)
def _log_load(loads: LoadCase, deviation: float) -> tuple[np.ndarray, np.ndarray]:
    """Return evenly spaced logarithms of the load over a lognormal factor, and the probability of each."""
    z = _NORMAL_GRID
    weights = stats.norm.pdf(z) / stats.norm.pdf(z).sum()
    standard_gumbel = (-np.log(-stats.norm.logcdf(z)) - np.euler_gamma) * math.sqrt(6) / math.pi
    other, other_weights = loads.other * (1 + loads.other_cov * standard_gumbel), weights
    if loads.effect_cov:
        spread = math.sqrt(math.log1p(loads.effect_cov**2))
        other = np.outer(other, np.exp(spread * z[::_COARSER] - spread**2 / 2)).ravel()
        other_weights = np.outer(weights, weights[::_COARSER] * _COARSER).ravel()
    totals = np.add.outer(loads.dead * (1 + loads.dead_cov * z), other)
    places = np.log(np.maximum(totals, _LEAST_LOAD * loads.mean)).ravel() / _LOG_STEP
    chances = np.outer(weights, other_weights).ravel()

    # Each point is shared between its two neighbours on the even grid, which keeps the mean.
    margin = math.ceil(_REACH * deviation / _LOG_STEP) + 1
    first = math.floor(places.min()) - margin
    below, count = np.floor(places - first).astype(int), math.ceil(places.max()) - first + margin + 1
    upper = chances * (places - first - below)
    binned = np.bincount(below, chances - upper, count) + np.bincount(below + 1, upper, count)
    if deviation > 0:
        binned = ndimage.gaussian_filter1d(binned, deviation / _LOG_STEP, mode="constant", truncate=_REACH)
    kept = np.flatnonzero(binned > _NEGLIGIBLE)
    return (first + kept) * _LOG_STEP, binned[kept]
