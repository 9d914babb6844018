"""Figures for a code committee: what an amendment corrects, how safe a clause is, and how it changes designs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from symfrp.columns import is_category
from symfrp.report.style import COLOURS, DASHES, GREY, dots, legend_above, name_levels, panels, short, use_log_scale

MOST_INPUTS = 6
_PANEL_HEIGHT = 1.9
_SHADE = 0.01
_BESIDE = 0.15
"""How far apart two sets of points are drawn at one level of a category."""


def plot_drifts(inputs: pd.DataFrame, ratios: Mapping[str, np.ndarray]) -> Figure:
    """Plot two sets of ratios against the first few inputs, each divided by its geometric mean, with a fitted line."""
    centred = {name: values / np.exp(np.log(values[_is_valid(values)]).mean()) for name, values in ratios.items()}
    return _against_inputs(inputs, centred, (COLOURS[1], COLOURS[0])[-len(ratios) :], "Test / predicted")


def plot_design_ratios(inputs: pd.DataFrame, ratios: np.ndarray) -> Figure:
    """Plot the ratio of the proposed design value to the current one, against each of the first few inputs."""
    return _against_inputs(inputs, {"": ratios}, COLOURS[:1], "Proposed / today")


def plot_indices(shares: pd.DataFrame, target: float, symbol: str) -> Figure:
    """Plot the reliability indices, and the factor for the target index, against the share of variable load.

    `shares` has the columns load, share, counts and factor, and one more for each index. The shares that count are
    shaded.
    """
    figure, (left, right) = panels(2, height=2.3)
    indices = [head for head in shares if head not in ("load", "share", "counts", "factor")]
    left.axhline(target, color=GREY, linewidth=1, label="target")
    for (load, own), dashes in zip(shares.groupby("load", sort=False), DASHES, strict=False):
        which = f", {short(load, 12)}" * (shares["load"].nunique() > 1)
        for head, colour in zip(indices, COLOURS, strict=False):
            left.plot(
                own["share"], own[head], "o", linestyle=dashes, color=colour, markersize=3, label=f"{head}{which}"
            )
        right.plot(own["share"], own["factor"], "o", linestyle=dashes, color="black", markersize=3)
    counting = shares["share"][shares["counts"]]
    for axes in (left, right):
        axes.axvspan(counting.min() - _SHADE, counting.max() + _SHADE, color="#EEF2F6", zorder=0)
    across = "Live load / total load" if set(shares["load"]) == {"live"} else "Variable load / total load"
    left.set(xlabel=across, ylabel="Reliability index")
    right.set(xlabel=across, ylabel=f"{symbol} for the target")
    legend_above(figure, [left])
    return figure


def _against_inputs(inputs: pd.DataFrame, ratios: Mapping[str, np.ndarray], colours: Any, name: str) -> Figure:
    inputs = inputs.iloc[:, :MOST_INPUTS]
    figure, grid = panels(inputs.shape[1], height=_PANEL_HEIGHT, sharey=True)
    shown = np.concatenate([values[_is_valid(values)] for values in ratios.values()])
    for place, (axes, (header, column)) in enumerate(zip(grid, inputs.items(), strict=True)):
        axes.axhline(1, color=GREY, linewidth=1)
        axes.set(xlabel=short(header), ylabel="" if place % 3 else name)
        if is_category(column):
            places, levels = pd.factorize(column.astype(str), sort=True)
            name_levels(axes, list(levels))
        else:
            use_log_scale(axes, "x", column.min(), column.max())
        use_log_scale(axes, "y", shown.min(), shown.max())
        for number, ((label, values), colour) in enumerate(zip(ratios.items(), colours, strict=True)):
            rows = _is_valid(values)
            across = places + _BESIDE * number if is_category(column) else column.to_numpy(dtype=float)
            dots(axes, across[rows], values[rows], color=colour, label=label)
            if not is_category(column) and label:
                _draw_fit(axes, across[rows], values[rows], colour)
    if len(ratios) > 1 and grid:
        legend_above(figure, grid)
    return figure


def _draw_fit(axes: Any, across: np.ndarray, ratios: np.ndarray, colour: str) -> None:
    """Draw the fitted trend: a power of the input if the input is positive, as in the table of drifts."""
    if np.ptp(across) > 0:
        line = np.linspace(across.min(), across.max(), 50)
        scaled = np.log if across.min() > 0 else np.asarray
        fit = np.polynomial.Polynomial.fit(scaled(across), np.log(ratios), 1)
        axes.plot(line, np.exp(fit(scaled(line))), color=colour, linewidth=1.8)


def _is_valid(ratios: np.ndarray) -> np.ndarray:
    return np.isfinite(ratios) & (ratios > 0)
