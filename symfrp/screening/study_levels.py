"""How far each study lies from a rough law of the other studies."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # which loads a part only when it is used

from symfrp.data.audit.rough_law import MAD_TO_DEVIATION, RoughLaw, columns_of
from symfrp.screening.database import Database

_FEWEST_STUDIES = 4
_OUTLYING, _OUTLYING_IF_DOUBLED = 3.0, 2.3
"""In robust deviations of the studies' levels. With very many studies, both are raised."""
_LEAST_OUTLYING = 0.1
MAY_BE_DOUBLED = math.log(1.55), math.log(2.8)
_WITHIN = 0.1
"""The weight of the differences between studies in a slope, beside 1 for the differences inside a study."""
_SHRINKING = 0.3


class StudyLevels(NamedTuple):
    """Levels are logarithms, and the middle study's is zero."""

    levels: np.ndarray
    """By the study's number. NaN if no law can be fitted."""
    deviation: float

    def outlying(self) -> list[int]:
        """List the studies that lie far from the rest, the furthest first."""
        if len(self.levels) < _FEWEST_STUDIES or math.isnan(self.deviation):
            return []
        sizes, by_chance = np.abs(self.levels), -scipy.special.ndtri(0.5 / len(self.levels))
        low, high = MAY_BE_DOUBLED
        is_doubled = (low <= sizes) & (sizes <= high) & (sizes > max(_OUTLYING_IF_DOUBLED, by_chance) * self.deviation)
        is_far = sizes > max(max(_OUTLYING, by_chance) * self.deviation, _LEAST_OUTLYING)
        return [study for study in np.argsort(-sizes, kind="stable").tolist() if is_doubled[study] or is_far[study]]


def study_levels(database: Database, law: RoughLaw | None) -> StudyLevels:
    """Find each study's level. The law leans toward a large or unusual study, so that lean is taken out first."""
    if law is None or not database.names:
        return StudyLevels(np.full(len(database.names), np.nan), math.nan)
    levels = _without_own_pull(database, law)
    levels = np.round(levels - np.median(levels), 9)
    return StudyLevels(levels, MAD_TO_DEVIATION * float(np.median(np.abs(levels))))


def _without_own_pull(database: Database, law: RoughLaw) -> np.ndarray:
    """Correct the law's slopes from the differences inside studies, and from those between the other studies."""
    studies, misses = database.studies, law.misses_of_the_rest
    columns = columns_of(database.numbers.dropna(axis=1)).to_numpy(dtype=float)
    both = pd.DataFrame(
        np.column_stack([np.ones(len(misses)), (columns - columns.mean(axis=0)) / columns.std(axis=0), misses])
    )
    means = both.groupby(studies).mean().to_numpy()
    inside = both.to_numpy() - means[studies]
    within = max(MAD_TO_DEVIATION * float(np.median(np.abs(inside[:, -1]))), law.deviation / 3)
    roots = 1 / np.hypot(1, inside[:, -1] / (2.4 * within)) / within
    shared = (inside * roots[:, None]).T @ (inside * roots[:, None]) * _WITHIN
    levels = means[:, -1]
    for _ in range(4):
        gaps = levels - np.median(levels)
        between = max(MAD_TO_DEVIATION * float(np.median(np.abs(gaps))), within / 3)
        weights = 1 / (1 + (gaps / (2.4 * between)) ** 2) / between**2
        own = weights[:, None, None] * means[:, :, None] * means[:, None, :]
        others = shared + own.sum(axis=0) - own
        pull = np.eye(means.shape[1] - 1) * _SHRINKING / between**2
        slopes = np.linalg.solve(others[:, :-1, :-1] + pull, others[:, :-1, -1:])[..., 0]
        levels = means[:, -1] - (means[:, :-1] * slopes).sum(axis=1)
    return levels
