"""Cleaning a table without changing its file. The steps may be given in any order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import NOTES, fill_down, match_header, require_columns, row_labels, split_header
from symfrp.data.accepting import record_accepted
from symfrp.data.column_units import assign_units, rename_columns, rows_numbered
from symfrp.data.header_units import check_header_units
from symfrp.data.history import Condition, SetAside, history_of, record, row_ranges
from symfrp.data.kinds import check_converted_temperatures, check_stated_kinds, study_columns, with_stated_kinds
from symfrp.data.own_limits import read_limit
from symfrp.data.shaping import add_column, defined_header, is_on_levels, rows_that_meet, single_conditions
from symfrp.errors import InputError, counted, listed, quoted, setting


@dataclass(frozen=True)
class Cleaning:
    """The cleaning steps.

    Each field is the option of the same name. A column may be given by its old or its new name.
    """

    rename: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)
    define: Sequence[str] = ()
    where: Sequence[str] = ()
    exclude: Sequence[str] = ()
    exclude_rows: Sequence[str] = ()
    hidden: str | None = None
    accept: Sequence[str] = ()
    replicates: Sequence[str] = ()
    group: str | None = None
    screen: bool = False
    limit: Sequence[str] = ()
    weight: str | None = None


class Cleaned(NamedTuple):
    """A table after its cleaning."""

    table: pd.DataFrame
    aliases: dict[str, str]
    """The table's headers, by the other names that they have had."""

    def header(self, name: str) -> str:
        """Find the column that a user means by a name, whatever its case and spacing, with or without its unit."""
        return match_header(self.table.columns, name, self.aliases)


def require_one_value_each(name: str, given: Mapping[str, object], header_for: Callable[[str], str]) -> None:
    """Refuse a setting that names one column in two ways, with different values."""
    first_names: dict[str, str] = {}
    for key, value in given.items():
        first = first_names.setdefault(header_for(key), key)
        if given[first] != value:
            raise InputError(
                f'{setting(name)} names the column "{header_for(key)}" twice, as {quoted([first, key])}. Give it once.'
            )


def clean(table: pd.DataFrame, cleaning: Cleaning) -> Cleaned:
    """Clean a table, and refuse it if a question about its temperatures is still open."""
    cleaned = apply_cleaning(table, cleaning)
    check_converted_temperatures(cleaned.table)
    return cleaned


def apply_cleaning(table: pd.DataFrame, cleaning: Cleaning) -> Cleaned:
    """Apply names first, then units and kinds, named rows, defined columns, conditions and excluded columns."""
    state = _with_kinds(_renamed(table, cleaning.rename), cleaning)
    studies = [state.header(cleaning.group)] if cleaning.group else study_columns(state.table)
    if len(studies) == 1 and studies[0] in state.table.columns:
        state.table[studies[0]] = fill_down(state.table[studies[0]])  # before any row that holds a name is removed
        state.aliases.setdefault("study", studies[0])

    new_headers = [defined_header(definition) for definition in cleaning.define]
    header_for = partial(match_header, [*state.table.columns, *new_headers], aliases=state.aliases)
    require_one_value_each("units", cleaning.units, header_for)
    cleaning = replace(cleaning, units={header_for(name): unit for name, unit in cleaning.units.items()})
    state = _with_units(state, {name: unit for name, unit in cleaning.units.items() if name not in new_headers})
    state = _with_kinds(state, cleaning)
    conditions = [single for text in cleaning.where for single in single_conditions(text)]
    on_new_columns = [
        text for text in conditions if any(text.startswith(split_header(each)[0]) for each in new_headers)
    ]
    early = [text for text in conditions if is_on_levels(text) and text not in on_new_columns]
    state = _without_named_rows(state, cleaning, early)
    state = _shaped(state, cleaning, [text for text in conditions if text not in early])
    state = _with_units(state, {name: unit for name, unit in cleaning.units.items() if name in new_headers})
    state = _with_kinds(state, cleaning)

    excluded = tuple(map(state.header, cleaning.exclude))
    weight = state.header(cleaning.weight) if cleaning.weight else None
    require_columns(state.table, [*excluded, *filter(None, [weight])])
    cleaned = _retyped(state.table)
    replicates = table[rows_numbered(table, ",".join(cleaning.replicates), "replicates")]
    record(cleaned, excluded=excluded, replicates=frozenset(row_labels(replicates)))
    limits = tuple(read_limit(cleaned, text, state.aliases) for text in cleaning.limit)
    record(cleaned, screen=cleaning.screen, limits=limits, weight=weight)
    record_accepted(cleaned, table, cleaning.accept, state.header)
    check_header_units(cleaned)
    check_stated_kinds(cleaned)
    return Cleaned(cleaned, state.aliases)


def without_ranges(table: pd.DataFrame, cleaning: Cleaning) -> pd.DataFrame | None:
    """Clean a table without its conditions on numbers, such as "a/d >= 2.5".

    Return None if there are no such conditions, or if a defined column cannot be calculated without them.
    """
    conditions = [single for text in cleaning.where for single in single_conditions(text)]
    on_levels = list(filter(is_on_levels, conditions))
    if on_levels == conditions:
        return None
    try:
        return apply_cleaning(table, replace(cleaning, where=on_levels)).table
    except InputError:
        return None


def settle_hidden_rows(table: pd.DataFrame, choice: str | None) -> pd.DataFrame:
    """Keep or drop the rows that are hidden or struck through.

    With no choice, they stay recorded as an open question.
    """
    if choice not in (None, "keep", "drop"):
        raise InputError(f'{setting("hidden")} must be "keep" or "drop"; got "{choice}".')
    history = history_of(table)
    if choice is None or not (history.hidden_rows or history.struck_rows):
        return table
    for rows, how in ((history.hidden_rows, "hidden"), (history.struck_rows, "struck through")):
        is_dropped = np.isin(row_labels(table), rows if choice == "drop" else ())
        table = _keeping(table, ~is_dropped, f"{how} in the workbook")
    record(table, hidden_rows=(), struck_rows=())
    return table


def unsettled(table: pd.DataFrame) -> str | None:
    """Return the question about the table's hidden and struck rows, or None if none is open."""
    history = history_of(table)
    doubts = [
        f"{verb} {counted(len(rows), 'row')} (row {listed(row_ranges(rows))})"
        for verb, marked in (("hides", history.hidden_rows), ("strikes through all or part of", history.struck_rows))
        if marked and (rows := set(marked).intersection(row_labels(table)))
    ]
    if not doubts:
        return None
    return (
        f"The workbook {', and '.join(doubts)}. "
        f"Add {setting('hidden', 'drop')} to leave them out, or {setting('hidden', 'keep')} to use them."
    )


def require_settled(table: pd.DataFrame) -> None:
    """Refuse a table with undecided hidden or struck rows.

    This is for a job that selects no tests, and so has no audit.
    """
    if question := unsettled(table):
        raise InputError(question)


def renamed_header(header: str, name: str) -> str:
    """Return a header under a new name. If the name has no unit, the header's unit is kept."""
    unit = split_header(header)[1]
    return f"{name} ({unit})" if unit and not split_header(name)[1] else name


def _renamed(table: pd.DataFrame, names: Mapping[str, str]) -> Cleaned:
    header_for = partial(match_header, table.columns)
    require_one_value_each("rename", names, header_for)
    headers = {header_for(old): renamed_header(header_for(old), new) for old, new in names.items()}
    aliases = {**headers, **{new: headers[header_for(old)] for old, new in names.items()}}
    return Cleaned(rename_columns(table, headers), aliases)


def _with_units(state: Cleaned, units: Mapping[str, str]) -> Cleaned:
    table, renamed = assign_units(state.table, units)
    return Cleaned(table, {**{name: renamed.get(header, header) for name, header in state.aliases.items()}, **renamed})


def _with_kinds(state: Cleaned, cleaning: Cleaning) -> Cleaned:
    """Record the stated kinds. This is repeated whenever a step changes headers or units, or adds columns."""
    kinds = {state.header(name): kind for name, kind in cleaning.kinds.items()}
    return state._replace(table=with_stated_kinds(state.table, kinds))


def _without_named_rows(state: Cleaned, cleaning: Cleaning, conditions: list[str]) -> Cleaned:
    """Leave out the rows that are excluded by number, by a choice on hidden rows, or by a condition on levels.

    Rows are looked up in the whole table, so that no option fails because another has already removed its rows.
    """
    table = state.table
    excluded = table.index[rows_numbered(table, ",".join(cleaning.exclude_rows), "exclude_rows")]
    met = [rows_that_meet(table, text, state.aliases) for text in conditions]
    # The reason is stored in an equation's notes, where no setting can be reworded.
    kept = _keeping(table, ~table.index.isin(excluded), "excluded by row number")
    kept = settle_hidden_rows(kept, cleaning.hidden)
    for rows, condition in met:
        kept = _meeting(kept, kept.index.isin(table.index[rows]), condition)
    return state._replace(table=kept)


def _shaped(state: Cleaned, cleaning: Cleaning, conditions: list[str]) -> Cleaned:
    """Apply the defined columns and the conditions.

    A step that fails is retried later, since another step may define its column, or remove the row that stops it.
    """
    table = state.table.copy()
    waiting = [*((text, True) for text in cleaning.define), *((text, False) for text in conditions)]
    while waiting:
        errors, failed = [], []
        for text, is_definition in waiting:
            notes = table.attrs.get(NOTES, [])
            try:
                if is_definition:
                    add_column(table, text, cleaning.units.get(defined_header(text), ""), state.aliases)
                else:
                    table = _meeting(table, *rows_that_meet(table, text, state.aliases))
            except InputError as error:
                table.attrs[NOTES] = notes
                errors.append(error)
                failed.append((text, is_definition))
        if len(failed) == len(waiting):
            raise errors[0]
        waiting = failed
    return state._replace(table=table)


def _meeting(table: pd.DataFrame, rows: np.ndarray, condition: Condition) -> pd.DataFrame:
    if not rows.any():
        raise InputError(f"No row meets {setting('where', condition.text)}.")
    table = _keeping(table, rows, f"not meeting {condition.text}")
    record(table, conditions=(*history_of(table).conditions, condition))
    return table


def _keeping(table: pd.DataFrame, rows: np.ndarray, reason: str) -> pd.DataFrame:
    if not rows.any():
        raise InputError(f"Every row is {reason}, so no test is left.")
    kept = table[rows]
    if not rows.all():
        gone = SetAside(tuple(row_labels(table[~rows])), reason)
        record(kept, set_aside=(*history_of(table).set_aside, gone))
    return kept


def _retyped(table: pd.DataFrame) -> pd.DataFrame:
    """Convert to floats each column whose only text was in rows that have been removed."""
    for header, column in table.items():
        if column.dtype == object and all(type(cell) is float for cell in column.dropna()):
            table[header] = column.astype(float)
    return table
