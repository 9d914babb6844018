"""Result folders: atomic writes, locking, and no loss of a user's file."""

import codecs
import json
import os
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from support.builders import code_beams
from support.machine import ROOT

from symfrp import Equation, InputError, read_table
from symfrp.regression import PowerLawRegressor
from symfrp.runtime import ResultFolder, swapping
from symfrp.runtime.manifest import MANIFEST

pytestmark = pytest.mark.usefixtures("without_pictures", "two_folds", "few_starts", "short_workbooks")

BEAMS = code_beams()
DERIVE = ("derive", "tests.csv", "--target", "V (kN)", "--method", "power-law", "--out", "out")
AGAIN = (*DERIVE, "--where", "a/d >= 2.5", "--force")
CALIBRATE = ("calibrate", "out/equation.toml", "tests.csv", "--out", "out")


@pytest.fixture(autouse=True)
def beams(save):
    save(BEAMS)


@pytest.fixture
def no_fit(monkeypatch):
    """Return a function that makes any later fit fail the test."""
    return lambda: monkeypatch.setattr(PowerLawRegressor, "fit", lambda *_, **__: pytest.fail("a model was fitted"))


def contents(folder="out"):
    files = [file for file in Path(folder).rglob("*") if file.is_file() and ".unfinished" not in file.parts]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@pytest.mark.slow
def test_a_calibration_is_removed_with_its_equation(symfrp):
    symfrp(*DERIVE)
    derived = set(contents())
    symfrp(*CALIBRATE)
    symfrp("export", "out/equation.toml", "--format", "python", "--out", "out")
    assert {"design.toml", "equation.py"} < set(contents())
    assert "Removed with the results that they were made from: calibration.json" in symfrp(*AGAIN).out
    assert set(contents()) == derived


@pytest.mark.slow
def test_a_clauses_calibration_stays(symfrp):
    symfrp(*DERIVE)
    symfrp("calibrate", "csa-s806-12-shear", "tests.csv", "--target", "V (kN)", "--out", "out")
    assert symfrp(*AGAIN).status == 0 and "design.toml" in contents()


def test_other_peoples_files_survive(symfrp, no_fit):
    Path("out").mkdir()
    mine = dict.fromkeys(["report.html", "regression.xlsx", "anfis.fis"], b"mine")
    for name, content in mine.items():
        Path("out", name).write_bytes(content)
    assert symfrp(*DERIVE).status == symfrp(*AGAIN).status == 0 and mine.items() < contents().items()
    before = contents()
    no_fit()
    assert symfrp(*AGAIN, "--report").refused("report.html", "symfrp did not write it") and contents() == before


def test_a_result_that_the_user_changed_is_kept(symfrp):
    symfrp(*DERIVE)
    edited = Path("out/equation.toml").read_bytes() + b"# my note\n"
    Path("out/equation.toml").write_bytes(edited)
    assert "may hold changes of yours: equation.toml" in symfrp(*AGAIN).out
    assert contents("out/kept") == {"equation.toml": edited}


@pytest.mark.slow
def test_a_folder_from_before_manifests_is_replaced_without_loss(symfrp):
    symfrp(*DERIVE)
    symfrp(*CALIBRATE)
    for name in (MANIFEST, "study-calibrate.toml"):  # an old folder has neither file
        Path("out", name).unlink()
    before = contents()
    assert symfrp(*DERIVE).refused("already holds results")
    assert symfrp(*AGAIN).status == 0 and contents("out/kept") == before and "design.toml" not in contents()


def test_a_locked_file_is_refused_before_the_fit(symfrp, no_fit, monkeypatch):
    symfrp(*DERIVE)
    opener = Path.open

    def as_if_open_in_excel(file, mode="r", *more, **options):
        if file.name == "predictions.csv" and mode != "rb":
            raise PermissionError(13, "Permission denied", str(file))
        return opener(file, mode, *more, **options)

    monkeypatch.setattr(Path, "open", as_if_open_in_excel)
    no_fit()
    assert symfrp(*AGAIN).refused("predictions.csv is locked")


def fail_at_move(patch, number, error):
    moves, move = [], swapping._move

    def failing(source, destination):
        moves.append(source)
        if len(moves) == number:
            raise error
        move(source, destination)

    patch.setattr(swapping, "_move", failing)


@pytest.mark.slow
@pytest.mark.parametrize("move", [1, 4, 8, 11, 14])
def test_a_file_that_is_locked_later_loses_neither_result(symfrp, monkeypatch, move):
    symfrp(*DERIVE)
    before = contents()
    fail_at_move(monkeypatch, move, PermissionError(13, "Permission denied", "out/equation.xlsx"))
    assert symfrp(*AGAIN).refused("equation.xlsx cannot be replaced", "the new ones are in", "unsaved")
    assert {name: content for name, content in contents().items() if "unsaved" not in name} == before
    assert set(contents("out/unsaved")) == set(before) and Equation.load("out/unsaved/equation.toml").scope


@pytest.mark.slow
@pytest.mark.parametrize("move", [3, 10])
def test_a_swap_that_was_killed_is_undone_by_the_next_run(symfrp, move):
    symfrp(*DERIVE)
    before = contents()
    with pytest.MonkeyPatch.context() as patch:
        undo, calls = swapping.undo, []
        patch.setattr(swapping, "undo", lambda folder: None if calls else calls.append(undo(folder)))
        fail_at_move(patch, move, SystemExit(137))
        assert symfrp(*AGAIN).status == 137 and contents() != before
    assert symfrp(*DERIVE).refused("already holds results")
    assert {name: content for name, content in contents().items() if "unsaved" not in name} == before


@pytest.mark.slow
def test_a_second_run_is_refused_at_its_start():
    with ResultFolder("out", "derive", [], force=False):
        done = subprocess.run([sys.executable, "-m", "symfrp", *DERIVE, "--force"], capture_output=True, text=True)
    assert done.returncode == 2 and "Another run is using out" in done.stderr and not Path("out").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["../tests.csv", "..\\tests.csv", "ABSOLUTE", "link/tests.csv"])
def test_a_manifest_cannot_reach_outside_its_folder(symfrp, name, save):
    symfrp(*DERIVE)
    Path("out/link").symlink_to(Path.cwd())
    name = name.replace("tests.csv", save(BEAMS, "other.csv")).replace("ABSOLUTE", str(Path("other.csv").absolute()))
    manifest = json.loads(Path("out", MANIFEST).read_text())
    manifest["jobs"]["derive"]["files"][name] = ""
    Path("out", MANIFEST).write_text(json.dumps(manifest))
    assert symfrp(*AGAIN).status == (0 if "link" in name else 2) and Path("other.csv").exists()


@pytest.mark.parametrize("report", [(), ("--report",)])
def test_all_that_can_be_checked_is_checked_before_the_fit(symfrp, no_fit, report):
    no_fit()
    assert symfrp(*DERIVE, *report, "--map", "bww=b (mm)").refused('Did you mean "bw"?')
    assert symfrp(*DERIVE, *report, "--unit", "a/d=zork").refused("not known")
    assert symfrp(*DERIVE, *report, "--safe-side", "up").refused("--safe-side", "'lower' or 'higher'")
    assert not Path("out").exists()


@pytest.mark.slow
def test_predict_writes_a_file_that_excel_reads(symfrp, save):
    greek = BEAMS.rename(columns={"rho (%)": "ρ (%)"})
    save(greek)
    symfrp(*DERIVE)
    symfrp("compare", "tests.csv", "--target", "V (kN)", "--model", "linear", "--jobs", 1, "--out", "cmp")
    symfrp("datasets", "alkali_ageing", "--out", "ageing.csv")
    command = ("predict", "out/equation.toml", "tests.csv", "--out")
    assert symfrp(*command, "new.csv").status == 0 and list(read_table("new.csv")) == [*greek, "predicted", "flag"]
    assert symfrp(*command, "new.csv").refused("--force") and symfrp(*command, "new.csv", "--force").status == 0
    assert symfrp(*command, "tests.csv", "--force").refused("is not a result")
    written = [file for file in Path().rglob("*.csv") if file.name != "tests.csv"]
    assert len(written) == 8 and all(file.read_bytes().startswith(codecs.BOM_UTF8) for file in written)


def test_a_wide_file_is_refused_from_its_first_rows():
    Path("wide.csv").write_text((",".join(["12"] * 5000) + "\n") * 200)
    tracemalloc.start()
    with pytest.raises(InputError, match="5,000 columns"):
        read_table("wide.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * Path("wide.csv").stat().st_size  # parsing it all takes over twenty times its size


@pytest.mark.slow
def test_the_kernels_compile_where_no_cache_can_be_written():
    # Numba then has no cache folder, as when the package and the home folder are both unwritable.
    script = (
        "from numba.core import caching; caching.CacheImpl._locator_classes = [];"
        "from symfrp import GEPRegressor; from symfrp.gep.kernels import karva; print(karva.arity(karva.ADD))"
    )
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA")}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment, cwd=ROOT)
    assert done.stdout.strip() == "2", done.stderr


@pytest.mark.slow
def test_a_change_in_any_kernel_file_renews_every_cached_kernel(tmp_path):
    shutil.copytree(ROOT / "symfrp", tmp_path / "symfrp", ignore=shutil.ignore_patterns("*.nbi", "*.nbc"))
    script = "from symfrp.gep.kernels import karva; karva.arity(0); print(sum(karva.arity.stats.cache_hits.values()))"

    def cache_hits():
        return int(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout)

    assert [cache_hits(), cache_hits()] == [0, 1]
    with (tmp_path / "symfrp" / "gep" / "kernels" / "grammar.py").open("a") as stream:
        stream.write("# changed\n")
    assert cache_hits() == 0
