import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.builders import shape_table, simulated_beams

from symfrp import InputError, read_table
from symfrp.assess import cross_predict
from symfrp.columns import row_labels
from symfrp.data import select
from symfrp.regression import PowerLawRegressor

CLEAN = simulated_beams(36).sort_values("study", kind="stable").reset_index(drop=True).round(2)
CLEAN["study"] = CLEAN["study"].str.replace("lab", "Müller")
CLEAN.loc[3, "d (mm)"], CLEAN.loc[5, "V (kN)"] = np.nan, 1234.5
LINES = CLEAN.to_csv(index=False).splitlines()
HEAD, BODY = LINES[0], LINES[1:]


def text(*lines):
    return "\n".join(lines).encode()


def european(**options):
    return CLEAN.to_csv(index=False, decimal=",", **{"sep": ";", **options})


TWINS = {
    "semicolons and decimal commas": european().encode("cp1252"),
    "with thousands marks": european().replace("1234,5", "1.234,5").encode(),
    "with thin spaces": european().replace("1234,5", "1\u202f234,5").encode(),
    "quoted decimal commas": european(sep=",").encode(),
    "a sep line": f"sep=;\n{european()}".encode(),
    "tabs in UTF-16": CLEAN.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "thousands commas": text(*LINES).replace(b"1234.5", b'"1,234.5"'),
    "titles": text("Beams without stirrups", "Compiled by:,A. N. Other", "", *LINES),
    "a units row": text("study,b,d,f'c,surface,V", ",mm,(mm),[MPa],,kN", *BODY),
    "two header rows": text(",Geometry,,Materials,,Result", *LINES),
    "empty rows and columns": text(*(f",{line}," for line in (HEAD, ",,,,,", *BODY[:9], ",,,,,", *BODY[9:]))),
    "a study named once": text(HEAD, *(line if i % 3 == 0 else line[line.index(",") :] for i, line in enumerate(BODY))),
    "a summary block": text(
        f"{HEAD},,,b (mm)", *(f"{line},,{'min,100' if i < 2 else ','}" for i, line in enumerate(BODY))
    ),
    "summary rows and a note": text(*LINES, "Mean,300,500,50,,200", "SD,1,1,1,,1", "* estimated"),
    "an unlabelled total": text(*LINES, f",{CLEAN['b (mm)'].sum()},,,,{CLEAN['V (kN)'].sum()}"),
    "full-width letters and a full stop": text(HEAD, *BODY[:-1], BODY[-1].replace("ed,", "ｅd.,")),
    "the header again": text(*LINES[:10], HEAD, *LINES[10:]),
    "stray spaces and case": text(
        HEAD.replace(",", " ,  "), BODY[0].replace("ribbed", " RIBBED").replace("sanded", "Sanded "), *BODY[1:]
    ),
    **{f"{mark} for missing": CLEAN.to_csv(index=False, na_rep=mark).encode() for mark in ("-", "NA", "n/a")},
}


@pytest.mark.parametrize("name", TWINS)
def test_an_untidy_file_reads_as_its_clean_version(tmp_path, name):
    (tmp_path / "tests.csv").write_bytes(TWINS[name])
    pd.testing.assert_frame_equal(read_table(tmp_path / "tests.csv").reset_index(drop=True), CLEAN, check_exact=True)


def test_merged_cells_and_a_title_in_a_workbook(tmp_path):
    CLEAN.to_excel(path := tmp_path / "tests.xlsx", index=False, startrow=2)
    book = openpyxl.load_workbook(path)
    book.active["A1"] = "Beams"
    for span in ("A1:F1", *(f"A{row}:A{row + 2}" for row in range(4, 40, 3))):
        book.active.merge_cells(span)
    book.save(path)
    pd.testing.assert_frame_equal(read_table(path), CLEAN)
    assert row_labels(read_table(path))[0] == 4


def test_doubtful_numbers_are_never_guessed(tmp_path):
    (path := tmp_path / "tests.csv").write_text("x;y\n1,234;2\n5,678;3\n")
    assert [read_table(path, decimal=mark)["x"][0] for mark in ",."] == [1.234, 1234]
    path.write_text("x;y\n1.200;2\n5.600;3\n")
    with pytest.raises(InputError, match="`decimal=`"):
        read_table(path)
    path.write_text("x;y\n" + "1,5;2,5\n" * 20 + "3.2;1,5\n")
    with pytest.raises(InputError, match=r"row 22 holds \"3\.2"):
        select(read_table(path), "y")


def test_a_cell_far_outside_the_table_is_refused_before_it_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="the limits are"):
        read_table(tmp_path / "far.xlsx")


@pytest.mark.parametrize(
    ("file", "sheet", "target", "tests", "studies", "left_out"),
    [
        ("frp_beam_shear.xls", None, "Vexp(KN)", 635, 83, {"column 1", "Year", "Deflection"}),
        ("frp_bar_bond.xlsx", "FRP_SWSSC", "Bond strength (MPa)", 288, 15, set()),
        ("frp_bar_bond.xlsx", "FRP_UHPC_Pullout", "Bond strength (MPa)", 290, 13, {"Failure mode"}),
        ("slab_punching.xlsx", None, "V_test", 336, 55, {"Nr", "Bez Vers.Ber", "c2", "dg", "Esm"}),
        ("concrete_strength.xls", None, "Concrete compressive strength(MPa, megapascals)", 1005, 0, set()),
    ],
)
def test_the_original_files_are_read_without_editing(shared, file, sheet, target, tests, studies, left_out):
    found = select(read_table(shared / "originals" / file, sheet), target)
    assert (len(found.target), len(set(found.studies)) if found.group else 0, set(found.left_out)) == (
        tests,
        studies,
        left_out,
    )
    assert sheet is None or any('"Bar surface treatment" holds codes' in note for note in found.notes)


def test_sparse_columns_that_are_asked_for_stop_the_run(symfrp, shared, tmp_path):
    inputs = [each for name in ("d", "c2", "dg", "Esm") for each in ("--inputs", name)]
    done = symfrp(
        "derive", shared / "originals" / "slab_punching.xlsx", "--target", "v_TEST", *inputs, "--out", tmp_path
    )
    assert done.refused("1 of 336", '"c2" (322 rows)')


def test_where_and_define():
    table = shape_table(
        CLEAN, ["b/d = b / d", "v (MPa) = 1000 * V / (b * d)"], ["b/d >= 0.5 and fc < 70", "surface == Ribbed"]
    )
    expected = CLEAN[
        (CLEAN["b (mm)"] / CLEAN["d (mm)"] >= 0.5) & (CLEAN["f'c (MPa)"] < 70) & (CLEAN["surface"] == "ribbed")
    ]
    assert table.index.equals(expected.index) and table["b/d"].equals(expected["b (mm)"] / expected["d (mm)"])
    stress = shape_table(CLEAN, ["v = V / b"]).assign(**{"V (N)": CLEAN["V (kN)"] * 1000})
    assert set(select(stress, "V (kN)").left_out) == {"v", "V (N)"}
    with pytest.raises(InputError, match="reveals the result"):
        select(stress, "v")


@pytest.mark.parametrize(
    ("define", "where", "message"),
    [
        (["x = __import__('os')"], [], "Cannot read the formula"),
        (["b / d"], [], "needs a new header"),
        ([], ["dd > 1"], 'Did you mean "d"'),
        ([], ["d > 1e9"], "No row meets"),
        ([], ["surface != ribed"], 'Did you mean "ribbed"'),
    ],
)
def test_bad_formulas_are_named(define, where, message):
    with pytest.raises(InputError, match=message):
        shape_table(CLEAN, define, where)


@pytest.mark.parametrize("impute", ["mean", "surface"])
def test_imputation_uses_the_training_rows_alone(impute):
    tests, train = select(CLEAN, "V (kN)", impute=impute), CLEAN.index >= 12
    donors = train & ((CLEAN["surface"] == CLEAN["surface"][3]) | (impute == "mean"))
    assert len(tests.target) == 36 and tests.imputer.fill(tests.unfilled, train)["d (mm)"][3] == pytest.approx(
        CLEAN["d (mm)"][donors].mean()
    )
    changed = tests.unfilled.assign(**{"d (mm)": tests.unfilled["d (mm)"].mask(CLEAN.index == 4, 5000)})
    before, after = (
        cross_predict(PowerLawRegressor(), X, tests.target, train * 1, imputer=tests.imputer)
        for X in (tests.unfilled, changed)
    )
    assert before.predicted[3] == after.predicted[3]


@pytest.mark.slow
def test_describe_finds_what_would_spoil_a_study(symfrp, tmp_path):
    table = simulated_beams().assign(
        **{"load (kN)": lambda t: 1.1 * t["V (kN)"], "Ef (GPa)": np.linspace(40, 60, 120).round(1)}
    )
    table.loc[[7, 8], "Ef (GPa)"] *= 1000
    table = pd.concat([table, table[:1].assign(study="copyist")])
    table.to_csv(tmp_path / "a.csv", index=False)
    done = symfrp("describe", tmp_path / "a.csv", "--target", "V (kN)", "--out", tmp_path)
    for phrase in ('"Ef (GPa)" may be in mixed units: row 9-10', '"load (kN)" restates the target', '"copyist" and'):
        assert phrase in done.out
    assert read_table(tmp_path / "statistics.csv").set_index("column")["mean"]["b (mm)"] == pytest.approx(
        table["b (mm)"][:120].mean()
    )
    assert len(list((tmp_path / "figures").iterdir())) == 4

    table = simulated_beams()
    table.loc[table["study"] == "lab 3", "V (kN)"] *= 3
    table.to_csv(tmp_path / "b.csv", index=False)
    assert 'Check the findings on "lab 3"' in symfrp("describe", tmp_path / "b.csv", "--target", "V (kN)").out
    assert "are few for 4 inputs" in symfrp("describe", tmp_path / "b.csv", "--where", "b < 200").out


def test_tidying_never_invents_or_drops_a_test(tmp_path):
    shuffled = simulated_beams()
    shuffled.loc[10:25, "study"] = None
    shuffled.loc[118:, "study"] = "Min"
    shuffled.to_csv(tmp_path / "tests.csv", index=False)
    table = read_table(tmp_path / "tests.csv")
    assert len(table) == 120 and table["study"].isna().sum() == 16
    (tmp_path / "names.csv").write_text("term,value\nT,1\nt,2\nD,3\n")
    assert read_table(tmp_path / "names.csv")["term"].tolist() == ["T", "t", "D"]
