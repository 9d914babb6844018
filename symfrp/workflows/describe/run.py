"""Running a description."""

from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import as_number, is_category, row_labels, split_header, unit_of
from symfrp.data import TestData
from symfrp.data.audit.findings import refuse_all
from symfrp.data.description import statistics
from symfrp.data.history import history_of
from symfrp.data.roles import assign_roles
from symfrp.data.selection import audited
from symfrp.errors import InputError, listed, setting
from symfrp.fitting.repeats import find_repeats
from symfrp.runtime.context import RunContext
from symfrp.screening.tables import funnel, studies_table
from symfrp.workflows.describe.document import description_document
from symfrp.workflows.describe.doubts_workbook import find_doubts
from symfrp.workflows.describe.files import file_names, write_description
from symfrp.workflows.describe.result import Description
from symfrp.workflows.describe.spec import DescribeSpec
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.job import Job

_MOST_PAIRS, _MOST_PLOTTED = 15, 30


def run(spec: DescribeSpec, _: RunContext) -> Description:
    """Describe a table. The audit's findings are reported and not raised, because finding them is the purpose."""
    source = Source(spec)
    table, target = source.table, source.header(spec.target)
    roles = assign_roles(table, target, group=source.header(spec.group), categorical=source.headers(spec.categorical))
    tests = source.screened(audited(table, roles), may_refuse=False)
    if tests.unscreened and not tests.rows:
        refuse_all(tests.findings)
    gone = [row for lot in tests.set_aside for row in lot.rows]
    rows = table[~pd.Index(row_labels(table)).isin(gone)]
    numeric = [header for header, column in tests.inputs.items() if not is_category(column)]
    numbers = pd.DataFrame({header: _finite_numbers(rows[header]) for header in (*numeric, *filter(None, [target]))})
    if (numbers := numbers.dropna(how="all", axis=1)).empty:
        raise InputError("The table has no column of numbers to describe.")
    notes = [
        *tests.notes,
        *(f'"{header}" is not an input: {reason}.' for header, reason in tests.left_out.items()),
        *(_levels(column) for header, column in tests.inputs.items() if header not in numeric),
        *tests.account(),
    ]
    if not target:
        notes.append(f"Add {setting('target')} to screen the tests, and to look for a column that reveals the result.")
    found = [each.text for outcome in ("done", "listed") for each in tests.findings if each.outcome == outcome]
    varying = numbers.loc[:, numbers.nunique() > 1]
    return Description(
        job=JOB,
        spec=spec,
        tests=tests,
        columns=_columns(tests, roles.fold),
        numbers=numbers,
        statistics=statistics(numbers),
        correlations=varying.iloc[:, -_MOST_PLOTTED:].corr(),
        cleaned=_cleaned_table(tests),
        funnel=funnel(tests),
        studies=studies_table(tests),
        doubts=find_doubts(source.as_read, tests, source.header),
        notes=notes,
        problems=[each.text for each in tests.findings if each.outcome == "refused"],
        warnings=[*found, *_shared_tests(tests)],
    )


def _columns(tests: TestData, fold: str | None) -> pd.DataFrame:
    roles: dict[Any, str] = {**dict.fromkeys(tests.inputs, "input"), tests.group: "study", fold: "folds"}
    roles |= {history_of(tests.table).weight: "weight", tests.target.name: "result"}
    rows = [
        (header, kind.name, unit_of(tests.table, header), roles.get(header, "not used"))
        for header, kind in tests.kinds.items()
    ]
    return pd.DataFrame(rows, columns=["column", "kind", "unit", "role"])


def _finite_numbers(column: pd.Series) -> pd.Series:
    numbers = column.astype(float) if column.dtype.kind in "iuf" else column.map(as_number).astype(float)
    return numbers.where(np.isfinite(numbers))


def _levels(column: pd.Series) -> str:
    return f'"{column.name}": {", ".join(f"{level} ({count})" for level, count in column.value_counts().items())}.'


def _shared_tests(tests: TestData) -> list[str]:
    """Name the studies that share single tests. Studies that share a series are in the table of studies."""
    if tests.studies is None or tests.citations is None or not tests.rows:
        return []
    cells = tests.inputs.set_axis(range(tests.inputs.shape[1]), axis=1)
    near = find_repeats(cells, tests.target.fillna(1).to_numpy(), pd.factorize(tests.studies)[0], exact=False)
    names = [tuple(tests.citations[list(pair)]) for pair in near]
    names += [(copy.kept_study, copy.study) for copy in tests.copies if copy.kept_study != copy.study]
    shared = pd.Series([tuple(sorted(pair)) for pair in names], dtype=object).value_counts()
    pairs = [f'"{first[:40]}" and "{second[:40]}" ({count})' for (first, second), count in shared.items()]
    return [f"These studies list some of the same tests: {listed(pairs, _MOST_PAIRS)}."] if pairs else []


def _cleaned_table(tests: TestData) -> pd.DataFrame:
    columns = {tests.group: tests.citations} if tests.group else {}
    columns |= {} if tests.folds is None else {"fold": tests.folds}
    if weight := history_of(tests.table).weight:
        columns[weight] = tests.weights
    for column in (*(column for _, column in tests.inputs.items()), *([tests.target] if tests.target.name else [])):
        header = str(column.name)
        unit = unit_of(column, header)
        columns[header if unit == split_header(header)[1] else f"{split_header(header)[0]} ({unit})"] = column
    return pd.DataFrame({"row": tests.rows, **columns})


JOB = Job(run, description_document, file_names, write_description)
