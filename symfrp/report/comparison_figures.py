"""Figures that compare several models."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from symfrp.report.fit_figures import draw_parity
from symfrp.report.style import COLOURS, GREY, MARKERS, label_edges, panels, short

_FURTHEST = 3.0
"""A prediction that lies beyond every test by more than this factor would squeeze all the panels."""
_CORRELATIONS = (0.0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_ERRORS = (0.25, 0.5, 0.75, 1.0)
_WIDEST = 2.0
"""A model whose standard deviation exceeds this multiple of the tests' is left off the Taylor diagram."""


def plot_parities(target: pd.Series, predicted: Mapping[str, np.ndarray]) -> Figure:
    """Draw a parity plot for each model, on the same axes. Each panel counts the predictions that are off the scale."""
    figure, grid = panels(len(predicted), width=3.0, height=3.0)
    limits = _shared_limits(target, np.concatenate(list(predicted.values())))
    for axes, (name, values) in zip(grid, predicted.items(), strict=True):
        draw_parity(axes, target, values, limits)
        axes.set_title(short(name, 36), fontsize=9)
    label_edges(grid, f"Predicted {short(target.name, 24)}", f"Test {short(target.name, 28)}")
    return figure


def _shared_limits(target: pd.Series, predicted: np.ndarray) -> tuple[float, float]:
    low, high = target.min(), target.max()
    least, most = (low / _FURTHEST, high * _FURTHEST) if low > 0 else (2 * low - high, 2 * high - low)
    near = predicted[(predicted >= least) & (predicted <= most)]
    return near.min(initial=low), near.max(initial=high)


def plot_ratio_histograms(counts: pd.DataFrame) -> Figure:
    """Draw a histogram for each model, from a row per model and a column per band of test / prediction."""
    figure, grid = panels(len(counts), width=3.0, height=2.6, sharey=True)
    places = range(counts.shape[1])
    for axes, (name, row) in zip(grid, counts.iterrows(), strict=True):
        axes.bar_label(axes.bar(places, row, width=0.9, color=COLOURS[0]), fontsize=7)
        axes.set_xticks(places, counts.columns, rotation=50, ha="right", rotation_mode="anchor", fontsize=8)
        axes.set_title(short(name, 36), fontsize=9)
        axes.margins(y=0.1)
    label_edges(grid, "Test / predicted", "Tests")
    return figure


def plot_taylor(target: pd.Series, predicted: Mapping[str, np.ndarray]) -> Figure:
    """Draw a Taylor diagram of each model's spread and correlation.

    A model's distance from the tests is its error after its bias is removed.
    """
    measured, is_logged = target.to_numpy(), bool((target > 0).all())
    points = {name: taylor_point(measured, values) for name, values in predicted.items()}
    reach = max([1.25, *(1.08 * spread for spread, _ in points.values() if spread <= _WIDEST)])
    figure, (axes,) = panels(1, width=8.6, height=max(5.0, 0.5 + 0.2 * len(points)))
    _draw_grid(axes, reach)
    styles = zip(points.items(), cycle(COLOURS[:-1]), cycle(MARKERS))
    for number, ((name, (spread, correlation)), colour, marker) in enumerate(styles):
        is_shown = spread <= _WIDEST and correlation >= 0
        place = (spread * correlation, spread * np.sqrt(max(1 - correlation**2, 0))) if is_shown else (np.nan, np.nan)
        invalid = int((predicted[name] <= 0).sum()) if is_logged else 0
        remark = " (off the scale)" if not is_shown else f" (without {invalid} invalid)" if invalid else ""
        # Hollow markers stay visible where models nearly coincide. The first model's marker is filled.
        face = "none" if number else colour
        look = {"markersize": 7, "markerfacecolor": face, "markeredgewidth": 1.4, "clip_on": False, "zorder": 3}
        axes.plot(*place, marker, color=colour, label=f" {short(name, 38)}{remark}", **look)
    axes.plot(1, 0, "*", color="black", markersize=12, clip_on=False, label=" the tests")
    of = f"ln {short(target.name, 22)}" if is_logged else short(target.name, 22)
    axes.set(xlabel=f"Standard deviation of {of}, model / tests", xlim=(0, 1.1 * reach), ylim=(0, 1.1 * reach))
    axes.set_aspect(1)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)
    figure.set_layout_engine("compressed")
    return figure


def taylor_point(measured: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """Return the standard deviation of the predictions divided by that of the tests, and their correlation.

    Both are computed on logarithms if all the tests are positive.
    """
    with np.errstate(all="ignore"):
        pairs = np.log([measured, predicted]) if (measured > 0).all() else np.array([measured, predicted])
        pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
        if pairs.shape[1] < 2:
            return np.nan, np.nan
        return float(pairs[1].std() / pairs[0].std()), float(np.nan_to_num(np.corrcoef(pairs)[0, 1]))


def _draw_grid(axes: Any, reach: float) -> None:
    """Draw arcs of equal spread, rays of equal correlation, and dotted arcs of equal error."""
    quarter, half = np.linspace(0, np.pi / 2, 60), np.linspace(0, np.pi, 200)
    for radius, dashes in ((1.0, "--"), (reach, "-")):
        axes.plot(radius * np.cos(quarter), radius * np.sin(quarter), dashes, color=GREY, linewidth=0.8)
    for correlation in _CORRELATIONS:
        angle = np.arccos(correlation)
        x, y = reach * np.cos(angle), reach * np.sin(angle)
        axes.plot([0, x], [0, y], color=GREY, linewidth=0.3)
        outward = {"rotation": np.degrees(angle), "rotation_mode": "anchor", "va": "center"}
        axes.text(1.012 * x, 1.012 * y, f"{correlation:g}", fontsize=8, **outward)
    axes.text(0.79 * reach, 0.79 * reach, "Correlation", rotation=-45, ha="center", va="center")
    for error in _ERRORS:
        along, up = 1 + error * np.cos(half), error * np.sin(half)
        axes.plot(np.where(np.hypot(along, up) <= reach, along, np.nan), up, ":", color=GREY, linewidth=0.8)
        axes.text(1.01 - error, 0.015, f"{error:g}", color="#666666", fontsize=7)
    for side in ("left", "bottom"):
        axes.spines[side].set_bounds(0, reach)
    ticks = np.arange(0, reach + 1e-9, 0.25)
    axes.set(xticks=ticks, yticks=ticks)
