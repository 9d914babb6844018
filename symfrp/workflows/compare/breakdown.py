"""Division of the tests by a category, or by ranges of an input, so that each part can be scored."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import as_number, find_header, is_category, levels_in, numbers_in, require_columns
from symfrp.data import TestData
from symfrp.errors import InputError, setting


class Breakdown(NamedTuple):
    """The tests divided by the values of one column."""

    column: str
    parts: dict[str, np.ndarray]


def parse_breakdowns(rows: pd.DataFrame, requests: Sequence[str], tests: TestData) -> list[Breakdown]:
    """Divide the tests as each request specifies.

    A request is a header, or `HEADER:EDGE,EDGE`. A numeric column with no edges is divided at its quartiles.

    With no request, every category among the inputs is used.
    """
    breakdowns = []
    for request in requests or [header for header, column in tests.inputs.items() if is_category(column)]:
        header, _, listing = (
            (request, "", "") if request in rows.columns or ":" not in request else request.rpartition(":")
        )
        header = find_header(rows, header)
        require_columns(rows, [header])
        column = tests.inputs[header] if header in tests.inputs else rows[header]
        if is_category(column) and not listing:
            levels = levels_in(column)
            breakdowns.append(
                Breakdown(header, {level: levels == level for level in sorted(filter(None, set(levels)))})
            )
            continue
        values = numbers_in(column)
        edges = (
            [as_number(each) for each in listing.split(",")] if listing else np.nanquantile(values, [0.25, 0.5, 0.75])
        )
        if any(edge is None for edge in edges):
            raise InputError(f'{setting("by", request)} needs numbers after the colon, as in "{header}:1,2.5".')
        ends = [-np.inf, *np.unique(np.array(edges, dtype=float)), np.inf]
        parts = {_name(low, high): (values >= low) & (values < high) for low, high in pairwise(ends)}
        breakdowns.append(Breakdown(header, parts))
    return breakdowns


def _name(low: float, high: float) -> str:
    return (
        f"under {high:g}" if low == -np.inf else f"{low:g} and over" if high == np.inf else f"{low:g} to under {high:g}"
    )
