"""Exact Shapley values for a few inputs. The shap package gives the same, but first compiles for several seconds."""

from collections.abc import Callable
from itertools import combinations
from math import comb

import numpy as np

_POINTS_AT_ONCE = 100_000


def shapley_interactions(
    model: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """Return the interactions, as (row, input, input).

    Each pair's interaction is halved between its two cells, and a line adds up to its input's value.

    A pair's interaction is its Shapley-Taylor index (Sundararajan, Dhamdhere and Agarwal, 2020), as in shap's ExactExplainer.
    """
    count = rows.shape[1]
    coalitions = np.arange(2**count)
    holds = (coalitions[:, None] >> np.arange(count) & 1).astype(bool)
    worths, sizes = _worths(model, rows, background, holds), holds.sum(axis=1)
    shares = np.zeros((len(rows), count, count))
    for first, second in combinations(range(count), 2):
        without, one, other = coalitions[~holds[:, first] & ~holds[:, second]], 1 << first, 1 << second
        gains = (
            worths[:, without | one | other]
            - worths[:, without | one]
            - worths[:, without | other]
            + worths[:, without]
        )
        shares[:, first, second] = shares[:, second, first] = gains @ _chances(sizes[without], count)
    for place in range(count):
        without = coalitions[~holds[:, place]]
        value = (worths[:, without | 1 << place] - worths[:, without]) @ _chances(sizes[without], count)
        shares[:, place, place] = value - shares[:, place].sum(axis=1)
    return shares


def _worths(
    model: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, background: np.ndarray, holds: np.ndarray
) -> np.ndarray:
    """Return the value of each coalition, as (row, coalition).

    It is the mean prediction with the coalition's inputs from the row, and the rest from the background.
    """
    at_once = max(_POINTS_AT_ONCE // (len(holds) * len(background)), 1)
    worths = []
    for start in range(0, len(rows), at_once):
        points = np.where(holds[:, None], rows[start : start + at_once, None, None], background)
        worths.append(model(points.reshape(-1, rows.shape[1])).reshape(points.shape[:3]).mean(axis=2))
    return np.concatenate(worths)


def _chances(sizes: np.ndarray, players: int) -> np.ndarray:
    """Return the chance that exactly such a coalition comes before one more player, when all come in a random order."""
    return np.array([1 / (players * comb(players - 1, size)) for size in sizes.tolist()])
