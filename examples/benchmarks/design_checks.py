"""The cost of proved trends on shear, and how many held-out tests fall below the characteristic value.

python examples/benchmarks/design_checks.py {trends,coverage} [--data FOLDER]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from shared_sets import DEFAULT_FOLDER, FILES, load

from symfrp import GEPRegressor
from symfrp.assess import cross_predict
from symfrp.assess.calibration import calibrate
from symfrp.assess.fold_fits import fit_and_predict
from symfrp.assess.fold_store import FoldJob
from symfrp.equation import trends
from symfrp.fitting.folds import make_folds
from symfrp.workflows.scoring import folds_for, score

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


def count_below(tests, train: np.ndarray) -> int:
    """Both the equation and its calibration come from the training rows alone."""
    X, y, studies = tests.inputs[train], tests.target[train], tests.studies[train]
    inner = cross_predict(GEPRegressor(), X, y, make_folds(X, y, studies).numbers, studies)
    predicted = fit_and_predict(FoldJob(GEPRegressor(), tests.inputs, tests.target, tests.studies, train))[0]
    return int((tests.target < calibrate(y, inner.predicted, studies).characteristic * predicted)[~train].sum())


def coverage(folder: Path) -> None:
    for name in FILES:
        tests = load(name, folder)
        folds = folds_for(tests, None, 0).numbers
        below = sum(Parallel(-1)(delayed(count_below)(tests, folds != fold) for fold in np.unique(folds)))
        print(f"{name}: {below} of {len(folds)} held-out tests below the 5% value ({100 * below / len(folds):.1f}%)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["trends", "coverage"])
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    arguments = parser.parse_args()
    (cost_of_trends if arguments.what == "trends" else coverage)(arguments.data)
