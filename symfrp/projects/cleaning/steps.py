"""The steps of cleaning, as typed data. A column goes by its identity, and a test by its content."""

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
    """What every step has."""

    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    seen: dict[ColumnId, SeenValues] = {}
    """The columns whose numbers it is about, as they were when it was made."""

    @property
    def subject(self) -> Hashable:
        """Say what it decides. A later step with the same subject takes its place."""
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
    """Give a column of the file another name."""

    type: Literal["rename"] = "rename"
    name: str


class SetUnit(_Property):
    """State the unit that a column's numbers are in."""

    type: Literal["unit"] = "unit"
    unit: str


class SetKind(_Property):
    """State what a column is."""

    type: Literal["kind"] = "kind"
    kind: str


class SetRole(_Property):
    """State what a column is for."""

    type: Literal["role"] = "role"
    role: Role
    must_be_used: bool = True
    """Whether an input or a category is used even where the audit would leave it out."""


class OnlyInputs(_Single):
    """Use these columns as inputs, and no others."""

    type: Literal["inputs"] = "inputs"
    columns: tuple[ColumnId, ...]


class Convert(OnColumn, OnTests):
    """Read a column in another unit, in some tests."""

    type: Literal["convert"] = "convert"
    unit: str


class Accept(OnColumn, OnTests):
    """Accept a column's values in some tests. With no tests, accept the column as an input."""

    type: Literal["accept"] = "accept"


class LeaveOut(OnTests):
    """Leave out some tests."""

    type: Literal["leave out"] = "leave out"


class KeepReplicates(OnTests):
    """Count some tests, though they repeat others."""

    type: Literal["replicates"] = "replicates"


class LeaveOutStudy(OnColumn):
    """Leave out every test that has this name in the column."""

    type: Literal["leave out study"] = "leave out study"
    name: str

    @property
    def subject(self) -> Hashable:
        """Each study is left out once."""
        return type(self), self.column, self.name


class Define(BaseStep):
    """Add a column."""

    type: Literal["define"] = "define"
    header: str
    formula: Formula

    @property
    def column(self) -> ColumnId:
        """Give the identity of the new column."""
        return f"{_DEFINED}{self.id}"


class KeepWhere(BaseStep):
    """Keep the tests that meet a condition."""

    type: Literal["where"] = "where"
    condition: Formula


class SetLimit(BaseStep):
    """State a limit that no sound test can break."""

    type: Literal["limit"] = "limit"
    condition: Formula


class Screen(_Single):
    """Set aside the series that are listed again, and the tests beyond a limit."""

    type: Literal["screen"] = "screen"


class MapSymbol(OnColumn):
    """State which column a clause is to take for one of its symbols."""

    type: Literal["map"] = "map"
    symbol: str

    @property
    def subject(self) -> Hashable:
        """Each symbol has one column."""
        return type(self), self.symbol


class SettleHidden(_Single):
    """Keep or drop the rows that the workbook hides or strikes through."""

    type: Literal["hidden"] = "hidden"
    choice: str


class FillEmpty(_Single):
    """Fill empty inputs with means."""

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
    | SettleHidden
    | FillEmpty,
    Field(discriminator="type"),
]


def is_defined(column: ColumnId) -> bool:
    """Tell whether a column comes from a step, and not from the file."""
    return column.startswith(_DEFINED)


def columns_of(step: Step) -> list[ColumnId]:
    """List the columns that a step cannot do without."""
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
