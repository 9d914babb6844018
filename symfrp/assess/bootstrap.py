"""How much of a difference between two models could be due to which studies were tested."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

_RESAMPLES = 2_000
_MOST_DRAWS = 500_000
"""The greatest number of draws that are held in memory at one time."""
FEWEST_FOR_A_VERDICT = 5
"""With fewer studies, an interval is too unreliable to decide between two models."""
_ENDS = (0.025, 0.975)


class Difference(NamedTuple):
    """One model's error minus another's, with its 95% interval; NaN if there are too few blocks for an interval."""

    value: float
    low: float
    high: float

    @property
    def verdict(self) -> Literal["better", "tie", "worse", "unknown"]:
        """The verdict on the first model. It is a tie if the interval includes zero."""
        if np.isnan(self.low):
            return "unknown"
        return "worse" if self.low > 0 else "better" if self.high < 0 else "tie"


def paired_difference(first: np.ndarray, second: np.ndarray, blocks: np.ndarray, seed: int = 0) -> Difference:
    """Return the difference between two models' root mean square errors on the same tests, with a block bootstrap interval."""
    errors, resampled = _resampled([first, second], blocks, seed)
    low, high = np.quantile(resampled[:, 0] - resampled[:, 1], _ENDS)
    return Difference(float(errors[0] - errors[1]), float(low), float(high))


def gaps_to_best(misses: Mapping[str, np.ndarray], blocks: np.ndarray, seed: int = 0) -> pd.DataFrame:
    """Return each model's root mean square error, its gap to the best, and the gap's 95% interval over resampled blocks."""
    errors, resampled = _resampled(misses.values(), blocks, seed)
    best = int(np.argmin(np.nan_to_num(errors, nan=np.inf)))
    low, high = np.quantile(resampled - resampled[:, [best]], _ENDS, axis=0)
    verdicts = np.where(low > 0, "worse", np.where(np.isnan(low), "unknown", "tie")).astype(object)
    verdicts[best] = "best"
    table = {"error": errors, "gap": errors - errors[best], "gap from": low, "gap to": high, "verdict": verdicts}
    return pd.DataFrame(table, index=list(misses))


def _resampled(misses: Iterable[np.ndarray], blocks: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each model's error, and a row of errors for each resample, widened to allow for few blocks."""
    codes, rng = pd.factorize(blocks)[0], np.random.default_rng(seed)
    counts, squares = np.bincount(codes), np.array([np.bincount(codes, each**2) for each in misses])
    errors = np.sqrt(squares.sum(axis=1) / counts.sum())
    if len(counts) < FEWEST_FOR_A_VERDICT:
        return errors, np.full((1, len(errors)), np.nan)
    n_blocks, parts = len(counts), []
    for some in np.array_split(np.arange(_RESAMPLES), min(1 + _RESAMPLES * n_blocks // _MOST_DRAWS, _RESAMPLES)):
        drawn = rng.integers(n_blocks, size=(len(some), n_blocks)) + n_blocks * np.arange(len(some))[:, None]
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        parts.append(np.sqrt(times @ squares.T / (times @ counts)[:, None]))
    resampled = np.vstack(parts)
    return errors, errors + _widening(len(counts)) * (resampled - errors)


def _widening(count: int) -> float:
    """Return the width of Student's interval for a mean, divided by the bootstrap's.

    Resamples of a few blocks spread too little.
    """
    return float(np.sqrt(count / (count - 1)) * stdtrit(count - 1, _ENDS[1]) / ndtri(_ENDS[1]))
