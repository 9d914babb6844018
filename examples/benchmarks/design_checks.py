"""Measure the cost of proved trends on shear, and count held-out tests below the characteristic and design values.

`parts` counts how often a part of the range sets the margin in simulated tests.

python examples/benchmarks/design_checks.py {trends,coverage,parts} [--data FOLDER] [--seed N] [--other-fields]
    [--jobs N] [--keep FOLDER]
"""

import argparse
import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import other_sets
import pandas as pd
from joblib import Parallel, delayed
from shared_sets import DEFAULT_FOLDER, load, load_all

from symfrp import GEPRegressor, InputError
from symfrp.assess import cross_predict
from symfrp.assess.calibration import calibrate
from symfrp.assess.fold_fits import fit_and_predict
from symfrp.assess.fold_store import FoldJob
from symfrp.equation import trends
from symfrp.fitting.folds import make_folds
from symfrp.workflows.scoring.scores import folds_for, score

SHEAR_TRENDS = {"b (mm)": 1, "d (mm)": 1, "a/d": -1, "fc (MPa)": 1, "rho (%)": 1, "Ef (GPa)": 1}


def cost_of_trends(folder: Path) -> None:
    tests = load("shear", folder)
    folds = folds_for(tests, None, 0).numbers
    GEPRegressor(max_evaluations=1000).fit(tests.inputs, tests.target)
    for wanted in (None, SHEAR_TRENDS):
        start = time.process_time()
        models = [GEPRegressor(monotonic_cst=wanted, random_state=seed) for seed in range(3)]
        runs = [cross_predict(model, tests.inputs, tests.target, folds, tests.studies) for model in models]
        seconds = (time.process_time() - start) / 15
        verdicts = [
            t.verdict.status for run in runs for e in run.equations.values() for t in trends(e, SHEAR_TRENDS).values()
        ]
        print(
            f"{'constrained' if wanted else 'free'}: log error {np.mean([score(tests, run).log_error for run in runs]):.3f}, "
            f"{seconds:.2f} s a fit, {verdicts.count('proved')} of {len(verdicts)} trends proved"
        )


def predictions_of_a_fold(tests, train: np.ndarray, seed: int, saved: Path | None) -> np.ndarray:
    """Predict every test from the training rows, and each training row from the inner folds that leave it out."""
    if saved and saved.exists():
        return np.load(saved)
    X, y, studies = tests.inputs[train], tests.target[train], tests.studies[train]
    model, found = GEPRegressor(random_state=seed), np.full((2, len(train)), np.nan)
    found[0] = fit_and_predict(FoldJob(model, tests.inputs, tests.target, tests.studies, train))[0]
    with suppress(InputError):  # too few studies for inner folds
        found[1, train] = cross_predict(model, X, y, make_folds(X, y, studies, seed=seed).numbers, studies).predicted
    if saved:
        saved.parent.mkdir(parents=True, exist_ok=True)
        np.save(saved, found)
    return found


def margins_of_a_fold(tests, train: np.ndarray, seed: int, saved: Path | None) -> list[float]:
    """Return the held-out tests below each value and each factor's logarithm. Only the training rows are fitted."""
    predicted, inner = predictions_of_a_fold(tests, train, seed, saved)
    try:
        X, y, studies = tests.inputs[train], tests.target[train], tests.studies[train]
        found = calibrate(y, predicted[train], studies, held_out=inner[train], inputs=X)
    except InputError:  # too few studies for any margin
        return [0, 0, 0, 0, np.nan, np.nan, 0]
    factors = [found.factors.characteristic, found.factors.design, found.annex_d.characteristic, found.annex_d.design]
    below = [(tests.target < factor * predicted)[~train].sum() for factor in factors]
    return [*below, *np.log(factors[:2]), (~train).sum()]


def coverage(sets: dict, seed: int, jobs: int, keep: Path | None) -> None:
    rows = {}
    for name, tests in sets.items():
        folds = folds_for(tests, None, seed).numbers
        tasks = [(tests, folds != k, seed, keep and keep / f"{name}-{seed}-{k}.npy") for k in np.unique(folds)]
        found = np.array(Parallel(jobs)(delayed(margins_of_a_fold)(*task) for task in tasks))
        if count := found[:, -1].sum():
            rows[name] = [*(100 * found[:, :4].sum(axis=0) / count), *np.nanmean(found[:, 4:6], axis=0)]
    heads = ["below 5% (%)", "below design (%)", "Annex D: below 5% (%)", "below design (%)", "factor", "design factor"]
    table = pd.DataFrame.from_dict(rows, "index", columns=heads)
    table.loc["mean"] = table.mean()
    table.iloc[:, 4:] = np.exp(table.iloc[:, 4:])
    print(table.round(3).to_string())


def names_a_part(rng, sizes: np.ndarray, correlation: float, freedom: float, drop: float = 0, weak_studies: int = 0):
    """Calibrate simulated tests. The weak part is some whole studies, or else an eighth of the tests of all studies."""
    studies = np.repeat(np.arange(len(sizes)), sizes)
    count, of_study = len(studies), lambda values: values[studies]
    # Some inputs vary only between studies, and some within them.
    inputs = pd.DataFrame({
        f"x{number}": share * of_study(rng.normal(size=len(sizes))) + (1 - share) * rng.normal(size=count)
        for number, share in enumerate([1, 1, 0.7, 0.7, 0.3, 0])
    }).assign(kind=of_study(rng.choice(["a", "b", "c"], len(sizes))))  # fmt: skip
    shared, own = of_study(rng.standard_t(freedom, len(sizes))), rng.standard_t(freedom, count)
    is_weak = (studies < weak_studies if weak_studies else rng.random(count) < 1 / 8) & (drop > 0)
    inputs["x2"] += 50 * is_weak
    logs = 0.2 * (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own - drop * is_weak)
    return bool(calibrate(np.exp(logs), np.ones(count), studies, inputs=inputs).weak_parts)


def weak_parts(seed: int) -> None:
    rng, normal = np.random.default_rng(seed), 1e9
    for studies, correlation, freedom in product((10, 25, 80), (0, 0.4, 0.8), (normal, 5)):
        sizes = np.ceil(rng.lognormal(1.9, 1, (200, studies))).astype(int)
        share = np.mean([names_a_part(rng, each, correlation, freedom) for each in sizes])
        tails = "normal" if freedom == normal else "heavy"
        print(f"even scatter, {studies} studies, correlation {correlation}, {tails} tails: {share:.1%}")
    for drop, weak_studies in product((2, 3), (0, 3, 1)):
        share = np.mean([names_a_part(rng, np.full(25, 8), 0.4, normal, drop, weak_studies) for _ in range(100)])
        print(f"a part {drop} standard deviations low, in {weak_studies or 'all'} of 25 studies: {share:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["trends", "coverage", "parts"])
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--seed", type=int, default=0, help="any but 0 also draws fresh folds")
    parser.add_argument("--other-fields", action="store_true", help="the ten tables that chose nothing")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one for each core")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the predictions, which a later run reads and does not fit"
    )
    arguments = parser.parse_args()
    settings = arguments.seed, arguments.jobs, arguments.keep
    if arguments.what == "trends":
        cost_of_trends(arguments.data)
    elif arguments.what == "parts":
        weak_parts(arguments.seed)
    elif arguments.other_fields:
        coverage({name: other_sets.load(name) for name in other_sets.TABLES}, *settings)
    else:
        coverage(load_all(arguments.data, own_folds=not arguments.seed), *settings)
