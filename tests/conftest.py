import contextlib
import importlib
import io
import os
import subprocess
from typing import NamedTuple

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.machine import ROOT, program, unavailable

from symfrp.cli import main
from symfrp.garbage_collector import collect_garbage_seldom

# The tests already keep every core busy, so a job starts workers only where a test asks for them.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
collect_garbage_seldom()


@pytest.fixture(scope="session")
def blank_picture():
    from symfrp.report import style

    return style._as_pictures(lambda: style.panels(1, width=1, height=1)[0], {}, with_png=True)


@pytest.fixture
def without_pictures(monkeypatch, blank_picture):
    """Each figure is still made, but is not turned into a picture, which takes most of a report's time."""

    def made_only(draw, _, with_png):
        draw()
        return blank_picture if with_png else {"svg": blank_picture["svg"]}

    monkeypatch.setattr("symfrp.report.style._as_pictures", made_only)


@pytest.fixture
def two_folds(monkeypatch):
    """A job draws two folds by default, for tests in which their number does not matter."""
    monkeypatch.setattr("symfrp.workflows.scoring.scores.DEFAULT_FOLDS", 2)


@pytest.fixture
def few_starts(monkeypatch):
    """A search descends from two starts only, for tests in which the quality of the equation does not matter."""
    from symfrp.gep.search import descent, seeding

    monkeypatch.setattr(descent, "starting_points", lambda *problem: seeding.starting_points(*problem).take(slice(2)))


@pytest.fixture
def few_explained(monkeypatch):
    """SHAP values are found for few tests against few others, where their accuracy does not matter."""
    monkeypatch.setattr("symfrp.assess.explanation._BACKGROUND", 4)
    monkeypatch.setattr("symfrp.assess.explanation._EXPLAINED", 30)


@pytest.fixture
def short_workbooks(monkeypatch):
    """A job's workbook lists only a few of its tests, for tests that do not open it."""
    monkeypatch.setattr("symfrp.workflows.records.result_files._MOST_WORKBOOK_ROWS", 5)


@pytest.fixture
def short_proofs(monkeypatch):
    """A search gives up a proof early, for tests of a long clause in which its trends do not matter."""
    monkeypatch.setattr(importlib.import_module("symfrp.equation.trends"), "SEARCH_BOXES", 10)


@pytest.fixture
def without_least_change(monkeypatch):
    """A proposal does not look for an amendment of today's clause, for tests that do not read its recommendation."""
    monkeypatch.setattr("symfrp.workflows.propose.run.least_change", lambda *_: None)


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared" / "data"
    return folder if folder.is_dir() else unavailable("the test databases are not in ../shared/data")


@pytest.fixture(scope="session")
def recalculate(tmp_path_factory):
    """Gives workbooks that LibreOffice has recalculated. Saving through openpyxl first drops every stored value."""
    soffice, profile = program("soffice", "libreoffice-calc-nogui"), tmp_path_factory.mktemp("profile")

    def run(paths, edit=lambda book: None):
        bare, done = tmp_path_factory.mktemp("bare"), tmp_path_factory.mktemp("done")
        for number, path in enumerate(paths):
            book = openpyxl.load_workbook(path)
            edit(book)
            book.save(bare / f"{number}.xlsx")
        command = [soffice, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", "xlsx"]
        subprocess.run([*command, "--outdir", done, *bare.iterdir()], check=True, capture_output=True, timeout=300)
        return [openpyxl.load_workbook(done / f"{number}.xlsx", data_only=True) for number in range(len(paths))]

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium", "chromium"))


@pytest.fixture
def pdflatex(tmp_path):
    """Compiles a document and gives its log."""
    command = [program("pdflatex", "texlive-latex-base"), "-interaction=nonstopmode", "-halt-on-error", "document.tex"]

    def run(source):
        (tmp_path / "document.tex").write_text(source, encoding="utf-8")
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120)
        assert done.returncode == 0, done.stdout[-2000:]
        return done.stdout

    return run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def refused(self, *phrases):
        """Check for exit status 2, and for one message that holds every phrase."""
        assert (self.status, self.err.count("Error:"), "Traceback" in self.err) == (2, 1, False), self
        assert [phrase for phrase in phrases if phrase not in self.err] == [], self.err
        return True

    @property
    def table(self):
        """The table that `predict` printed."""
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), dtype={"flag": str}).fillna({"flag": ""})


@pytest.fixture(scope="session")
def symfrp():
    """Runs a command in this process; without its report, which takes seconds, unless that is asked for."""

    def run(*arguments):
        if arguments[0] in ("derive", "compare", "calibrate", "durability") and "--report" not in arguments:
            arguments += ("--no-report",)
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        return Outcome(exit_info.value.code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Works in an empty folder, and saves a table, or one row, there as CSV."""
    monkeypatch.chdir(tmp_path)

    def write(table, name="tests.csv"):
        pd.DataFrame([table] if isinstance(table, dict) else table).to_csv(name, index=False)
        return name

    return write


@pytest.fixture
def evaluate_fis(tmp_path):
    """Gives Octave's outputs for some .fis texts, each with its rows of inputs."""
    octave = [program("octave-cli", "octave"), "--no-init-file", "--quiet", "--eval"]
    if subprocess.run([*octave, "pkg load fuzzy-logic-toolkit"], capture_output=True).returncode:
        unavailable("Octave's fuzzy-logic-toolkit is not installed (Debian: octave-fuzzy-logic-toolkit)")

    def run(systems):
        script = "pkg load fuzzy-logic-toolkit;"
        for n, (text, rows) in enumerate(systems):
            (tmp_path / f"{n}.fis").write_text(text, encoding="utf-8")
            np.savetxt(tmp_path / f"{n}.in", rows)
            script += f"dlmwrite('{n}.out', evalfis(load('{n}.in'), readfis('{n}.fis')), 'precision', 17);"
        done = subprocess.run([*octave, script], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return [np.loadtxt(tmp_path / f"{n}.out") for n in range(len(systems))]

    return run
