"""After "Prediction of residual tensile strength of glass fiber reinforced polymer bars ... using fuzzy metaheuristic models".

Its 151 points are not public. This runs its method on the bundled ageing tests, which lack pH and fibre fraction, and on
SIMULATED tests that have them. Columns: study, db (mm), Vf (-), pH, T (°C), t (day), and the retention last.
"""

from functools import partial

import pandas as pd
from common import Example, measured_retention
from simulated import simulated_ageing

from symfrp.report import plot_convergence

example = Example(__doc__, "gfrp_retention_anfis")


def main(table: pd.DataFrame, target: str) -> None:
    settings = {"rule_base": "paper", **example.budget({"max_iter": 2, "n_rules": 2}, {}, {"max_iter": 500})}
    models = [{"name": name, "settings": settings} for name in ("anfis", "anfis-ga", "anfis-pso", "anfis-svm")]
    result = example.compare([*models, {"name": "anfis", "label": "readable anfis"}])

    tests = result.tests
    swarm = result.models["anfis-pso"].fit(tests.inputs, tests.target, **tests.for_fit)
    example.explain("anfis-pso", swarm.equation_)
    example.figure("convergence", partial(plot_convergence, swarm))


example.run(main, measured=measured_retention, simulated=lambda: simulated_ageing(151))
