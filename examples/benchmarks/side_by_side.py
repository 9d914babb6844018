"""symfrp beside Operon, geppy, gplearn, CatBoost and the power law: the same study folds, and one core for each fit.

python examples/benchmarks/side_by_side.py [--seeds 3] [--fresh-folds | --other-fields] [--models ...]
    [--data FOLDER] [--out FOLDER]
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import other_sets
import pandas as pd
from matplotlib.figure import Figure
from rivals import CatBoost, Geppy, Gplearn, Operon, Rival
from shared_sets import DEFAULT_FOLDER, FILES, load
from threadpoolctl import threadpool_limits

from symfrp import GEPRegressor
from symfrp.assess.validation import OutOfFold
from symfrp.regression import PowerLawRegressor
from symfrp.workflows.scoring import folds_for, score

MODELS = {
    "symfrp": lambda seed: GEPRegressor(random_state=seed),
    "symfrp-short": lambda seed: GEPRegressor(max_evaluations=20_000, random_state=seed),
    "operon-logged": lambda seed: Operon(random_state=seed),
    "operon-raw": lambda seed: Operon(logged=False, random_state=seed),
    "geppy": lambda seed: Geppy(random_state=seed),
    "gplearn": lambda seed: Gplearn(random_state=seed),
    "catboost": lambda seed: CatBoost(random_state=seed),
    "power-law": lambda seed: PowerLawRegressor(),
}
YARDSTICK = "operon-logged"


def fit_fold(model, tests, train: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Predictions, size and processor seconds. A rival's time is its search alone; symfrp's is the whole fit."""
    if isinstance(model, Rival):
        model.fit(tests.inputs[train], tests.target[train])
        return model.predict(tests.inputs[~train]), model.size_, model.search_seconds_
    start = time.process_time()
    equation = model.fit(tests.inputs[train], tests.target[train], groups=tests.studies[train]).equation_
    seconds = time.process_time() - start
    return equation.predict(tests.inputs[~train], pool_unseen=True), equation.size, seconds


def measure(model: str, seed: int, options: argparse.Namespace) -> list[dict]:
    """Runs in a process of its own, so that the peak memory is this model's."""
    rows = []
    for name in other_sets.TABLES if options.other_fields else FILES:
        tests = other_sets.load(name) if options.other_fields else load(name, options.data, not options.fresh_folds)
        if model.startswith("symfrp") and not rows:  # loads the compiled kernels
            GEPRegressor(max_evaluations=1000).fit(tests.inputs, tests.target)
        folds = folds_for(tests, None, seed).numbers
        predicted, costs = np.empty(len(folds)), []
        for fold in np.unique(folds):
            with threadpool_limits(1):
                predicted[folds == fold], *cost = fit_fold(MODELS[model](seed), tests, folds != fold)
            costs.append(cost)
        result = score(tests, OutOfFold(predicted, np.zeros(len(folds), dtype=bool), {}))
        size, seconds = np.mean(costs, axis=0)
        rows.append({
            "model": model, "seed": seed, "set": name, "error": result.log_error, "invalid": result.invalid,
            "size": size, "largest": np.max(costs, axis=0)[0], "seconds": seconds,
            "MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        })  # fmt: skip
    return rows


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    errors = results.pivot_table("error", ["model", "seed"], "set", sort=False)
    errors["geometric mean"] = np.exp(np.log(errors).mean(axis=1))
    totals = {"size": "mean", "largest": "max", "invalid": "sum", "seconds": "mean", "MB": "max"}
    summary = errors.groupby("model", sort=False).mean().join(results.groupby("model", sort=False).agg(totals))
    if YARDSTICK in summary.index:
        for column, ratio in (("geometric mean", "error / Operon's"), ("seconds", "time / Operon's")):
            summary[ratio] = summary[column] / summary.loc[YARDSTICK, column]
    return summary


def plot(summary: pd.DataFrame, file: Path) -> None:
    figure = Figure((9, 4), layout="constrained")
    labels = {"seconds": "Processor seconds a fit", "size": "Mean size, nodes"}
    for axes, (cost, label) in zip(figure.subplots(1, 2, sharey=True), labels.items(), strict=True):
        for model, row in summary.iterrows():
            axes.scatter(row[cost], row["geometric mean"], label=model)
        axes.set(xlabel=label, xscale="log" if cost == "seconds" else "linear")
    figure.axes[0].set_ylabel("Log error on unseen studies, geometric mean")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(file, dpi=150)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--out", type=Path, default=Path("side-by-side-results"))
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--fresh-folds", action="store_true", help="draw new study folds for each seed")
    parser.add_argument("--other-fields", action="store_true", help="use the tables of other_sets.py")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(mp_context=get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = [pool.submit(measure, model, seed, options) for model in options.models for seed in range(options.seeds)]
        results = pd.DataFrame([row for run in runs for row in run.result()])
    results.to_csv(options.out / "runs.csv", index=False)
    print((summary := summarise(results)).round(3).to_string())
    plot(summary, options.out / "error.png")


if __name__ == "__main__":
    main()
