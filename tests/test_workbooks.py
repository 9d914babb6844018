"""A file is read as its owner sees it: formats, errors, hidden cells, blocks and headers."""

import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from support.builders import code_beams
from support.machine import program

from symfrp import Equation, InputError, read_table
from symfrp.columns import FaultyCell, split_header

BEAMS, ACI = code_beams(), "aci-440-1r-15-shear"
HEAD = "b (mm),d (mm),a/d,fc (MPa),rho (%),Ef (GPa)"
BEAM = dict(zip(HEAD.split(","), [200, 400, 3, 40, 1, 60], strict=True))
ITS_SHEAR = 36783.25
POWER_LAW = ("--target", "V (kN)", "--method", "power-law", "--out", "out", "--force")
AGEING = ("--time", "t (day)", "--temperature", "T (°C)", "--life", 5, "--out", "out", "--force")


@pytest.fixture
def text(save):
    def write(*lines):
        with open("typed.csv", "w", encoding="utf-8") as stream:  # noqa: PTH123
            stream.write("\n".join(lines))
        return "typed.csv"

    return write


@pytest.fixture
def workbook(save):
    def write(table, edit=lambda sheet: None):
        pd.DataFrame([table] if isinstance(table, dict) else table).to_excel("book.xlsx", index=False)
        book = openpyxl.load_workbook("book.xlsx")
        edit(book.active)
        book.save("book.xlsx")
        return "book.xlsx"

    return write


def ageing(result="retention (%)", unaged=None):
    """Simulate ageing tests. With `unaged`, the results are on that scale and there are rows at time zero."""
    heat, days = np.repeat([20, 40, 60], 8), np.tile(np.repeat([30, 60, 120, 240], 2), 3)
    kept = np.exp(-days / 9000 * np.exp(7000 * (1 / 293.15 - 1 / (heat + 273.15)))) + np.random.default_rng(0).normal(
        0, 0.005, 24
    )
    table = pd.DataFrame({"T (°C)": heat, "t (day)": days, result: (unaged or 100) * kept})
    return pd.concat([pd.DataFrame([[20, 0, unaged]] * 2, columns=table.columns), table]) if unaged else table


def predicted(outcome):
    return outcome.table["predicted"].tolist()


def test_a_stray_decimal_mark_is_refused_by_its_row(symfrp, text):
    rows = [f'200,400,3,40,"{rho}",60' for rho in ("1.1", "1,125", "0.85")]
    assert symfrp("predict", ACI, text(HEAD, *rows)).refused('row 3 holds "1,125"')
    european = [row.replace(",", ";") for row in (HEAD, "200,400,3,40,@,60", "200,400,3,40,1.125,60")]
    assert symfrp("predict", ACI, text(*(row.replace("@", "1,1") for row in european))).refused('row 3 holds "1.125"')
    assert symfrp("predict", ACI, text(HEAD, rows[0], '200,400,3,40,"1,1",60', rows[2])).refused('row 3 holds "1,1"')


def percent_format(sheet):
    for (cell,) in sheet["E2" : f"E{sheet.max_row}"]:
        cell.value, cell.number_format = cell.value / 100, "0.0%"


@pytest.mark.parametrize("header", ["rho (%)", "rho", "rho (-)", "rho %"])
def test_per_cent_cells_are_read_as_they_are_shown(symfrp, workbook, text, header):
    file = workbook({header if key == "rho (%)" else key: value for key, value in BEAM.items()}, percent_format)
    for options in ((), ("--unit", f"{header}=%"), ("--unit", f"{header}=fraction")):
        assert predicted(symfrp("predict", ACI, file, *options, "--map", f"rho={header}")) == pytest.approx([ITS_SHEAR])
    typed = text(HEAD.replace("rho (%)", header), "200,400,3,40,1.0%,60", "200,400,3,40,1,60")
    assert predicted(symfrp("predict", ACI, typed, "--map", f"rho={header}")) == pytest.approx([ITS_SHEAR] * 2)


def test_only_a_format_that_scales_changes_the_number(workbook):
    formats = {"A2": '0.0"%"', "B2": "#,##0,", "C2": r"0\%", "D2": "#,##0.00"}

    def edit(sheet):
        for place, code in formats.items():
            sheet[place].number_format = code

    assert read_table(workbook(dict.fromkeys("wxyz", 1500), edit)).iloc[0].tolist() == [1500, 1.5, 1500, 1500]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_each_kind_of_workbook_shows_its_formats_errors_and_hidden_cells(workbook, tmp_path, suffix):
    def edit(sheet):
        percent_format(sheet)
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["C"].hidden = True
        sheet["F4"], sheet["F5"], sheet["A2"] = "=1/0", '=IF(1>0,"",1)', "=100+100"
        sheet.merge_cells("B4:B5")

    command = [
        program("soffice", "libreoffice-calc-nogui"),
        f"-env:UserInstallation={(tmp_path / 'p').as_uri()}",
        "--headless",
    ]
    file = workbook(pd.DataFrame([BEAM] * 4), edit)
    subprocess.run([*command, "--convert-to", suffix, "--outdir", "saved", file], check=True, capture_output=True)
    with pytest.raises(InputError, match=r"hides 1 row \(row 3\)"):
        read_table(f"saved/book.{suffix}")
    table = read_table(f"saved/book.{suffix}", hidden="drop")
    assert table["rho (%)"].tolist() == [1, 1, 1] and table["b (mm)"].tolist() == [200] * 3
    assert isinstance(table["Ef (GPa)"].iloc[1], FaultyCell) and pd.isna(table["Ef (GPa)"].iloc[2])
    assert table.attrs["history"].hidden_columns == ("a/d",)
    assert table["d (mm)"].tolist() == [BEAM["d (mm)"]] * 3


@pytest.mark.slow
@pytest.mark.parametrize("content", ["#DIV/0!", "=B6/2", "#N/A"])
def test_an_error_or_an_unsaved_formula_is_not_read_as_a_destroyed_specimen(symfrp, workbook, content):
    def edit(sheet):
        sheet["C6"] = sheet["C8"] = content

    file = workbook(ageing(), edit)
    named = ["row 6, 8"] if content == "#N/A" else [f'row 6 holds "{content}", row 8 holds']
    assert symfrp("durability", file, "--target", "retention (%)", *AGEING).refused(content, *named)
    assert symfrp("durability", file, "--target", "retention (%)", *AGEING, "--exclude-rows", "6,8").status == 0
    if content != "#N/A":
        assert symfrp("derive", file, *POWER_LAW[2:], "--target", "retention (%)").refused(*named)
        assert named[0] in symfrp("describe", file).out


def test_formulas_that_a_program_stored_as_zero_are_unsaved(save):
    with xlsxwriter.Workbook("zeros.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("x", "y"), (1, "=2*A2"), (2, "=2*A3")]):
            sheet.write_row(row, 0, cells)
    assert [cell.cause.startswith("a formula with no saved result") for cell in read_table("zeros.xlsx")["y"]] == [
        True
    ] * 2


@pytest.mark.slow
def test_any_result_is_divided_by_its_unaged_mean(symfrp, save):
    def lowest(table):
        done = symfrp("durability", save(table), "--target", table.columns[-1], *AGEING)
        assert done.status == 0, done.err
        return read_table("out/durability.xlsx", "Factors")["factor"][0]

    assert [lowest(ageing("fu/fu_rated (%)", 96)), lowest(ageing("strain (%)", 2))] == pytest.approx(
        [lowest(ageing())] * 2, 1e-3
    )
    no_unaged = save(ageing("strain (%)", 2)[2:])
    assert symfrp("durability", no_unaged, "--target", "strain (%)", *AGEING).refused("no unaged result")


def test_hidden_rows_need_the_users_decision(symfrp, workbook):
    def hide(sheet):
        for row in range(2, 8):
            sheet.row_dimensions[row].hidden = True

    file = workbook(BEAMS, hide)
    for command in (
        ("derive", file, *POWER_LAW),
        ("predict", ACI, file),
        ("calibrate", ACI, file, *POWER_LAW[:2], "--out", "c"),
    ):
        assert symfrp(*command).refused("hides 6 rows (row 2-7)", "--hidden drop", "--hidden keep")
    assert "hides 6 rows" in symfrp("describe", file).out
    for options, count in ((("--hidden", "drop"), 54), (("--exclude-rows", "2-7"), 54), (("--hidden", "keep"), 60)):
        assert f"Read {count} tests" in symfrp("derive", file, *POWER_LAW, *options).out


def test_a_hidden_sheet_is_ignored(symfrp, workbook):
    def add_hidden(sheet):
        sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"

    assert predicted(symfrp("predict", ACI, workbook(BEAM, add_hidden))) == pytest.approx([ITS_SHEAR])


@pytest.mark.slow
@pytest.mark.parametrize("mark", ["NA", "n/a", "-"])
def test_na_among_words_is_a_level(symfrp, save, mark):
    done = symfrp("derive", save(BEAMS.assign(coating=["None", mark, "sand", "wrap"] * 15)), *POWER_LAW)
    assert "Read 60 tests" in done.out and "a level of its own" in done.out
    assert set(Equation.load("out/equation.toml").variables[-1].levels) == {"None", mark, "sand", "wrap"}


def test_each_block_is_read_by_its_own_header(symfrp, text):
    first = (HEAD, "200,400,3,40,1,60", "200,400,3,40,1,60", "")
    swapped = "d (mm),b (mm),a/d,fc (psi),rho (%),Ef (GPa)", "400,200,3,5801.5,1,60"
    two_rows = "b,d,a/d,fc,rho,Ef", "cm,cm,-,MPa,%,GPa", "20,40,3,40,1,60"
    done = symfrp("predict", ACI, text(*first, *swapped, *two_rows))
    assert predicted(done) == pytest.approx([ITS_SHEAR] * 4, rel=1e-5) and done.table["b (mm)"].tolist() == [200] * 4
    for changed in (HEAD.replace("fc (MPa)", "fcu (MPa)"), HEAD.replace("(MPa)", "(kN)")):
        assert symfrp("predict", ACI, text(*first, changed, "200,400,3,40,1,60")).refused("Row 5", "a second header")


@pytest.mark.parametrize("repeats_header", [True, False])
def test_labelled_blocks_are_studies(symfrp, text, repeats_header):
    head, lines = ",".join(BEAMS.columns[1:]), []
    for name, rows in BEAMS.groupby("study", sort=False):
        lines += [
            f"{name} tests",
            *[head] * repeats_header,
            *rows.iloc[:, 1:].to_csv(index=False, header=False).split(),
        ]
    assert (
        "Read 60 tests from 12 studies"
        in symfrp("derive", text(*[head] * (not repeats_header), *lines), *POWER_LAW).out
    )


def test_a_repeated_header_matters_only_when_its_column_is_needed(symfrp, text):
    assert predicted(
        symfrp("predict", ACI, text(f"{HEAD},Note,Note,", "200,400,3,40,1,60,cast,dry,#REF!"))
    ) == pytest.approx([ITS_SHEAR])
    twice = text(f"{HEAD},d (mm)", "200,300,3,40,1,60,400")
    assert symfrp("predict", ACI, twice).refused('"d 1 (mm)", "d 2 (mm)" could each be d')
    assert predicted(symfrp("predict", ACI, twice, "--map", "d=d 2 (mm)")) == pytest.approx([ITS_SHEAR])
    assert symfrp("describe", twice, "--target", "d (mm)").refused('More than one column is headed "d (mm)"')


@pytest.mark.parametrize(
    ("rows", "headers"),
    [
        (["Source,Geometry,Geometry,Result", "study,b (mm),a/d,V (kN)"], ["study", "b (mm)", "a/d", "V (kN)"]),
        (["study,Section,,V", ",(mm),(mm),(kN)"], ["study", "Section 1 (mm)", "Section 2 (mm)", "V (kN)"]),
        (
            ["study,Section,Section,V", "name,(mm),(mm),load"],
            ["study (name)", "Section 1 (mm)", "Section 2 (mm)", "V (load)"],
        ),
        (["study,Top,Bottom,V (kN)", ",d (mm),d (mm),"], ["study", "Top d (mm)", "Bottom d (mm)", "V (kN)"]),
        (["study,Geometry,,Result", ",b,d,V", ",mm,mm,kN"], ["study", "b (mm)", "d (mm)", "V (kN)"]),
    ],
)
def test_headers_of_several_rows(text, rows, headers):
    assert list(read_table(text(*rows, "A,1,2,3", "B,4,5,6", "C,7,8,9"))) == headers


def test_specimens_called_min_and_max_are_kept_and_statistics_are_named(symfrp, text):
    rows = [
        f"{name},200,{d},3,40,{rho},60"
        for name, d, rho in (("ref", 400, 1), ("min", 400, 0.5), ("max", 400, 2), ("SD", 300, 1))
    ]
    assert len(predicted(symfrp("predict", ACI, text(f"specimen,{HEAD}", *rows)))) == 4
    many = [f"B{n},200,{300 + 10 * n},3,40,{1 + n / 10},60" for n in range(9)]
    assert len(predicted(symfrp("predict", ACI, text(f"specimen,{HEAD}", *many, rows[2])))) == 10
    done = symfrp("predict", ACI, text(f"specimen,{HEAD}", *many, "max,200,380,3,40,1.8,60"))
    assert len(predicted(done)) == 9 and "holding a summary: row 11" in done.err


def test_brackets_after_an_operator_belong_to_the_name(symfrp, save):
    for name in ("P/(Ag fc)", "M / (V lw)", "sqrt(fc)", "ln(V)"):
        assert split_header(name) == (name, "")
    assert split_header("P/(Ag fc) (%)") == ("P/(Ag fc)", "%")
    walls = BEAMS.rename(columns={"a/d": "M/(V lw)", "rho (%)": "P/(Ag fc)"})
    assert "P_Ag_fc^" in symfrp("derive", save(walls), *POWER_LAW).out
    assert symfrp("export", "out/equation.toml", "--units", "us", "--out", "us.toml").status == 0
