"""Columns as parameters, codes and defined inputs; formulas pasted back; and scores on the rows that a clause can use."""

import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.builders import code_beams, python_module, sheet_column, simulated_beams

from symfrp import ANFISRegressor, Equation, GEPRegressor, InputError, read_table
from symfrp.catalogue import bind, find_equation
from symfrp.data import select
from symfrp.equation import convert_units, trends
from symfrp.export import to_excel
from symfrp.fitting.scores import log_error
from symfrp.regression import PowerLawRegressor, RefitRegressor, StepwiseRegressor

pytestmark = pytest.mark.usefixtures("without_pictures", "two_folds", "few_starts", "short_workbooks")

BEAMS = code_beams()
BARS = pd.DataFrame({"db (mm)": 16, "fc (MPa)": 40, "ff (MPa)": 600, "C/db": 3, "alpha": [1, 1.5]})
LENGTH, CSA = "aci-440-1r-15-development-length", "csa-s806-12-shear"
QUICK = ("--target", "V (kN)", "--max-evaluations", 4000)


def test_a_column_sets_the_parameter_of_its_name(symfrp, save):
    done, clause = symfrp("predict", LENGTH, save(BARS)), find_equation(LENGTH)
    assert 'alpha from "alpha", row by row' in done.err
    to_excel(clause, "bars.xlsx", data=BARS)
    mapped = symfrp("predict", LENGTH, save(BARS.rename(columns={"alpha": "top"})), "--map", "alpha=top")
    for values in (
        done.table["predicted"],
        mapped.table["predicted"],
        clause.predict(BARS),
        python_module(clause)["predict"](BARS),
        sheet_column(openpyxl.load_workbook("bars.xlsx", data_only=True), "Predicted"),
    ):
        assert list(values) == pytest.approx([774, 1325], abs=0.5)
    slab = {"bo (mm)": 1800, "d (mm)": 150, "fc (MPa)": 32, "rho (%)": 1, "Ef (GPa)": 50, "βc": 4, "λ": 0.75}
    assert symfrp("predict", "csa-s806-12-punching", save(slab)).table["predicted"][0] == pytest.approx(214313, abs=1)


def test_an_unrelated_column_of_the_same_name_sets_no_parameter(symfrp, save):
    angles = BARS.assign(alpha=45)
    assert symfrp("predict", LENGTH, save(angles)).refused('"alpha" holds 45 in row 2', "from 1 to 2")
    assert np.isnan(find_equation(LENGTH).predict(angles)).all()
    done = symfrp("predict", LENGTH, save(angles.rename(columns={"alpha": "alpha (deg)"})))
    assert "alpha stays at 1" in done.err and done.table["predicted"][0] == pytest.approx(774, abs=0.5)
    with pytest.raises(InputError, match="from 1 to 2, not 45"):
        find_equation(LENGTH).with_parameters(alpha=45)


def test_a_safety_factors_column_counts_only_in_design(symfrp, save):
    plain = symfrp("predict", CSA, save(BEAMS)).table["predicted"]
    save(BEAMS.assign(phi_c=0.5))
    assert symfrp("predict", CSA, "tests.csv", "--design").table["predicted"].tolist() == pytest.approx(0.5 * plain)
    nominal = symfrp("predict", CSA, "tests.csv")
    assert nominal.table["predicted"].equals(plain) and "phi_c stays at 1" in nominal.err


@pytest.mark.slow
def test_a_comparison_takes_parameters_from_columns(symfrp, save):
    ratios = []
    for table in (BEAMS, BEAMS.assign(**{"lambda": 0.75})):
        options = ("--target", "V (kN)", "--model", "power-law", "--code", CSA, "--jobs", 1, "--force")
        symfrp("compare", save(table), *options, "--out", "out")
        ratios.append(read_table("out/comparison.csv").set_index("model")["mean ratio"][CSA])
    assert ratios[1] == pytest.approx(ratios[0] / 0.75)


@pytest.mark.slow
def test_a_clause_is_scored_on_the_rows_that_it_can_use(symfrp, save):
    known = BEAMS.index % 8 != 0
    save(BEAMS.assign(**{"Ef (GPa)": BEAMS["Ef (GPa)"].where(known)}))
    options = ("--target", "V (kN)", "--inputs", "b (mm)", "--inputs", "d (mm)", "--inputs", "a/d", "--jobs", 1)
    assert symfrp("derive", "tests.csv", *options, "--method", "power-law", "--out", "out", "--report").status == 0
    expected = log_error(
        BEAMS["V (kN)"][known], bind(find_equation(CSA), BEAMS, target="V (kN)").equation.predict(BEAMS)[known]
    )
    ours = log_error(BEAMS["V (kN)"][known], read_table("out/predictions.csv")["held_out"][known])
    page = Path("out/report.html").read_text(encoding="utf-8")
    whole, _, partial = page.partition("<h2>On the 52 tests that have")
    cell = '<td>{}</td><td class="number">{:.3f}</td>'.format
    assert (
        f"<td>{CSA}</td>" not in whole and cell(CSA, expected) in partial and cell("derived equation", ours) in partial
    )
    assert re.search(r"<td>csa-s806-12-punching</td><td>no column for bo", page)

    done = symfrp("compare", "tests.csv", *options, "--model", "power-law", "--code", CSA, "--out", "cmp")
    assert read_table("cmp/comparison.csv")["model"].tolist() == ["power-law"] and "On the 52 tests" in done.out
    apart = read_table("cmp/comparison.xlsx", "On fewer tests").set_index("model")["log error, by study"]
    assert apart[[CSA, "power-law"]].tolist() == pytest.approx([expected, ours])


@pytest.mark.slow
def test_one_factor_is_rounded_one_way_and_the_bias_is_stated(symfrp, save):
    derived = symfrp("derive", save(BEAMS), "--target", "V (kN)", "--method", "power-law", "--out", "out", "--report")
    calibrated = symfrp("calibrate", "out/equation.toml", "tests.csv", "--out", "out")
    factor = re.search(r"V_k = ([\d.]+) \* V", calibrated.out)[1]
    page, rows = Path("out/report.html").read_text(encoding="utf-8"), read_table("out/predictions.csv")
    assert f"characteristic value {factor};" in derived.out and f"prediction</td><td>{factor}</td>" in page
    assert re.search(rf"Characteristic value / prediction +{factor} ", calibrated.out) and "plain Annex D" in page
    bias = np.exp(np.log(rows["V (kN)"] / rows["held_out"]).mean())
    assert re.search(rf"derived equation +[\d.]+ +{bias:.3f}", derived.out)
    assert all(
        f"test / prediction averages {bias:.2f}" in text for text in (page, Path("out/equation.tex").read_text())
    )


def spans(exponent):
    """Simulated beams whose strength is proportional to this power of a/d."""
    table = BEAMS[["study", "b (mm)", "d (mm)"]].assign(**{"a (mm)": (BEAMS["a/d"] * BEAMS["d (mm)"]).round()})
    noise = np.random.default_rng(0).lognormal(0, 0.03, 60)
    return table.assign(
        **{"V (kN)": 0.02 * table["b (mm)"] * table["d (mm)"] ** 0.3 * BEAMS["a/d"] ** exponent * noise}
    )


@pytest.mark.slow
@pytest.mark.parametrize("exponent", [0.9, -0.6])
def test_a_trend_holds_through_a_defined_input(symfrp, save, exponent):
    options = ("--define", "a/d = a / d", "--inputs", "b (mm)", "--inputs", "d (mm)", "--inputs", "a/d")
    free = symfrp(
        "derive",
        save(spans(exponent)),
        "--target",
        "V (kN)",
        "--method",
        "power-law",
        *options,
        "--out",
        "free",
        "--verbose",
    )
    status = "violated" if exponent > 0 else "proved"
    opening, claim = {
        "proved": ("Proved", "Increasing in d (mm), whether a/d is fixed or follows it at fixed a (mm)"),
        "violated": ("The result both rises and falls", "d (mm), with a/d fixed or following it"),
    }[status]
    assert re.search(rf"^{opening}.*{re.escape(claim)}", free.out, re.MULTILINE)
    assert "with the other inputs held fixed" in free.out
    assert trends(convert_units(Equation.load("free/equation.toml"), "us"))["d (in)"].verdict.status == status

    assert symfrp("derive", "tests.csv", *QUICK, *options, "--increasing", "d (mm)", "--out", "out").status == 0
    pair = save(pd.DataFrame({"b (mm)": 200, "d (mm)": [300, 580], "a (m)": 1.2}), "pair.csv")
    shallow, deep = symfrp("predict", "out/equation.toml", pair).table["predicted"]
    assert deep >= shallow and (exponent > 0 or deep / shallow == pytest.approx((580 / 300) ** 0.9, rel=0.05))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "values", "reading"),
    [
        ("surface", [1, 2, 3], "category"),
        ("surface", [10, 20, 30], "category"),
        ("Bar position", [1, 2], "category"),
        ("fibre type (-)", [11, 12, 21], "category"),
        ("plies", [1, 2, 3], "quantity"),
        ("No. of layers", [1, 2, 4], "quantity"),
        ("n", [1, 2, 3], "quantity"),
        ("T", [10, 20, 40], "quantity"),
        ("a/d", [1, 2, 3], "quantity"),
        ("surface (mm)", [1, 2, 3], "quantity"),
        ("Oberfläche", [1, 2, 3], "category"),
        ("Platte", [1, 2, 3], "refused"),
        ("finish", [0, 10, 20], "refused"),
    ],
)
def test_codes_are_never_fitted_as_a_quantity(symfrp, save, header, values, reading):
    command = (
        "derive",
        save(BEAMS.assign(**{header: np.resize(values, 60)})),
        "--target",
        "V (kN)",
        "--method",
        "power-law",
    )

    def is_category(*options):
        assert symfrp(*command, *options, "--out", "out", "--force").status == 0
        return bool(Equation.load("out/equation.toml").variables[-1].levels)

    if reading == "refused":
        assert symfrp(*command, "--out", "out").refused(f'--categorical "{header}"', f'--unit "{header}=-"')
        assert is_category("--categorical", header) and not is_category("--unit", f"{header}=-")
    else:
        assert is_category() == (reading == "category")


@pytest.mark.slow
def test_an_untrained_anfis_says_so(symfrp, save):
    done = symfrp(
        "derive", save(spans(0.9)), "--target", "V (kN)", "--method", "anfis", "--optimizer", "pso", "--out", "out"
    )
    equation = Equation.load("out/equation.toml")
    assert equation.provenance["chosen"]["iterations"] == 0 and "untrained start" in done.out
    assert "untrained start" in equation.notes[0]
    tests = select(spans(0.9), "V (kN)")
    assert not ANFISRegressor(early_stopping=False, max_iter=2).fit(tests.inputs, tests.target).equation_.notes


@pytest.mark.slow
def test_whatever_is_printed_can_be_pasted_back(symfrp, save):
    table = simulated_beams().assign(**{"a/d": np.tile([1.0, 2, 3.5, 5], 30)})
    table["V (kN)"] /= table["a/d"] ** 0.6
    X, y = table.drop(columns=["study", "V (kN)"]), table["V (kN)"]
    fronts = (GEPRegressor(max_evaluations=4000, link=link).fit(X, y).front_["equation"] for link in ("product", "sum"))
    for equation in [each for front in fronts for each in front[1:]]:
        for text in (str(equation), str(equation).splitlines()[-1]):
            assert (
                log_error(y, RefitRegressor(text).fit(X, y).predict(X)) < 1.3 * log_error(y, equation.predict(X)) + 0.1
            )
    pasted = "V = 0.002 * k_surface * b * d^0.7 * sqrt(fc) / (a/d)^0.5"
    done = symfrp(
        "derive", save(table), "--target", "V (kN)", "--refit", pasted, "--where", "(a/d) >= 1", "--out", "out"
    )
    factors = dict(Equation.load("out/equation.toml").steps[0].table)
    assert done.status == 0 and factors["ribbed"] / factors["sanded"] == pytest.approx(1.5, rel=0.03)


def test_an_exact_law_prints_with_no_noise(symfrp, save):
    x, z = np.arange(1, 21) * 1.5, np.random.default_rng(0).uniform(1, 2, 20)
    done = symfrp(
        "derive",
        save(pd.DataFrame({"x": x, "y": 0.605 * x**2})),
        "--target",
        "y",
        "--method",
        "power-law",
        "--out",
        "o",
    )
    assert "y = 0.605 * x^2\n" in done.out and '"0.605 * x^2"' in Path("o/equation.toml").read_text()
    X = pd.DataFrame({"x": x, "z": z})
    assert str(PowerLawRegressor().fit(X, 0.605 * x**2).equation_) == "y = 0.605 * x^2"
    assert str(StepwiseRegressor().fit(X, 0.3 * x + 0.7 * z).equation_) == "y = 0.3 * x + 0.7 * z"


def test_a_categorys_cells_are_formatted_as_text(tmp_path):
    table = simulated_beams().replace({"ribbed": "1-2", "sanded": "01"})
    equation = PowerLawRegressor().fit(table.iloc[:, 1:-1].astype({"surface": "category"}), table["V (kN)"]).equation_
    to_excel(equation, tmp_path / "book.xlsx", data=table)
    cells = [
        c
        for sheet in openpyxl.load_workbook(tmp_path / "book.xlsx")
        for row in sheet
        for c in row
        if c.value in ("1-2", "01")
    ]
    assert len(cells) == 123 and {cell.number_format for cell in cells} == {"@"}


@pytest.mark.parametrize("kind", [GEPRegressor, ANFISRegressor, StepwiseRegressor, RefitRegressor, PowerLawRegressor])
def test_a_setting_of_the_wrong_type_is_named(kind):
    for name in kind().get_params():
        for value in (object(), [[2.5]], -7.5):
            with pytest.raises(InputError, match=name.split("_")[0].removesuffix("d")):
                kind(**{name: value}).fit(BEAMS.iloc[:, 1:7], BEAMS["V (kN)"])
    with pytest.raises(InputError, match='functions must be a list of names from "add"'):
        GEPRegressor(functions=5).fit(BEAMS.iloc[:, 1:7], BEAMS["V (kN)"])
