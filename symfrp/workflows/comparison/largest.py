"""The score on the largest specimens. Laboratories test small members, and engineers build large ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from symfrp.assess.splits import Split, largest_specimens
from symfrp.data import TestData
from symfrp.fitting.folds import Folds
from symfrp.regression import PowerLawRegressor
from symfrp.workflows.scoring.scores import Score

LARGEST = "largest specimens"
_FEWEST_BLOCKS = 4
"""A quarter of the tests cannot be held out of fewer studies."""


@dataclass(frozen=True, eq=False)
class Largest:
    """How the rivals of one ranking did on its largest specimens, from one fit to the smaller tests."""

    rows: np.ndarray
    """A mask of the tests that were scored."""
    scores: dict[str, Score]
    """The scores by label. A rival that could not be fitted to the smaller tests has no score."""

    def column(self, models: pd.Series) -> pd.Series:
        """Return the log error of each of these models."""
        return models.map({name: each.log_error for name, each in self.scores.items()}).astype(float)


def largest_split(tests: TestData, folds: Folds) -> Split | None:
    """Hold out the studies of the largest specimens.

    Return None unless the tests are positive and come from enough studies. A specimen's size is its prediction by a
    power law, because using its measured result would select the tests that were high by chance.
    """
    if not (tests.target > 0).all() or len(np.unique(folds.blocks)) < _FEWEST_BLOCKS:
        return None
    return largest_specimens(PowerLawRegressor().fit(tests.inputs, tests.target).predict(tests.inputs), folds.blocks)
