"""Check that twelve SIMULATED laws of mechanics are recovered well enough to size a member twice the tested size.

python examples/benchmarks/laws_of_mechanics.py [--seeds 3] [--show]

Each table has 30 studies of 10 tests, with 8% scatter within a study and 6% between studies. The error is the root mean
square of prediction / truth - 1, on fresh specimens with every length doubled. Never change a law to suit a result.
"""

import argparse
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from symfrp import GEPRegressor
from symfrp.algebra.operators import evaluate
from symfrp.algebra.parser import parse_formula
from symfrp.columns import split_header

N_STUDIES, TESTS_A_STUDY = 30, 10
WITHIN, BETWEEN = 0.08, 0.06
AIM = 0.04
_GROWTH = {"mm": 1, "mm2": 2, "mm4": 4, "kN": 2}
"""The power of its size by which each quantity of a specimen grows."""


class Law(NamedTuple):
    result: str
    formula: str
    ranges: dict[str, tuple[float, float]]
    """By header. Those that the formula does not use are idle."""
    optional: tuple[str, ...] = ()
    """Zero in about a third of the tests."""


LAWS = {
    # Sums
    "shear with stirrups": Law(
        "V (kN)",
        "(0.2 * sqrt(fc) * b * d + Av * fy * d / s) / 1000",
        {
            "b (mm)": (150, 400),
            "d (mm)": (200, 700),
            "fc (MPa)": (20, 80),
            "Av (mm2)": (50, 230),
            "fy (MPa)": (280, 600),
            "s (mm)": (100, 350),
        },
        ("Av",),
    ),
    "squash load": Law(
        "N (kN)",
        "(0.85 * fc * b * h + As * fy) / 1000",
        {
            "b (mm)": (150, 350),
            "h (mm)": (150, 450),
            "fc (MPa)": (20, 70),
            "As (mm2)": (800, 5000),
            "fy (MPa)": (300, 600),
            "c (mm)": (15, 50),
        },
    ),
    "slender filled tube": Law(
        "N (kN)",
        "(3.1 * D * t * fy + 0.7 * D^2 * fc) / (1 + (L / D / 35)^2) / 1000",
        {"D (mm)": (100, 350), "t (mm)": (2, 10), "L (mm)": (500, 5000), "fy (MPa)": (235, 700), "fc (MPa)": (20, 100)},
    ),
    "friction and cohesion": Law(
        "V (kN)",
        "L * t * (0.03 * fm + 0.45 * sigma0) / 1000",
        {
            "L (mm)": (600, 2500),
            "H (mm)": (900, 2500),
            "t (mm)": (150, 500),
            "fm (MPa)": (2, 15),
            "sigma0 (MPa)": (0.1, 1.5),
        },
    ),
    "confined concrete": Law(
        "fcc (MPa)",
        "fc + 6.6 * ffu * tf / D",
        {
            "fc (MPa)": (20, 60),
            "ffu (MPa)": (800, 3500),
            "tf (mm)": (0.15, 1.2),
            "D (mm)": (100, 300),
            "H (mm)": (200, 600),
        },
    ),
    # Optional components
    "wall of three parts": Law(
        "V (kN)",
        "(0.17 * sqrt(fc) * tw * lw + 0.7 * rho_h / 100 * fy * tw * lw + 0.2 * N * 1000) / 1000",
        {
            "tw (mm)": (80, 250),
            "lw (mm)": (700, 2500),
            "fc (MPa)": (20, 70),
            "rho_h (%)": (0.15, 1),
            "fy (MPa)": (300, 600),
            "N (kN)": (200, 2000),
        },
        ("rho_h", "N"),
    ),
    "shear with a size effect": Law(
        "V (kN)",
        "(0.25 * (300 / d)^0.25 * sqrt(fc) + rho_v / 100 * fyv) * b * d / 1000",
        {
            "b (mm)": (120, 400),
            "d (mm)": (120, 1000),
            "fc (MPa)": (20, 80),
            "rho_v (%)": (0.1, 0.6),
            "fyv (MPa)": (280, 600),
        },
        ("rho_v",),
    ),
    "punching with prestress": Law(
        "V (kN)",
        "(0.35 * sqrt(fc) + 0.3 * sigma_cp) * u * d / 1000",
        {
            "u (mm)": (900, 3500),
            "d (mm)": (80, 280),
            "fc (MPa)": (20, 80),
            "sigma_cp (MPa)": (1, 6),
            "fy (MPa)": (400, 600),
        },
        ("sigma_cp",),
    ),
    # The minimum of two
    "rupture or pull-out": Law(
        "P (kN)",
        "min(0.785 * db^2 * fu, 6.3 * sqrt(fc) * db * Ld) / 1000",
        {"db (mm)": (10, 28), "Ld (mm)": (80, 600), "fu (MPa)": (500, 900), "fc (MPa)": (25, 80), "c (mm)": (25, 70)},
    ),
    "bolt shear or bearing": Law(
        "F (kN)",
        "min(0.47 * d^2 * fub, 2.5 * d * t * fu) / 1000",
        {"d (mm)": (12, 30), "t (mm)": (3, 14), "fub (MPa)": (400, 1000), "fu (MPa)": (360, 570), "w (mm)": (80, 200)},
    ),
    # One product, among irrelevant inputs
    "capped concrete shear": Law(
        "V (kN)",
        "0.18 * rho^(1/3) * min(fc, 60)^(1/2) * b * d / 1000",
        {
            "b (mm)": (150, 500),
            "d (mm)": (150, 700),
            "fc (MPa)": (20, 110),
            "rho (%)": (0.4, 3),
            "dg (mm)": (8, 25),
            "fy (MPa)": (400, 600),
        },
    ),
    "moment of a section": Law(
        "M (kN*m)",
        "As * fy * (d - As * fy / (1.7 * fc * b)) / 1000000",
        {
            "b (mm)": (200, 400),
            "d (mm)": (280, 700),
            "As (mm2)": (300, 1800),
            "fy (MPa)": (350, 600),
            "fc (MPa)": (25, 60),
            "L (mm)": (2000, 6000),
        },
    ),
}  # fmt: skip


def specimens(law: Law, rng: np.random.Generator, size: float = 1.0) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Draw inputs, true results and studies. Each study covers its own half of every range, on a log scale."""
    studies = np.repeat(np.arange(N_STUDIES), TESTS_A_STUDY)
    table, values = pd.DataFrame(), {}
    for header, (low, high) in law.ranges.items():
        symbol, unit = split_header(header)
        place = (rng.random(N_STUDIES)[studies] + rng.random(len(studies))) / 2
        is_present = rng.random(len(studies)) > 1 / 3 if symbol in law.optional else 1.0
        table[header] = values[symbol] = low * (high / low) ** place * is_present * size ** _GROWTH.get(unit, 0)
    return table, evaluate(parse_formula(law.formula), values), studies


def fitted_to(law: Law, seed: int) -> GEPRegressor:
    rng = np.random.default_rng(seed)
    table, truth, studies = specimens(law, rng)
    measured = truth * rng.lognormal(0, BETWEEN, N_STUDIES)[studies] * rng.lognormal(0, WITHIN, len(truth))
    return GEPRegressor(random_state=seed).fit(table, pd.Series(measured, name=law.result), groups=studies)


def error_when_doubled(law: Law, model: GEPRegressor) -> float:
    table, truth, _ = specimens(law, np.random.default_rng(1000), size=2.0)
    return float(np.sqrt(np.mean((model.predict(table) / truth - 1) ** 2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print the first seed's equations")
    options = parser.parse_args()
    seeds, errors = range(options.first_seed, options.first_seed + options.seeds), {}
    for name, law in LAWS.items():
        models = Parallel(-1)(delayed(fitted_to)(law, seed) for seed in seeds)
        errors[name] = [error_when_doubled(law, model) for model in models]
        if options.show:
            print(f"{name}:\n{models[0].equation_}\n")
    table = pd.DataFrame(errors, index=[f"seed {seed}" for seed in seeds]).T
    table["mean"] = table.mean(axis=1)
    print(table.to_string(float_format="{:.1%}".format))
    print(f"\nWithin {AIM:.0%}, of {len(table)}:\n{(table < AIM).sum().to_string()}")


if __name__ == "__main__":
    main()
