"""Each baseline by name: how to make it, and the settings that its search tries."""

import inspect
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from symfrp.baselines.forests import Predictor, train_forest
from symfrp.baselines.network import LevenbergMarquardtNetwork
from symfrp.errors import InputError
from symfrp.extras import advice_if_missing


def _train(learner: Any, inputs: np.ndarray, target: np.ndarray, weights: np.ndarray | None) -> Predictor:
    return learner.fit(inputs, target, sample_weight=weights).predict


class Learner(NamedTuple):
    """One kind of baseline, and the values that tuning tries for each of its settings."""

    make: Callable[[int], Any]
    """A function that makes the learner from a seed."""
    grid: dict[str, list[Any]]
    is_smooth: bool = False
    """Whether taking logarithms of the inputs affects the learner. A tree uses only their order."""
    needs: tuple[str, str] | None = None
    """A module, and the extra that installs it."""
    rough: Mapping[str, Any] = {}
    """Settings that make the learner quicker to train, used during tuning."""
    most_rows: int | None = None
    """The most rows to train on. A longer table is sampled, because the time grows with the square of the rows."""
    train: Callable[[Any, np.ndarray, np.ndarray, np.ndarray | None], Predictor] = _train
    """The function that trains a learner on inputs, a target and weights."""


def _svr(seed: int) -> SVR:
    machine = SVR(epsilon=0.1)
    machine.random_state = seed  # not an argument of SVR, but at None it draws from the global generator
    return machine


def _xgboost(seed: int) -> Any:
    settings = {"n_estimators": 300, "learning_rate": 0.05, "subsample": 0.8, "colsample_bytree": 0.8}
    return import_module("xgboost").XGBRegressor(**settings, n_jobs=1, random_state=seed)


def _catboost(seed: int) -> Any:
    settings = {"iterations": 400, "learning_rate": 0.06, "border_count": 64, "allow_writing_files": False}
    return import_module("catboost").CatBoostRegressor(**settings, thread_count=1, silent=True, random_seed=seed)


def _deep(name: str) -> Callable[[int], Any]:
    return lambda seed: getattr(import_module("symfrp.baselines.deep"), name)(random_state=seed)


def _forest(kind: Any) -> Learner:
    grid: dict[str, list[Any]] = {"max_features": [0.4, 1.0], "min_samples_leaf": [1, 5]}
    return Learner(lambda seed: kind(150, random_state=seed), grid, rough={"n_estimators": 25}, train=train_forest)


LEARNERS = {
    "tree": Learner(
        lambda seed: DecisionTreeRegressor(random_state=seed),
        {"max_depth": [3, 6, None], "min_samples_leaf": [2, 5, 15]},
    ),
    "forest": _forest(RandomForestRegressor),
    "extra-trees": _forest(ExtraTreesRegressor),
    "svr": Learner(
        _svr,
        {"C": [0.3, 3.0, 30.0], "gamma": [0.005, 0.02, 0.08, 0.3]},
        is_smooth=True,
        rough={"tol": 0.05},
        most_rows=10_000,
    ),
    "xgboost": Learner(
        _xgboost,
        {"max_depth": [2, 4, 6], "min_child_weight": [1, 8]},
        needs=("xgboost", "boost"),
        rough={"n_estimators": 60, "learning_rate": 0.25, "max_bin": 64},
    ),
    "catboost": Learner(
        _catboost, {"depth": [2, 4, 6]}, needs=("catboost", "boost"), rough={"iterations": 100, "learning_rate": 0.24}
    ),
    "network": Learner(
        lambda seed: LevenbergMarquardtNetwork(random_state=seed),
        {"hidden": [3, 8], "decay": [0.03, 0.5, 5.0]},
        is_smooth=True,
        rough={"max_iter": 20},
    ),
    "mlp": Learner(_deep("DeepPerceptron"), {"dropout": [0.05, 0.25]}, True, ("torch", "deep")),
    "lstm": Learner(_deep("FeatureLSTM"), {"epochs": [60, 200]}, True, ("torch", "deep")),
}


def missing_extra(name: str) -> str | None:
    """Return advice on what to install before this baseline can run, or None if nothing is missing."""
    needs = LEARNERS[name].needs
    return needs and advice_if_missing(name, *needs)


def learner_settings(name: str) -> set[str]:
    """Return the names that a grid for this baseline may use."""
    if advice := missing_extra(name):
        raise InputError(advice)
    learner = LEARNERS[name].make(0)
    return {"log_inputs", *learner.get_params(), *inspect.signature(type(learner)).parameters}
