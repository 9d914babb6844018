"""Figures that set several models beside each other."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from symfrp.report.fit_figures import draw_parity
from symfrp.report.style import COLOURS, panels, short

_CORRELATIONS = (0.0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_WIDEST = 2.0
"""A model that spreads more than this, against the tests, is off the Taylor diagram."""
_MARKERS = "osD^v"
_GREY = COLOURS[-1]


def plot_parities(target: pd.Series, predicted: Mapping[str, np.ndarray]) -> Figure:
    """A panel for each model, on the same axes."""
    figure, grid = panels(len(predicted), width=2.9, height=3.0, sharex=True, sharey=True)
    for axes, (name, values) in zip(grid, predicted.items(), strict=True):
        draw_parity(axes, target, values)
        axes.set_title(short(name, 38), fontsize=9)
    for place, axes in enumerate(grid):
        axes.set(ylabel=axes.get_ylabel() * (place % 3 == 0), xlabel=axes.get_xlabel() * (place >= len(grid) - 3))
        axes.tick_params(labelbottom=True)
    return figure


def plot_taylor(target: pd.Series, predicted: Mapping[str, np.ndarray]) -> Figure:
    """Each model's spread and correlation. Its distance from the tests is its error, once its bias is removed."""
    points = {name: taylor_point(target.to_numpy(), values) for name, values in predicted.items()}
    reach = max([1.25, *(1.05 * spread for spread, _ in points.values() if spread <= _WIDEST)])
    figure, (axes,) = panels(1, width=7.6, height=4.2)
    _draw_grid(axes, reach)
    styles = zip(points.items(), cycle(COLOURS[:-1]), cycle(_MARKERS))
    for number, ((name, (spread, correlation)), colour, marker) in enumerate(styles):
        is_shown = spread <= _WIDEST and correlation >= 0
        place = (spread * correlation, spread * np.sqrt(max(1 - correlation**2, 0))) if is_shown else (np.nan, np.nan)
        label = f" {short(name, 44)}{'' if is_shown else ' (off the scale)'}"
        look = {"markersize": 5 if number else 9, "zorder": 3 if number else 2, "alpha": 0.85}
        axes.plot(*place, marker, color=colour, label=label, **look)
    axes.plot(1, 0, "*", color="black", markersize=12, clip_on=False, label=" the tests")
    of = f"ln {short(target.name)}" if (target > 0).all() else short(target.name)
    axes.set(
        xlabel=f"Standard deviation of {of}, over the tests'", xlim=(0, 1.1 * reach), ylim=(0, 1.1 * reach), aspect=1
    )
    figure.legend(loc="outside right center", frameon=False, fontsize=8)
    return figure


def taylor_point(measured: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """The predictions' standard deviation over the tests', and their correlation; of logarithms, for positive tests."""
    with np.errstate(all="ignore"):
        pairs = np.log([measured, predicted]) if (measured > 0).all() else np.array([measured, predicted])
        pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
        if pairs.shape[1] < 2:
            return np.nan, np.nan
        return float(pairs[1].std() / pairs[0].std()), float(np.nan_to_num(np.corrcoef(pairs)[0, 1]))


def _draw_grid(axes: Any, reach: float) -> None:
    """Arcs of equal spread, rays of equal correlation, and dotted arcs of equal error."""
    quarter, half = np.linspace(0, np.pi / 2, 60), np.linspace(0, np.pi, 200)
    for radius in (1.0, reach):
        axes.plot(radius * np.cos(quarter), radius * np.sin(quarter), color=_GREY, linewidth=0.8)
    for correlation in _CORRELATIONS:
        x, y = reach * correlation, reach * np.sqrt(1 - correlation**2)
        axes.plot([0, x], [0, y], color=_GREY, linewidth=0.3)
        axes.text(1.01 * x + 0.005, 1.01 * y, f"{correlation:g}", fontsize=8)
    axes.text(0.8 * reach, 0.8 * reach, "Correlation", rotation=-45, ha="center", va="center")
    for error in (0.25, 0.5, 0.75, 1.0):
        along, up = 1 + error * np.cos(half), error * np.sin(half)
        axes.plot(np.where(np.hypot(along, up) <= reach, along, np.nan), up, ":", color=_GREY, linewidth=0.8)
