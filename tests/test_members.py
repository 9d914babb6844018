"""A clause works out what it can from a table, says what it assumes, and refuses tests of another kind of member."""

import pandas as pd
import pytest

from symfrp import InputError
from symfrp.catalogue import bind, catalogue, find_equation
from symfrp.catalogue.members import MEMBERS

BEAM = {"b (mm)": 200, "d (mm)": 400, "a/d": 3, "fc (MPa)": 32, "rho (%)": 1}
STEEL_BEAM, FRP_BEAM = {**BEAM, "fy (MPa)": 500}, {**BEAM, "Ef (GPa)": 50}
SLAB = {"u0 (mm)": 1200, "d (mm)": 150, "fc (MPa)": 32, "rho (%)": 1, "fy (MPa)": 500}
SHEET = {"fc (MPa)": 30, "tf (mm)": 0.165, "wf (mm)": 100, "sf (mm)": 200, "Ef (GPa)": 230, "beta (deg)": 90}
SHEET |= {"ffu (MPa)": 3450, "dfv (mm)": 400, "scheme": "two sides"}
STRENGTHENED = {**SHEET, "b (mm)": 200, "d (mm)": 400, "a/d": 3, "rho_v (%)": 0.1, "fyv (MPa)": 500}
WALL = {"tw (mm)": 200, "lw (m)": 2, "hw (m)": 3.5, "fc (MPa)": 32, "rho_h (%)": 0.25, "fyh (MPa)": 420}
MASONRY = {"L (mm)": 1500, "t (mm)": 300, "H (mm)": 2000, "H0 (mm)": 1000, "sigma0 (kPa)": 600, "fm (MPa)": 5}
TUBE = {"D (mm)": 200, "t (mm)": 6, "L (m)": 2, "fy (MPa)": 355, "fc (MPa)": 40}


def without(row, *headers):
    return {header: value for header, value in row.items() if header not in headers}


def bound(name, row, target="V (kN)", **options):
    table = pd.DataFrame([{**row, target: 1.0} if target else row])
    binding = bind(find_equation(name), table, target=target, **options)
    return binding.equation.predict(table)[0], binding.sources


@pytest.mark.parametrize(
    ("name", "row", "target", "expected", "source"),
    [
        ("en-1992-2004-shear", {**without(STEEL_BEAM, "rho (%)"), "As (cm2)": 8}, "V (kN)", 78.044, "As / (bw * d)"),
        ("aci-440-1r-15-flexure", {**FRP_BEAM, "ffu (MPa)": 700}, "M (kN*m)", 147.576, 'rho from "rho (%)"'),
        ("aci-440-2r-17-sheet-share", SHEET, "Vf_test (kN)", 52.297, "efu taken as ffu / Ef"),
        ("aci-440-2r-17-strengthened-beam", STRENGTHENED, "V (kN)", 74.490 + 33.6 + 52.297, "min(fyv, 420)"),
        ("aci-440-2r-17-debonding-strain", SHEET, "eps_fd (%)", 1.1528, "efu taken as ffu / Ef"),
        ("aci-318-19-wall-shear", WALL, "V (kN)", 895.176, "rtfy taken as rho_t * fyt"),
        ("ntc-masonry-flexure", MASONRY, "V (kN)", 173.912, "N taken as sigma0 * L * t"),
        ("turnsek-cacovic-masonry-cracking", {**MASONRY, "tau0 (MPa)": 0.1}, "V (kN)", 113.201, "1.5 * tau0"),
        ("aisc-360-22-circular-tube", TUBE, "N (kN)", 2172.9, "wc assumed to be 2400 kg/m^3"),
        ("en-1992-2023-punching", SLAB, "V (kN)", 545.449, "Dlower assumed to be 16 mm"),
        ("en-1992-2023-punching", {**SLAB, "dg (mm)": 4}, "V (kN)", 545.449 * (20 / 32) ** (1 / 3), '"dg (mm)"'),
    ],
)
def test_inputs_are_computed_and_assumptions_are_reported(name, row, target, expected, source):
    value, sources = bound(name, row, target)
    assert value == pytest.approx(expected, rel=5e-5)
    assert source in "; ".join(sources)


def test_a_measured_value_replaces_an_assumed_one():
    name, brittle = "aci-440-2r-17-strengthened-beam", {"ffu (MPa)": 920, "dfv (mm)": 300, "scheme": "wrap"}
    measured, sources = bound(name, {**STRENGTHENED, **brittle})
    assumed, assumptions = bound(name, without({**STRENGTHENED, **brittle}, "ffu (MPa)", "dfv (mm)"))
    assert assumed - measured == pytest.approx(60.720 * (1 - 0.75 * 0.75))
    assert {"efu assumed to be 0.015", "dfv_d assumed to be 1"} <= set(assumptions)
    assert "assumed" not in "; ".join(sources)


@pytest.mark.parametrize(
    ("name", "row", "target", "reason"),
    [
        ("en-1992-2004-shear", FRP_BEAM, "V (kN)", "points to FRP"),
        ("en-1992-2004-shear", {**FRP_BEAM, "fy (MPa)": 500}, "V (kN)", "points to FRP"),
        ("en-1992-2004-shear", {**BEAM, "E-Modul (GPa)": 50}, "V (kN)", "no column for fy, to show steel bars"),
        ("en-1992-2004-shear", {**STEEL_BEAM, "Av (mm2)": 100}, "V (kN)", "shear reinforcement"),
        ("en-1992-2004-shear", {**STEEL_BEAM, "Vf (%)": 1}, "V (kN)", "fibres"),
        ("aci-318-19-shear", {**STEEL_BEAM, "N (kN)": 300}, "V (kN)", "axial load"),
        ("aci-318-19-shear", {**STEEL_BEAM, "u0 (mm)": 1200}, "V (kN)", "slab"),
        ("aci-318-19-punching", {**SLAB, "Ef (GPa)": 50}, "V (kN)", "points to FRP"),
        ("csa-s806-12-shear", {**STEEL_BEAM, "Es (GPa)": 200}, "V (kN)", "no column for Ef"),
        ("csa-s806-12-shear", {**STRENGTHENED, "rho (%)": 2}, "V (kN)", "bonded FRP"),
        ("aci-440-1r-15-flexure", {**STRENGTHENED, "rho (%)": 2}, "M (kN*m)", "bonded FRP"),
        ("aci-440-2r-17-sheet-share", STRENGTHENED, "V (kN)", "FRP's share"),
        ("chen-teng-2003-sheet-share-mean", STRENGTHENED, "Vfail (kN)", "FRP's share"),
        ("aci-440-2r-17-strengthened-beam", STRENGTHENED, "V_f (kN)", "FRP's share"),
        ("aci-440-2r-17-debonding-strain", SHEET, "ecu (%)", "strain of the FRP at debonding"),
        ("aci-318-19-wall-shear", {**WALL, "fm (MPa)": 12}, "V (kN)", "masonry"),
        ("ntc-masonry-flexure", {**MASONRY, "rho_h (%)": 0.2}, "V (kN)", "reinforcement"),
        ("ntc-masonry-flexure", without(MASONRY, "H0 (mm)"), "V (kN)", "no column for H0"),
        ("en-1996-2005-masonry-sliding", MASONRY, "V (kN)", "no column for fv0"),
        ("aisc-360-22-circular-tube", {**TUBE, "e (mm)": 20}, "N (kN)", "eccentric"),
        ("aisc-360-22-circular-tube", {**TUBE, "B (mm)": 100}, "N (kN)", "not round"),
        ("en-1994-2004-circular-tube", TUBE, "Vu (kN)", "the shear resistance"),
    ],
)
def test_a_clause_is_not_scored_on_another_kind_of_test(name, row, target, reason):
    with pytest.raises(InputError, match=reason):
        bound(name, row, target)


@pytest.mark.parametrize("column", [{"rho_v (%)": 0}, {"av (mm)": 1200}])
def test_a_column_of_zeros_or_a_shear_span_shows_no_stirrups(column):
    assert bound("en-1992-2004-shear", {**STEEL_BEAM, **column})[0] == pytest.approx(78.044, abs=5e-4)


def test_a_prediction_is_given_with_a_caution():
    value, sources = bound("en-1992-2004-shear", {**BEAM, "rho_v (%)": 0.2}, target=None)
    assert value == pytest.approx(78044, abs=0.5)
    assert '"rho_v (%)" points to shear reinforcement, which the clause leaves out' in sources


def test_the_remedies_that_a_refusal_names_work(symfrp, save):
    rows = [{**BEAM, "fs (MPa)": 500, "N": n, "V (kN)": 70 + n} for n in range(1, 9)]
    command = ("export", "en-1992-2004-shear", "--data", save(rows), "--target", "V (kN)", "--out", "book.xlsx")
    assert symfrp(*command).refused('--kind "N=unknown"', '--kind "COLUMN=yield stress"')
    assert symfrp(*command, "--kind", "N=unknown", "--kind", "fs=yield stress").status == 0
    assert symfrp(*command, "--exclude", "N", "--map", "fy=fs (MPa)", "--force").status == 0


def test_every_rule_belongs_to_a_family_of_the_catalogue():
    assert set(MEMBERS) <= {each.origin.family for each in catalogue().values()}
