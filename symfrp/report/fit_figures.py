"""Figures of how well a model predicts."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from symfrp.columns import is_category
from symfrp.report.style import COLOURS, dots, literal, panels, short, use_log_scale

_BAND = 0.2
_MOST_STUDIES = 70
_MOST_LOSS = 1000
"""As a multiple of the last loss."""
_GREY = COLOURS[-1]


def plot_parity(target: pd.Series, predicted: np.ndarray) -> Figure:
    """Each test against its prediction."""
    figure, (axes,) = panels(1, width=4.6, height=4.3)
    draw_parity(axes, target, predicted)
    return figure


def draw_parity(axes: Any, target: pd.Series, predicted: np.ndarray) -> None:
    """With dashed lines where the prediction is 20% over or under the test."""
    shown = np.isfinite(predicted) & ((predicted > 0) | (target.min() <= 0))
    low = min(target.min(), predicted[shown].min(initial=np.inf))
    high = max(target.max(), predicted[shown].max(initial=-np.inf))
    ends = np.array([target.min(), target.max()])
    axes.plot([low, high], [low, high], color=_GREY, linewidth=1)
    for factor in (1 - _BAND, 1 + _BAND):
        axes.plot(factor * ends, ends, "--", color=_GREY, linewidth=0.8)
    dots(axes, predicted[shown], target[shown])
    axes.set(xlabel=f"Predicted {short(target.name)}", ylabel=f"Test {short(target.name)}")
    for which in "xy":
        use_log_scale(axes, which, low, high)


def plot_ratios(inputs: pd.DataFrame, ratios: pd.Series) -> Figure:
    """Test / prediction against each input."""
    figure, grid = panels(inputs.shape[1], sharey=True)
    for place, (axes, (header, column)) in enumerate(zip(grid, inputs.items(), strict=True)):
        axes.axhline(1, color=_GREY, linewidth=1)
        dots(axes, [short(level, 10) for level in column] if is_category(column) else column, ratios)
        axes.set(xlabel=short(header), ylabel="" if place % 3 else "Test / predicted")
        use_log_scale(axes, "y", ratios.min(), ratios.max())
        if not is_category(column):
            use_log_scale(axes, "x", column.min(), column.max())
    return figure


def plot_studies(studies: np.ndarray, ratios: pd.Series) -> Figure:
    """The largest studies, in order of their mean ratio."""
    grouped = np.log(ratios).groupby(studies)
    order = grouped.mean()[grouped.size().nlargest(_MOST_STUDIES).index].sort_values().index
    figure, (axes,) = panels(1, width=6.4, height=0.8 + 0.16 * len(order))
    places = pd.Series(studies).map({name: place for place, name in enumerate(order)})
    axes.axvline(1, color=_GREY, linewidth=1)
    dots(axes, ratios, places)
    axes.set_yticks(range(len(order)), [short(name) for name in order], fontsize=8)
    axes.set(xlabel="Test / predicted", ylim=(-1, len(order)))
    use_log_scale(axes, "x", ratios.min(), ratios.max())
    return figure


def plot_front(front: pd.DataFrame, metric: str) -> Figure:
    """Error against size, with the chosen equation marked."""
    figure, (axes,) = panels(1, width=4.6, height=4.3)
    axes.plot(front["size"], front["error"], "o-", color=COLOURS[0], drawstyle="steps-post", markersize=4)
    axes.plot(
        *front.loc[front["chosen"], ["size", "error"]].to_numpy().T, "D", color=COLOURS[1], markersize=8, label="chosen"
    )
    axes.set(xlabel="Size (nodes)", ylabel=f"Training {metric}")
    axes.legend(frameon=False)
    return figure


def plot_search(logbooks: Sequence[Any]) -> Figure:
    """The best loss of each run of GEP as it went, from DEAP's logbooks."""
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
    """From the columns input, curve, value and predicted. The first curve is drawn heaviest."""
    figure, grid = panels(curves["input"].nunique(), height=2.8)
    for place, (axes, (header, own)) in enumerate(zip(grid, curves.groupby("input", sort=False), strict=True)):
        styles = zip(own.groupby("curve", sort=False), cycle(COLOURS), cycle(["-", "--", "-.", ":", (0, (5, 1))]))
        for number, ((name, curve), colour, dashes) in enumerate(styles):
            axes.plot(
                curve["value"],
                curve["predicted"],
                color=colour,
                linestyle=dashes,
                linewidth=1.2 if number else 2.2,
                label=f" {short(name)}",
            )
        axes.set(xlabel=short(header), ylabel="" if place % 3 else short(result))
    if curves["curve"].nunique() > 1:
        figure.legend(
            *grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=min(len(grid) + 1, 4), frameon=False
        )
    return figure


def plot_bars(table: pd.DataFrame) -> Figure:
    """One panel a column, one bar an input."""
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
    """On normal probability paper a lognormal ratio is a straight line."""
    from scipy.stats import norm

    figure, (axes,) = panels(1, width=4.6, height=4.3)
    ordered = np.sort(ratios.dropna())
    scores = norm.ppf((np.arange(len(ordered)) + 0.5) / len(ordered))
    axes.plot(np.exp(np.log(ordered).mean() + np.log(ordered).std() * scores), scores, color=_GREY, label="lognormal")
    dots(axes, ordered, scores)
    for (name, value), colour in zip(marks.items(), COLOURS[1:], strict=False):
        axes.axvline(value, color=colour, linestyle="--", label=name)
    axes.set(xlabel="Test / predicted", ylabel="Standard normal score")
    use_log_scale(axes, "x", ordered[0], ordered[-1])
    axes.legend(frameon=False, loc="lower right")
    return figure
