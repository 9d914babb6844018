"""Measure how often `verify` is right, and what `plan` gains over tests that are chosen at random.

python examples/benchmarks/new_tests.py verify [--method gep] [--data FOLDER]
python examples/benchmarks/new_tests.py plan [--seeds 2] [--data FOLDER]
python examples/benchmarks/new_tests.py size-effect [--draws 100]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from shared_sets import DEFAULT_FOLDER, load_all

import symfrp
from symfrp.data import TestData
from symfrp.regression import PowerLawRegressor

QUICK = {"group": "study", "codes": [], "report": False, "jobs": 1}
PLANNED, RANDOM_DRAWS = 12, 20


def with_results(tests: TestData) -> pd.DataFrame:
    return tests.inputs.assign(study=tests.studies, **{str(tests.target.name): tests.target})


def accepting(table: pd.DataFrame) -> dict[str, list[str]]:
    """Return options that accept every numeric column, since the audit may flag a subset of a valid database."""
    return {"accept": list(table.select_dtypes("number"))}


def verdicts(name: str, tests: TestData, method: str) -> list[tuple]:
    """Derive without each fold, and verify on each of that fold's studies: as it is, and with its results lowered."""
    table, target, rows = with_results(tests), str(tests.target.name), []
    for fold in np.unique(tests.folds):
        earlier = table[tests.folds != fold]
        equation = symfrp.derive(earlier, target, method, safe_side="lower", **QUICK, **accepting(table)).equation
        if (scatter := equation.origin.study_scatter) is None:
            continue
        for _, study in table[tests.folds == fold].groupby("study"):
            lowered = study.assign(**{target: study[target] * np.exp(-3 * scatter.between)})
            confirmed = {"units": {target: equation.result.unit}, **accepting(table)}
            rows.append(
                (name, *(symfrp.verify(equation, each, target, **confirmed).verdict for each in (study, lowered)))
            )
    return rows


def verifying(arguments: argparse.Namespace) -> None:
    found = Parallel(-1)(
        delayed(verdicts)(name, each, arguments.method) for name, each in load_all(arguments.data).items()
    )
    table = pd.DataFrame([row for rows in found for row in rows], columns=["set", "as tested", "lowered"])
    is_contradicted = table.drop(columns="set") == "contradicted"
    print(is_contradicted.groupby(table["set"]).agg(["size", "mean"]).round(3).to_string())
    print(
        len(table),
        "studies\n",
        table.drop(columns="set").apply(lambda each: each.value_counts(normalize=True)).round(3),
    )


def trials(name: str, tests: TestData, seeds: int) -> Iterator[tuple]:
    """Start from a quarter of the studies, add twelve tests from the unused ones, and score a power law on a fold."""
    table, target = with_results(tests), str(tests.target.name)
    headers, n_first = list(tests.inputs), max(table["study"].nunique() // 4, 3)

    def error(rows: pd.DataFrame, scored: pd.DataFrame) -> float:
        model = PowerLawRegressor(handle_unknown="pooled").fit(rows[headers], rows[target], groups=rows["study"])
        with np.errstate(all="ignore"):
            misses = np.log(scored[target] / model.predict(scored[headers]))
        return float(np.sqrt(np.mean(misses[np.isfinite(misses)] ** 2)))

    for seed, fold in ((seed, fold) for seed in range(seeds) for fold in enumerate(np.unique(tests.folds))):
        rng, rest, scored = (
            np.random.default_rng([seed, fold[0]]),
            table[tests.folds != fold[1]],
            table[tests.folds == fold[1]],
        )
        is_first = rest["study"].isin(rng.choice(rest["study"].unique(), n_first, replace=False))
        first, unused = rest[is_first], rest[~is_first].reset_index(drop=True)
        equation = PowerLawRegressor().fit(first[headers], first[target], groups=first["study"]).equation_
        plan = symfrp.plan(
            equation,
            first,
            target,
            group="study",
            tests=PLANNED,
            choose_from=unused[["study", *headers]],
            **accepting(table),
        )
        at_random = (unused.sample(PLANNED, random_state=rng) for _ in range(RANDOM_DRAWS))
        errors = [error(pd.concat([first, each]), scored) for each in (unused.loc[plan.specimens.index], *at_random)]
        yield name, error(first, scored), errors[0], stats.gmean(errors[1:])


def planning(arguments: argparse.Namespace) -> None:
    sets = load_all(arguments.data).items()
    found = Parallel(-1)(
        delayed(lambda *given: list(trials(*given)))(name, each, arguments.seeds) for name, each in sets
    )
    table = pd.DataFrame([row for rows in found for row in rows], columns=["set", "before", "planned", "random"])
    by_set = table.groupby("set").agg(stats.gmean)
    print(by_set.round(3).to_string(), "\n\nGeometric mean\n", by_set.agg(stats.gmean).round(4).to_string())
    print(f"The plan is better on {(by_set['planned'] < by_set['random']).sum()} of {len(by_set)}.")


def beams(rng: np.random.Generator, count: int, greatest_depth: float) -> pd.DataFrame:
    depths = np.exp(rng.uniform(np.log(150), np.log(greatest_depth), count))
    columns = {"b (mm)": depths * rng.uniform(0.5, 1, count), "d (mm)": depths, "fc (MPa)": rng.uniform(25, 70, count)}
    return pd.DataFrame({**columns, "rho (%)": rng.uniform(0.5, 2.5, count)}).round(2)


def tested(rng: np.random.Generator, specimens: pd.DataFrame, studies: np.ndarray, exponent: float) -> pd.DataFrame:
    """Return SIMULATED results with a size effect that begins at a depth of 350 mm."""
    b, d, fc, rho = (specimens[each] for each in ("b (mm)", "d (mm)", "fc (MPa)", "rho (%)"))
    scatter = rng.normal(0, 0.12, len(b)) + rng.normal(0, 0.1, studies.max() + 1)[studies]
    law = 2e-4 * b * d * fc**0.4 * rho**0.33 * np.minimum(350 / d, 1) ** exponent
    return specimens.assign(study=[f"S{each}" for each in studies], **{"V (kN)": law * np.exp(scatter)})


def reveals(seed: int, exponent: float) -> list[bool]:
    """Tell whether `verify` finds a size effect: for planned tests, and for random ones."""
    rng = np.random.default_rng(seed)
    first = tested(rng, beams(rng, 120, 350), np.arange(120) // 10, exponent)
    equation, members = symfrp.derive(first, "V (kN)", "power-law", **QUICK), beams(rng, 200, 1200)
    planned = symfrp.plan(equation, tests=PLANNED, members=members, codes=[])
    found = []
    for specimens in (planned.specimens[planned.inputs], members.sample(PLANNED, random_state=rng)):
        result = symfrp.verify(equation.equation, tested(rng, specimens, np.full(PLANNED, 99), exponent), "V (kN)")
        falls = result.drifts[result.drifts["drifts"] & (result.drifts["change"] < 1)]
        found.append(falls["input"].isin(["d (mm)", "b (mm)"]).any())
    return found


def size_effect(arguments: argparse.Namespace) -> None:
    for exponent in (0.0, 0.2, 0.33, 0.5):
        planned, at_random = np.mean(
            Parallel(-1)(delayed(reveals)(seed, exponent) for seed in range(arguments.draws)), axis=0
        )
        print(
            f"SIMULATED size effect of exponent {exponent}: planned tests reveal it in {planned:.0%}, random ones in {at_random:.0%}"
        )


def main() -> None:
    parts = {"verify": verifying, "plan": planning, "size-effect": size_effect}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--method", default="gep")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--draws", type=int, default=100)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
