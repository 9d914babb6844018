"""EN 1990 Annex D, D8.2 and D8.3, as it is written."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

FRACTILE = 0.05
"""The share of tests that may fall beyond the characteristic value."""
SENSITIVITY = 0.8
"""alpha_R: the share of the reliability index that the resistance must supply."""
USUAL_BETA = 3.8
"""The reliability index on which Table D2 is built."""
_TABLE_D2_PROBABILITY = 0.001
FEWEST_TESTS = 4
_MANY_TESTS = 100
"""From this number of tests on, equations D.20 and D.22 take the scatter as known."""


@dataclass(frozen=True)
class AnnexD:
    """The result of plain Annex D. It takes every test as independent, and the formula as not fitted to the tests."""

    slope: float
    """b, of equation D.7."""
    error_cov: float
    kn: float
    kdn: float
    characteristic: float
    design: float


def fractile_factor(probability: float, count: float, is_scatter_known: bool = False) -> float:
    """Return how many standard deviations below the mean of `count` tests a further test falls, with this probability."""
    quantile = stats.norm.isf(probability) if is_scatter_known else stats.t.isf(probability, count - 1)
    return float(quantile * math.sqrt(1 + 1 / count))


def design_probability(beta: float) -> float:
    """Return the design probability for the finite-sample factor.

    Table D2 is built on 0.001, not on the 0.00118 that 0.8 * 3.8 implies.
    """
    return float(_TABLE_D2_PROBABILITY * stats.norm.sf(SENSITIVITY * beta) / stats.norm.sf(SENSITIVITY * USUAL_BETA))


def known_factors(beta: float) -> tuple[float, float]:
    """Return the fractile factors for a scatter that is known beforehand: 1.64 and 3.04."""
    return float(stats.norm.isf(FRACTILE)), SENSITIVITY * beta


def annex_d_factor(
    bias: float, deviation: float, input_cov: float, k_inputs: float, k_error: float, is_mean: bool
) -> float:
    """Apply equations D.17 and D.21. A median bias takes no -Q^2/2 for the model error, only for the inputs.

    Negative fractile factors give an upper value.
    """
    input_variance = math.log1p(input_cov**2)  # Qrt^2
    error_variance = deviation**2  # Qdelta^2
    total_deviation = math.sqrt(input_variance + error_variance) or 1.0  # Q
    fractile_shift = (k_inputs * input_variance + k_error * error_variance) / total_deviation
    mean_to_median = (input_variance + (error_variance if is_mean else 0.0)) / 2
    return bias * math.exp(-fractile_shift - mean_to_median)


def plain_annex_d(tests: np.ndarray, predicted: np.ndarray, beta: float, input_cov: float, sign: int) -> AnnexD:
    """Apply Annex D as it is written. `sign` is 1 where a lower value is safe, and -1 where a higher one is."""
    slope = float(tests @ predicted / (predicted @ predicted))
    deviation = float(np.log(tests / predicted).std(ddof=1))
    known = kn, kdn = known_factors(beta)
    if len(tests) < _MANY_TESTS:
        kn, kdn = fractile_factor(FRACTILE, len(tests)), fractile_factor(design_probability(beta), len(tests))
    characteristic, design = (
        annex_d_factor(slope, deviation, input_cov, sign * k_inputs, sign * k_error, is_mean=True)
        for k_inputs, k_error in zip(known, (kn, kdn), strict=True)
    )
    return AnnexD(slope, math.sqrt(math.expm1(deviation**2)), kn, kdn, characteristic, design)
