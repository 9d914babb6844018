"""The files that `calibrate` writes."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from symfrp.assess.basis.file import FAMILIES, basis_text, read_basis
from symfrp.equation.margin_side import side_statement
from symfrp.export import to_latex
from symfrp.files import write_atomically
from symfrp.report.document import figure_files
from symfrp.report.figure_names import with_figure_prefix
from symfrp.workflows.calibrate.document import FIGURES
from symfrp.workflows.calibrate.on_basis import basis_record
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.calibrate.spec import CalibrateSpec, Reliability
from symfrp.workflows.records.report_page import write_page
from symfrp.workflows.records.result_files import account_for_tests, records, write_equation_workbook, write_json

REPORT, BASIS_FILE = "calibration.html", "basis.toml"
_PREFIX = "margin-"
"""The prefix of the figures' names. The folder is usually that of `derive`, whose figures have the same names."""


def file_names(spec: CalibrateSpec) -> tuple[str, ...]:
    """List every file that a calibration with these settings may write."""
    return (
        *(f"{kind}.{suffix}" for kind in ("characteristic", "design") for suffix in ("toml", "xlsx", "tex")),
        "calibration.json",
        *([BASIS_FILE] if spec.basis in FAMILIES else []),
        *((REPORT, *figure_files(_PREFIX + name for name in FIGURES)) if spec.report else ()),
    )


def write_calibration(result: Calibrated, draft: Path) -> None:
    """Write both equations in three formats each, every number in calibration.json, and the report."""
    for equation in (result.characteristic, result.design):
        equation.save(draft / f"{equation.kind}.toml")
        write_equation_workbook(equation, result.tests, draft / f"{equation.kind}.xlsx")
        to_latex(equation, draft / f"{equation.kind}.tex")
    write_json(calibration_record(result), draft / "calibration.json")
    write_basis(result.spec, draft)
    if result.spec.report:
        write_page(with_figure_prefix(result.document, _PREFIX), draft / REPORT, result.spec)


def write_basis(spec: Reliability, draft: Path) -> None:
    """Write the basis that was used beside the results, for the user to read, or to copy and change."""
    if spec.basis in FAMILIES:
        write_atomically(draft / BASIS_FILE, basis_text(spec.basis, read_basis(spec.basis, spec.beta, spec.load)))


def calibration_record(result: Calibrated) -> dict[str, Any]:
    """Return every value of the calibration, in a form that JSON can hold."""
    found = result.calibration
    return {
        **asdict(found),
        "side": side_statement(found.safe_side, found.side_source),
        "slope": found.slope,
        "error_cov": found.error_cov,
        "partial_factor": found.partial_factor,
        "printed": found.factors._asdict(),
        "resistance_factor": result.resistance_factor,
        "loads": None if result.on_basis else asdict(result.loads),
        "basis": result.on_basis and basis_record(result.on_basis),
        "tails": records(result.tails),
        "drifts": records(result.drifts),
        "inputs": result.sources,
        "data": account_for_tests(result.tests),
        "notes": result.notes,
        "warnings": result.warnings,
    }
