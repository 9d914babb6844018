"""A baseline with its preparation and its search, all inside `fit`, so that validation repeats them in every fold."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import ParameterGrid

from symfrp.baselines.learners import LEARNERS, missing_extra
from symfrp.columns import require_aligned
from symfrp.errors import InputError, quoted, suggestion
from symfrp.fitting.encoding import Encoder
from symfrp.fitting.folds import assign_folds
from symfrp.fitting.sample import same_rows, study_names

_SEARCH_FOLDS = 3


class Baseline(RegressorMixin, BaseEstimator):
    """The named learner, on ln y when every test is positive, tuned on studies held out inside the training data.

    `grid` replaces the learner's own lists of settings to try. `best_params_` holds the ones chosen.
    """

    def __init__(
        self, name: str = "forest", grid: Mapping[str, list[Any]] | None = None, random_state: int = 0
    ) -> None:
        self.name = name
        self.grid = grid
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the settings on inner folds that keep each of `groups` whole, then train on every row."""
        if self.name not in LEARNERS:
            raise InputError(
                f'There is no baseline "{self.name}".{suggestion(self.name, LEARNERS)} See {quoted(LEARNERS)}.'
            )
        if advice := missing_extra(self.name):
            raise InputError(advice)
        require_aligned(X=X, y=y, groups=groups)
        table, y = pd.DataFrame(X), np.asarray(y, dtype=float)
        self.is_logged_ = bool((y > 0).all())
        target, learner = np.log(y) if self.is_logged_ else y, LEARNERS[self.name]
        grid = {"log_inputs": [True, False] if learner.is_smooth else [False], **learner.grid, **(self.grid or {})}
        candidates = list(ParameterGrid(grid))
        blocks = same_rows(table) if groups is None else pd.factorize(study_names(groups, len(y)))[0]
        folds = assign_folds(blocks, _SEARCH_FOLDS, self.random_state)

        def held_out_error(settings: dict[str, Any]) -> float:
            splits = (folds == fold for fold in np.unique(folds))
            misses = (
                target[held] - self._trained(settings, table[~held], target[~held])(table[held]) for held in splits
            )
            return sum(float(each @ each) for each in misses)

        self.best_params_ = min(candidates, key=held_out_error) if folds.any() and candidates[1:] else candidates[0]
        self.model_ = self._trained(self.best_params_, table, target)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """One value a row, on the tests' own scale."""
        predicted = self.model_(pd.DataFrame(X))
        return np.exp(predicted) if self.is_logged_ else predicted

    def _trained(self, settings: dict[str, Any], table: pd.DataFrame, target: np.ndarray) -> "_Trained":
        own = {name: value for name, value in settings.items() if name != "log_inputs"}
        learner = LEARNERS[self.name].make(self.random_state).set_params(**own)
        return _Trained(learner, Encoder(log=settings["log_inputs"], scale=True).fit(table), table, target)


class _Trained:
    def __init__(self, learner: Any, encoder: Encoder, table: pd.DataFrame, target: np.ndarray) -> None:
        self.encoder, self.mean, self.spread = encoder, target.mean(), target.std() or 1.0
        self.learner = learner.fit(encoder.transform(table), (target - self.mean) / self.spread)

    def __call__(self, table: pd.DataFrame) -> np.ndarray:
        return self.mean + self.spread * np.asarray(self.learner.predict(self.encoder.transform(table)), dtype=float)
