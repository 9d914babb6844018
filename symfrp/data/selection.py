"""Picking the target, the inputs, the studies and the usable rows from a table, and saying what was left out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from symfrp.algebra.column_formula import ColumnFormula
from symfrp.columns import (
    CONDITIONS,
    DEFINED,
    NOTES,
    UNITS,
    as_number,
    fill_down,
    is_category,
    levels_in,
    numbers_in,
    require_columns,
    row_labels,
)
from symfrp.data.codes import read_whole_numbers
from symfrp.data.imputing import Imputer
from symfrp.data.roles import find_study_column, names_fold, reason_to_leave_out, restates
from symfrp.data.test_data import TestData
from symfrp.errors import InputError, counted, listed, quoted

FEWEST_ROWS = 12


def select(
    table: pd.DataFrame,
    target: str,
    *,
    inputs: Sequence[str] = (),
    group: str | None = None,
    categorical: Sequence[str] = (),
    use_fold_column: bool = True,
    impute: str | None = None,
    also: Sequence[str] = (),
    is_for_fit: bool = True,
) -> TestData:
    """Choose the roles of a table's columns, and the rows that are complete.

    `impute` keeps rows with empty numeric inputs: "mean", or the header of a category to take means within. `also`
    are inputs that may have gaps. Without `is_for_fit` the inputs are an equation's, so any number of rows will do.
    """
    require_columns(table, [impute] if impute not in (None, "mean") else [])
    require_columns(table, [target, *inputs, *categorical, *([group] if group else [])])
    if clash := [header for header in (target, group) if header in inputs] + [target] * (target == group):
        raise InputError(f'"{clash[0]}" can be only one of the target, the group and an input.')
    others = [header for header in table.columns if header not in (target, group, *inputs)]
    study_column = group or find_study_column(table, others)
    fold_column = next(filter(names_fold, others), None) if use_fold_column else None
    reasons = (
        dict.fromkeys(others, "it is not among --inputs") if inputs else _default_reasons(table, target, others, impute)
    )
    left_out = {header: why for header, why in reasons.items() if why and header not in (study_column, fold_column)}
    chosen = list(dict.fromkeys(inputs)) or [header for header in others if not reasons[header]]
    if not chosen and is_for_fit:
        raise InputError("No column is left to be an input. Name the inputs with --inputs.")

    chosen = chosen if is_for_fit else list(inputs)
    coded = _coded_columns(table, [h for h in chosen if h not in categorical]) if is_for_fit else []
    columns = {header: _as_input(table[header], header in (*categorical, *coded)) for header in chosen}
    columns |= {header: _as_far_as_it_goes(table[header], header in categorical) for header in also}
    columns[target] = numbers_in(table[target])
    columns |= {header: levels_in(fill_down(table[header])) for header in (study_column, fold_column) if header}
    cells = pd.DataFrame(columns)
    empty, labels = cells.isna(), np.array(row_labels(table), dtype=object)
    chosen += also
    filled = [header for header in chosen if impute and cells[header].dtype == float and 0 < empty[header].mean() < 1]
    notes = [
        *table.attrs.get(NOTES, []),
        *(f'{empty[h].sum()} empty cells of "{h}" are filled with means.' for h in filled),
    ]
    notes += [
        f'"{h}" holds codes, so it is read as a category. If it is a quantity, add --unit "{h}=-".' for h in coded
    ]
    empty[[*filled, *also]] = False
    complete = ~empty.any(axis=1).to_numpy()
    _require_enough_rows(empty, int(complete.sum()), len(chosen) if is_for_fit else None)
    kept = cells[complete].reset_index(drop=True)
    kept.attrs = {UNITS: table.attrs.get(UNITS, {}), DEFINED: _definitions(table[complete], chosen)}
    within = None if impute in (None, "mean") else levels_in(table[impute])[complete]
    imputer = Imputer(tuple(filled), within) if filled else None
    return TestData(
        inputs=imputer.fill(kept[chosen]) if imputer else kept[chosen],
        gapped=kept[chosen],
        imputer=imputer,
        notes=notes,
        target=kept[target],
        studies=kept[study_column].to_numpy(dtype=object) if study_column else None,
        folds=kept[fold_column].to_numpy(dtype=object) if fold_column else None,
        rows=labels[complete].tolist(),
        table=table[complete],
        conditions=table.attrs.get(CONDITIONS, ()),
        group=study_column,
        group_was_found=bool(study_column) and not group,
        left_out=left_out,
        dropped={labels[row]: list(empty.columns[empty.iloc[row]]) for row in np.flatnonzero(~complete)},
    )


def _default_reasons(
    table: pd.DataFrame, target: str, others: list[str], impute: str | None
) -> Mapping[str, str | None]:
    formulas = table.attrs.get(DEFINED, {})
    defined = {header: [*each.headers, *each.written_out(formulas).headers] for header, each in formulas.items()}
    if target in defined:
        sources = quoted(dict.fromkeys(defined[target]))
        raise InputError(
            f'"{target}" is defined from {sources}, one of which gives it away. Name the inputs with --inputs.'
        )
    return {
        header: "it is computed from the target"
        if target in defined.get(header, ()) or restates(table[header], table[target])
        else reason_to_leave_out(table[header], most_empty=0.5 if impute else 0.2)
        for header in others
    }


def _as_input(column: pd.Series, is_marked_category: bool) -> Any:
    if is_marked_category or is_category(column):
        return pd.Categorical(levels_in(column))
    try:
        return numbers_in(column)
    except InputError as error:
        raise InputError(f"{error} If the column is a category, say so with --categorical.") from None


def _as_far_as_it_goes(column: pd.Series, is_marked_category: bool) -> Any:
    """A column that no formula needs: what is not a number in it counts as empty."""
    if is_marked_category:
        return pd.Categorical(levels_in(column))
    return np.array([as_number(cell) for cell in column], dtype=float)


def _coded_columns(table: pd.DataFrame, headers: list[str]) -> list[str]:
    """The columns of numbers that are plainly codes. One that may be is refused until the user says."""
    numeric = [h for h in headers if pd.api.types.is_numeric_dtype(table[h]) and not is_category(table[h])]
    readings = {h: read_whole_numbers(table[h]) for h in numeric if h not in table.attrs.get(DEFINED, {})}
    if doubtful := [header for header, reading in readings.items() if reading == "in doubt"]:
        raise InputError(
            f"{quoted(doubtful)} may hold codes or a quantity, and the two give different equations. "
            f'For codes add --categorical "{doubtful[0]}"; for a quantity add --unit "{doubtful[0]}=-".'
        )
    return [header for header, reading in readings.items() if reading == "category"]


def _definitions(rows: pd.DataFrame, inputs: list[str]) -> dict[str, ColumnFormula]:
    """Of the defined inputs: each in the other inputs and the file's own columns, with the ranges of those."""
    defined = rows.attrs.get(DEFINED, {})
    between = {header: formula for header, formula in defined.items() if header not in inputs}

    def with_ranges(formula: ColumnFormula) -> ColumnFormula:
        values = [pd.Series(numbers_in(rows[header])) for header in formula.headers]
        ends = [(float(each.min()), float(each.max())) for each in values]
        columns = (column._replace(range=own) for column, own in zip(formula.columns, ends, strict=True))
        return replace(formula, columns=tuple(columns))

    return {h: with_ranges(defined[h].written_out(between)) for h in inputs if h in defined and defined[h].columns}


def _require_enough_rows(empty: pd.DataFrame, complete: int, n_inputs: int | None) -> None:
    gaps = empty.sum().sort_values(ascending=False, kind="stable")
    blame = listed((f'"{header}" ({counted(count, "row")})' for header, count in gaps.items() if count), 6)
    needed = max(FEWEST_ROWS, 2 * ((n_inputs or 0) + 1))
    if n_inputs is not None and complete < needed:
        raise InputError(
            f"Too few rows: {complete} of {len(empty)} are complete, and an equation with {counted(n_inputs, 'input')} "
            f"needs at least {needed} to be fitted and scored.{f' Cells are empty in {blame}.' if blame else ''}"
        )
    if not complete:
        raise InputError(f"No row is complete. Cells are empty in {blame}.")
    if n_inputs is not None and complete < 0.8 * len(empty):
        raise InputError(
            f"{len(empty) - complete} of {len(empty)} rows, over a fifth, would be dropped for empty cells in {blame}. "
            "Choose other columns with --inputs, keep fewer rows with --where, or add --impute mean."
        )
