"""Measure whether `amend` finds a flaw planted in a clause, and how much it reduces the error on real tests.

python examples/benchmarks/amending.py planted [--draws 40] [--first-seed 0]
python examples/benchmarks/amending.py real [--data FOLDER]
"""

import argparse
import re
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from shared_sets import DEFAULT_FOLDER, load_all

import symfrp
from symfrp import Equation
from symfrp.catalogue import bind
from symfrp.equation import Variable
from symfrp.equation.file import as_toml, from_toml
from symfrp.regression import AmendRegressor
from symfrp.workflows.inputs.clauses import find_clauses

N_STUDIES, TESTS_A_STUDY = 30, 8
WITHIN, BETWEEN = 0.10, 0.08


class Flaw(NamedTuple):
    """A planted flaw: the simulated true law is the clause with `written` replaced by `true`."""

    clause: str
    written: str
    true: str
    corrected_by: str
    """A pattern for the first change of the right amendment."""
    ranges: dict[str, tuple[float, float]]


BEAMS = {"b (mm)": (100, 500), "d (mm)": (120, 1000), "a/d": (2.5, 6), "rho (%)": (0.3, 2.5), "Ef (GPa)": (35, 160)}
SLABS = {"d (mm)": (70, 450), "rho (%)": (0.3, 3), "fc (MPa)": (25, 85), "fy (MPa)": (400, 600)}
FLAWS = {
    "no size effect": Flaw(
        "aci-440-1r-15-shear",
        "bw * k * d",
        "bw * k * d * (300 / d)^0.2",
        r"add the factor k_d =",
        BEAMS | {"fc (MPa)": (25, 80)},
    ),
    "a needless cap": Flaw(
        "csa-s806-12-shear",
        "min(fc, 60)",
        "fc",
        r"drop the upper limit of 60 in f|change 60 to \d\d\d in f",
        BEAMS | {"fc (MPa)": (25, 200)},
    ),
    "a cap too high": Flaw(
        "en-1992-2004-punching",
        "min(rho_l, 0.02)",
        "min(rho_l, 0.009)",
        r"change 0.02 to 0.0(0[7-9]\d?|1|11) in v",
        SLABS | {"u0 (mm)": (1200, 3000)},
    ),
    "a wrong constant": Flaw(
        "en-1998-3-2005-masonry-flexure",
        "1 - 1.15 * nu",
        "1 - 0.6 * nu",
        r"change 1.15 to 0.([4-7]\d?|8) in V",
        {
            "L (mm)": (800, 2500),
            "t (mm)": (200, 500),
            "H0 (mm)": (800, 3000),
            "fm (MPa)": (4.5, 8),
            "sigma0 (MPa)": (0.4, 2.2),
        },
    ),
    "a missing input": Flaw(
        "aci-318-19-punching",
        "root * bo * d",
        "root * bo * d * rho^0.25",
        r"add the factor k_rho =",
        SLABS | {"u0 (mm)": (600, 3000)},
    ),
}


def simulated(flaw: Flaw, seed: int, is_planted: bool = True) -> pd.DataFrame:
    """Simulate tests. Each study covers its own half of every range, on a log scale, and has its own error."""
    rng, studies = np.random.default_rng(seed), np.repeat(np.arange(N_STUDIES), TESTS_A_STUDY)
    table = pd.DataFrame({
        header: low * (high / low) ** ((rng.random(N_STUDIES)[studies] + rng.random(len(studies))) / 2)
        for header, (low, high) in flaw.ranges.items()
    })  # fmt: skip
    # The true law may use the steel ratio, where the clause does not.
    clause = Equation.load(flaw.clause)
    if "rho^" in flaw.true:
        clause = replace(clause, variables=(*clause.variables, Variable(symbol="rho", header="rho (%)", unit="%")))
    text = as_toml(clause)
    assert flaw.written in text
    true_clause = from_toml(text.replace(flaw.written, flaw.true if is_planted else flaw.written).encode(), flaw.clause)
    truth = bind(true_clause, table).equation.predict(table) / 1000
    errors = rng.lognormal(0, BETWEEN, N_STUDIES)[studies] * rng.lognormal(0, WITHIN, len(studies))
    return table.assign(**{"V (kN)": truth * errors, "study": [f"S{each}" for each in studies]})


def first_changes(flaw: Flaw, seed: int, is_planted: bool) -> list[str]:
    """Give the best amendment's changes, without any rescaling."""
    table = simulated(flaw, seed, is_planted)
    clause = bind(Equation.load(flaw.clause), table, target="V (kN)").equation
    best = AmendRegressor(clause).fit(table[list(flaw.ranges)], table["V (kN)"], groups=table["study"]).taken(None)
    return list(best.words[: len(best.places)])


def planted(options: argparse.Namespace) -> None:
    seeds, rows = range(options.first_seed, options.first_seed + options.draws), {}
    for name, flaw in FLAWS.items():
        found, clean = (Parallel(-1)(delayed(first_changes)(flaw, seed, each) for seed in seeds) for each in (1, 0))
        is_right = [len(each) == 1 and bool(re.match(flaw.corrected_by, each[0])) for each in found]
        rows[name] = {"right change first": np.mean(is_right), "left, with no flaw": np.mean([not c for c in clean])}
        print(name, "gave wrong changes:", [each for each, right in zip(found, is_right, strict=True) if not right])
    table = pd.DataFrame(rows).T
    print(pd.concat([table, table.mean().to_frame("all").T]).to_string(float_format="{:.0%}".format))


def real(options: argparse.Namespace) -> None:
    rows = []
    for name, tests in load_all(options.data).items():
        for clause in find_clauses(tests, None).bound:
            start = time.perf_counter()
            found = symfrp.amend(clause, options.data / f"{name}.csv", str(tests.target.name), group="study")
            seconds, changes = time.perf_counter() - start, "; ".join(found.changes)
            rows.append((name, clause, len(found.tests.rows), found.rescaled_error, found.error, seconds, changes))
    table = pd.DataFrame(rows, columns=["set", "clause", "tests", "rescaled", "amended", "seconds", "changes"])
    table.insert(5, "ratio", table["amended"] / table["rescaled"])
    print(table.round(3).to_string(index=False))
    by_set = np.log(table["ratio"]).groupby(table["set"]).mean()
    best = table.loc[table.groupby("set")["rescaled"].idxmin(), "ratio"]
    print(f"Geometric mean over the sets: {np.exp(by_set.mean()):.3f}. The worst clause: {table['ratio'].max():.3f}.")
    print(f"With only each set's most accurate clause: {np.exp(np.log(best).mean()):.3f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["planted", "real"])
    parser.add_argument("--draws", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    options = parser.parse_args()
    {"planted": planted, "real": real}[options.part](options)


if __name__ == "__main__":
    main()
