"""The layout of a printed table: the contents of its cells, and the widths of its columns in centimetres."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

TEXT_WIDTH = 17.0
"""The width of an A4 page between its margins."""

_LETTER, _WIDE_LETTER, _PADDING = 0.155, 0.19, 0.45
"""Widths of a letter, a wide letter and a cell's padding. A bold word full of wide letters must not break."""
_LONGEST_WORD = 24
_BREAKS = re.compile(r"\s(?!\|)|(?<=\w-)")
"""Where a line may end. "Mean |SHAP|" counts as one word: a word processor would break it after its first bar."""
_CELL_MARGINS = 0.4
_EMS = {**dict.fromkeys("fijlrtI.,:;'!()[]- ", 0.36), **dict.fromkeys("mwMW%", 0.9)}
"""The widths of narrow and of wide letters in bold Calibri, rounded up."""
_POINT = 2.54 / 72
_EM = 9 * _POINT
_A_SYMBOL = "x" * 9


@dataclass(frozen=True)
class Math:
    """Lines of mathematics, as `algebra.latex` prints them."""

    lines: Sequence[str]


@dataclass(frozen=True)
class EquationNumber:
    """The place for the next equation's number."""


Row = Sequence[str | Math | EquationNumber]


def column_widths(rows: Sequence[Row]) -> list[float]:
    """Return the width of each column.

    Each column gets the width of its longest word, then an equal share of what is left, up to its longest cell.
    """
    columns = [[cell if isinstance(cell, str) else _A_SYMBOL for cell in column] for column in zip(*rows, strict=True)]
    words = [max((len(word) for cell in column for word in _BREAKS.split(cell)), default=0) for column in columns]
    least = _PADDING + _WIDE_LETTER * np.minimum(words, _LONGEST_WORD)
    heads = [max(sum(map(_ems, word)) for word in _BREAKS.split(column[0])) for column in columns]
    least = np.maximum(least, _PADDING + _EM * np.minimum(heads, _LONGEST_WORD / 2))
    if least.sum() > TEXT_WIDTH > _PADDING * len(least):  # the text must shrink, but the margins of a cell do not
        text = least - _PADDING
        return (_PADDING + text * (TEXT_WIDTH - _PADDING * len(least)) / text.sum()).tolist()
    most = np.maximum(least, [_PADDING + _LETTER * max(map(len, column)) for column in columns])
    if most.sum() <= TEXT_WIDTH:
        return most.tolist()
    widths = least.copy()
    # In a tight table the headings wrap first.
    most = np.maximum(least, [_PADDING + _LETTER * max(map(len, column[1:] or column)) for column in columns])
    # Columns that need the least extra width come first, so that an interval stays on one line and a long name wraps.
    for served, column in enumerate(np.argsort(most - least)):
        share = max(TEXT_WIDTH - widths.sum(), 0.0) / (len(widths) - served)
        widths[column] = min(least[column] + share, most[column])
    return (widths * TEXT_WIDTH / widths.sum()).tolist()


def points_that_fit(row: Row, widths: Sequence[float], points: float) -> float:
    """Return the largest font size, up to `points`, at which no word of the row is wider than its column."""
    sizes = [
        (width - _CELL_MARGINS) / (_POINT * sum(map(_ems, word)))
        for cell, width in zip(row, widths, strict=True)
        if isinstance(cell, str)
        for word in _BREAKS.split(cell)
        if 0 < len(word) <= _LONGEST_WORD
    ]
    return math.floor(2 * min([points, *sizes])) / 2


def _ems(letter: str) -> float:
    if unicodedata.east_asian_width(letter) == "W":
        return 1.0
    return _EMS.get(letter, 0.68 if letter.isupper() else 0.54)
