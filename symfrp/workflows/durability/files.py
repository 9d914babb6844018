"""The files that `durability` writes."""

from pathlib import Path

from symfrp.algebra.naming import safe_symbol
from symfrp.report.document import figure_files
from symfrp.report.latex_and_workbook import write_workbook
from symfrp.workflows.durability.document import FIGURES, finite_times
from symfrp.workflows.durability.result import Durability
from symfrp.workflows.durability.spec import DurabilitySpec
from symfrp.workflows.records.report_page import write_page
from symfrp.workflows.records.result_files import records, write_json

REPORT = "durability.html"
_LONGEST_NAME = 40


def file_names(spec: DurabilitySpec) -> tuple[str, ...]:
    """Return the fixed file names. The job also writes an equation file for each set of tests and each law."""
    return ("durability.xlsx", "durability.json", *((REPORT, *figure_files(FIGURES)) if spec.report else ()))


def write_durability(result: Durability, draft: Path) -> None:
    """Write the equations, the tables as a workbook and as JSON, and the report."""
    stems: set[str] = set()
    for name, by_law in result.equations.items():
        stems.add(stem := safe_symbol(name.lower()[:_LONGEST_NAME], stems))
        for law, equation in by_law.items():
            equation.save(draft / f"retention-{stem}-{law.lower()}.toml")
    summary = {
        "service": vars(result.service),
        "columns": result.columns._asdict(),
        "laws": records(result.laws),
        "factors": records(result.factors),
        "time_to_retention": {"retention": result.spec.retention, "times": records(finite_times(result))},
        "notes": result.notes,
    }
    write_workbook(result.document, draft / "durability.xlsx")
    write_json(summary, draft / "durability.json")
    if result.spec.report:
        write_page(result.document, draft / REPORT, result.spec)
