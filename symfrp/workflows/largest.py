"""The score on the largest specimens. Laboratories test small members, and engineers build large ones."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from symfrp.assess import Entrant, cross_validate
from symfrp.assess.splits import Split, largest_specimens
from symfrp.data import TestData
from symfrp.errors import counted
from symfrp.fitting.folds import Folds
from symfrp.regression import PowerLawRegressor
from symfrp.runtime.context import RunContext
from symfrp.workflows.scoring import Score, score

LARGEST = "largest specimens"
_FEWEST_BLOCKS = 4
"""A quarter of the tests cannot be held out of fewer studies."""


@dataclass(frozen=True, eq=False)
class Largest:
    """How each model did on the largest specimens, from one fit to all the other tests."""

    rows: np.ndarray
    """A mask of the tests that were held out."""
    scores: dict[str, Score]
    """By model. One that could not be fitted to the others, or cannot predict them all, has none."""

    @property
    def note(self) -> str:
        """What the score is, for a reader of the table."""
        return (
            f"Largest specimens: the log error on the {counted(int(self.rows.sum()), 'test')} "
            "of the studies with the greatest predicted results, from one fit to the rest."
        )

    def column(self, models: pd.Series) -> pd.Series:
        """The log error of each of these models."""
        return models.map({name: each.log_error for name, each in self.scores.items()}).astype(float)


def largest_split(tests: TestData, folds: Folds) -> Split | None:
    """None unless the tests are positive and come from enough studies.

    A specimen's size is its prediction by a power law. Its own result would pick the tests that came out high by chance.
    """
    if not (tests.target > 0).all() or len(np.unique(folds.blocks)) < _FEWEST_BLOCKS:
        return None
    return largest_specimens(PowerLawRegressor().fit(tests.inputs, tests.target).predict(tests.inputs), folds.blocks)


def score_largest(
    entrants: Mapping[str, Entrant],
    tests: TestData,
    folds: Folds,
    can_score: Callable[[str, np.ndarray], bool],
    context: RunContext,
    any_models: bool = False,
) -> Largest | None:
    """`can_score` says whether a formula can use a mask of the tests. `any_models` is as in `cross_validate`."""
    if (split := largest_split(tests, folds)) is None:
        return None
    usable = {name: each for name, each in entrants.items() if can_score(name, split.scored)}
    with context.on_workers():
        found = cross_validate(
            usable,
            tests.target,
            {LARGEST: split},
            tests.studies,
            imputer=tests.imputer,
            store=context.store,
            n_jobs=context.workers,
            any_models=any_models,
            skip_failures=True,
        )
    return Largest(
        split.scored, {name: score(tests, each, split.scored) for name, each in found.held_out[LARGEST].items()}
    )


def largest_record(largest: Largest | None) -> dict[str, Any] | None:
    """For summary.json."""
    if largest is None:
        return None
    return {"tests": int(largest.rows.sum()), "scores": {name: asdict(each) for name, each in largest.scores.items()}}
