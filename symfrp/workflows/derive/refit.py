"""Refitting an equation to the tests that it was derived from."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from symfrp.assess import OutOfFold, cross_predict
from symfrp.data import TestData
from symfrp.fitting.constants import ALL
from symfrp.fitting.folds import Folds
from symfrp.regression import RefitRegressor
from symfrp.workflows.scoring.edits import Edit, Lineage, beside_parent, changed_constants


def keeping_the_edit(model: RefitRegressor, lineage: Lineage, tests: TestData) -> tuple[Any, list[str]]:
    """Return the model, set to hold the constants that the user changed, and the names of those constants.

    A refit would otherwise undo the changes.
    """
    assert not isinstance(model.formula, str)
    changed = changed_constants(model.formula, lineage.parent, tests)
    return clone(model).set_params(hold=[*(model.hold or ()), *changed] or None), changed


def score_edit(
    model: RefitRegressor, lineage: Lineage, refitted: OutOfFold, tests: TestData, folds: Folds, seed: int
) -> tuple[OutOfFold, Edit]:
    """Score a refitted edit against its parent.

    The parent's form is refitted in the same folds, so that the two differ only by the edit.
    """
    parent = RefitRegressor(lineage.parent, hold=[ALL] if ALL in (model.hold or ()) else None)
    parents = cross_predict(
        parent, tests.unfilled, tests.target, folds.numbers, tests.studies, imputer=tests.imputer, weights=tests.weights
    )
    predicted: np.ndarray = lineage.carried_over(refitted.predicted, parents.predicted)
    edit = beside_parent(lineage, refitted.predicted, parents.predicted, tests, folds, seed)
    return replace(refitted, predicted=predicted), edit
