"""Figures of ageing tests, and of the laws that extrapolate them.

Every table here has the columns `tests` and `law`, and most figures give each such pair a panel.
"""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from symfrp.durability.laws import ZERO_CELSIUS
from symfrp.report.style import (
    COLOURS,
    DASHES,
    GREY,
    MARKERS,
    label_edges,
    legend_above,
    panels,
    short,
    use_log_scale,
)

_COLUMNS = 4
_HEAT, _RETENTION = "T (°C)", "retention (%)"
_FURTHEST = 1000
"""The longest time that is drawn, in service lives. A longer time is drawn at the edge."""


def plot_ageing(specimens: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """Plot retention against days of exposure: the specimens, and the law at each of their temperatures."""
    figure, grid = _law_panels(curves, sharey=True)
    looks = _temperature_looks(specimens)
    for axes, own_curves, own_specimens in _each_panel(grid, curves, specimens):
        for heat, curve in own_curves.groupby(_HEAT):
            axes.plot(curve["days"], curve[_RETENTION], color=looks[heat]["color"], linewidth=1.2)
        _draw_specimens(axes, own_specimens, "days", looks)
    label_edges(grid, "Days of exposure", "Retention (%)", _COLUMNS)
    legend_above(figure, grid)
    return figure


def plot_arrhenius(rates: pd.DataFrame, service_temperature: float) -> Figure:
    """Plot the rate fitted at each temperature alone, and the law's straight line down to the service temperature."""
    figure, grid = _law_panels(rates)
    for axes, own in _each_panel(grid, rates):
        coldness = 1000 / (own[_HEAT] + ZERO_CELSIUS)
        in_service = own[_HEAT] == service_temperature
        axes.plot(coldness, np.log(own["rate by the law"]), color=COLOURS[0], label="all temperatures together")
        axes.plot(coldness, np.log(own["rate alone"]), "o", color=COLOURS[1], label="each temperature alone")
        axes.axvline(coldness[in_service].iloc[0], color=GREY, linestyle="--", label="service temperature")
        lines = [f"Ea = {own['Ea (kJ/mol)'].iloc[0]:.1f} kJ/mol"]
        lines += [f"no rate at {heat:g} °C" for heat in own[_HEAT][own["is tested"] & own["rate alone"].isna()]]
        axes.text(0.04, 0.04, "\n".join(lines), transform=axes.transAxes, fontsize=8)
    label_edges(grid, "1000 / T (1/K)", "ln of the rate, 1 / τ (1/day)", _COLUMNS)
    legend_above(figure, grid)
    return figure


def plot_master_curves(specimens: pd.DataFrame, curves: pd.DataFrame, temperature: float, life: float) -> Figure:
    """Plot every specimen at its equivalent time in service, with the law and its band."""
    figure, grid = _law_panels(curves, sharey=True)
    looks = _temperature_looks(specimens)
    for axes, curve, own_specimens in _each_panel(grid, curves, specimens):
        if curve["from"].notna().any():
            axes.fill_between(curve["years"], curve["from"], curve["to"], color="#DDDDDD", label="95% band")
        axes.plot(curve["years"], curve[_RETENTION], color="black", linewidth=1.2)
        axes.axvline(life, color=GREY, linestyle="--", label="service life")
        _draw_specimens(axes, own_specimens, "years in service", looks)
        use_log_scale(axes, "x", curve["years"].min(), curve["years"].max(), most_ticks=5)
    label_edges(grid, f"Years at {temperature:g} °C", "Retention (%)", _COLUMNS)
    legend_above(figure, grid)
    return figure


def plot_retention(curves: pd.DataFrame) -> Figure:
    """Plot the laws together for each set of tests, from the columns input, curve, value and predicted."""
    figure, grid = panels(curves["input"].nunique(), width=3.3 if curves["input"].nunique() > 2 else 4.6, height=3.0)
    for axes, (label, own) in zip(grid, curves.groupby("input", sort=False), strict=True):
        for (law, curve), colour, dashes in zip(own.groupby("curve", sort=False), COLOURS, DASHES, strict=False):
            axes.plot(curve["value"], curve["predicted"], color=colour, linestyle=dashes, label=law)
        axes.set(xlabel=short(label), ylabel="Retention (%)", ylim=(-3, 103))
        use_log_scale(axes, "x", own["value"].min(), own["value"].max())
    legend_above(figure, grid)
    return figure


def plot_times(times: pd.DataFrame, retention: float, temperature: float, life: float) -> Figure:
    """Plot each law's time to a retention, with its interval. An arrow means far beyond the service life, or never."""
    figure, (axes,) = panels(1, width=7.0, height=1.0 + 0.28 * len(times))
    years = times[["years", "from", "to"]].to_numpy()
    near = years[(years > 0) & (years <= _FURTHEST * life)]
    start, edge = near.min(initial=life) / 2, near.max(initial=life) * 3
    for place, ((middle, low, high), is_extrapolated) in enumerate(zip(years, times["extrapolated"], strict=True)):
        axes.plot(np.clip([low, high], start, edge), [place, place], color=COLOURS[0], linewidth=1.5)
        if middle <= edge:
            face, label = ("white", "an extrapolation") if is_extrapolated else (COLOURS[0], "inside the tested range")
            axes.plot(middle, place, "o", color=COLOURS[0], markerfacecolor=face, label=label)
        else:
            words = "never reached" if np.isinf(middle) else "off the scale"
            axes.annotate(words, (edge, place), (-8, 3), textcoords="offset points", ha="right", fontsize=8)
        if middle > edge or high > edge:
            axes.plot(edge, place, ">", color=COLOURS[0], clip_on=False)
    axes.axvline(life, color=GREY, linestyle="--", label="service life")
    axes.set_yticks(range(len(times)), [_title(*pair) for pair in zip(times["tests"], times["law"], strict=True)])
    use_log_scale(axes, "x", start, edge)
    axes.set(xlabel=f"Years to {retention:g}% at {temperature:g} °C", xlim=(start, edge), ylim=(len(times) - 0.4, -0.8))
    legend_above(figure, [axes])
    return figure


def _title(tests: str, law: str) -> str:
    return f"{short(tests, 18)}: {law}"


def _law_panels(table: pd.DataFrame, **sharing: bool) -> tuple[Figure, list[Any]]:
    count = len(table[["tests", "law"]].drop_duplicates())
    return panels(count, _COLUMNS, width=2.45, height=2.6, **sharing)


def _each_panel(grid: list[Any], leading: pd.DataFrame, *others: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    """Yield each panel, with its title set, and its own rows of every table."""
    for axes, ((tests, law), own) in zip(grid, leading.groupby(["tests", "law"], sort=False), strict=True):
        axes.set_title(_title(tests, law), fontsize=9)
        yield axes, own, *(each[(each["tests"] == tests) & (each["law"] == law)] for each in others)


def _temperature_looks(specimens: pd.DataFrame) -> dict[float, dict[str, Any]]:
    """Return a colour and a marker for each temperature, from blue (coldest) to orange (hottest).

    The triangle that points down is reserved for censored specimens.
    """
    heats = sorted(set(specimens[_HEAT]))
    colours = colormaps["plasma"](np.linspace(0, 0.78, len(heats)))
    markers = cycle(MARKERS.replace("v", ""))
    return {heat: {"color": colour, "marker": next(markers)} for heat, colour in zip(heats, colours, strict=True)}


def _draw_specimens(axes: Any, specimens: pd.DataFrame, time: str, looks: dict[float, dict[str, Any]]) -> None:
    for heat, own in specimens[~specimens["censored"]].groupby(_HEAT):
        axes.scatter(own[time], own[_RETENTION], s=16, linewidths=0, zorder=3, label=f"{heat:g} °C", **looks[heat])
    if len(censored := specimens[specimens["censored"]]):
        look = {"marker": "v", "facecolors": "none", "edgecolors": [looks[heat]["color"] for heat in censored[_HEAT]]}
        axes.scatter(censored[time], censored[_RETENTION], s=30, zorder=3, label="too degraded: below this", **look)
    axes.update_datalim([(specimens[time].min(), 0)])
