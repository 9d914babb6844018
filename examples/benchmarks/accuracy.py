"""Measure the log error on unseen studies, with default settings, on five real databases.

python examples/benchmarks/accuracy.py [--seeds 3] [--fresh-folds] [--show] [--data FOLDER]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from shared_sets import DEFAULT_FOLDER, FILES, load

from symfrp import ANFISRegressor, GEPRegressor
from symfrp.assess import cross_predict
from symfrp.regression import PowerLawRegressor
from symfrp.workflows.scoring.scores import folds_for, score

MODELS = {
    "power-law": lambda seed: PowerLawRegressor(),
    "gep": lambda seed: GEPRegressor(random_state=seed),
    **{
        f"anfis-{name}": lambda seed, name=name: ANFISRegressor(optimizer=name, random_state=seed)
        for name in ("hybrid", "ga", "pso", "svm")
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--fresh-folds", action="store_true", help="draw new study folds for each seed")
    parser.add_argument("--show", action="store_true", help="print each set's equation, fitted to all of it")
    arguments = parser.parse_args()

    rows = []
    for name in FILES:
        tests = load(name, arguments.data, own_folds=not arguments.fresh_folds)
        for model in arguments.models:
            for seed in range(arguments.seeds):
                folds, start = folds_for(tests, None, seed).numbers, time.process_time()
                held_out = cross_predict(
                    MODELS[model](seed), tests.inputs, tests.target, folds, tests.studies, n_jobs=-1
                )
                seconds, result = (time.process_time() - start) / len(set(folds)), score(tests, held_out)
                size = max(equation.size for equation in held_out.equations.values())
                rows.append((model, seed, name, result.log_error, result.invalid, size, seconds))
            if arguments.show:
                fitted = MODELS[model](0).fit(tests.inputs, tests.target, groups=tests.studies)
                print(f"{name}, {model}:\n{fitted.equation_}\n")

    results = pd.DataFrame(rows, columns=["model", "seed", "set", "error", "invalid", "size", "seconds"])
    table = results.pivot_table("error", ["model", "seed"], "set", sort=False)
    table["geometric mean"] = np.exp(np.log(table).mean(axis=1))
    print(table.round(3).to_string(), "\n\nMean of the seeds")
    totals = results.groupby("model", sort=False).agg(
        invalid=("invalid", "sum"), largest=("size", "max"), seconds_a_fit=("seconds", "mean")
    )
    print(table.groupby("model", sort=False).mean().join(totals).round(3).to_string())


if __name__ == "__main__":
    main()
