"""The files that `propose` writes."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from symfrp.export import write_csv
from symfrp.report.document import figure_files
from symfrp.report.page import write_page
from symfrp.report.paper import write_latex
from symfrp.report.word import write_word
from symfrp.version import __version__
from symfrp.workflows.calibrate.files import calibration_record
from symfrp.workflows.comparison.tables import standings_record
from symfrp.workflows.defence import defence_record
from symfrp.workflows.derive.front import MEMBER_FILES, write_front
from symfrp.workflows.edits import edit_record
from symfrp.workflows.given_subject import equation_record
from symfrp.workflows.propose import evidence
from symfrp.workflows.propose.result import Proposal
from symfrp.workflows.propose.summary import verdict
from symfrp.workflows.records import describe_tests, records, write_equation_workbook, write_json
from symfrp.workflows.scoring import metric_name, unseen

FILES = (
    *(f"proposal.{suffix}" for suffix in ("docx", "html", "tex")),
    *(f"{kind}.toml" for kind in ("equation", "characteristic", "design")),
    *("calculator.xlsx", "predictions.csv", "summary.json"),
)


def file_names(_: object) -> list[str]:
    """All that it may write, whatever its settings."""
    return [*FILES, *figure_files([*evidence.FIGURES, "histograms", "calibration"]), *MEMBER_FILES]


def write_proposal(result: Proposal, draft: Path) -> None:
    """The document in three forms, the equations, a workbook, and the numbers behind them."""
    equations = {"equation": result.equation, "characteristic": result.characteristic, "design": result.design}
    for name, equation in equations.items():
        if equation is not None:
            equation.save(draft / f"{name}.toml")
    write_front(result.derivation and result.derivation.front, draft)
    write_equation_workbook(result.clause, result.tests, draft / "calculator.xlsx")
    write_csv(result.predictions, draft / "predictions.csv")
    write_json(_summary(result), draft / "summary.json")
    # The page comes first, since it draws the figures that the others take.
    write_page(result.document, draft / "proposal.html", result.spec.workers)
    write_latex(result.document, draft / "proposal.tex")
    write_word(result.document, draft / "proposal.docx", {each.stem: each for each in draft.glob("figures/*.png")})


def _summary(result: Proposal) -> dict[str, Any]:
    return {
        "symfrp": __version__,
        "equation": equation_record(result.equation),
        "verdict": verdict(result),
        "same_as": result.same_as,
        "metric": metric_name(result.tests),
        "scored_on": unseen(result.tests),
        "score": asdict(result.score),
        **standings_record(result),
        "not_run": result.not_run,
        "formulas_lacking": result.clauses.lacking,
        "calibration": None if isinstance(result.calibrated, str) else calibration_record(result.calibrated),
        "constants": records(result.defence.constants),
        **defence_record(result.defence),
        "edit": edit_record(result.edit),
        "example": {"row": str(result.example.row), "test": result.example.measured, "values": result.example.values},
        "data": describe_tests(result.tests, result.folds),
    }
