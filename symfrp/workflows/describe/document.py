"""What a description says."""

from functools import partial
from pathlib import Path

from symfrp.errors import setting
from symfrp.report import table_figures
from symfrp.report.document import Document, Pictures, Section, Table, Text, paragraphs
from symfrp.workflows.describe.result import Description
from symfrp.workflows.sections.screening import record_sections, screen_in_short

CAPTIONS = {
    "histograms": "Histograms.",
    "violins": "Violins, with medians.",
    "scatter": "Each pair.",
    "correlation": "Pearson correlations.",
}
_MAIN_STATISTICS = 10


def description_document(result: Description) -> Document:
    """The statistics, what must be settled, and the pictures."""
    statistics, tests = result.statistics, result.tests
    others = statistics.iloc[:, [0, *range(_MAIN_STATISTICS, statistics.shape[1])]]
    tables = [Table(statistics.iloc[:, :_MAIN_STATISTICS], ".4g"), Table(others, ".4g", is_detail=True)]
    sections = [
        Section(tests.tally(), [*tables, *paragraphs(result.notes)]),
        Section("What each column is", [Table(result.columns), *paragraphs(_about_kinds(result))]),
        Section("To settle before a fit", paragraphs(result.problems, "bad")),
        Section(
            "What could spoil a study", paragraphs(_general_warnings(result), "warning") or [Text("Nothing was found.")]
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
    """The findings on single studies are left to the table of studies."""
    on_studies = {each.text for each in result.tests.findings if each.study}
    return [*(text for text in result.warnings if text not in on_studies), *screen_in_short(result.tests)]


def _about_kinds(result: Description) -> list[str]:
    lines = [f"If a kind is wrong, add {setting('kinds', {'COL': 'KIND'})}. symfrp kinds lists them."]
    if (target := result.tests.target.name) is None:
        return lines
    if side := result.tests.kinds[target].safe_side:
        return [*lines, f'For "{target}", a {side} value is the safe one.']
    return [*lines, f'The kind of "{target}" does not show which side is safe, so a calibration will ask.']
