"""Training of a scikit-learn forest, with less work around each tree.

On a few hundred tests, a forest's own `fit` spends half of its time copying and checking each tree's settings.
This grows the same trees from the same random numbers, and checks the settings once.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context

Predictor = Callable[[np.ndarray], np.ndarray]

_SEEDS = np.iinfo(np.int32).max


def train_forest(forest: Any, inputs: np.ndarray, target: np.ndarray, weights: np.ndarray | None) -> Predictor:
    """Grow the trees of a random forest or of extra trees, and return the function that predicts with them."""
    is_usual = forest.max_samples is None and isinstance(forest.n_estimators, int) and forest.n_estimators > 0
    # The versions of scikit-learn differ in how they draw weighted rows.
    if not is_usual or (forest.bootstrap and weights is not None):
        return forest.fit(inputs, target, sample_weight=weights).predict
    return partial(_mean_of, list(_trees(forest, inputs.astype(np.float32), target, weights)))


def _trees(forest: Any, inputs: np.ndarray, target: np.ndarray, weights: np.ndarray | None) -> Iterator[Any]:
    settings = {name: getattr(forest, name) for name in forest.estimator_params}
    generator, count = np.random.RandomState(forest.random_state), len(target)
    settings["random_state"] = generator  # seeding one generator again is much faster than making another
    for number, seed in enumerate(generator.randint(_SEEDS, size=forest.n_estimators)):
        own_weights = weights
        if forest.bootstrap:
            generator.seed(seed)
            own_weights = np.bincount(generator.randint(count, size=count), minlength=count).astype(float)
        generator.seed(seed)
        with config_context(skip_parameter_validation=number > 0):
            tree = type(forest.estimator)(**settings).fit(inputs, target, own_weights, check_input=number == 0)
        yield tree


def _mean_of(trees: list[Any], inputs: np.ndarray) -> np.ndarray:
    rows = inputs.astype(np.float32)
    return sum((tree.predict(rows, check_input=False) for tree in trees), np.zeros(len(rows))) / len(trees)
