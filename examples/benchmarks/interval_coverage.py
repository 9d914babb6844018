"""Measure how often the 95% intervals cover the true constants of the SIMULATED laws in laws_of_mechanics.py.

python examples/benchmarks/interval_coverage.py [--tables 40] [--derived 4]

First each law's own form is refitted. Then GEP derives the equation; where its form can reproduce the law, its true constants
are those that do.
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from laws_of_mechanics import BETWEEN, LAWS, N_STUDIES, WITHIN, Law, specimens
from scipy import optimize

from symfrp import GEPRegressor
from symfrp.algebra.operators import evaluate
from symfrp.data import select
from symfrp.fitting.constants import constants_in, with_values
from symfrp.regression import RefitRegressor
from symfrp.workflows.defence.analysis import defend

SAME_LAW = 0.002


def simulated(law: Law, seed: int):
    rng = np.random.default_rng(seed)
    table, truth, studies = specimens(law, rng)
    measured = truth * rng.lognormal(0, BETWEEN, N_STUDIES)[studies] * rng.lognormal(0, WITHIN, len(truth))
    return table, truth, pd.Series(measured, name=law.result), studies


def refitted(law: Law, seed: int) -> list[bool]:
    table, _, measured, studies = simulated(law, seed)
    found = RefitRegressor(law.formula).fit(table, measured, groups=studies).constants_
    return list(found["given"].between(found["from"], found["to"]))


def derived(law: Law, seed: int) -> list[bool]:
    table, truth, measured, studies = simulated(law, seed)
    equation = GEPRegressor(random_state=seed).fit(table, measured, groups=studies).equation_
    tests = select(table.assign(study=studies.astype(str), **{law.result: measured}), law.result, group="study")
    found = defend(equation, tests, equation.predict(table), {}, seed).constants.dropna()
    listed = set(zip(found["step"], found["value"], strict=True))
    constants = [
        each for each in constants_in(equation.steps, True) if (equation.steps[each.step].symbol, each.value) in listed
    ]

    def misses(values: np.ndarray) -> np.ndarray:
        known = equation.evaluate(table)
        for step in with_values(equation.steps, dict(zip(constants, values, strict=True))):
            known[step.symbol] = evaluate(step.formula, known)
        return np.nan_to_num(np.log(known[equation.result.symbol] / truth), nan=10)

    with np.errstate(all="ignore"):
        exact = optimize.least_squares(misses, [each.value for each in constants], x_scale="jac")
    if np.sqrt(np.mean(exact.fun**2)) > SAME_LAW:
        return []
    true = {
        (equation.steps[each.step].symbol, each.value): value for each, value in zip(constants, exact.x, strict=True)
    }
    # An exponent that is written as a fraction was not refitted above, and the law was reproduced, so it is true.
    values = [true.get(key, key[1]) for key in zip(found["step"], found["value"], strict=True)]
    return list(pd.Series(values, found.index).between(found["from"], found["to"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=40, help="for each law, to refit")
    parser.add_argument("--derived", type=int, default=4, help="for each law, to derive from")
    options = parser.parse_args()
    for way, count in ((refitted, options.tables), (derived, options.derived)):
        rows = []
        for number, (name, law) in enumerate(LAWS.items()):
            found = Parallel(-1)(delayed(way)(law, 1000 * number + seed) for seed in range(count))
            rows += [(name, is_covered) for each in found for is_covered in each]
        if rows:
            covered = pd.DataFrame(rows, columns=["law", way.__name__]).set_index("law")[way.__name__]
            print(covered.groupby("law", sort=False).agg(["mean", "size"]).round(3))
            print(f"{way.__name__}: {covered.mean():.1%} of {len(covered)} intervals cover the true value.\n")


if __name__ == "__main__":
    main()
