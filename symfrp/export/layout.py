"""A table on paper: what its cells hold, and the widths of its columns in centimetres."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

TEXT_WIDTH = 17.0
"""Of an A4 page, between its margins."""

_LETTER, _WIDE_LETTER, _PADDING = 0.155, 0.19, 0.45
"""A word must not break even if it is bold and full of wide letters."""
_LONGEST_WORD = 24
_BREAKS = re.compile(r"\s|(?<=\w-)")
_A_SYMBOL = "x" * 9


@dataclass(frozen=True)
class Math:
    """Lines of mathematics, as `algebra.latex` prints them."""

    lines: Sequence[str]


Row = Sequence[str | Math]


def column_widths(rows: Sequence[Row]) -> list[float]:
    """Each column gets its longest word, and then an equal share of what is left, up to its longest cell."""
    columns = [[cell if isinstance(cell, str) else _A_SYMBOL for cell in column] for column in zip(*rows, strict=True)]
    words = [max((len(word) for cell in column for word in _BREAKS.split(cell)), default=0) for column in columns]
    least = _PADDING + _WIDE_LETTER * np.minimum(words, _LONGEST_WORD)
    most = np.maximum(least, [_PADDING + _LETTER * max(map(len, column)) for column in columns])
    if most.sum() <= TEXT_WIDTH:
        return most.tolist()
    widths = least.copy()
    # In a tight table the heads wrap first.
    most = np.maximum(least, [_PADDING + _LETTER * max(map(len, column[1:] or column)) for column in columns])
    # Those that lack least come first, so that an interval stays on one line and a long name wraps instead.
    for served, column in enumerate(np.argsort(most - least)):
        share = max(TEXT_WIDTH - widths.sum(), 0.0) / (len(widths) - served)
        widths[column] = min(least[column] + share, most[column])
    return (widths * TEXT_WIDTH / widths.sum()).tolist()
