"""The figures of a paper's modelling section: training beside testing, specimen by specimen, and relative errors."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from symfrp.errors import counted
from symfrp.export.tables import cell_text
from symfrp.report.style import COLOURS, GREY, MARKERS, dots, label_edges, legend_above, panels, short, use_log_scale

_MOST_POINTS = 4_000
_MOST_SPECIMENS = 800
_WIDEST_ERROR = 200.0
"""The largest relative error that is drawn, in per cent."""
_LOG_SPAN = 20
"""Tests that span more than this factor are drawn on a logarithmic axis, except beside a fitted line."""
_LEAST_R2 = -1.0
_LONGEST_BAR = 3.0
"""The longest RMSE bar, as a multiple of the median RMSE."""


class Parity(NamedTuple):
    """One panel: tests and predictions, with their R² and the least-squares line of prediction on test."""

    measured: np.ndarray
    predicted: np.ndarray
    r2: float
    slope: float
    intercept: float


def plot_fitted_parities(
    parities: Mapping[str, Parity], result: str, title: str, limits: tuple[float, float], colour: str = COLOURS[0]
) -> Figure:
    """Draw each model's predictions against the tests, on the same linear axes, with R² and the fitted line."""
    columns, height = _columns(len(parities), 3), 2.6 if len(parities) <= 6 else 2.1
    figure, grid = panels(len(parities), columns, width=2.8 if len(parities) > 1 else 4.0, height=height)
    for axes, (name, each) in zip(grid, parities.items(), strict=True):
        axes.plot(limits, limits, "--", color=GREY, linewidth=1)
        _draw_points(axes, each.measured, each.predicted, limits, colour)
        words = f"R² = {cell_text(each.r2)}"
        if np.isfinite([each.slope, each.intercept]).all():
            ends = np.array([each.measured.min(), each.measured.max()])
            axes.plot(ends, each.slope * ends + each.intercept, color="black", linewidth=1.1)
            words += f"\ny = {cell_text(each.slope)} x {'-' if each.intercept < 0 else '+'} {abs(each.intercept):.4g}"
        axes.text(0.03, 0.97, words, transform=axes.transAxes, va="top", fontsize=8)
        axes.set(xlim=limits, ylim=limits)
        _name_panel(axes, name)
    label_edges(grid, f"Test {short(result, 26)}", f"Predicted {short(result, 24)}", columns)
    figure.suptitle(title, fontsize=10)
    return figure


def parity_limits(measured: np.ndarray, predicted: Sequence[np.ndarray]) -> tuple[float, float]:
    """Return axis limits that include every test, and the predictions that lie within half the tests' range of them."""
    low, high = float(measured.min()), float(measured.max())
    span = high - low or abs(high) or 1.0
    values = np.concatenate([measured, *predicted])
    near = values[(values >= low - span / 2) & (values <= high + span / 2)]
    return near.min() - 0.03 * span, near.max() + 0.03 * span


def plot_specimens(measured: np.ndarray, predicted: Mapping[str, np.ndarray], result: str, title: str) -> Figure:
    """Draw the tests in their order as a line, and each model's predictions over it as points."""
    columns = 1 if len(predicted) <= 4 else 2
    figure, grid = panels(len(predicted), columns, width=8.4 / columns, height=2.2 if len(predicted) > 1 else 3.0)
    numbers, limits = np.arange(1, len(measured) + 1), parity_limits(measured, list(predicted.values()))
    some, is_logged = _evenly(len(measured), _MOST_SPECIMENS), _spans_decades(measured)
    limits = (measured.min() / 2, measured.max() * 2) if is_logged else limits
    for axes, (name, values) in zip(grid, predicted.items(), strict=True):
        axes.plot(numbers[some], measured[some], ".-", color="#555555", linewidth=0.6, markersize=3, label="test")
        _draw_points(axes, numbers, values, limits, COLOURS[1], _MOST_SPECIMENS).set(
            label="predicted", alpha=0.9, zorder=3
        )
        axes.set(ylim=limits)
        _name_panel(axes, name)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        if is_logged:
            use_log_scale(axes, "y", *limits)
    label_edges(grid, f"Specimen, in the order of the table\n{title}", short(result, 24), columns)
    legend_above(figure, grid)
    return figure


def plot_relative_errors(measured: np.ndarray, errors: Mapping[str, np.ndarray], result: str, title: str) -> Figure:
    """Draw each model's errors, in per cent of the test, against the test. Dashed lines mark 20% either way."""
    columns = _columns(len(errors), 3)
    figure, grid = panels(len(errors), columns, width=3.0 if len(errors) > 1 else 4.0, height=2.6)
    every = np.concatenate(list(errors.values()))
    near = every[np.abs(every) <= _WIDEST_ERROR]
    limits = 1.1 * near.min(initial=-22.0), 1.1 * near.max(initial=22.0)
    for axes, (name, values) in zip(grid, errors.items(), strict=True):
        for level, dashes in ((0, "-"), (-20, "--"), (20, "--")):
            axes.axhline(level, color=GREY, linewidth=0.8, linestyle=dashes)
        _draw_points(axes, measured, values, limits, COLOURS[1])
        axes.set(ylim=limits)
        _name_panel(axes, name)
        if _spans_decades(measured):
            use_log_scale(axes, "x", measured.min(), measured.max())
    label_edges(grid, f"Test {short(result, 26)}", "Relative error (%)", columns)
    figure.suptitle(title, fontsize=10)
    return figure


def plot_score_bars(r2: pd.DataFrame, rmse: pd.DataFrame, result: str) -> Figure:
    """Draw bars of R² and RMSE, from a row for each model and a column for each set of tests.

    A bar that would squeeze the others is cut short and hatched. Its label gives its whole value.
    """
    figure, grid = panels(2, 2, width=4.3, height=0.8 + len(r2) * (0.14 + 0.13 * r2.shape[1]), sharey=True)
    known = rmse.to_numpy()[np.isfinite(rmse.to_numpy())]
    longest = _LONGEST_BAR * (np.median(known) if len(known) else 1.0)
    thickness = 0.8 / r2.shape[1]
    for axes, table, ends in zip(grid, (r2, rmse), ((_LEAST_R2, 1.0), (0.0, longest or np.inf)), strict=True):
        for number, (name, values) in enumerate(table.items()):
            rows = np.flatnonzero(values.notna())
            whole = values.to_numpy()[rows]
            lengths, places = whole.clip(*ends), rows - 0.4 + (number + 0.5) * thickness
            bars = axes.barh(places, lengths, thickness, color=COLOURS[number], label=name)
            for bar, length, value, place in zip(bars, lengths, whole, places, strict=True):
                bar.set_hatch("////" if length != value else "")
                axes.text(max(length, 0), place, f" {_bar_text(value, table is r2)}", va="center", fontsize=7)
        axes.axvline(0, color="black", linewidth=0.8)
        low, high = axes.get_xlim()
        axes.set_xlim(low, high + 0.12 * (high - low))
    grid[0].set_yticks(range(len(r2)), [short(each, 44) for each in r2.index], fontsize=8)
    grid[0].set(xlabel="R²", ylim=(len(r2) - 0.5, -0.5))
    grid[1].set(xlabel=f"RMSE of {short(result, 26)}")
    legend_above(figure, grid)
    return figure


def plot_sweeps(sweeps: Mapping[str, pd.DataFrame], result: str, title: str) -> Figure:
    """Draw R², RMSE and MAE against each swept setting. A table has a row per value, and columns (measure, part)."""
    figure, grid = panels(3 * len(sweeps), width=2.9, height=2.4)
    for row, (name, table) in enumerate(sweeps.items()):
        for axes, measure in zip(grid[3 * row :], ("R2", "RMSE", "MAE"), strict=False):
            for part, colour, marker in zip(table[measure], COLOURS, MARKERS, strict=False):
                axes.plot(
                    range(len(table)), table[measure][part], marker=marker, markersize=4, color=colour, label=part
                )
            some = _evenly(len(table), 12)
            axes.set_xticks(some, [short(each, 9) for each in table.index[some]], fontsize=8)
            axes.set(xlabel=short(name), ylabel="R²" if measure == "R2" else measure)
    figure.supxlabel(f"{short(result)}. {title}", fontsize=9)
    legend_above(figure, grid)
    return figure


def _spans_decades(measured: np.ndarray) -> bool:
    return bool(0 < _LOG_SPAN * measured.min() < measured.max())


def _bar_text(value: float, is_r2: bool) -> str:
    return cell_text(value) if is_r2 or abs(value) >= 0.1 else f"{value:.3g}"


def _columns(count: int, most: int) -> int:
    return 2 if count == 4 else min(count, most)


def _evenly(count: int, most: int) -> np.ndarray:
    return np.arange(0, count, -(-count // most))


def _name_panel(axes: Any, name: str) -> None:
    axes.set_title(short(name, 38), fontsize=8.5)
    axes.tick_params(labelsize=8)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set_fontsize(8)
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))


def _draw_points(
    axes: Any, x: np.ndarray, y: np.ndarray, limits: tuple[float, float], colour: str, most: int = _MOST_POINTS
) -> Any:
    """Draw the points whose y is inside the limits. Note how many are outside, and whether only a sample is drawn."""
    some, is_inside = _evenly(len(x), most), (y >= limits[0]) & (y <= limits[1])
    remarks = [f"{counted(int((~is_inside).sum()), 'prediction')} off the scale"] * (not is_inside.all())
    remarks += [f"one point in {some[1]} is drawn"] if len(some) < len(x) else []
    if remarks:
        axes.text(0.98, 0.03, "\n".join(remarks), transform=axes.transAxes, ha="right", va="bottom", fontsize=8)
    drawn = some[is_inside[some]]
    return dots(axes, x[drawn], y[drawn], color=colour)
