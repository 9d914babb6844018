"""Huber's weights, so that a few outliers do not set the shape of an equation. They still count in its score."""

import numpy as np

from symfrp.fitting.power_law import power_law_columns
from symfrp.fitting.sample import Sample

_FULL_WEIGHT = 2.0
"""A test within this many standard deviations of the rough power-law fit keeps its whole weight."""
_SD_A_MEDIAN = 1.4826
"""A normal distribution's standard deviation over its median absolute deviation."""
_CURVE_SCALE, _CURVE_REACH = 0.3, 2.5
"""The prior scale of a curvature, and the standard deviations beyond which an input adds no more to it."""
_STUDY_SHRINKAGE = 4.0
"""The shrinkage of a study's offset, in tests. A large study keeps its offset; a single test cannot be masked by one."""
_PASSES = 8


def outlier_weights(sample: Sample) -> np.ndarray:
    """Return a weight from 0 to 1 for each test.

    The weight depends on the test's distance from a power law that may curve, with an offset for each study.
    """
    columns = power_law_columns(sample)
    columns = (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-300)
    curves = _CURVE_SCALE * np.clip(columns[:, : len(sample.numeric)], -_CURVE_REACH, _CURVE_REACH) ** 2
    design = np.column_stack([np.ones(len(sample)), columns, curves])
    ridge = np.diag(np.arange(design.shape[1]) > 0)
    target, studies = np.log(sample.y), sample.studies
    huber, offsets = np.ones(len(sample)), np.zeros(len(sample))
    for _ in range(_PASSES):
        weights = sample.weights * huber
        weighted = design.T * weights
        residuals = target - design @ np.linalg.solve(weighted @ design + ridge, weighted @ (target - offsets))
        if studies is not None:
            means = np.bincount(studies, weights * residuals) / (np.bincount(studies, weights) + _STUDY_SHRINKAGE)
            offsets = means[studies]
        distances = np.abs(residuals - offsets)
        reach = _FULL_WEIGHT * _SD_A_MEDIAN * np.median(distances)
        if reach == 0:
            break
        huber = reach / np.maximum(distances, reach)
    return huber
