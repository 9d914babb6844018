"""The resistance factor that reaches a reliability index under dead and live load."""

import math
from dataclasses import astuple, dataclass

import numpy as np
from scipy import optimize, special, stats

from symfrp.assess.annex_d import design_probability, fractile_factor
from symfrp.assess.calibration import Calibration
from symfrp.assess.scatter import TAIL_FREEDOM
from symfrp.errors import InputError

_FURTHEST = 200.0
"""In logarithms. A factor so small is as good as none."""
_NORMAL_GRID = np.linspace(-8, 8, 161)
"""The standard normal values over which each load is integrated."""


@dataclass(frozen=True)
class Loads:
    """A normal dead load and a Gumbel live load. A bias is the mean load over the nominal one."""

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


def failure_probability(phi: float, median: float, scale: float, freedom: float, loads: Loads) -> float:
    """For a resistance whose logarithm follows Student's t, and whose nominal value, times phi, is the factored load."""
    nominal = (loads.dead_factor + loads.live_factor * loads.live_over_dead) / phi
    z = _NORMAL_GRID
    weights = stats.norm.pdf(z) / stats.norm.pdf(z).sum()
    standard_gumbel = (-np.log(-stats.norm.logcdf(z)) - np.euler_gamma) * math.sqrt(6) / math.pi
    dead = loads.dead_bias * (1 + loads.dead_cov * z)
    live = loads.live_over_dead * loads.live_bias * (1 + loads.live_cov * standard_gumbel)
    load = np.maximum(dead[:, None] + live, 1e-300)
    shortfall = np.log(load / (median * nominal)) / max(scale, 1e-9)
    return float(weights @ special.stdtr(freedom, shortfall) @ weights)


def resistance_factor(calibration: Calibration, loads: Loads) -> float:
    """It multiplies the equation as calibrated, so it also corrects that equation's bias.

    Like the design value, it is the safer of two: allowing for the few tests, and allowing for heavy tails.
    """
    if calibration.safe_side != "lower":
        raise InputError("A resistance factor is for a resistance, for which a lower value is safe.")
    inputs = math.log1p(calibration.input_cov**2)
    median = calibration.geometric_bias * math.exp(-inputs / 2)
    few_tests = (
        calibration.log_deviation * math.sqrt(1 + 1 / calibration.effective_sample_size),
        calibration.effective_sample_size - 1,
    )
    # Scaled to pass through the design value, which the tests themselves may have pushed further out.
    probability = design_probability(calibration.beta)
    design_reach = stats.t.isf(probability, TAIL_FREEDOM)
    is_few = fractile_factor(probability, calibration.effective_sample_size) >= calibration.kdn
    heavy_scale = calibration.tail_scale if is_few else calibration.kdn * calibration.log_deviation / design_reach
    return min(
        _factor_for(median, math.sqrt(scale**2 + inputs), freedom, calibration.beta, loads)
        for scale, freedom in (few_tests, (heavy_scale, TAIL_FREEDOM))
    )


def _factor_for(median: float, scale: float, freedom: float, beta: float, loads: Loads) -> float:
    target = stats.norm.sf(beta)

    def excess(log_phi: float) -> float:
        # In logarithms the curve is nearly straight, so few trials find the root.
        probability = failure_probability(median * math.exp(log_phi), median, scale, freedom, loads)
        return math.log(max(probability, 1e-300) / target)

    furthest = min(10 + 2 * scale * stats.t.isf(target, freedom), _FURTHEST)
    is_reachable = excess(-furthest) < 0
    log_phi = optimize.brentq(excess, -furthest, 10, xtol=1e-8) if is_reachable else -furthest
    return median * math.exp(log_phi)
