"""What a column is for, judged from its header and its cells."""

import re

import numpy as np
import pandas as pd

from symfrp.columns import is_category, split_header
from symfrp.errors import InputError, quoted

MOST_LEVELS = 30

_STUDY = re.compile(
    r"(data|test|first|primary)? ?"
    r"(study|studies|references?|refs?|source|authors?|paper|publication|citation|lab|laboratory|researchers?|forscher|autor|quelle|文献)"
    r" ?(name|id|no|number)?"
)
_ROW_NUMBER = re.compile(
    r"((test|specimen|sample|beam|slab|serial|row|s) ?)?(no|nr|num|number|id)"
    r"|#?|row|index|idx|serial|specimen( name| label)?|name|label|unnamed \d+"
)
_OUTCOME = re.compile(
    r"\b(deflections?|displacement|slip|failure|fail|mode"
    r"|cracking load|crack width|predicted|prediction|held out|remarks?|comments?|notes?)\b"
)
_YEAR = re.compile(r"(publication |test )?(year|date)")


def _words(header: str) -> str:
    """`Ref. No.` as `ref no`."""
    return " ".join(re.findall(r"[^\W_]+|#", header.casefold()))


def names_study(header: str) -> bool:
    return _STUDY.fullmatch(_words(header)) is not None


def names_fold(header: str) -> bool:
    return _words(header) == "fold"


def find_study_column(table: pd.DataFrame, headers: list[str]) -> str | None:
    named = [header for header in headers if names_study(header) and table[header].nunique() > 1]
    if len(named) > 1:
        raise InputError(f"More than one column could name the study: {quoted(named)}. Choose one with --group.")
    return named[0] if named else None


def reason_to_leave_out(column: pd.Series, most_empty: float = 0.2) -> str | None:
    """Why a column should not be an input unless the user asks for it."""
    header, cells = str(column.name), column.dropna()
    if names_fold(header):
        return "it gives the folds"
    if names_study(header):
        return "it names the study"
    if re.fullmatch(r"column \d+", header):
        return "it has no header"
    if _YEAR.fullmatch(_words(header)) or pd.api.types.infer_dtype(cells).startswith("date"):
        return "it is a date, not a property of the test"
    if _ROW_NUMBER.fullmatch(_words(header)) or (not split_header(header)[1] and _counts_up(cells)):
        return "it numbers or names the rows"
    if _OUTCOME.search(_words(header)):
        return "it reads as an outcome of the test, or a remark on it"
    if len(cells) < (1 - most_empty) * len(column):
        return f"it is empty in {len(column) - len(cells)} of {len(column)} rows"
    if is_category(cells) and cells.nunique() > min(MOST_LEVELS, len(cells) / 2):
        return f"it has {cells.nunique()} different texts, too many for a category"
    return None


def restates(column: pd.Series, target: pd.Series) -> bool:
    """Whether a column is the target again, in another unit."""
    (name, unit), (target_name, target_unit) = (split_header(str(each.name)) for each in (column, target))
    if name.casefold() != target_name.casefold() or not all(map(pd.api.types.is_numeric_dtype, (column, target))):
        return False
    return unit != target_unit and min(column.nunique(), target.nunique()) > 1 and column.corr(target) > 0.999


def _counts_up(cells: pd.Series) -> bool:
    """Distinct whole numbers that nearly fill their span, as row numbers do even after sorting or a few deletions."""
    if not pd.api.types.is_numeric_dtype(cells) or len(cells) < 10:
        return False
    values = cells.to_numpy(dtype=float)
    return bool(cells.is_unique and (values == np.round(values)).all() and np.ptp(values) < 1.25 * len(values))
