"""Compare symfrp with other packages on fifteen databases, with the same study folds and one core for each fit.

python examples/benchmarks/side_by_side.py [--seeds 3] [--fresh-folds | --other-fields] [--renamed] [--models ...]
    [--data FOLDER] [--out FOLDER]

Each finished model and seed is kept in the folder, and the table covers all that it holds.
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
from rivals import CatBoost, Geppy, Gplearn, Operon, RilsRols, Rival
from shared_sets import DEFAULT_FOLDER, load_all
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from symfrp import GEPRegressor
from symfrp.assess.splits import Split
from symfrp.assess.validation import OutOfFold
from symfrp.columns import split_header
from symfrp.regression import PowerLawRegressor
from symfrp.workflows.comparison.largest import largest_split
from symfrp.workflows.scoring.scores import Score, folds_for, score

MODELS = {
    "symfrp": lambda seed: GEPRegressor(random_state=seed),
    "symfrp-100": lambda seed: GEPRegressor(max_evaluations=100, n_runs=1, population_size=10, random_state=seed),
    "symfrp-500": lambda seed: GEPRegressor(max_evaluations=500, n_runs=1, population_size=30, random_state=seed),
    "symfrp-2000": lambda seed: GEPRegressor(max_evaluations=2_000, n_runs=1, random_state=seed),
    "symfrp-8000": lambda seed: GEPRegressor(max_evaluations=8_000, random_state=seed),
    "symfrp-160000": lambda seed: GEPRegressor(max_evaluations=160_000, random_state=seed),
    "operon-logged": lambda seed: Operon(random_state=seed),
    "operon-raw": lambda seed: Operon(logged=False, random_state=seed),
    "rils-rols": lambda seed: RilsRols(random_state=seed),
    "geppy": lambda seed: Geppy(random_state=seed),
    "gplearn": lambda seed: Gplearn(random_state=seed),
    "catboost": lambda seed: CatBoost(random_state=seed),
    "power-law": lambda seed: PowerLawRegressor(),
}
YARDSTICK = "operon-logged"


def fit_fold(model, inputs: pd.DataFrame, tests, train: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Return predictions, size and processor seconds: the whole fit for symfrp, only the search for other packages."""
    if isinstance(model, Rival):
        model.fit(inputs[train], tests.target[train])
        return model.predict(inputs[~train]), model.size_, model.search_seconds_
    start = time.process_time()
    equation = model.fit(inputs[train], tests.target[train], groups=tests.studies[train]).equation_
    seconds = time.process_time() - start
    return equation.predict(inputs[~train], pool_unseen=True), equation.size, seconds


def measure(model: str, seed: int, options: argparse.Namespace) -> None:
    """Measure one model. It runs in its own process, so that the peak memory is this model's."""
    if options.other_fields:
        sets = {name: other_sets.load(name) for name in other_sets.TABLES}
    else:
        sets = load_all(options.data, own_folds=not options.fresh_folds)
    rows = []
    for name, tests in sets.items():
        if model.startswith("symfrp") and not rows:  # loads the compiled kernels
            GEPRegressor(max_evaluations=1000).fit(tests.inputs, tests.target)
        folds = folds_for(tests, None, seed)
        inputs = renamed(tests.inputs) if options.renamed else tests.inputs
        unseen, costs = validate(MODELS[model](seed), inputs, tests, Split(folds.numbers))
        split = largest_split(tests, folds)  # None where there are too few studies
        largest = np.nan if split is None else validate(MODELS[model](seed), inputs, tests, split)[0].log_error
        size, seconds = np.mean(costs, axis=0)
        rows.append({
            "model": model, "seed": seed, "set": name, "error": unseen.log_error, "invalid": unseen.invalid,
            "largest specimens": largest, "size": size, "greatest size": np.max(costs, axis=0)[0],
            "seconds": seconds, "MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        })  # fmt: skip
    pd.DataFrame(rows).to_csv(options.out / f"{model}-seed-{seed}.csv", index=False)


def renamed(inputs: pd.DataFrame) -> pd.DataFrame:
    """Name the inputs x1, x2 and so on, with their units, so that no kind is known."""
    units = [split_header(header)[1] for header in inputs]
    headers = [f"x{number} ({unit})" if unit else f"x{number}" for number, unit in enumerate(units, start=1)]
    return pd.DataFrame({new: inputs[old].array for new, old in zip(headers, inputs, strict=True)})


def validate(model, inputs: pd.DataFrame, tests, split: Split) -> tuple[Score, list]:
    """Cross-validate a model. Return the score, and each fit's size and seconds."""
    predicted, costs = np.full(len(tests.target), np.nan), []
    for train in split.trainings:
        with threadpool_limits(1):
            predicted[~train], *cost = fit_fold(clone(model), inputs, tests, train)
        costs.append(cost)
    return score(tests, OutOfFold(predicted, np.zeros(len(predicted), dtype=bool), {}), split.scored), costs


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each model, with the mean over its seeds."""
    by_seed = results.groupby(["model", "seed"])[["error", "largest specimens"]].agg(geometric_mean)
    totals = {
        "seed": "nunique",
        "size": "mean",
        "greatest size": "max",
        "invalid": "sum",
        "seconds": "mean",
        "MB": "max",
    }
    summary = results.pivot_table("error", "model", "set").join([
        by_seed.groupby("model").mean().rename(columns={"error": "geometric mean"}),
        results.groupby("model").agg(totals).rename(columns={"seed": "seeds"}),
    ])  # fmt: skip
    if YARDSTICK in summary.index:
        for column, ratio in (("geometric mean", "error / Operon's"), ("seconds", "time / Operon's")):
            summary[ratio] = summary[column] / summary.loc[YARDSTICK, column]
    return summary.sort_values("geometric mean")


def plot(summary: pd.DataFrame, file: Path) -> None:
    figure = Figure((9, 4), layout="constrained")
    labels = {"seconds": "Processor seconds a fit", "size": "Mean size, nodes"}
    for axes, (cost, label) in zip(figure.subplots(1, 2, sharey=True), labels.items(), strict=True):
        for model, row in summary.iterrows():
            axes.scatter(row[cost], row["geometric mean"], label=model)
        axes.set(xlabel=label, xscale="log" if cost == "seconds" else "linear")
    curve = summary[summary.index.str.startswith("symfrp")].sort_values("seconds")
    figure.axes[0].plot(curve["seconds"], curve["geometric mean"], color="grey", zorder=0)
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
    parser.add_argument("--renamed", action="store_true", help="name the inputs x1, x2 and so on")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(mp_context=get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = [pool.submit(measure, model, seed, options) for model in options.models for seed in range(options.seeds)]
        for run in runs:
            run.result()
    summary = summarise(pd.concat(map(pd.read_csv, options.out.glob("*-seed-*.csv"))))
    print(summary.T.round(3).to_string())
    plot(summary, options.out / "error.png")


if __name__ == "__main__":
    main()
