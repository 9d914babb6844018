"""Compiled least squares for the gene weights, shrunk towards zero in proportion to the scatter.

Each weight has a Student's t prior. The prior keeps exponents at plausible sizes and stops two huge terms from
cancelling. Strong evidence from the tests overrides it, and it vanishes when the tests are fitted exactly.
"""

import math

import numpy as np

from symfrp.gep.kernels.compiling import compiled, inner, reordered

_SINGULAR = 1e-12
"""A column adds nothing if the earlier columns leave less than this share of its sum of squares unexplained."""

PRIOR_FREEDOM = 4.0
"""The degrees of freedom of the prior."""


@reordered
def dot(first: np.ndarray, second: np.ndarray) -> float:
    """Return the inner product of two columns."""
    total = 0.0
    for row in range(len(first)):
        total += first[row] * second[row]
    return total


@inner
def solve(gram: np.ndarray, ridges: np.ndarray, width: int, factor: np.ndarray, weights: np.ndarray) -> float:
    """Regress column 0 on columns 1 to `width` - 1, from the lower triangle of their products.

    Return the sum of squared residuals. A column that adds nothing to the earlier ones gets no weight.
    """
    # The Cholesky factor.
    for i in range(1, width):
        for j in range(1, i + 1):
            rest = gram[i, j] + (ridges[i] if i == j else 0.0)
            for k in range(1, j):
                rest -= factor[i, k] * factor[j, k]
            if i > j:
                factor[i, j] = rest * factor[j, j]
            else:  # the diagonal holds reciprocals
                factor[i, i] = 1.0 / math.sqrt(rest) if rest > _SINGULAR * gram[i, i] else 0.0
    # Forward substitution.
    squares = gram[0, 0]
    for i in range(1, width):
        rest = gram[i, 0]
        for k in range(1, i):
            rest -= factor[i, k] * weights[k]
        weights[i] = rest * factor[i, i]
        squares -= weights[i] * weights[i]
    # Back substitution.
    for i in range(width - 1, 0, -1):
        rest = weights[i]
        for k in range(i + 1, width):
            rest -= factor[k, i] * weights[k]
        weights[i] = rest * factor[i, i]
        squares -= ridges[i] * weights[i] * weights[i]
    return squares


@compiled
def solve_shrunk(
    gram: np.ndarray,
    prior_scales: np.ndarray,
    width: int,
    count: float,
    floor: float,
    ridges: np.ndarray,
    factor: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Fill `weights` and `ridges`, and return the loss: the mean squared residual, raised by the prior's cost.

    `prior_scales` holds each column's prior scale. Column 1 is the intercept, which is not shrunk.
    """
    for i in range(width):
        ridges[i] = 0.0
    squares = max(solve(gram, ridges, width, factor, weights), floor)
    for i in range(2, width):
        ridges[i] = squares / count * (PRIOR_FREEDOM + 1) / (PRIOR_FREEDOM * prior_scales[i] ** 2 + weights[i] ** 2)
    squares = max(solve(gram, ridges, width, factor, weights), floor)
    return squares / count * prior_cost(weights[2:width], prior_scales[2:width], count)


@compiled
def prior_cost(weights: np.ndarray, prior_scales: np.ndarray, count: float) -> float:
    """Return the factor by which implausible weights raise the loss."""
    odds = 1.0
    for i in range(len(weights)):
        odds *= 1.0 + (weights[i] / prior_scales[i]) ** 2 / PRIOR_FREEDOM
    return math.pow(odds, (PRIOR_FREEDOM + 1) / count)
