"""After "Predicting Bond Strength between FRP Rebars and Concrete by Deploying Gene Expression Programming Model".

Its 273 tests are not public, so this runs its method on the real UHPC pull-out tests.
Columns: study, inputs such as db (mm), c/d, l/d, fc (MPa) and surface, and the bond strength last.
"""

import pandas as pd
from common import RANDOM, Example

from symfrp import GEPRegressor, explain
from symfrp.assess.metrics import metrics, ratio_histogram
from symfrp.catalogue import find_equation
from symfrp.datasets import load_dataset
from symfrp.equation import check
from symfrp.report.fit_figures import plot_parity

TRIALS = [*((n, 8, 3) for n in (30, 50, 100, 150, 200)), *((30, h, 3) for h in (9, 10, 11, 12)), (30, 9, 4), (30, 9, 5)]
"""The paper's eleven: chromosomes, head length and genes."""
CLASSIC = {"link": "sum", "loss": "rmse", "max_size": None, "study_effects": False, "n_runs": 1}
example = Example(__doc__, "bar-bond-gep")


def main(table: pd.DataFrame, target: str) -> None:
    budget = example.budget(600, 40_000, 1_000_000)
    models = {
        f"M{number}": GEPRegressor(
            **CLASSIC, population_size=size, head_length=head, n_genes=genes, max_evaluations=budget
        )
        for number, (size, head, genes) in enumerate(TRIALS, start=1)
    }
    result = example.compare(
        table, target, {**models, "symfrp's defaults": GEPRegressor(max_evaluations=4 * budget)}, split="70/30"
    )
    y, held_out, rows = result.tests.target, result.splits[RANDOM].scored, []
    for name, trial in zip(models, TRIALS, strict=True):
        for part, used in (("training", ~held_out), ("validation", held_out)):
            found = metrics(y[used], result.fits[RANDOM][name][0][used])
            rows.append((name, *trial, part, *(found[key] for key in ("R2", "RMSE", "MAE", "slope"))))
    example.table(
        "trials",
        pd.DataFrame(rows, columns=["model", "chromosomes", "head", "genes", "part", "R2", "RMSE", "MAE", "slope"]),
    )

    predicted = result.fits[RANDOM]["M11"][0]
    example.table(
        "ratio-bins",
        pd.DataFrame(ratio_histogram(y.to_numpy(), predicted).items(), columns=["test / predicted", "tests"]),
    )
    example.figure("parity", plot_parity(y[held_out], predicted[held_out]))
    chosen = models["M11"].fit(result.tests.inputs, y)
    print(f"\nM11 on all the tests:\n{chosen.equation_}")
    example.figure("parametric", explain(chosen.equation_, table, target).plot("curves"))
    poles = check(find_equation("bar-bond-gep-printed")).defined.violations
    example.table(
        "poles-of-the-printed-equation", pd.DataFrame([{"fault": each.what[:14], **each.inputs} for each in poles])
    )


example.run(main, uhpc=lambda: load_dataset("frp_bar_bond_uhpc"))
