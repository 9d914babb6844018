"""After "Prediction of residual tensile strength of glass fiber reinforced polymer bars ... using fuzzy metaheuristic models".

Its 151 points are not public. This runs its method on the bundled ageing tests, which lack pH and fibre fraction, and on
SIMULATED tests that have them. Columns: study, db (mm), Vf (-), pH, T (°C), t (day), and the retention last.
"""

import pandas as pd
from common import RANDOM, Example, measured_retention
from simulated import simulated_ageing

from symfrp import ANFISRegressor
from symfrp.assess.explanation import cosine_amplitude
from symfrp.report import plot_convergence
from symfrp.report.fit_figures import plot_parity

GA = {"selection": "roulette", "crossover": "uniform", "crossover_rate": 0.7, "mutation": "bits", "mutation_rate": 0.01}
PSO = {"inertia": 0.5, "damping": 0.98, "cognitive": 1, "social": 2}
example = Example(__doc__, "gfrp-retention-anfis")


def main(table: pd.DataFrame, target: str) -> None:
    search = {"search": "all" if example.options.full else "premises"}
    options = {"hybrid": {}, "ga": GA | search, "pso": PSO | search, "svm": {}}
    models = {
        f"ANFIS-{name}": ANFISRegressor(optimizer=name, optimizer_options=own, max_iter=example.budget(2, None, 500))
        for name, own in options.items()
    }
    result = example.compare(table, target, models)
    X, y, held_out = result.tests.inputs, result.tests.target, pd.DataFrame(result.held_out(RANDOM))
    errors = 100 * held_out.sub(y, axis=0).div(y, axis=0)
    example.table("relative-errors", errors.describe(percentiles=[0.05, 0.5, 0.95]).reset_index(names="per cent"))
    cosines = [(header, cosine_amplitude(column, y)) for header, column in X.select_dtypes("number").items()]
    example.table("cosine-amplitude", pd.DataFrame(cosines, columns=["input", "cosine amplitude"]))
    example.figure("parity", plot_parity(y, held_out["ANFIS-pso"].to_numpy()))
    example.figure("convergence", plot_convergence(models["ANFIS-pso"].fit(X, y, groups=result.tests.studies)))


example.run(main, measured=measured_retention, simulated=lambda: simulated_ageing(151))
