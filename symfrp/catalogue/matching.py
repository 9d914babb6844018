"""Finding an equation's variables among a table's columns: by name, by kind, or from other columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import pandas as pd

from symfrp.algebra.column_formula import Column, ColumnFormula
from symfrp.algebra.expression import Name, rescaled, substitute
from symfrp.algebra.naming import name_key
from symfrp.algebra.parser import parse_formula
from symfrp.algebra.printers import as_text
from symfrp.catalogue.reasons import NoColumnError, NoUnitError
from symfrp.catalogue.recipes import LEVEL_ALIASES, RECIPES
from symfrp.columns import TWINS, levels_in, split_header, unit_of
from symfrp.data.history import history_of
from symfrp.equation import Quantity, Variable
from symfrp.equation.kinds import kind_of
from symfrp.errors import InputError, quoted, setting
from symfrp.glossary import UNKNOWN, Kind, column_kind, kinds_of, recognise, temperature_or_rise
from symfrp.units import SAME, Conversion, as_difference, conversion, is_difference, is_same_unit, states_a_ratio


@dataclass(frozen=True)
class Match:
    """A numeric variable's value, in its own unit, as a formula over the table's columns."""

    value: ColumnFormula
    source: str
    """A description of the value's source."""
    change: Conversion | None = None
    """The conversion from the column's unit, where the value is a single column."""


@dataclass(frozen=True)
class Matcher:
    """The matching of variables to a table's columns.

    Each method raises InputError with half a sentence, so that several can be joined into one message.
    """

    table: pd.DataFrame
    variables: Sequence[Variable]
    target: str | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)
    """The user's choice of column, by symbol."""
    units: Mapping[str, str] = field(default_factory=dict)
    """Units by header, which replace the table's own."""
    is_clause: bool = True
    """Whether the equation is a clause.

    A fitted equation's symbols come from a user's headers, and need not mean what they mean in a code.
    """

    def header_for(self, symbol: str, header: str = "", kind: Kind = UNKNOWN) -> str | None:
        """Find the one column with this header or symbol. Failing that, a clause takes a column of the same kind."""
        if symbol in self.mapping:
            return self.mapping[symbol]
        kinds = [kind.name, *kind.also_takes] if self.is_clause and kind.is_specific else []
        # A kind that the user stated overrides the column's name.
        stated = kinds_of(self.table).stated
        barred = {each for each, name in stated.items() if kinds and name not in kinds}
        # A fitted equation's own column counts even if it is hidden, since the user named it for the fit.
        is_own = not self.is_clause and header in history_of(self.table).hidden_columns and header in self.table
        if (header in self._free_headers or is_own) and header not in barred:
            return header
        barred |= {*self.mapping.values(), *(v.header for v in self.variables if header and v.symbol != symbol)}
        keys = {name_key(name) for name in (split_header(header)[0], symbol) if name}
        by_name = [each for each, own in self._free_headers.items() if own & keys]
        by_kind = ([each for each, own in self.free_kinds.items() if own.name == name] for name in kinds)
        for candidates in chain([by_name], by_kind):
            found = [each for each in candidates if each not in barred]
            if len(found) > 1:
                remedy = setting("map", {symbol: "COLUMN"})
                raise InputError(f"{quoted(found)} could each be {symbol} (choose with {remedy})")
            if found:
                return found[0]
        return None

    def has_parts_of(self, symbol: str) -> bool:
        """Return whether there is a column for everything that the symbol can be worked out from."""
        recipe = RECIPES.get(symbol) if self.is_clause else None
        parts = recipe.needs.items() if recipe else ()
        return bool(parts) and all(self.header_for(part, kind=recognise(part, unit)) for part, unit in parts)

    def kind(self, header: str) -> Kind:
        """Return the kind of one of the table's columns."""
        return column_kind(self.table, header, is_result=header == self.target)

    @cached_property
    def free_kinds(self) -> dict[str, Kind]:
        """The kind of each column that can be an input."""
        return {header: self.kind(header) for header in self._free_headers}

    @cached_property
    def _free_headers(self) -> dict[str, set[str]]:
        """The columns that can be inputs without being named, each with the keys of its names."""
        history = history_of(self.table)
        barred = (self.target, *history.excluded, *history.hidden_columns)
        return {header: self._keys_of(header) for header in self.table.columns if header not in barred}

    def _keys_of(self, header: str) -> set[str]:
        """Return the keys of a column's names.

        A column that shared its header with another still matches that header.
        """
        shared = self.table.attrs.get(TWINS, {}).get(header, header)
        return {name_key(split_header(each)[0]) for each in (header, shared)}

    def unit_change(self, header: str, wanted: Quantity | Column) -> tuple[str, Conversion]:
        """Return a column's unit, and the conversion from it.

        A column under the quantity's own header is in its unit.
        """
        own = self.units.get(header) or unit_of(self.table, header)
        own = as_difference(own) if is_difference(wanted.unit) else own
        is_overruled = own != split_header(header)[1]
        if header == wanted.header and not (is_overruled and wanted.unit):
            return wanted.unit, SAME
        if wanted.unit and not own:
            kinds, example = (
                ("% or fraction", "%") if wanted.unit == "fraction" else (f"such as {wanted.unit}", wanted.unit)
            )
            raise NoUnitError(
                f'"{header}" needs a unit, {kinds} (put it in the header, or add {setting("units", {header: example})})'
            )
        if not wanted.unit and (not is_same_unit(own, "") or (states_a_ratio(own) and not self.is_clause)):
            raise InputError(
                f'"{header}" is in {own}, but the equation states no unit for {wanted.symbol} '
                f"(if the numbers are on the same scale, add {setting('units', {header: '-'})})"
            )
        try:
            change = conversion(own, wanted.unit)
        except InputError as error:
            raise InputError(
                f'"{header}" needs a unit like {wanted.unit}, but {error} (correct it with {setting("units")})'
            ) from None
        return own, self._without_offset_for_a_rise(header, own, wanted) if change.offset else change

    def _without_offset_for_a_rise(self, header: str, unit: str, wanted: Quantity | Column) -> Conversion:
        """Return the conversion for a temperature or a rise, whichever the kinds show.

        For example, 40 °C is 104 °F, but a rise of 40 °C is a rise of 72 °F. The kind of either side can decide.
        """
        is_result = header == self.target
        wanted_kind = kind_of(wanted, is_result) if isinstance(wanted, Quantity) else _kind_of_column(wanted)
        kinds = [kind for kind in (self.kind(header), wanted_kind) if kind.is_specific]
        if len({kind.is_difference for kind in kinds}) != 1:
            raise InputError(temperature_or_rise(header))
        return conversion(kinds[0].unit_for(unit), wanted.unit)

    def number(self, variable: Variable) -> Match:
        """Match a numeric variable to its own column, or else to the columns that define it."""
        header = self.header_for(variable.symbol, variable.header, kind_of(variable))
        if header is None:
            return self._from_other_columns(variable)
        unit, change = self.unit_change(header, variable)
        formula = rescaled(Name(variable.symbol), *change)
        converted = "" if change == SAME else f", converted to {variable.unit}"
        value = ColumnFormula(formula, (Column(variable.symbol, header, unit),), variable.unit)
        return Match(value, f'{variable.symbol} from "{header}"{converted}', change)

    def category(self, variable: Variable) -> str:
        """Return the header of a category's column."""
        header = self.header_for(variable.symbol, variable.header, kind_of(variable))
        if header is None:
            raise _no_column(variable)
        return header

    def levels(self, variable: Variable, header: str) -> dict[str, str | None]:
        """Return each level in the column, with the variable's own name for it, or None if it has no such name."""
        folded = {level.casefold(): level for level in variable.levels}

        def own_name(level: str) -> str | None:
            return folded.get(level.casefold()) or folded.get(LEVEL_ALIASES.get(level.casefold(), ""))

        found = sorted(filter(None, set(levels_in(self.table[header]))))
        return {level: level if level in variable.levels else own_name(level) for level in found}

    def _from_other_columns(self, variable: Variable) -> Match:
        definition, caveat = variable.definition, ""
        if definition is None and self.is_clause and (recipe := RECIPES.get(variable.symbol)):
            needs = tuple(Column(symbol, "", unit) for symbol, unit in recipe.needs.items())
            definition, caveat = ColumnFormula(parse_formula(recipe.formula), needs, recipe.unit), recipe.caveat
        if definition is None:
            raise _no_column(variable)
        columns, parts = [], {}
        for needed in definition.columns:
            is_input = any(each.symbol == needed.symbol for each in self.variables)
            own_header = needed.header if is_input or needed.header in self.table else ""
            header = self.header_for(needed.symbol, own_header, _kind_of_column(needed))
            if header is None:
                raise _no_column(variable)
            unit, change = self.unit_change(header, needed)
            columns.append(Column(needed.symbol, header, unit))
            parts[needed.symbol] = rescaled(Name(needed.symbol), *change)
        change = conversion(definition.unit, variable.unit) if definition.unit and variable.unit else SAME
        formula = rescaled(substitute(definition.formula, parts), *change)
        named = [
            f'{each.symbol} from "{each.header}"'
            for each in columns
            if name_key(split_header(each.header)[0]) != name_key(each.symbol)
        ]
        source = ", ".join(filter(None, [f"{variable.symbol} taken as {as_text(definition.formula)}", *named, caveat]))
        return Match(ColumnFormula(formula, tuple(columns), variable.unit), source)


def _kind_of_column(column: Column) -> Kind:
    """Return the kind of a column that a recipe or a definition reads."""
    return recognise(column.header or column.symbol, column.unit)


def _no_column(variable: Variable) -> InputError:
    about = f"{variable.symbol}, the {variable.description}" if variable.description else f'"{variable.header}"'
    return NoColumnError(f"no column for {about} ({setting('map', {variable.symbol: 'COLUMN'})})")
