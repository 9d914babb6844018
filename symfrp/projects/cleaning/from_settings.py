"""Steps from settings: those of a study file, of an older project, or of a remedy that the audit offers."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from symfrp.data.accepting import Acceptance
from symfrp.data.column_units import rows_numbered, unit_and_rows
from symfrp.data.grids import MOST_ROWS
from symfrp.data.shaping import defined_header, single_conditions
from symfrp.errors import InputError
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.applying import Settings, naming_of, study_names
from symfrp.projects.cleaning.history import Cleaning
from symfrp.projects.cleaning.named_tests import NamedTest, Sheet
from symfrp.projects.cleaning.naming import Formula, Naming
from symfrp.projects.cleaning.review import review
from symfrp.projects.cleaning.steps import Step
from symfrp.projects.cleaning.table import READING, Table, read_sheet

_ROLES: dict[str, st.Role] = {"exclude": "not used", "categorical": "category"}
_ROLES |= {name: role for role, name in st.SINGLE_ROLES.items()}
CLEANING = (
    *("rename", "define", "units", "kinds", "categorical", "exclude", "group", "target", "weight", "inputs"),
    *("exclude_rows", "where", "hidden", "impute", "replicates", "accept", "limit", "screen", "map"),
)
"""The settings that are converted to steps, in the order in which they are read."""

_WITHOUT_ONE_LEVEL = re.compile(r"(?P<name>[^<>=!]+?)\s*!=\s*(?P<level>.+)")


def table_in(settings: Settings) -> Table:
    """Return the table that these settings read."""
    return Table.model_validate({name: settings.get(name) for name in READING})


def cleaning_from(folder: Path, settings: Settings, table: Table, has_rows: bool) -> Cleaning:
    """Convert these settings to steps. Raise InputError if the table cannot be read.

    `has_rows` says that the settings were written for this same table. In any other, their row numbers name no
    test, and their units must be confirmed.
    """
    cleaning, sheet = Cleaning(table=table), read_sheet(folder, table)
    for name in (name for name in CLEANING if settings.get(name)):
        value = settings[name]
        is_one_at_a_time = name in ("define", "accept", "where")  # each may depend on those before it
        for part in value if is_one_at_a_time else [value]:
            reader = StepReader(sheet, naming_of(sheet, cleaning.steps), folder, cleaning, has_rows)
            cleaning = cleaning.with_steps(
                *(st.with_seen_values(each, sheet, has_rows) for each in reader.steps(name, part))
            )
    return cleaning


@dataclass(frozen=True)
class StepReader:
    """A reader of settings that name columns and rows as they are in one table, after the steps so far."""

    sheet: Sheet
    naming: Naming
    folder: Path
    cleaning: Cleaning
    has_rows: bool = True
    """Whether the settings' row numbers are those of this table."""

    def steps(self, name: str, value: Any) -> list[Step]:
        """Convert one setting to steps."""
        values, find = value if isinstance(value, list) else [value], self.naming.find
        if name in _ROLES:
            return [st.SetRole(column=find(each), role=_ROLES[name], must_be_used=False) for each in values]
        match name:
            case "rename":
                return [st.Rename(column=find(old), name=new) for old, new in value.items()]
            case "units":
                return [step for column, text in value.items() for step in self.unit_steps(find(column), text)]
            case "kinds":
                return [st.SetKind(column=find(column), kind=kind) for column, kind in value.items()]
            case "map":
                return [st.MapSymbol(symbol=symbol, column=find(column)) for symbol, column in value.items()]
            case "inputs":
                return [st.OnlyInputs(columns=tuple(map(find, values)))]
            case "exclude_rows":
                return [st.LeaveOut(tests=self._tests(",".join(map(str, values))))]
            case "replicates":
                return [st.KeepReplicates(tests=self._tests(",".join(map(str, values))))]
            case "define":
                return [self.definition(each) for each in values]
            case "where":
                return [self._condition(single) for each in values for single in single_conditions(each)]
            case "accept":
                return [step for each in values for step in self._acceptance(each)]
            case "limit":
                return [st.SetLimit(condition=Formula.read_condition(each, self.naming)) for each in values]
            case "screen":
                return [st.Screen()]
            case "hidden":
                return [st.HiddenRows(choice=value)]
            case "impute":
                return [st.FillEmpty(within=None if value == "mean" else find(value))]
        raise KeyError(name)

    def unit_steps(self, column: str, text: str) -> Iterator[Step]:
        """Read a unit, with any others for some rows, as in "MPa; psi in rows 2-9"."""
        for unit, rows in map(unit_and_rows, filter(str.strip, text.split(";"))):
            if rows:
                yield st.Convert(column=column, unit=unit, tests=self._tests(rows))
            else:
                yield st.SetUnit(column=column, unit=unit)

    def definition(self, text: str) -> st.Define:
        """Read `HEADER = FORMULA`."""
        return st.Define(header=defined_header(text), formula=Formula.read(text.partition("=")[2].strip(), self.naming))

    def _tests(self, rows: str) -> tuple[NamedTest, ...]:
        """Name the tests in these rows.

        A row that this table lacks is kept as a test that is not found, so that its step is marked.
        """
        found, lacking = np.zeros(len(self.sheet.rows), dtype=bool), []
        for part in rows.split(","):
            with suppress(InputError):
                if self.has_rows:
                    found |= rows_numbered(self.sheet.table, part, "exclude_rows")
                    continue
            if ends := [int(number) for number in re.findall(r"\d{1,9}", part)]:
                lacking += [NamedTest(row=row, cells={}) for row in range(ends[0], ends[-1] + 1)[:MOST_ROWS]]
        return (*self.sheet.name(np.array(self.sheet.rows)[found].tolist()), *lacking)

    def _condition(self, text: str) -> Step:
        if without := _WITHOUT_ONE_LEVEL.fullmatch(text.strip()):
            for study in review(self.folder, self.cleaning).with_role("study"):
                is_on_studies = without["name"] == "study" or self.naming.find(without["name"]) == study.id
                with suppress(KeyError):  # the studies are in a defined column
                    if is_on_studies and without["level"] in study_names(self.sheet, study.id):
                        return st.LeaveOutStudy(column=study.id, name=without["level"])
        return st.KeepWhere(condition=Formula.read_condition(text, self.naming))

    def _acceptance(self, text: str) -> Iterable[Step]:
        """Convert one `accept` setting to steps.

        A whole column is accepted as an input, together with the values that the audit flags now.
        """
        given = Acceptance.read(text)
        column = self.naming.find(given.name)
        if given.rows is not None:
            return [st.Accept(column=column, tests=self._tests(given.rows) if given.rows else ())]
        as_input = st.Accept(column=column, tests=())
        found = review(self.folder, self.cleaning.with_steps(as_input))
        header = found.naming.header(column)
        rows = [
            row for each in found.findings if each.header == header and not each.is_of_screening for row in each.rows
        ]
        return [as_input, *([st.Accept(column=column, tests=self.sheet.name(rows))] if rows else [])]
