"""After "Predicting Bond Strength between FRP Rebars and Concrete by Deploying Gene Expression Programming Model".

Its 273 tests are not public, so this runs its method on the real UHPC pull-out tests.
Columns: study, inputs such as db (mm), c/d, l/d, fc (MPa) and surface, and the bond strength last.
"""

import pandas as pd
from common import Example

from symfrp import GEPRegressor
from symfrp.catalogue import find_equation
from symfrp.datasets import load_dataset
from symfrp.equation import check

CLASSIC = {"link": "sum", "loss": "rmse", "study_effects": False, "n_runs": 1}
SWEEPS = [
    ({"head_length": 8, "n_genes": 3}, {"population_size": [30, 50, 100, 150, 200]}),
    ({"population_size": 30, "n_genes": 3}, {"head_length": [8, 9, 10, 11, 12]}),
    ({"population_size": 30, "head_length": 9}, {"n_genes": [3, 4, 5]}),
]
"""The paper's eleven trials. The second and third sweeps each start from an earlier trial, which is then shown once."""
LAST_TRIAL = "GEP n_genes=5"
example = Example(__doc__, "bar_bond_gep")


def main(table: pd.DataFrame, target: str) -> None:
    budget = example.budget(600, 40_000, 1_000_000)
    classic = GEPRegressor(**CLASSIC, max_size=None, max_evaluations=budget)
    models = [{"name": classic, "label": "GEP", "settings": fixed, "sweep": swept} for fixed, swept in SWEEPS]
    models.append({"name": "gep", "label": "symfrp's defaults", "settings": {"max_evaluations": 4 * budget}})
    result = example.compare(models, split="70/30")

    chosen = result.models[LAST_TRIAL].fit(result.tests.inputs, result.tests.target)
    print(f"\n{LAST_TRIAL} on all the tests:\n{chosen.equation_}")
    example.explain("gep", chosen.equation_)
    poles = check(find_equation("bar-bond-gep-printed")).defined.violations
    example.table(
        "poles-of-the-printed-equation", pd.DataFrame([{"fault": each.what[:14], **each.inputs} for each in poles])
    )


example.run(main, frp_bar_bond_uhpc=lambda: load_dataset("frp_bar_bond_uhpc"))
