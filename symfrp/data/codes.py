"""Telling a column of codes, such as a surface of 1, 2 or 3, from a quantity that happens to take few values."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from symfrp.algebra.naming import spelled_out
from symfrp.columns import UNITS, split_header

Reading = Literal["quantity", "category", "in doubt"]

_MOST_CODES = 12
_COUNT = re.compile(r"\b(n|no|nr|num|number|count|plies|ply|layers?|storeys?|stories|cycles|legs|ratio)\b|^n[a-z]?$")
_CATEGORY = re.compile(
    r"\b(surface|treatment|coating|texture|type|kind|class|category|code|id|shape|position|location|scheme|method"
    r"|configuration|layout|pattern|form|fib(re|er)|resin|matrix|material|substrate|environment|condition|solution"
    r"|set ?up|system|series|group|mode|support)s?\b"
)
_QUANTITY = re.compile(
    r"\b(diameter|length|width|depth|height|thickness|spacing|cover|span|size|area|strength|modulus|stress|strain|load"
    r"|temperature|time|age|duration|days|hours|angle|content|level|ph)\b|^[a-z]{1,2} ?\d*$"
)


def read_whole_numbers(column: pd.Series) -> Reading:
    """What a column of numbers is, by its header and its values. A unit, in its header or given, makes it a quantity."""
    header, values = str(column.name), np.unique(column.dropna())
    name, unit = split_header(header)
    has_unit = header in column.attrs.get(UNITS, {}) or unit not in ("", "-")
    if has_unit or "/" in name or not 1 < len(values) <= _MOST_CODES or (values != np.round(values)).any():
        return "quantity"
    words = " ".join(re.findall(r"[^\W_]+", spelled_out(name).casefold()))
    if _CATEGORY.search(words) and not _COUNT.search(words) and not _QUANTITY.search(words):
        return "category"
    is_named = (_COUNT.search(words) or _QUANTITY.search(words)) and not _CATEGORY.search(words)
    # Between two values, a power and a factor are the same fit.
    return "quantity" if is_named or len(values) == 2 or not _are_numbered(values) else "in doubt"


def _are_numbered(values: np.ndarray) -> bool:
    """1, 2, 3, or 0, 10, 20, or 101, 102, 103, perhaps with gaps."""
    step = next(step for step in (100, 10, 1) if not (values % step).any())
    counts = values / step
    starts_a_series = counts[0] % 10 <= 1
    has_few_gaps = np.ptp(counts) < 2 * len(values)
    return bool(starts_a_series and has_few_gaps)
