"""The role of each column, decided from its kind and its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import DEFINED, TWINS, is_category, require_columns, split_header, unit_of
from symfrp.data.history import history_of
from symfrp.data.kinds import settled_kinds, study_columns
from symfrp.errors import InputError, listed, quoted, setting
from symfrp.glossary import UNKNOWN, ColumnKinds, column_kind, kinds_of, recognise, with_kinds

MOST_LEVELS = 30

_WHY_NO_INPUT = {
    "fold": "it gives the folds",
    "study": "it names the study",
    "date": "it is a date, not a property of the test",
    "test label": "it numbers or names the rows",
}


@dataclass(frozen=True)
class Roles:
    """What each column of a table is for, by header."""

    target: str | None
    inputs: list[str]
    categorical: tuple[str, ...]
    study: str | None
    fold: str | None
    impute: str | None
    kinds: ColumnKinds
    """The kind of every column of the table."""
    left_out: dict[str, str]
    """The columns that are not inputs, with the reason."""
    questions: list[str]
    """Choices that the user has yet to make."""
    is_for_fit: bool
    inputs_were_named: bool
    study_was_found: bool


def names_study(header: str) -> bool:
    """Return whether a header such as Reference or Author says that its column names the study."""
    return recognise(header).is_a("study")


def assign_roles(
    table: pd.DataFrame,
    target: str | None,
    inputs: Sequence[str] = (),
    group: str | None = None,
    categorical: Sequence[str] = (),
    use_fold_column: bool = True,
    impute: str | None = None,
    is_for_fit: bool = True,
) -> Roles:
    """Assign a role to each column. With no `inputs`, a fit gets every column that qualifies."""
    excluded, weight = history_of(table).excluded, history_of(table).weight
    named = [
        header for header in (target, group, *inputs, *categorical, None if impute == "mean" else impute) if header
    ]
    if both := [header for header in named if header in excluded]:
        raise InputError(f'"{both[0]}" is excluded, so it cannot also be used. Either use it or exclude it.')
    if weight in named:
        raise InputError(f'"{weight}" gives the weights, so it can have no other role.')
    require_columns(table, named)
    if clash := [header for header in (target, group) if header in inputs] + [target] * bool(
        target and target == group
    ):
        raise InputError(f'"{clash[0]}" can be only one of the target, the group and an input.')
    others = [header for header in table.columns if header not in (target, group, weight, *inputs, *excluded)]
    table = with_kinds(table, settled_kinds(table, target))
    studies = [] if group else study_columns(table)
    candidates = [header for header in studies if header in others and table[header].nunique() > 1]
    study = group or next(iter(candidates), None)
    folds = (header for header in others if use_fold_column and column_kind(table, header).is_a("fold"))
    fold = next(folds, None)
    counts = listed(f'"{header}" ({table[header].nunique()} names)' for header in candidates)
    which_study = f"More than one column could name the study: {counts}. Choose one with {setting('group')}."
    questions = [which_study] if len(candidates) > 1 else []

    inputs_were_named = bool(inputs) or not is_for_fit
    reasons = (
        dict.fromkeys(others, "it is not among the named inputs")
        if inputs_were_named
        else _reasons(table, target, study, others, impute)
    )
    chosen = list(dict.fromkeys(inputs)) if inputs_were_named else [header for header in others if not reasons[header]]
    if is_for_fit and not chosen:
        raise InputError(f"No column is left to be an input. Name the inputs with {setting('inputs')}.")
    left_out = {header: why for header, why in reasons.items() if why and header not in (study, fold)}
    return Roles(
        target=target,
        inputs=chosen,
        categorical=tuple(categorical),
        study=study,
        fold=fold,
        impute=impute,
        kinds=kinds_of(table),
        left_out={**dict.fromkeys(excluded, "it was excluded by name"), **left_out},
        questions=questions,
        is_for_fit=is_for_fit,
        inputs_were_named=inputs_were_named,
        study_was_found=bool(candidates),
    )


def _reasons(
    table: pd.DataFrame, target: str | None, study: str | None, others: list[str], impute: str | None
) -> dict[str, Any]:
    formulas, twins = table.attrs.get(DEFINED, {}), table.attrs.get(TWINS, {})
    sources = {header: [*each.headers, *each.written_out(formulas).headers] for header, each in formulas.items()}
    if target in sources and set(sources[target]) <= set(others):
        raise InputError(
            f'"{target}" is defined from {quoted(dict.fromkeys(sources[target]))}, one of which reveals the result. '
            f"Leave that column out with {setting('exclude')}, or name the inputs with {setting('inputs')}."
        )

    def reason(header: str) -> str | None:
        if target in sources.get(header, ()) or (target and restates(table[header], table[target])):
            return "it is computed from the target"
        if header in history_of(table).hidden_columns:
            return "it is hidden or struck through in the workbook"
        earlier = (
            each for each in others[: others.index(header)] if header in twins and twins.get(each) == twins[header]
        )
        if same := next((each for each in earlier if table[each].equals(table[header])), None):
            return f'it repeats "{same}"'
        column = table[header]
        if study not in (None, header) and column_kind(table, header).is_a("study") and _crosses(column, table[study]):
            column = with_kinds(column, ColumnKinds({header: UNKNOWN.name}))  # such as the source of an aggregate
        return reason_to_leave_out(column, most_empty=0.5 if impute else 0.2)

    return {header: reason(header) for header in others}


def _crosses(column: pd.Series, studies: pd.Series) -> bool:
    """Return whether a column varies inside most studies, and most of its values recur in several.

    A citation does not.
    """
    pairs = pd.DataFrame({"value": column, "study": studies}).dropna().drop_duplicates()
    return all(pairs[side].duplicated(keep=False).mean() > 0.5 for side in pairs)


def is_property(column: pd.Series) -> bool:
    """Return whether a column can tell two specimens apart. A row's number, its citation or a remark on it cannot."""
    header = str(column.name)
    kind = column_kind(column, header)
    if kind.is_a("test label"):
        return column.dtype.kind not in "iuf"
    return kind.holds != "labels" and header != "block" and not _has_no_header(column) and not _numbers_rows(column)


def reason_to_leave_out(column: pd.Series, most_empty: float = 0.2) -> str | None:
    """Return why a column should not be an input unless the user asks for it, or None if it can be one."""
    kind, cells = column_kind(column, str(column.name)), column.dropna()
    if kind.input == "never":
        return _WHY_NO_INPUT.get(kind.name, f"it holds the {kind.meaning}, which a designer would not know")
    if _has_no_header(column):
        return "it has no header"
    if pd.api.types.infer_dtype(cells).startswith("date"):
        return _WHY_NO_INPUT["date"]
    if _numbers_rows(column):
        return _WHY_NO_INPUT["test label"]
    if len(cells) < (1 - most_empty) * len(column):
        return f"it is empty in {len(column) - len(cells)} of {len(column)} rows"
    if is_category(cells) and cells.nunique() > min(MOST_LEVELS, len(cells) / 2):
        return f"it has {cells.nunique()} different texts, too many for a category"
    return None


def _has_no_header(column: pd.Series) -> bool:
    """Return whether the column has no header.

    The reader names such a column by its position, and it counts as having no header until the user states its kind.
    """
    header = str(column.name)
    return re.fullmatch(r"column \d+", header) is not None and header not in kinds_of(column).stated


def is_row_number(column: pd.Series) -> bool:
    """Return whether a column only counts the rows, under a header such as "No." or one with no known meaning."""
    is_label = column_kind(column, str(column.name)).is_a("test label")
    return _counts_up(column.dropna()) if is_label else _numbers_rows(column)


def _numbers_rows(column: pd.Series) -> bool:
    """Return whether a column with no unit and no known kind counts the rows."""
    header = str(column.name)
    is_described = unit_of(column, header) or column_kind(column, header).is_known or header in kinds_of(column).stated
    return not is_described and _counts_up(column.dropna())


def restates(column: pd.Series, target: pd.Series) -> bool:
    """Return whether a column is the target again, in another unit."""
    (name, unit), (target_name, target_unit) = (split_header(str(each.name)) for each in (column, target))
    if name.casefold() != target_name.casefold() or not all(map(pd.api.types.is_numeric_dtype, (column, target))):
        return False
    return unit != target_unit and min(column.nunique(), target.nunique()) > 1 and column.corr(target) > 0.999


def _counts_up(cells: pd.Series) -> bool:
    """Return whether the cells are distinct whole numbers that nearly fill their range.

    Row numbers do, even after sorting or a few deletions.
    """
    if not pd.api.types.is_numeric_dtype(cells) or len(cells) < 10:
        return False
    values = cells.to_numpy(dtype=float)
    is_whole = (values == np.round(values)).all()
    has_few_gaps = np.ptp(values) < 1.25 * len(values)
    return bool(cells.is_unique and is_whole and has_few_gaps)
