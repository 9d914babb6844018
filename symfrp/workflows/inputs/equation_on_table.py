"""An equation applied to a user's table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from symfrp.catalogue import Binding, bind, mappable_symbols
from symfrp.catalogue.matching import Matcher
from symfrp.columns import NOTES, require_columns
from symfrp.data.cleaning import require_settled
from symfrp.data.history import history_of
from symfrp.equation import Equation
from symfrp.equation.wording import void_margin
from symfrp.errors import InputError, quoted, setting, suggestion
from symfrp.workflows.inputs.edited_record import with_own_score
from symfrp.workflows.inputs.given_equations import as_equation


def with_columns(table: pd.DataFrame, **columns: Any) -> pd.DataFrame:
    """Return the table with new columns at its end. An existing column with the same name is kept, and renamed."""
    taken, renamed = {*table.columns, *columns}, {}
    for header in table.columns.intersection(list(columns)):
        renamed[header] = header
        while renamed[header] in taken:
            renamed[header] += " (given)"
        taken.add(renamed[header])
    return table.rename(columns=renamed).assign(**columns)


def for_table(
    equation: Equation, table: pd.DataFrame, mapping: Mapping[str, str], target: str | None = None
) -> Binding:
    """Put the equation in the table's columns and units. An edited equation is scored if these are its own tests."""
    if strange := mapping.keys() - mappable_symbols(equation):
        raise InputError(
            f"The equation has no input {quoted(strange)}; it has {quoted(v.symbol for v in equation.inputs)}."
        )
    binding = bind(equation, table, target=target, mapping=mapping)
    return binding if target is None else replace(binding, equation=with_own_score(binding.equation, table, mapping))


def check_mapping(table: pd.DataFrame, mapping: Mapping[str, str], equations: Iterable[Equation]) -> None:
    """Check that each mapped column exists, and that each symbol belongs to one of the equations."""
    require_columns(table, mapping.values())
    symbols = {symbol for equation in equations for symbol in mappable_symbols(equation)} if mapping else set()
    if strange := sorted(mapping.keys() - symbols):
        hint = suggestion(strange[0], symbols)
        raise InputError(f'No formula has the symbol "{strange[0]}" that {setting("map")} gives.{hint}')


def results_column(equation: Equation, table: pd.DataFrame) -> str:
    """Return the column with the name of the equation's result, in any unit, or else the result's own header."""
    result = equation.result
    return Matcher(table, equation.variables, is_clause=False).header_for(result.symbol, result.header) or result.header


def sound_equation(given: Any, design: bool = False) -> Equation:
    """Load an equation, and refuse it if its safety margin is no longer valid.

    With `design`, its safety factors take their design values.
    """
    equation = as_equation(given, design)
    if fault := void_margin(equation):
        raise InputError(
            f"This {equation.kind} equation is unsafe. {fault} Calibrate the equation that it came from again."
        )
    return equation


def table_in_use(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table without its excluded columns, for a job that takes every row.

    Raise an InputError if the user has not yet decided what to do with its hidden rows.
    """
    require_settled(table)
    return table.drop(columns=list(history_of(table).excluded))


def inputs_note(sources: Iterable[str]) -> str:
    """Return one sentence that says where each input of a bound equation came from."""
    return f"Inputs: {'; '.join(sources)}."


def reading_notes(table: pd.DataFrame) -> list[str]:
    """Return notes on how the table was read, and on each row that was set aside."""
    return [*table.attrs.get(NOTES, []), *map(str, history_of(table).set_aside)]


def with_predictions(equation: Equation, table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with the columns `predicted` and `flag`.

    `flag` is empty for a row inside the valid range, and otherwise says what is wrong.
    """
    return with_columns(table, predicted=equation.predict(table), flag=equation.flags(table))
