"""Setting a column's name and its unit."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from symfrp.algebra.noise import without_noise
from symfrp.columns import DEFINED, TWINS, UNITS, numbers_in, require_columns, row_labels, split_header, unit_of
from symfrp.data.history import history_of, note, record
from symfrp.errors import InputError, listed, setting
from symfrp.units import SAME, as_difference, conversion, is_difference, is_known, is_same_unit

_OFFSETS = "offsets"
"""The key in `DataFrame.attrs` for what was added to some rows of a column, to put them on its scale of temperature."""
_IN_ROWS = re.compile(r"\s*(?P<unit>.+?)\s+in rows?\s+(?P<rows>.+)")
_DECIMALS = 9
"""Decimal places of a degree. Later digits are rounding noise from adding and subtracting an offset."""
_ROWS = re.compile(r"(\d{1,9})(?:\s*[-–:]\s*(\d{1,9}))?")


def rename_columns(table: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """Return the table under new headers, with everything that is on record about those columns."""
    require_columns(table, names)
    table = table.rename(columns=names)
    require_columns(table, names.values())
    for key in table.attrs.keys() & {UNITS, DEFINED, _OFFSETS}:
        table.attrs[key] = {names.get(header, header): value for header, value in table.attrs[key].items()}
    if TWINS in table.attrs:
        table.attrs[TWINS] = {header: shared for header, shared in table.attrs[TWINS].items() if header not in names}
    history = history_of(table)
    record(
        table,
        hidden_columns=tuple(header for header in history.hidden_columns if header not in names),
        percent_columns=tuple(names.get(header, header) for header in history.percent_columns),
        not_available={names.get(header, header): rows for header, rows in history.not_available.items()},
    )
    return table


def assign_units(table: pd.DataFrame, units: Mapping[str, str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the table with these units on record, and the new name of each header that had stated another unit.

    A unit such as `psi in rows 12-16` is for those rows alone, which are converted to the column's.
    """
    require_columns(table, units)
    table, renamed = table.copy(), {}
    for header, text in units.items():
        for unit, numbers in sorted(map(unit_and_rows, text.split(";")), key=lambda each: bool(each[1])):
            if not is_known(unit):
                raise InputError(f'The unit "{unit}" that {setting("units")} gives is not known.')
            if numbers:
                rows = rows_numbered(table, numbers, "units")
                if is_difference(unit):
                    mark_as_difference(table, header)
                _convert(table, header, unit, unit_of(table, header), rows)
                note(table, f'In row {numbers}, "{header}" is converted from {unit}.')
                continue
            if header in history_of(table).percent_columns:  # the unit of its cells is certain
                _convert(table, header, unit_of(table, header), unit, np.ones(len(table), dtype=bool))
            name, stated = split_header(header)
            if stated and is_known(stated) and not is_same_unit(stated, unit):
                renamed[header] = f"{name} ({unit})"
            table.attrs[UNITS] = {**table.attrs.get(UNITS, {}), header: unit}
            if is_difference(unit):
                mark_as_difference(table, header)
    return rename_columns(table, renamed), renamed


def unit_and_rows(text: str) -> tuple[str, str]:
    """Split a unit such as `psi in rows 12-16` into the unit and the rows. A whole column's unit has no rows."""
    some = _IN_ROWS.fullmatch(text)
    return (some["unit"], some["rows"]) if some else (text.strip(), "")


def mark_as_difference(table: pd.DataFrame, header: str) -> None:
    """Record in place that a column of degrees holds differences of temperature, such as rises.

    Rows that came in another unit were converted as temperatures, so their offset is taken off again.
    """
    if not is_difference(unit := as_difference(unit_of(table, header))):
        return
    table.attrs[UNITS] = {**table.attrs.get(UNITS, {}), header: unit}
    offsets = table.attrs.get(_OFFSETS, {})
    if header not in offsets:
        return
    for labels, offset in offsets[header]:
        rows = table.index.isin(labels)
        table.loc[rows, header] = np.round(numbers_in(table[header][rows]) - offset, _DECIMALS)
    table.attrs[_OFFSETS] = {other: own for other, own in offsets.items() if other != header}


def record_offset(table: pd.DataFrame, header: str, rows: pd.Index, offset: float) -> None:
    """Record what a conversion added to some rows, in case the column proves to hold differences of temperature."""
    if offset:
        offsets = table.attrs.get(_OFFSETS, {})
        table.attrs[_OFFSETS] = {**offsets, header: (*offsets.get(header, ()), (tuple(rows), offset))}


def columns_with_offsets(table: pd.DataFrame) -> list[str]:
    """List the columns in which some rows were converted as temperatures."""
    return list(table.attrs.get(_OFFSETS, {}))


def rows_numbered(table: pd.DataFrame, text: str, setting_name: str) -> np.ndarray:
    """Mark the rows that a list such as `2,10-14` names, numbered as in the file. An error names `setting_name`."""
    labels, named = np.array(row_labels(table)), np.zeros(len(table), dtype=bool)
    for part in filter(None, map(str.strip, text.split(","))):
        span = _ROWS.fullmatch(part)
        if span is None or labels.dtype.kind != "i":
            raise InputError(f'{setting(setting_name)} takes row numbers such as 2,10-14; got "{part}".')
        first, last = int(span[1]), int(span[2] or span[1])
        rows = (labels >= first) & (labels <= last)
        if not rows.any():
            ends = listed([labels.min(), labels.max()]).replace(", ", " to ")
            raise InputError(
                f"{setting(setting_name)} names row {part}, which holds no test. The tests are in rows {ends}."
            )
        named |= rows
    return named


def _convert(table: pd.DataFrame, header: str, old: str, new: str, rows: np.ndarray) -> None:
    if not new:
        raise InputError(
            f'"{header}" has no unit for those rows to be converted to. Give it first, as "MPa; psi in rows 2-9".'
        )
    try:
        change = conversion(old, new)
    except InputError as error:
        raise InputError(f'In "{header}", {error}.') from None
    if change != SAME:
        table[header] = table[header].astype(float if table[header].dtype.kind in "if" else object)
        table.loc[rows, header] = [without_noise(each) for each in change.apply(numbers_in(table[header][rows]))]
        record_offset(table, header, table.index[rows], change.offset)
