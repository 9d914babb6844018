"""The files that `compare` writes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from symfrp.export import write_csv
from symfrp.report.document import figure_files
from symfrp.report.latex_and_workbook import write_latex, write_workbook
from symfrp.report.word import as_word
from symfrp.version import __version__
from symfrp.workflows.calibrate.files import calibration_record
from symfrp.workflows.compare.document import FIGURES, notes, ranking_sections, word_document
from symfrp.workflows.compare.given_equation import equation_record
from symfrp.workflows.compare.identical import unchanged_fits
from symfrp.workflows.compare.result import Comparison
from symfrp.workflows.compare.spec import CompareSpec
from symfrp.workflows.compare.subject_sections import verdict
from symfrp.workflows.compare.training import training_predictions
from symfrp.workflows.comparison.tables import standings_record
from symfrp.workflows.records.report_page import write_page
from symfrp.workflows.records.result_files import describe_tests, write_json
from symfrp.workflows.scoring.edits import edit_record
from symfrp.workflows.sections.diagnostics import REPORT, REPORT_FILES

FILES = (
    *("comparison.csv", "comparison.xlsx", "comparison.tex", "metrics.csv", "predictions.csv", "summary.json"),
    *("training-and-testing.csv", "model-settings.csv"),
)
_WITH_THE_REPORT = ("comparison.docx", "training-predictions.csv")


def file_names(spec: CompareSpec) -> list[str]:
    """List every file that a comparison with these settings may write."""
    return [*FILES, *((*REPORT_FILES, *_WITH_THE_REPORT, *figure_files(FIGURES)) if spec.report else ())]


def write_comparison(result: Comparison, draft: Path) -> None:
    """Write the tables in three formats, the summary, the report and the Word document."""
    if not result.spec.report:
        _write_tables(result, draft)
        return
    paper = word_document(result)
    word_files = {}

    def meanwhile() -> None:
        _write_tables(result, draft)
        word_files[draft / "comparison.docx"] = as_word(paper, draft / "figures")

    write_page(result.document, draft / REPORT, result.spec, paper.shown_figures(), meanwhile)
    for file, word in word_files.items():
        word.save(file)


def _write_tables(result: Comparison, draft: Path) -> None:
    write_csv(result.ranking, draft / "comparison.csv")
    write_csv(result.metrics, draft / "metrics.csv")
    write_csv(result.predictions, draft / "predictions.csv")
    write_csv(result.training_and_testing, draft / "training-and-testing.csv")
    write_csv(result.model_settings, draft / "model-settings.csv")
    write_workbook(result.document, draft / "comparison.xlsx")
    write_latex(replace(result.document, sections=ranking_sections(result)), draft / "comparison.tex")
    write_json(_summary(result), draft / "summary.json")
    if result.spec.report:
        write_csv(training_predictions(result), draft / "training-predictions.csv")


def _given_record(result: Comparison) -> dict[str, Any]:
    if result.given is None:
        return {}
    calibrated = result.given.calibrated
    return {
        "equation": equation_record(result.given.equation),
        "edit": edit_record(result.edit),
        "verdict": verdict(result),
        "same_as": result.same_as,
        "calibration": None if isinstance(calibrated, str) else calibration_record(calibrated),
    }


def _summary(result: Comparison) -> dict[str, Any]:
    return {
        "symfrp": __version__,
        "seed": result.seed,
        "scored": result.headline,
        **_given_record(result),
        **standings_record(result),
        "notes": notes(result),
        "identical": result.identical,
        "optimiser_changed_nothing": unchanged_fits(result, result.models),
        "not_run": result.not_run,
        "formulas": {name: each.sources for name, each in result.clauses.bound.items()},
        "formulas_lacking": result.clauses.lacking,
        "data": describe_tests(result.tests, result.folds),
    }
