"""Fits to a category that restates a numeric input. The tests are simulated."""

import re

import numpy as np
import pandas as pd
import pytest
from support.builders import simulated_beams

from symfrp import ANFISRegressor, GEPRegressor
from symfrp.fitting.scores import log_error
from symfrp.regression import PowerLawRegressor, StepwiseRegressor

STUDY = np.repeat(np.arange(10), 8)
NEAR = np.array([22, 22.2, 19, 22, 19.05, 22.2, 19, 22, 22.2, 10])[STUDY]


def bars(diameters, law=lambda table: 1.0, scatter=0.1, seed=0):
    """Bars of three sizes, the smallest from one study, and their results."""
    rng = np.random.default_rng(seed)
    size = np.select([diameters < 15, diameters < 20], ["small", "medium"], "large")
    table = pd.DataFrame({"ds": diameters, "size": size, "t": rng.uniform(0.7, 1.3, len(STUDY))})
    errors = rng.normal(0, scatter, len(STUDY)) + rng.normal(0, scatter, 10)[STUDY]
    return table, pd.Series(law(table) * table["t"] ** 0.2 * np.exp(errors), name="y")


def error_on_the_new_size(model, table, y, groups):
    seen = STUDY < 9
    model.set_params(handle_unknown="pooled").fit(table[seen], y[seen], groups=STUDY[seen] if groups else None)
    return log_error(y[~seen], model.predict(table[~seen]))


@pytest.mark.parametrize("groups", [True, False])
@pytest.mark.parametrize("diameters", [NEAR, NEAR.round()], ids=["nearly", "exactly"])
def test_a_power_law_does_not_cancel_an_exponent_with_factors(diameters, groups):
    errors = [error_on_the_new_size(PowerLawRegressor(), *bars(diameters, seed=seed), groups) for seed in range(10)]
    assert np.median(errors) < 0.4


@pytest.mark.parametrize(
    "model",
    [
        PowerLawRegressor(),
        StepwiseRegressor(stepwise=False),
        ANFISRegressor(max_iter=1),
        GEPRegressor(max_evaluations=400),
    ],
    ids=lambda model: type(model).__name__,
)
def test_every_model_takes_the_number_and_names_the_label(model):
    table, y = bars(NEAR, lambda table: table["ds"] ** 2)
    found = model.fit(table, y, groups=STUDY).equation_
    assert "ds" in [each.header for each in found.inputs] and "size" not in [each.header for each in found.inputs]
    assert 'left out "size"' in found.notes[-1] and found.variables[1].levels == ("large", "medium", "small")


def test_a_label_with_an_effect_of_its_own_is_kept():
    table, y = bars(NEAR, lambda table: np.where(table["size"] == "medium", 1.8, 1), scatter=0.05)
    model = PowerLawRegressor().fit(table, y, groups=STUDY)
    assert [each.header for each in model.equation_.inputs] == ["size", "t"] and log_error(
        y, model.predict(table)
    ) < 0.08
    assert error_on_the_new_size(model, table, y, groups=True) < 0.4


def test_both_are_kept_where_the_tests_show_both():
    table, y = bars(NEAR, lambda table: table["ds"] ** 2 * np.where(table["size"] == "medium", 1.8, 1), scatter=0)
    assert "ds^2 " in str(PowerLawRegressor().fit(table, y, groups=STUDY).equation_)


def test_a_power_law_has_few_figures_and_loses_nothing_by_it():
    beams = simulated_beams()
    inputs, y = beams.iloc[:, 1:-1], beams["V (kN)"]
    model = PowerLawRegressor().fit(inputs, y)
    assert max(len(each.replace(".", "").strip("0")) for each in re.findall(r"\d[\d.]*", str(model.equation_))) <= 4
    design = np.column_stack([np.ones(len(y)), np.log(inputs.iloc[:, :3]), inputs["surface"] == "ribbed"])
    least = np.sqrt(np.linalg.lstsq(design, np.log(y), rcond=None)[1][0] / len(y))
    assert log_error(y, model.predict(inputs)) == pytest.approx(least, rel=1e-3)
