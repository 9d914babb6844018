"""Measure screening: on planted faults, on clean simulated databases, on the real ones, and for its speed.

python examples/benchmarks/screening.py planted|clean|real|shear|speed [--data FOLDER] [--trials N] [--seed N]
"""

import argparse
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from shared_sets import DEFAULT_FOLDER

import symfrp
from symfrp import Equation
from symfrp.assess import cross_predict
from symfrp.catalogue import bind
from symfrp.data.roles import assign_roles
from symfrp.data.selection import audited
from symfrp.glossary import column_kind
from symfrp.regression import PowerLawRegressor
from symfrp.screening import screened
from symfrp.workflows.describe.spec import DescribeSpec
from symfrp.workflows.inputs.source import Source

PLANTED, FEWEST, MOST = "planted", 5, 12
SHOWN_BY_SCATTER = 3.0
"""A doubled study can be told from the rest if a factor of two is this many deviations of a power law's errors on unseen studies."""


def audit(table, **settings):
    cleaned = Source(DescribeSpec(file=table, **settings)).table
    return audited(cleaned, assign_roles(cleaned, table.columns[-1], group="study"))


def screen(table, **settings):
    return screened(audit(table, **settings), may_refuse=False)


def to_figures(values, figures):
    return [float(f"{value:.{figures}g}") for value in values]


def other_inputs(series, rng):
    """Keep the results, with two or three inputs misread by up to a fifth."""
    numbers = series.select_dtypes("number").columns[:-1]
    for header in rng.choice(numbers, rng.integers(2, 4), replace=False):
        series[header] = to_figures(series[header] * rng.uniform(1.05, 1.2) ** rng.choice([-1, 1]), 3)


def self_weight(series, rng):
    """Add 2 to 8% of the usual result to each specimen, and more for a larger specimen."""
    results = series.iloc[:, -1]
    weights = rng.uniform(0.02, 0.08) * results.median() * (results / results.median()) ** rng.uniform(0, 1.3)
    series[series.columns[-1]] = to_figures(results + weights, 4)


def factor_of_two(series, rng):
    series[series.columns[-1]] = to_figures(series.iloc[:, -1] * rng.choice([0.5, 2]), 4)


def cube_strength(series, rng):
    """Imitate cube strengths. With no concrete strength, the first stress or the first input is used."""
    numbers = series.select_dtypes("number").columns[:-1]
    header = min(numbers, key=lambda each: (column_kind(series, each).name != "concrete strength", "MPa" not in each))
    series[header] = to_figures(series[header] / rng.uniform(0.76, 0.84), 3)


def planted(tables, trials, rng):
    lines = {}
    for name, table in tables.items():
        sizes, before = table.groupby("study").size(), screen(table)
        studies, line = sizes.index[sizes >= FEWEST], {}
        for change in (other_inputs, self_weight, factor_of_two, cube_strength):
            found = []
            for study in rng.choice(studies, trials):
                own = table[table["study"] == study]
                start = rng.integers(max(len(own) - MOST, 0) + 1)
                change(series := own[start : start + MOST].assign(study=PLANTED), rng)
                tests = screen(pd.concat([table, series], ignore_index=True))
                copies = {each.study for each in tests.copies}
                found.append(
                    any({study, PLANTED} <= set(each.studies) for each in tests.screening.series) or PLANTED in copies
                )
            line[change.__name__.replace("_", " ")] = np.mean(found)
        lines[name] = line | doubled(table, before, rng.choice(sizes.index[sizes >= 3], 3 * trials))
    frame = pd.DataFrame(lines).T
    print(frame.round(2).to_string())
    print(
        f"Series found: {frame.iloc[:, :4].mean().round(3).to_dict()}; in all {frame.iloc[:, :4].mean(axis=None):.1%}"
    )
    tried, can_show, found, found_in_all = frame.iloc[:, 4:].sum()
    print(f"Doubled studies found: {found:.0f} of {can_show:.0f} detectable; {found_in_all:.0f} of all {tried:.0f}")


def doubled(table, before, studies):
    """Count the doubled studies that are detectable, and those that are found.

    A study is detectable if a third of its tests lie above half of a limit, or if the scatter is small.
    It counts as found only if a finding calls the whole study too high.
    """
    target, counts = table.columns[-1], pd.Series(0, ["doubled", "can show", "found", "found in all"])
    inputs, folds = before.inputs, before.studies
    unseen = cross_predict(PowerLawRegressor(), inputs, before.target, pd.factorize(folds)[0] % 10, folds).predicted
    deviation = np.log(before.target / unseen).groupby(folds).mean().std()
    limits = [Equation.load(each.source.partition(":")[0]) for each in before.screening.limits if each.side == "upper"]
    most = np.min(
        [np.full(len(table), np.inf), *(bind(each, table, target=target).equation.predict(table) for each in limits)],
        axis=0,
    )
    for study in studies:
        rows = table["study"] == study
        tests = screen(table.assign(**{target: table[target] * (1 + rows)}))
        own = {row for row, name in zip(tests.rows, tests.citations, strict=True) if name == study}
        on_it = [each for each in tests.findings if each.study == study and not each.about.startswith("Lists")]
        is_found = any(own <= set(each.rows) and not each.is_unsafe for each in on_it)
        can_show = np.log(2) > SHOWN_BY_SCATTER * deviation or (2 * table[target] > most)[rows].mean() >= 1 / 3
        counts += [1, int(can_show), int(can_show and is_found), int(is_found)]
    return counts.to_dict()


def simulated_beams(n_tests, rng, standard_share=0.5, scatter=0.1, decimals=1, has_measured_strength=True):
    """Simulated shear tests from laboratories that often test the same standard beams, each with its own error."""

    def beams(count):
        return pd.DataFrame({
            "b (mm)": rng.choice([150, 200, 250, 300], count),
            "d (mm)": rng.integers(160, 600, count),
            "a/d": rng.choice([2.5, 3, 3.5, 4], count),
            "fc (MPa)": rng.choice([30.0, 35, 40, 50], count),
            "rho (%)": rng.uniform(0.6, 2.5, count).round(2),
            "Ef (GPa)": rng.choice([42, 50, 60, 130], count),
        })  # fmt: skip

    n_studies = n_tests // 10
    programmes = [beams(rng.integers(4, 8)) for _ in range(max(2, n_studies // rng.choice([4, 12])))]
    parts = [
        programmes[rng.integers(len(programmes))] if rng.random() < standard_share else beams(rng.integers(4, 8))
        for _ in range(n_studies)
    ]
    table = pd.concat(parts, keys=range(n_studies)).droplevel(1)
    table = table.iloc[np.repeat(np.arange(len(table)), rng.integers(1, 4, n_studies)[table.index])]
    labs, table = table.index.to_numpy(), table.reset_index(drop=True)
    if has_measured_strength:
        table["fc (MPa)"] = (table["fc (MPa)"] * rng.lognormal(0, 0.06, n_studies)[labs]).round(1)
    b, d, _, fc, rho, modulus = table.to_numpy().T
    law = 0.035 * (fc * rho * modulus) ** (1 / 3) * b * d * (300 / d) ** 0.25 / 1000
    errors = rng.normal(0, scatter, n_studies)[labs] + rng.normal(0, scatter * rng.lognormal(0, 0.3, n_studies)[labs])
    table.insert(0, "study", [f"simulated {lab}" for lab in labs])
    return table.assign(**{"V (kN)": (law * np.exp(errors)).round(decimals)})


def clean(trials, rng):
    lines = []
    for case in product((0.3, 1.0), (0.04, 0.12), (0, 1), (True, False)):
        tables = (simulated_beams(rng.choice([200, 600]), rng, *case) for _ in range(trials))
        removed = np.array([len(screen(each).screening.doubtful_rows) / len(each) for each in tables])
        lines.append((*case, removed.mean(), removed.max(), np.mean(removed >= 0.01)))
    heads = ["standard", "scatter", "decimals", "measured fc", "removed", "at worst", "tables with 1%"]
    frame = pd.DataFrame(lines, columns=heads)
    print(frame.round(4).to_string(index=False))
    print(f"Removed in all: {frame['removed'].mean():.2%}. Tables that lose 1% or more: {frame[heads[-1]].mean():.1%}")


def real(tables):
    for name, table in tables.items():
        tests = screen(table)
        print(f"\n{name}: the screen sets aside {len(tests.screening.doubtful_rows)} of {len(table)}")
        print(*(f"  {each.title}: {len(each.broken)} of {each.checked}" for each in tests.screening.limits), sep="\n")
        print(*(f"  {each.text}" for each in tests.findings if each.study or not each.needs_review), sep="\n")


def shear(folder, seed):
    for where in ([], ["a/d >= 2.5"]):
        for is_screened in (False, True):
            settings = {"where": where, "screen": is_screened, "seed": seed, "report": False}
            found = symfrp.derive(folder / "frp_beam_shear.csv", "V (kN)", **settings)
            tests, factors = found.tests, found.calibration.factors
            unseen = found.predictions["held_out"]
            ratios = tests.target / unseen
            print(
                f"{where} screen={is_screened}: {len(ratios)} tests, error {np.sqrt(np.mean(np.log(ratios) ** 2)):.3f}, {factors}"
            )
            print(f"  {coverage(ratios, factors)}")
            if is_screened:
                whole = tests.unscreened
                gone = whole.keeping(~pd.Index(whole.rows).isin(tests.rows), "")
                ratios = gone.target / found.equation.predict(gone.inputs)
                print(f"  set aside: {coverage(ratios, factors)}; the least ratio is {ratios.min():.2f}")


def coverage(ratios, factors):
    below = [int((ratios < each).sum()) for each in (factors.characteristic, factors.design)]
    return (
        f"of {len(ratios)} tests, {below[0]} lie below the characteristic value and {below[1]} below the design value"
    )


def speed(rng):
    screen(simulated_beams(200, rng))
    for count in (1_000, 10_000, 100_000):
        tests, seconds = audit(simulated_beams(count, rng)), []
        for _ in range(3):
            start = time.perf_counter()
            screened(tests)
            seconds.append(time.perf_counter() - start)
        print(f"{len(tests.rows)} simulated tests: {np.median(seconds):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["planted", "clean", "real", "shear", "speed"])
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    tables = {file.stem: pd.read_csv(file).drop(columns="fold") for file in sorted(options.data.glob("*.csv"))}
    parts = {
        "planted": lambda: planted(tables, options.trials, rng),
        "clean": lambda: clean(options.trials, rng),
        "real": lambda: real(tables),
        "shear": lambda: shear(options.data, options.seed),
        "speed": lambda: speed(rng),
    }
    parts[options.part]()


if __name__ == "__main__":
    main()
