"""After "Machine learning-based prediction of tensile strength of glass fiber-reinforced polymer rebar ...".

Its 350 points are not public. This runs its method on the bundled ageing tests, and on SIMULATED tests with resins and
gaps. Columns: study, resin, db (mm), Vf (-), pH, T (°C), t (day), and the retention last. The networks need the deep
extra, and are smaller than the paper's unless --full is given.
"""

import pandas as pd
from common import Example, baseline, measured_retention
from simulated import simulated_ageing

from symfrp.baselines import missing_extra

TREE = {"max_depth": 10, "min_samples_leaf": 2}
MLP = {
    "layers": 3,
    "width": 512,
    "dropout": 0.5,
    "activation": "Tanh",
    "epochs": 150,
    "batch_size": 8,
    "learning_rate": 1e-3,
}
LSTM = {"layers": 6, "width": 512, "dropout": 0.7, "epochs": 200, "batch_size": 8, "learning_rate": 0.1}
FOREST_SWEEPS = {"max_depth": [5, 10, 20], "min_samples_leaf": [1, 2, 5], "min_samples_split": [2, 3, 5]}
example = Example(__doc__, "gfrp_ageing_lstm_shap")


def main(table: pd.DataFrame, target: str) -> None:
    settings = {
        "tree": TREE,
        "forest": TREE | {"n_estimators": 10, "max_features": 1.0},
        "svr": {"C": 1.0, "gamma": 1.0},
        "mlp": example.budget({"epochs": 5, "dropout": 0.1}, {"dropout": 0.1}, MLP),
        "lstm": example.budget({"epochs": 5}, {"epochs": 200}, LSTM),
    }
    for advice in filter(None, map(missing_extra, settings)):
        print(advice)
    settings = {name: own | {"log_inputs": False} for name, own in settings.items() if not missing_extra(name)}
    impute = "resin" if "resin" in table else "mean"
    result = example.compare(
        [{"name": name, "settings": own} for name, own in settings.items()], split="80/20", impute=impute
    )
    numbers = result.tests.inputs.select_dtypes("number")
    standardised = ((numbers - numbers.mean()) / numbers.std(ddof=0)).agg(["min", "max"]).T
    example.table("standardised", standardised.reset_index(names="input"))

    sweeps = [
        {"name": "forest", "settings": settings["forest"], "sweep": {key: own}} for key, own in FOREST_SWEEPS.items()
    ]
    example.compare(sweeps, "forests", split="80/20", impute=impute, report=False)

    networks = [name for name in ("mlp", "lstm") if name in settings and not example.options.quick]
    for name in networks or ["forest"]:
        example.explain(name, baseline(name, **settings[name]), impute=impute)


example.run(main, measured=measured_retention, simulated=lambda: simulated_ageing(350, with_gaps=True))
