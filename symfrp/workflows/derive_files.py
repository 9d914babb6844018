"""The files that `derive` writes."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from symfrp import __version__
from symfrp.anfis import to_fis
from symfrp.data import TestData
from symfrp.equation.trends import WORDS
from symfrp.equation.wording import kind_statement, readable_record
from symfrp.errors import InputError
from symfrp.export import to_excel, to_latex, write_csv
from symfrp.export.tables import tables_to_excel
from symfrp.files import write_atomically
from symfrp.fitting.folds import Folds
from symfrp.workflows.derive import OURS, Derivation
from symfrp.workflows.scoring import MAY_FLATTER, metric_name, unseen
from symfrp.workflows.tables import with_columns

FILES = ("equation.toml", "equation.xlsx", "equation.tex", "predictions.csv", "summary.json")
ANFIS_FILES = ("anfis-rules.txt", "anfis-memberships.png", "anfis-convergence.png", "anfis.fis")


def file_names(method: str) -> tuple[str, ...]:
    """What a derivation by this method writes, besides its report."""
    own = {"anfis": ANFIS_FILES, "linear": ("regression.xlsx",), "quadratic": ("regression.xlsx",)}
    return (*FILES, *own.get(method, ()))


def write_derivation(result: Derivation, draft: Path) -> None:
    """Every file but the report."""
    tests = tests_table(result.tests)
    result.equation.save(draft / "equation.toml")
    to_excel(result.equation, draft / "equation.xlsx", data=tests, margins=result.margins)
    to_latex(result.equation, draft / "equation.tex")
    write_csv(_predictions(result, tests), draft / "predictions.csv")
    write_atomically(draft / "summary.json", as_json(_summary(result)))
    if result.rules:
        _write_anfis(result, draft)
    if hasattr(result.model, "anova_"):
        tables_to_excel(_regression_tables(result.model), draft / "regression.xlsx")


def _regression_tables(model: Any) -> dict[str, pd.DataFrame]:
    return {
        "Coefficients": model.coefficients_.reset_index(names="term"),
        "ANOVA": model.anova_.reset_index(names="term"),
        "Statistics": pd.DataFrame([model.statistics_]),
    }


def _write_anfis(result: Derivation, draft: Path) -> None:
    from symfrp.report import plot_convergence, plot_memberships

    notes = [
        "The result is a weighted mean of the rules. Their numbers are cut short here; equation.toml has them all."
    ]
    try:
        to_fis(result.model, draft / "anfis.fis")
    except InputError as error:  # no reason to lose the rest
        notes.append(str(error))
    rules = [f"{number}. {rule}" for number, rule in enumerate(result.rules, start=1)]
    write_atomically(
        draft / "anfis-rules.txt",
        "\n".join([kind_statement(result.equation), *result.equation.notes, *notes, "", *rules, ""]),
    )
    plot_memberships(result.model).savefig(draft / "anfis-memberships.png", dpi=300)
    plot_convergence(result.model).savefig(draft / "anfis-convergence.png", dpi=300)


def as_json(content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def records(table: pd.DataFrame) -> Any:
    """The rows as JSON can hold them, with null for NaN."""
    return json.loads(table.to_json(orient="records", double_precision=15))


def tests_table(tests: TestData) -> pd.DataFrame:
    studies = {tests.group: tests.studies} if tests.group else {}
    return pd.DataFrame({**studies, **dict(tests.inputs.items()), tests.target.name: tests.target})


def _predictions(result: Derivation, tests: pd.DataFrame) -> pd.DataFrame:
    held_out = {
        "held_out" if name == OURS else f"held_out_{name.replace(' ', '_')}": each.predicted
        for name, each in result.held_out.items()
    }
    fitted = result.equation.predict(tests)
    return with_columns(tests, row=result.tests.rows, fold=result.folds.numbers, predicted=fitted, **held_out)


def _summary(result: Derivation) -> dict[str, Any]:
    equation = result.equation
    front = [] if result.front is None else result.front.assign(equation=result.front["equation"].map(str))
    return {
        "symfrp": __version__,
        "equation": {"text": str(equation), "kind": equation.kind, "size": equation.size},
        "proofs": {"defined": result.proofs.defined.status, "positive": result.proofs.positive.status},
        "trends": {header: {WORDS[t.direction]: t.verdict.status} for header, t in result.trends.items()},
        "margins": result.margins,
        "constants": records(getattr(result.model, "constants_", pd.DataFrame())),
        "metric": metric_name(result.tests),
        "scored_on": unseen(result.tests),
        "scores": {name: asdict(score) for name, score in result.scores.items()},
        "warnings": [] if result.tests.group else [MAY_FLATTER],
        "data": describe_tests(result.tests, result.folds),
        "front": pd.DataFrame(front).to_dict("records"),
        "rules": result.rules,
        "fold_equations": {str(fold): str(each) for fold, each in result.held_out[OURS].equations.items()},
        "provenance": readable_record(equation),
    }


def account_for_tests(tests: TestData) -> dict[str, Any]:
    """What was read, and what was set aside."""
    return {
        "target": tests.target.name,
        "inputs": list(tests.inputs.columns),
        "left_out": tests.left_out,
        "notes": tests.notes,
        "group": tests.group,
        "tests": len(tests.target),
        "studies": None if tests.studies is None else len(set(tests.studies)),
        "dropped_rows": [{"row": row, "empty": columns} for row, columns in tests.dropped.items()],
        "rows_set_aside": [each._asdict() for each in tests.set_aside],
        "audit": [each._asdict() for each in tests.findings],
    }


def describe_tests(tests: TestData, folds: Folds) -> dict[str, Any]:
    """The same, with the folds."""
    return {
        **account_for_tests(tests),
        "folds": len(set(folds.numbers)),
        "folds_supplied": tests.folds is not None,
        "rows_moved_between_folds": folds.moved,
        "repeated_tests": [
            *([copy.kept_row, copy.row] for copy in tests.copies),
            *([tests.rows[first], tests.rows[second]] for first, second in folds.repeats),
        ],
    }
