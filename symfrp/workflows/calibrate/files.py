"""The files that `calibrate` writes."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from symfrp.export import to_excel, to_latex
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.records import account_for_tests, records, tests_table, write_json


def file_names(_: object) -> tuple[str, ...]:
    """All that it may write, whatever its settings."""
    return (
        *(f"{kind}.{suffix}" for kind in ("characteristic", "design") for suffix in ("toml", "xlsx", "tex")),
        "calibration.json",
    )


def write_calibration(result: Calibrated, draft: Path) -> None:
    """Both equations in three forms each, and every figure in calibration.json."""
    for equation in (result.characteristic, result.design):
        equation.save(draft / f"{equation.kind}.toml")
        to_excel(equation, draft / f"{equation.kind}.xlsx", data=tests_table(result.tests))
        to_latex(equation, draft / f"{equation.kind}.tex")
    write_json(calibration_record(result), draft / "calibration.json")


def calibration_record(result: Calibrated) -> dict[str, Any]:
    """Every figure of the calibration, as JSON can hold it."""
    found = result.calibration
    return {
        **asdict(found),
        "slope": found.slope,
        "error_cov": found.error_cov,
        "partial_factor": found.partial_factor,
        "printed": found.factors._asdict(),
        "resistance_factor": result.resistance_factor,
        "loads": asdict(result.loads),
        "tails": records(result.tails),
        "drifts": records(result.drifts),
        "inputs": result.sources,
        "data": account_for_tests(result.tests),
        "notes": result.notes,
        "warnings": result.warnings,
    }
