"""The document of a service-life study."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from symfrp.errors import quoted
from symfrp.report import ageing_figures
from symfrp.report.document import Document, Pictures, Section, Table, Text, paragraphs
from symfrp.workflows.durability.result import Durability

FIGURES = ("retention", "time-to-retention", "ageing", "arrhenius", "master-curve")
_MOST_SETS_IN_FULL = 3
"""With more sets of tests than this, a figure has a panel only for each set's best-fitting law."""
_MOST_YEARS = 1000
"""The longest service life. A longer time is not printed, because it would depend only on the form of the law."""


def durability_document(result: Durability) -> Document:
    """Return the document: the laws, the time to a retention, the factors and their limits."""
    service = result.service
    retention = f"Retention after {service.years:g} years at {service.temperature:g} °C, with 95% intervals"
    through_life = Pictures({"retention": "The mean retention by each law, through the service life."})
    sections = [
        Section("", paragraphs([*result.tests.notes, _columns_taken(result)])),
        Section(retention, [Table(result.laws, ".1f"), through_life]),
        _times(result),
        Section("Reduction factors", [Table(result.factors, ".2f"), *paragraphs(result.notes)]),
        _evidence(result),
    ]
    sheets = {
        "Laws": result.laws,
        "Factors": result.factors,
        "Time to retention": finite_times(result).assign(**{"retention (%)": result.spec.retention}),
        "Specimens": result.specimens,
        "Rates": result.rates,
        "Master curves": result.master_curves,
        "Notes": pd.DataFrame({"note": result.notes}),
    }
    return Document("Service life", sections, _figures(result), sheets)


def _columns_taken(result: Durability) -> str:
    target, time, temperature, by, series = result.columns
    sentences = [f'The result is "{target}", the time of exposure "{time}" and its temperature "{temperature}".']
    sentences += [f'Each level of "{by}" is fitted separately.' if by else "All rows are fitted together."]
    sentences += [f"Rows with the same {quoted(series)} share an unaged strength."] if series else []
    return " ".join(sentences)


def finite_times(result: Durability) -> pd.DataFrame:
    """Return the times for a file that cannot hold infinity. An infinite time becomes empty; its remark says why."""
    return result.times.replace(np.inf, np.nan)


def _times(result: Durability) -> Section:
    heading = f"Years to {result.spec.retention:g}% retention at {result.service.temperature:g} °C, with 95% intervals"
    times = result.times.drop(columns="extrapolated")
    in_words = times.assign(**{head: times[head].map(_years) for head in ("years", "from", "to")})
    caution = Text("This is when the mean falls to that retention. About half of the bars reach it sooner.")
    caption = "The time by each law, with any interval. An arrow marks a time that is off the scale or infinite."
    return Section(heading, [Table(in_words), caution, Pictures({"time-to-retention": caption})])


def _years(years: float) -> str:
    if math.isnan(years):
        return "-"
    if math.isinf(years):
        return "never"
    if years > _MOST_YEARS:
        return f"over {_MOST_YEARS}"
    return np.format_float_positional(years, precision=3, fractional=False, trim="-")


def _evidence(result: Durability) -> Section:
    points = "the tests" if result.is_measured else "the model's points"
    law = "each law" if len(result.fits) <= _MOST_SETS_IN_FULL else "the best-fitting law"
    captions = {
        "ageing": f"Retention curves by {law}, over {points}.",
        "arrhenius": "Arrhenius plot. A point is the rate that fits one temperature alone, with the law's shape fixed. "
        "Points that bend away from the line suggest that the mechanism changes with temperature.",
        "master-curve": f"Master curve: {points}, shifted to the service temperature by {law}'s activation energy. "
        "To the right of the last point, the curve depends only on the form of the law.",
    }
    return Section(f"How the laws fit {points}", [Pictures(captions)])


def _figures(result: Durability) -> dict[str, Callable[[], Any]]:
    conditions = (result.service.temperature, result.service.years)
    ageing, rates, master = (
        _drawn(result, each) for each in (result.ageing_curves, result.rates, result.master_curves)
    )
    return {
        "retention": partial(ageing_figures.plot_retention, result.curves),
        "time-to-retention": partial(ageing_figures.plot_times, result.times, result.spec.retention, *conditions),
        "ageing": partial(ageing_figures.plot_ageing, result.specimens, ageing),
        "arrhenius": partial(ageing_figures.plot_arrhenius, rates, result.service.temperature),
        "master-curve": partial(ageing_figures.plot_master_curves, result.specimens, master, *conditions),
    }


def _drawn(result: Durability, table: pd.DataFrame) -> pd.DataFrame:
    if len(result.fits) <= _MOST_SETS_IN_FULL:
        return table
    best = result.laws.sort_values("scatter (%)", kind="stable").groupby("tests")["law"].first()
    return table[table["law"] == table["tests"].map(best)]
