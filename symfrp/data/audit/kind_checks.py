"""Checks based on a column's kind: impossible values, and test results among the inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import DEFINED, unit_of
from symfrp.data.audit.findings import AcceptedValues, Finding, are_accepted
from symfrp.data.history import row_ranges, rows_for_option
from symfrp.errors import listed, setting
from symfrp.glossary import Kind, column_kind


def impossible_findings(numbers: pd.DataFrame, rows: Sequence[Any], accepted: AcceptedValues) -> list[Finding]:
    """Refuse each column that holds values which its kind cannot have, such as a depth of 500 m."""
    findings = []
    for header, column in numbers.items():
        kind, unit, values = column_kind(numbers, header), unit_of(numbers, header), column.to_numpy()
        wrong = kind.impossible(values, unit) & ~are_accepted(accepted, header, rows)
        if not wrong.any():
            continue
        wrong_rows = np.array(rows, dtype=object)[wrong]
        if wrong.sum() > np.count_nonzero(column.fillna(0)) / 2:
            where, advice = "it holds", _advice_on_unit(numbers, header, kind)
        else:
            where = f"row {listed(row_ranges(wrong_rows))} holds"
            advice = f"{setting('exclude_rows', rows_for_option(wrong_rows))} to leave them out"
        text = (
            f'"{header}" is read as the {kind.meaning}, which {_limit(kind, values[wrong], unit)}, '
            f"but {where} {_span(values[wrong])}. Add {advice}, {setting('accept', header)} if the values are right, "
            f"or {setting('kinds', {header: 'unknown'})} if it is another quantity."
        )
        findings.append(Finding("refused", text, header, tuple(wrong_rows)))
    return findings


def result_findings(inputs: pd.DataFrame) -> list[Finding]:
    """Ask about each input that may have been measured in the test. Either using or dropping it could be wrong."""
    findings = []
    for header, column in inputs.items():
        kind = column_kind(inputs, header)
        if kind.input == "ask" and column.nunique() > 1 and header not in inputs.attrs.get(DEFINED, {}):
            text = (
                f'"{header}" is of the kind "{kind.name}", so it may be a result of the test, which a designer would not '
                f"know. Add {setting('exclude', header)} to leave it out, or {setting('accept', header)} to use it as an input."
            )
            findings.append(Finding("refused", text, header))
    return findings


def _advice_on_unit(numbers: pd.DataFrame, header: str, kind: Kind) -> str:
    """Return advice on the column's unit.

    A unit is named only if it is the only one that fits, or the only one that the table's other columns use.
    """
    fitting = kind.units_that_fit(numbers[header].to_numpy(), unit_of(numbers, header))
    used = [unit for unit in fitting if any(unit_of(numbers, other) == unit for other in numbers)] or fitting
    return f"{setting('units', {header: used[0] if len(used) == 1 else 'UNIT'})} to give its true unit"


def _limit(kind: Kind, wrong: np.ndarray, unit: str) -> str:
    low, high = kind.possible_in(unit) if kind.unit else kind.possible
    limit = f"over {high:.4g}" if wrong.max() > high else f"under {low:.4g}"
    return f"cannot be {limit} {unit}".removesuffix(" -").rstrip()


def _span(values: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(f"{end:.6g}" for end in (values.min(), values.max())))
