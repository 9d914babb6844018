"""ANFIS trained by support-vector machines. The literature leaves this undefined; docs/anfis.md defines it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, product
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import kmeans_plusplus
from sklearn.svm import SVR, LinearSVR

from symfrp.anfis.network import Network
from symfrp.anfis.optimiser import Optimiser, State
from symfrp.anfis.scaled_tests import ScaledTests
from symfrp.fitting.folds import assign_folds

_PENALTIES = (1.0, 10.0)
_KERNEL_WIDTHS = (0.25, 0.5, 1.0, 2.0)
"""Candidates for the kernel's standard deviation, in units of the root mean square distance from the mean."""
_STRETCHES = (0.35, 0.5, 0.7, 1.0, 1.4, 2.0)
_NUDGE = 1.4
_MOST_TESTS = 800
_CANDIDATES = 30
_FOLDS = 3
_DECIMALS = 9
"""The decimals kept in the data passed to libsvm, which magnifies differences in the last digits."""
_LEAST_IMPORTANCE = 1e-6


@dataclass(frozen=True)
class SupportVectors(Optimiser):
    """Rules centred on the support vectors of a kernel regression, with consequents from a linear one."""

    epsilon: float = 0.1
    """The half width of the tube in which errors cost nothing, as a share of the scatter."""

    default_iterations: ClassVar[int] = 60
    allowed: ClassVar[dict[str, tuple[Any, ...]]] = {"epsilon": (0, 1)}

    def states(self, network: Network, start: np.ndarray, rng: np.random.Generator) -> Iterator[State]:
        """Yield the best state so far.

        Each iteration tries other support vectors as the centre of one rule, then other multiples of its widths.
        """
        n_inputs, n_rules = start.shape[:2]
        vectors, importance, half_width = self.support(network.tests, n_rules, rng, network.is_linear)
        seed = int(rng.integers(2**31))
        centres = kmeans_plusplus(vectors, n_rules, sample_weight=importance, random_state=seed)[0].T
        widths = np.full(centres.shape, half_width)
        along = np.vstack([np.eye(n_inputs), np.ones(n_inputs)])

        def best_of(centres: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray, State]:
            sets = network.premises.make_sets(centres, widths)
            coefficients, costs = network.consequents(sets)
            best = int(np.argmin(costs))
            return centres[best], widths[best], State(sets[best], coefficients[best], float(costs[best]))

        centres, widths, state = best_of(_copies(centres, len(_STRETCHES)), np.multiply.outer(_STRETCHES, widths))
        for rule in cycle(range(n_rules)):
            yield state
            offered = rng.choice(len(vectors), min(_CANDIDATES, len(vectors)), replace=False, p=importance)
            moved = _copies(centres, len(offered) + 1)
            moved[1:, :, rule] = vectors[offered]
            fitted = _copies(widths, len(moved))
            fitted[1::2, :, rule] = half_width * rng.choice(_STRETCHES, fitted[1::2, :, rule].shape)
            centres, widths, _ = best_of(moved, fitted)
            stretched = _copies(widths, 2 * len(along) + 1)
            stretched[1:, :, rule] *= _NUDGE ** np.vstack([along, -along])
            centres, widths, state = best_of(_copies(centres, len(stretched)), stretched)

    def support(
        self, tests: ScaledTests, fewest: int, rng: np.random.Generator, is_linear: bool = True
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Fit a tuned RBF regression to the residuals of the global law.

        Return its support vectors, their shares of the importance, and the half width of its kernel.
        """
        shared = np.vstack([tests.augmented if is_linear else tests.augmented[:1], tests.levels]).T
        residuals = tests.target - shared @ np.linalg.lstsq(shared, tests.target, rcond=1e-10)[0]
        rows = np.sort(rng.permutation(len(tests))[:_MOST_TESTS])
        points = tests.inputs.T[rows].round(_DECIMALS)
        target = (residuals[rows] / (residuals.std() or 1.0)).round(_DECIMALS)
        weights = tests.effects.weights[rows].round(_DECIMALS)
        blocks = np.unique(tests.blocks[rows], return_inverse=True)[1]
        folds = assign_folds(blocks, _FOLDS, int(rng.integers(2**31)))
        squares = cdist(points, points, "sqeuclidean")

        def fit(kernel: np.ndarray, penalty: float, used: np.ndarray) -> SVR:
            machine = SVR(kernel="precomputed", C=penalty, epsilon=self.epsilon, tol=1e-2)
            machine.random_state = 0  # not an argument of SVR, but at None it uses the global generator
            return machine.fit(kernel[np.ix_(used, used)], target[used], weights[used])

        def held_out_error(sigma: float, penalty: float) -> float:
            kernel, total = np.exp(-squares / (2 * sigma**2)), 0.0
            for held in (folds == fold for fold in range(_FOLDS)):
                if 0 < held.sum() < len(held):
                    predicted = fit(kernel, penalty, ~held).predict(kernel[np.ix_(held, ~held)])
                    total += weights[held] @ (target[held] - predicted) ** 2
            return total

        sigmas = np.sqrt(points.shape[1]) * np.array(_KERNEL_WIDTHS)
        sigma, penalty = min(product(sigmas, _PENALTIES), key=lambda pair: held_out_error(*pair))
        machine = fit(np.exp(-squares / (2 * sigma**2)), penalty, np.ones(len(rows), dtype=bool))
        importance = np.zeros(len(rows))
        importance[machine.support_] = np.abs(machine.dual_coef_[0])
        if np.count_nonzero(importance) < fewest:
            importance += _LEAST_IMPORTANCE  # a law that fits exactly gives too few support vectors
        kept = importance > 0
        return points[kept], importance[kept] / importance.sum(), sigma * np.sqrt(2 * np.log(2))

    def final_coefficients(self, network: Network, state: State) -> np.ndarray:
        """Fit each rule's departure from the global law by a linear SVR on the firing-weighted inputs."""
        white = network.tests.effects.whiten(network.design(network.strengths(state.sets[None]))[0].T)
        shared = state.coefficients[: network.n_shared]
        columns = white[:, network.n_shared : -1]
        residuals = white[:, -1] - white[:, : network.n_shared] @ shared
        ridges = np.full(columns.shape[1], network.ridges[-1])
        return np.append(shared, self.rule_coefficients(columns, residuals, ridges))

    def rule_coefficients(self, columns: np.ndarray, residuals: np.ndarray, ridges: np.ndarray) -> np.ndarray:
        """Fit whitened columns to the residuals of the global law, with no cost for an error inside the tube."""
        scales = np.sqrt(ridges / ridges[0])  # the SVR has one ridge for every column
        plain = np.linalg.solve(columns.T @ columns + np.diag(ridges), columns.T @ residuals)
        machine = LinearSVR(
            epsilon=self.epsilon * np.sqrt(np.mean((residuals - columns @ plain) ** 2)),
            C=1 / (2 * ridges[0]),
            loss="squared_epsilon_insensitive",
            fit_intercept=False,
            dual=False,
            tol=1e-10,
            max_iter=10_000,
            random_state=0,
        )
        return machine.fit(columns / scales, residuals).coef_ / scales


def _copies(array: np.ndarray, count: int) -> np.ndarray:
    return np.repeat(array[None], count, axis=0)
