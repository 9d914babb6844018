"""Selecting the tests from a table, auditing them, and recording what was left out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from symfrp.algebra.column_formula import ColumnFormula
from symfrp.columns import DEFINED, NOTES, UNITS, as_number, fill_down, is_category, levels_in, numbers_in, row_labels
from symfrp.data.audit.copies import find_copies
from symfrp.data.audit.entry_errors import find_entry_errors
from symfrp.data.audit.findings import Finding, refuse_all
from symfrp.data.audit.kind_checks import impossible_findings, result_findings
from symfrp.data.audit.labels import find_labels
from symfrp.data.audit.leaks import Leak, product_leak, single_leaks
from symfrp.data.audit.messages import (
    copies_finding,
    label_finding,
    leak_finding,
    remarks_on,
    slip_findings,
    twins_finding,
)
from symfrp.data.audit.standard_form import by_name, in_standard_form
from symfrp.data.cleaning import unsettled
from symfrp.data.codes import read_whole_numbers
from symfrp.data.history import SetAside, history_of
from symfrp.data.imputing import Imputer
from symfrp.data.roles import Roles, assign_roles, is_property
from symfrp.data.test_data import Copy, TestData
from symfrp.data.weights import weights_in
from symfrp.errors import InputError, counted, listed, setting
from symfrp.glossary import with_kinds

FEWEST_ROWS = 12
_MOST_LOST = 0.2
"""The greatest share of the rows that may be dropped for empty cells."""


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
    keeps_empty_results: bool = False,
) -> TestData:
    """Choose the roles of a table's columns and its complete rows. Raise one error for all that the audit refuses.

    `impute` keeps rows with empty numeric inputs: "mean", or the header of a category to take means within. `also`
    are inputs that may have gaps. Without `is_for_fit` the inputs are an equation's, so any number of rows will do.
    """
    roles = assign_roles(table, target, inputs, group, categorical, use_fold_column, impute, is_for_fit)
    tests = audited(table, roles, also, keeps_empty_results)
    refuse_all(tests.findings)
    return tests


def audited(table: pd.DataFrame, roles: Roles, also: Sequence[str] = (), keeps_empty_results: bool = False) -> TestData:
    """Return the tests with every finding, refused ones included. With no target, the target column is empty."""
    return _Selector(table, roles, also, keeps_empty_results).run()


def unaudited(table: pd.DataFrame, roles: Roles) -> TestData:
    """Choose the same tests as `audited` does. This is quicker, since it does not look for wrong values."""
    return _Selector(table, roles, (), keeps_empty_results=False).run(checks_values=False)


def without_inputs(tests: TestData, headers: Sequence[str], reason: str) -> TestData:
    """Select the tests again without these inputs. Rows that were empty only in these inputs are then included."""
    assert tests.offered is not None
    table, roles = tests.offered
    inputs = [header for header in tests.inputs.columns if header not in headers]
    left_out = {**tests.left_out, **dict.fromkeys(headers, reason)}
    wider = audited(table, replace(roles, inputs=inputs, left_out=left_out))
    refuse_all(wider.findings)
    return replace(
        wider,
        findings=(
            *(
                each
                for each in tests.findings
                if each.outcome == "done" and not each.is_of_screening and each not in wider.findings
            ),
            *wider.findings,
        ),
    )


def with_all_inputs(tests: TestData, earlier: TestData) -> pd.DataFrame:
    """Return the rows of `tests` with every input that the `earlier` selection had, including their empty cells."""
    spare = {h: _loosely(tests.table[h], is_category(c)) for h, c in earlier.inputs.items() if h not in tests.inputs}
    return tests.unfilled.assign(**spare)[earlier.inputs.columns]


class _Selector:
    def __init__(self, table: pd.DataFrame, roles: Roles, also: Sequence[str], keeps_empty_results: bool) -> None:
        self.table, self.roles, self.also = with_kinds(table, roles.kinds), roles, list(also)
        self.needs_results = roles.target is not None and not keeps_empty_results
        self.chosen, self.left_out = list(roles.inputs), dict(roles.left_out)
        self.findings = [Finding("refused", text) for text in (*roles.questions, unsettled(table)) if text]
        self.notes = list(table.attrs.get(NOTES, []))
        self.labels = np.array(row_labels(table), dtype=object)
        self.history = history_of(table)
        self.accepted = self.history.accepted_inputs

    def run(self, checks_values: bool = True) -> TestData:
        roles, cells = self.roles, self._read_cells()
        standard = in_standard_form(cells, self.table)
        self._leave_out_leaks(standard)
        filled = [
            h
            for h in (*self.chosen, *self.also)
            if roles.impute and cells[h].dtype == float and 0 < cells[h].count() < len(cells)
        ]
        self.notes += [
            f'{cells[header].isna().sum()} empty cells of "{header}" are filled with means.' for header in filled
        ]
        empty = self._empty_cells(cells, filled)
        empty = empty.drop(columns=self._leave_out_labels(standard[~empty.any(axis=1)]))
        complete = ~empty.any(axis=1).to_numpy()
        copies, replicates = self._copies(standard, complete)
        kept = complete & ~np.isin(self.labels, [copy.row for copy in copies])
        self._require_enough_rows(empty, int(complete.sum()), int(kept.sum()))

        headers, rows = [*self.chosen, *self.also], cells[kept].reset_index(drop=True)
        rows.attrs = {UNITS: self.table.attrs.get(UNITS, {}), DEFINED: _definitions(self.table[kept], headers)}
        rows = with_kinds(rows, roles.kinds)
        within = None if roles.impute in (None, "mean") else levels_in(self.table[roles.impute])[kept]
        imputer = Imputer(tuple(filled), within) if filled else None
        twice = [SetAside(tuple(copy.row for copy in copies), "listed twice")] if copies else []
        studies = rows[roles.study].to_numpy(dtype=object) if roles.study else None
        tests = TestData(
            inputs=imputer.fill(rows[headers]) if imputer else rows[headers],
            unfilled=rows[headers],
            imputer=imputer,
            target=rows[roles.target] if roles.target else pd.Series(np.nan, rows.index),
            studies=studies,
            citations=studies,
            weights=self._weights(kept),
            folds=rows[roles.fold].to_numpy(dtype=object) if roles.fold else None,
            rows=self.labels[kept].tolist(),
            table=self.table[kept],
            group=roles.study,
            group_was_found=roles.study_was_found,
            notes=self.notes,
            left_out=self.left_out,
            dropped={self.labels[row]: list(empty.columns[empty.iloc[row]]) for row in np.flatnonzero(~complete)},
            set_aside=(*self.history.set_aside, *twice),
            copies=tuple(copies),
            replicates=tuple(replicates),
            offered=(self.table, roles),
        )
        if not checks_values:
            return tests
        self._survey(tests, standard[kept].reset_index(drop=True))
        self._check_kinds(rows[by_name([*self.chosen, *filter(None, [roles.target])])], tests.rows)
        return replace(tests, findings=tuple(self.findings))

    def _weights(self, kept: np.ndarray) -> np.ndarray | None:
        try:
            return weights_in(self.table[kept])
        except InputError as error:
            weights = pd.Series(_loosely(self.table[self.history.weight], False))
            self._refuse(str(error), str(self.history.weight), self.labels[kept & ~(weights > 0).to_numpy()])
            return None

    def _refuse(self, text: str, header: str = "", rows: Iterable[Any] = ()) -> None:
        self.findings.append(Finding("refused", text, header, tuple(rows)))

    def _read_cells(self) -> pd.DataFrame:
        """Read the columns that are used.

        A cell that cannot be read is refused, and is taken as empty so that the audit can continue.
        """
        roles, columns = self.roles, {}
        for header in self.chosen:
            is_levels = header in roles.categorical or is_category(self.table[header]) or self._holds_codes(header)
            advice = (
                f" If the column is a category, add {setting('categorical', header)}; "
                f"to do without it, {setting('exclude', header)}."
            )
            columns[header] = self._read(header, is_levels, advice if roles.is_for_fit else "")
        columns |= {header: _loosely(self.table[header], header in roles.categorical) for header in self.also}
        columns |= {header: self._read(header, False) for header in filter(None, [roles.target])}
        for header in filter(None, [roles.study, roles.fold]):
            columns[header] = np.asarray(self._read(header, True, column=fill_down(self.table[header])), dtype=object)
        return pd.DataFrame(columns, index=range(len(self.table)))

    def _read(self, header: str, is_levels: bool, advice: str = "", column: pd.Series | None = None) -> Any:
        column = self.table[header] if column is None else column
        try:
            return pd.Categorical(levels_in(column)) if is_levels else numbers_in(column)
        except InputError as error:
            loose = _loosely(column, is_levels)
            self._refuse(f"{error}{advice}", header, self.labels[pd.isna(loose) & column.notna().to_numpy()])
            return loose

    def _holds_codes(self, header: str) -> bool:
        column = self.table[header]
        if not self.roles.is_for_fit or column.dtype.kind not in "iuf" or header in self.table.attrs.get(DEFINED, {}):
            return False
        reading, as_quantity = read_whole_numbers(column), setting("units", {header: "-"})
        if reading == "in doubt":
            self._refuse(
                f'"{header}" may hold codes or a quantity, and the two give different equations. '
                f"For codes add {setting('categorical', header)}; for a quantity add {as_quantity}; "
                f"to do without it, {setting('exclude', header)}.",
                header,
            )
        elif reading == "category":
            self.notes.append(
                f'"{header}" holds codes, so it is read as a category. If it is a quantity, add {as_quantity}.'
            )
        return reading != "quantity"

    def _leave_out_leaks(self, cells: pd.DataFrame) -> None:
        """Leave out a certain leak, unless the user named it as an input. Ask about a likely one."""
        target, study = self.roles.target, self.roles.study
        if target is None or not self.roles.is_for_fit:
            return
        known = cells[cells[target].notna()]
        numbers = known[by_name(self.chosen)].select_dtypes("number")
        has_studies = study is not None and known[study].nunique() > 1
        for leak in single_leaks(numbers, known[target], has_studies):
            if leak.certainty == "certain" and not self.roles.inputs_were_named and leak.header not in self.accepted:
                self._leave_out(leak.header, "it restates the target")
                self.findings.append(Finding("done", f'"{leak.header}" restates the target, and is left out.'))
            else:
                self._report_leak(leak, target)
        whole = known[[*(header for header in numbers if header in self.chosen), target]].dropna()
        if product := product_leak(whole.drop(columns=target), whole[target], has_studies):
            self._report_leak(product, target)

    def _report_leak(self, leak: Leak, target: str) -> None:
        if not set(self.accepted) & {leak.header, *leak.partners}:
            is_refused = leak.certainty == "certain" or (
                leak.certainty == "likely" and not self.roles.inputs_were_named
            )
            self.findings.append(leak_finding(leak, target, is_refused))

    def _leave_out_labels(self, cells: pd.DataFrame) -> list[str]:
        """Leave out each category that only restates a numeric input, unless the user named it. Return their headers."""
        target, gone = self.roles.target, []
        if target is None or not self.roles.is_for_fit:
            return []
        known = cells[cells[target].notna()]
        for label in find_labels(known[by_name(self.chosen)], known[target]):
            if label.header in self.accepted:
                continue
            is_left_out = label.is_needless and not self.roles.inputs_were_named
            self.findings.append(label_finding(label, is_left_out))
            if is_left_out:
                self._leave_out(label.header, f'it restates "{label.number}"')
                gone.append(label.header)
        return gone

    def _leave_out(self, header: str, reason: str) -> None:
        self.chosen.remove(header)
        self.left_out[header] = reason

    def _empty_cells(self, cells: pd.DataFrame, filled: list[str]) -> pd.DataFrame:
        """Mark the empty cells in the columns that every test needs.

        An input that the user did not name is left out if it would remove too many rows.
        """
        roles = self.roles
        others = [
            header for header in (roles.target if self.needs_results else None, roles.study, roles.fold) if header
        ]
        while True:
            empty = cells[[*(header for header in self.chosen if header not in filled), *others]].isna()
            candidates = empty[~empty[others].any(axis=1)]
            gaps = candidates[by_name(candidates.columns.drop(others))].sum()
            if roles.inputs_were_named or not candidates.any(axis=1).mean() > _MOST_LOST or len(self.chosen) == 1:
                return empty
            self._leave_out(gaps.idxmax(), f"it is empty in {gaps.max()} rows, and too many would be lost with it")

    def _copies(self, cells: pd.DataFrame, complete: np.ndarray) -> tuple[list[Copy], list[Copy]]:
        """Return the copies that are left out, and those that the user keeps as replicates."""
        roles, labels, cells = self.roles, self.labels[complete], cells[complete]
        headers = by_name({*self.chosen, *self.also})
        # With no target, the column with the most distinct numbers is the likeliest result.
        numeric = cells[headers].select_dtypes("number")
        result = roles.target or max(numeric, key=lambda header: numeric[header].nunique(), default=None)
        if result is None or not complete.any():
            return [], []
        taken = {*headers, result, roles.study, roles.fold, self.history.weight}
        others = [header for header in self.table if header not in taken and is_property(self.table[header])]
        studies, folds = (cells[header].to_numpy() if header else None for header in (roles.study, roles.fold))
        inputs = cells[[header for header in headers if header != result]]
        originals, twins = find_copies(inputs, self.table[others][complete], cells[result], studies, folds)
        names = np.full(len(labels), None) if studies is None else studies
        found = [
            Copy(labels[originals[place]], labels[place], names[originals[place]], names[place])
            for place in np.flatnonzero(originals >= 0)
        ]
        replicates = [each for each in found if self.history.replicates & {each.row, each.kept_row}]
        copies = [each for each in found if not self.history.replicates & {each.row, each.kept_row}]
        if copies:
            self.findings.append(copies_finding({each.row: each.kept_row for each in copies}))
        if twins.any():
            self.findings.append(twins_finding(labels[twins]))
        return copies, replicates

    def _require_enough_rows(self, empty: pd.DataFrame, complete: int, distinct: int) -> None:
        gaps = empty.sum().sort_values(ascending=False, kind="stable")
        blame = listed((f'"{header}" ({counted(count, "row")})' for header, count in gaps.items() if count), 6)
        needed = max(FEWEST_ROWS, 2 * (len(self.chosen) + 1)) if self.roles.is_for_fit else 1
        if distinct < needed:
            goal = (
                f"an equation with {counted(len(self.chosen), 'input')} needs at least {needed} to be fitted and scored"
            )
            self._refuse(
                f"Too few rows: {distinct} of {len(empty)} are complete{' and distinct' * (distinct < complete)}"
                f"{f', and {goal}' if self.roles.is_for_fit else ''}.{f' Cells are empty in {blame}.' if blame else ''}"
            )
        elif self.roles.is_for_fit and complete < (1 - _MOST_LOST) * len(empty):
            self._refuse(
                f"{len(empty) - complete} of {len(empty)} rows, over a fifth, would be dropped for empty cells in {blame}. "
                f"Choose other columns with {setting('inputs')}, keep fewer rows with {setting('where')}, "
                f"or add {setting('impute', 'mean')}."
            )

    def _survey(self, tests: TestData, cells: pd.DataFrame) -> None:
        if not tests.rows:
            return
        target = cells[self.roles.target] if self.needs_results else None
        found = find_entry_errors(cells[by_name(self.chosen)], target, tests.studies)
        accepted = self.history.accepted_values
        self.findings += slip_findings(found, self.table, self.roles.target, tests.studies, tests.rows, accepted)
        if self.roles.is_for_fit:
            inputs = tests.inputs[self.chosen]
            remarks = remarks_on(inputs, target is not None, found.law, tests.studies, tests.rows)
            refused = {row for each in self.findings if each.outcome == "refused" for row in each.rows}
            self.findings += [each for each in remarks if not (each.rows and refused.issuperset(each.rows))]

    def _check_kinds(self, cells: pd.DataFrame, rows: list[Any]) -> None:
        """Check the values and the inputs against their kinds.

        A column that is already refused is not refused again.
        """
        roles, numbers = self.roles, cells.select_dtypes("number")
        found = impossible_findings(numbers, rows, self.history.accepted_values)
        if roles.target and not roles.inputs_were_named:
            found += result_findings(cells.drop(columns=[roles.target, *self.accepted], errors="ignore"))
        refused = {each.header for each in self.findings if each.outcome == "refused"}
        self.findings += [each for each in found if each.header not in refused]


def _loosely(column: pd.Series, is_levels: bool) -> Any:
    """Read a column without raising errors.

    In a column of numbers, a cell that is not a finite number counts as empty.
    """
    if is_levels:
        return pd.Categorical(levels_in(column, strict=False))
    values = np.array([as_number(cell) for cell in column], dtype=float)
    return np.where(np.isfinite(values), values, np.nan)


def _definitions(rows: pd.DataFrame, inputs: list[str]) -> dict[str, ColumnFormula]:
    """Return the formula of each defined input, in the other inputs and the file's own columns, with their ranges."""
    defined = rows.attrs.get(DEFINED, {})
    between = {header: formula for header, formula in defined.items() if header not in inputs}
    formulas = {header: defined[header].written_out(between) for header in inputs if header in defined}

    def with_ranges(formula: ColumnFormula) -> ColumnFormula:
        values = [pd.Series(numbers_in(rows[header])) for header in formula.headers]
        ends = [(float(each.min()), float(each.max())) for each in values]
        columns = (column._replace(range=own) for column, own in zip(formula.columns, ends, strict=True))
        return replace(formula, columns=tuple(columns))

    return {header: with_ranges(each) for header, each in formulas.items() if each.columns and len(rows)}
