"""Figures of how well a model predicts."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from symfrp.columns import is_category
from symfrp.errors import counted
from symfrp.report.style import (
    COLOURS,
    DASHES,
    GREY,
    dots,
    legend_above,
    literal,
    name_levels,
    panels,
    short,
    use_log_scale,
)

_BAND = 0.2
_MOST_STUDIES = 70
_MOST_LOSS = 1000
"""The greatest loss that is drawn, as a multiple of the final loss."""
_MOST_LEVELS = 12
_SLANT_HEIGHT = 0.8
"""The inches that slanted names take from a row of panels."""
_WHISKERS = (5, 95)
"""The ends of a box plot's whiskers, as percentiles."""


def plot_parity(target: pd.Series, predicted: np.ndarray) -> Figure:
    """Plot each test against its prediction."""
    figure, (axes,) = panels(1, width=4.6, height=4.3)
    draw_parity(axes, target, predicted)
    return figure


def draw_parity(axes: Any, target: pd.Series, predicted: np.ndarray, limits: tuple[float, float] | None = None) -> None:
    """Draw each test against its prediction, with dashed lines where the prediction is 20% over or under the test.

    Predictions beyond `limits` are counted in a note.
    """
    shown = np.isfinite(predicted) & ((predicted > 0) | (target.min() <= 0))
    low, high = limits or (predicted[shown].min(initial=target.min()), predicted[shown].max(initial=target.max()))
    shown &= (predicted >= low) & (predicted <= high)
    ends = np.array([target.min(), target.max()])
    axes.plot([low, high], [low, high], color=GREY, linewidth=1)
    for factor in (1 - _BAND, 1 + _BAND):
        axes.plot(factor * ends, ends, "--", color="#555555", linewidth=0.8)
    dots(axes, predicted[shown], target[shown])
    if hidden := int((~shown & ~np.isnan(predicted)).sum()):
        words = f"{counted(hidden, 'prediction')} off the scale"
        axes.text(0.98, 0.02, words, transform=axes.transAxes, ha="right", va="bottom", fontsize=8, color=COLOURS[1])
    axes.set(xlabel=f"Predicted {short(target.name)}", ylabel=f"Test {short(target.name)}")
    for which in "xy":
        use_log_scale(axes, which, low, high)


def plot_ratio_histogram(ratios: pd.Series, marks: Mapping[str, float] | None = None) -> Figure:
    """Draw a histogram of test / prediction, with bins of equal width on the scale of the axis."""
    figure, (axes,) = panels(1, width=4.6, height=4.3)
    values, marks = ratios.dropna().to_numpy(), marks or {}
    reached = [values.min(), values.max(), 1.0, *marks.values()]
    use_log_scale(axes, "x", min(reached), max(reached))
    spaced = np.geomspace if axes.get_xscale() == "log" else np.linspace
    bands = int(np.clip(1.5 * np.sqrt(len(values)), 5, 40))
    edges = spaced(0.999 * values.min(), 1.001 * values.max(), bands + 1)
    axes.hist(values, edges, color=COLOURS[0], edgecolor="white", linewidth=0.4)
    axes.axvline(1, color="black", linewidth=1)
    for (name, value), colour in zip(marks.items(), COLOURS[1:], strict=False):
        axes.axvline(value, color=colour, linestyle="--", label=name)
    axes.set(xlabel="Test / predicted", ylabel="Tests")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    if marks:
        legend_above(figure, [axes])
    return figure


def plot_ratios(inputs: pd.DataFrame, ratios: pd.Series) -> Figure:
    """Plot test / prediction against each input, with a box for each level of a category."""
    figure, grid = panels(inputs.shape[1], sharey=True)
    for place, (axes, (header, column)) in enumerate(zip(grid, inputs.items(), strict=True)):
        axes.axhline(1, color=GREY, linewidth=1)
        axes.set(xlabel=short(header), ylabel="" if place % 3 else "Test / predicted")
        if is_category(column):
            _draw_boxes(axes, column, ratios)
        else:
            dots(axes, column, ratios)
            use_log_scale(axes, "x", column.min(), column.max())
        use_log_scale(axes, "y", ratios.min(), ratios.max())
    slanted_rows = {place // 3 for place, axes in enumerate(grid) if _has_slanted_names(axes)}
    figure.set_figheight(figure.get_figheight() + _SLANT_HEIGHT * len(slanted_rows))
    return figure


def _has_slanted_names(axes: Any) -> bool:
    return bool(axes.patches) and axes.get_xticklabels()[0].get_rotation() > 0


def _draw_boxes(axes: Any, column: pd.Series, ratios: pd.Series) -> None:
    """Draw a box for each of the commonest levels, with its count of tests."""
    known = pd.DataFrame({"level": column.to_numpy(), "ratio": ratios.to_numpy()}).dropna()
    by_level = dict(iter(known["ratio"].groupby(known["level"].astype(str))))
    levels = sorted(sorted(by_level, key=lambda level: -len(by_level[level]))[:_MOST_LEVELS])
    if not levels:
        return
    axes.boxplot(
        [by_level[level] for level in levels],
        positions=range(len(levels)),
        whis=_WHISKERS,
        widths=0.6,
        patch_artist=True,
        boxprops={"facecolor": "#DCECF7", "edgecolor": COLOURS[0]},
        medianprops={"color": COLOURS[1], "linewidth": 1.5},
        flierprops={"markersize": 3, "markerfacecolor": COLOURS[0], "markeredgewidth": 0, "alpha": 0.55},
    )
    name_levels(axes, levels, [len(by_level[level]) for level in levels])
    if len(by_level) > len(levels):
        axes.set_xlabel(f"{short(column.name, 16)}: {len(levels)} commonest of {len(by_level)}")


def plot_studies(studies: np.ndarray, ratios: pd.Series) -> Figure:
    """Plot the ratios of the largest studies, in order of their mean ratio."""
    grouped = np.log(ratios).groupby(studies)
    order = grouped.mean()[grouped.size().nlargest(_MOST_STUDIES).index].sort_values().index
    figure, (axes,) = panels(1, width=6.4, height=0.8 + 0.16 * len(order))
    places = pd.Series(studies).map({name: place for place, name in enumerate(order)})
    axes.axvline(1, color=GREY, linewidth=1)
    dots(axes, ratios, places)
    axes.set_yticks(range(len(order)), [short(name) for name in order], fontsize=8)
    axes.set(xlabel="Test / predicted", ylim=(-1, len(order)))
    use_log_scale(axes, "x", ratios.min(), ratios.max())
    return figure


def plot_front(front: pd.DataFrame, metric: str) -> Figure:
    """Plot error against size, on the fitted tests and on any unseen ones, with the chosen equation marked."""
    figure, (axes,) = panels(1, width=4.6, height=4.3)
    lines = {"error": ("training", "o-", COLOURS[0]), "unseen error": ("unseen", "s--", COLOURS[2])}
    heads = [head for head in lines if head in front and front[head].notna().any()]
    for head in heads:
        label, dashes, colour = lines[head]
        axes.plot(front["size"], front[head], dashes, color=colour, drawstyle="steps-post", markersize=4, label=label)
    chosen = front[front["chosen"]].melt("size", heads)
    ring = {"markersize": 11, "markerfacecolor": "none", "markeredgewidth": 1.5}
    axes.plot(chosen["size"], chosen["value"], "o", color=COLOURS[1], label="chosen", **ring)
    axes.set(xlabel="Size (nodes)", ylabel=metric[:1].upper() + metric[1:])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)
    return figure


def plot_search(logbooks: Sequence[Any]) -> Figure:
    """Plot the best loss during each run of GEP, from DEAP's logbooks."""
    figure, (axes,) = panels(1, width=5, height=3.2)
    final = max(logbook.select("loss")[-1] for logbook in logbooks)
    for number, (logbook, colour) in enumerate(zip(logbooks, cycle(COLOURS)), start=1):
        evaluations, loss = map(np.array, logbook.select("evaluations", "loss"))
        # While it breaks a constraint, a run's loss is far off the scale.
        axes.plot(evaluations, np.where(loss <= _MOST_LOSS * final, loss, np.nan), color=colour, label=f"run {number}")
    axes.set(xlabel="Candidates scored", ylabel="Best loss, with penalties")
    axes.legend(frameon=False)
    return figure


def plot_curves(curves: pd.DataFrame, result: str) -> Figure:
    """Plot curves from the columns input, curve, value and predicted. The first curve is thickest and on top."""
    figure, grid = panels(curves["input"].nunique(), height=2.8)
    # Line styles are assigned by name, because a panel may lack some of the curves.
    looks = {
        name: {"color": colour, "linestyle": dashes, "linewidth": 1.2 if number else 2.4, "zorder": 2 if number else 3}
        for number, (name, colour, dashes) in enumerate(zip(curves["curve"].unique(), cycle(COLOURS), cycle(DASHES)))
    }
    for place, (axes, (header, own)) in enumerate(zip(grid, curves.groupby("input", sort=False), strict=True)):
        for name, curve in own.groupby("curve", sort=False):
            axes.plot(curve["value"], curve["predicted"], label=f" {short(name, 44)}", **looks[name])
        axes.set(xlabel=short(header), ylabel="" if place % 3 else short(result))
    if len(looks) > 1:
        legend_above(figure, grid)
    return figure


def plot_bars(table: pd.DataFrame) -> Figure:
    """Draw a bar chart for each column, with one bar for each input."""
    table = table.sort_values(table.columns[0])
    figure, grid = panels(
        table.shape[1], width=4.6 if table.shape[1] == 1 else 3.3, height=1.2 + 0.3 * len(table), sharey=True
    )
    for axes, (name, values) in zip(grid, table.items(), strict=True):
        axes.barh(
            range(len(table)), values.fillna(0), color=COLOURS[0], tick_label=[short(each) for each in table.index]
        )
        axes.set_xlabel(literal(name))
    return figure


def plot_tail(ratios: pd.Series, marks: Mapping[str, float]) -> Figure:
    """Plot the ratios on normal probability paper, where a lognormal ratio is a straight line."""
    from scipy.stats import norm

    figure, (axes,) = panels(1, width=4.6, height=4.3)
    ordered = np.sort(ratios.dropna())
    scores = norm.ppf((np.arange(len(ordered)) + 0.5) / len(ordered))
    axes.plot(np.exp(np.log(ordered).mean() + np.log(ordered).std() * scores), scores, color=GREY, label="lognormal")
    dots(axes, ordered, scores)
    for (name, value), colour in zip(marks.items(), COLOURS[1:], strict=False):
        axes.axvline(value, color=colour, linestyle="--", label=name)
    axes.set(xlabel="Test / predicted", ylabel="Standard normal score")
    use_log_scale(axes, "x", ordered[0], ordered[-1])
    legend_above(figure, [axes])
    return figure
