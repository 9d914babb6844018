"""The document that `describe` shows."""

from functools import partial
from pathlib import Path

from symfrp.errors import setting
from symfrp.report import table_figures
from symfrp.report.document import Document, Pictures, Section, Table, Text, paragraphs
from symfrp.workflows.describe.result import Description
from symfrp.workflows.sections.screening import record_sections, screen_in_short

CAPTIONS = {
    "histograms": "Histograms.",
    "violins": "Violin plots, with medians.",
    "scatter": "Scatter plots of each pair of columns.",
    "correlation": "Pearson correlations.",
}
_MAIN_STATISTICS = 10


def description_document(result: Description) -> Document:
    """Return the document: the statistics, the problems to resolve, and the figures."""
    statistics, tests = result.statistics, result.tests
    others = statistics.iloc[:, [0, *range(_MAIN_STATISTICS, statistics.shape[1])]]
    tables = [Table(statistics.iloc[:, :_MAIN_STATISTICS], ".4g"), Table(others, ".4g", is_detail=True)]
    sections = [
        Section(tests.tally(), [*tables, *paragraphs(result.notes)]),
        Section("What each column is", [Table(result.columns), *paragraphs(_about_kinds(result))]),
        Section("To resolve before a fit", paragraphs(result.problems, "bad")),
        Section(
            "What could affect a fit", paragraphs(_general_warnings(result), "warning") or [Text("Nothing was found.")]
        ),
        *record_sections(tests, result.studies),
        Section("Figures", [Pictures(CAPTIONS)]),
    ]
    plotted = result.numbers[result.correlations.columns]
    figures = {
        "histograms": partial(table_figures.plot_histograms, plotted),
        "violins": partial(table_figures.plot_violins, plotted),
        "scatter": partial(table_figures.plot_scatter_matrix, plotted),
        "correlation": partial(table_figures.plot_matrix, result.correlations, "Correlation", is_signed=True),
    }
    file = result.spec.file
    title = f"The tests in {Path(file).name}" if isinstance(file, str) else "The tests"
    return Document(title, sections, {} if plotted.empty else figures)


def _general_warnings(result: Description) -> list[str]:
    """List the warnings, except the findings on single studies, which are in the table of studies."""
    on_studies = {each.text for each in result.tests.findings if each.study}
    return [*(text for text in result.warnings if text not in on_studies), *screen_in_short(result.tests)]


def _about_kinds(result: Description) -> list[str]:
    lines = [f"If a kind is wrong, add {setting('kinds', {'COL': 'KIND'})}. To list the kinds, run symfrp kinds."]
    if (target := result.tests.target.name) is None:
        return lines
    if side := result.tests.kinds[target].safe_side:
        return [*lines, f'For "{target}", a {side} value is the safe one.']
    return [*lines, f'The kind of "{target}" does not show which side is safe, so a calibration will ask.']
