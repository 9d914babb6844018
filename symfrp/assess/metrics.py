"""Measures of fit, by their standard definitions. `ratio` always means test / prediction."""

from itertools import pairwise
from typing import Any

import numpy as np

from symfrp.columns import require_aligned
from symfrp.fitting.scores import is_invalid, log_error, rmse

DEMERIT_SCALES = {
    "adapted": ((0.5, 0.85, 1.15, 2.0), (10, 5, 0, 1, 2)),
    "Collins 2001": ((0.5, 0.65, 0.85, 1.3, 2.0), (10, 5, 2, 0, 1, 2)),
}
"""The ratios at which each class ends, and each class's points."""
HISTOGRAM_EDGES = (0.5, 0.65, 0.8, 0.9, 1.0, 1.1, 1.2, 1.5, 2.0)

# The limits in Golbraikh and Tropsha's criteria.
_GT_LEAST_Q2 = 0.5
_GT_LEAST_R2 = 0.6
_GT_MOST_LOSS = 0.1
_GT_MOST_GAP = 0.3
_GT_SLOPES = (0.85, 1.15)


def metrics(tests: Any, predicted: Any, n_inputs: int = 0) -> dict[str, float]:
    """Return every measure by name; NaN where one is not defined.

    Measures of the ratio need positive tests, and leave out the invalid predictions, which are counted.

    Parameters
    ----------
    tests, predicted : array-like
        The measured results, and the predictions for them.
    n_inputs : int
        How many inputs the model has, for the adjusted R2.

    Examples
    --------
    >>> metrics([10, 20, 30], [11, 18, 33])["MAE"]
    2.0
    """
    require_aligned(tests=tests, predicted=predicted)
    y, p = np.asarray(tests, dtype=float), np.asarray(predicted, dtype=float)
    is_positive = bool((y > 0).all())
    invalid = is_invalid(p) if is_positive else ~np.isfinite(p)
    with np.errstate(all="ignore"):
        found = {"tests": len(y), "invalid": invalid.sum(), "log error": log_error(y, p) if is_positive else np.nan}
        found |= _errors(y, p, n_inputs)
        found |= _golbraikh_tropsha(y, p)
        found |= _ratios((y / p)[~invalid & is_positive])
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in found.items()}


def _correlation(y: np.ndarray, p: np.ndarray) -> float:
    return _covariation(y, p) / np.sqrt(_covariation(y, y) * _covariation(p, p))


def _covariation(first: np.ndarray, second: np.ndarray) -> Any:
    return (first - first.mean()) @ (second - second.mean())


def _mean(values: np.ndarray) -> Any:
    return values.sum() / np.float64(len(values))  # NaN for none, without NumPy's warning


def _r2(y: np.ndarray, p: np.ndarray) -> Any:
    return 1 - (y - p) @ (y - p) / _covariation(y, y)


def performance_index(y: np.ndarray, p: np.ndarray) -> float:
    """Return Gandomi's performance index: the RMSE divided by the mean test, and then by 1 + R."""
    return rmse(y, p) / np.abs(y.mean()) / (1 + _correlation(y, p))


def objective_function(training_index: float, validation_index: float, n_training: float, n_validation: float) -> float:
    """Return gandomi's OF, from the performance index on each set."""
    weighted = (n_training - n_validation) * training_index + 2 * n_validation * validation_index
    return weighted / (n_training + n_validation)


def _errors(y: np.ndarray, p: np.ndarray, n_inputs: int) -> dict[str, Any]:
    r2 = _r2(y, p)
    freedom = len(y) - n_inputs - 1
    return {
        "R": _correlation(y, p),
        "R2": r2,
        "adjusted R2": 1 - (1 - r2) * (len(y) - 1) / freedom if freedom > 0 else np.nan,
        "MSE": _mean((y - p) ** 2),
        "RMSE": rmse(y, p),
        "MAE": _mean(np.abs(y - p)),
        "MAPE (%)": 100 * _mean(np.abs(1 - p / y)),
        "slope": _covariation(y, p) / _covariation(y, y),
        "performance index": performance_index(y, p),
    }


def _golbraikh_tropsha(y: np.ndarray, p: np.ndarray) -> dict[str, Any]:
    """Return Golbraikh and Tropsha's criteria, which are based on the two regressions through the origin."""
    k = y @ p / (p @ p)
    k_prime = y @ p / (y @ y)
    r2 = _correlation(y, p) ** 2
    r0 = _r2(y, k * p)
    r0_prime = _r2(p, k_prime * y)
    is_close = any(
        abs(r2 - through_origin) / r2 < _GT_MOST_LOSS and _GT_SLOPES[0] <= slope <= _GT_SLOPES[1]
        for through_origin, slope in ((r0, k), (r0_prime, k_prime))
    )
    is_accurate = _r2(y, p) > _GT_LEAST_Q2 and r2 > _GT_LEAST_R2
    return {
        "GT k": k,
        "GT k'": k_prime,
        "GT R0^2": r0,
        "GT R0'^2": r0_prime,
        "GT Rm": r2 * (1 - np.sqrt(abs(r2 - r0))),
        "GT passed": is_accurate and abs(r0 - r0_prime) < _GT_MOST_GAP and is_close,
    }


def _ratios(ratios: np.ndarray) -> dict[str, Any]:
    count = len(ratios) or np.nan
    return {
        "mean ratio": _mean(ratios),
        "CoV": ratios.std(ddof=1) / ratios.mean() if len(ratios) > 1 else np.nan,
        "5% fractile": np.quantile(ratios, 0.05) if len(ratios) else np.nan,
        "share unsafe": _mean(ratios < 1),
        "a20": _mean((ratios >= 0.8) & (ratios <= 1.2)),
        "demerit points (adapted, total)": demerit_points(ratios, "adapted") if len(ratios) else np.nan,
        "demerit points (Collins 2001, per 100)": 100 * demerit_points(ratios, "Collins 2001") / count,
    }


def demerit_points(ratios: Any, scale: str) -> float:
    """Return the total penalty of these ratios on one of `DEMERIT_SCALES`. A class includes its lower end."""
    ends, points = DEMERIT_SCALES[scale]
    return float(np.take(points, np.searchsorted(ends, ratios, side="right")).sum())


def ratio_histogram(tests: np.ndarray, predicted: np.ndarray) -> dict[str, int]:
    """Count the ratios in each class. A class includes its lower end."""
    valid, edges = ~is_invalid(predicted), HISTOGRAM_EDGES
    counts = np.bincount(
        np.searchsorted(edges, tests[valid] / predicted[valid], side="right"), minlength=len(edges) + 1
    )
    names = [f"under {edges[0]}", *(f"{low} to {high}" for low, high in pairwise(edges)), f"{edges[-1]} and over"]
    return dict(zip(names, counts.tolist(), strict=True))
