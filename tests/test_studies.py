import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.builders import simulated_beams
from support.machine import contents

from symfrp import read_table
from symfrp.assess.fold_fits import fit_each
from symfrp.assess.fold_store import FoldJob, FoldStore
from symfrp.data.imputing import Imputer
from symfrp.regression import StepwiseRegressor

STUDY = (Path(__file__).parent / "stored" / "study-format-1.toml").read_text()


@pytest.fixture
def study(tmp_path):
    simulated_beams().to_csv(tmp_path / "tests.csv", index=False)
    (tmp_path / "mine.toml").write_text(STUDY)
    return tmp_path / "mine.toml"


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_files(symfrp, study, tmp_path):
    assert symfrp("run", study, "--out", tmp_path / "unbroken", "--jobs", 1).status == 0
    models = set(read_table(tmp_path / "unbroken" / "comparison.csv")["model"])
    assert models >= {"ours max_size=8", "ours max_size=20", "tree", "aci-440-1r-15-shear"}

    kept = tmp_path / "results" / ".unfinished"
    command = [sys.executable, "-m", "symfrp", "run", study, "--jobs", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list(kept.glob("*.npz"))) < 3:
            time.sleep(0.01)
        process.kill()
    finished = list(kept.glob("*.npz"))
    assert len(finished) >= 3 and all(map(FoldStore(kept).load, finished)) and not list(kept.parent.glob("[!.]*"))
    with pytest.MonkeyPatch.context() as patch:
        saved, save = [], FoldStore.save
        patch.setattr(FoldStore, "save", lambda store, file, fit: saved.append(file) or save(store, file, fit))
        assert symfrp("run", study, "--jobs", 1).status == 0
    assert saved and not set(saved) & set(finished)
    assert contents(tmp_path / "results") == contents(tmp_path / "unbroken")


def test_changed_data_or_settings_are_never_served_from_old_folds(tmp_path):
    beams, store, train = simulated_beams(), FoldStore(tmp_path), np.arange(120) < 90
    X, y = beams.iloc[:, 1:-1], beams["V (kN)"]
    for model, inputs, target, rows in [
        (StepwiseRegressor(), X, y, train),
        (StepwiseRegressor(degree=2), X, y, train),
        (StepwiseRegressor(), X.assign(**{"b (mm)": X["b (mm)"] + 1e-9}), y, train),
        (StepwiseRegressor(), X, y * 2, train),
        (StepwiseRegressor(), X, y, ~train),
    ]:
        job = FoldJob(model, inputs, target, None, rows)
        [fresh], [stored] = (fit_each([job], each, lambda: None, 1) for each in (None, store))
        assert np.array_equal(fresh[0], stored[0]) and fresh[1] == stored[1]
    assert len(list(tmp_path.iterdir())) == 5
    levels = [np.where(np.arange(2000) == row, "a", "b") for row in (900, 901)]
    imputers = [None, Imputer(("b (mm)",)), *(Imputer(("b (mm)",), each) for each in levels)]
    assert len(set(store.files_for([job._replace(imputer=each) for each in imputers]))) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", [("derive", "--max-evaluations", 1500, "--increasing", "d"), ("compare", "--model", "linear")]
)
def test_a_command_saves_the_study_that_repeats_it(symfrp, study, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert (
        symfrp(
            command[0], "tests.csv", "--target", "V (kN)", "--seed", 4, "--jobs", 1, "--out", "first", *command[1:]
        ).status
        == 0
    )
    monkeypatch.chdir(tmp_path / "first")
    assert symfrp("run", "study.toml").refused("already holds results")
    assert symfrp("run", "study.toml", "--out", tmp_path / "second", "--jobs", 1).status == 0
    assert contents(tmp_path / "second") == contents(tmp_path / "first")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "newer symfrp"),
        ("target =", "taget =", 'data.taget: there is no such key here. Did you mean "target"?'),
        ("folds = 3", 'folds = "3"', "validation.folds: Input should be a valid integer"),
        ('job = "compare"', 'job = "derive"', "one model and no sweep"),
        ("max_evaluations", "max_evaluatons", 'Did you mean "max_evaluations"?'),
        ("max_depth", "depht", 'no setting "depht"'),
        ('"tests.csv"', '"other.csv"', "no file"),
        ("[data]", "[data", "not a study file"),
    ],
)
def test_a_faulty_study_gets_a_plain_message(symfrp, study, old, new, message):
    study.write_text(STUDY.replace(old, new))
    assert symfrp("run", study).refused(message)


def test_a_fit_to_a_wide_table_is_not_reused_when_a_column_becomes_a_category(tmp_path):
    wide = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (20, 70)) + 0.5).add_prefix("x")
    job = FoldJob(StepwiseRegressor(), wide, wide["x0"], None, np.arange(20) < 10)
    as_category = job._replace(inputs=wide.astype({"x35": "category"}))
    assert len(set(FoldStore(tmp_path).files_for([job, as_category]))) == 2
