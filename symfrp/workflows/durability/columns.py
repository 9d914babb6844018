"""The columns of ageing tests that need not be named: those recognised by their kinds, and the bundled set's."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from symfrp.data.history import history_of
from symfrp.glossary import Kind, column_kind

BUNDLED_COLUMNS: dict[str, Any] = {
    "by": "fibre",
    "series": ["D (mm)"],
    "time": "t (day)",
    "temperature": "T (°C)",
    "target": "fu (MPa)",
}
"""The settings of `durability` for the bundled tests."""

_KINDS = {"time": ("exposure time", "time"), "temperature": ("temperature",)}
"""The kinds that fit each setting. An age at the test is not a time of exposure, and a rise is not a temperature."""


def ageing_columns(table: pd.DataFrame) -> dict[str, str]:
    """Find the header for "time" and for "temperature" in a cleaned table, where exactly one column fits."""
    return {name: headers[0] for name, headers in fitting_columns(kinds_in_use(table)).items() if len(headers) == 1}


def kinds_in_use(table: pd.DataFrame) -> dict[str, Kind]:
    """Return the kind of each column that the user has not excluded, by header."""
    excluded = history_of(table).excluded
    return {header: column_kind(table, header) for header in table.columns if header not in excluded}


def fitting_columns(kinds: Mapping[str, Kind]) -> dict[str, list[str]]:
    """List the headers that could be meant by "time" and by "temperature"."""
    return {name: [header for header, kind in kinds.items() if kind.name in own] for name, own in _KINDS.items()}
