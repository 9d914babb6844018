"""The steel shear clauses against structuralcodes, an independent implementation, on both sides of every cap."""

import importlib

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from support.machine import unavailable

from symfrp import Equation

RANGES = {"bw (mm)": (100, 600), "d (mm)": (80, 1500), "fc (MPa)": (15, 100), "a/d": (2.5, 7), "dg (mm)": (4, 40)}
_rng = np.random.default_rng(0)
BEAMS = pd.DataFrame({header: _rng.uniform(*ends, 200) for header, ends in RANGES.items()})
BEAMS["rho_l (fraction)"] = np.geomspace(0.0008, 0.04, 200)
BEAMS["fy (MPa)"] = 500.0
ROWS = BEAMS.to_numpy().tolist()


def code(name):
    try:
        return importlib.import_module(f"structuralcodes.codes.{name}")
    except ImportError:
        return unavailable("structuralcodes is not installed")


def ours(name, gamma):
    return Equation.load(name).with_parameters(gamma_c=gamma).predict(BEAMS)


@pytest.mark.parametrize("gamma", [1, 1.5])
def test_en_1992_2004_shear(gamma):
    ec2 = code("ec2_2004")
    theirs = [
        min(
            ec2.VRdc(fc, d, rho * bw * d, bw, NEd=0, Ac=bw * d, fcd=fc / gamma, gamma_c=gamma),
            ec2.VEdmax_unreinf(bw, d, fc, fc / gamma),
        )
        for bw, d, fc, _, _, rho, _ in ROWS
    ]
    assert ours("en-1992-2004-shear", gamma) == pytest.approx(theirs, rel=1e-9)


@pytest.mark.parametrize("gamma", [1, 1.5])
def test_model_code_level_1(gamma):
    mc2010 = code("mc2010")
    theirs = [mc2010.v_rdc_approx1(fc, 0.9 * d, bw, gamma) for bw, d, fc, *_ in ROWS]
    assert ours("fib-mc2010-shear-level-1", gamma) == pytest.approx(theirs, rel=1e-9)


@pytest.mark.parametrize("gamma", [1, 1.5])
def test_model_code_level_2_in_closed_form_equals_the_iteration(gamma):
    mc2010 = code("mc2010")

    def at_failure(bw, d, fc, a_d, dg, rho, _):
        def reserve(shear):
            loads = mc2010.create_load_dict(Med=shear * (a_d - 1) * d, Ved=shear, Ned=0, delta_e=0)
            size = dg if fc <= 70 else 0  # the library leaves this rule to its caller
            return mc2010.v_rdc_approx2(fc, 0.9 * d, bw, size, 200000, rho * bw * d, loads, gamma) - shear

        return brentq(reserve, 1, 1e8)

    assert ours("fib-mc2010-shear-level-2", gamma) == pytest.approx([at_failure(*row) for row in ROWS], rel=1e-8)
