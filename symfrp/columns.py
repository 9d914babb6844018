"""Functions that read a table's headers, and its cells as numbers or category levels."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise, product
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from symfrp.errors import InputError, counted, quoted, setting, suggestion

FIRST_ROW = "first_row"
"""The key in `DataFrame.attrs` under which `read_table` notes the file's row number of index 0."""
NOTES = "notes"
"""The key in `DataFrame.attrs` for sentences on how the table was read."""
UNITS, DEFINED, TWINS = "units", "defined", "twins"
"""Keys in `DataFrame.attrs` for the chosen units, the formulas of defined columns and the repeated headers.

Each holds a mapping by header.
"""

SCRIPTS = "²³¹ªº\u02b0-\u02b8\u02e1-\u02e3\u1d2c-\u1d6a\u1d9c\u1da0\u1dbb\u2070-\u209c\u2c7c\u2c7d"
"""Unicode's superscripts and subscripts, as the inside of a regular expression's character class."""

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_MEANT_AS_NUMBER = re.compile(
    rf"[<>~≈≤≥$€£(+−-]*\s*[.,]?\d[\d\s.,'’]*([eE][+-]?\d+)?(\s*[%)*]|\s\S+|([x×*·⋅]\s*10)?[{SCRIPTS}][{SCRIPTS},]*)?"
)
_RUNNABLE = re.compile(r"'*(\s*[=+@-]|[\t\r])")
_HEADER = re.compile(
    r"(?P<name>.*?\S)(?P<gap>\s*)(?P<brackets>\((?P<round>([^()]|\([^()]*\))*)\)|\[(?P<square>[^][]*)\])"
    rf"(?P<footnote>\s*[{SCRIPTS}*†‡][{SCRIPTS}*†‡,]*)?",
    re.DOTALL,
)
_OPENS_A_BRACKET = re.compile(r"[/*^·×+√-]$|\b(sqrt|ln|log|log10|(?<!\w[,. ])(?<!\w, )exp)$")
"""Brackets after these belong to the name, as in P/(Ag fc). In "V,exp (kN)", exp means experimental."""
_SIGNED_NAME = re.compile(r".*[^\W\d].*(?<!\s)[+*-]")
"""Vmax+, Vmax- and M* are names, if a space or a plain unit follows them."""
_PLAIN_UNIT = re.compile(r"[\w%°.·]+")
_POWERS = ("²", "³", "⁴")
_NAMED_ROWS = 6


class FaultyCell(str):
    """A cell that is neither a number nor a word, such as #DIV/0!. Using it raises an error that gives its `cause`."""

    cause: str

    def __new__(cls, text: str, cause: str = "") -> Self:
        """Create the cell from its text and the reason that it cannot be read."""
        cell = super().__new__(cls, text)
        cell.cause = cause
        return cell


@lru_cache(maxsize=4096)
def split_header(header: str) -> tuple[str, str]:
    """Return the name and the unit in a header such as `fc (MPa)` or `fc [MPa]`."""
    match = _HEADER.fullmatch(header.strip().replace("（", "(").replace("）", ")"))
    if match is None or (match["round"] is not None and _is_formula(match)):
        return header.strip(), ""
    if match["footnote"] in _POWERS:
        # "A (mm)²" may hold a power or a footnote. No unit is spelt like that, so it is reported.
        return match["name"], match["brackets"] + match["footnote"]
    return match["name"], (match["round"] or match["square"] or "").strip()


def _is_formula(header: re.Match[str]) -> bool:
    """Return whether a header's last brackets are part of a formula."""
    if header["footnote"] in _POWERS and not header["gap"]:
        return True
    if _SIGNED_NAME.fullmatch(header["name"]) and (header["gap"] or _PLAIN_UNIT.fullmatch(header["round"])):
        return False
    return _OPENS_A_BRACKET.search(header["name"]) is not None


def unit_of(table: pd.DataFrame | pd.Series, header: str) -> str:
    """Return the unit that was chosen for a column, or else the unit in its header."""
    return table.attrs.get(UNITS, {}).get(header) or split_header(header)[1]


def as_number(cell: Any) -> float | None:
    """Return the number in a cell, or None if the cell does not hold a plain number."""
    if isinstance(cell, str):
        return float(cell) if _NUMBER.fullmatch(cell.strip()) and not isinstance(cell, FaultyCell) else None
    return float(cell) if isinstance(cell, Real | Decimal | np.bool_) else None


def is_category(column: pd.Series) -> bool:
    """Return whether a column is a category, as text columns are.

    A column that holds mostly numbers counts as numeric, so that an entry error is caught.
    """
    if isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(column):
        return True
    if pd.api.types.is_numeric_dtype(column):
        return False
    counts = column.value_counts()
    return bool(
        sum(count for cell, count in counts.items() if isinstance(cell, bool) or is_word(cell)) > counts.sum() / 2
    )


def is_word(cell: Any) -> bool:
    """Return whether a cell is text that is not a number, nor a badly typed number."""
    return isinstance(cell, str) and not isinstance(cell, FaultyCell) and not _MEANT_AS_NUMBER.fullmatch(cell.strip())


def fill_down(column: pd.Series) -> pd.Series:
    """Fill a column that names each study on its first row only.

    A column that repeats its names is not filled, since its empty cells are missing values.
    """
    repeats = column.count() - column.nunique()
    is_named_once = repeats < column.isna().sum() and (
        repeats <= column.count() / 2 or not (column == column.shift()).any()
    )
    return column.ffill() if is_named_once else column


def find_header(table: pd.DataFrame, name: str) -> str:
    """Find the table's header that a user means by `name`, as `match_header` does."""
    return match_header(table.columns, name)


def match_header(headers: Iterable[str], name: str, aliases: Mapping[str, str] | None = None) -> str:
    """Find the header that a user means by `name`; failing that, return `name` itself.

    Case and spacing may differ, and the unit may be left out. `aliases` are other names for the headers. A name that
    fits several headers equally well is refused.

    Examples
    --------
    >>> match_header(["d (mm)", "D (mm)", "V (kN)"], "D")
    'D (mm)'
    """
    own, typed = {header: header for header in headers}, _without_spaces(name)
    ways_to_fit: tuple[Callable[[str], bool], ...] = (
        lambda header: header == name,
        lambda header: _without_spaces(header) == typed,
        lambda header: _without_spaces(split_header(header)[0]) == typed,
        lambda header: _without_spaces(header).casefold() == typed.casefold(),
        # A single letter keeps its case: t is a time or a thickness, and T a temperature.
        lambda header: len(typed) > 1 and _without_spaces(split_header(header)[0]).casefold() == typed.casefold(),
    )
    for fits, names in product(ways_to_fit, (own, aliases or {})):
        found = list(dict.fromkeys(header for other, header in names.items() if fits(other)))
        if len(found) > 1:
            raise InputError(f'"{name}" could be any of the columns {quoted(found)}. Give the whole header.')
        if found:
            return found[0]
    return name


def _without_spaces(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def text_headers(table: pd.DataFrame) -> list[str]:
    """List the table's headers as text. A MultiIndex is refused, since any level could be the unit."""
    if isinstance(table.columns, pd.MultiIndex):
        raise InputError(
            "The DataFrame's columns are a MultiIndex. Give each column one header, "
            'such as "d (mm)". If the levels are names and units, use '
            'table.columns = [f"{name} ({unit})" for name, unit in table.columns].'
        )
    return [str(header) for header in table.columns]


def numbers_in(column: pd.Series) -> np.ndarray:
    """Return the column as floats, with NaN for an empty cell.

    Any other cell that is not a finite number raises an InputError that names its row and column.
    """
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_complex_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
    else:
        values = np.array([as_number(cell) for cell in column], dtype=float)
    is_finite = np.isfinite(values)
    if not is_finite.all() and (wrong := ~is_finite & column.notna().to_numpy()).any():
        raise InputError(f'Column "{column.name}" should hold finite numbers, but {_what_they_hold(column[wrong])}')
    return values


def _what_they_hold(cells: pd.Series) -> str:
    rows, shown = row_labels(cells), cells.iloc[:_NAMED_ROWS]
    held = ", ".join(f'row {row} holds "{cell}"' for row, cell in zip(rows, shown, strict=False))
    others = f" ({counted(len(cells) - len(shown), 'other row')} too)" if len(cells) > len(shown) else ""
    causes = "; ".join(dict.fromkeys(cell.cause for cell in shown if isinstance(cell, FaultyCell)))
    exclusion = setting("exclude_rows", ",".join(map(str, rows)))
    leave_out = f", or add {exclusion}" if len(cells) == len(shown) else ""
    return f"{held}{others}{f': {causes}' if causes else ''}. Correct or empty those cells{leave_out}."


def levels_in(column: pd.Series, strict: bool = True) -> np.ndarray:
    """Return the column as level names, with None for an empty cell.

    The code 1 is one level, as a number or as text.

    If `strict`, a spreadsheet's error is refused.
    """
    codes, cells = pd.factorize(column)
    faulty = [code for code, cell in enumerate(cells) if isinstance(cell, FaultyCell) and not cell[0].isdigit()]
    if strict and faulty:
        raise InputError(f'In column "{column.name}", {_what_they_hold(column[np.isin(codes, faulty)])}')
    return np.array([*map(_level_name, cells), None], dtype=object)[codes]


def _level_name(cell: Any) -> str:
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return str(cell).strip()


def guard_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula, for a CSV file."""
    return f"'{cell}" if isinstance(cell, str) and _RUNNABLE.match(cell) and as_number(cell) is None else cell


def unguard_text(text: str) -> str:
    """Return the text without the apostrophe that kept a spreadsheet from running it as a formula."""
    return text[1:] if text.startswith("'") and _RUNNABLE.match(text) else text


def row_labels(table: pd.DataFrame | pd.Series) -> list[Any]:
    """Return the row labels that the user sees: the row numbers in the file if there is one, otherwise the index."""
    if FIRST_ROW in table.attrs and pd.api.types.is_integer_dtype(table.index):
        return (table.index + table.attrs[FIRST_ROW]).tolist()
    return table.index.tolist()


def require_columns(table: pd.DataFrame, headers: Iterable[str]) -> None:
    """Check that the table has each of these headers exactly once."""
    present = text_headers(table)
    wanted = list(headers)
    if missing := [header for header in wanted if header not in present]:
        shared = table.attrs.get(TWINS, {})
        meant = match_header(shared.values(), missing[0])
        if twins := [header for header in present if shared.get(header) == meant]:
            raise InputError(
                f'More than one column is headed "{missing[0]}". Name one of {quoted(twins)}, or {setting("rename")} it.'
            )
        spare = [header for header in present if header not in wanted]
        raise InputError(
            f"There is no column {quoted(missing)}.{suggestion(missing[0], spare)} "
            f"The columns are {quoted(present, 30)}."
        )
    if repeated := [header for header in wanted if present.count(header) > 1]:
        raise InputError(f"More than one column is headed {quoted(repeated)}. Rename all but one.")


def require_aligned(**named: Any) -> None:
    """Refuse pandas objects whose rows are the same ones in another order, since they would be paired by position."""
    indexed = {name: each.index for name, each in named.items() if isinstance(each, pd.Series | pd.DataFrame)}
    for (first, rows), (second, others) in pairwise(indexed.items()):
        if len(rows) == len(others) and not rows.equals(others) and set(rows) == set(others):
            raise InputError(
                f"{first} and {second} have the same index in another order, so it is not clear which rows belong "
                f"together. To pair them by index, pass {second}.loc[{first}.index]; by position, {second}.to_numpy()."
            )
