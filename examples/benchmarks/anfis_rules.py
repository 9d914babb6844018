"""Measure the readable ANFIS: each optimiser's gain on real databases, and whether it finds SIMULATED regimes.

python examples/benchmarks/anfis_rules.py real [--seeds 3] [--models start hybrid] [--fresh-folds] [--data FOLDER]
python examples/benchmarks/anfis_rules.py regimes [--seeds 3]
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from shared_sets import DEFAULT_FOLDER, load_all

from symfrp import ANFISRegressor
from symfrp.assess import cross_predict
from symfrp.workflows.scoring.scores import folds_for, score

OPTIMISERS = ("hybrid", "ga", "pso", "svm")
MODELS = {"start": {"max_iter": 0}, **{name: {"optimizer": name} for name in OPTIMISERS}, "full": {"rule_base": "full"}}
RANGES = {"b": (100, 600), "d": (100, 1200), "fc": (20, 100), "rho": (0.3, 3), "a_d": (1, 6), "T": (0, 120)}
NEAR = 1.15


class Law(NamedTuple):
    """A factor on a power law, with the input and the places at which it changes."""

    factor: Callable[[pd.DataFrame], np.ndarray]
    input: str
    places: tuple[float, ...]


LAWS = {
    "arch action in short spans": Law(lambda x: np.maximum(2.5 / x.a_d, 1), "a_d", (2.5,)),
    "a size effect in deep members": Law(lambda x: np.minimum(400 / x.d, 1) ** 0.6, "d", (400,)),
    "a cap on the strength": Law(lambda x: np.minimum(50 / x.fc, 1) ** 0.5, "fc", (50,)),
    "another mode with little steel": Law(lambda x: np.where(x.rho < 0.8, 0.6 * (40 / x.fc) ** 0.5, 1), "rho", (0.8,)),
    "softening when hot": Law(lambda x: np.exp(-0.015 * np.maximum(x["T"] - 65, 0)), "T", (65,)),
    "a floor and a cap on the span's effect": Law(lambda x: 3 / np.clip(x.a_d, 1.8, 3.5), "a_d", (1.8, 3.5)),
}


def simulated(law: Law, seed: int, studies: int = 30, tests: int = 10) -> tuple[pd.DataFrame, pd.Series, np.ndarray]:
    """Draw tests with 8% scatter within a study, and 6% between studies."""
    rng, study = np.random.default_rng(seed), np.repeat(np.arange(studies), tests)
    x = pd.DataFrame({
        name: np.exp(rng.uniform(*np.log(ends), len(study))) if ends[0] else rng.uniform(*ends, len(study))
        for name, ends in RANGES.items()
    })  # fmt: skip
    scatter = np.exp(rng.normal(0, 0.08, len(study)) + rng.normal(0, 0.06, studies)[study])
    return x, (2e-4 * x.b * x.d * x.fc**0.5 * x.rho**0.33 * law.factor(x) * scatter).rename("V"), study


def places_found(model: ANFISRegressor, name: str) -> list[float]:
    rules = model.rule_base_
    return [each.place for each in rules.switches if rules.axes[each.input].variable.header == name]


def is_found(law: Law, places: list[float]) -> bool:
    return all(any(1 / NEAR <= each / true <= NEAR for each in places) for true in law.places)


def regimes(seeds: int) -> None:
    for optimiser in OPTIMISERS:
        found = np.zeros((len(LAWS), seeds), dtype=bool)
        for row, (name, law) in zip(found, LAWS.items(), strict=True):
            drawn = (simulated(law, seed) for seed in range(seeds))
            models = (ANFISRegressor(optimizer=optimiser).fit(x, y, groups=study) for x, y, study in drawn)
            places = [places_found(each, law.input) for each in models]
            row[:] = [is_found(law, each) for each in places]
            print(f"  {name}: {law.input} at {law.places}; found {places}")
        print(f"{optimiser}: of {len(LAWS)} simulated laws, each seed finds {found.sum(axis=0)}")


def real(arguments: argparse.Namespace) -> None:
    rows = []
    for name, tests in load_all(arguments.data, own_folds=not arguments.fresh_folds).items():
        for model in arguments.models:
            for seed in range(arguments.seeds):
                regressor, folds = ANFISRegressor(**MODELS[model], random_state=seed), folds_for(tests, None, seed)
                held_out = cross_predict(regressor, tests.inputs, tests.target, folds.numbers, tests.studies, n_jobs=-1)
                result, whole = score(tests, held_out), regressor.fit(tests.inputs, tests.target, groups=tests.studies)
                rows.append((model, name, result.log_error, result.invalid, whole.equation_.size, whole.n_rules_))
    results = pd.DataFrame(rows, columns=["model", "set", "error", "invalid", "size", "rules"])
    print(results.pivot_table("error", "set", "model", sort=False).round(3).to_string())
    totals = results.groupby("model", sort=False).agg(
        error=("error", lambda errors: np.exp(np.log(errors).mean())),
        invalid=("invalid", "sum"),
        median_size=("size", "median"),
        largest=("size", "max"),
        with_one_rule=("rules", lambda rules: (rules == 1).mean()),
    )
    print(totals.round(4).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["real", "regimes"])
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=["start", *OPTIMISERS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--fresh-folds", action="store_true", help="draw new study folds for each seed")
    arguments = parser.parse_args()
    regimes(arguments.seeds) if arguments.part == "regimes" else real(arguments)


if __name__ == "__main__":
    main()
