"""Equations and simulated tests that several test files use."""

import numpy as np
import pandas as pd

from symfrp import Equation
from symfrp.algebra.expression import Name, Number, call
from symfrp.algebra.operators import OPERATORS
from symfrp.algebra.parser import parse_condition, parse_formula
from symfrp.data.cleaning import Cleaning, clean
from symfrp.equation import Lookup, Parameter, Quantity, Step, Variable
from symfrp.export import to_python

COMPARISONS = ["lt", "le", "gt", "ge"]
ARITHMETIC = [name for name in OPERATORS if name not in (*COMPARISONS, "and", "or")]
HOSTILE = [
    "=1+1",
    "@x",
    "<script>alert(1)</script>",
    '"',
    r"\input{x}",
    "a_b%&#$^~{}",
    "'''\"\"\"",
    "<r>x</r>",
    "梁宽 ρ",
]


def equation(formula, scope=(), kind="mean", **ranges):
    """Build an equation from a formula for y, or from a dict of steps that ends in y."""
    steps = formula if isinstance(formula, dict) else {"y": formula}
    return Equation(
        result=Quantity(symbol="y"),
        variables=tuple(Variable(symbol=name, range=tuple(map(float, ends))) for name, ends in ranges.items()),
        steps=tuple(Step(symbol=name, formula=parse_formula(text)) for name, text in steps.items()),
        scope=tuple(map(parse_condition, scope)),
        kind=kind,
    )


def random_formula(rng, names, depth):
    if depth == 0 or rng.random() < 0.1:
        if rng.random() < 0.7:
            return Name(str(rng.choice(names)))
        return Number(rng.choice([2, 3, -1, 0.5, rng.normal(), rng.lognormal(), 3e-8 * rng.random(), 1234.5]))
    operator = str(rng.choice([*ARITHMETIC, "add", "sub", "mul", "div", "pow", "neg"]))
    if operator == "if":
        return call("if", random_condition(rng, names), *(random_formula(rng, names, depth - 1) for _ in range(2)))
    count = OPERATORS[operator].arity
    return call(
        operator,
        *(random_formula(rng, names, depth - 1) for _ in range(rng.integers(2, 4) if count is None else count)),
    )


def random_condition(rng, names):
    if rng.random() < 0.25:
        return call(str(rng.choice(["and", "or"])), random_condition(rng, names), random_condition(rng, names))
    return call(str(rng.choice(COMPARISONS)), random_formula(rng, names, 1), rng.uniform(0, 3))


def random_equation(rng):
    """Build a random equation with steps, a parameter, a lookup, a scope and headers that are not symbols."""
    levels = ("sand", "Sand", "s*", "1")
    names, steps = ["a_d", "fc", "E", "phi", "k"], []
    for symbol in ("s1", "R", "V"):
        steps.append(Step(symbol=symbol, formula=random_formula(rng, names, 3)))
        names += [symbol, symbol]
    return Equation(
        result=Quantity(symbol="V", header="V (kN)", unit="kN"),
        variables=(
            Variable(symbol="a_d", header="a/d", range=(0.5, 3.0)),
            Variable(symbol="fc", header="f'c (MPa)", unit="MPa", range=(0.1, 5.0)),
            Variable(symbol="E", range=(-2.0, 2.0)),
            Variable(symbol="surface", levels=levels),
        ),
        parameters=(Parameter(symbol="phi", value=rng.random()),),
        steps=(
            Lookup(symbol="k", by="surface", table=tuple(zip(levels, rng.lognormal(size=4).tolist(), strict=True))),
            *steps,
        ),
        scope=(random_condition(rng, ["a_d", "fc", "s1"]),) if rng.random() < 0.3 else (),
        kind=str(rng.choice(["mean", "nominal", "characteristic", "design"])),
    )


def random_rows(rng, equation, count, stretch=0.0):
    def draw(variable):
        if variable.levels:
            return rng.choice(variable.levels, count)
        low, high = variable.range
        return rng.uniform(low - stretch * (high - low), high + stretch * (high - low), count)

    return pd.DataFrame({variable.header: draw(variable) for variable in equation.variables})


def python_module(equation):
    namespace = {}
    exec(to_python(equation), namespace)
    return namespace


def sheet_column(book, header, sheet="Data"):
    """The cells under a header, with NaN for an error."""
    head, *rows = book[sheet].iter_rows(values_only=True)
    cells = [row[head.index(header)] for row in rows if row[head.index(header)] is not None]
    return [np.nan if isinstance(cell, str) and cell.startswith("#") else cell for cell in cells]


def simulated_beams(count=120, seed=0, noise=0.05, study_scatter=0.05):
    """Simulated tests of a known power law, from twelve studies."""
    rng = np.random.default_rng(seed)
    study = rng.permutation(count) % 12
    table = pd.DataFrame({
        "study": [f"lab {number}" for number in study],
        "b (mm)": rng.uniform(100, 500, count).round(1),
        "d (mm)": rng.uniform(150, 900, count).round(1),
        "f'c (MPa)": rng.uniform(20, 80, count).round(1),
        "surface": rng.choice(["ribbed", "sanded"], count),
    })  # fmt: skip
    law = 0.002 * table["b (mm)"] * table["d (mm)"] ** 0.75 * np.sqrt(table["f'c (MPa)"])
    scatter = rng.normal(0, noise, count) + rng.normal(0, study_scatter, 12)[study]
    return table.assign(**{"V (kN)": law * np.where(table["surface"] == "ribbed", 1.2, 0.8) * np.exp(scatter)})


def code_beams(count=60, seed=0, n_studies=12):
    """Simulated beams with every column that the shear clauses ask for."""
    rng = np.random.default_rng(seed)
    study = np.arange(count) * n_studies // count
    ranges = {"b (mm)": (150, 400, 0), "d (mm)": (160, 600, 0), "a/d": (1, 6, 2), "fc (MPa)": (25, 60, 1)}
    ranges |= {"rho (%)": (0.4, 2.4, 2), "Ef (GPa)": (40, 140, 0)}
    table = pd.DataFrame(
        {header: rng.uniform(*ends, count).round(places) for header, (*ends, places) in ranges.items()}
    )
    law = 0.00016 * (table ** [1, 1, -0.6, 1 / 3, 1 / 3, 0.3]).prod(axis=1)
    scatter = rng.normal(0, 0.07, count) + rng.normal(0, 0.06, n_studies)[study]
    table.insert(0, "study", [f"S{number + 1}" for number in study])
    return table.assign(**{"V (kN)": (law * np.exp(scatter)).round(1)})


def slender_beams(count=160, seed=0, n_studies=20):
    """Simulated beams that fail in shear, at 50 to 90% of the load that they can carry in bending."""
    table = code_beams(count, seed, n_studies)
    rng, study = np.random.default_rng(seed + 1), pd.factorize(table["study"])[0]
    table["a/d"] = rng.uniform(3, 4, count).round(2)
    law = 0.000052 * (table.iloc[:, 1:-1] ** [1, 1, -0.6, 0.55, 0.38, 0.38]).prod(axis=1)
    scatter = rng.normal(0, 0.04, count) + rng.normal(0, 0.04, n_studies)[study]
    return table.assign(**{"V (kN)": (law * np.exp(scatter)).round(2)})


def development_lengths(count=40, seed=0, n_studies=8):
    """Simulated development lengths, close to those of ACI 440.1R."""
    rng = np.random.default_rng(seed)
    study = np.arange(count) * n_studies // count
    db, fc, ff, cover = (rng.uniform(*ends, count).round(1) for ends in ((12, 25), (28, 50), (450, 700), (1.5, 3.4)))
    law = db * (ff / (0.083 * np.sqrt(fc)) - 340) / (13.6 + cover)
    scatter = rng.normal(0, 0.1, count) + rng.normal(0, 0.08, n_studies)[study]
    columns = {"study": [f"S{number + 1}" for number in study], "db (mm)": db, "fc (MPa)": fc, "ff (MPa)": ff}
    return pd.DataFrame({**columns, "C/db": cover, "ld (mm)": (law * np.exp(scatter)).round()})


def shape_table(table, define=(), where=(), **more):
    return clean(table, Cleaning(define=define, where=where, **more)).table
