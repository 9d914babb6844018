"""The files that `verify` writes."""

from pathlib import Path

from symfrp.export import write_csv
from symfrp.report.document import figure_files
from symfrp.version import __version__
from symfrp.workflows.records.report_page import write_page
from symfrp.workflows.records.result_files import account_for_tests, records, write_json
from symfrp.workflows.verify.document import FIGURES, verdict_in_words
from symfrp.workflows.verify.result import Verification
from symfrp.workflows.verify.spec import VerifySpec

REPORT = "verification.html"


def file_names(spec: VerifySpec) -> list[str]:
    """List every file that a verification with these settings may write."""
    return ["verification.csv", "verification.json", *((REPORT, *figure_files(FIGURES)) if spec.report else ())]


def write_verification(result: Verification, draft: Path) -> None:
    """Write the table of tests, every value behind the verdict, and the report."""
    write_csv(result.checked, draft / "verification.csv")
    summary = {
        "symfrp": __version__,
        "verdict": result.verdict,
        "reason": verdict_in_words(result),
        "chance": result.level and result.level.chance,
        "earlier_studies": result.scatter and result.scatter.model_dump(mode="json"),
        **{name: records(getattr(result, name)) for name in ("laboratories", "drifts", "constants", "factors")},
        "inputs": result.sources,
        "data": account_for_tests(result.tests),
    }
    write_json(summary, draft / "verification.json")
    if result.spec.report:
        write_page(result.document, draft / REPORT, result.spec)
