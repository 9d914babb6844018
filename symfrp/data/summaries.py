"""Rows of statistics at the foot of a table, distinguished from specimens that are named min or max."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from symfrp.columns import as_number

_STATISTICS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    r"(grand )?total|sum|summe|合计": pd.DataFrame.sum,
    r"mean|average|avg|mittelwert|平均值": pd.DataFrame.mean,
    r"median": pd.DataFrame.median,
    r"min(imum)?|最小值": pd.DataFrame.min,
    r"max(imum)?|最大值": pd.DataFrame.max,
    r"s\.?d|std?\.? ?(dev(iation)?)?|standard deviation": pd.DataFrame.std,
    r"cov": lambda numbers: numbers.std() / numbers.mean(),
    r"count": pd.DataFrame.count,
}
_MOST_ROWS = 12
_FEWEST_ABOVE = 3
_ROUNDING = 0.03
_FULL = 0.9


def summary_rows(body: pd.DataFrame) -> tuple[list[int], list[int]]:
    """Return the rows at the foot that are statistics, and those that are only labelled as statistics."""
    labelled: list[int] = []
    for row in reversed(body.index[1:][-_MOST_ROWS:]):
        label, *_ = cells = body.loc[row].dropna()
        # Min is also a surname, which then appears in several rows.
        if _statistic(label) is None or (body[cells.index[0]] == label).sum() > 1:
            break
        labelled.insert(0, row)
    above = body.drop(index=labelled)
    if labelled and not any(_is_a_statistic(body.loc[row], above) for row in labelled):
        return [], labelled
    totals = [above.index[-1]] if _totals_the_rest(above) else []
    return [*totals, *labelled], []


def _statistic(label: object) -> Callable[[pd.DataFrame], pd.Series] | None:
    text = str(label).casefold().rstrip(".:")
    return next((statistic for words, statistic in _STATISTICS.items() if re.fullmatch(words, text)), None)


def _is_a_statistic(row: pd.Series, above: pd.DataFrame) -> bool:
    """Return whether the row lacks a value that every test has, or its numbers are the statistic that its label names."""
    if len(above) < _FEWEST_ABOVE:
        return False
    if (row.isna() & (above.notna().mean() > _FULL)).any():
        return True
    statistic, own = _statistic(row.dropna().iloc[0]), _numbers(row.to_frame().T).iloc[0].dropna()
    if statistic is None or own.empty:
        return True
    numbers = _numbers(above[own.index])
    agrees = np.isclose(statistic(numbers), own, _ROUNDING) | np.isclose(100 * statistic(numbers), own, _ROUNDING)
    varies = (numbers.nunique() > 1).to_numpy()
    return bool(agrees[varies].sum() > 2 / 3 * varies.sum())


def _totals_the_rest(body: pd.DataFrame) -> bool:
    """Return whether the last row, which has no label, holds the sum or the mean of each column in which it has a number."""
    last = body.iloc[-1].dropna()
    if len(last) < 2 or any(as_number(cell) is None for cell in last) or not 5 < len(body) < 10_000:
        return False
    numbers = _numbers(body[last.index])
    above, own = numbers.iloc[:-1], numbers.iloc[-1]
    is_untested = ~(above == own).any()  # the centre of a designed experiment is a mean too
    agrees = np.isclose(above.sum(), own, 1e-6, 0) | np.isclose(above.mean(), own, 1e-6, 0)
    return bool(is_untested.any() and agrees.all())


def _numbers(cells: pd.DataFrame) -> pd.DataFrame:
    """Read the cells as numbers, roughly, since the decimal mark is not yet known."""
    return cells.map(lambda cell: as_number(cell.replace(",", ".") if isinstance(cell, str) else cell)).astype(float)
