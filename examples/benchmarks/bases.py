"""Check that members designed on a basis reach its target reliability index. Tests, members and loads are simulated.

python examples/benchmarks/bases.py [--databases 20] [--members 1000000]
"""

import argparse
import math

import numpy as np
import pandas as pd
import sympy
from scipy import stats

import symfrp
from symfrp.assess.basis import FAMILIES, Basis, read_basis
from symfrp.assess.reliability import LoadCase

V = "V (kN)"
RANGES = {"b (mm)": (150, 400), "d (mm)": (200, 700), "fc (MPa)": (25, 55)}
KINDS = {"b (mm)": {"web width"}, "d (mm)": {"effective depth"}, "fc (MPa)": {"concrete strength", "strength"}}
LAW = symfrp.Equation.from_sympy(
    sympy.Symbol("b") * sympy.Symbol("d") * sympy.sqrt(sympy.Symbol("fc")) / 6000,
    result="V",
    units={"b": "mm", "d": "mm", "fc": "MPa", "V": "kN"},
)
N_STUDIES, TESTS_A_STUDY = 40, 10
BIAS, BETWEEN, WITHIN = 1.2, 0.08, 0.12


def lognormal(rng: np.random.Generator, mean: float | np.ndarray, cov: float, count: int) -> np.ndarray:
    variance = math.log1p(cov**2)
    return mean * rng.lognormal(-variance / 2, math.sqrt(variance), count)


def simulated_loads(rng: np.random.Generator, loads: LoadCase, count: int) -> np.ndarray:
    scale = loads.other * loads.other_cov * math.sqrt(6) / math.pi
    live = rng.gumbel(loads.other - np.euler_gamma * scale, scale, count) * lognormal(rng, 1, loads.effect_cov, count)
    return rng.normal(loads.dead, loads.dead * loads.dead_cov, count) + live


def model_errors(rng: np.random.Generator, studies: np.ndarray, freedom: float) -> np.ndarray:
    """Draw model errors: one for each study, and Student's t errors within a study."""
    within = rng.standard_normal(len(studies)) if math.isinf(freedom) else rng.standard_t(freedom, len(studies))
    return BIAS * np.exp(rng.normal(0, BETWEEN, studies.max() + 1)[studies] + WITHIN * within)


def members(rng: np.random.Generator, count: int) -> pd.DataFrame:
    return pd.DataFrame({header: rng.uniform(*ends, count) for header, ends in RANGES.items()})


def true_resistances(rng: np.random.Generator, specified: pd.DataFrame, basis: Basis, freedom: float) -> np.ndarray:
    """Simulate true resistances, with scatter in materials and sizes and the model error of a new study."""
    count, built = len(specified), specified.copy()
    whole = model_errors(rng, np.arange(count), freedom)
    for variable in basis.variables:
        if not variable.kinds:
            whole *= lognormal(rng, float(variable.bias), variable.cov, count)
        for header in (header for header, kinds in KINDS.items() if kinds & set(variable.kinds)):
            built[header] *= lognormal(rng, variable.bias_at(specified[header].to_numpy(), "MPa"), variable.cov, count)
    return whole * LAW.predict(built)


def indices(
    family: str, n_databases: int, n_members: int, freedom: float = 10, beta: float | None = None
) -> tuple[float, float]:
    """Return the reliability index reached at the worst load ratio, and the mean of the reported indices.

    The first comes from the share of failures over all the databases, each of which gives its own design equation.
    """
    rng, basis = np.random.default_rng(0), read_basis(family, beta)
    specified, studies = members(rng, n_members), np.repeat(np.arange(N_STUDIES), TESTS_A_STUDY)
    resistances = true_resistances(rng, specified, basis, freedom)
    loads = [np.sort(simulated_loads(rng, basis.case("live", each), n_members)) for each in basis.loads["live"].shares]
    failures, stated = [], []
    for _ in range(n_databases):
        tests = members(rng, len(studies))
        tests = tests.assign(**{V: LAW.predict(tests) * model_errors(rng, studies, freedom), "study": studies})
        found = symfrp.calibrate(LAW, tests, V, group="study", basis=family, beta=beta, accept=[V], report=False)
        # Every member is checked against every load. Its factored load equals its design value.
        reserves = np.sort(resistances / found.design.predict(specified))
        failures.append([1 - np.searchsorted(each, reserves).mean() / n_members for each in loads])
        stated.append(found.on_basis.index)
    return float(stats.norm.isf(np.mean(failures, axis=0).max())), float(np.mean(stated))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--databases", type=int, default=20)
    parser.add_argument("--members", type=int, default=1_000_000)
    options = parser.parse_args()
    rows = []
    for family in FAMILIES:
        found = [indices(family, options.databases, options.members, freedom) for freedom in (math.inf, 10, 6)]
        rows.append((family, read_basis(family).target.beta, found[1][1], *(reached for reached, _ in found)))
    columns = ["basis", "target", "stated", "reached: lognormal", "t with 10", "t with 6"]
    print(pd.DataFrame(rows, columns=columns).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
