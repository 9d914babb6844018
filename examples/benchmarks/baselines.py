"""Measure each tuned baseline's log error on unseen studies, over the fifteen databases.

python examples/benchmarks/baselines.py [--models forest svr ...] [--data FOLDER]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from shared_sets import DEFAULT_FOLDER, load_all

from symfrp.assess import cross_predict
from symfrp.baselines import Baseline
from symfrp.workflows.scoring.scores import score

MODELS = ["tree", "forest", "extra-trees", "svr", "xgboost", "catboost", "network"]


def measure(model: str, name: str, tests) -> dict:
    start = time.process_time()
    held_out = cross_predict(Baseline(model), tests.inputs, tests.target, tests.folds, tests.studies)
    seconds = (time.process_time() - start) / len(set(tests.folds))
    return {"model": model, "set": name, "error": score(tests, held_out).log_error, "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--models", nargs="+", default=MODELS)
    options = parser.parse_args()
    sets = load_all(options.data)
    results = pd.DataFrame(Parallel(-1)(delayed(measure)(m, *each) for m in options.models for each in sets.items()))
    table = results.pivot_table("error", "set", "model", sort=False)
    table.loc["geometric mean"] = np.exp(np.log(table).mean())
    table.loc["processor seconds a fit"] = results.groupby("model")["seconds"].mean()
    print(table.round(4).to_string())


if __name__ == "__main__":
    main()
