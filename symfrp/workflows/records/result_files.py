"""Helpers that the jobs share for writing their result files."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from symfrp.data import TestData
from symfrp.data.history import history_of
from symfrp.equation import Equation
from symfrp.errors import as_option, reworded
from symfrp.export import to_excel
from symfrp.files import write_atomically
from symfrp.fitting.folds import Folds

_MOST_WORKBOOK_ROWS = 5_000
"""The most rows in a workbook. Each row holds many live formulas, which are slow to write and to open."""


def write_equation_workbook(
    equation: Equation, tests: TestData, file: Path, margins: Mapping[str, float] | None = None
) -> None:
    """Write the workbook of a job's folder: the calculator, and the tests that support the equation."""
    to_excel(equation, file, data=tests_table(tests), margins=margins, most_rows=_MOST_WORKBOOK_ROWS)


def write_json(content: dict[str, Any], file: Path) -> None:
    """Write indented JSON, with any setting in a note worded as its command-line option."""
    write_atomically(file, json.dumps(_worded(content), indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def _worded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _worded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_worded(each) for each in value]
    return reworded(value, as_option) if isinstance(value, str) else value


def records(table: pd.DataFrame) -> Any:
    """Return the rows in a form that JSON can hold, with null for NaN."""
    return json.loads(table.to_json(orient="records", double_precision=15))


def tests_table(tests: TestData) -> pd.DataFrame:
    """Return a table of the study, the inputs and the result of each test."""
    studies = {tests.group: tests.citations} if tests.group else {}
    return pd.DataFrame({**studies, **dict(tests.inputs.items()), tests.target.name: tests.target})


def account_for_tests(tests: TestData) -> dict[str, Any]:
    """Return a summary of what was read, and of what was set aside."""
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
        "screen": tests.screening is not None and tests.screening.is_applied,
        "series": [each._asdict() for each in tests.screening.series] if tests.screening else [],
        "weight": history_of(tests.table).weight,
        "audit": [{"outcome": each.outcome, "text": each.text} for each in tests.findings],
    }


def describe_tests(tests: TestData, folds: Folds) -> dict[str, Any]:
    """Return the summary from `account_for_tests`, with the folds added."""
    return {
        **account_for_tests(tests),
        "folds": len(set(folds.numbers)),
        "folds_supplied": tests.folds is not None,
        "rows_moved_between_folds": folds.moved + tests.moved_with_a_series,
        "repeated_tests": [
            *([copy.kept_row, copy.row] for copy in tests.copies),
            *([tests.rows[first], tests.rows[second]] for first, second in folds.repeats),
        ],
    }
