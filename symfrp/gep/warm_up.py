"""A tiny fit whose result is discarded. It loads the kernels and the libraries that a real fit will need."""

import numpy as np
import pandas as pd

from symfrp.gep.regressor import GEPRegressor


def fit_tiny_table() -> None:
    """Fit a tiny table to load the kernels. On a first run, this also does part of the compiling."""
    sizes = np.random.default_rng(0).uniform(100, 500, (20, 2))
    inputs = pd.DataFrame(sizes, columns=["b (mm)", "d (mm)"])
    areas = pd.Series(sizes.prod(axis=1), name="A (mm2)")
    GEPRegressor(max_evaluations=60, population_size=10, n_runs=1).fit(inputs, areas)
