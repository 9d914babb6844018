"""Predictions for each fold from a model that never saw it. Everything that a fit chooses is chosen again in each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from symfrp.assess.fold_fits import fit_each
from symfrp.assess.fold_store import FoldJob, FoldStore
from symfrp.columns import levels_in
from symfrp.data.imputing import Imputer
from symfrp.equation import Equation, Lookup


@dataclass(frozen=True)
class OutOfFold:
    """Each row's prediction, from the fit that left out its fold."""

    predicted: np.ndarray
    pooled: np.ndarray
    """The rows with a category level that their fold's equation had not seen, and so took the pooled factor."""
    equations: dict[Any, Equation]
    """By fold, for a model that has one."""


def cross_predict(
    model: Any,
    inputs: pd.DataFrame,
    target: pd.Series,
    folds: np.ndarray,
    studies: np.ndarray | None = None,
    *,
    imputer: Imputer | None = None,
    store: FoldStore | None = None,
    n_jobs: int = 1,
    on_fold: Callable[[], None] = lambda: None,
) -> OutOfFold:
    """Fit the model once for each fold, on the other folds, and predict that fold. A `store` keeps finished fits."""
    names = sorted(set(folds.tolist()))
    jobs = [FoldJob(model, inputs, target, studies, folds != name, imputer) for name in names]
    # Held here too, or each thread's fit would put back the limit that it found while another had lowered it.
    with threadpool_limits(1):
        fits = fit_each(jobs, store, on_fold, n_jobs=n_jobs, prefer="threads")
    predicted, pooled, equations = np.full(len(target), np.nan), np.zeros(len(target), dtype=bool), {}
    for name, (values, equation) in zip(names, fits, strict=True):
        predicted[folds == name] = values[folds == name]
        if equation is not None:
            equations[name] = equation
            pooled[folds == name] = _takes_pooled_factor(equation, inputs[folds == name])
    return OutOfFold(predicted, pooled, equations)


def _takes_pooled_factor(equation: Equation, rows: pd.DataFrame) -> np.ndarray:
    looked_up = {step.by for step in equation.steps if isinstance(step, Lookup)}
    unseen = np.zeros(len(rows), dtype=bool)
    for category in equation.variables:
        if category.symbol in looked_up:
            unseen |= np.array([level not in (*category.levels, None) for level in levels_in(rows[category.header])])
    return unseen
