import io
import re
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.builders import HOSTILE, equation, python_module, random_equation, random_rows, sheet_column
from support.equations import BEAM, STORED

from symfrp import Equation, InputError, read_table
from symfrp.algebra.latex import as_latex, as_latex_lines
from symfrp.algebra.parser import parse_formula
from symfrp.equation import Lookup, Quantity, Step, Variable
from symfrp.export import to_csv, to_excel, to_latex, to_python
from symfrp.export.calculator_sheet import example_inputs
from symfrp.export.cell_formulas import INSIDE, OUTSIDE
from symfrp.export.latex import as_document


@pytest.fixture(scope="module")
def random_cases():
    rng = np.random.default_rng(0)
    equations = [random_equation(rng) for _ in range(60)]
    return [(each, random_rows(rng, each, 12, stretch=0.05)) for each in equations]


def write_all(cases, folder):
    paths = [folder / f"{number}.xlsx" for number in range(len(cases))]
    for (each, rows), path in zip(cases, paths, strict=True):
        to_excel(each, path, data=rows)
    return paths


def test_python_export_agrees_with_predict(random_cases):
    for each, rows in random_cases:
        module = python_module(each)
        np.testing.assert_allclose(module["predict"](rows), each.predict(rows), rtol=1e-9)
        assert module["in_range"](rows).tolist() == [not flag for flag in each.flags(rows)]


@pytest.mark.slow
def test_recalculated_workbooks_agree_with_predict(random_cases, recalculate, tmp_path):
    defined = 0
    for (each, rows), book in zip(random_cases, recalculate(write_all(random_cases, tmp_path)), strict=True):
        np.testing.assert_allclose(sheet_column(book, "Predicted"), each.predict(rows), rtol=1e-9, err_msg=str(each))
        assert sheet_column(book, "Range check") == [OUTSIDE if flag else INSIDE for flag in each.flags(rows)]
        defined += np.isfinite(each.predict(rows)).sum()
    assert defined > 350


def test_a_workbook_that_is_written_row_by_row_has_the_same_cells(random_cases, tmp_path, monkeypatch):
    def cells(name):
        each, rows = random_cases[0]
        to_excel(
            each, tmp_path / name, rows.assign(note=[*HOSTILE * len(rows)][: len(rows)]), np.arange(len(rows)) + 1.0
        )
        books = [openpyxl.load_workbook(tmp_path / name, data_only=stored) for stored in (False, True)]
        return [(list(sheet.values), str(sheet.merged_cells)) for book in books for sheet in book]

    in_memory = cells("short.xlsx")
    monkeypatch.setattr("symfrp.export.workbook._MOST_ROWS_IN_MEMORY", 0)
    assert cells("long.xlsx") == in_memory


def test_random_equations_compile(random_cases, pdflatex):
    body = "".join(to_latex(each, standalone=False) for each, _ in random_cases)
    assert "Output written" in pdflatex(as_document("Random equations", body))


@pytest.mark.slow
def test_spreadsheet_traps(recalculate, tmp_path):
    formulas = [
        "exp(-(x - 1)^2)",
        "-x^2",
        "2^x^2",
        "(2^x)^2",
        "cbrt(x)",
        "1/cbrt(x)",
        "x/(0.12290 - 0.12340)",
        "3e-8*x",
        "7",
    ]
    cases = [(equation(text, x=(-3, 3)), pd.DataFrame({"x": [-2.5, 1.5]})) for text in formulas]
    for (each, rows), book in zip(cases, recalculate(write_all(cases, tmp_path)), strict=True):
        assert sheet_column(book, "Predicted") == pytest.approx(each.predict(rows), rel=1e-12)
        assert python_module(each)["predict"](rows) == pytest.approx(each.predict(rows), rel=1e-15)


@pytest.fixture
def clause_book(tmp_path):
    rng, clause = np.random.default_rng(0), Equation.load(STORED)
    rows = pd.DataFrame([BEAM] * 12).assign(
        **{"d (mm)": rng.uniform(150, 1100, 12), "surface": ["ribbed", "sanded"] * 6}
    )
    rows["V (kN)"] = clause.predict(rows) * rng.lognormal(0, 0.2, 12)
    to_excel(clause, tmp_path / "clause.xlsx", data=rows)
    return clause, rows, tmp_path / "clause.xlsx"


def calculator_row(book, symbol):
    """The last row of the calculator for a symbol."""
    return [row for row in book["Calculator"].iter_rows() if row[1].value == symbol][-1]


@pytest.mark.slow
def test_stored_values_are_those_of_a_recalculation(clause_book, recalculate):
    clause, rows, path = clause_book
    stored, (worked,) = openpyxl.load_workbook(path, data_only=True), recalculate([path])
    for sheet in stored:
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
            expected = cell.value if isinstance(cell.value, str) else pytest.approx(cell.value, rel=1e-9)
            assert worked[sheet.title][cell.coordinate].value == expected, cell
    statistics = dict(
        zip(sheet_column(worked, "On the rows of this sheet"), sheet_column(worked, "Value"), strict=True)
    )
    ratios = rows["V (kN)"] / clause.predict(rows)
    assert statistics["Log error"] == pytest.approx(np.sqrt(np.mean(np.log(ratios) ** 2)))
    assert statistics["CoV of test / predicted"] == pytest.approx(ratios.std() / ratios.mean())
    names = zipfile.ZipFile(path).namelist()
    assert "xl/charts/chart1.xml" in names and not any("vba" in name for name in names)


TYPED = [
    ("b", 321, {"b (mm)": 321}, INSIDE),
    ("surface", "sanded", {"surface": "sanded"}, INSIDE),
    ("b", 601, {"b (mm)": 601}, OUTSIDE),
    ("a_d", 2, {"a/d": 2}, OUTSIDE),
    ("b", None, None, OUTSIDE),
    ("surface", "rib*", None, OUTSIDE),
]


@pytest.mark.slow
def test_the_calculator_follows_what_is_typed(clause_book, recalculate):
    (clause, rows, path), to_type = clause_book, iter(TYPED)

    def type_in(book):
        symbol, value, *_ = next(to_type)
        calculator_row(book, symbol)[2].value = value

    for (*typed, change, flag), book in zip(TYPED, recalculate([path] * len(TYPED), type_in), strict=True):
        expected = "#N/A" if change is None else pytest.approx(clause.predict({**rows.iloc[0], **change})[0])
        assert (book["Calculator"]["C4"].value, book["Calculator"]["G4"].value) == (expected, flag), typed


@pytest.mark.slow
def test_the_data_sheet_follows_the_safety_factor(clause_book, recalculate):
    clause, rows, path = clause_book
    (book,) = recalculate([path], lambda book: setattr(calculator_row(book, "phi")[2], "value", 1))
    assert sheet_column(book, "Predicted") == pytest.approx(clause.with_parameters(phi=1).predict(rows))


@pytest.mark.parametrize("kind", ["mean", "nominal", "characteristic", "design"])
def test_every_export_states_the_kind(kind, tmp_path):
    each, statement = equation("2*x", kind=kind, x=(0, 1)), f"This is a {kind} equation."
    to_excel(each, tmp_path / "kind.xlsx")
    assert statement in openpyxl.load_workbook(tmp_path / "kind.xlsx")["Calculator"]["A2"].value
    assert statement in to_latex(each) and statement in to_python(each)


@pytest.fixture
def hostile():
    numbers = [Variable(symbol=f"x{i}", header=text, unit=text, range=(1.0, 2.0)) for i, text in enumerate(HOSTILE)]
    category = Variable(symbol="table", header="=kind", levels=tuple(HOSTILE))
    lookup = Lookup(
        symbol="np", by="table", description=HOSTILE[0], table=tuple((t, i + 1.0) for i, t in enumerate(HOSTILE))
    )
    total = Step(symbol="power", formula=parse_formula(f"np * ({' + '.join(each.symbol for each in numbers)})^2"))
    text = "\n".join(HOSTILE)
    each = Equation(
        result=Quantity(symbol="power", header="+y", unit="=Data!A1"),
        variables=(*numbers, category),
        steps=(lookup, total),
        kind="mean",
        name=text,
        notes=(text, *HOSTILE),
    )
    rows = random_rows(np.random.default_rng(0), each, len(HOSTILE)).assign(**{"=kind": HOSTILE, "+y": 500.0})
    return each, rows


@pytest.mark.slow
def test_users_text_stays_text_in_the_workbook(hostile, recalculate, tmp_path):
    each, rows = hostile
    to_excel(each, tmp_path / "text.xlsx", data=rows)
    (book,) = recalculate([tmp_path / "text.xlsx"])
    assert [cell.value for cell in book["Data"][1]][: rows.shape[1]] == list(rows.columns)
    assert sheet_column(book, "=kind") == HOSTILE
    assert sheet_column(book, "Predicted") == pytest.approx(each.predict(rows))


def test_users_text_stays_text_in_python_latex_and_csv(hostile, pdflatex, tmp_path):
    each, rows = hostile
    module = python_module(each)
    assert module["predict"](rows) == pytest.approx(each.predict(rows)) and module["NAME"] == each.name
    assert r"\input" not in to_latex(each) and "Output written" in pdflatex(to_latex(each))
    rows = rows.assign(signed=-1.5, quoted="'=1")
    (tmp_path / "rows.csv").write_text(to_csv(rows), encoding="utf-8")
    raw = pd.read_csv(io.StringIO(to_csv(rows)))
    assert raw["'=kind"].tolist()[:2] == ["'=1+1", "'@x"] and raw["signed"][0] == -1.5
    pd.testing.assert_frame_equal(read_table(tmp_path / "rows.csv"), rows, check_exact=True)


def test_awkward_names_are_grouped_under_a_power(pdflatex):
    headers = {"a": "f'c (MPa)", "b": "a/d", "c": "rho_% (%)", "d": "lambda", "e": "Müller ő ß ǫ ж"}
    each = equation("a^2 * b^0.5 * c^3 * d^2 * e^2", **dict.fromkeys(headers, (1, 2)))
    each = replace(each, variables=tuple(replace(v, header=headers[v.symbol]) for v in each.variables))
    source = to_latex(each)
    assert r"\left(f'_{c}\right)^{2} \, \left(a/d\right)^{0.5}" in source
    assert "Output written" in pdflatex(source)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a - (b - c)", r"a - \left(b - c\right)"),
        ("a * (b + c)", r"a \, \left(b + c\right)"),
        ("a * -b", r"a \, \left(-b\right)"),
        ("(-2)^a", r"\left(-2\right)^{a}"),
        ("(a^b)^c", r"\left(a^{b}\right)^{c}"),
        ("2 * 3", r"2 \cdot 3"),
        ("2 * (1/3)", r"2 \cdot \frac{1}{3}"),
        ("3e-8^a", r"\left(3 \times 10^{-8}\right)^{a}"),
        ("(a/b)^(1/3)", r"\left(\frac{a}{b}\right)^{1/3}"),
    ],
)
def test_latex_keeps_the_meaning(text, latex):
    assert as_latex(parse_formula(text), {name: name for name in "abc"}) == latex


@pytest.mark.parametrize("sign", [" + ", " * "])
def test_a_long_equation_fits_on_the_page(pdflatex, sign):
    each = equation(sign.join(f"1.234 * (width + {i})^0.75" for i in range(12)), width=(1, 2))
    assert "Overfull" not in pdflatex(to_latex(each))


def test_the_python_module_needs_only_numpy(tmp_path):
    source = to_python(Equation.load(STORED), tmp_path / "clause.py")
    assert re.findall(r"^\s*(?:import|from) (\S+)", source, re.MULTILINE) == ["numpy"]
    script = f"import clause; print(clause.predict({BEAM})[0])"
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert float(printed.stdout) == Equation.load(STORED).predict(BEAM)[0]


def test_a_step_too_long_for_excel_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(InputError, match="too long for Excel"):
        to_excel(equation("sqrt(" * 70 + "x" + ")" * 70, x=(1, 2)), tmp_path / "deep.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_no_broken_line_reads_as_a_whole_formula():
    terms, names = [f"{n}.25 * a^{n}" for n in range(2, 12)], {"a": "a"}
    for text in (" - ".join(terms), " * ".join(terms), f"1 / ({' + '.join(terms)})", f"min({', '.join(terms)})"):
        *broken, _ = as_latex_lines(parse_formula(text), names, 30)
        assert broken and all(re.search(r"([-+]|\\times|\\div) \{\}$|,$", line) for line in broken), broken
    (fraction,) = as_latex_lines(parse_formula("1 / (1 + (0.55555 * a - 17.7777)^1.7)^0.6"), names, 20)
    assert fraction.startswith(r"\frac{1}")


def test_a_line_broken_inside_brackets_keeps_them():
    total = " + ".join(["1.2345678 * a"] * 8)
    text = " ".join(as_latex_lines(parse_formula(f"max(b, ({total}) / (b * ({total})))"), {"a": "a", "b": "b"}))
    plain = re.sub(
        r"\\Big[lr]|\{\}| |\\(?=max)", "", text.replace(r"\,", "*").replace(r"\times", "*").replace(r"\div", "/")
    )
    assert plain == f"max(b,({total})/(b*({total})))".replace(" ", "")


def test_a_long_table_can_be_thinned_and_the_sheet_says_so(tmp_path):
    clause, beams = Equation.load("csa-s806-12-shear"), 30
    table = pd.concat([example_inputs(clause, None)] * beams, ignore_index=True).assign(number=range(beams))
    to_excel(clause, tmp_path / "few.xlsx", data=table, most_rows=4)
    sheet = pd.read_excel(tmp_path / "few.xlsx", "Data", engine="openpyxl")
    assert list(sheet["number"]) == [0, 10, 19, 29] and sheet.columns[-1].startswith("These are 4 of the 30 tests")
