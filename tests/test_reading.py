import pandas as pd
import pytest
from support.builders import simulated_beams

from symfrp import InputError, read_table
from symfrp.columns import split_header
from symfrp.data import select

BEAMS = simulated_beams(30).round(6)


def test_csv_and_xlsx_give_the_same_table(tmp_path):
    BEAMS.to_csv(tmp_path / "plain.csv", index=False)
    BEAMS.to_csv(tmp_path / "excel.csv", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    BEAMS.to_excel(tmp_path / "book.xlsx", index=False, startrow=2, startcol=1)
    for file in tmp_path.iterdir():
        pd.testing.assert_frame_equal(read_table(file), BEAMS, check_exact=True)


def test_xls_is_read(shared):
    table = read_table(shared / "originals" / "concrete_strength.xls")
    assert table.shape == (1030, 9) and table.iloc[0, -1] == pytest.approx(79.986, abs=1e-3)


def test_a_sheet_is_never_guessed(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as writer:
        BEAMS[:3].to_excel(writer, sheet_name="Old", index=False)
        BEAMS.to_excel(writer, sheet_name="Tests", index=False)
    assert len(read_table(path, sheet="Tests")) == len(read_table(path, sheet=1)) == 30
    with pytest.raises(InputError, match='several sheets: "Old", "Tests"'):
        read_table(path)
    with pytest.raises(InputError, match='Did you mean "Tests"'):
        read_table(path, sheet="test")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "holds no table"),
        ("a.csv", b"x,y\n", "holds no table"),
        ("a.csv", b"1,2\n3,4\n5,6\n", "reads as a header"),
        ("a.csv", b"x;y\n1,234;2\n5,678;3\n", "`decimal=`"),
        ("a.csv", b"x," * 600 + b"y\n", "limits are"),
        ("a.csv", b"x,y\n1,2\n3,4\n1,2,3\n", "Row 4 .* has 3 cells"),
        ("a.csv", b'x,y\n1,"2\n', "not CSV"),
        ("a.csv", b"x,y\n1,2\0\n", "is not"),
        ("a.xlsx", b"x,y\n1,2\n", "cannot be opened as a workbook"),
    ],
)
def test_an_unreadable_file_gets_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        ("fc (MPa)", ("fc", "MPa")),
        ("Vexp(KN)", ("Vexp", "KN")),
        ("d [mm]", ("d", "mm")),
        ("a/d (-)", ("a/d", "-")),
        ("k (W/(m K))", ("k", "W/(m K)")),
        ("(a/d)", ("(a/d)", "")),
    ],
)
def test_units_come_from_headers(header, parts):
    assert split_header(header) == parts


def test_bookkeeping_columns_are_not_inputs():
    extras = {
        "Fold": 1,
        "No.": 7,
        "Unnamed: 0": 7,
        "seq": range(30, 0, -1),
        "Year": 2001,
        "label": [f"B{i}" for i in range(30)],
    }
    tests = select(BEAMS.assign(**extras), "V (kN)")
    assert list(tests.inputs) == ["b (mm)", "d (mm)", "f'c (MPa)", "surface"]
    assert (tests.group, tests.group_was_found, set(tests.left_out)) == ("study", True, set(extras) - {"Fold"})
    assert list(select(BEAMS.assign(**extras), "V (kN)", inputs=["Year"]).inputs) == ["Year"]


def test_two_possible_study_columns_need_a_choice():
    with pytest.raises(InputError, match="Choose one with `group=`"):
        select(BEAMS.assign(Reference=BEAMS["study"]), "V (kN)")
    assert "Reference" in select(BEAMS.assign(Reference=BEAMS["study"]), "V (kN)", group="study").left_out


@pytest.mark.parametrize("spelling", ["{},5", "1,{}00", "{} mm", "{}%"])
def test_numbers_spelled_another_way_never_become_a_category(spelling):
    table = BEAMS.assign(cover=[spelling.format(i % 3 + 1) for i in range(30)])
    with pytest.raises(InputError, match=r'"cover" should hold finite numbers.*`categorical='):
        select(table, "V (kN)")
    assert select(table, "V (kN)", categorical=["cover"]).inputs["cover"].nunique() == 3


def test_losing_many_rows_stops_and_names_the_column():
    with pytest.raises(InputError, match=r'over a fifth.*"d \(mm\)" \(10 rows\)'):
        select(BEAMS.assign(**{"d (mm)": BEAMS["d (mm)"].mask(BEAMS.index < 10)}), "V (kN)", inputs=["d (mm)"])


@pytest.mark.parametrize("rows", [2, 50, 2000])
@pytest.mark.parametrize(
    ("encoding", "headers"),
    [
        ("utf-8", ["ρf (%)", "ε (µε)", "T (°C)", "强度 (MPa)", "Прочность"]),
        ("cp1252", ["T (°C)", "Af (mm²)", "Ø (mm)", "Prüfkörper", "Résistance", "e (µm)"]),
        ("gb18030", ["强度 (MPa)"]),
    ],
)
def test_a_lone_special_character_survives(tmp_path, encoding, headers, rows):
    for header in headers:
        (file := tmp_path / "tests.csv").write_text(f"b (mm),{header},V (kN)\n" + "200,3.5,50\n" * rows, encoding)
        assert list(read_table(file)) == ["b (mm)", header, "V (kN)"]
