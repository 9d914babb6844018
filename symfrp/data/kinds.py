"""Deciding each column's kind: as the user states it, or else as the glossary recognises it."""

from collections.abc import Mapping

import pandas as pd

from symfrp.columns import is_category, require_columns, unit_of
from symfrp.data.column_units import columns_with_offsets, mark_as_difference
from symfrp.data.history import history_of
from symfrp.errors import InputError, setting
from symfrp.glossary import ColumnKinds, column_kind, kinds_of, require_kind, temperature_or_rise, with_kinds
from symfrp.units import is_temperature


def with_stated_kinds(table: pd.DataFrame, kinds: Mapping[str, str]) -> pd.DataFrame:
    """Record the user's kinds, by header, and give each rise of temperature the unit of a difference."""
    table = with_kinds(table, ColumnKinds({header: require_kind(name).name for header, name in kinds.items()}))
    for header in table.columns:
        if is_temperature(unit_of(table, header)) and column_kind(table, header).is_difference:
            mark_as_difference(table, header)
    return table


def check_stated_kinds(table: pd.DataFrame) -> None:
    """Refuse a stated kind that the column's unit or cells rule out."""
    stated = kinds_of(table).stated
    require_columns(table, stated)
    for header in stated:
        kind, unit = column_kind(table, header), unit_of(table, header)
        opening = f'{setting("kinds")} says that "{header}" is of the kind "{kind.name}"'
        if kind.holds == "numbers" and not kind.fits_unit(unit):
            raise InputError(
                f"{opening}, which needs a unit like {kind.unit}, but it is in {unit}. "
                f"Correct the kind, or give the true unit with {setting('units')}."
            )
        if kind.is_known and kind.holds == "numbers" and is_category(table[header]):
            raise InputError(f"{opening}, which is a number, but the column holds text. Correct the kind or the cells.")


def check_converted_temperatures(table: pd.DataFrame) -> None:
    """Ask about a column whose rows came on two scales, unless its kind says how they convert."""
    for header in columns_with_offsets(table):
        if header not in history_of(table).excluded and not column_kind(table, header).is_specific:
            raise InputError(f"In some rows, {temperature_or_rise(header)}.")


def study_columns(table: pd.DataFrame) -> list[str]:
    """List the columns that could name the study. Columns that the user states take priority over recognised ones."""
    found = [header for header in table.columns if column_kind(table, header).is_a("study")]
    return [header for header in found if header in kinds_of(table).stated] or found


def settled_kinds(table: pd.DataFrame, target: str | None) -> ColumnKinds:
    """Return the kind of every column. The target is read as a result: N is then a resistance, and not a load."""
    stated = kinds_of(table).stated
    unsettled = with_kinds(table, ColumnKinds())
    headers = (header for header in table.columns if header not in stated)
    return ColumnKinds(stated, {header: column_kind(unsettled, header, header == target).name for header in headers})
