"""The files that `explain` writes."""

from pathlib import Path

from symfrp.report.document import figure_files
from symfrp.report.latex_and_workbook import write_workbook
from symfrp.report.page import write_page
from symfrp.workflows.explain.document import CAPTIONS
from symfrp.workflows.explain.result import Explanation


def file_names(_: object) -> tuple[str, ...]:
    """Return the name of every file that the job may write, with any settings."""
    return ("explanation.html", "explanation.xlsx", *figure_files(CAPTIONS))


def write_explanation(result: Explanation, draft: Path) -> None:
    """Write the page, and its numbers as a workbook."""
    write_workbook(result.document, draft / "explanation.xlsx")
    write_page(result.document, draft / "explanation.html", result.spec.workers)
