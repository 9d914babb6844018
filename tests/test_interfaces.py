"""The command, the study file and Python give one Result, and every output format shows that Result's numbers."""

import html
import inspect
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import Ridge
from support.builders import code_beams

import symfrp as package
from symfrp import Equation, InputError
from symfrp.baselines import Baseline
from symfrp.equation.limits import limits_text
from symfrp.errors import option_flag
from symfrp.fitting.estimator import EquationRegressor
from symfrp.workflows.commands import SPECS
from symfrp.workflows.settings.study_file import as_toml, load_study

pytestmark = pytest.mark.usefixtures("few_starts")

BEAMS, V, ACI = code_beams(), "V (kN)", "aci-440-1r-15-shear"
CSA = "csa-s806-12-shear"
CLEANING = {"where": ["a/d >= 1.2"], "exclude_rows": ["5"]}
CLEANING_OPTIONS = ["--where", "a/d >= 1.2", "--exclude-rows", 5]
JOBS = {
    "derive": (
        ["tests.csv", "--target", V, "--max-evaluations", 1500, "--increasing", "d (mm)", "--seed", 3, "--folds", 2],
        lambda **more: package.derive(
            "tests.csv", V, max_evaluations=1500, increasing="d (mm)", seed=3, folds=2, report=False, **more
        ),
    ),
    "compare": (
        ["tests.csv", "--target", V, "--model", "power-law,linear", "--code", ACI, "--by", "d (mm):400", "--jobs", 1],
        lambda **more: package.compare(
            "tests.csv", V, ["power-law", "linear"], codes=[ACI], by=["d (mm):400"], jobs=1, report=False, **more
        ),
    ),
    "calibrate": (
        [ACI, "tests.csv", "--target", V, "--beta", 3.3, "--load", "live_cov=0.2"],
        lambda **more: package.calibrate(ACI, "tests.csv", V, beta=3.3, load={"live_cov": 0.2}, report=False, **more),
    ),
    "amend": (
        [ACI, "tests.csv", "--target", V, "--folds", 2, "--no-report"],
        lambda **more: package.amend(ACI, "tests.csv", V, folds=2, report=False, **more),
    ),
    "plan": (
        [ACI, "tests.csv", "--target", V, "--tests", 4, "--fix", "fc=40", "--bound", "d=..500"],
        lambda **more: package.plan(ACI, "tests.csv", V, tests=4, fix={"fc": "40"}, bound={"d": "..500"}, **more),
    ),
    "describe": (["tests.csv", "--target", V], lambda **more: package.describe(Path("tests.csv"), V, **more)),
    "explain": (
        ["power-law", "tests.csv", "--target", V, "--inputs", "b (mm)", "--inputs", "d (mm)"],
        lambda **more: package.explain("power-law", "tests.csv", V, inputs=["b (mm)", "d (mm)"], **more),
    ),
    "durability": (
        ["alkali_ageing", "--life", 75],
        lambda **more: package.service_life("alkali_ageing", life=75, report=False, **more),
    ),
}


def text_files(folder):
    """Read the text files only: workbooks hold a timestamp, and the figures are also in the page."""
    return {
        file.name: file.read_bytes()
        for file in Path(folder).iterdir()
        if file.suffix in (".json", ".csv", ".toml", ".tex", ".html") and file.name[0] != "."
    }


def page_rows(file):
    rows = re.findall(r"<tr>(.*?)</tr>", Path(file).read_text(encoding="utf-8"))
    return [[html.unescape(cell) for cell in re.findall(r"<td[^>]*>(.*?)</td>", row)] for row in rows]


def printed_rows(out):
    return [re.split(r"\s{2,}", line.strip()) for line in out.splitlines()]


def has_row(rows, *cells):
    return any(row[: len(cells)] == list(cells) for row in rows)


@pytest.fixture(scope="module")
def derived():
    return package.derive(BEAMS, V, "power-law", jobs=1)


@pytest.mark.slow
@pytest.mark.parametrize("job", JOBS)
@pytest.mark.usefixtures("without_pictures")
def test_the_three_interfaces_give_the_same_result(symfrp, save, job):
    save(BEAMS)
    options, in_python = JOBS[job]
    is_on_beams = job != "durability"
    done = symfrp(job, *options, *CLEANING_OPTIONS * is_on_beams, "--out", "command")
    again = symfrp("run", Path("command") / SPECS[job].study_file, "--out", "study")
    result = in_python(**CLEANING if is_on_beams else {})
    result.save("python")
    assert (done.status, again.status) == (0, 0), done.err + again.err
    assert len(text_files("command")) > 1
    assert text_files("command") == text_files("study") == text_files("python")
    assert done.out.replace("command", "study") == again.out.replace("command", "study")
    said = {line.strip() for line in done.out.splitlines()}
    assert [line for line in str(result).splitlines() if line.strip() not in said and "`" not in line] == []
    for name in result.plots[:2]:
        assert result.plot(name).axes


@pytest.mark.slow
@pytest.mark.usefixtures("without_pictures")
def test_every_output_format_shows_a_derivations_numbers(symfrp, save, derived):
    done = symfrp(
        "derive", save(BEAMS), "--target", V, "--method", "power-law", "--out", "out", "--report", "--verbose"
    )
    summary = json.loads(Path("out/summary.json").read_text(encoding="utf-8"))
    page, printed = page_rows("out/report.html"), printed_rows(done.out)
    ours = derived.held_out["derived equation"].predicted
    assert derived.scores["derived equation"].log_error == pytest.approx(np.sqrt(np.mean(np.log(BEAMS[V] / ours) ** 2)))
    assert {CSA, "extra trees", "power law"} < derived.scores.keys() == summary["scores"].keys()
    for name, score in derived.scores.items():
        assert summary["scores"][name]["log_error"] == pytest.approx(score.log_error)
        cells = name, f"{score.log_error:.3f}", f"{score.bias:.3f}"
        assert has_row(page, *cells) and has_row(printed, *cells), name
    factors = derived.calibration.factors
    assert summary["margins"]["Characteristic (5%)"] == factors.characteristic
    for label, value in {
        "Characteristic value / prediction": factors.characteristic,
        "Partial factor": factors.partial,
        "Design value / prediction": factors.design,
    }.items():
        assert has_row(page, label, f"{value:g}") and has_row(printed, label, f"{value:g}")
    for each in derived.equation.inputs:
        (typeset,) = [row[3] for row in page if len(row) == 4 and row[1].startswith(f"{each.header}:")]
        assert " ≤ x ≤ ".join(re.findall(r"<mn>(.*?)</mn>", typeset)) == limits_text("x", each.range)
    assert summary["equation"]["text"] == str(derived.equation) and str(derived.equation) in done.out


@pytest.mark.slow
@pytest.mark.usefixtures("without_pictures")
def test_every_output_format_shows_a_comparisons_numbers(symfrp, save):
    options = ("--target", V, "--model", "power-law,linear", "--code", CSA, "--jobs", 1, "--out", "out", "--report")
    done = symfrp("compare", save(BEAMS), *options)
    ranking = package.compare(BEAMS, V, ["power-law", "linear"], codes=CSA, jobs=1, report=False).ranking
    summary = json.loads(Path("out/summary.json").read_text(encoding="utf-8"))["ranking"]
    latex, workbook = (
        Path("out/comparison.tex").read_text(encoding="utf-8"),
        pd.read_excel("out/comparison.xlsx", engine="openpyxl"),
    )
    assert len(ranking) == len(summary) == 4
    for row, stored, in_sheet in zip(ranking.to_dict("records"), summary, workbook["log error, by study"], strict=True):
        errors = [f"{row[f'log error, {split}']:.3f}" for split in ("by study", "random split")]
        assert has_row(page_rows("out/report.html"), row["model"], *errors)
        assert has_row(printed_rows(done.out), row["model"], *errors) and " & ".join(errors) in latex
        assert stored["log error, by study"] == pytest.approx(row["log error, by study"]) == in_sheet


@pytest.mark.slow
def test_a_calibration_prints_and_stores_its_own_factors(symfrp, save):
    done, result = (
        symfrp("calibrate", ACI, save(BEAMS), "--target", V, "--out", "out"),
        package.calibrate(ACI, BEAMS, V),
    )
    factors, stored = result.calibration.factors, json.loads(Path("out/calibration.json").read_text(encoding="utf-8"))
    assert stored["printed"]["design"] == factors.design and stored["resistance_factor"] == result.resistance_factor
    assert has_row(printed_rows(done.out), "Partial factor", f"{factors.partial:g}")
    assert f"resistance factor on the prediction: {result.resistance_factor:g}\n" in done.out


@pytest.mark.slow
def test_nothing_is_fitted_while_a_result_is_saved_or_shown(derived, tmp_path, monkeypatch):
    for kind in (EquationRegressor, Baseline):
        monkeypatch.setattr(kind, "fit", lambda *_, **__: pytest.fail("a model was fitted"))
    assert "report.html" in text_files(derived.save(tmp_path / "out"))
    assert "study.toml" not in text_files(tmp_path / "out")  # no file holds a DataFrame's tests
    with pytest.raises(InputError, match=r"already holds results.*`force=True`"):
        derived.save(tmp_path / "out")


@pytest.mark.slow
def test_a_result_plots_and_shows_itself_in_a_notebook(derived):
    figure = derived.plot("parity")
    points = figure.axes[0].collections[0].get_offsets()
    assert isinstance(figure, Figure) and figure._repr_png_().startswith(b"\x89PNG")
    assert np.allclose(points, np.c_[derived.predictions["held_out"], BEAMS[V]])
    frame = derived._repr_html_()
    assert frame.count("<") == 2 and html.unescape(frame).count("<img") == len(derived.plots) == 8
    with pytest.raises(InputError, match='Did you mean "parity"'):
        derived.plot("parrity")


def test_the_convergence_plot_reads_the_logbooks():
    result = package.derive(BEAMS, V, max_evaluations=2000, folds=2, report=False)
    lines = result.plot("convergence").axes[0].lines
    assert [line.get_ydata()[-1] for line in lines] == [each.select("loss")[-1] for each in result.model.logbooks_]


@pytest.mark.slow
@pytest.mark.usefixtures("without_pictures")
def test_the_summary_fits_on_a_screen(symfrp, save):
    options = ("derive", save(BEAMS), "--target", V, "--max-evaluations", 2000, "--out", "out", "--report")
    out = symfrp(*options).out
    assert len(out.splitlines()) <= 36 and "The front" not in out
    for phrase in ("Read 60 tests", "This is a mean equation", "derived equation", "Proved:", 'symfrp calibrate "out"'):
        assert phrase in out


@pytest.mark.slow
def test_a_typed_formula_is_scored_as_written():
    text = "0.0004 * b * d * fc^0.3"
    result = package.compare(BEAMS, V, "none", codes=[text], jobs=1, report=False)
    by_hand = 0.0004 * BEAMS["b (mm)"] * BEAMS["d (mm)"] * BEAMS["fc (MPa)"] ** 0.3
    assert np.allclose(result.predictions[text], by_hand) and set(result.ranking["status"]) == {"typed"}
    with pytest.raises(InputError, match=r'uses "fcc".*Did you mean "fc"'):
        package.compare(BEAMS, V, "none", codes=["b * fcc"])
    with pytest.raises(InputError, match=f'Did you mean "{ACI}"'):
        package.compare(BEAMS, V, "none", codes=["aci-440-1r-shear"])


@pytest.mark.slow
def test_compare_gives_the_physical_constraints_to_gep_alone():
    settings = {"increasing": ["d"], "form": "b * d", "max_evaluations": 500, "folds": 2, "codes": [], "jobs": 1}
    models = package.compare(BEAMS, V, ["gep", "linear", Ridge()], report=False, **settings).models
    assert (models["gep"].form, list(models["gep"].monotonic_cst.values())) == ("b * d", [1])
    assert list(models) == ["gep", "linear", "Ridge"]
    with pytest.raises(InputError, match='applies to the model "gep"'):
        package.compare(BEAMS, V, ["linear"], **settings)


@pytest.mark.slow
def test_the_next_job_takes_its_settings_from_the_folder(symfrp, save):
    table = BEAMS.rename(columns={"study": "who", V: "load"})
    settings = ("--target", "load", "--unit", "load=kN", "--group", "who", "--safe-side", "lower", *CLEANING_OPTIONS)
    assert symfrp("derive", save(table), *settings, "--method", "power-law", "--out", "out").status == 0
    assert symfrp("calibrate", "out/equation.toml", "tests.csv", *settings, "--out", "long").status == 0
    assert symfrp("calibrate", "out").status == 0
    assert text_files("out")["calibration.json"] == text_files("long")["calibration.json"]
    whole = package.calibrate("out").tests.rows
    assert package.calibrate("out", exclude_rows=[6]).tests.rows == [row for row in whole if row != 6] != whole
    # Row 5 of another file is another test.
    assert package.calibrate("out", save(table, "copy.csv"), "load", units={"load": "kN"}).spec.exclude_rows == []
    assert symfrp("calibrate", ".").refused("holds no equation.toml")
    assert symfrp("calibrate", "out/equation.toml", "--out", "x").refused("Give the tests too")


def test_jobs_chain_in_python_and_leave_the_table_alone(derived):
    table = pd.concat([BEAMS[:30], BEAMS[30:].reset_index(drop=True)])
    before = table.copy()
    result = package.derive(table, V, "power-law", define="area (mm2) = b * d", exclude="b (mm)", report=False)
    assert table.equals(before) and table.attrs == {} and len(result.tests.rows) == 60
    assert package.calibrate(derived).calibration.factors == derived.calibration.factors
    assert isinstance(package.calibrate(result).design, Equation)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"incresing": ["d"]}, 'no setting "incresing". Did you mean "increasing"'),
        ({"n_jobs": 1}, 'Did you mean "jobs"'),
        ({"folds": 1}, "`folds=` cannot be 1"),
        ({"safe_side": "low"}, "`safe_side=` cannot be 'low'"),
        ({"sheet": "A"}, "already a DataFrame"),
        ({"method": Ridge()}, "gives no equation"),
        ({"method": "linear", "max_size": 9}, "`max_size=` does not apply"),
        ({"jobs": 0}, "`jobs=` cannot be 0"),
        ({"group": BEAMS["study"]}, "`group=` cannot be a Series"),
        ({"codes": [3]}, "An equation is a file"),
    ],
)
def test_messages_in_python_name_python_keywords(settings, message):
    with pytest.raises(InputError, match=message):
        package.derive(BEAMS, V, **settings)


@pytest.mark.parametrize("job", SPECS)
def test_each_interface_offers_every_setting(symfrp, monkeypatch, job):
    monkeypatch.setenv("COLUMNS", "200")
    function = getattr(package, "service_life" if job == "durability" else job)
    help_text, keywords = symfrp(job, "--help").out, inspect.signature(function).parameters
    for name, about in SPECS[job].options().items():
        assert name in keywords or about.is_argument
        assert about.is_argument or about.placeholder is None or re.search(rf"{option_flag(name)}\b", help_text)


def test_a_spec_is_restored_from_its_study_file(save):
    models = [{"name": "gep", "label": "ours", "sweep": {"max_size": [5, 9]}}, "tree"]
    settings = {"file": save(BEAMS), "target": V, "codes": ["b * d / 1000"], "models": models, "at_least": 0.0}
    spec = SPECS["compare"].of({**settings, "rename": {"d (mm)": 'd "eff" (mm)'}, "link": "sum", "out": "."})
    Path("study.toml").write_text(as_toml(spec, Path()), encoding="utf-8")
    assert load_study(Path("study.toml"), SPECS).model_dump() == spec.model_dump()


@pytest.mark.slow
def test_the_retention_curves_end_at_the_tabulated_values():
    result = package.service_life("alkali_ageing", life=60, service_temperature=15)
    ends = result.curves[result.curves["value"] == 60]
    assert np.allclose(ends["predicted"], result.laws["retention (%)"], rtol=1e-3)


@pytest.mark.slow
def test_the_loss_reaches_the_search_through_every_interface(symfrp, save):
    options = (save(BEAMS), "--target", V, "--loss", "rmse", "--max-evaluations", 500, "--folds", 2)
    assert (
        symfrp("derive", *options, "--out", "out").status == symfrp("run", "out/study.toml", "--out", "b").status == 0
    )
    assert Equation.load("b/equation.toml").origin.fit.settings["loss"] == "rmse"
    result = package.compare(BEAMS, V, "gep", loss="rmse", max_evaluations=500, folds=2, codes=[], jobs=1, report=False)
    assert result.models["gep"].loss == "rmse"


def test_a_stored_study_of_a_calibration_runs(symfrp, save):
    save(BEAMS)
    stored = Path(__file__).parent / "stored" / "study-format-1-calibrate.toml"
    Path("study.toml").write_bytes(stored.read_bytes())
    assert symfrp("run", "study.toml").status == 0
    found = json.loads(Path("results/calibration.json").read_text(encoding="utf-8"))
    assert (found["beta"], found["loads"]["live_cov"]) == (3.3, 0.2) and found["input_cov"] > 0
    assert found["data"]["rows_set_aside"][0]["rows"] == [5]


def test_an_empty_table_is_refused():
    with pytest.raises(InputError, match="holds no tests"):
        package.derive(BEAMS[:0], V, jobs=-1)


@pytest.mark.slow
def test_the_summary_names_a_clause_that_lacks_one_column():
    result = package.derive(BEAMS.rename(columns={"rho (%)": "ratio (%)"}), V, "power-law", jobs=1)
    assert "is not compared: no column for rho" in str(result) and str(result).count("is not compared") == 2
    moments = package.derive(BEAMS.rename(columns={V: "U (kJ/m^2)"}), "U (kJ/m^2)", "power-law", jobs=1)
    assert moments.clauses.near_misses() == [] and "No code formula fits" in str(moments)
