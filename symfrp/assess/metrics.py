"""Measures of fit, by their standard definitions. `ratio` always means test over prediction."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import require_aligned
from symfrp.fitting.scores import is_invalid, log_error, rmse

DEMERIT_SCALES = {
    "adapted": ((0.5, 0.85, 1.15, 2.0), (10, 5, 0, 1, 2)),
    "Collins 2001": ((0.5, 0.65, 0.85, 1.3, 2.0), (10, 5, 2, 0, 1, 2)),
}
"""The ratios at which each class ends, and each class's points."""
HISTOGRAM_EDGES = (0.5, 0.65, 0.8, 0.9, 1.0, 1.1, 1.2, 1.5, 2.0)


def metrics(tests: Any, predicted: Any, n_inputs: int = 0) -> dict[str, float]:
    """Every measure by name; NaN where one is not defined.

    Measures of the ratio need positive tests, and leave out the invalid predictions, which are counted.
    """
    require_aligned(tests=tests, predicted=predicted)
    y, p = np.asarray(tests, dtype=float), np.asarray(predicted, dtype=float)
    is_positive = bool((y > 0).all())
    invalid = is_invalid(p) if is_positive else ~np.isfinite(p)
    with np.errstate(all="ignore"):
        found = {"tests": len(y), "invalid": invalid.sum(), "log error": log_error(y, p) if is_positive else np.nan}
        found |= _errors(y, p, n_inputs) | _golbraikh_tropsha(y, p)
        found |= _ratios(pd.Series((y / p)[~invalid] if is_positive else [], dtype=float))
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in found.items()}


def _correlation(y: np.ndarray, p: np.ndarray) -> float:
    return _covariation(y, p) / np.sqrt(_covariation(y, y) * _covariation(p, p))


def _covariation(first: np.ndarray, second: np.ndarray) -> Any:
    return (first - first.mean()) @ (second - second.mean())


def performance_index(y: np.ndarray, p: np.ndarray) -> float:
    """Gandomi's index: the RMSE over the mean test, over 1 + R."""
    return rmse(y, p) / np.abs(y.mean()) / (1 + _correlation(y, p))


def objective_function(training_index: float, validation_index: float, n_training: float, n_validation: float) -> float:
    """Gandomi's OF, from the performance index on each set."""
    return ((n_training - n_validation) * training_index + 2 * n_validation * validation_index) / (
        n_training + n_validation
    )


def _errors(y: np.ndarray, p: np.ndarray, n_inputs: int) -> dict[str, Any]:
    r2, freedom = 1 - np.sum((y - p) ** 2) / _covariation(y, y), len(y) - n_inputs - 1
    return {
        "R": _correlation(y, p),
        "R2": r2,
        "adjusted R2": 1 - (1 - r2) * (len(y) - 1) / freedom if freedom > 0 else np.nan,
        "MSE": np.mean((y - p) ** 2),
        "RMSE": rmse(y, p),
        "MAE": np.mean(np.abs(y - p)),
        "MAPE (%)": 100 * np.mean(np.abs((y - p) / y)),
        "slope": _covariation(y, p) / _covariation(y, y),
        "performance index": performance_index(y, p),
    }


def _golbraikh_tropsha(y: np.ndarray, p: np.ndarray) -> dict[str, Any]:
    k, k_prime, r2 = y @ p / (p @ p), y @ p / (y @ y), _correlation(y, p) ** 2
    r0 = 1 - np.sum((y - k * p) ** 2) / _covariation(y, y)
    r0_prime = 1 - np.sum((p - k_prime * y) ** 2) / _covariation(p, p)
    q2 = 1 - np.sum((y - p) ** 2) / _covariation(y, y)
    is_close = any(
        abs(r2 - each) / r2 < 0.1 and 0.85 <= slope <= 1.15 for each, slope in ((r0, k), (r0_prime, k_prime))
    )
    return {
        **{"GT k": k, "GT k'": k_prime, "GT R0^2": r0, "GT R0'^2": r0_prime, "GT Rm": r2 * (1 - np.sqrt(abs(r2 - r0)))},
        "GT passed": q2 > 0.5 and r2 > 0.6 and abs(r0 - r0_prime) < 0.3 and is_close,
    }


def _ratios(ratios: pd.Series) -> dict[str, Any]:
    count = len(ratios) or np.nan
    return {
        "mean ratio": ratios.mean(),
        "CoV": ratios.std() / ratios.mean(),
        "5% fractile": ratios.quantile(0.05),
        "share unsafe": (ratios < 1).mean(),
        "a20": ratios.between(0.8, 1.2).mean(),
        "demerit points (adapted, total)": demerit_points(ratios, "adapted") if len(ratios) else np.nan,
        "demerit points (Collins 2001, per 100)": 100 * demerit_points(ratios, "Collins 2001") / count,
    }


def demerit_points(ratios: Any, scale: str) -> float:
    ends, points = DEMERIT_SCALES[scale]
    return float(np.take(points, np.searchsorted(ends, ratios, side="right")).sum())


def ratio_histogram(tests: np.ndarray, predicted: np.ndarray) -> dict[str, int]:
    """How many ratios fall in each class, which includes its lower end."""
    valid, edges = ~is_invalid(predicted), HISTOGRAM_EDGES
    counts = np.bincount(
        np.searchsorted(edges, tests[valid] / predicted[valid], side="right"), minlength=len(edges) + 1
    )
    names = [f"under {edges[0]}", *(f"{low} to {high}" for low, high in pairwise(edges)), f"{edges[-1]} and over"]
    return dict(zip(names, counts.tolist(), strict=True))
