"""Many small fits by least squares, all at once. One call of a general solver for each would be far slower."""

from collections.abc import Callable

import numpy as np

Misses = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""A function of one row of constants for each of some fits, and of those fits' numbers.

It returns one row of residuals for each fit.
"""

_ROUNDS, _TOLERANCE = 100, 1e-8
_STEP = 1e-7
"""The finite-difference step, as a share of each constant's scale."""
_FIRST_DAMPING, _MOST_DAMPING = 1e-6, 1e8


def fit_many(misses: Misses, starts: np.ndarray, low: np.ndarray, high: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Improve each row of `starts` by the method of Levenberg and Marquardt, inside the bounds."""
    solutions, damping, going = starts.copy(), np.full(len(starts), _FIRST_DAMPING), np.arange(len(starts))
    least = misses(solutions, going)
    for _ in range(_ROUNDS):
        own, now = solutions[going], least[going]
        slopes = np.stack([(misses(own + step, going) - now) / _STEP for step in np.diag(_STEP * scales)], axis=1)
        descent = -np.einsum("fcn,fn->fc", slopes, now)
        # A constant that would move beyond its bound stays at the bound.
        is_free = ~(((own <= low) & (descent < 0)) | ((own >= high) & (descent > 0)))
        slopes *= is_free[..., None]
        products = slopes @ slopes.transpose(0, 2, 1)
        added = damping[going] * (np.trace(products, axis1=1, axis2=2) + _TOLERANCE)
        steps = np.linalg.solve(products + added[:, None, None] * np.eye(len(scales)), (descent * is_free)[..., None])
        tried = np.clip(own + steps[..., 0] * scales, low, high)
        cost, after = np.sum(now**2, axis=1), misses(tried, going)
        gain = cost - np.sum(after**2, axis=1)
        solutions[going[gain > 0]], least[going[gain > 0]] = tried[gain > 0], after[gain > 0]
        damping[going] = np.maximum(damping[going] * np.where(gain > 0, 0.1, 5), 1e-12)
        going = going[(np.abs(gain) > _TOLERANCE * cost) & (damping[going] < _MOST_DAMPING)]
        if not len(going):
            break
    return solutions
