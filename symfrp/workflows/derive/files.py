"""The files that `derive` writes."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from symfrp.anfis import ANFISRegressor, to_fis
from symfrp.equation.trends import WORDS
from symfrp.equation.wording import current_rules, kind_statement, readable_record, rule_statements
from symfrp.errors import InputError
from symfrp.export import to_latex, write_csv
from symfrp.files import write_atomically
from symfrp.gep import GEPRegressor
from symfrp.regression import StepwiseRegressor
from symfrp.report.document import figure_files
from symfrp.report.latex_and_workbook import write_workbook
from symfrp.report.style import PRINT_DPI
from symfrp.version import __version__
from symfrp.workflows.comparison.tables import standings_record
from symfrp.workflows.defence.analysis import defence_record
from symfrp.workflows.derive.front import MEMBER_FILES, write_front
from symfrp.workflows.derive.result import OURS, Derivation
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.records.report_page import write_page
from symfrp.workflows.records.result_files import describe_tests, records, write_equation_workbook, write_json
from symfrp.workflows.scoring.edits import edit_record
from symfrp.workflows.scoring.scores import MAY_BE_OPTIMISTIC, metric_name, unseen
from symfrp.workflows.sections.diagnostics import REPORT, REPORT_FILES

FILES = ("equation.toml", "equation.xlsx", "equation.tex", "predictions.csv", "summary.json")
_ANFIS_FILES = ("anfis-rules.txt", "anfis-memberships.png", "anfis-convergence.png", "anfis.fis")
_REGRESSION_FILE = "regression.xlsx"


def file_names(spec: DeriveSpec) -> list[str]:
    """List every file that a derivation with these settings may write."""
    method = spec.models[0].name if spec.models else spec.method
    names = [*FILES, *((*REPORT_FILES, *figure_files(["convergence", "memberships"])) if spec.report else ())]
    if method in (None, "gep") or isinstance(method, GEPRegressor):
        names += MEMBER_FILES
    if method == "anfis" or isinstance(method, ANFISRegressor):
        names += _ANFIS_FILES
    if method in ("linear", "quadratic") or isinstance(method, StepwiseRegressor):
        names.append(_REGRESSION_FILE)
    return names


def write_derivation(result: Derivation, draft: Path) -> None:
    """Write the equation in three formats, its predictions, the summary and the report."""
    write_the_rest = partial(_write_all_but_the_report, result, draft)
    if result.spec.report:
        write_page(result.document, draft / REPORT, result.spec, meanwhile=write_the_rest)
    else:
        write_the_rest()


def _write_all_but_the_report(result: Derivation, draft: Path) -> None:
    result.equation.save(draft / "equation.toml")
    write_front(result.front, draft)
    write_equation_workbook(result.equation, result.tests, draft / "equation.xlsx", result.margins)
    to_latex(result.equation, draft / "equation.tex")
    write_csv(result.predictions, draft / "predictions.csv")
    write_json(_summary(result), draft / "summary.json")
    if result.rules:
        _write_anfis(result, draft)
    if result.document.sheets:
        write_workbook(result.document, draft / _REGRESSION_FILE)


def _write_anfis(result: Derivation, draft: Path) -> None:
    notes = [kind_statement(result.equation), *result.equation.notes]
    if current_rules(result.equation).words:
        rules = [*rule_statements(result.equation), "", str(result.equation)]
    else:
        notes.append(
            "The result is a weighted mean of the rules. Their numbers are shortened here; equation.toml has them all."
        )
        rules = [f"{number}. {rule}" for number, rule in enumerate(result.rules, start=1)]
    try:
        to_fis(result.model, draft / "anfis.fis")
    except InputError as error:  # the other files can still be written
        notes.append(str(error))
    write_atomically(draft / "anfis-rules.txt", "\n".join([*notes, "", *rules, ""]))
    for name in ("memberships", "convergence"):
        result.plot(name).savefig(draft / f"anfis-{name}.png", dpi=PRINT_DPI)


def _summary(result: Derivation) -> dict[str, Any]:
    equation = result.equation
    front = [] if result.front is None else result.front.assign(equation=result.front["equation"].map(str))
    return {
        "symfrp": __version__,
        "equation": {"text": str(equation), "kind": equation.kind, "size": equation.size},
        "proofs": {claim: verdict.status for claim, verdict in vars(result.proofs).items()},
        "trends": {header: {WORDS[each.direction]: each.verdict.status} for header, each in result.trends.items()},
        "reversals": {header: each.turn for header, each in result.trends.items() if each.is_free_reversal},
        "margins": result.margins,
        "constants": records(getattr(result.model, "constants_", result.defence.constants)),
        **defence_record(result.defence),
        "edit": edit_record(result.edit),
        "random_split": None if result.split_statistics is None else records(result.split_statistics.reset_index()),
        "metric": metric_name(result.tests),
        "scored_on": unseen(result.tests),
        "scores": {name: asdict(score) for name, score in result.scores.items()},
        **standings_record(result.standings),
        "warnings": [] if result.tests.group else [MAY_BE_OPTIMISTIC],
        "data": describe_tests(result.tests, result.folds),
        "front": records(pd.DataFrame(front)),
        "rules": result.rules,
        "fold_equations": {str(fold): str(each) for fold, each in result.held_out[OURS].equations.items()},
        "provenance": readable_record(equation),
    }
