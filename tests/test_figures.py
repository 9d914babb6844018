"""What the figures draw, set against the numbers of the Result. All the tests here are simulated."""

import io
import warnings
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams, simulated_beams
from support.machine import unavailable

import symfrp as package
from symfrp import Equation
from symfrp.algebra.parser import parse_formula
from symfrp.equation import Quantity, Step, Variable
from symfrp.report import fonts
from symfrp.report.comparison_figures import plot_parities, plot_taylor
from symfrp.report.fit_figures import plot_curves, plot_front, plot_ratios, plot_studies
from symfrp.report.style import as_svg
from symfrp.report.tree_figures import has_readable_trees, plot_trees
from symfrp.runtime.manifest import Manifest
from symfrp.workflows.sections.diagnostics import diagnostic_figures, diagnostic_sections

BEAMS, V, ACI, CSA = code_beams(), "V (kN)", "aci-440-1r-15-shear", "csa-s806-12-shear"


@pytest.fixture(scope="module")
def compared():
    return package.compare(BEAMS, V, ["power-law", "linear"], codes=[ACI, CSA], jobs=1, split="70/30")


@pytest.fixture(scope="module")
def derived():
    return package.derive(simulated_beams(), V, "power-law", jobs=1, report=False)


def labelled(axes):
    return {line.get_label().strip(): line for line in axes.lines if not line.get_label().startswith("_")}


def words(axes):
    return [each.get_text() for each in axes.texts]


def scored(result, model):
    rows = result.splits[result.headline].scored
    assert 0 < rows.sum() < len(rows)
    return result.tests.target.to_numpy()[rows], result.held_out(result.headline)[model][rows]


def equation_of(*formulas):
    steps = tuple(Step(symbol=f"s{place}", formula=parse_formula(each)) for place, each in enumerate(formulas))
    result = Quantity(symbol=steps[-1].symbol, header="y")
    return Equation(kind="mean", result=result, variables=(Variable(symbol="x", header="x"),), steps=steps)


def test_each_parity_holds_the_ranked_predictions_between_lines_at_20_per_cent(compared):
    grid = compared.plot("parities").axes
    assert [axes.get_title() for axes in grid] == [name for name in compared.ranking["model"] if "bias" not in name]
    for axes in grid:
        measured, predicted = scored(compared, axes.get_title())
        shown = predicted >= measured.min() / 3
        assert np.allclose(axes.collections[0].get_offsets(), np.c_[predicted, measured][shown])
        assert np.allclose([line.get_xdata() / np.array(line.get_ydata()) for line in axes.lines], [[1], [0.8], [1.2]])
        assert (axes.get_xlim(), axes.get_ylim()) == (grid[0].get_xlim(), grid[0].get_ylim())


def test_a_clause_is_drawn_only_inside_its_scope_and_beside_the_same_tests(compared):
    assert ACI not in labelled(compared.plot("taylor").axes[0])
    slender = BEAMS[V][compared.scored & (BEAMS["a/d"] >= 2.5)]
    panels = {axes.get_title(): axes.collections[0].get_offsets() for axes in compared.plot("parities-in-scope").axes}
    assert panels[ACI][:, 1].tolist() == panels["power-law"][:, 1].tolist() == slender.tolist()
    curves = compared.diagnostics.curves.query("input == 'a/d'").groupby("curve")["value"].min()
    assert curves[CSA] < 2.5 <= curves[ACI]


def test_a_prediction_that_cannot_be_drawn_is_counted():
    target, wild = pd.Series([1.0, 2, 3, 4, 5], name="y"), {"wild": np.array([-1, 1e9, 3, 4, np.nan])}
    assert words(plot_parities(target, wild).axes[0]) == ["2 predictions off the scale"]
    drawn = plot_taylor(target, {"part": np.array([-1.0, 2, 3, 4, 5]), "backward": 6 - target.to_numpy()})
    assert list(labelled(drawn.axes[0])) == ["part (without 1 invalid)", "backward (off the scale)", "the tests"]


def test_the_taylor_diagram_puts_a_model_at_its_scatter_from_the_tests(compared):
    points = labelled(compared.plot("taylor").axes[0])
    for model in ("power-law", CSA):
        measured, predicted = np.log(scored(compared, model))
        ((x, y),) = points[model].get_xydata()
        assert np.hypot(x, y) == pytest.approx(predicted.std() / measured.std())
        assert np.hypot(x - 1, y) == pytest.approx((measured - predicted).std() / measured.std())


def test_each_models_bars_are_its_row_of_the_histograms(compared):
    counts, grid = compared.histograms.set_index("model").drop(columns="status"), compared.plot("ratio-histograms").axes
    assert len(grid) == 3
    for axes in grid:
        bands = [each.get_text() for each in axes.get_xticklabels()]
        heights = [bar.get_height() for bar in axes.patches]
        assert dict(zip(bands, heights, strict=True)) == counts.loc[axes.get_title()].to_dict()


def test_results_of_either_sign_are_drawn_without_ratios():
    signed = simulated_beams().assign(**{V: lambda table: table[V] - table[V].median()})
    result = package.compare(signed, V, ["linear"], codes=[], jobs=1, report=False)
    assert result.plots == ["taylor", "parities", "parities-training", "parities-test", "specimens", "score-bars"]
    assert np.allclose(result.plot("parities").axes[0].collections[0].get_offsets()[:, 1], signed[V])
    ((x, y),) = labelled(result.plot("taylor").axes[0])["linear"].get_xydata()
    assert np.hypot(x - 1, y) == pytest.approx(np.std(signed[V] - result.predictions["linear"]) / np.std(signed[V]))


def test_the_histogram_counts_every_held_out_ratio(derived):
    bars, ratios = derived.plot("ratio-histogram").axes[0].patches, derived.diagnostics.ratios
    inside = [ratios.between(bar.get_x(), bar.get_x() + bar.get_width()).sum() for bar in bars]
    assert [bar.get_height() for bar in bars] == inside and sum(inside) == 120


def test_a_box_holds_the_quartiles_of_its_level(derived):
    axes, ratios = derived.plot("ratios").axes[-1], derived.diagnostics.ratios
    for box, label, level in zip(axes.patches, axes.get_xticklabels(), ["ribbed", "sanded"], strict=True):
        own = ratios[derived.tests.inputs["surface"] == level]
        assert np.allclose(np.unique(box.get_path().vertices[:, 1]), own.quantile([0.25, 0.75]))
        assert label.get_text() == f"{level}\n({len(own)})"


def test_levels_that_begin_alike_keep_their_own_boxes_and_the_rarest_are_left_out():
    levels = np.repeat([f"a long name that they all share, {number}" for number in range(14)], range(1, 15))
    (axes,) = plot_ratios(pd.DataFrame({"kind": levels}), pd.Series(np.linspace(0.5, 2, len(levels)))).axes
    assert len(axes.patches) == 12 and axes.get_xlabel() == "kind: 12 commonest of 14"


def test_the_front_shows_the_unseen_error_if_it_has_one():
    front = pd.DataFrame({"size": [3, 9], "error": [0.5, 0.2], "unseen error": [0.6, 0.3], "chosen": [False, True]})
    lines = {name: line.get_xydata().tolist() for name, line in labelled(plot_front(front, "RMSE").axes[0]).items()}
    assert lines == {"training": [[3, 0.5], [9, 0.2]], "unseen": [[3, 0.6], [9, 0.3]], "chosen": [[9, 0.2], [9, 0.3]]}
    assert list(labelled(plot_front(front.drop(columns="unseen error"), "RMSE").axes[0])) == ["training", "chosen"]


def test_many_curves_keep_distinct_styles_from_panel_to_panel():
    names = [f"a clause with a long name, number {number}" for number in range(9)]
    rows = [
        (header, name, x, x) for header, own in (("b", names[:8]), ("d", names[1:])) for name in own for x in (1, 2)
    ]
    figure = plot_curves(pd.DataFrame(rows, columns=["input", "curve", "value", "predicted"]), "y")
    first, second = ({n: (x.get_color(), x.get_linestyle()) for n, x in labelled(each).items()} for each in figure.axes)
    assert first | second == second | first and len(set((first | second).values())) == 9
    figure.draw_without_rendering()
    (legend,) = figure.legends
    assert len(legend.texts) == 9 and legend.get_window_extent().width < figure.bbox.width


def test_a_tree_keeps_the_order_of_operands_and_marks_a_rounded_constant():
    (axes,) = plot_trees(equation_of("2 * x * 0.123456789 / (7 - x)")).axes
    nodes = sorted(axes.texts, key=lambda each: each.get_position()[::-1])
    times, minus = "\N{MULTIPLICATION SIGN}", "\N{MINUS SIGN}"
    assert [each.get_text() for each in nodes] == ["s0 =", "/", times, minus, "2", "x", "≈0.1235", "7", "x"]
    assert len(axes.lines) == len(nodes) - 1


def test_no_nodes_of_a_clause_overlap_or_leave_the_figure(derived):
    for equation in (Equation.load("csa-s806-12-shear"), derived.equation):
        figure = plot_trees(equation)
        figure.draw_without_rendering()
        boxes = [each.get_bbox_patch().get_window_extent() for each in figure.axes[0].texts]
        assert sum(each.endswith(" =") for each in words(figure.axes[0])) == len(equation.steps)
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_an_equation_of_hundreds_of_steps_has_no_trees_and_says_so(derived):
    huge = equation_of("x", *(f"s{place} + 1" for place in range(200)))
    found = replace(derived.diagnostics, equation=huge)
    assert not has_readable_trees(huge) and "trees" not in diagnostic_figures(found, derived.tests, None)
    tests = replace(derived.tests, inputs=derived.tests.inputs.assign(x=1.0))
    sections = {each.heading: each.blocks for each in diagnostic_sections(found, tests, derived.spec)}
    assert "too large" in sections["Expression trees"][0].text


def test_east_asian_names_have_glyphs_and_change_no_setting():
    if not fonts.fallback_fonts("梁"):
        unavailable("no font for Chinese is installed (Debian: fonts-noto-cjk)")

    def draw():
        return plot_studies(np.array(["孙英明", "はり", "Yost"]), pd.Series([0.9, 1.0, 1.1]))

    settings = matplotlib.rcParams.copy()
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        draw().savefig(io.BytesIO(), format="png")
    assert as_svg(draw()) == as_svg(draw()) and "孙英明" in as_svg(draw()).decode()
    assert matplotlib.rcParams.copy() == settings


@pytest.mark.parametrize(
    ("installed", "text", "expected"),
    [
        (["Yu Gothic", "Microsoft YaHei"], "孙英明", ["Microsoft YaHei", "Yu Gothic"]),
        (["Hiragino Sans GB", "Hiragino Sans"], "はり試験", ["Hiragino Sans", "Hiragino Sans GB"]),
        (["Microsoft YaHei"], "Müller, τ", []),
        (["Arial"], "孙英明", []),
    ],
)
def test_only_installed_fonts_are_asked_for(monkeypatch, installed, text, expected):
    entries = [matplotlib.font_manager.FontEntry(name=name) for name in installed]
    monkeypatch.setattr(fonts.fontManager, "ttflist", entries)
    assert fonts.fallback_fonts(text) == expected


def test_a_calibration_draws_its_own_ratios_and_factors():
    result = package.calibrate(ACI, BEAMS, V)
    factors = result.calibration.factors
    for name in ("calibration", "ratio-histogram"):
        marks = labelled(result.plot(name).axes[0])
        assert [marks[each].get_xdata()[0] for each in ("characteristic", "design")] == [
            factors.characteristic,
            factors.design,
        ]
    assert np.allclose(result.plot("calibration").axes[0].collections[0].get_offsets()[:, 0], np.sort(result.ratios))


@pytest.mark.slow
def test_a_calibrations_report_does_not_replace_the_report_of_derive(symfrp, save):
    options = ("--target", V, "--method", "power-law", "--inputs", "d (mm)", "--code", "none", "--jobs", 1)
    assert symfrp("derive", save(BEAMS), *options, "--out", "out", "--report").status == 0
    before = Manifest.read(Path("out")).jobs["derive"]
    assert symfrp("calibrate", "out", "--report").status == 0
    jobs = Manifest.read(Path("out")).jobs
    assert jobs["derive"] == before and "figures/margin-parity.svg" in jobs["calibrate"].files
    assert Path("out/calibration.html").read_text(encoding="utf-8").count("<img") == 4
    assert symfrp("calibrate", "out", "--force").status == 0 and list(Path("out").glob("figures/margin-*")) == []
    assert not Path("out/calibration.html").exists() and Path("out/figures/parity.svg").exists()
