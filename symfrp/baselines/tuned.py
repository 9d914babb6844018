"""A baseline with its preparation and its search, all inside `fit`, so that validation repeats them in every fold."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import ParameterGrid

from symfrp.baselines.forests import Predictor
from symfrp.baselines.learners import LEARNERS, missing_extra
from symfrp.columns import require_aligned
from symfrp.errors import InputError, quoted, suggestion
from symfrp.fitting.encoding import Encoder
from symfrp.fitting.folds import assign_folds
from symfrp.fitting.sample import same_rows, study_names
from symfrp.fitting.zeros import training_inputs

_SEARCH_FOLDS = 3
_FINALISTS = 4
_MOST_ROWS_FOR_TUNING = 2_500

Settings = dict[str, Any]


class Baseline(RegressorMixin, BaseEstimator):
    """The named learner, fitted to ln y when every test is positive, and tuned on held-out studies of the training
    data.

    `grid` replaces the learner's own lists of settings to try. `best_params_` holds the chosen settings.
    """

    def __init__(
        self, name: str = "forest", grid: Mapping[str, list[Any]] | None = None, random_state: int = 0
    ) -> None:
        self.name = name
        self.grid = grid
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Choose the settings on inner folds that keep each of `groups` whole, then train on every row."""
        if self.name not in LEARNERS:
            raise InputError(
                f'There is no baseline "{self.name}".{suggestion(self.name, LEARNERS)} See {quoted(LEARNERS)}.'
            )
        if advice := missing_extra(self.name):
            raise InputError(advice)
        require_aligned(X=X, y=y, groups=groups, sample_weight=sample_weight)
        table, y = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X), np.asarray(y, dtype=float)
        self.is_logged_ = bool((y > 0).all())
        target, learner = np.log(y) if self.is_logged_ else y, LEARNERS[self.name]
        grid = self.searched_grid()
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=float) / np.mean(sample_weight)
        candidates = list(ParameterGrid(grid))
        blocks = same_rows(table) if groups is None else pd.factorize(study_names(groups, len(y)))[0]
        folds = assign_folds(blocks, _SEARCH_FOLDS, self.random_state)

        # The quick settings are not used if the grid itself names one of them.
        rough = {} if learner.rough.keys() & grid.keys() else learner.rough
        some = self._sample(len(y), _MOST_ROWS_FOR_TUNING)
        self.best_params_ = self._best_of(
            candidates, rough, table.iloc[some], target[some], folds[some], _of(weights, some)
        )
        self.encoder_ = _encoder(self.best_params_["log_inputs"], table)
        rows = self._sample(len(y), learner.most_rows or len(y))
        self.model_ = self._trained(
            self.best_params_, self.encoder_.transform(table)[rows], target[rows], _of(weights, rows)
        )
        return self

    def searched_grid(self) -> dict[str, list[Any]]:
        """List the values that tuning tries for each setting. A setting with one value is fixed."""
        learner = LEARNERS[self.name]
        return {"log_inputs": [True, False] if learner.is_smooth else [False], **learner.grid, **(self.grid or {})}

    def predict(self, X: Any) -> np.ndarray:
        """Predict one value per row, on the scale of the tests."""
        predicted = self.model_(self.encoder_.transform(pd.DataFrame(X)))
        return np.exp(predicted) if self.is_logged_ else predicted

    def _sample(self, count: int, most: int) -> np.ndarray:
        return np.sort(np.random.default_rng(self.random_state).permutation(count)[:most])

    def _best_of(
        self,
        candidates: list[Settings],
        rough: Mapping[str, Any],
        table: pd.DataFrame,
        target: np.ndarray,
        folds: np.ndarray,
        weights: np.ndarray | None,
    ) -> Settings:
        """Choose the best settings by successive halving: after each fold, only the better half continue."""
        errors = np.zeros(len(candidates))
        running = np.arange(len(candidates))
        for fold in np.unique(folds) if np.ptp(folds) and len(candidates) > 1 else ():
            held = folds == fold
            logs = {candidates[place]["log_inputs"] for place in running}
            training = training_inputs(table, ~held)
            encoded = {is_logged: _encoder(is_logged, training).transform(table) for is_logged in logs}
            for place in running:
                inputs = encoded[candidates[place]["log_inputs"]]
                trained = self._trained(
                    {**candidates[place], **rough}, inputs[~held], target[~held], _of(weights, ~held)
                )
                errors[place] += (
                    np.average((target[held] - trained(inputs[held])) ** 2, weights=_of(weights, held)) * held.sum()
                )
            best_first = running[np.argsort(errors[running], kind="stable")]
            running = best_first[: max(math.ceil(len(running) / 2), _FINALISTS)]
        return candidates[running[0]]

    def _trained(
        self, settings: Settings, inputs: np.ndarray, target: np.ndarray, weights: np.ndarray | None
    ) -> "_Trained":
        own = {name: value for name, value in settings.items() if name != "log_inputs"}
        learner, mean, spread = LEARNERS[self.name], target.mean(), target.std() or 1.0
        untrained = learner.make(self.random_state).set_params(**own)
        return _Trained(learner.train(untrained, inputs, (target - mean) / spread, weights), mean, spread)


def _of(weights: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if weights is None else weights[rows]


def _encoder(is_logged: bool, table: pd.DataFrame) -> Encoder:
    return Encoder(log=is_logged, scale=True).fit(table)


class _Trained(NamedTuple):
    """A learner that was trained on a standardised target."""

    predict: Predictor
    mean: float
    spread: float

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self.mean + self.spread * np.asarray(self.predict(inputs), dtype=float)
