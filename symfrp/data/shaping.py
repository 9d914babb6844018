"""Settling units, adding columns and keeping rows, by formulas that go through the safe parser."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from symfrp.algebra.column_formula import Column, ColumnFormula
from symfrp.algebra.expression import Expr, names_in
from symfrp.algebra.naming import ratio_names, safe_symbol
from symfrp.algebra.parser import parse_condition, parse_formula, with_symbols
from symfrp.algebra.printers import as_text
from symfrp.columns import (
    CONDITIONS,
    DEFINED,
    NOTES,
    UNITS,
    as_number,
    find_header,
    levels_in,
    require_columns,
    split_header,
    unit_of,
)
from symfrp.data.formula_units import in_unit
from symfrp.errors import InputError, listed, suggestion
from symfrp.units import is_known, is_same_unit

_EQUALITY = re.compile(r"(?P<header>.*?[^<>!=])(?P<sign>==|!=|=)(?P<value>[^=].*)")


@dataclass(frozen=True)
class Condition:
    """A condition that every row of a table meets."""

    text: str
    comparison: ColumnFormula | None = None
    """For a condition on numbers."""
    category: str | None = None
    """The header, for a condition on a category's level."""


def settle_units(table: pd.DataFrame, units: Mapping[str, str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with these units on record, and the new name of each header that had stated another unit."""
    require_columns(table, units)
    renamed = {}
    for header, unit in units.items():
        if not is_known(unit):
            raise InputError(f'The unit "{unit}" that --unit gives is not known.')
        name, stated = split_header(header)
        if stated and is_known(stated) and not is_same_unit(stated, unit):
            renamed[header] = f"{name} ({unit})"
    table = table.rename(columns=renamed)
    require_columns(table, renamed.values())
    settled = {renamed.get(header, header): unit for header, unit in units.items()}
    table.attrs = {**table.attrs, UNITS: {**table.attrs.get(UNITS, {}), **settled}}
    return table, renamed


def shape_table(
    table: pd.DataFrame, define: Sequence[str] = (), where: Sequence[str] = (), units: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Add each `HEADER = FORMULA`, then keep the rows that meet every condition.

    A condition is a comparison of numbers, or `COLUMN == VALUE` or `COLUMN != VALUE`. `units` are for new columns.
    """
    table = table.copy()
    for definition in define:
        _add_column(table, definition, units or {})
    for text in where:
        kept, condition = _rows_that_meet(table, text)
        if not kept.any():
            raise InputError(f'No row meets --where "{text}".')
        _note(table, f"{kept.sum()} of {len(table)} rows meet {text}.")
        table.attrs[CONDITIONS] = (*table.attrs.get(CONDITIONS, ()), condition)
        table = table[kept]
    return table


def defined_header(definition: str) -> str:
    """The header on the left of `HEADER = FORMULA`."""
    return definition.partition("=")[0].strip()


def _add_column(table: pd.DataFrame, definition: str, units: Mapping[str, str]) -> None:
    header, text = defined_header(definition), definition.partition("=")[2].strip()
    if not header or not text or header in table.columns:
        raise InputError(f'--define "{definition}" needs a new header, "=" and a formula, as in "a/d = a / d".')
    formula = _over_columns(table, text, parse_formula, units.get(header) or split_header(header)[1])
    table[header] = formula.values(table)
    table.attrs[DEFINED] = {**table.attrs.get(DEFINED, {}), header: formula}
    if formula.unit != split_header(header)[1]:
        table.attrs[UNITS] = {**table.attrs.get(UNITS, {}), header: formula.unit}


def _rows_that_meet(table: pd.DataFrame, text: str) -> tuple[np.ndarray, Condition]:
    match = _EQUALITY.fullmatch(text.strip())
    if match is None:
        comparison = _over_columns(table, text, parse_condition)
        return comparison.values(table) == 1, Condition(text, comparison=comparison)
    name, value = match["header"].strip(), match["value"].strip().strip("\"'")
    header = _headers_by_symbol(table).get(name) or find_header(table, name)
    require_columns(table, [header])
    levels = pd.Series(levels_in(table[header]), dtype=object).str.casefold()
    wanted = value if as_number(value) is None else levels_in(pd.Series([as_number(value)]))[0]
    is_equal = levels == wanted.casefold()
    if not is_equal.any():
        known = map(str, table[header].dropna().unique())
        raise InputError(f'No row has "{value}" in "{header}".{suggestion(value, known)}')
    kept = levels.notna() & (is_equal ^ (match["sign"] == "!="))
    return kept.to_numpy(), Condition(text, category=header)


def _headers_by_symbol(table: pd.DataFrame) -> dict[str, str]:
    headers: dict[str, str] = {}
    for header in table.columns:
        headers[safe_symbol(split_header(header)[0], headers)] = header
    return headers


def _over_columns(table: pd.DataFrame, text: str, parse: Callable[[str], Expr], unit: str = "") -> ColumnFormula:
    """The formula in the table's columns, with any conversion of units written in and noted."""
    headers = _headers_by_symbol(table)
    text = with_symbols(text, ratio_names(headers))
    for symbol, header in headers.items():  # a whole side of a comparison may be a header, as in a/d >= 2.5
        for name in (header, split_header(header)[0]):
            side = rf"(^|[<>=]|\band\b|\bor\b)\s*{re.escape(name)}\s*(?=$|[<>]|\band\b|\bor\b)"
            text = text if as_number(name) is not None else re.sub(side, rf"\1 {symbol} ", text)
    written = parse(text)
    if strange := [name for name in names_in(written) if name not in headers]:
        raise InputError(
            f'There is no symbol "{strange[0]}".{suggestion(strange[0], headers)} The symbols are {listed(headers, 40)}.'
        )
    columns = tuple(Column(name, headers[name], unit_of(table, headers[name])) for name in names_in(written))
    formula, unit = in_unit(written, {column.symbol: column.unit for column in columns}, unit)
    if formula != written:
        _note(table, f"For its units, {as_text(written)} is worked out as {as_text(formula)}.")
    return ColumnFormula(formula, columns, unit)


def _note(table: pd.DataFrame, note: str) -> None:
    table.attrs[NOTES] = [*table.attrs.get(NOTES, []), note]
