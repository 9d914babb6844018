"""Figures of new tests against an equation, and of planned tests among the earlier ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from symfrp.equation.origin import StudyScatter
from symfrp.report.style import COLOURS, GREY, dots, legend_above, literal, panels, use_log_scale

_MOST_NUMBERED = 30


def plot_new_tests(checked: pd.DataFrame, scatter: StudyScatter | None, laboratories: pd.DataFrame) -> Figure:
    """Draw test / prediction for each new test, with the margins, and the new laboratories among earlier studies."""
    figure, grid = panels(1 + (scatter is not None), width=4.4, height=3.2, sharey=True)
    axes, places = grid[0], np.arange(1, len(checked) + 1)
    is_beyond = checked["beyond design"].to_numpy()
    axes.plot(places[~is_beyond], checked["ratio"][~is_beyond], "o", color=COLOURS[0], markersize=4, label="new tests")
    if is_beyond.any():
        axes.plot(
            places[is_beyond], checked["ratio"][is_beyond], "X", color=COLOURS[1], label="beyond the design value"
        )
    if scatter is None:
        axes.plot(places, checked["design"] / checked["predicted"], "_", color=COLOURS[1], label="design value")
    else:
        for each in grid:
            each.axhspan(*scatter.interval, color=GREY, alpha=0.18, linewidth=0, label="95% of tests")
            each.axhline(scatter.characteristic, color=COLOURS[4], linestyle="--", label="characteristic value")
            each.axhline(scatter.design, color=COLOURS[1], label="design value")
        earlier = np.exp(scatter.mean + np.array(scatter.offsets))
        grid[1].plot(np.linspace(0, 100, len(earlier)), earlier, ".", color=COLOURS[-2], label="earlier studies")
        if len(laboratories):
            ranks = 100 * np.interp(laboratories["ratio"], earlier, np.linspace(0, 1, len(earlier)))
            grid[1].plot(ranks, laboratories["ratio"], "D", color=COLOURS[2], markersize=8, label="new laboratory")
        grid[1].set(xlabel="Rank of a study's mean (%)")
    axes.set(
        xlabel="New test, in the order of the file",
        ylabel="Test / prediction",
        ylim=(0, None),
        xlim=(0, len(places) + 1),
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_above(figure, grid)
    return figure


def plot_planned(tested: pd.DataFrame, planned: pd.DataFrame, headers: Sequence[str], result: str) -> Figure:
    """Draw the earlier results, and the planned specimens' predictions, against each of these inputs."""
    figure, grid = panels(len(headers), sharey=True)
    for place, (axes, header) in enumerate(zip(grid, headers, strict=True)):
        dots(axes, tested[header], tested[result], color=GREY, label="earlier tests")
        axes.plot(planned[header], planned[result], "D", color=COLOURS[1], markersize=5, label="planned, as predicted")
        for number, point in enumerate(planned[[header, result]].to_numpy()[:_MOST_NUMBERED], start=1):
            axes.annotate(str(number), point, xytext=(4, 3), textcoords="offset points", fontsize=7)
        axes.set(xlabel=literal(header), ylabel="" if place % 3 else literal(result))
        for which, name in (("x", header), ("y", result)):
            both = np.append(tested[name], planned[name])
            use_log_scale(axes, which, np.nanmin(both), np.nanmax(both), 6)
    legend_above(figure, grid)
    return figure
