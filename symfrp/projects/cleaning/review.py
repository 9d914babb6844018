"""A project's table after its steps: every row, each column's role, and what the audit found."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd

from symfrp.columns import is_category, split_header, unit_of
from symfrp.data import TestData
from symfrp.data.audit.findings import Finding
from symfrp.data.cleaning import Cleaned, apply_cleaning, without_ranges
from symfrp.data.cleaning import Cleaning as CleaningSettings
from symfrp.data.history import history_of
from symfrp.data.kinds import check_converted_temperatures, study_columns
from symfrp.data.roles import assign_roles
from symfrp.data.selection import audited
from symfrp.errors import InputError
from symfrp.glossary import column_kind
from symfrp.projects.cleaning.applying import Applied, Settings, apply_steps, cleaning_in
from symfrp.projects.cleaning.history import Cleaning
from symfrp.projects.cleaning.named_tests import Sheet
from symfrp.projects.cleaning.naming import ColumnId, Naming
from symfrp.projects.cleaning.steps import LeaveOut, LeaveOutStudy, MapSymbol, OnlyInputs, Role, SetRole
from symfrp.projects.cleaning.table import READING, read_sheet
from symfrp.screening import screened

_REVIEWS_IN_MEMORY = 6


class Column(NamedTuple):
    """One column, as it is now."""

    id: ColumnId
    header: str
    role: Role | Literal["folds"]
    unit: str
    kind: str
    reason: str
    """The reason that the column is not used."""

    @property
    def name(self) -> str:
        """The header without the unit."""
        return split_header(self.header)[0]


class _Audit(NamedTuple):
    tests: TestData | None
    findings: list[Finding]
    inputs: list[str]
    """The inputs that must be named to a job. Empty if the job would choose the same inputs itself."""


@dataclass(frozen=True, eq=False)
class Review:
    """A table after its steps, with the findings of the audit.

    No finding raises an error here. Each part is computed when it is first needed.
    """

    folder: Path
    cleaning: Cleaning
    sheet: Sheet
    before_screening: "Review | None" = None
    """The same review without screening, which is ready sooner. None if this is that review."""

    @cached_property
    def applied(self) -> Applied:
        """The table after the steps are applied."""
        return self.before_screening.applied if self.before_screening else apply_steps(self.sheet, self.cleaning.steps)

    @cached_property
    def naming(self) -> Naming:
        """Each column's header as every job shows it."""
        naming, cleaned = self.applied.naming, self.applied.cleaned
        headers = {column: cleaned.header(header) for column, header in naming.headers.items()}
        return Naming(headers, naming.in_file)

    @property
    def tests(self) -> TestData | None:
        """The tests that a fit would get. None if an error prevents their selection; a finding then gives the error."""
        return self._audit.tests

    @property
    def findings(self) -> list[Finding]:
        """The findings. Those that stop a fit come first."""
        return sorted(self._audit.findings, key=lambda each: each.outcome != "refused")

    @property
    def allows_fit(self) -> bool:
        """Whether the audit lets a fit start."""
        return all(each.outcome != "refused" for each in self._audit.findings)

    @cached_property
    def settings(self) -> Settings:
        """The settings with which any job gets these tests."""
        table = self.cleaning.table
        reading = table.model_dump(include=set(READING), exclude_none=True) | {"file": table.source(self.folder)}
        return reading | self.applied.settings | ({"inputs": self._audit.inputs} if self._audit.inputs else {})

    @cached_property
    def columns(self) -> list[Column]:
        """The description of each column. The defined columns come last."""
        tests, table = self.tests, self.applied.cleaned.table
        kinds = tests.kinds if tests else {header: column_kind(table, header) for header in table}
        reasons = tests.left_out if tests else {}
        return [
            Column(
                column, header, self._role(column), unit_of(table, header), kinds[header].name, reasons.get(header, "")
            )
            for column, header in self.naming.headers.items()
        ]

    @property
    def mapping(self) -> dict[str, ColumnId]:
        """The column that clauses are to take for each symbol."""
        return {each.symbol: each.column for each in self.applied.steps if isinstance(each, MapSymbol)}

    @property
    def study(self) -> ColumnId | None:
        """The column that names the studies."""
        return next((each.id for each in self.with_role("study")), None)

    def with_role(self, *roles: str) -> list[Column]:
        """List the columns that have one of these roles."""
        return [each for each in self.columns if each.role in roles]

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every row, including those left out, with row numbers as the index and column identities as the headers."""
        cleaned, in_file = self.applied.cleaned.table, self.naming.in_file
        parts = [pd.DataFrame({column: cleaned[header] for column, header in self.naming.headers.items()})]
        if len(cleaned) < len(self.sheet.table):
            own = [self.applied.naming.headers[column] for column in in_file]
            units = {header: unit for header, unit in self.applied.settings.get("units", {}).items() if header in own}
            shaping = CleaningSettings(rename=self.applied.settings.get("rename", {}), units=units)
            whole = apply_cleaning(self.sheet.table, shaping).table.drop(index=cleaned.index)
            parts.append(pd.DataFrame(dict(zip(in_file, (cells for _, cells in whole.items()), strict=True))))
        return pd.concat(parts).sort_index().set_axis(self.sheet.rows)

    @property
    def screened_rows(self) -> list[int]:
        """The rows that screening has set aside."""
        found = self.tests and self.tests.screening
        return found.doubtful_rows if found and found.is_applied else []

    @cached_property
    def left_out(self) -> dict[int, str]:
        """The reason for each row that is not among the tests."""
        lots = history_of(self.applied.cleaned.table).set_aside
        reasons = self.tests.rows_left_out() if self.tests else {row: lot.reason for lot in lots for row in lot.rows}
        for step in self.applied.steps:
            if isinstance(step, LeaveOut | LeaveOutStudy):
                own = "by you" if isinstance(step, LeaveOut) else "with its study"
                reasons |= dict.fromkeys(self.applied.rows[step.id], own)
        return reasons

    def fingerprint(self, read: Collection[str]) -> str:
        """Return a hash that changes whenever the tests do, for a job that reads these settings."""
        return fingerprint(self.applied.cleaned, self.settings, read, self._cells_digest)

    @cached_property
    def _cells_digest(self) -> str:
        return cells_digest(self.applied.cleaned.table, self._whole)

    @cached_property
    def _whole(self) -> pd.DataFrame | None:
        return without_ranges(self.sheet.table, cleaning_in(self.applied.settings))

    @cached_property
    def _stated_roles(self) -> dict[ColumnId, SetRole]:
        return {each.column: each for each in self.applied.steps if isinstance(each, SetRole)}

    def _role(self, column: ColumnId) -> Role | Literal["folds"]:
        tests, header = self.tests, self.naming.headers[column]
        if tests is None or tests.offered is None:
            return self._stated_roles[column].role if column in self._stated_roles else "not used"
        if header in tests.inputs:
            return "category" if is_category(tests.inputs[header]) else "input"
        roles = tests.offered[1]
        others: dict[Any, Role | Literal["folds"]] = {roles.target: "result", roles.study: "study", roles.fold: "folds"}
        others[history_of(tests.table).weight] = "weight"
        return others.get(header, "not used")

    @cached_property
    def _audit(self) -> _Audit:
        """The result of auditing the tests, and then screening them."""
        if self.before_screening is None:
            return self._with_wanted_inputs()
        if (audit := self.before_screening._audit).tests is None:
            return audit
        try:
            tests = screened(audit.tests, self._whole, may_refuse=False)
        except InputError as error:  # a limit of the user's own
            return audit._replace(findings=[*audit.findings, Finding("refused", str(error))])
        return _Audit(tests, [*audit.findings, *tests.findings[len(audit.tests.findings) :]], audit.inputs)

    def _with_wanted_inputs(self) -> _Audit:
        """Audit the tests with the user's inputs.

        The inputs are named only if the user wants one that the audit would leave out, or wants no others.
        """
        stated, headers = self._stated_roles, self.naming.headers
        wanted = [
            headers[each.column] for each in stated.values() if each.role in ("input", "category") and each.must_be_used
        ]
        only = [column for step in self.applied.steps if isinstance(step, OnlyInputs) for column in step.columns]
        if only := [headers[each] for each in only if each in headers and _is_an_input(stated.get(each))]:
            return self._audited(list(dict.fromkeys([*only, *wanted])))
        first = self._audited([])
        chosen = [] if first.tests is None else list(first.tests.inputs.columns)
        if set(wanted) <= set(chosen):
            return first
        second = self._audited([header for header in headers.values() if header in (*chosen, *wanted)])
        # The audit asks no questions about named inputs, but the user did not name these.
        questions = [
            each
            for each in first.findings
            if each.outcome == "refused" and not each.rows and each.header in set(chosen) - set(wanted)
        ]
        return second._replace(findings=list(dict.fromkeys([*questions, *second.findings])))

    def _audited(self, inputs: list[str]) -> _Audit:
        table, roles = self.applied.cleaned.table, _roles_in(self.applied.cleaned, self.applied.settings)
        try:
            check_converted_temperatures(table)
            tests = audited(table, assign_roles(table, inputs=inputs, **roles))
        except InputError as error:
            return _Audit(None, [Finding("refused", str(error))], inputs)
        return _Audit(tests, list(tests.findings), inputs)


def review(folder: Path, cleaning: Cleaning) -> Review:
    """Review a project's table. Raise InputError only if its file cannot be read."""
    return _review(folder, cleaning.model_dump_json(), read_sheet(folder, cleaning.table))


@lru_cache(_REVIEWS_IN_MEMORY)
def _review(folder: Path, cleaning_as_json: str, sheet: Sheet) -> Review:
    cleaning = Cleaning.model_validate_json(cleaning_as_json)
    return Review(folder, cleaning, sheet, Review(folder, cleaning, sheet))


def _is_an_input(stated: SetRole | None) -> bool:
    return stated is None or stated.role in ("input", "category")


def _roles_in(cleaned: Cleaned, settings: Settings) -> dict[str, Any]:
    """Return the headers that the settings name for each role except the inputs."""
    roles: dict[str, Any] = {
        name: given if (given := settings.get(name)) in (None, "mean") else cleaned.header(given)
        for name in ("target", "group", "impute")
    }
    return roles | {"categorical": sorted(map(cleaned.header, settings.get("categorical", [])))}


def cells_digest(table: pd.DataFrame, whole: pd.DataFrame | None) -> str:
    """Return a hash of a table's cells and rows, and of the rows outside its ranges, which screening reads too."""
    tables = [table] if whole is None or len(whole) == len(table) else [table, whole]
    hashes = (pd.util.hash_pandas_object(each[sorted(each.columns)]).to_numpy().tobytes() for each in tables)
    return hashlib.sha256(b"".join(hashes)).hexdigest()


def fingerprint(cleaned: Cleaned, settings: Settings, read: Collection[str], digest: str) -> str:
    """Return a hash of all that a job reads from a cleaned table. Two wordings of the same cleaning give one hash."""
    table, roles = cleaned.table, _roles_in(cleaned, settings)
    history, studies = history_of(table), study_columns(table)
    roles["group"] = roles["group"] or next(iter(studies), None)
    roles["inputs"] = sorted(map(cleaned.header, settings.get("inputs", []))), sorted(history.accepted_inputs)
    kinds = {header: column_kind(table, header, header == roles["target"]).name for header in table}
    conditions = [each.category or repr(each.comparison) for each in history.conditions]
    facts: tuple[Any, ...] = (
        digest,
        sorted((header, unit_of(table, header), kinds[header]) for header in table),
        sorted(set(history.excluded)),
        sorted(history.replicates),
        sorted(set(conditions) - {roles["group"]}),
        [(name, value) for name, value in roles.items() if name in read],
    )
    if "screen" in read and (history.screen or history.limits or history.weight):
        limits = sorted(repr((each.small, each.large)) for each in history.limits)
        facts += (history.screen, limits, history.weight, sorted(history.accepted_values.get(roles["target"], ())))
    return hashlib.sha256(repr(facts).encode()).hexdigest()
