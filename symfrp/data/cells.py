"""A column's cells as numbers or as text. A cell that could be read two ways is marked, never guessed."""

import re
import unicodedata
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.algebra.noise import without_noise
from symfrp.columns import SCRIPTS, FaultyCell, as_number, is_word
from symfrp.data.grids import PerCent
from symfrp.errors import setting

NOT_AVAILABLE = "#N/A"
TWO_READINGS = f"its mark could be for decimals or for thousands; say which with {setting('decimal')}"
"""The cause given for a cell whose decimal mark the rest of the file does not decide."""

_ALWAYS_MISSING = frozenset({"#n/a", "nan", "null"})
_MISSING = _ALWAYS_MISSING | {"-", "--", "–", "—", "na", "n/a", "n.a."}
_ERROR = re.compile(r"#[A-Z_/0]+[!?]|Err:\d+|#{3,}")
_PLAIN_NUMBERS = re.compile(r"[\d.eE+-]*", re.ASCII)
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}({re.escape(mark)}\d{{3}})+([.,]\d+)?") for mark in ".,"}
_DECIMAL = {mark: re.compile(rf"[+-]?[\d.,]*{re.escape(mark)}\d+([eE][+-]?\d+)?") for mark in ".,"}
_TWO_WAYS = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}{re.escape(mark)}\d{{3}}") for mark in ".,"}
_SPACED = re.compile(r"[+-]?[1-9]\d{0,2}(\s\d{3})+([.,]\d+)?")
_FOOTNOTED = re.compile(rf"(?P<number>[+−-]?[\d.,\s]*\d\s*%?)\s*[{SCRIPTS}][{SCRIPTS},\s*†‡)]*")
_EXPONENT = "(?P<power>[⁺⁻]?[⁰¹²³⁴-⁹]{1,2})"
_TIMES_A_POWER = re.compile(rf"(?P<number>[+−-]?[\d.,]+)\s*[x×*·⋅]\s*10{_EXPONENT}")
_POWER_OF_TEN = re.compile(rf"10{_EXPONENT}")
_OTHER = {".": ",", ",": "."}
_PLAIN_SIGNS = str.maketrans("−０１２３４５６７８９．", "-0123456789.")
_SAMPLED_TEXTS = 2_000


class Marks(NamedTuple):
    """How a file writes its numbers."""

    decimal: str | None
    """The decimal mark, or None if no cell shows it."""
    is_given: bool
    """Whether the user gave the decimal mark."""
    delimiter: str


def find_marks(columns: list[list[Any]], given: str | None, delimiter: str) -> Marks:
    """Find the decimal mark from numbers that can be read only one way, such as 3,2.

    A number such as 1,234 can be read both ways, and is not used.
    """
    sure = Counter[str]()
    for cells in columns if given is None else ():
        texts = [text.removesuffix("%").strip() for text in dict.fromkeys(cells) if type(text) is str][:_SAMPLED_TEXTS]
        if sum(map(is_word, texts[:200])) > min(len(texts), 200) / 2:
            continue
        for mark in ".,":
            decimals = (text for text in texts if mark in text and _DECIMAL[mark].fullmatch(text))
            sure[mark] += sum(not _GROUPED[mark].fullmatch(text) or _OTHER[mark] in text for text in decimals)
    found = max(".,", key=sure.__getitem__) if sure.total() else None
    return Marks(given or found, given is not None, delimiter)


def without_footnotes(cells: list[Any]) -> list[Any]:
    """Take the footnote marks off a column of numbers, so that 39¹ is 39. A column of words keeps them."""
    texts = (cell for cell in cells if type(cell) is str and not cell.isascii())
    bare = {text: found["number"].strip() for text in texts if (found := _FOOTNOTED.fullmatch(text))}
    bare = {text: number for text, number in bare.items() if not _POWER_OF_TEN.fullmatch(text)}
    if not bare or _is_mostly_words(cells):
        return cells
    return [bare.get(cell, cell) for cell in cells]


def without_unit(cells: list[Any], unit: str) -> list[Any]:
    """Take the header's own unit off numbers that repeat it, so that 300mm is 300. Any other unit stays."""
    if not unit[:1].isalpha():  # a per cent sign has rules of its own
        return cells
    repeats = re.compile(rf"(?P<number>[+−-]?[\d.,]*\d)\s*{re.escape(unit)}")
    texts = (cell for cell in cells if type(cell) is str and cell.endswith(unit))
    bare = {text: found["number"] for text in texts if (found := repeats.fullmatch(text))}
    return [bare.get(cell, cell) for cell in cells] if bare else cells


def typed_column(cells: list[Any], marks: Marks, index: pd.Index, names_studies: bool = False) -> pd.Series:
    """Convert cells to a column, of floats if every cell is a number.

    Per cent cells stay `PerCent`, and so need the type `object`.
    """
    if (plain := _plain_numbers(cells, marks)) is not None:
        return pd.Series(plain, index=index)
    read = {text: _read_text(text, marks) for text in set(cells) if type(text) is str}
    values = [read[cell] if type(cell) is str else _read_value(cell) for cell in cells]
    words = sum(isinstance(value, bool) or is_word(value) for value in set(values))
    if words and _is_mostly_words(values):
        return pd.Series(_as_text(cells, values, names_studies), index=index, dtype=object).infer_objects()
    values = _flag_ambiguous_thousands(cells, values, marks)
    is_plain = all(value is None or type(value) is float for value in values)
    return pd.Series(values, index=index, dtype=float if is_plain else object)


def _plain_numbers(cells: list[Any], marks: Marks) -> np.ndarray | None:
    """Read a column of plain numbers in one step. Return None for any other column."""
    kinds = set(map(type, cells)) - {type(None)}
    is_point_sure = marks.decimal == "." or (marks.decimal is None and marks.delimiter != ";")
    try:
        if kinds <= {float, int} or (
            kinds == {str} and is_point_sure and _PLAIN_NUMBERS.fullmatch("".join(filter(None, cells)))
        ):
            return np.array(cells, dtype=float)
    except ValueError:
        pass
    return None


def _read_value(cell: Any) -> Any:
    return float(cell) if type(cell) is int else cell


def _read_text(text: str, marks: Marks) -> Any:
    """Read text as a number, or as None if it marks a missing value. Other text is returned as text."""
    if text.casefold() in _MISSING:
        return None
    if _ERROR.fullmatch(text):
        return FaultyCell(text, "an error in the spreadsheet")
    if text[0].isalpha():
        return text
    if _POWER_OF_TEN.fullmatch(text):
        return FaultyCell(text, "it could be a power of ten, or 10 with a footnote")
    if (power := _TIMES_A_POWER.fullmatch(text)) and type(number := _read_text(power["number"], marks)) is float:
        exponent = unicodedata.normalize("NFKC", power["power"]).translate(_PLAIN_SIGNS)
        return without_noise(number * 10.0 ** int(exponent))
    if text.endswith("%") and type(number := _read_text(text[:-1].strip() or "?", marks)) is float:
        return PerCent(number)
    bare, mark = "".join(text.split()) if _SPACED.fullmatch(text) else text, marks.decimal
    bare = bare.translate(_PLAIN_SIGNS)
    if mark is None:
        # Semicolons come from countries where a point may mark thousands.
        doubted = ".," if marks.delimiter == ";" else ","
        if any(_GROUPED[each].fullmatch(bare) for each in doubted):
            return FaultyCell(text, TWO_READINGS)
    elif _OTHER[mark] in bare:
        if not _GROUPED[_OTHER[mark]].fullmatch(bare):
            is_number = _DECIMAL[_OTHER[mark]].fullmatch(bare)
            return FaultyCell(text, f'the other numbers have "{mark}" for decimals') if is_number else text
        bare = bare.replace(_OTHER[mark], "")
    number = as_number(bare.replace(",", ".") if mark == "," else bare)
    return text if number is None else number


def _flag_ambiguous_thousands(cells: list[Any], values: list[Any], marks: Marks) -> list[Any]:
    """Flag cells whose thousands mark is more likely a decimal mark, such as 1,125 between 1.1 and 0.85."""
    if marks.decimal is None or marks.is_given:
        return values
    two_ways = _TWO_WAYS[_OTHER[marks.decimal]]
    grouped = {row for row, cell in enumerate(cells) if type(cell) is str and two_ways.fullmatch(cell)}
    others = [abs(value) for row, value in enumerate(values) if type(value) is float and value and row not in grouped]
    if not grouped or not others:
        return values
    low, high = np.log(min(others)), np.log(max(others))

    def distance(value: float) -> float:
        return max(low - np.log(abs(value)), np.log(abs(value)) - high, 0.0)

    stray = {row for row in grouped if distance(values[row] / 1000) < distance(values[row])}
    remedy = setting("decimal", marks.decimal)
    cause = (
        "its mark would be a thousands mark, but the other values are far smaller; "
        f"if it is a thousands mark, add {remedy}"
    )
    return [FaultyCell(cells[row], cause) if row in stray else value for row, value in enumerate(values)]


def _is_mostly_words(values: list[Any]) -> bool:
    counts = Counter(value for value in values if value is not None)
    words = sum(count for value, count in counts.items() if isinstance(value, bool) or is_word(value))
    return words > counts.total() / 2


def _as_text(cells: list[Any], values: list[Any], names_studies: bool) -> list[Any]:
    """Return the cells as text, with each level in its commonest spelling.

    Among words, NA or a dash is a word too: it may mean no coating.
    """
    marked = sum(value is None and cell is not None for cell, value in zip(cells, values, strict=True))
    missing = _MISSING if names_studies or marked > len(cells) / 2 else _ALWAYS_MISSING
    texts = [
        value if isinstance(value, FaultyCell) and _ERROR.fullmatch(value) else cell
        for cell, value in zip(cells, values, strict=True)
    ]
    counts = Counter(text for text in texts if type(text) is str)
    is_names = len(counts) == counts.total() > 2  # not a category: here t need not be T
    spellings: dict[str, str] = {}
    chosen = {
        text: None if text.casefold() in missing else spellings.setdefault(text if is_names else level_key(text), text)
        for text, _ in counts.most_common()
    }
    return [chosen[text] if type(text) is str else text for text in texts]


def level_key(text: str) -> str:
    """Return a key for a level that ignores case, spacing, full-width letters and a closing full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".") or text


def in_per_cent(column: pd.Series, is_headed_per_cent: bool) -> pd.Series:
    """Convert a column that has `PerCent` cells: to the shown numbers under a header in %, and otherwise to fractions."""
    is_shown = column.map(lambda cell: isinstance(cell, PerCent)).to_numpy(dtype=bool)
    numbers = column.map(as_number, na_action="ignore").astype(float)
    if not is_headed_per_cent:
        shown, plain = numbers[is_shown].abs().median(), numbers[~is_shown].abs().median()
        # Beside cells shown as 1.0%, a plain 1.2 is in per cent as well, and a plain 0.012 is a fraction.
        numbers = numbers.where(~is_shown & (plain < shown / 10), (numbers / 100).map(without_noise))
    return numbers if numbers.count() == column.count() else numbers.astype(object).where(numbers.notna(), column)
