"""Cross-validation: predictions for each fold from a model that never saw it.

Everything that a fit chooses is chosen again in each fold.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess.fold_fits import fit_each
from symfrp.assess.fold_store import Fit, FoldJob, FoldStore
from symfrp.assess.formulas import Formula
from symfrp.assess.splits import Split
from symfrp.assess.tuning import Tuning
from symfrp.columns import levels_in
from symfrp.data.imputing import Imputer
from symfrp.equation import Equation, Lookup
from symfrp.fitting.estimator import place_within
from symfrp.workers import nothing


class Entrant(NamedTuple):
    """A model, and the columns that it is given."""

    model: Any
    inputs: pd.DataFrame
    only_under: str | None = None
    """The name of the only split under which the model is fitted; None for every split."""


@dataclass(frozen=True)
class OutOfFold:
    """Each row's prediction, from the fit that left it out."""

    predicted: np.ndarray
    """The predictions; NaN for a row that every fit was trained on."""
    pooled: np.ndarray
    """The rows with a category level that their fold's equation had not seen, and so took the pooled factor."""
    equations: dict[Any, Equation]
    """The equations by fold, for a model that has an equation."""
    by_fit: tuple[np.ndarray, ...] = ()
    """Each fit's predictions for every row, those that it was trained on too."""
    fronts: tuple[tuple[np.ndarray, Mapping[int, np.ndarray]], ...] = ()
    """For each fit that has a front: the rows that it did not see, and each member's predictions for them, by size."""
    tunings: tuple[Tuning, ...] = ()
    """What each fit chose from its training rows."""

    @classmethod
    def of(cls, predicted: np.ndarray) -> "OutOfFold":
        """Wrap held-out predictions that were made elsewhere, such as those in an equation's file."""
        return cls(predicted, np.zeros(len(predicted), dtype=bool), {})

    def at_size(self, size: int) -> "OutOfFold":
        """Return the predictions as if each fit had taken the largest member of its front with at most `size` nodes."""
        predicted = np.full(len(self.predicted), np.nan)
        for unseen, front in self.fronts:
            predicted[unseen] = list(front.values())[place_within(list(front), size)]
        return OutOfFold.of(predicted)


class Validation(NamedTuple):
    """What `cross_validate` found."""

    held_out: dict[str, dict[str, OutOfFold]]
    """The held-out predictions, by split and then by entrant."""
    failed: dict[str, str]
    """The reason for each entrant that failed, and so is not in `held_out`."""


class _Task(NamedTuple):
    """One entrant on one training set."""

    split: str
    name: str
    rows: np.ndarray
    key: str | int
    """Tasks with the same key share one fit."""


def cross_validate(
    entrants: Mapping[str, Entrant],
    target: pd.Series,
    splits: Mapping[str, Split],
    studies: np.ndarray | None = None,
    *,
    imputer: Imputer | None = None,
    weights: np.ndarray | None = None,
    store: FoldStore | None = None,
    n_jobs: int = 1,
    on_start: Callable[[int], None] = lambda _: None,
    on_fold: Callable[[], None] = nothing,
    any_models: bool = False,
    optional: Container[str] = (),
    meanwhile: Callable[[], object] = nothing,
) -> Validation:
    """Fit each entrant to each training set of each split, and predict the other rows. A `store` keeps finished fits.

    A failure raises an exception. With `any_models`, an entrant that fails is only left out.
    An entrant that fails under a split named in `optional` is left out of that split only.
    This thread runs `meanwhile` while the workers begin. `on_start` then gets the number of calls of `on_fold`.
    """
    tasks = _tasks(entrants, splits, fills_cells=imputer is not None)
    jobs: dict[str | int, FoldJob] = {}
    may_fail = set()
    for split, name, rows, key in tasks:
        if key not in jobs:
            if any_models or split in optional:
                may_fail.add(len(jobs))
            groups = None if splits[split].mixes_studies else studies
            jobs[key] = FoldJob(entrants[name].model, entrants[name].inputs, target, groups, rows, imputer, weights)

    def first() -> None:
        meanwhile()
        if jobs:
            on_start(len(jobs))

    found = fit_each(
        [*jobs.values()], store, on_fold, n_jobs, may_fail=may_fail, any_models=any_models, meanwhile=first
    )
    outcomes = dict(zip(jobs, found, strict=True))
    fits: dict[tuple[str, str], list[Fit]] = defaultdict(list)
    failed: dict[str, str] = {}
    for split, name, _, key in tasks:
        if not isinstance(outcomes[key], str):
            fits[split, name].append(outcomes[key])
        elif split not in optional:
            failed.setdefault(name, outcomes[key])
    held_out = {
        split: {
            name: _out_of_fold(fits[split, name], each, entrant.inputs)
            for name, entrant in entrants.items()
            if name not in failed and len(fits[split, name]) == len(each.trainings)
        }
        for split, each in splits.items()
    }
    return Validation(held_out, failed)


def cross_predict(
    model: Any,
    inputs: pd.DataFrame,
    target: pd.Series,
    folds: np.ndarray,
    studies: np.ndarray | None = None,
    **how: Any,
) -> OutOfFold:
    """Run `cross_validate` for one model on one set of folds."""
    found = cross_validate({"model": Entrant(model, inputs)}, target, {"folds": Split(folds)}, studies, **how)
    return found.held_out["folds"]["model"]


def _tasks(entrants: Mapping[str, Entrant], splits: Mapping[str, Split], fills_cells: bool) -> list[_Task]:
    tasks: list[_Task] = []
    for name, entrant in entrants.items():
        # A given formula predicts the same in every fold, unless each fold fills the empty cells.
        is_fixed = isinstance(entrant.model, Formula) and not fills_cells
        for split in (each for each in splits if entrant.only_under in (None, each)):
            for rows in splits[split].trainings:
                tasks.append(_Task(split, name, rows, name if is_fixed else len(tasks)))
    return tasks


def _out_of_fold(fits: list[Fit], split: Split, inputs: pd.DataFrame) -> OutOfFold:
    predicted, pooled, equations = np.full(len(inputs), np.nan), np.zeros(len(inputs), dtype=bool), {}
    for training, (values, equation, *_) in zip(split.trainings, fits, strict=True):
        unseen = ~training
        predicted[unseen] = values[unseen]
        if equation is not None:
            equations[split.labels[unseen].tolist()[0]] = equation
            pooled[unseen] = _takes_pooled_factor(equation, inputs[unseen])
    fronts = tuple((~training, fit.front) for training, fit in zip(split.trainings, fits, strict=True) if fit.front)
    by_fit, tunings = tuple(fit.predicted for fit in fits), tuple(fit.tuning for fit in fits)
    return OutOfFold(predicted, pooled, equations, by_fit, fronts, tunings)


def _takes_pooled_factor(equation: Equation, rows: pd.DataFrame) -> np.ndarray:
    looked_up = {step.by for step in equation.steps if isinstance(step, Lookup)}
    unseen = np.zeros(len(rows), dtype=bool)
    for category in equation.variables:
        if category.symbol in looked_up:
            unseen |= np.array([level not in (*category.levels, None) for level in levels_in(rows[category.header])])
    return unseen
