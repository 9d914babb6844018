"""The files that `propose` writes."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from symfrp.assess.basis import FAMILIES
from symfrp.export import write_csv
from symfrp.report.document import figure_files
from symfrp.report.latex_and_workbook import write_latex
from symfrp.report.page import write_pages
from symfrp.report.word import as_word
from symfrp.version import __version__
from symfrp.workflows.amend.files import amendment_record
from symfrp.workflows.calibrate.files import BASIS_FILE, calibration_record, write_basis
from symfrp.workflows.compare.given_equation import equation_record
from symfrp.workflows.comparison.tables import standings_record
from symfrp.workflows.defence.analysis import defence_record
from symfrp.workflows.derive.front import MEMBER_FILES, write_front
from symfrp.workflows.propose import commentary, evidence
from symfrp.workflows.propose.first_page import headline
from symfrp.workflows.propose.result import Proposal
from symfrp.workflows.propose.spec import ProposeSpec
from symfrp.workflows.records.result_files import describe_tests, records, write_equation_workbook, write_json
from symfrp.workflows.scoring.edits import edit_record
from symfrp.workflows.scoring.scores import metric_name, unseen

FILES = (
    *(f"{name}.{suffix}" for name in ("proposal", "annex") for suffix in ("docx", "html", "tex")),
    *(f"{kind}.toml" for kind in ("equation", "characteristic", "design")),
    *("calculator.xlsx", "predictions.csv", "summary.json"),
)


def file_names(spec: ProposeSpec) -> list[str]:
    """List every file that a proposal with these settings may write."""
    figures = figure_files([*evidence.FIGURES, *commentary.FIGURES, "histograms", "calibration"])
    return [*FILES, *figures, *MEMBER_FILES, *([BASIS_FILE] if spec.basis in FAMILIES else [])]


def write_proposal(result: Proposal, draft: Path) -> None:
    """Write the ballot and its annex in three formats each, the equations, a workbook, and the supporting numbers."""
    pages = {draft / "proposal.html": result.document, draft / "annex.html": result.annex}
    word_files = {}

    def meanwhile() -> None:
        _write_other_files(result, draft)
        for file, document in pages.items():
            word_files[file.with_suffix(".docx")] = as_word(document, draft / "figures")

    # Word and LaTeX need every figure as PNG.
    write_pages(pages, [*result.document.figures, *result.annex.figures], result.spec.workers, meanwhile)
    for file, word in word_files.items():
        word.save(file)


def _write_other_files(result: Proposal, draft: Path) -> None:
    """Write the files that need no figure."""
    equations = {"equation": result.equation, "characteristic": result.characteristic, "design": result.design}
    for name, equation in equations.items():
        if equation is not None:
            equation.save(draft / f"{name}.toml")
    write_front(result.derivation and result.derivation.front, draft)
    write_equation_workbook(result.clause, result.tests, draft / "calculator.xlsx")
    write_csv(result.predictions, draft / "predictions.csv")
    write_json(_summary(result), draft / "summary.json")
    write_basis(result.spec, draft)
    write_latex(result.document, draft / "proposal.tex")
    write_latex(result.annex, draft / "annex.tex")


def _today(result: Proposal) -> dict[str, Any] | None:
    if (today := result.today) is None:
        return None
    indices = {"index": today.present.index, "index_by_committee": today.present.plain_index} if today.present else {}
    return {"name": today.name, "title": today.clause.name, "factors": today.factors, **indices}


def _summary(result: Proposal) -> dict[str, Any]:
    amendment, effect = result.amendment or (result.alternative and result.alternative.amendment), result.effect
    return {
        "symfrp": __version__,
        "equation": equation_record(result.equation),
        "recommendation": result.recommendation,
        "reason": headline(result),
        "today": _today(result),
        "amendment": amendment and amendment_record(amendment),
        "design_values_over": [] if effect is None else records(effect.beside),
        "design_values_beyond_limits": [] if effect is None else records(effect.beyond_limits),
        "verdict": evidence.verdict(result),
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
