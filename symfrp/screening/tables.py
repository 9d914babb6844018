"""The record of a screening, as tables: the tests left at each step, the studies, the limits and each repeated series."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import row_labels
from symfrp.data import TestData
from symfrp.data.history import SetAside, history_of
from symfrp.data.screened import Series

STUDY, TESTS, USED, MEAN_RATIO, FINDINGS = "Study", "Tests", "Used", "Mean ratio", "Findings"


def funnel(tests: TestData) -> pd.DataFrame:
    """Count the tests that are left after each criterion, in the order in which they were applied."""
    early = len(history_of(tests.table).set_aside)
    lots = [*tests.set_aside[:early], SetAside(tuple(tests.dropped), "with missing values"), *tests.set_aside[early:]]
    counts = {"In the table": 0}
    for lot in (each for each in lots if each.rows):
        counts[f"Without those {lot.reason}"] = counts.get(f"Without those {lot.reason}", 0) + len(lot.rows)
    gone = np.array(list(counts.values()))
    left = len(tests.rows) + gone.sum() - gone.cumsum()
    return pd.DataFrame({"Criterion": list(counts), "Left out": gone, "Tests left": left})


def studies_table(
    tests: TestData, ratios: pd.Series | None = None, headers: Sequence[str] | None = None
) -> pd.DataFrame:
    """Return each study's count, its ranges in these columns, its mean ratio and its findings.

    `ratios` is by row, and by default is relative to screening's rough fit. By default every numeric column has a range.
    A study that the screen set aside is listed too. The table is empty if no column names the studies.
    """
    whole = tests.unscreened or tests
    if whole.citations is None:
        return pd.DataFrame()
    if ratios is None:
        ratios = pd.Series(dtype=float) if tests.screening is None else tests.screening.ratios
    if headers is None:
        headers = [
            *whole.inputs.select_dtypes("number"),
            *([] if whole.target.name is None else [str(whole.target.name)]),
        ]
    rows, findings = pd.Index(whole.rows), defaultdict(list)
    for each in (each for each in tests.findings if each.study):
        findings[each.study].append(each.about)
    logs = np.log(ratios.where(ratios > 0).reindex(rows).to_numpy(dtype=float))
    columns = pd.concat([whole.inputs, whole.target], axis=1)[list(headers)].groupby(whole.citations, sort=False)
    counts = pd.DataFrame({TESTS: 1, USED: rows.isin(tests.rows), "log": logs}).groupby(whole.citations, sort=False)
    table = counts[[TESTS, USED]].sum()
    least, greatest = columns.min(), columns.max()
    for header in headers:
        table[header] = [_range(*ends) for ends in zip(least[header], greatest[header], strict=True)]
    table[MEAN_RATIO] = np.exp(counts["log"].mean())
    table[FINDINGS] = [" ".join(findings[name]) for name in table.index]
    if table[TESTS].equals(table[USED]):
        table = table.drop(columns=USED)
    return table.rename_axis(STUDY).reset_index(allow_duplicates=True)


def limits_table(tests: TestData) -> pd.DataFrame:
    """List each limit of mechanics that was checked, with the number of tests that lie beyond it."""
    limits = () if tests.screening is None else tests.screening.limits
    rows = [(each.title, each.side, each.status, each.checked, len(each.broken), each.is_used) for each in limits]
    return pd.DataFrame(rows, columns=["Limit", "Side", "Status", "Checked", "Beyond it", "Used"])


def side_by_side(tests: TestData, series: Series) -> pd.DataFrame:
    """Return one line for each test of a series. A cell has each study's value, in the order of the series' studies."""
    assert tests.screening is not None
    table = tests.screening.table
    cells = table[list(series.headers)].set_axis(row_labels(table))

    def line(test: dict[str, Any]) -> list[str]:
        rows = [test.get(name) for name in series.studies]
        values = [rows, *([None if row is None else own[row] for row in rows] for _, own in cells.items())]
        return [" | ".join(map(_cell, each)) for each in values]

    return pd.DataFrame([line(dict(each)) for each in series.tests], columns=["Rows", *series.headers])


def _cell(value: Any) -> str:
    return "-" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def _range(least: float, greatest: float) -> str:
    return "–".join(dict.fromkeys(f"{float(f'{end:.3g}'):g}" for end in (least, greatest)))
