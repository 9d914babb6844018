"""What each job does with a column's kind. Every table is simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams

import symfrp as package
from symfrp import Equation, InputError
from symfrp.catalogue import bind, find_equation
from symfrp.data import select
from symfrp.equation import convert_units
from symfrp.export import to_latex
from symfrp.fitting.sample import make_sample
from symfrp.gep.search.inputs import read_input
from symfrp.regression import PowerLawRegressor

pytestmark = pytest.mark.usefixtures("without_pictures", "two_folds", "few_starts", "short_workbooks")

BEAMS = code_beams()
POWER_LAW = ("--method", "power-law", "--out", "out", "--force")
CSA = "csa-s806-12-shear"


def renamed(**headers):
    return BEAMS.rename(
        columns={next(h for h in BEAMS if h.startswith(f"{old} ")): new for old, new in headers.items()}
    )


def design_over_mean(table):
    design, mean = (Equation.load(f"out/{name}.toml").predict(table) for name in ("design", "equation"))
    return float(np.median(design / mean))


@pytest.mark.parametrize(
    ("header", "side", "is_asked"),
    [
        ("Residual capacity after section loss (kN)", "lower", False),
        ("Peak impact force (kN)", "higher", False),
        ("Load at 0.5 mm crack width (kN)", "lower", True),
    ],
)
def test_a_margin_is_on_the_safe_side_or_is_asked_for(symfrp, save, header, side, is_asked):
    table = renamed(V=header)
    assert symfrp("derive", save(table), "--target", header, *POWER_LAW).status == 0
    done = symfrp("calibrate", "out")
    if is_asked:
        assert done.refused("--safe-side lower") and not Path("out/design.toml").exists()
        done = symfrp("calibrate", "out", "--kind", f"{header}=resistance")
    assert done.status == 0 and Equation.load("out/design.toml").safe_side == side
    assert 0.5 < design_over_mean(table) < 0.8 if side == "lower" else 1.25 < design_over_mean(table) < 2


def test_a_stated_kind_is_saved_with_the_equation_and_the_study(symfrp, save):
    options = ("--target", "V", "--kind", "V=Demand", "--kind", "fc=unknown", *POWER_LAW)
    assert symfrp("derive", save(BEAMS), *options).status == 0
    assert symfrp("run", "out/study.toml", "--out", "again").status == 0
    equation = Equation.load("again/equation.toml")
    assert [equation.result.kind, *(each.kind for each in equation.variables)] == [
        *("demand", "width", "effective depth", "shear span ratio", "unknown", "reinforcement ratio", "FRP modulus")
    ]
    assert symfrp("calibrate", "out").status == 0 and design_over_mean(BEAMS) > 1.25


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("fc=concrete strenght", 'Did you mean "concrete strength"?'),
        ("fc=effective depth", "needs a unit like mm, but it is in MPa"),
        ("study=width", "holds text"),
        ("fck=concrete strength", 'There is no column "fck"'),
    ],
)
def test_a_kind_that_cannot_be_right_is_refused(symfrp, save, option, cause):
    assert symfrp("describe", save(BEAMS), "--kind", option).refused(cause)


def test_describe_shows_each_kind_and_the_safe_side(symfrp, save):
    found = package.describe(renamed(fc="x (MPa)"), target="V", kinds={"x": "cube strength"})
    assert found.columns.set_index("column").loc[["x (MPa)", "V (kN)"]].values.tolist() == [
        ["cube strength", "MPa", "input"],
        ["shear resistance", "kN", "result"],
    ]
    assert "effective depth" in str(found) and "a lower value is the safe one" in str(found)
    assert "concrete strength" in symfrp("kinds").out


@pytest.mark.parametrize("header", ["slip factor", "FRP failure strain (%)", "Displacement rate (mm/min)", "Index"])
def test_an_input_is_not_dropped_for_a_word_in_its_header(header):
    factor = np.random.default_rng(1).uniform(0.5, 2, len(BEAMS)).round(2)
    table = BEAMS.assign(**{header: factor, "V (kN)": BEAMS["V (kN)"] * factor})
    try:
        result = package.derive(table, "V", method="power-law", report=False, jobs=1)
    except InputError as error:
        assert header.startswith("Displacement") and {"exclude", "accept"} == set(error.settings)
        result = package.derive(table, "V", method="power-law", report=False, jobs=1, accept=header)
    assert header in [each.header for each in result.equation.inputs] and result.equation.origin.fit.score.error < 0.13


@pytest.mark.parametrize("header", ["Deflection (mm)", "Slip at peak (mm)", "Mu (kN*m)", "Energy at failure (J)"])
def test_a_column_that_may_be_a_result_is_neither_used_nor_dropped_unasked(symfrp, save, header):
    table = BEAMS.assign(**{header: np.random.default_rng(2).uniform(5, 30, len(BEAMS)), "Failure mode": "shear"})
    command = ("derive", save(table), "--target", "V", *POWER_LAW)
    assert symfrp(*command).refused(f'--exclude "{header}"', f'--accept "{header}"') and not Path("out").exists()
    for answer, is_used in (("--exclude", False), ("--accept", True)):
        assert 'Left out "Failure mode"' in symfrp(*command, answer, header).out
        assert (header in [each.header for each in Equation.load("out/equation.toml").variables]) == is_used
    assert list(select(table, "V (kN)", inputs=["b (mm)", header]).inputs) == ["b (mm)", header]


@pytest.mark.parametrize("name", ["h", "H", "L", "Slab depth"])
def test_a_size_that_no_member_has_is_asked_about(symfrp, save, name):
    command = ("derive", save(renamed(d=f"{name} (m)")), "--target", "V", *POWER_LAW)
    assert symfrp(*command).refused(f'"{name} (m)" is read as', "cannot be over", f'--unit "{name} (m)=mm"')
    for answer in (("--unit", f"{name}=mm"), ("--accept", name), ("--kind", f"{name}=unknown")):
        assert symfrp(*command, *answer).status == 0


def test_a_code_for_a_missing_value_is_refused_by_its_row(symfrp, save):
    table = BEAMS.assign(**{"fc (MPa)": BEAMS["fc (MPa)"].mask(BEAMS.index == 3, -999)})
    assert symfrp("derive", save(table), "--target", "V", *POWER_LAW).refused("row 5 holds -999", "--exclude-rows 5")


def restrained_bars(header):
    rng = np.random.default_rng(0)
    rise, area = rng.uniform(10, 60, 40).round(), rng.uniform(100, 900, 40).round()
    force = 8e-4 * rise * area * rng.lognormal(0, 0.01, 40)
    return pd.DataFrame({"study": np.arange(40) // 4, header: rise, "A (mm2)": area, "Restraint force (kN)": force})


@pytest.mark.parametrize(
    ("name", "options"), [("ΔT", ()), ("Temperature rise", ()), ("x", ("--kind", "x=temperature rise"))]
)
def test_a_rise_of_temperature_converts_with_no_offset(symfrp, save, name, options):
    tests = save(restrained_bars(f"{name} (°C)"))
    assert symfrp("derive", tests, "--target", "Restraint force", *options, *POWER_LAW).status == 0
    assert symfrp("export", "out/equation.toml", "--units", "us", "--out", "us.toml").status == 0
    for unit, rise in (("°C", 40), ("°F", 72), ("K", 40)):
        bar = save({f"{name} ({unit})": rise, "A (mm2)": 400}, "bar.csv")
        for file, kilonewtons in (("out/equation.toml", 1), ("us.toml", 4.44822)):
            row = symfrp("predict", file, bar).table.iloc[0]
            assert (row["predicted"] * kilonewtons, row["flag"]) == (pytest.approx(12.8, rel=0.01), "")


def test_a_temperature_that_may_be_a_rise_is_asked_about(symfrp, save):
    assert symfrp("derive", save(restrained_bars("x (°C)")), "--target", "Restraint force", *POWER_LAW).status == 0
    export = ("export", "out/equation.toml", "--units", "us", "--out", "us.toml", "--force")
    question = ('--kind "x (°C)=temperature"', '--kind "x (°C)=temperature rise"')
    assert symfrp(*export).refused(*question)
    assert symfrp("describe", "tests.csv", "--unit", "x=°F in rows 2-5").refused(*question)
    for kind, degrees in (("temperature", 104), ("temperature rise", 72)):
        command = ("predict", "out/equation.toml", save({"x (°F)": degrees, "A (mm2)": 400}, "bar.csv"))
        assert symfrp(*command).refused('--kind "x (°F)=temperature rise"')
        assert symfrp(*command, "--kind", f"x={kind}").table["predicted"][0] == pytest.approx(12.8, rel=0.01)
        assert symfrp(*export, "--kind", f"x={kind}").status == 0
        in_kips = Equation.load("us.toml").predict({"x (°F)": degrees, "A (in^2)": 0.62})
        assert in_kips[0] * 4.44822 == pytest.approx(12.8, rel=0.01)


def test_a_released_file_with_a_rise_converts_with_no_offset(tmp_path):
    (tmp_path / "old.toml").write_text(
        'format = 2\nkind = "mean"\n[result]\nsymbol = "F"\nheader = "F (kN)"\n'
        '[variables]\ndT = { header = "ΔT (°C)", unit = "°C", range = [10, 60] }\n[steps]\nF = { formula = "dT / 4" }',
        encoding="utf-8",
    )
    in_us = convert_units(Equation.load(tmp_path / "old.toml"), {"ΔT (°C)": "°F"})
    assert in_us.predict({"ΔT (°F)": 72})[0] == pytest.approx(10)


@pytest.mark.parametrize(
    "headers",
    [
        {"b": "Beam width (mm)", "d": "Effective depth (mm)", "fc": "fpc (MPa)", "Ef": "Elastic modulus of FRP (GPa)"},
        {"b": "宽度 (mm)", "d": "有效高度 h0 (mm)", "fc": "混凝土抗压强度 (MPa)", "rho": "配筋率 (%)"},
        {"b": "Stegbreite (mm)", "d": "Nutzhöhe (mm)", "fc": "Betondruckfestigkeit (MPa)", "rho": "Bewehrungsgrad (%)"},
    ],
)
def test_a_clause_finds_its_columns_by_their_kinds(headers):
    table, clause = renamed(**headers), find_equation(CSA)
    expected = bind(clause, BEAMS, target="V (kN)").equation.predict(BEAMS)
    assert bind(clause, table, target="V (kN)").equation.predict(table) == pytest.approx(expected)


def test_a_clause_takes_no_column_on_a_loose_guess_or_against_a_stated_kind(symfrp, save):
    expected = symfrp("predict", CSA, save(BEAMS)).table["predicted"]
    assert symfrp("predict", CSA, "tests.csv", "--kind", "d=bar diameter").refused("no column for d")
    assert symfrp("predict", CSA, save(renamed(b="Plate width (mm)"))).refused("no column for bw")
    assert symfrp("predict", CSA, "tests.csv", "--kind", "Plate width=web width").table["predicted"].equals(expected)
    with pytest.raises(InputError, match="is read as the demand"):
        bind(find_equation(CSA), renamed(V="Shear demand (kN)"), target="Shear demand (kN)")


@pytest.mark.parametrize("header", ["fpc (MPa)", "fprimec (MPa)", "Résistance du béton (MPa)"])
def test_the_search_and_the_documents_know_a_concrete_strength_by_any_name(header):
    table = renamed(fc=header)
    X, y = table.iloc[:, 1:-1], table["V (kN)"]
    strength = read_input(make_sample(X, y, None, np.ones(len(y))).variables[3])
    assert strength.is_matrix_strength and not strength.is_bar_stress
    document = to_latex(PowerLawRegressor().fit(X, y).equation_)
    assert "$f'_c$ & compressive strength of the concrete" in document and "$d$ & effective depth" in document


def test_a_step_that_converts_a_column_has_its_unit_as_a_subscript_and_no_step_lacks_a_unit():
    bound = bind(find_equation(CSA), BEAMS, target="V (kN)").equation
    assert r"E_{f,\mathrm{MPa}} &= 1000 \, E_{f}" in to_latex(bound)
    assert [step.unit for step in convert_units(bound, "us").steps if step.symbol == "Vc"] == ["lbf"]


@pytest.mark.parametrize("stated", [("--safe-side", "higher"), ("--kind", "V=demand")])
def test_a_refit_keeps_its_parents_safe_side_and_kinds(symfrp, save, stated):
    assert symfrp("derive", save(BEAMS), "--target", "V", "--kind", "fc=cube strength", *stated, *POWER_LAW).status == 0
    assert symfrp("derive", "tests.csv", "--target", "V", "--refit", "out/equation.toml", "--out", "again").status == 0
    refitted = Equation.load("again/equation.toml")
    assert (refitted.safe_side, refitted.variables[3].kind) == ("higher", "cube strength")


def without_kinds(file):
    """Rewrites an equation file as format 2 had it."""
    lines = Path(file).read_text(encoding="utf-8").replace("format = 3", "format = 2").splitlines()
    own = next(place for place, line in enumerate(lines) if line.startswith("kind = "))
    kept = [line for place, line in enumerate(lines) if place == own or not line.startswith("kind = ")]
    Path(file).write_text("\n".join(kept), encoding="utf-8")


def test_a_wrong_side_in_a_file_from_before_the_glossary_is_not_used(symfrp, save):
    header = "Residual capacity after section loss (kN)"
    table = renamed(V=header)
    assert symfrp("derive", save(table), "--target", header, "--safe-side", "higher", *POWER_LAW).status == 0
    assert symfrp("calibrate", "out").status == 0
    for file in ("out/equation.toml", "out/design.toml"):
        without_kinds(file)
    assert symfrp("predict", "out/design.toml", "tests.csv").refused("unsafe", "name says the opposite")
    command = ("calibrate", "out/equation.toml", "tests.csv", "--out", "again")
    assert symfrp(*command).refused("--safe-side lower")
    assert symfrp(*command, "--safe-side", "lower").status == 0
    assert (Equation.load("again/design.toml").predict(table) < Equation.load("out/equation.toml").predict(table)).all()


def test_a_clause_takes_no_column_that_only_might_be_its_input(symfrp, save):
    expected = symfrp("predict", CSA, save(BEAMS)).table["predicted"]
    assert symfrp("predict", CSA, save(BEAMS.assign(**{"H (mm)": 3000}))).table["predicted"].equals(expected)
    tube = {"Width (mm)": 200, "Depth (mm)": 200, "Height (mm)": 600, "t (mm)": 6, "L (mm)": 600, "fy (MPa)": 355}
    assert symfrp("predict", "en-1994-2004-rectangular-tube", save({**tube, "fc (MPa)": 40})).refused("no column for H")
    bar = {"db (mm)": 12, "fc (MPa)": 40, "c/d": 3, "lf (mm)": 13}
    assert symfrp("predict", "aci-440-1r-15-bond", save(bar)).refused("no column for le_db")
    assert (
        'le from "Embedment (mm)"' in symfrp("predict", "aci-440-1r-15-bond", save({**bar, "Embedment (mm)": 60})).err
    )


def test_a_category_is_asked_about_or_kept_and_never_dropped_for_its_name():
    levels = np.resize(["a", "b"], len(BEAMS))
    with pytest.raises(InputError, match='"Mode" is of the kind "observation"'):
        select(BEAMS.assign(Mode=levels), "V (kN)")
    tests = select(BEAMS.assign(Source=levels, Author=BEAMS["study"] + " et al."), "V (kN)", group="study")
    assert "Source" in tests.inputs and "Author" in tests.left_out


def test_a_formula_and_an_ageing_law_do_not_take_a_temperature_rise_for_a_temperature(symfrp, save):
    save(restrained_bars("x (°C)"))
    assert symfrp("describe", "tests.csv", "--define", "y (°F) = x").refused('--kind "x (°C)=temperature rise"')
    found = package.describe("tests.csv", define="y (°F) = x", kinds={"x": "temperature rise"})
    assert found.numbers["y (°F)"].tolist() == pytest.approx(1.8 * found.numbers["x (°C)"])
    aged = save({"ΔT (°C)": 20, "t (day)": 30, "Retention (%)": 90}, "aged.csv")
    command = ("durability", aged, "--target", "Retention", "--time", "t", "--temperature", "ΔT", "--out", "out")
    assert symfrp(*command).refused("a rise of temperature")
