"""A table that is laid out in blocks, each under a label or under a header of its own."""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.algebra.naming import name_key
from symfrp.columns import is_word, split_header
from symfrp.data.headers import header_text, read_header
from symfrp.errors import InputError, quoted
from symfrp.units import SAME, Conversion, conversion


class Restatement(NamedTuple):
    """Cells that a block's own header gives in another unit."""

    rows: pd.Index
    place: int
    change: Conversion


class Blocks(NamedTuple):
    """The blocks, put under the first header."""

    body: pd.DataFrame
    header_rows: list[int]
    restatements: list[Restatement]
    notes: list[str]


def join_blocks(names: pd.Series, body: pd.DataFrame, file: Path) -> Blocks:
    """Join the blocks under the first header.

    A later header may give the columns in another order, or in other units.
    """
    starts = _later_headers(names, body)
    found = Blocks(body.copy() if starts else body, [], [], [])
    for start, end in pairwise([*starts, *(body.index[-1:] + 1)]):
        if start in found.header_rows:
            continue
        header = read_header(body.loc[start : end - 1])
        found.header_rows.extend(body.loc[start:].index[: header.n_rows])
        rows = body.loc[start : end - 1].index[header.n_rows :]
        tests = rows[~lone_texts(body.loc[rows]).notna()]
        if tests.empty or header.names.dropna().equals(names.dropna()):
            continue
        found.body.loc[tests] = None
        for place, home, change in _matching_columns(
            names, header.names, body.loc[tests], f"Row {start + 1} of {file}"
        ):
            found.body.loc[tests, home] = body.loc[tests, place]
            found.restatements.extend([Restatement(tests, home, change)] if change != SAME else [])
        found.notes.append(f"The rows under row {start + 1} are read by that header, in the units of the first.")
    return found._replace(body=found.body.drop(index=found.header_rows))


def lone_texts(body: pd.DataFrame) -> pd.Series:
    """Return the text of each row that holds one text and nothing else: a label or a note.

    A merged text fills many cells.
    """
    cells, texts = body.to_numpy(), pd.Series(None, index=body.index, dtype=object)
    if body.shape[1] > 2:
        filled = ~pd.isna(cells)
        first = cells[np.arange(len(cells)), filled.argmax(axis=1)]
        is_lone = ((cells == first[:, None]) | ~filled).all(axis=1)
        texts.iloc[np.flatnonzero(is_lone)] = [text if is_word(text) else None for text in first[is_lone]]
    return texts


def _later_headers(names: pd.Series, body: pd.DataFrame) -> list[int]:
    """Return the rows in which most cells are the header's names, in any order."""
    own, least = {_key(cell) for cell in names.dropna()}, max(names.count() / 2, 1)
    is_text = np.frompyfunc(lambda cell: isinstance(cell, str) and not cell[0].isdigit(), 1, 1)
    wordy = body[is_text(body.to_numpy()).sum(axis=1) > least]
    again = [text for text in pd.unique(wordy.to_numpy().ravel()) if isinstance(text, str) and _key(text) in own]
    return wordy.index[wordy.isin(again).sum(axis=1) > least].tolist()


def _key(cell: object) -> str:
    return name_key(split_header(header_text(cell))[0])


def _matching_columns(
    first: pd.Series, later: pd.Series, rows: pd.DataFrame, where: str
) -> list[tuple[int, int, Conversion]]:
    """Return, for each column of a block, the first header's column of that name and the conversion to its unit."""
    homes, counts = [], Counter(map(_key, first.dropna()))
    for place in rows.columns[rows.notna().any()]:
        if pd.isna(later[place]) or later[place] == first[place]:
            homes.append((place, place, SAME))
            continue
        header = header_text(later[place])
        if counts[_key(header)] != 1:
            raise InputError(
                f'{where} is a second header, and its "{header}" is not in the first header: {quoted(first.dropna(), 30)}. '
                "Give the blocks the same columns, or put each on its own sheet."
            )
        home = next(each for each, cell in first.dropna().items() if _key(cell) == _key(header))
        unit, wanted = split_header(header)[1], split_header(header_text(first[home]))[1]
        try:
            if unit and not wanted and conversion(unit, "") != SAME:
                raise InputError("the first has no unit")
            homes.append((place, home, conversion(unit, wanted) if unit else SAME))
        except InputError as error:
            raise InputError(f'{where} is a second header, with "{header}" for "{first[home]}", but {error}.') from None
    if len({home for _, home, _ in homes}) < len(homes):
        raise InputError(
            f"{where} is a second header, and two of its columns match the same column of the first header. "
            "Give each column its own name."
        )
    return homes
