"""How far each study lies from a rough power-law fit to the other studies."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # SciPy loads a submodule only when it is used

from symfrp.data.audit.rough_fit import MAD_TO_DEVIATION, RoughFit
from symfrp.screening.database import Database

_FEWEST_STUDIES = 4
_OUTLYING, _OUTLYING_IF_DOUBLED = 3.0, 2.3
"""The thresholds, in robust standard deviations of the studies' levels. With very many studies, both are raised."""
_LEAST_OUTLYING = 0.1
MAY_BE_DOUBLED = math.log(1.55), math.log(2.8)
_WITH_A_TRUE_BEND = 2 / 3
"""The share of the standard deviation between studies that may remain once a real bend is fitted."""
_ROUNDS = 8
_WIDTH = 2.4
"""The width of the weights, in robust standard deviations. A residual of this size has half the usual weight."""
_LEAST_SCATTER = 0.01
_RIDGE = 0.01
"""A ridge term that keeps a slope finite where only one study decides it."""


class StudyLevels(NamedTuple):
    """The level of each study. Levels are logarithms, and the median study's is zero."""

    levels: np.ndarray
    """The levels, by the study's number. NaN if no fit is possible."""
    deviation: float
    """The standard deviation of a typical study's level."""
    extra_variances: np.ndarray | float = 0.0
    """Each level's variance beyond the typical one. It is large for a study of few tests, or of unusual specimens."""

    def outlying(self) -> list[int]:
        """List the studies that lie far from the rest, the furthest first."""
        if len(self.levels) < _FEWEST_STUDIES or math.isnan(self.deviation):
            return []
        sizes, by_chance = np.abs(self.levels), -scipy.special.ndtri(0.5 / len(self.levels))
        (low, high), deviations = MAY_BE_DOUBLED, np.sqrt(self.deviation**2 + self.extra_variances)
        is_doubled = (low <= sizes) & (sizes <= high) & (sizes > max(_OUTLYING_IF_DOUBLED, by_chance) * deviations)
        is_far = sizes > np.maximum(max(_OUTLYING, by_chance) * deviations, _LEAST_OUTLYING)
        return [study for study in np.argsort(-sizes, kind="stable").tolist() if is_doubled[study] or is_far[study]]


def study_levels(database: Database, law: RoughFit | None) -> StudyLevels:
    """Find each study's level relative to a fit with the rough fit's terms, made without that study's mean.

    The slopes come from the differences inside studies too, which a wrong factor on a whole study does not change.
    """
    if law is None or not database.names:
        return StudyLevels(np.full(len(database.names), np.nan), math.nan)
    straight = _levels(database, law.terms[:, : law.n_unbent])
    if law.n_unbent == law.terms.shape[1]:
        return straight
    # A bend may have been fitted to the study that is wrong. A real bend improves the fit to the other studies too.
    bent = _levels(database, law.terms)
    return bent if bent.deviation < _WITH_A_TRUE_BEND * straight.deviation else straight


def _levels(database: Database, terms: np.ndarray) -> StudyLevels:
    logs, terms = np.log(database.results), terms[:, np.ptp(terms, axis=0) > 0]
    both = np.column_stack([np.ones(len(terms)), (terms - terms.mean(axis=0)) / terms.std(axis=0), logs - logs.mean()])
    means = pd.DataFrame(both).groupby(database.studies).mean().to_numpy()
    is_not_alone = np.bincount(database.studies)[database.studies] > 1
    inside, within = _inside_studies((both - means[database.studies])[is_not_alone])
    levels = np.zeros(len(means))
    for _ in range(_ROUNDS):
        between = max(_robust_deviation(levels), within / 3)
        weights = (1 + (levels / (_WIDTH * between)) ** 2) ** -2 / between**2
        sums = inside + means.T @ (weights[:, None] * means)
        inverse, design = _inverse(sums), means[:, :-1]
        variances = np.einsum("ij,ij->i", design @ inverse, design)
        others_share = np.maximum(1 - weights * variances, 1e-9)  # of the prediction for each study
        levels = (means[:, -1] - design @ inverse @ sums[:-1, -1]) / others_share
        levels = np.round(levels - np.median(levels), 9)
    variances = variances / others_share + within**2 / np.bincount(database.studies)
    return StudyLevels(levels, _robust_deviation(levels), np.maximum(variances - np.median(variances), 0))


def _inside_studies(differences: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the weighted sums of products of the tests' differences from their study's mean, and their scatter."""
    weights, scatter = np.ones(len(differences)), _LEAST_SCATTER
    for _ in range(_ROUNDS // 2 if len(differences) else 0):
        sums = differences.T @ (weights[:, None] * differences)
        misses = differences[:, -1] - differences[:, :-1] @ _inverse(sums) @ sums[:-1, -1]
        scatter = max(_robust_deviation(misses), _LEAST_SCATTER)
        weights = 1 / (1 + (misses / (_WIDTH * scatter)) ** 2)
    return differences.T @ (weights[:, None] * differences) / scatter**2, scatter


def _inverse(sums: np.ndarray) -> np.ndarray:
    """Invert the sums of products of the terms. The last row and column are those of the result."""
    return np.linalg.inv(sums[:-1, :-1] + _RIDGE * np.eye(len(sums) - 1))


def _robust_deviation(misses: np.ndarray) -> float:
    return MAD_TO_DEVIATION * float(np.median(np.abs(misses)))
