"""The files that `describe` writes."""

from pathlib import Path

from symfrp.export import write_csv
from symfrp.report.document import figure_files
from symfrp.screening.tables import limits_table
from symfrp.workflows.describe.document import CAPTIONS
from symfrp.workflows.describe.doubts_workbook import write_doubts
from symfrp.workflows.describe.result import Description
from symfrp.workflows.records.report_page import write_page


def file_names(_: object) -> tuple[str, ...]:
    """Return the name of every file that the job may write, with any settings."""
    return (
        "description.html",
        "statistics.csv",
        "cleaned.csv",
        "exclusions.csv",
        "doubts.xlsx",
        *figure_files(CAPTIONS),
    )


def write_description(result: Description, draft: Path) -> None:
    """Write the page, the statistics, the cleaned table, the list of exclusions and the workbook of doubts."""
    write_csv(result.statistics, draft / "statistics.csv")
    write_csv(result.cleaned, draft / "cleaned.csv")
    write_csv(result.tests.exclusions(), draft / "exclusions.csv")
    tables = {"Studies": result.studies, "Funnel": result.funnel, "Limits": limits_table(result.tests)}
    write_doubts(result.doubts, tables, draft / "doubts.xlsx")
    write_page(result.document, draft / "description.html", result.spec)
