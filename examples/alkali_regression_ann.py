"""Kim and Oh, Materials 14(17), 4861 (2021): regression and a network for FRP bars aged in alkali.

The paper fitted single specimens but prints only means, which are used here, so the terms and scores differ somewhat.
Columns: fibre, D (mm), T (°C), t (day), and the strength last. There is one laboratory, so in place of a study, each
condition of exposure is held out whole.
"""

import pandas as pd
from common import RANDOM, Example

from symfrp.catalogue import find_equation
from symfrp.datasets import load_alkali_ageing
from symfrp.regression import StepwiseRegressor

PRINTED_R2 = {"BFRP": {"linear": 0.886, "quadratic": 0.9543}, "GFRP": {"linear": 0.887, "quadratic": 0.9452}}
PRINTED_NETWORK = {"BFRP": "9 nodes, validation MSE 176.6", "GFRP": "6 nodes, validation MSE 306.7"}
example = Example(__doc__, "alkali_regression_ann")


def fit_regressions(tests: pd.DataFrame, target: str, fibre: str | None) -> None:
    """Fit the paper's two stepwise regressions to all the tests."""
    statistics = []
    for name, degree in (("linear", 1), ("quadratic", 2)):
        model = StepwiseRegressor(degree=degree).fit(tests.drop(columns=target), tests[target])
        print(f"\n{name}: R2 {model.statistics_['R2']:.3f}")
        if fibre:
            print(f"printed: {find_equation(f'kim-oh-2021-{fibre.lower()}-{name}')}, R2 {PRINTED_R2[fibre][name]}")
        example.table(name, model.coefficients_.reset_index(names="term"))
        statistics.append({"model": name, **model.statistics_})
    example.table("anova", model.anova_.reset_index(names="term"))
    example.table("regression-statistics", pd.DataFrame(statistics))


def sweep_hidden_nodes() -> str:
    """Name the network with the least error on the validation part of one random split."""
    sizes = list(range(1, example.budget(3, 11, 11)))
    networks = {"name": "network", "settings": {"decay": 0.01, "log_inputs": False}, "sweep": {"hidden": sizes}}
    found = example.compare([networks], "networks", split="60/20/20").training_and_testing
    validation = found[(found["split"] == RANDOM) & (found["part"] == "validation")]
    return validation.set_index("model")["MSE"].idxmin()


def main(table: pd.DataFrame, target: str) -> None:
    fibre = next((each for each in PRINTED_R2 if example.name == f"measured-{each}"), None)
    fit_regressions(table, target, fibre)
    best = sweep_hidden_nodes()
    printed = f"; printed: {PRINTED_NETWORK[fibre]}" if fibre else ""
    print(f"Least validation error on the random split, which is optimistic: {best}{printed}")
    exposure = table["T (°C)"].astype(str) + " °C, " + table["t (day)"].astype(str) + " days"
    example.compare(["linear", "quadratic", "network"], table=table.assign(exposure=exposure), group="exposure")


example.run(main, apart_by="fibre", measured=load_alkali_ageing)
