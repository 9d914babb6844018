"""Conversion of the cleaning steps to the settings that every job takes.

A step that cannot be applied is marked, and the other steps are still applied.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.catalogue import catalogue, mappable_symbols
from symfrp.columns import fill_down, levels_in
from symfrp.data.accepting import Acceptance
from symfrp.data.cleaning import Cleaned, Cleaning, apply_cleaning, renamed_header
from symfrp.data.history import row_ranges
from symfrp.data.shaping import rows_that_meet, single_conditions
from symfrp.errors import InputError, counted, listed, quoted
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.named_tests import Found, Sheet
from symfrp.projects.cleaning.naming import ColumnId, Naming
from symfrp.projects.cleaning.steps import Step

Settings = dict[str, Any]
"""Settings by their Python keywords."""

_MOST_NAMED = 8


class Problem(NamedTuple):
    """The reason that a step is not applied in full."""

    text: str
    is_applied: bool = False
    """Whether the step still acts on those of its tests that were found."""
    needs_review: bool = False
    """Whether the step only needs the user to confirm that it still holds."""


class Applied(NamedTuple):
    """A table after all the steps that can be applied."""

    steps: list[Step]
    settings: Settings
    """The settings, without the inputs, which depend on the audit."""
    cleaned: Cleaned
    naming: Naming
    """The headers that the settings use. A new unit may still change them."""
    rows: dict[str, list[int]]
    """The rows that each step on tests or on a study acts on, by the step's id."""
    problems: dict[str, Problem]
    """The problem of each step that has one, by the step's id."""


def naming_of(sheet: Sheet, steps: Sequence[Step]) -> Naming:
    """Return each column's header after renaming, with the defined columns last."""
    names = {each.column: each.name for each in steps if isinstance(each, st.Rename)}
    headers = {
        column: renamed_header(header, names[column]) if column in names else header
        for column, header in sheet.headers.items()
    }
    return Naming(headers | {each.column: each.header for each in steps if isinstance(each, st.Define)}, sheet.headers)


def study_names(sheet: Sheet, column: ColumnId) -> np.ndarray:
    """Return the name in each row of a column of studies."""
    return levels_in(fill_down(sheet.table[sheet.headers[column]]), strict=False)


def apply_steps(sheet: Sheet, steps: Sequence[Step]) -> Applied:
    """Apply as many of the steps as can be applied together."""
    return _Applier(sheet, tuple(steps)).apply()


@cache
def clause_symbols() -> frozenset[str]:
    """List the symbols that the catalogue's clauses can be given a column for."""
    return frozenset(symbol for each in catalogue().values() for symbol in mappable_symbols(each))


def cleaning_in(settings: Settings) -> Cleaning:
    """Pick the settings that clean a table."""
    return Cleaning(**{each.name: settings[each.name] for each in fields(Cleaning) if each.name in settings})


class _Applier:
    def __init__(self, sheet: Sheet, steps: tuple[Step, ...]) -> None:
        self.sheet, self.steps = sheet, steps
        self.columns = naming_of(sheet, steps).headers.keys()
        self.taken: list[Step] = []
        self.outcome: tuple[Settings, Cleaned] | None = None
        """The settings and the cleaned table from the steps that are taken."""
        self.errors: dict[str, str] = {}

    def apply(self) -> Applied:
        problems = {each.id: problem for each in self.steps if (problem := self._lack(each))}
        waiting = [each for each in self.steps if each.id not in problems or problems[each.id].is_applied]
        # One step may need another, such as a condition on a defined column, so the failed ones are tried again.
        while failed := self._take(waiting):
            if len(failed) == len(waiting):
                break
            waiting = failed
        problems |= {each.id: Problem(self.errors[each.id]) for each in failed}
        taken = self._in_order(self.taken)
        rows = {each.id: self._found[each.id].rows for each in taken if each.id in self._found}
        return Applied(taken, *(self.outcome or self._try([])), naming_of(self.sheet, taken), rows, problems)

    def _take(self, steps: list[Step]) -> list[Step]:
        """Add these steps to those that are taken, and return the steps that fail.

        Bisection finds them in few trials.
        """
        if not steps:
            return []
        try:
            self.outcome = self._try(self._in_order([*self.taken, *steps]))
        except InputError as error:
            if len(steps) > 1:
                return self._take(steps[: len(steps) // 2]) + self._take(steps[len(steps) // 2 :])
            self.errors[steps[0].id] = str(error)
            return steps
        self.taken += steps
        return []

    def _in_order(self, steps: list[Step]) -> list[Step]:
        ids = {each.id for each in steps}
        return [each for each in self.steps if each.id in ids]

    def _try(self, steps: list[Step]) -> tuple[Settings, Cleaned]:
        naming = naming_of(self.sheet, steps)
        headers = list(naming.headers.values())
        if repeated := [header for header in headers if headers.count(header) > 1]:
            raise InputError(f'Another column is already called "{repeated[0]}".')
        settings = _Draft(naming)
        for step in steps:
            if not naming.headers.keys() >= set(st.columns_of(step)):
                raise InputError("It needs a new column whose own step is not applied.")
            settings.add(step, self._found.get(step.id), self._condition(step, naming))
        return (done := settings.finished()), apply_cleaning(self.sheet.table, cleaning_in(done))

    @cached_property
    def _found(self) -> dict[str, Found]:
        found = {each.id: self.sheet.find(each.tests) for each in self.steps if isinstance(each, st.OnTests)}
        for step in self.steps:
            if isinstance(step, st.LeaveOutStudy) and step.column in self.sheet.headers:
                rows = np.array(self.sheet.rows)[self._studies[step.column] == step.name]
                found[step.id] = Found(rows.tolist(), [])
        return found

    @cached_property
    def _studies(self) -> dict[ColumnId, np.ndarray]:
        columns = {each.column for each in self.steps if isinstance(each, st.LeaveOutStudy)}
        return {column: study_names(self.sheet, column) for column in columns & self.sheet.headers.keys()}

    def _lack(self, step: Step) -> Problem | None:
        """Return the problem of a step that names something which this table does not have, or else None."""
        if missing := [column for column in st.columns_of(step) if column not in self.columns]:
            if any(map(st.is_defined, missing)):
                return Problem("It needs a new column that was deleted.")
            return Problem(f"This table has no column {quoted(missing)}.")
        if rescaled := st.rescaled_columns(step, self.sheet):
            headers = quoted(self.sheet.headers[each] for each in rescaled)
            return Problem(f"The file now has other values, or another unit, in {headers}.", needs_review=True)
        if isinstance(step, st.MapSymbol) and step.symbol not in clause_symbols():
            return Problem("No clause of the catalogue has this symbol.", is_applied=True)
        if isinstance(step, st.LeaveOutStudy) and not self._found.get(step.id, Found([], [])).rows:
            return Problem("This table has no such study.")
        if isinstance(step, st.OnTests) and (found := self._found[step.id]).lost:
            rows = listed(row_ranges(each.row for each in found.lost), _MOST_NAMED)
            tests = counted(len(found.lost), "test is", "tests are")
            return Problem(f"{tests} not in this table, or changed (formerly row {rows}).", bool(found.rows))
        return None

    def _condition(self, step: Step, naming: Naming) -> str | None:
        """Return the condition that leaves out a study, or None if the study's name would be misread, as "S*" would."""
        if not isinstance(step, st.LeaveOutStudy):
            return None
        header, names = naming.headers[step.column], self._studies[step.column]
        text = f"{header} != {step.name}"
        try:
            kept = rows_that_meet(pd.DataFrame({header: names}), text, {})[0]
        except InputError:
            return None
        return text if single_conditions(text) == [text] and np.array_equal(kept, names != step.name) else None


class _Draft:
    """Settings, as they are put together step by step."""

    def __init__(self, naming: Naming) -> None:
        self.naming = naming
        self.single: Settings = {}
        self.lists: dict[str, list[str]] = defaultdict(list)
        self.pairs: dict[str, dict[str, str]] = defaultdict(dict)
        self.rows: dict[str, set[int]] = defaultdict(set)

    def add(self, step: Step, found: Found | None, condition: str | None) -> None:
        header = self.naming.header(step.column) if isinstance(step, st.OnColumn) else ""
        rows = found.rows if found else []
        match step:
            case st.Rename():
                self.pairs["rename"][self.naming.in_file[step.column]] = step.name
            case st.SetUnit():
                self._add_unit(header, step.unit)
            case st.Convert():
                self._add_unit(header, f"{step.unit} in rows {','.join(row_ranges(rows))}")
            case st.SetKind():
                self.pairs["kinds"][header] = step.kind
            case st.SetRole() if step.role in st.SINGLE_ROLES:
                self.single[st.SINGLE_ROLES[step.role]] = header
            case st.SetRole(role="category" | "not used"):
                self.lists["categorical" if step.role == "category" else "exclude"].append(header)
            case st.Accept():
                self.lists["accept"].append(str(Acceptance.of_rows(header, rows)))
            case st.LeaveOutStudy() if condition:
                self.lists["where"].append(condition)
            case st.LeaveOut() | st.LeaveOutStudy():
                self.rows["exclude_rows"].update(rows)
            case st.KeepReplicates():
                self.rows["replicates"].update(rows)
            case st.Define():
                self.lists["define"].append(f"{step.header} = {step.formula.text(self.naming)}")
            case st.KeepWhere():
                self.lists["where"].append(step.condition.text(self.naming))
            case st.SetLimit():
                self.lists["limit"].append(step.condition.text(self.naming))
            case st.Screen():
                self.single["screen"] = True
            case st.MapSymbol():
                self.pairs["map"][step.symbol] = header
            case st.HiddenRows():
                self.single["hidden"] = step.choice
            case st.FillEmpty():
                self.single["impute"] = "mean" if step.within is None else self.naming.header(step.within)

    def _add_unit(self, header: str, text: str) -> None:
        units = self.pairs["units"]
        units[header] = f"{units[header]};{text}" if header in units else text

    def finished(self) -> Settings:
        rows = {name: row_ranges(own) for name, own in self.rows.items()}
        return {**self.single, **self.lists, **self.pairs, **rows}
