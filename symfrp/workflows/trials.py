"""Every model's predictions under every split of the same tests: what a comparison's tables are made from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symfrp.assess import OutOfFold
from symfrp.assess.splits import Split
from symfrp.data import TestData
from symfrp.fitting.folds import Folds
from symfrp.workflows.clauses import Clauses

BY_STUDY, TOGETHER, RANDOM = "by study", "replicates together", "random split"


class Breakdown(NamedTuple):
    """The tests parted by one column."""

    column: str
    parts: dict[str, np.ndarray]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Trials:
    """The predictions, and the rows that each is scored on."""

    tests: TestData
    folds: Folds
    splits: dict[str, Split]
    """The first gives the headline."""
    out_of_fold: dict[str, dict[str, OutOfFold]]
    """By split and model."""
    clauses: Clauses
    in_scope: dict[str, np.ndarray]
    """For each clause, the rows inside its scope and range."""
    breakdowns: list[Breakdown]
    seed: int

    @property
    def headline(self) -> str:
        """The name of the split that ranks the models."""
        return next(iter(self.splits))

    def held_out(self, split: str) -> dict[str, np.ndarray]:
        """Each model's prediction for each row from a fit that did not see it; NaN for a row that every fit saw."""
        return {name: each.predicted for name, each in self.out_of_fold[split].items()}

    @property
    def fits(self) -> dict[str, dict[str, tuple[np.ndarray, ...]]]:
        """By split and model: each fit's predictions for every row, those that it was trained on too."""
        return {split: {name: each.by_fit for name, each in own.items()} for split, own in self.out_of_fold.items()}
