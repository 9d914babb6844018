"""Kim and Oh, Materials 14(17), 4861 (2021): regression and a network for FRP bars aged in alkali.

The paper fitted single specimens but prints only means, which are used here, so the terms and scores differ somewhat.
Columns: fibre, D (mm), T (°C), t (day), and the strength last. There is one laboratory, so in place of a study, each
condition of exposure is held out whole.
"""

import pandas as pd
from common import RANDOM, Example, baseline

import symfrp
from symfrp.assess.metrics import metrics
from symfrp.catalogue import find_equation
from symfrp.datasets import load_alkali_ageing
from symfrp.regression import StepwiseRegressor
from symfrp.report.fit_figures import plot_parity

PRINTED_R2 = {"BFRP": {"linear": 0.886, "quadratic": 0.9543}, "GFRP": {"linear": 0.887, "quadratic": 0.9452}}
PRINTED_NETWORK = {"BFRP": "9 nodes, validation MSE 176.6", "GFRP": "6 nodes, validation MSE 306.7"}
example = Example(__doc__, "alkali-regression-ann")


def fit_regressions(tests: pd.DataFrame, target: str, fibre: str, is_papers: bool) -> None:
    """The paper's two stepwise regressions, on all the tests."""
    for name, degree in (("linear", 1), ("quadratic", 2)):
        model = StepwiseRegressor(degree=degree).fit(tests.drop(columns=target), tests[target])
        print(f"\n{fibre}, {name}: R2 {model.statistics_['R2']:.3f}")
        if is_papers:
            print(f"printed: {find_equation(f'kim-oh-2021-{fibre.lower()}-{name}')}, R2 {PRINTED_R2[fibre][name]}")
        example.table(name, model.coefficients_.reset_index(names="term"))
    example.table("anova", model.anova_.reset_index(names="term"))


def sweep_hidden_nodes(tests: pd.DataFrame, target: str) -> int:
    """The size of network with the least error on the validation part of one random split."""
    sizes = range(1, example.budget(3, 11, 11))
    networks = {str(size): baseline("network", hidden=size, decay=0.01, log_inputs=False) for size in sizes}
    sweep = symfrp.compare(tests, target, networks, codes=[], split="60/20/20", jobs=example.jobs, report=False)

    measured, parts, rows = sweep.tests.target, sweep.splits[RANDOM].labels, []
    for size, (predicted,) in sweep.fits[RANDOM].items():
        row = {"hidden": int(size)}
        for part in sorted(set(parts)):
            row[f"{part} MSE"] = metrics(measured[parts == part], predicted[parts == part])["MSE"]
        rows.append(row)
    example.table("hidden-nodes", pd.DataFrame(rows))

    best = min(rows, key=lambda row: row["validation MSE"])["hidden"]
    example.figure("network", plot_parity(measured, sweep.fits[RANDOM][str(best)][0]))
    return best


def main(table: pd.DataFrame, target: str) -> None:
    is_papers, source = example.prefix == "measured", example.prefix
    for fibre, rows in table.groupby("fibre"):
        example.prefix, tests = f"{source}-{fibre}", rows.drop(columns="fibre")
        fit_regressions(tests, target, fibre, is_papers)
        best = sweep_hidden_nodes(tests, target)
        print(f"least validation error with {best} nodes{f'; printed: {PRINTED_NETWORK[fibre]}' if is_papers else ''}")
        exposure = tests["T (°C)"].astype(str) + " " + tests["t (day)"].astype(str)
        example.compare(tests.assign(exposure=exposure), target, ["linear", "quadratic", "network"], group="exposure")


example.run(main, measured=load_alkali_ageing)
