"""After "Predicting the strength of fiber reinforced polymer materials externally bonded to masonry ...".

Its 1099 tests are not public, so this runs its method on SIMULATED tests. They are made from CNR-DT 200 with its
short-bond reduction, which therefore wins here by construction. Columns: study, substrate (clay brick, tuff or
calcarenite), fbm (MPa), b (mm), bf (mm), tf (mm), Ef (MPa), lb (mm), and the load last. It needs the boost extra.
"""

import pandas as pd
from common import Example, baseline
from simulated import simulated_masonry

import symfrp

CODES = ["cnr-dt200-masonry-mean", "cnr-dt200-masonry-characteristic", "cnr-dt200-masonry-mean-short-bond"]
UNTUNED = {
    "catboost": {"depth": 4, "iterations": 60},
    "extra-trees": {"max_features": 1.0, "min_samples_leaf": 1, "n_estimators": 20},
    "xgboost": {"max_depth": 4, "min_child_weight": 1, "n_estimators": 60},
}
example = Example(__doc__, "masonry-bond-boosting")


def main(table: pd.DataFrame, target: str) -> None:
    models = {name: baseline(name, **example.budget(own, {}, {})) for name, own in UNTUNED.items()}
    result = example.compare(table, target, models, codes=CODES, split="80/20")
    shown = ["part", "model", "status", "tests", "R2", "RMSE", "MAE", "mean ratio", "CoV"]
    example.table("by-substrate", result.part_metrics[shown])

    found = symfrp.explain(models["catboost"], table, target)
    indices = found.importance[["Sobol first", "Sobol total", "mean |SHAP|"]]
    example.table("importance", indices.reset_index(names="input"))
    example.figure("importance", found.plot("indices"))
    example.figure("sobol-pairs", found.plot("sobol-pairs"))
    example.figure("beeswarm", found.plot("shap-beeswarm"))


example.run(main, simulated=lambda: simulated_masonry(example.budget(200, 1099, 1099)))
