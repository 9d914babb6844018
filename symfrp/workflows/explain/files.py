"""The files that `explain` writes."""

from pathlib import Path

from symfrp.report.document import figure_files
from symfrp.report.latex_and_workbook import write_workbook
from symfrp.workflows.explain.document import CAPTIONS
from symfrp.workflows.explain.result import Explanation
from symfrp.workflows.records.report_page import write_page


def file_names(_: object) -> tuple[str, ...]:
    """Return the name of every file that the job may write, with any settings."""
    return ("explanation.html", "explanation.xlsx", *figure_files(CAPTIONS))


def write_explanation(result: Explanation, draft: Path) -> None:
    """Write the page, and its numbers as a workbook."""
    write_workbook(result.document, draft / "explanation.xlsx")
    write_page(result.document, draft / "explanation.html", result.spec)
