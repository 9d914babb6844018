"""Removal of a formula's bias, so that the formula does not lose a comparison only because it is conservative."""

import numpy as np

from symfrp.assess import OutOfFold
from symfrp.assess.splits import Split
from symfrp.fitting.scores import is_invalid

FEWEST_STUDIES_FOR_A_BIAS = 2
"""The bias of a single study is mostly that of its laboratory."""


def remove_bias(
    written: OutOfFold, measured: np.ndarray, scope: np.ndarray, split: Split, blocks: np.ndarray
) -> OutOfFold | None:
    """Multiply each fold by the geometric mean of test / prediction over its training tests in the formula's scope.

    Return None if the training tests of some fold have too few studies in the scope.
    """
    predicted, by_fit = np.full(len(measured), np.nan), []
    fits = written.by_fit or [written.predicted] * len(split.trainings)  # a given equation has one value per test
    for training, values in zip(split.trainings, fits, strict=True):
        known = training & scope & ~is_invalid(values)
        if len(np.unique(blocks[known])) < FEWEST_STUDIES_FOR_A_BIAS:
            return None
        by_fit.append(values * np.exp(np.log(measured[known] / values[known]).mean()))
        predicted[~training] = by_fit[-1][~training]
    return OutOfFold(predicted, written.pooled, {}, tuple(by_fit))
