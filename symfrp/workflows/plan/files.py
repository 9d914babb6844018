"""The files that `plan` writes."""

from pathlib import Path

from symfrp.export import write_csv
from symfrp.report.document import figure_files
from symfrp.version import __version__
from symfrp.workflows.plan.document import FIGURES
from symfrp.workflows.plan.result import TestPlan
from symfrp.workflows.plan.spec import PlanSpec
from symfrp.workflows.records.report_page import write_page
from symfrp.workflows.records.result_files import records, write_json

REPORT = "plan.html"


def file_names(spec: PlanSpec) -> list[str]:
    """List every file that a plan with these settings may write."""
    return ["plan.csv", "plan.json", *((REPORT, *figure_files(FIGURES)) if spec.report else ())]


def write_plan(result: TestPlan, draft: Path) -> None:
    """Write the sheet to fill in, every value of the plan, and the report."""
    write_csv(result.sheet, draft / "plan.csv")
    summary = {
        "symfrp": __version__,
        "specimens": records(result.specimens.reset_index(names="specimen")),
        "uncertainty": result.gain._asdict(),
        "rivals": result.rivals,
        "limits": result.limits,
        "notes": result.notes,
    }
    write_json(summary, draft / "plan.json")
    if result.spec.report:
        write_page(result.document, draft / REPORT, result.spec)
