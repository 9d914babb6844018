"""Names and sentences that include a unit, such as the symbol `Ef_GPa`, rewritten after a change of units."""

import base64
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from symfrp.algebra.column_formula import ColumnFormula
from symfrp.algebra.expression import Expr, Name, rescaled, substitute
from symfrp.algebra.naming import safe_symbol
from symfrp.columns import split_header
from symfrp.equation.model import Equation
from symfrp.equation.origin import REGION
from symfrp.equation.parts import Quantity, Step, Symbol, Variable
from symfrp.units import conversion, is_difference, is_same_unit, is_temperature, scale_of

_Part = TypeVar("_Part", bound=Symbol)

_CONVERTED = "is_converted"
"""The key in the provenance of an equation whose notes say which units they were written for."""
_SUBSCRIPTS = ("k", "t")
"""Letters that are units of force, but far more often subscripts: V_k is a characteristic value."""
_UNIT_IN_TEXT = re.compile(r"(?<=\bin )[^\s,;()]*[^\s,;().]|(?<=[(\[])[^()\[\]]+(?=[)\]])|(?<=, )[^\s,;]+$")
_WORD = re.compile(r"\w+")


class UnitChange(NamedTuple):
    """The unit of a symbol before and after a conversion."""

    old: str
    new: str


def with_names_for_units(equation: Equation, changes: Mapping[str, UnitChange]) -> Equation:
    """Rewrite the headers, symbols, labels, descriptions and notes that still name an old unit.

    `changes` is by symbol. The equation's numbers and its `unit` fields are already converted.
    """
    symbols = _new_symbols(equation, changes)
    names: dict[str, Expr] = {old: Name(new) for old, new in symbols.items()}
    quantities = [each for each in (*equation.variables, equation.result) if each.symbol in changes]
    headers = {each.header: _header(each.header, changes[each.symbol]) for each in quantities}

    def renamed(part: _Part) -> _Part:
        fields: dict[str, Any] = {"symbol": symbols.get(part.symbol, part.symbol)}
        description = _with_symbols(part.description, symbols)
        if change := changes.get(part.symbol):
            description = _description(description, change)
            # A symbol with no label gets one from its name.
            fields["label"] = "" if _label_names(part.label, change.old) else part.label
            fields |= {"header": headers[part.header]} if isinstance(part, Quantity) else {}
        if isinstance(part, Step):
            fields["formula"] = substitute(part.formula, names)
        if isinstance(part, Variable) and part.definition:
            fields["definition"] = _definition(part.definition, quantities, headers, symbols)
        return replace(part, description=description, **fields)

    notes, record = _notes(equation, changes, headers, symbols)
    return equation.restated(
        variables=tuple(map(renamed, equation.variables)),
        parameters=tuple(map(renamed, equation.parameters)),
        steps=tuple(map(renamed, equation.steps)),
        result=renamed(equation.result),
        scope=tuple(substitute(each, names) for each in equation.scope),
        name=_with_headers(equation.name, headers),
        notes=notes,
        provenance={**equation.provenance, **record, **_region(equation, symbols)},
    )


def _new_symbols(equation: Equation, changes: Mapping[str, UnitChange]) -> dict[str, str]:
    taken = {part.symbol for part in (*equation.variables, *equation.parameters, *equation.steps)}
    symbols = {}
    for symbol, change in changes.items():
        if (name := _name(symbol, change)) != symbol:
            symbols[symbol] = safe_symbol(name, taken)
            taken.add(symbols[symbol])
    return symbols


def _name(name: str, change: UnitChange) -> str:
    """Replace the unit at the end of a name, as in `Ef_GPa`, `fc_N_mm2` and `Load, kN`."""
    for gap in re.finditer(r"(?<=\w)[_ ,]+", name):
        ending = name[gap.end() :]
        if ending not in _SUBSCRIPTS and _spells(ending, change.old):
            unit = _as_in_a_header(change.new)
            return name[: gap.end()] + (
                re.sub(r"\W+", "_", unit.replace("^", "")).strip("_") if "_" in gap[0] else unit
            )
    return name


def _spells(text: str, unit: str) -> bool:
    """Return whether the text is the unit, perhaps without its signs: `kN_m` for kN*m."""
    letters = [re.sub(r"[\W_Δ]", "", each.replace("²", "2").replace("³", "3")) for each in (text, unit)]
    return bool(letters[0]) and (letters[0] == letters[1] or (len(text) > 1 and is_same_unit(text, unit)))


def _as_in_a_header(unit: str) -> str:
    return scale_of(unit) if is_difference(unit) else unit


def _header(header: str, change: UnitChange) -> str:
    name, stated = split_header(header)
    shown = _as_in_a_header(change.new) if is_temperature(stated) else change.new  # ΔT (°C) becomes ΔT (°F)
    return f"{_name(name, change)} ({shown})"


def _label_names(label: str, unit: str) -> bool:
    words = re.findall(r"(?<![\\A-Za-z])[A-Za-z]{2,}", label)
    return any(_spells(word, unit) for word in words)


def _description(text: str, change: UnitChange) -> str:
    """Replace the unit in "depth in mm" or "depth (mm)". A unit after a number, as in "300 mm", is kept."""
    new = "inches" if change.new == "in" else change.new
    return _UNIT_IN_TEXT.sub(lambda found: new if _spells(found[0], change.old) else found[0], text)


def _with_symbols(text: str, symbols: Mapping[str, str]) -> str:
    return _WORD.sub(lambda word: symbols.get(word[0], word[0]), text)


def _with_headers(text: str, headers: Mapping[str, str]) -> str:
    stating = sorted((header for header in headers if split_header(header)[1]), key=len, reverse=True)
    pattern = rf"(?<![\w/])(?:{'|'.join(map(re.escape, stating))})"
    return re.sub(pattern, lambda found: headers[found[0]], text) if stating else text


def _notes(
    equation: Equation, changes: Mapping[str, UnitChange], headers: Mapping[str, str], symbols: Mapping[str, str]
) -> tuple[tuple[str, ...], dict[str, bool]]:
    """Put the new names into the notes.

    A note that contains numbers keeps the old names, since "d (mm) above 600" must stay true.
    """
    notes, words = [], set()
    for note in equation.notes:
        if re.search(r"(?<![\w^])\d", note):
            notes.append(note)
            words |= set(_WORD.findall(note))
        else:
            notes.append(_with_symbols(_with_headers(note, headers), symbols))
    quantities = [each for each in (*equation.variables, equation.result) if each.symbol in changes]
    names = {
        name: changes[each.symbol].old for each in quantities for name in (each.symbol, split_header(each.header)[0])
    }
    mentioned = [f"{name} in {unit}" for name, unit in names.items() if name in words]
    if not mentioned or _CONVERTED in equation.provenance:
        return tuple(notes), {}
    units = (
        f"The equation was converted from other units. The numbers in the notes above are for {', '.join(mentioned)}."
    )
    return (*notes, units), {_CONVERTED: True}


def _definition(
    definition: ColumnFormula, quantities: list[Quantity], headers: Mapping[str, str], symbols: Mapping[str, str]
) -> ColumnFormula:
    """Update a definition for each input that it reads and that has a new name."""
    sources = {each.header: each for each in quantities if each.symbol in symbols}
    columns, values = [], {}
    for column in definition.columns:
        if source := sources.get(column.header):
            symbol, change = symbols[source.symbol], conversion(column.unit, source.unit)
            values[column.symbol] = rescaled(Name(symbol), *conversion(source.unit, column.unit))
            ends = change.apply(column.range[0]), change.apply(column.range[1])
            column = column._replace(symbol=symbol, header=headers[source.header], unit=source.unit, range=ends)
        columns.append(column)
    return replace(definition, formula=substitute(definition.formula, values), columns=tuple(columns))


def _region(equation: Equation, symbols: Mapping[str, str]) -> dict[str, Any]:
    """Rename the axes of the tested region. Its centres are stored in the alphabetical order of their symbols."""
    region = equation.origin.tested_region
    if region is None or not symbols.keys() & region.axes.keys():
        return {}
    record = equation.provenance[REGION]
    points = region.points(sorted(region.axes, key=lambda symbol: symbols.get(symbol, symbol)))
    axes = {symbols.get(symbol, symbol): axis for symbol, axis in record["axes"].items()}
    return {REGION: {**record, "axes": axes, "centres": base64.b64encode(points.astype(np.uint8).tobytes()).decode()}}
