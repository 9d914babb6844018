"""A clause's stated restrictions are part of its scope. The tests that are built here are simulated."""

import io

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams
from support.equations import CATALOGUE, example

from symfrp import Equation, calibrate
from symfrp.catalogue import bind

GLASS_ONLY = [name for name in CATALOGUE if name.startswith(("aci-440-11", "aashto-gfrp"))]


@pytest.fixture
def predicted(symfrp, tmp_path):
    def run(name, columns, *options):
        pd.DataFrame(columns).to_csv(file := tmp_path / "members.csv", index=False)
        table = pd.read_csv(io.StringIO(symfrp("predict", name, file, *options).out), keep_default_na=False)
        return (table["predicted"] / 1000).tolist(), table.iloc[:, -1].tolist()

    return run


def test_aisc_limits_lightweight_concrete_and_is_never_below_the_bare_tube(predicted):
    tubes = {
        "D (mm)": [400, 400, 168, 400],
        "t (mm)": [6, 6, 12, 6],
        "L (mm)": [3000, 3000, 7000, 3000],
        "fy (MPa)": 355,
        "fc (MPa)": [65, 41, 25, 30],
        "wc (kg/m^3)": [1800, 1800, 2400, 1450],
    }
    loads, flags = predicted("aisc-360-22-circular-tube", tubes, "--design")
    assert loads[2] == pytest.approx(572, abs=0.5)
    assert "fc <= 41" in flags[0] and flags[1:3] == ["", ""] and "1500 <= wc" in flags[3]


def test_a_slender_rectangular_tube_has_the_design_strength_of_its_steel(predicted):
    tube = {"B (mm)": [150], "H (mm)": 150, "t (mm)": 12, "L (mm)": 8000, "fy (MPa)": 355, "fc (MPa)": 25}
    euler = np.pi**2 * 200000 * (150**4 - 126**4) / 12 / 8000**2
    assert predicted("aisc-360-22-rectangular-tube", tube, "--design")[0] == pytest.approx([0.9 * 0.877e-3 * euler])


@pytest.mark.parametrize("options", [(), ("--design",)])
def test_en_1994_limits_the_steels_share_and_the_proportions(predicted, options):
    tubes = {"B (mm)": [100, 150, 200], "H (mm)": [600, 150, 200], "t (mm)": [15, 16, 6], "L (mm)": 2000}
    _, flags = predicted("en-1994-2004-rectangular-tube", {**tubes, "fy (MPa)": 355, "fc (MPa)": 25}, *options)
    assert "b2 / b1 <= 5" in flags[0] and "<= 0.9" in flags[1] and flags[2] == ""


def test_the_model_codes_strain_is_flagged_and_not_capped(predicted):
    slab = {"bw (mm)": [1000], "d (mm)": 150, "fc (MPa)": 50, "rho_l (%)": 0.2, "a/d": 6}
    loads, flags = predicted("fib-mc2010-shear-level-2", slab)
    assert loads == pytest.approx([67.2], abs=0.05) and flags == ["outside the scope ex <= 0.003"]


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        *((name, {"fibre": "GFRP"}, {"fibre": "basalt"}) for name in GLASS_ONLY),
        *((name, {"fibre": "glass"}, {"Efv" if "share" in name else "Ef": 120000}) for name in GLASS_ONLY),
        *((name, {}, {"wc": 1800}) for name in CATALOGUE if name.startswith(("aci-318", "csa-s6"))),
        ("kim-oh-2021-bfrp-linear", {"fibre": "BFRP"}, {"fibre": "GFRP"}),
        ("kim-oh-2021-gfrp-linear", {"fibre": "GFRP"}, {"fibre": "BFRP"}),
        ("aisc-360-22-rectangular-tube", {"fc": 50}, {"wc": 1800}),
        ("en-1994-2004-circular-tube", {}, {"t": 25}),
        ("cnr-dt200-masonry-mean", {}, {"lb": 100}),
        ("cnr-dt200-masonry-characteristic", {"lb": 200}, {"tf": 1.2}),
        ("aci-440-1r-15-developable-stress", {}, {"le_db": 10}),
        ("aci-440-2r-17-circular-strength", {"t": 1}, {"fco": 90}),
        ("aci-440-2r-17-rectangular-strength", {}, {"rc": 5}),
        ("lam-teng-2003-strain", {}, {"t": 0.05}),
    ],
)
def test_a_member_that_a_note_rules_out_is_flagged(name, inside, outside):
    flags = []
    for changes in (inside, {**inside, **outside}):
        equation, row = example(name, **changes)
        flags += bind(equation, row).equation.flags(row)
    assert flags[0] == "" and flags[1]


def test_a_column_that_only_checks_a_restriction_may_be_left_out():
    assert Equation.load("aci-318-19-shear").predict([[200, 400, 32, 0.01, 3]]) == pytest.approx([56438], abs=0.5)


def test_a_clause_for_glass_is_calibrated_on_glass_and_keeps_its_scope():
    rng, count = np.random.default_rng(0), 60
    beams = pd.DataFrame({"study": np.arange(count) // 3, "b (mm)": 200.0, "d (mm)": rng.uniform(200, 600, count)})
    beams = beams.assign(**{"a/d": 3.0, "fc (MPa)": 35.0, "rho (%)": 1.0, "Ef (GPa)": np.resize([45, 60, 140], count)})
    nominal = bind(CATALOGUE["aci-440-11-22-shear"], beams).equation.predict(beams)
    beams["V (kN)"] = nominal / 1000 * rng.lognormal(0.3, 0.1, count)
    found = calibrate("aci-440-11-22-shear", beams, "V (kN)")
    assert found.calibration.tests == 40
    assert ["Ef <= 75000" in flag for flag in found.design.flags(beams)] == (beams["Ef (GPa)"] > 75).tolist()


def test_a_calibrated_clause_keeps_its_fibres_and_takes_no_test_into_its_scope_by_a_mean(symfrp, save):
    beams = code_beams(150, n_studies=15)
    is_empty = beams.index % 6 == 0
    in_scope = (beams["a/d"] >= 2.5) & (beams["Ef (GPa)"] <= 75) & ~is_empty
    moduli = beams["Ef (GPa)"].where(beams["Ef (GPa)"] <= 75, 76).mask(is_empty)  # their mean is in the scope
    options = ("--target", "V", "--impute", "mean", "--out", "out")
    done = symfrp("calibrate", "aci-440-11-22-shear", save(beams.assign(**{"Ef (GPa)": moduli})), *options)
    assert f"Calibrated on {in_scope.sum()} tests" in done.out
    members = beams[in_scope].iloc[[0, 0]].assign(fibre=["GFRP", "BFRP"])
    flags = symfrp("predict", "out/design.toml", save(members, "members.csv")).table["flag"]
    assert flags[0] == "" and "fibre" in flags[1]
    assert symfrp("predict", "out/design.toml", save(members.drop(columns="fibre"))).table["flag"][0] == ""
