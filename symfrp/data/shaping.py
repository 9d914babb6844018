"""Defined columns and conditions on rows, by formulas that go through the safe parser."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from symfrp.algebra.column_formula import Column, ColumnFormula
from symfrp.algebra.expression import Expr, names_in
from symfrp.algebra.naming import ratio_names, safe_symbol
from symfrp.algebra.parser import parse_condition, parse_formula, with_symbols
from symfrp.algebra.printers import as_text
from symfrp.columns import DEFINED, UNITS, as_number, find_header, levels_in, require_columns, split_header, unit_of
from symfrp.data.formula_units import in_unit
from symfrp.data.history import Condition, note
from symfrp.errors import InputError, listed, quoted, setting, suggestion
from symfrp.glossary import column_kind, temperature_or_rise
from symfrp.units.temperatures import is_temperature, kips_or_kelvin, may_be_kips, scale_of

_EQUALITY = re.compile(r"(?P<header>[^<>]*?[^<>!=])(?P<sign>==|!=|=)(?P<values>[^=].*)")
_MEMBERSHIP = re.compile(r"(?P<header>[^<>=]+?)\s+(?P<sign>not in|in)\s*[(\[](?P<values>.*)[)\]]")
_QUOTED_OR_BARE = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,]+)""")
_AND_ANOTHER = re.compile(r"""\s+and\s+(?=(?:(?!\s+and\s+)[^"'])*?(?:[<>=]|\bin\s*[(\[]))""")


def defined_header(definition: str) -> str:
    """Return the header on the left of `HEADER = FORMULA`."""
    return definition.partition("=")[0].strip()


def add_column(table: pd.DataFrame, definition: str, unit: str, aliases: Mapping[str, str]) -> None:
    """Add `HEADER = FORMULA`, in `unit` or else the header's own. `aliases` are other names for columns."""
    header, text = defined_header(definition), definition.partition("=")[2].strip()
    if not header or not text or header in table.columns:
        raise InputError(f'{setting("define", definition)} needs a new header, "=" and a formula, as in "a/d = a / d".')
    formula = _over_columns(table, text, parse_formula, aliases, unit or split_header(header)[1])
    table[header] = formula.values(table)
    table.attrs[DEFINED] = {**table.attrs.get(DEFINED, {}), header: formula}
    if formula.unit != split_header(header)[1]:
        table.attrs[UNITS] = {**table.attrs.get(UNITS, {}), header: formula.unit}


def single_conditions(text: str) -> list[str]:
    """Split the text at `and`, if any of its conditions is on a level.

    Such a condition must stand alone. A name may contain "and" too.
    """
    parts = [part.strip() for part in _AND_ANOTHER.split(text)]
    return parts if any(map(is_on_levels, parts)) else [text]


def is_on_levels(text: str) -> bool:
    """Return whether a condition is on levels.

    The forms are `COLUMN == VALUE`, `COLUMN != VALUE`, and `COLUMN in (VALUE, VALUE)` with or without `not`.
    """
    return bool(_MEMBERSHIP.fullmatch(text.strip()) or _EQUALITY.fullmatch(text.strip()))


def rows_that_meet(table: pd.DataFrame, text: str, aliases: Mapping[str, str]) -> tuple[np.ndarray, Condition]:
    """Return a mask of the rows that meet a condition, and the condition.

    A row with an empty cell meets no condition on that cell.
    """
    match = _MEMBERSHIP.fullmatch(text.strip()) or _EQUALITY.fullmatch(text.strip())
    if match is None:
        comparison = _over_columns(table, text, parse_condition, aliases)
        return comparison.values(table) == 1, Condition(text, comparison=comparison)
    name = match["header"].strip()
    header = _headers_by_symbol(table, aliases).get(name) or aliases.get(name) or find_header(table, name)
    require_columns(table, [header])
    values = _QUOTED_OR_BARE.findall(match["values"]) if match.re is _MEMBERSHIP else [match["values"]]
    levels = pd.Series(levels_in(table[header], strict=False), dtype=object)
    is_named = levels.isin([level for value in values for level in _levels_called(levels, value, header)])
    kept = levels.notna() & (is_named ^ (match["sign"] in ("!=", "not in")))
    return kept.to_numpy(), Condition(text, category=header)


def _levels_called(levels: pd.Series, value: str, header: str) -> list[str]:
    """Return the levels that match a value, ignoring case.

    If none does, * matches any text, so that a long citation need not be typed in full.
    """
    value, known = value.strip().strip("\"'"), list(levels.dropna().unique())
    wanted = (value if as_number(value) is None else levels_in(pd.Series([as_number(value)]))[0]).casefold()
    pattern = re.sub(r"[\[?]", r"[\g<0>]", wanted)
    found = [level for level in known if level.casefold() == wanted]
    if found := found or [level for level in known if fnmatchcase(level.casefold(), pattern)]:
        return found
    is_part = any(wanted in level.casefold() for level in known)
    advice = f' For every name that holds it, write "*{value}*".' if is_part else suggestion(value, known)
    raise InputError(f'No row has "{value}" in "{header}".{advice}')


def _headers_by_symbol(table: pd.DataFrame, aliases: Mapping[str, str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for header in table.columns:
        headers[safe_symbol(split_header(header)[0], headers)] = header
    others = {safe_symbol(split_header(name)[0], ()): header for name, header in aliases.items() if header in table}
    return {**others, **headers}


def _over_columns(
    table: pd.DataFrame, text: str, parse: Callable[[str], Expr], aliases: Mapping[str, str], unit: str = ""
) -> ColumnFormula:
    """Return the formula in the table's columns, with any conversion of units written in and noted."""
    headers = _headers_by_symbol(table, aliases)
    _require_one_column_a_name(table, text)
    text = with_symbols(text, ratio_names(headers))
    symbols = {header: symbol for symbol, header in headers.items()}
    names = {**{name: symbols[header] for name, header in aliases.items() if header in symbols}, **symbols}
    for header, symbol in reversed(names.items()):  # a whole side of a comparison may be a header, as in a/d >= 2.5
        for name in (header, split_header(header)[0]):
            side = rf"(^|[<>=]|\band\b|\bor\b)\s*{re.escape(name)}\s*(?=$|[<>]|\band\b|\bor\b)"
            is_plain = as_number(name) is not None or name in headers
            text = text if is_plain else re.sub(side, rf"\1 {symbol} ", text)
    written = parse(text)
    if strange := [name for name in names_in(written) if name not in headers]:
        raise InputError(
            f'There is no symbol "{strange[0]}".{suggestion(strange[0], headers)} The symbols are {listed(headers, 40)}.'
        )
    columns = tuple(Column(name, headers[name], unit_of(table, headers[name])) for name in names_in(written))
    _require_known_meaning(written, columns, unit)
    _require_known_temperatures(table, columns, unit)
    formula, unit = in_unit(written, {column.symbol: column.unit for column in columns}, unit)
    if formula != written:
        note(table, f"For its units, {as_text(written)} is worked out as {as_text(formula)}.")
    return ColumnFormula(formula, columns, unit)


def _require_one_column_a_name(table: pd.DataFrame, text: str) -> None:
    """Refuse a bare name that two columns have, such as t for a thickness and a time. Otherwise the first would be used."""
    for name in re.findall(r"\b[A-Za-z]\w*\b(?!\s*[(\[])", text):
        if len(alike := [header for header in table.columns if split_header(header)[0] == name]) > 1:
            raise InputError(
                f'"{name}" could be any of the columns {quoted(alike)}. Give one another name with {setting("rename")}.'
            )


def _require_known_temperatures(table: pd.DataFrame, columns: tuple[Column, ...], wanted: str) -> None:
    """Ask about each column of degrees that may be a temperature or a rise, if a formula mixes scales."""
    if len({scale_of(unit) for unit in (wanted, *(column.unit for column in columns))} - {""}) < 2:
        return
    for column in columns:
        is_defined = column.header in table.attrs.get(DEFINED, {})
        if is_temperature(column.unit) and not is_defined and not column_kind(table, column.header).is_specific:
            raise InputError(f"{temperature_or_rise(column.header)}.")


def _require_known_meaning(formula: Expr, columns: tuple[Column, ...], wanted: str) -> None:
    """Ask what a bare K means, if it would be converted as kips and nothing else in the formula is in degrees."""
    doubtful = [column for column in columns if may_be_kips(column.unit)]
    others = [wanted, *(column.unit for column in columns if column not in doubtful)]
    if doubtful and not any(map(scale_of, others)):
        as_kelvin = {column.symbol: column.unit for column in columns}
        as_kips = as_kelvin | {column.symbol: "kip" for column in doubtful}
        if in_unit(formula, as_kips, wanted)[0] not in (formula, in_unit(formula, as_kelvin, wanted)[0]):
            raise kips_or_kelvin(doubtful[0].header)
