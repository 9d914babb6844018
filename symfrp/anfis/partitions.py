"""Initial rules from fuzzy c-means, subtractive clustering or a grid. Each method gives centres and half widths."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

_FUZZINESS = 1.5
"""At the usual 2, fuzzy c-means puts every centre at the mean once there are several inputs."""
_HALF_WIDTHS_PER_DEVIATION = 1.5
_MOST_POINTS = 2_000
_TOLERANCE, _MOST_ITERATIONS = 1e-3, 100
_LEAST_SQUARED_DISTANCE = 1e-3
"""An offset that keeps the first grade of a test finite when the test is itself a centre."""

# Subtractive clustering.
_SQUASH = 1.25
"""A centre removes density over this many radii."""
_ACCEPT, _REJECT = 0.5, 0.15
"""Shares of the first centre's density. Between them, a test becomes a centre only if it is far from the others."""


class Partition(NamedTuple):
    """The untrained fuzzy sets, and which of them each rule takes."""

    rule_sets: np.ndarray
    centres: np.ndarray
    """The centres, as (input, set)."""
    half_widths: np.ndarray


def grid(ranges: np.ndarray, n_sets: int) -> Partition:
    """Return evenly spaced sets that cross at one half, and a rule for every combination."""
    centres = np.linspace(ranges[:, 0], ranges[:, 1], n_sets, axis=1)
    half_widths = np.broadcast_to(np.ptp(ranges, axis=1)[:, None] / (2 * (n_sets - 1)), centres.shape)
    return Partition(np.array(list(product(range(n_sets), repeat=len(ranges)))), centres, half_widths)


def clustered(centres: np.ndarray, half_widths: np.ndarray) -> Partition:
    """Return one rule for each cluster, with its own set for every input."""
    n_inputs, n_rules = centres.shape
    return Partition(np.repeat(np.arange(n_rules)[:, None], n_inputs, axis=1), centres, half_widths)


def fuzzy_c_means(inputs: np.ndarray, n_rules: int, rng: np.random.Generator) -> Partition:
    """Return one rule for each of scikit-fuzzy's clusters, as wide as the cluster."""
    from skfuzzy import cmeans

    points = _subsample(inputs, rng)
    squared_distances = cdist(_first_centres(points.T, n_rules, rng), points.T, "sqeuclidean")
    nearness = 1 / (squared_distances + _LEAST_SQUARED_DISTANCE)
    start = nearness / nearness.sum(axis=0)
    # Given `init`, cmeans does not use the global random generator.
    centres, grades, *_ = cmeans(points, n_rules, _FUZZINESS, error=_TOLERANCE, maxiter=_MOST_ITERATIONS, init=start)
    squares = np.einsum("rn,irn->ir", grades, (points[:, None, :] - centres.T[..., None]) ** 2) / grades.sum(axis=1)
    return clustered(centres.T, _HALF_WIDTHS_PER_DEVIATION * np.sqrt(squares))


def _first_centres(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    from sklearn.cluster import kmeans_plusplus

    return kmeans_plusplus(points, count, random_state=int(rng.integers(2**31)))[0]


def subtractive(inputs: np.ndarray, radius: float, most_rules: int, rng: np.random.Generator) -> Partition:
    """Choose the rules by Chiu's subtractive clustering.

    The densest test becomes a centre, and the density within `radius` of it is removed. `radius` is a share of each
    input's range.
    """
    spans = np.ptp(inputs, axis=1)
    points = _subsample(inputs, rng).T
    distances = cdist(points / spans, points / spans) / radius
    potentials = np.exp(-4 * distances**2).sum(axis=1)
    first = potentials.max()
    chosen: list[int] = []
    while len(chosen) < most_rules and potentials.max() > _REJECT * first:
        best = int(np.argmax(potentials))
        if potentials[best] > _ACCEPT * first or distances[best, chosen].min() + potentials[best] / first >= 1:
            chosen.append(best)
            potentials = potentials - potentials[best] * np.exp(-4 * (distances[best] / _SQUASH) ** 2)
        else:
            potentials[best] = 0.0
    half_widths = radius * spans * np.sqrt(np.log(2)) / 2
    return clustered(points[chosen].T, np.repeat(half_widths[:, None], len(chosen), axis=1))


def _subsample(inputs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    count = inputs.shape[1]
    return inputs if count <= _MOST_POINTS else inputs[:, rng.choice(count, _MOST_POINTS, replace=False)]
