"""Study effects: the errors of one laboratory's tests are correlated, more so for similar tests, most for replicates.

Each study departs from the true relation by a random intercept and a smooth random function of the inputs. Shrinking
every column along the few directions in which a study can depart ("whitening") turns that model into ordinary least
squares. A trend then has little weight until it recurs in other studies, however many tests one study has on it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from symfrp.fitting.power_law import power_law_columns
from symfrp.fitting.sample import Sample

_FEWEST_STUDIES = 3
_SMOOTH_SHARES = (0.0, 0.3, 0.7, 0.95)
"""Candidates for the smooth function's share of a study's variance; the rest is its intercept's."""
_VARIANCE_RATIOS = (0.0, *np.geomspace(0.05, 4, 10))
"""Candidates for a study's variance over the variance between its tests. They stop at 4, because the power law's own
misfit looks like study variance, and would hide the shapes that a search should find."""
_MANY_STUDIES = 15
_MOST_DIRECTIONS = 32
_NEGLIGIBLE = 0.03
_EXPLAINED = 1e-3
"""A study needs no more directions once they leave under this share of every test's variance."""


@dataclass(frozen=True)
class StudyEffects:
    """How the tests' errors are correlated, in the form that whitening needs."""

    weights: np.ndarray
    """Each row's weight; their sum is the number of independent tests that the rows are equivalent to."""
    directions: sparse.csr_array
    """Orthonormal rows, each within one study."""
    variances: np.ndarray
    """The variance along each direction, over the variance between a study's tests."""

    @cached_property
    def count(self) -> float:
        """The effective sample size."""
        return float(self.weights.sum())

    @cached_property
    def pulls(self) -> np.ndarray:
        """The share of a column that whitening removes along each direction."""
        return 1 - 1 / np.sqrt(1 + self.variances)

    @cached_property
    def _spread(self) -> sparse.csr_array:
        return sparse.csr_array(self.directions.T * self.pulls)

    def whiten(self, columns: np.ndarray) -> np.ndarray:
        """Return the columns, weighted and shrunk so that ordinary least squares on them allows for the studies."""
        weighted = (np.sqrt(self.weights) * columns.T).T
        return weighted - self._spread @ (self.directions @ weighted) if len(self.variances) else weighted

    def products(self, columns: np.ndarray) -> np.ndarray:
        """Return the products of whitened columns, for a batch given as (batch, column, row)."""
        weighted = columns * np.sqrt(self.weights)
        products = weighted @ weighted.mT
        if len(self.variances):
            stacked = weighted.reshape(-1, len(self.weights))
            along = (self.directions @ stacked.T).T.reshape(*columns.shape[:2], -1)
            products -= (along * (self.variances / (1 + self.variances))) @ along.mT
        return products

    def precision_times(self, column: np.ndarray) -> np.ndarray:
        """Return half the gradient of the whitened column's sum of squares."""
        white = self.whiten(column)
        return self.whiten(white / np.sqrt(self.weights)) * np.sqrt(self.weights)

    def tempered(self, sample: Sample) -> "StudyEffects":
        """Return the effects weakened in proportion where there are many studies, whose errors then average out.

        With full whitening, a short equation would fit the trends inside studies and neglect those between them.
        """
        if sample.studies is None:
            return self
        shares = np.bincount(sample.studies, sample.weights) / len(sample)
        variances = self.variances * min(_MANY_STUDIES * shares @ shares, 1.0)
        kept = np.flatnonzero(variances > _NEGLIGIBLE)
        return StudyEffects(self.weights, self.directions[kept], variances[kept])

    def take(self, rows: np.ndarray) -> "StudyEffects":
        """Return the effects of some whole studies, given by a mask of their rows."""
        directions = self.directions[:, np.flatnonzero(rows)]
        kept = np.flatnonzero(np.diff(directions.indptr))
        return StudyEffects(self.weights[rows], directions[kept], self.variances[kept])


def estimate_effects(sample: Sample, target: np.ndarray, by_study: bool = True) -> StudyEffects:
    """Estimate the study effects in the residuals of a power-law fit to `target`, by restricted maximum likelihood."""
    columns = power_law_columns(sample)
    columns -= columns.mean(axis=0)
    columns[:, : len(sample.numeric)] /= columns[:, : len(sample.numeric)].std(axis=0) + 1e-300
    design = np.column_stack([np.ones(len(sample)), columns])
    target = (target - target.mean()) / (target.std() or 1.0)
    residuals = target - design @ np.linalg.lstsq(design, target, rcond=1e-10)[0]
    studies = sample.studies
    if not by_study or studies is None or studies.max() + 1 < _FEWEST_STUDIES:
        weights = sample.weights / (_replicate_inflation(sample.replicates, residuals) if by_study else 1.0)
        return StudyEffects(weights, sparse.csr_array((0, len(sample))), np.zeros(0))

    # The 1 shrinks a small study's mean, so that a study's only test keeps part of its residual.
    study_means = np.bincount(studies, residuals) / (np.bincount(studies) + 1)
    within = residuals - study_means[studies]
    weights = sample.weights / _replicate_inflation(sample.replicates, within)
    members = _alike_in_length(studies)
    shapes = [_smooth_shapes(columns[rows] / np.sqrt(len(sample.numeric) or 1)) for rows in members]
    weighted = np.column_stack([design, target]) * np.sqrt(weights)[:, None]
    gram = weighted.T @ weighted

    def likeliest_with(share: float) -> tuple[float, sparse.csr_array, np.ndarray]:
        directions, variances = _directions(members, shapes, share, weights)
        along = directions @ weighted
        deviances = [_deviance(gram, along, ratio * variances, weights.sum()) for ratio in _VARIANCE_RATIOS]
        return min(deviances), directions, _VARIANCE_RATIOS[int(np.argmin(deviances))] * variances

    _, directions, variances = min(map(likeliest_with, _SMOOTH_SHARES), key=lambda trial: trial[0])
    kept = np.flatnonzero(variances > _NEGLIGIBLE)
    return StudyEffects(weights, directions[kept], variances[kept])


def _alike_in_length(studies: np.ndarray) -> list[np.ndarray]:
    """Return the rows of every study as one (study, test) array per study size, so that they are processed together."""
    order, lengths = np.argsort(studies, kind="stable"), np.bincount(studies)
    starts = np.cumsum(lengths) - lengths
    return [order[starts[lengths == length, None] + np.arange(length)] for length in np.unique(lengths[lengths > 0])]


def _smooth_shapes(points: np.ndarray) -> np.ndarray:
    """Return a pivoted Cholesky factor for each study: a few columns whose products give its tests' Gaussian kernel."""
    n_studies, n_tests, _ = points.shape
    shapes, unexplained = np.zeros((n_studies, n_tests, min(n_tests, _MOST_DIRECTIONS))), np.ones((n_studies, n_tests))
    for rank in range(shapes.shape[2]):
        pivots = np.arange(n_studies), np.argmax(unexplained, axis=1)
        if not (is_open := unexplained[pivots] >= _EXPLAINED).any():
            return shapes[:, :, :rank]
        likeness = np.exp(-((points - points[pivots][:, None]) ** 2).sum(axis=2) / 2)
        left = likeness - (shapes @ shapes[pivots][:, :, None])[:, :, 0]
        shapes[is_open, :, rank] = left[is_open] / np.sqrt(unexplained[pivots][is_open, None])
        unexplained -= shapes[:, :, rank] ** 2
    return shapes


def _directions(
    members: list[np.ndarray], shapes: list[np.ndarray], smooth_share: float, weights: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray]:
    units, places, variances = [], [], []
    for rows, shape in zip(members, shapes, strict=True):
        parts = np.full((*rows.shape, 1), np.sqrt(1 - smooth_share))
        if smooth_share:
            parts = np.concatenate([parts, np.sqrt(smooth_share) * shape], axis=2)
        vectors, sizes, _ = np.linalg.svd(parts * np.sqrt(weights[rows])[:, :, None], full_matrices=False)
        units.append(vectors.mT.ravel())
        places.append(np.repeat(rows.astype(np.int32), sizes.shape[1], axis=0))
        variances.append(sizes.ravel() ** 2)
    starts = np.cumsum(np.concatenate([[0], *(np.full(len(each), each.shape[1]) for each in places)]), dtype=np.int32)
    entries = np.concatenate(units), np.concatenate([each.ravel() for each in places]), starts
    return sparse.csr_array(entries, (len(starts) - 1, len(weights))), np.concatenate(variances)


def _deviance(gram: np.ndarray, along: np.ndarray, variances: np.ndarray, count: float) -> float:
    """Return minus twice the restricted log likelihood of regressing the last column on the others."""
    white = gram - (along.T * (variances / (1 + variances))) @ along
    inputs = white[:-1, :-1] + 1e-3 * np.eye(len(white) - 1)
    explained = white[-1, :-1] @ np.linalg.solve(inputs, white[:-1, -1])
    squares = max(white[-1, -1] - explained, 1e-12)
    freedom = max(count - len(inputs), 1.0)
    return float(freedom * np.log(squares) + np.log1p(variances).sum() + np.linalg.slogdet(inputs)[1])


def _replicate_inflation(replicates: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return the factor by which each row is overcounted, given the correlation of the residuals of replicates."""
    counts = np.bincount(replicates)
    freedom = len(residuals) - len(counts)
    total_variance = np.mean(residuals**2)
    if freedom == 0 or total_variance == 0:
        return np.ones(len(residuals))
    means = np.bincount(replicates, residuals) / counts
    pure_error = np.sum((residuals - means[replicates]) ** 2) / freedom
    correlation = np.clip(1 - pure_error / total_variance, 0, 1)
    return 1 + (counts[replicates] - 1) * correlation
