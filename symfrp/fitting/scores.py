"""The two errors by which models are ranked."""

import math
from typing import Any

import numpy as np

_CLIP = math.log(10)
"""The limit on one log ratio: a factor of 10, so that one extreme prediction cannot decide a ranking alone."""


def is_invalid(predicted: np.ndarray) -> np.ndarray:
    """Mark the predictions that are impossible for a positive quantity."""
    return ~(np.isfinite(predicted) & (predicted > 0))


def log_ratios(tests: Any, predicted: Any) -> np.ndarray:
    """Return ln(test / prediction), clipped to a factor of 10. An invalid prediction counts as 10 times too low."""
    tests, predicted = np.asarray(tests, dtype=float), np.asarray(predicted, dtype=float)
    invalid = is_invalid(predicted)
    ratios = np.log(tests) - np.log(np.where(invalid, 1.0, predicted))
    return np.where(invalid, _CLIP, np.clip(ratios, -_CLIP, _CLIP))


def log_error(tests: Any, predicted: Any, weights: Any = None) -> float:
    """Return the root mean square of `log_ratios`: 0.20 is roughly 20% scatter."""
    return math.sqrt(np.average(log_ratios(tests, predicted) ** 2, weights=weights))


def rmse(tests: Any, predicted: Any, weights: Any = None) -> float:
    """Return the root mean square error. It is NaN or infinite if any prediction is."""
    misses = np.asarray(tests, dtype=float) - np.asarray(predicted, dtype=float)
    return math.sqrt(np.average(misses**2, weights=weights))
