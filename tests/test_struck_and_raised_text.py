"""Text that is struck through, raised or lowered is read as the workbook's owner sees it. The tests are simulated."""

import subprocess
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter
from support.builders import code_beams
from support.machine import program
from support.projects import decide, remedies, review

from symfrp import Equation, InputError, read_table
from symfrp.columns import split_header, unit_of
from symfrp.projects.cleaning import decisions
from symfrp.projects.creating import project_from_table
from symfrp.projects.workspace import Workspace
from symfrp.units import conversion

BEAMS = code_beams()
POWER_LAW = ("--target", "V", "--method", "power-law", "--out", "out")


def write_book(path, rows):
    """Write a workbook. A cell is a value, or a list of values with their font names."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        settings = {"STRUCK": {"font_strikeout": True}, "UP": {"font_script": 1}, "DOWN": {"font_script": 2}}
        fonts = {name: book.add_format(each) for name, each in settings.items()}
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if not isinstance(cell, list):
                    sheet.write(row, column, cell)
                elif len(cell) == 2:
                    sheet.write(row, column, cell[1], fonts[cell[0]])
                else:
                    sheet.write_rich_string(row, column, *(fonts.get(part, part) for part in cell))
    return path


def struck(cells):
    return [["STRUCK", cell] for cell in cells]


@pytest.mark.parametrize("suffix", ["xlsx", *(pytest.param(each, marks=pytest.mark.slow) for each in ("xls", "ods"))])
def test_each_format_shows_struck_and_raised_text(symfrp, tmp_path, suffix):
    header = [["f", "DOWN", "c", " (MPa)"], ["A (mm", "UP", "2", ")"], ["V (10", "UP", "3", " N)"], ["STRUCK", "old"]]
    rows = [
        header,
        [30, ["2×10", "UP", "3"], ["39", "UP", "1"], 1.5],
        struck([31, 110, 40, 2.5]),
        [32, 120, ["STRUCK", "14", " 41"], ["STRUCK", 3.5]],
        [33, ["STRUCK", 130], 42, 4.5],
        [["34.5", "UP", "a,b"], 140, ["43", "DOWN", "2"], 5.5],
    ]
    file = write_book(tmp_path / "book.xlsx", rows)
    if suffix != "xlsx":
        office = [
            program("soffice", "libreoffice-calc-nogui"),
            f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        ]
        subprocess.run([*office, "--headless", "--convert-to", suffix, "--outdir", tmp_path, file], check=True)
        file = file.with_suffix(f".{suffix}")

    with pytest.raises(InputError, match=r"strikes through all or part of 2 rows \(row 3, 5\)"):
        read_table(file)
    assert read_table(file, hidden="keep")["V (10³ N)"].tolist() == [39, 40, 41, 42, 43]
    kept = read_table(file, hidden="drop").drop(columns="old").to_dict("list")
    assert kept == {"fc (MPa)": [30, 32, 34.5], "A (mm2)": [2000, 120, 140], "V (10³ N)": [39, 41, 43]}
    said = symfrp("describe", file, "--hidden", "keep").out
    phrases = ('"old" is not an input', "is not read: row 4", "footnote: row 2, 6", '"V (10³ N)" is read in kN')
    assert [phrase for phrase in phrases if phrase not in said] == []


def test_struck_rows_are_refused_until_they_are_dropped_or_kept(symfrp, save, tmp_path):
    rows = BEAMS.to_numpy().tolist()
    wrong = [struck([*row[:-1], row[-1] / 2]) for row in rows[:3]]
    file = write_book("book.xlsx", [list(BEAMS), *wrong, *rows])
    assert symfrp("derive", file, *POWER_LAW).refused("3 rows (row 2-4)", "--hidden drop")
    assert symfrp("predict", "aci-440-1r-15-shear", file).refused("3 rows (row 2-4)")
    assert not (tmp_path / "out").exists()
    assert "3 rows struck through" in symfrp("derive", file, *POWER_LAW, "--hidden", "drop").out
    symfrp("derive", save(BEAMS), *POWER_LAW[:-1], "clean")
    expected = Equation.load("clean/equation.toml").predict(BEAMS)
    assert Equation.load("out/equation.toml").predict(BEAMS) == pytest.approx(expected)

    project = project_from_table(Workspace(tmp_path), "book.xlsx", Path(file).read_bytes())
    decide(project, decisions.set_role, review(project).columns[-1], "result")
    assert list(remedies(project)) == ["Leave them out", "Use them"]
    project.clean(*remedies(project)["Leave them out"])
    assert len(project.view().review.tests.rows) == len(BEAMS)


def test_a_column_of_struck_cells_drops_no_rows(symfrp, tmp_path):
    rows = [[10 + row, ["STRUCK", 7.5 * row], 3 * row**2 + 1] for row in range(5)]
    file = write_book(tmp_path / "book.xlsx", [["b (mm)", "d (mm)", "V (kN)"], *rows])
    assert len(read_table(file)) == 5 and '"d (mm)" is not an input' in symfrp("describe", file).out


def test_superscripts_in_a_csv_file(symfrp, save):
    table = read_table(save(pd.DataFrame({"bar": ["G¹", "G", "B"], "I (×10⁶ mm⁴)": ["39¹", "1.5×10⁻²", "41ᵃ"]})))
    assert table.to_dict("list") == {"bar": ["G¹", "G", "B"], "I (×10⁶ mm⁴)": [39, 0.015, 41]}
    assert conversion(unit_of(table, "I (×10⁶ mm⁴)"), "mm^4").factor == 1e6
    beam = BEAMS[:1].astype(object).assign(**{"d (mm)": "10³"})
    assert symfrp("predict", "aci-440-1r-15-shear", save(beam)).refused("row 2", "power of ten")
    assert split_header("V (kN)¹") == split_header("V (kN)*") == ("V", "kN")


def test_a_workbook_whose_archive_is_inconsistent_says_to_save_it_again(symfrp, tmp_path):
    file = write_book(tmp_path / "book.xlsx", [list(BEAMS), *BEAMS.to_numpy().tolist()])
    content = bytearray(file.read_bytes())
    with zipfile.ZipFile(file) as archive:
        content[archive.getinfo("xl/workbook.xml").header_offset + 10] ^= 1  # the time in the entry's own header
    file.write_bytes(content)
    assert symfrp("describe", file).refused("save it again")
