"""The steps of cleaning, as typed data. A step names a column by its identity, and a test by its content."""

import secrets
from collections.abc import Hashable
from typing import Annotated, Literal

from pydantic import Field

from symfrp.columns import split_header
from symfrp.projects.cleaning.named_tests import NamedTest, Sheet
from symfrp.projects.cleaning.naming import ColumnId, Formula
from symfrp.projects.cleaning.seen_values import SeenValues
from symfrp.projects.record import Record

Role = Literal["result", "input", "category", "study", "weight", "not used"]
SINGLE_ROLES: dict[Role, str] = {"result": "target", "study": "group", "weight": "weight"}
"""The roles that only one column can have, each with the setting that names it."""
_DEFINED = "defined by step "


class BaseStep(Record):
    """The base class of every step."""

    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    seen: dict[ColumnId, SeenValues] = {}
    """The columns whose numbers the step depends on, as they were when the step was made."""

    @property
    def subject(self) -> Hashable:
        """What the step decides. A later step with the same subject replaces it."""
        return self.id


class OnColumn(BaseStep):
    """A step on one column."""

    column: ColumnId


class OnTests(BaseStep):
    """A step on some tests."""

    tests: tuple[NamedTest, ...]


class _Property(OnColumn):
    @property
    def subject(self) -> Hashable:
        return type(self), self.column


class _Single(BaseStep):
    @property
    def subject(self) -> Hashable:
        return type(self)


class Rename(_Property):
    """A step that renames a column of the file."""

    type: Literal["rename"] = "rename"
    name: str


class SetUnit(_Property):
    """A step that states the unit of a column's numbers."""

    type: Literal["unit"] = "unit"
    unit: str


class SetKind(_Property):
    """A step that states the kind of a column."""

    type: Literal["kind"] = "kind"
    kind: str


class SetRole(_Property):
    """A step that states the role of a column."""

    type: Literal["role"] = "role"
    role: Role
    must_be_used: bool = True
    """Whether an input or a category is used even where the audit would leave it out."""


class OnlyInputs(_Single):
    """A step that uses these columns as inputs, and no others."""

    type: Literal["inputs"] = "inputs"
    columns: tuple[ColumnId, ...]


class Convert(OnColumn, OnTests):
    """A step that reads a column in another unit, in some tests."""

    type: Literal["convert"] = "convert"
    unit: str


class Accept(OnColumn, OnTests):
    """A step that accepts a column's values in some tests. With no tests, it accepts the column as an input."""

    type: Literal["accept"] = "accept"


class LeaveOut(OnTests):
    """A step that leaves out some tests."""

    type: Literal["leave out"] = "leave out"


class KeepReplicates(OnTests):
    """A step that counts some tests, though they repeat others."""

    type: Literal["replicates"] = "replicates"


class LeaveOutStudy(OnColumn):
    """A step that leaves out every test with this name in the column."""

    type: Literal["leave out study"] = "leave out study"
    name: str

    @property
    def subject(self) -> Hashable:
        """The column and the study's name, so that each study is left out once."""
        return type(self), self.column, self.name


class Define(BaseStep):
    """A step that adds a column."""

    type: Literal["define"] = "define"
    header: str
    formula: Formula

    @property
    def column(self) -> ColumnId:
        """The identity of the new column."""
        return f"{_DEFINED}{self.id}"


class KeepWhere(BaseStep):
    """A step that keeps the tests that meet a condition."""

    type: Literal["where"] = "where"
    condition: Formula


class SetLimit(BaseStep):
    """A step that states a limit which no valid test can break."""

    type: Literal["limit"] = "limit"
    condition: Formula


class Screen(_Single):
    """A step that sets aside the series that are listed again, and the tests beyond a limit."""

    type: Literal["screen"] = "screen"


class MapSymbol(OnColumn):
    """A step that states which column a clause takes for one of its symbols."""

    type: Literal["map"] = "map"
    symbol: str

    @property
    def subject(self) -> Hashable:
        """The symbol, so that each symbol has one column."""
        return type(self), self.symbol


class HiddenRows(_Single):
    """A step that keeps or drops the rows that the workbook hides or strikes through."""

    type: Literal["hidden"] = "hidden"
    choice: str


class FillEmpty(_Single):
    """A step that fills empty inputs with means."""

    type: Literal["fill"] = "fill"
    within: ColumnId | None = None
    """The category within which the means are taken."""


Step = Annotated[
    Rename
    | SetUnit
    | SetKind
    | SetRole
    | OnlyInputs
    | Convert
    | Accept
    | LeaveOut
    | KeepReplicates
    | LeaveOutStudy
    | Define
    | KeepWhere
    | SetLimit
    | Screen
    | MapSymbol
    | HiddenRows
    | FillEmpty,
    Field(discriminator="type"),
]


def is_defined(column: ColumnId) -> bool:
    """Return whether a column comes from a step, and not from the file."""
    return column.startswith(_DEFINED)


def columns_of(step: Step) -> list[ColumnId]:
    """List the columns that a step needs."""
    match step:
        case Define(formula=formula) | KeepWhere(condition=formula) | SetLimit(condition=formula):
            return formula.columns
        case FillEmpty(within=str(column)):
            return [column]
    return [step.column] if isinstance(step, OnColumn) else []


def with_seen_values(step: Step, sheet: Sheet, is_its_table: bool = True) -> Step:
    """Record the numbers that a step is about, if it states a unit or holds a number of its own."""
    match step:
        case Rename():
            is_on_numbers = bool(split_header(step.name)[1])
        case Define(formula=formula) | KeepWhere(condition=formula) | SetLimit(condition=formula):
            is_on_numbers = formula.has_numbers
        case _:
            is_on_numbers = isinstance(step, SetUnit)
    columns = [column for column in columns_of(step) if is_on_numbers and column in sheet.headers]
    return step.replace(seen={each: SeenValues.of(sheet, each) if is_its_table else SeenValues() for each in columns})


def rescaled_columns(step: Step, sheet: Sheet) -> list[ColumnId]:
    """List the columns whose numbers may no longer be on the scale that a step was made for."""
    states_a_unit = isinstance(step, Rename | SetUnit)
    return [column for column, seen in step.seen.items() if not seen.is_same_scale(sheet, column, states_a_unit)]
