"""Stored equations and the catalogue's clauses, with inputs for them."""

import numpy as np
import pandas as pd

from support.machine import ROOT
from symfrp.catalogue import catalogue

PRINTED = ROOT / "equations" / "bar-bond-gep-printed.toml"
STORED = ROOT / "tests" / "stored" / "equation-format-1.toml"
BEAM = {"b (mm)": 200, "d (mm)": 400, "f'c (MPa)": 36, "a/d": 3, "surface": "ribbed"}
CATALOGUE = {name: each for name, each in catalogue().items() if "method" not in each.provenance}
LEVELS = {"substrate": "clay brick", "fibre": "carbon", "position": "1", "surface": "1", "scheme": "U"}
BOND_MEANS = {"db": 14.80, "fc": 40.09, "cd": 3.60, "ld": 30.31}


def example(name, **changes):
    equation = CATALOGUE[name]
    inputs = {v.header: changes.pop(v.symbol, LEVELS.get(v.symbol, v.example)) for v in equation.variables}
    return equation.with_parameters(**changes), pd.DataFrame([inputs])


def scattered(name, count):
    """Return a catalogue equation, and inputs spread widely around its example."""
    rng, (equation, row) = np.random.default_rng(0), example(name, **(BOND_MEANS if "gep" in name else {}))
    columns = {
        v.header: rng.choice(v.levels, count) if v.levels else row[v.header][0] * rng.lognormal(0, 1.2, count)
        for v in equation.variables
    }
    return equation, pd.DataFrame(columns)
