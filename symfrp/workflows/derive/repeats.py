"""Repeats of the procedure: with other seeds, to see what recurs, and on a random split, as papers report it."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from symfrp.assess import Entrant, cross_validate
from symfrp.assess.fold_fits import fit_each
from symfrp.assess.fold_store import FoldJob
from symfrp.assess.metrics import metrics
from symfrp.assess.splits import Split
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.runtime.context import RunContext

_PARTS = ("training", "validation", "test")


def with_other_seeds(model: Any, tests: TestData, seed: int, count: int, context: RunContext) -> list[Equation]:
    """Fit the model to all the tests with `count` other seeds, and return the equations.

    The list is empty for a model that does not use random numbers.
    """
    if not count or "random_state" not in model.get_params():
        return []
    every_row = np.ones(len(tests.target), dtype=bool)
    models = [clone(model).set_params(random_state=seed + 1 + number) for number in range(count)]
    jobs = [
        FoldJob(each, tests.inputs, tests.target, tests.studies, every_row, weights=tests.weights) for each in models
    ]
    context.listener.begin("Trying other seeds", count)
    with context.on_workers():
        fits = fit_each(jobs, context.store, context.listener.advance, context.workers)
    return [each.equation for each in fits]


def split_statistics(model: Any, tests: TestData, split: Split, context: RunContext) -> pd.DataFrame:
    """Return every metric on each part of the split, from one more fit to its training part."""
    with context.on_workers():
        found = cross_validate(
            {"model": Entrant(model, tests.unfilled)},
            tests.target,
            {"split": split},
            imputer=tests.imputer,
            weights=tests.weights,
            store=context.store,
        )
    (predicted,), measured = found.held_out["split"]["model"].by_fit, tests.target.to_numpy()
    parts = {name: split.labels == name for name in _PARTS if name in split.labels}
    columns = {name: metrics(measured[rows], predicted[rows], tests.inputs.shape[1]) for name, rows in parts.items()}
    return pd.DataFrame(columns).rename_axis("metric")
