"""The examples at a small budget, and the commands and code in the README and the manual."""

import re
import runpy
import shlex
import sys

import nbclient
import nbformat
import pandas as pd
import pytest
from support.machine import ROOT, unavailable

from symfrp import Equation, read_table
from symfrp.baselines import missing_extra
from symfrp.fitting.folds import make_folds
from symfrp.gep import regressor
from symfrp.workflows.commands import SPECS
from symfrp.workflows.compare import models
from symfrp.workflows.derive.repeats import with_other_seeds
from symfrp.workflows.scoring import scores

OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]+")


@pytest.fixture
def example(monkeypatch, tmp_path, blank_picture):
    """Runs a script. Its figures are saved blank, since other tests draw each kind."""
    monkeypatch.setattr("symfrp.report.style._as_pictures", lambda *_: blank_picture)

    def run(name, *options):
        monkeypatch.syspath_prepend(ROOT / "examples")
        monkeypatch.setattr(sys, "argv", [name, *map(str, options or ("--quick", "--out", tmp_path))])
        runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        lists = [read_table(file) for file in tmp_path.glob("*/tables-and-figures.csv")]
        assert bool(lists) != bool(options)
        assert [item for each in lists for item in each["item"][each["files"].str.startswith("not written")]] == []
        return lambda table: read_table(tmp_path / f"{table}.csv")

    return run


@pytest.fixture
def originals(shared, monkeypatch):
    monkeypatch.setenv("SYMFRP_DATA", str(shared / "originals"))


@pytest.mark.slow
def test_bar_bond(example, originals):
    table = example("bar_bond_gep")
    trials = table("frp_bar_bond_uhpc/compare/training-and-testing").query("part == 'training'")
    assert table("frp_bar_bond_uhpc/compare/model-settings")["model"].nunique() == 14 and (trials["R2"] > 0.3).all()
    assert len(table("frp_bar_bond_uhpc/poles-of-the-printed-equation")) == 2


@pytest.mark.slow
def test_retention_anfis(example, capsys):
    table = example("gfrp_retention_anfis")
    assert {"anfis-ga", "anfis-pso", "anfis-svm"} <= set(table("simulated/compare/model-settings")["model"])
    assert (table("simulated/compare/comparison")["log error, random split"] < 0.2).all()
    assert "SIMULATED" in capsys.readouterr().out


@pytest.mark.slow
def test_alkali_regression(example):
    fitted = example("alkali_regression_ann")("measured-GFRP/linear").set_index("term")["coefficient"]
    assert fitted[["T", "t"]].tolist() == pytest.approx([-12.99, -2.19], rel=0.06)


@pytest.mark.slow
def test_ageing_lstm(example, tmp_path):
    if advice := missing_extra("lstm"):
        unavailable(advice)
    table = example("gfrp_ageing_lstm_shap")
    assert set(table("simulated/compare/comparison")["model"]) == {"tree", "forest", "svr", "mlp", "lstm"}
    importance = read_table(tmp_path / "simulated" / "explain-forest" / "explanation.xlsx", "Importance")
    assert importance.set_index("input")["mean |SHAP|"].idxmax() in ("T (°C)", "t (day)")


@pytest.mark.slow
def test_masonry(example, tmp_path):
    if advice := missing_extra("catboost"):
        unavailable(advice)
    table = example("masonry_bond_boosting")
    assert "short-bond" in table("simulated/compare/comparison")["model"][0]
    assert "clay brick" in set(read_table(tmp_path / "simulated" / "compare" / "comparison.xlsx", "By part")["part"])


def test_the_manual_lists_the_tables_and_figures_that_the_examples_write():
    page = (ROOT / "docs" / "examples.md").read_text(encoding="utf-8").replace("`", "")
    listed = [line for line in page.splitlines() if re.match(r"\| (Table|Figure|In the text)", line)]
    items = pd.read_csv(ROOT / "examples" / "papers.csv", keep_default_na=False)
    assert listed == [
        f"| {item} | {shows} | {command or 'none'} | {', '.join(files.split()) or 'out of scope'} |".replace("`", "")
        for _, item, shows, command, files in items.itertuples(index=False)
    ]


@pytest.mark.slow
def test_our_equations(example, tmp_path):
    example("our_equations", "--root", tmp_path, "--only", "alkali-ageing", "--max-evaluations", 2000)
    design = Equation.load(tmp_path / "equations" / "symfrp-alkali-ageing-design.toml")
    assert design.kind == "design" and str(design) in (tmp_path / "docs" / "our-equations.md").read_text(
        encoding="utf-8"
    )


@pytest.mark.slow
def test_the_notebook_shows_a_report_and_a_plot(monkeypatch, tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    shown = {cell.id: output["data"] for cell in cells for output in cell.outputs if "data" in output}
    report = shown["derive"]["text/html"]
    equation = Equation.load(tmp_path / "tour-results" / "equation.toml")
    assert "<iframe" in report and f"Equation for {equation.result.header}" in report
    assert "image/png" in shown["plot"]
    assert Equation.load(tmp_path / "tour-results" / "design.toml").kind == "design"


TWO_FOLDS = {"supplied": None, "n_folds": 2}
PAGES_THAT_CALIBRATE = ["README.md", "docs/tutorial.md", "docs/python.md", "docs/calibration.md"]


def with_one_other_seed(model, tests, seed, count, context):
    return with_other_seeds(model, tests, seed, min(count, 1), context)


@pytest.mark.parametrize("page", [*PAGES_THAT_CALIBRATE, "docs/deriving.md", "docs/comparing.md"])
@pytest.mark.slow
@pytest.mark.usefixtures(
    "few_starts", "few_explained", "short_proofs", "short_workbooks", "originals", "without_pictures"
)
def test_the_commands_and_code_on_a_page_run(page, symfrp, blank_picture, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    if page != "README.md":  # the other pages have the same kinds of figure, of the same tests
        monkeypatch.setattr("symfrp.report.style._as_pictures", lambda *_: blank_picture)
    monkeypatch.setattr("symfrp.workflows.derive.run.with_other_seeds", with_one_other_seed)
    monkeypatch.setattr("symfrp.workflows.propose.recurrence.with_other_seeds", with_one_other_seed)
    monkeypatch.setattr(regressor, "DEFAULT_EVALUATIONS", 1000)
    monkeypatch.setattr(models, "DEFAULT_MODELS", ("gep", "power-law"))
    monkeypatch.setattr(scores, "make_folds", lambda *tests, **how: make_folds(*tests, **how | TWO_FOLDS))
    text, names = (ROOT / page).read_text(encoding="utf-8"), {}
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, names)
        for line in block.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith(("symfrp ", ".venv/bin/symfrp ")):
                done = symfrp(*shlex.split(line)[1:])
                assert done.status == 0, (line, done.err)
    assert Equation.load(tmp_path / "shear" / "equation.toml").result.header == "V (kN)"
    designs = {Equation.load(file).kind for file in tmp_path.glob("*/design.toml")}
    assert designs == ({"design"} if page in PAGES_THAT_CALIBRATE else set())


@pytest.fixture(scope="module")
def settings_page():
    return runpy.run_path(str(ROOT / "docs" / "hooks" / "settings_reference.py"))["settings_reference"]()


def test_the_settings_page_has_every_setting_of_every_job(settings_page):
    sections = dict(part.split("\n", 1) for part in f"\n{settings_page}".split("\n## ")[1:])
    for command, spec in SPECS.items():
        shown = sections[command] + sections["Reading and cleaning"]
        assert [name for name in spec.options() if f"| `{name}` |" not in shown] == ["file"]
    assert "| `--tests N` | `tests` | `plan.tests` | `12` | How many specimens to plan. |" in sections["plan"]


def test_the_manual_names_only_options_that_exist(settings_page):
    of_no_job = {
        "--help",
        "--strict",
        "--host",
        "--dashboard-address",
        "--nworkers",
        "--nthreads",
        "--original",
        "--projects",
        "--no-browser",
        "--port",
    }
    known = {*re.findall(OPTION, settings_page), *of_no_job}
    of_scripts = {"benchmarks.md", "examples.md", "our-equations.md"}
    for page in [ROOT / "README.md", *(each for each in ROOT.glob("docs/*.md") if each.name not in of_scripts)]:
        assert set(re.findall(OPTION, page.read_text(encoding="utf-8"))) <= known, page.name
