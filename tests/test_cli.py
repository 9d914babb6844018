import io
import json
import shutil
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.builders import equation, sheet_column, simulated_beams
from support.equations import PRINTED, STORED
from support.machine import contents

from symfrp import Equation, read_table
from symfrp.fitting.scores import log_error
from symfrp.workflows.derive import files as derive_files

BEAMS = simulated_beams(60)
QUICK = ("--target", "V (kN)", "--max-evaluations", 2000)


@pytest.fixture
def derive(symfrp, tmp_path, two_folds, few_starts):
    def run(table=BEAMS, *options):
        table.to_csv(tmp_path / "tests.csv", index=False)
        return symfrp("derive", tmp_path / "tests.csv", *QUICK, "--out", tmp_path / "out", *options)

    return run


@pytest.mark.slow
def test_the_main_job_on_real_tests(symfrp, shared, tmp_path, recalculate, pdflatex):
    file, out = shared / "frp_beam_shear.csv", tmp_path / "shear"
    done = symfrp("derive", file, "--target", "V (kN)", "--group", "study", "--out", out, "--report", "--verbose")
    assert done.status == 0 and {file.name for file in out.iterdir()} == {
        *derive_files.FILES,
        "report.html",
        "figures",
        "front",
        "study.toml",
        ".symfrp-manifest.json",
    }
    assert "csa-s806-12-shear" in (out / "report.html").read_text(encoding="utf-8")
    table, derived = read_table(file), Equation.load(out / "equation.toml")
    for phrase in (
        "Read 595 tests from 50 studies",
        "The front",
        *str(derived).splitlines(),
        "Proved: Finite; Positive",
    ):
        assert phrase in done.out
    assert "Scoring on unseen studies" in done.err and derived.size <= 40
    assert [each.header for each in derived.variables] == list(table.columns[2:-1])

    rows, scores = read_table(out / "predictions.csv"), json.loads((out / "summary.json").read_text())["scores"]
    assert 0 < (rows["fold"] != table["fold"]).sum() < 40 and np.array_equal(rows["predicted"], derived.predict(table))
    assert scores["derived equation"]["log_error"] == log_error(table["V (kN)"], rows["held_out"]) < 0.43
    assert (
        scores["power law"]["log_error"] == pytest.approx(0.447, abs=5e-4)
        and scores["derived equation"]["invalid"] == 0
    )
    (book,) = recalculate([out / "equation.xlsx"])
    assert sheet_column(book, "Predicted") == pytest.approx(derived.predict(table), rel=1e-9)
    assert "Overfull" not in pdflatex((out / "equation.tex").read_text())


@pytest.mark.slow
def test_one_seed_gives_the_same_files_whatever_the_workers(derive, tmp_path):
    assert derive(BEAMS, "--jobs", 1).status == 0
    first = contents(tmp_path / "out")
    assert derive(BEAMS, "--jobs", 2, "--force").status == 0
    assert contents(tmp_path / "out") == first


@pytest.mark.slow
def test_it_says_where_the_studies_came_from(derive):
    assert 'the column "study" names the study' in derive().out
    assert "may be optimistic" in derive(BEAMS.drop(columns="study"), "--force").out


def test_dropped_rows_and_repeats_are_reported_by_their_row_in_the_file(derive, tmp_path):
    table = pd.concat([BEAMS, BEAMS.iloc[[1]].assign(study="copyist").round(1)], ignore_index=True)
    table.loc[4, "d (mm)"] = table.loc[9, "V (kN)"] = None
    done = derive(table, "--verbose")
    assert 'Dropped 2 rows for missing values: row 6 ("d (mm)"), 11 ("V (kN)")' in done.out
    assert "1 repeat, such as rows 3 and 62" in done.out
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["data"]["repeated_tests"] == [[3, 62]]


def test_a_target_that_changes_sign_is_scored_by_rmse(derive):
    done = derive(BEAMS.assign(**{"V (kN)": BEAMS["b (mm)"] - 0.5 * BEAMS["d (mm)"]}))
    assert done.status == 0 and "V = b - 0.5 * d" in done.out and "RMSE" in done.out


def test_bad_input_is_refused_and_nothing_is_written(derive, symfrp, tmp_path):
    slipped = BEAMS.astype({"d (mm)": object})
    slipped.loc[7, "d (mm)"] = "deep"
    assert derive(BEAMS.rename(columns={"V (kN)": "V (N)"})).refused('no column "V (kN)"', 'Did you mean "V (N)"?')
    assert derive(BEAMS, "--inputs", "b (m)").refused('Did you mean "b (mm)"?')
    assert derive(BEAMS, "--group", "studdy").refused('Did you mean "study"?')
    assert derive(BEAMS, "--inputs", "V (kN)").refused("only one of the target")
    assert derive(BEAMS, "--method", "gp").refused('Did you mean "gep"?')
    assert derive(BEAMS, "--link", "plus").refused("link must be one of")
    assert derive(slipped).refused('"d (mm)"', 'row 9 holds "deep"')
    assert derive(BEAMS[:8]).refused("Too few rows: 8 of 8")
    assert derive(BEAMS.assign(study="one"), "--group", "study").refused("at least two different studies")
    assert symfrp("derive", tmp_path / "tests.csv", *QUICK, "--out", tmp_path / "tests.csv" / "out").refused(
        "is a file"
    )
    assert symfrp("derive", tmp_path / "none.csv", *QUICK, "--out", tmp_path / "out").refused("no file")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_earlier_results_survive_a_refusal_and_a_failure(derive, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    derive()
    (tmp_path / "out" / "notes.txt").write_text("mine")
    before = contents(tmp_path / "out")
    assert derive(BEAMS[:40]).refused("already holds results", "--force")
    with monkeypatch.context() as patch:
        patch.setattr(derive_files, "to_latex", full_disk)
        assert derive(BEAMS[:40], "--force").refused("No space left")
    shutil.rmtree(tmp_path / "out" / ".unfinished")
    assert contents(tmp_path / "out") == before
    assert derive(BEAMS[:40], "--force").status == 0
    after = contents(tmp_path / "out")
    assert after["notes.txt"] == b"mine" and after["equation.toml"] != before["equation.toml"]


def test_force_never_replaces_the_tests_themselves(symfrp, tmp_path):
    BEAMS.to_csv(file := tmp_path / "predictions.csv", index=False)
    assert symfrp("derive", file, *QUICK, "--out", tmp_path, "--force").refused("is not a result")


def test_predict_flags_each_row_and_refuses_a_new_level(symfrp, tmp_path):
    text = "a/d,b (mm),d (mm),f'c (MPa),surface,predicted\n"
    text += "3,200,300,36,ribbed,1\n\n3,700,300,36,sanded,2\n3,,300,36,sanded,3\n"
    (file := tmp_path / "new.csv").write_text(text)
    done = symfrp("predict", STORED, file)
    table = pd.read_csv(io.StringIO(done.out))
    assert table["predicted"].tolist() == pytest.approx([50.49, 144.585, np.nan], nan_ok=True)
    assert table["flag"].fillna("").tolist() == ["", "b (mm) is above 600", "b (mm) is empty"]
    assert table["predicted (given)"].tolist() == [1, 2, 3] and "2 of 3 rows" in done.err and "row 4, 5" in done.err
    file.write_text(text.replace("sanded", "wrapped"))
    refusal = symfrp("predict", STORED, file)
    assert refusal.refused('Row 4 has "wrapped" in column "surface"') and refusal.out == ""


@pytest.mark.slow
def test_check_answers_by_exit_status(symfrp, tmp_path):
    equation("1/x", x=(1, np.inf)).save(tmp_path / "open.toml")
    proved, violated, undecided = (symfrp("check", file) for file in (STORED, PRINTED, tmp_path / "open.toml"))
    assert (proved.status, violated.status, undecided.status) == (0, 1, 3)
    assert violated.out.count("pole in step") == 2 and "at db (mm) = " in violated.out


@pytest.mark.parametrize("content", [b"format = 99", b"\x89PNG\xff", b"format = 1\nkind = 3"])
def test_every_command_refuses_a_damaged_or_newer_file(symfrp, tmp_path, content):
    (file := tmp_path / "bad.toml").write_bytes(content)
    for command in (["check", file], ["predict", file, file], ["export", file, "--out", tmp_path / "out"]):
        assert symfrp(*command).refused("bad.toml")


def test_export_writes_a_folder_or_one_file(symfrp, tmp_path):
    assert symfrp("export", STORED, "--out", tmp_path / "all").status == 0
    assert sorted(contents(tmp_path / "all"))[1:] == ["equation.py", "equation.tex", "equation.xlsx"]
    assert symfrp("export", STORED, "--out", tmp_path / "all", "--format", "latex").refused("already holds results")
    assert symfrp("export", STORED, "--out", tmp_path / "clause.pdf").refused("Cannot write a .pdf")
    BEAMS.assign(**{"a/d": 3}).to_csv(tmp_path / "tests.csv", index=False)
    assert symfrp("export", STORED, "--out", tmp_path / "one.xlsx", "--data", tmp_path / "tests.csv").status == 0
    assert len(sheet_column(openpyxl.load_workbook(tmp_path / "one.xlsx"), "Predicted")) == 60


def test_help_loads_no_numerical_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "symfrp", "--help"], capture_output=True, text=True
    )
    assert done.returncode == 0 and "derive" in done.stdout and "typer" in done.stderr and "numpy" not in done.stderr
