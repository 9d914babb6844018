"""Units in headers, columns named in options, options given twice, and DataFrames. The tests are simulated."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
import typer
from support.builders import code_beams

import symfrp as package
from symfrp import Equation, InputError
from symfrp.cli import command_line
from symfrp.columns import split_header
from symfrp.regression import PowerLawRegressor
from symfrp.units import is_known, is_same_unit

BEAMS, ACI = code_beams(), "aci-440-1r-15-shear"
INPUTS = BEAMS.drop(columns=["study", "V (kN)"])
POWER_LAW = ("--method", "power-law", "--out", "out")


def test_a_sign_after_a_name_keeps_its_unit(symfrp, save):
    for name in ("Vmax+", "Vmax-", "M*"):
        assert split_header(f"{name} (kN)") == split_header(f"{name}(kN)") == (name, "kN")
    for formula in ("b*(h-d)", "1-(a/d)", "h - (d)", "P/(Ag fc)", "k(a/d)²"):
        assert split_header(formula) == (formula, "")
    symfrp("derive", save(BEAMS.rename(columns={"V (kN)": "Vmax+ (kN)"})), "--target", "Vmax+ (kN)", *POWER_LAW)
    assert Equation.load("out/equation.toml").result.unit == "kN"


def test_cells_may_repeat_the_unit_of_their_header(symfrp, save):
    table = BEAMS[:3].assign(**{"b (mm)": ["300mm", "250.5 mm", "200"]})
    assert package.read_table(save(table))["b (mm)"].tolist() == [300, 250.5, 200]
    table.loc[2, "b (mm)"] = "20 cm"
    assert symfrp("predict", ACI, save(table)).refused('row 4 holds "20 cm"')


def test_capitals_and_powers_of_ten_in_units():
    same = {"KN.M": "kN*m", "KN/M²": "kPa", "K-FT": "kip*ft", "10³ N": "kN", "x10^3 MPa": "GPa", "10⁻⁶": "microstrain"}
    assert [text for text, unit in same.items() if not is_same_unit(text, unit)] == []
    assert not any(map(is_known, ["103 N", "×10^6", "M", "M/N", "(mm)²"]))


@pytest.mark.parametrize(
    "command",
    [("describe",), ("predict", ACI), ("derive", "--target", "V", *POWER_LAW), ("calibrate", ACI, "--out", "out")],
)
def test_a_unit_that_is_not_understood_is_reported(symfrp, save, command):
    file = save(BEAMS.assign(**{"w (ton)": BEAMS.index % 7 + 1.5, "s (mm) max": BEAMS.index % 5 + 1.5}))
    done = symfrp(*command, file, *(("--target", "V") if command[0] == "calibrate" else ()))
    said = done.out + done.err
    assert done.status == 0 and 'The unit "ton" of "w (ton)" is not known' in said
    assert '--unit "s (mm) max=mm"' in said


def test_every_option_that_takes_one_value_is_refused_twice(symfrp, save):
    for name, command in typer.main.get_command(command_line()).commands.items():
        for option in command.params:
            if option.opts[0].startswith("--") and not option.multiple and not option.is_flag:
                flag = option.opts[0]
                assert symfrp(name, flag, "1", f"{flag}=2").refused(f"{flag} is given twice")
    assert symfrp("derive", "--report", "--no-report").refused("--report or --no-report")
    assert symfrp("describe", save(BEAMS), "--force", "--force", "--exclude", "b", "--exclude", "d").status == 0


def test_one_key_with_two_values_is_refused(symfrp, save):
    file = save(BEAMS)
    assert symfrp("describe", file, "--unit", "d=mm", "--unit", "d=in").refused('"d" twice', '"mm" and "in"')
    assert symfrp("predict", ACI, file, "--map", "d=b", "--map", "d=d").refused('--map gives "d" twice')
    for option, values in (("--unit", ("mm", "in")), ("--rename", ("h", "z"))):
        twice = (option, f"d={values[0]}", option, f"d (mm)={values[1]}")
        assert symfrp("describe", file, *twice).refused('names the column "d (mm)" twice')
    assert symfrp("describe", file, "--unit", "d=mm", "--unit", "d=mm").status == 0
    with pytest.raises(InputError, match="twice"):
        package.derive(BEAMS, target="V", exponent={"b": 1, "b (mm)": 2})


def test_a_name_without_its_unit_is_enough(symfrp, save):
    file = save(BEAMS.rename(columns={"fc (MPa)": "f'c (MPa)"}).assign(**{"D (mm)": 12, "mean (kN)": 1}))
    options = {"--target": "V", "--unit": "V=N", "--rename": "b=bw", "--exclude": "D", "--accept": "d"}
    inputs = [part for name in ("bw", "d", "F'C", "A") for part in ("--inputs", name)]
    more = ("--define", "A (mm2) = d * d", "--unit", "A=mm2", "--impute", "mean")
    done = symfrp("derive", file, *(part for pair in options.items() for part in pair), *inputs, *more, *POWER_LAW)
    assert done.status == 0, done.err
    equation = Equation.load("out/equation.toml")
    assert equation.result.header == "V (N)"
    assert {each.header for each in equation.variables} == {"bw (mm)", "d (mm)", "f'c (MPa)", "A (mm2)"}
    assert 'target = "V"' in Path("out/study.toml").read_text(encoding="utf-8")
    assert symfrp("run", "out/study.toml", "--out", "again").status == 0
    assert Equation.load("again/equation.toml").steps == equation.steps


def test_an_ambiguous_name_is_refused_with_its_candidates(symfrp, save):
    file = save(BEAMS.assign(**{"V (kip)": BEAMS["V (kN)"] / 4.448}))
    for option in ("--target", "--exclude", "--accept", "--group", "--categorical"):
        assert symfrp("describe", file, option, "V").refused('"V (kN)", "V (kip)"')
    assert symfrp("describe", file, "--exclude", "D").refused('no column "D"')


def exactly(kind):
    return BEAMS.assign(**{header: BEAMS[header].map(str).map(kind) for header in ("fc (MPa)", "V (kN)")})


@pytest.mark.parametrize(
    "table",
    [
        exactly(Decimal),
        exactly(Fraction),
        BEAMS.convert_dtypes(),
        BEAMS.set_index(["study", BEAMS.index]),
        BEAMS.set_index("study"),
    ],
    ids=["Decimal", "Fraction", "nullable", "MultiIndex", "studies as the index"],
)
def test_dataframes_of_other_types_give_the_same_equation(table):
    plain = PowerLawRegressor().fit(INPUTS, BEAMS["V (kN)"]).predict(INPUTS)
    model = PowerLawRegressor().fit(table[INPUTS.columns], table["V (kN)"])
    assert model.equation_.predict(table) == pytest.approx(plain)
    result = package.derive(table, target="V", method="power-law", report=False, jobs=1)
    assert result.tests.group == "study" and result.equation.predict(table) == pytest.approx(plain, rel=0.02)


def test_columns_with_a_multiindex_are_refused_by_name():
    table = BEAMS.set_axis(pd.MultiIndex.from_tuples(map(split_header, BEAMS.columns)), axis=1)
    model = PowerLawRegressor().fit(INPUTS, BEAMS["V (kN)"])
    for use in (package.describe, model.predict, model.equation_.predict, lambda X: model.fit(X, BEAMS["V (kN)"])):
        with pytest.raises(InputError, match="MultiIndex"):
            use(table)


def test_a_formula_does_not_choose_between_two_columns_of_one_name(symfrp, save):
    table = save(code_beams().assign(**{"t (mm)": 5.0, "t (day)": range(60)}))
    assert symfrp("describe", table, "--where", "t > 3").refused('"t (mm)", "t (day)"', "--rename")
    assert "56 tests" in symfrp("describe", table, "--where", "t (day) > 3").out
    assert "56 tests" in symfrp("describe", table, "--rename", "t (mm)=tw", "--where", "t > 3").out
