"""Figures of a table of tests, and of SHAP values."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from symfrp.assess.explanation import Shap
from symfrp.columns import is_category
from symfrp.report.style import COLOURS, dots, name_levels, panels, short

_MOST_NUMBERED = 16
_MOST_IN_MATRIX = 8


def plot_histograms(numbers: pd.DataFrame) -> Figure:
    """Draw a histogram of each column."""
    figure, grid = panels(numbers.shape[1])
    for axes, (header, column) in zip(grid, numbers.items(), strict=True):
        axes.hist(column.dropna(), bins=20, color=COLOURS[0])
        axes.set(xlabel=short(header), ylabel="Tests")
    return figure


def plot_violins(numbers: pd.DataFrame) -> Figure:
    """Draw a violin plot of each column, with its median."""
    figure, grid = panels(numbers.shape[1], columns=5, width=2.0, height=3.0)
    for axes, (header, column) in zip(grid, numbers.items(), strict=True):
        axes.violinplot(column.dropna(), showmedians=True)
        axes.set(ylabel=short(header), xticks=[])
    return figure


def plot_scatter_matrix(numbers: pd.DataFrame) -> Figure:
    """Draw a scatter matrix of the last columns, which include the target."""
    numbers = numbers.iloc[:, -_MOST_IN_MATRIX:]
    count = max(numbers.shape[1] - 1, 1)
    figure, grid = panels(count**2, columns=count, width=1.7, height=1.5, sharex="col", sharey="row")
    for place, axes in enumerate(grid):
        row, column = divmod(place, count)
        if column > row:
            axes.remove()
            continue
        x, y = numbers.iloc[:, column], numbers.iloc[:, row - count]
        dots(axes, x, y).set_rasterized(True)
        axes.set(xlabel=short(x.name, 18) if row == count - 1 else "", ylabel="" if column else short(y.name, 16))
    return figure


def plot_matrix(table: pd.DataFrame, label: str, is_signed: bool = False) -> Figure:
    """Draw a heat map of a square table."""
    # With more than sixteen rows the cells show no numbers, and need space only for their names.
    cells = max(min(len(table), _MOST_NUMBERED), 0.36 * len(table))
    figure, (axes,) = panels(1, width=3 + 0.55 * cells, height=2 + 0.5 * cells)
    image = axes.imshow(table, **({"cmap": "PuOr", "vmin": -1, "vmax": 1} if is_signed else {"cmap": "Blues"}))
    names = [short(each, 22) for each in table.index]
    axes.set_xticks(range(len(table)), names, rotation=45, ha="right")
    axes.set_yticks(range(len(table)), names)
    for (row, column), value in np.ndenumerate(table.to_numpy() if len(table) <= _MOST_NUMBERED else np.empty((0, 0))):
        if np.isfinite(value):
            is_dark = sum(image.to_rgba(value)[:3]) < 1.4
            axes.text(
                column,
                row,
                f"{value:.2f}" if abs(value) < 10 else f"{value:.3g}",
                ha="center",
                va="center",
                fontsize=8,
                color="w" if is_dark else "k",
            )
    figure.colorbar(image, label=label, shrink=0.7)
    return figure


def plot_beeswarm(shap: Shap, result: str) -> Figure:
    """Plot each test's SHAP values, with the inputs in order of importance."""
    order, rng = np.argsort(np.abs(shap.values).mean(axis=0)), np.random.default_rng(0)
    figure, (axes,) = panels(1, width=6.4, height=1.2 + 0.45 * len(order))
    for height, place in enumerate(order):
        column, values = shap.rows.iloc[:, place], shap.values[:, place]
        bins = np.digitize(values, np.linspace(shap.values.min(), shap.values.max(), 40))
        spread = 0.4 * np.bincount(bins)[bins] / np.bincount(bins).max() * rng.uniform(-1, 1, len(values))
        colour = (
            {"color": COLOURS[-1]}
            if is_category(column)
            else {"c": column.rank(pct=True), "cmap": "viridis", "vmin": 0, "vmax": 1}
        )
        drawn = dots(axes, values, height + spread, **colour)
        if not is_category(column) and len(figure.axes) == 1:
            figure.colorbar(drawn, ticks=[0, 1], label="Value of the input").set_ticklabels(["low", "high"])
    axes.set_yticks(range(len(order)), [short(each) for each in shap.rows.columns[order]])
    axes.set_xlabel(f"SHAP value, {short(result)}")
    return figure


def plot_dependence(shap: Shap, result: str) -> Figure:
    """Plot each input's SHAP values against the input."""
    figure, grid = panels(shap.rows.shape[1])
    for place, (axes, (header, column)) in enumerate(zip(grid, shap.rows.items(), strict=True)):
        if is_category(column):
            codes, levels = pd.factorize(column.astype(str), sort=True)
            dots(axes, codes, shap.values[:, place])
            name_levels(axes, list(levels))
        else:
            dots(axes, column, shap.values[:, place])
        axes.set(xlabel=short(header), ylabel="" if place % 3 else f"SHAP value, {short(result, 16)}")
    return figure


def plot_one_test(shap: Shap, result: str) -> Figure:
    """Draw a waterfall chart from the mean prediction to the prediction for the first row."""
    order = np.argsort(np.abs(shap.values[0]))
    values = shap.values[0, order]
    figure, (axes,) = panels(1, width=6.4, height=1.2 + 0.35 * len(order))
    names = [
        f"{short(h, 24)} = {short(f'{v:.4g}' if isinstance(v, float) else v, 12)}"
        for h, v in shap.rows.iloc[0].iloc[order].items()
    ]
    colours = [COLOURS[1] if value > 0 else COLOURS[0] for value in values]
    axes.barh(range(len(order)), values, left=shap.base + np.cumsum(values) - values, color=colours, tick_label=names)
    axes.axvline(shap.base, color=COLOURS[-1], linewidth=1)
    axes.set_xlabel(f"{short(result)}: from the mean, {shap.base:.4g}, to {shap.base + values.sum():.4g}")
    return figure
