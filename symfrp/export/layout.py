"""A table on paper: what its cells hold, and the widths of its columns in centimetres."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

TEXT_WIDTH = 17.0
"""Of an A4 page, between its margins."""

_LETTER, _WIDE_LETTER, _PADDING = 0.155, 0.19, 0.45
"""A word must not break even if it is bold and full of wide letters."""
_LONGEST_WORD = 24
_A_SYMBOL = "x" * 9


@dataclass(frozen=True)
class Math:
    """Lines of mathematics, as `algebra.latex` prints them."""

    lines: Sequence[str]


Row = Sequence[str | Math]


def column_widths(rows: Sequence[Row]) -> list[float]:
    """Each column gets its longest word, and then its share of what is left, up to its longest cell."""
    columns = [[cell if isinstance(cell, str) else _A_SYMBOL for cell in column] for column in zip(*rows, strict=True)]
    words = [max((len(word) for cell in column for word in cell.split()), default=0) for column in columns]
    least = _PADDING + _WIDE_LETTER * np.minimum(words, _LONGEST_WORD)
    most = np.maximum(least, [_PADDING + _LETTER * max(map(len, column)) for column in columns])
    if most.sum() <= TEXT_WIDTH:
        return most.tolist()
    spare = max(TEXT_WIDTH - least.sum(), 0.0)
    widths = least + spare * (most - least) / max((most - least).sum(), 1e-9)
    return (widths * TEXT_WIDTH / widths.sum()).tolist()
