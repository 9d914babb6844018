"""Small tables and quick models, for the tests of the estimators."""

import numpy as np
import pandas as pd

from symfrp import GEPRegressor

REPEATED_ROWS = {"check_sample_weight_equivalence_on_dense_data": "a weight is not a count of independent tests"}
P = np.array([10, 12, 15, 18, 20, 24, 27, 30, 35, 40.0])
Y = np.array([11.2, 11.5, 17.1, 19.0, 23.5, 23.1, 30.2, 31.0, 41.3, 42.0])


def quick(**settings):
    return GEPRegressor(**{"max_evaluations": 12_000, **settings})


def uniform(count, seed=0, **ranges):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({name: rng.uniform(*ends, count) for name, ends in ranges.items()})
