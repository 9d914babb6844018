"""Finding a table's header in a grid, and making one distinct name of each column's header cells."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from symfrp.columns import is_word, split_header
from symfrp.errors import InputError, setting
from symfrp.units import is_known

UNHEADED = "column {}"
_SEARCHED_ROWS = 60
_ROWS_BELOW = 30


class Header(NamedTuple):
    """A table's header. `names` and `groups` have one cell for each column."""

    names: pd.Series
    groups: pd.Series
    """The text above each name, in a header of several rows."""
    n_rows: int
    notes: list[str]


def find_header(cells: pd.DataFrame, file: Path) -> int:
    """Return the first row of words that is about as wide as the table."""
    first = cells.iloc[:_SEARCHED_ROWS]
    width = first.iloc[len(first) // 2 :].notna().sum(axis=1).median()
    for number, row in first.iloc[:-1].iterrows():
        filled = row.dropna()
        words = [cell for cell in filled if is_word(cell)]
        # A merged title fills every cell with one text.
        if len(words) > max(width, len(filled)) / 2 and (len(set(words)) > 1 or len(filled) <= 2):
            return int(number)
    raise InputError(
        f"No row near the top of {file} reads as a header. Add one, or give its number with {setting('header_row')}."
    )


def read_header(rows: pd.DataFrame) -> Header:
    """Read the header: the first row, with any rows under it that give units or continue it."""
    names, groups, notes, n_rows = rows.iloc[0], pd.Series(None, index=rows.columns, dtype=object), [], 1
    while n_rows + 1 < len(rows) and _is_more_header(rows.iloc[n_rows : n_rows + _ROWS_BELOW]):
        under = rows.iloc[n_rows]
        # A label over several columns is stored in the first of them.
        above = names.where(names.notna() | under.isna(), names.ffill())
        if _is_units(names, under):
            names = above.combine(under, _with_unit)
            notes.append(f"Row {under.name + 1} gives the units.")
        else:
            is_unit = under.map(lambda cell: isinstance(cell, str) and _is_bracketed(cell) and is_known(cell[1:-1]))
            groups = above.where(under.notna() & ~is_unit & (above != under))
            names = under.where(under.notna() & ~is_unit, above.combine(under, _with_unit))
            notes.append(f"Row {under.name + 1} continues the header.")
        n_rows += 1
    return Header(names, groups, n_rows, notes)


def header_text(cell: Any) -> str:
    """Return a header cell as one line of text."""
    return " ".join((f"{cell:g}" if isinstance(cell, float) else str(cell)).split())


def distinct_names(header: Header, places: pd.Index) -> tuple[list[str], dict[str, str]]:
    """Return a distinct name for each of these columns, and the shared header of each column that had to be renamed."""
    names = [UNHEADED.format(p + 1) if pd.isna(header.names[p]) else header_text(header.names[p]) for p in places]
    counts = Counter(names)
    grouped = [
        f"{header_text(header.groups[place])} {name}" if counts[name] > 1 and pd.notna(header.groups[place]) else name
        for place, name in zip(places, names, strict=True)
    ]
    counts, turns, twins = Counter(grouped), Counter[str](), {}
    for position, shared in enumerate(grouped):
        while counts[shared] > 1 and (grouped[position] == shared or grouped.count(grouped[position]) > 1):
            turns[shared] += 1
            name, unit = split_header(shared)
            grouped[position] = f"{name} {turns[shared]} ({unit})" if unit else f"{name} {turns[shared]}"
        if grouped[position] != names[position]:
            twins[grouped[position]] = names[position]
    return grouped, twins


def _is_more_header(rows: pd.DataFrame) -> bool:
    """Return whether the first row has words where the rows under it have numbers, and no number of its own."""
    row, below = rows.iloc[0], rows.iloc[1:]
    numbers_below = below.map(lambda cell: cell is not None and not is_word(cell)).sum()
    is_numeric = numbers_below > below.notna().sum() / 2
    words = [cell for cell in row[is_numeric].dropna() if is_word(cell) and cell.casefold() not in ("-", "na", "n/a")]
    is_one_text = row.nunique() == 1 and row.count() in (1, len(row))  # a merged label fills every cell
    is_label = is_one_text and len(row) > 2 and not _is_unit(str(row.dropna().iloc[0]))
    has_enough_words = bool(words) and len(words) >= is_numeric.sum() / 4
    has_only_words = all(map(is_word, row.dropna()))
    return has_enough_words and has_only_words and not is_label


def _is_bracketed(text: str) -> bool:
    return text[0] + text[-1] in ("()", "[]")


def is_unit_alone(text: str) -> bool:
    """Return whether text is a unit, even where no unit is expected."""
    # On their own, d, h and t are likelier names than a day, an hour and a tonne, and so are ratios of them.
    is_name = all(len(part) == 1 and part.isalpha() and part not in "NmK" for part in text.split("/"))
    return is_known(text) and not is_name


def _is_unit(text: str) -> bool:
    return _is_bracketed(text) or is_unit_alone(text)


def _is_units(names: pd.Series, row: pd.Series) -> bool:
    texts = row.dropna()
    has_names = all(pd.notna(names[place]) or _is_unit(text) for place, text in texts.items())
    return (
        has_names
        and sum(map(_is_unit, texts)) >= len(texts) / 2
        and not any(split_header(text)[1] for text in texts if not _is_unit(text))
    )


def _with_unit(name: Any, unit: Any) -> Any:
    if pd.isna(name) or pd.isna(unit) or name == unit or split_header(str(name))[1]:
        return name
    return f"{name} ({unit[1:-1] if _is_bracketed(unit) else unit})"
