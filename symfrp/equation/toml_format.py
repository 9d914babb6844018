"""The equation file: versioned TOML, described in docs/equation-format.md."""

import math
import tomllib
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from symfrp.algebra.column_formula import Column, ColumnFormula
from symfrp.algebra.expression import names_in
from symfrp.algebra.naming import ratio_names
from symfrp.algebra.parser import is_symbol, parse_condition, parse_formula, with_symbols
from symfrp.algebra.printers import as_text
from symfrp.columns import split_header
from symfrp.equation.content import EquationContent, Kind
from symfrp.equation.origin import SafeSide
from symfrp.equation.parts import Lookup, Parameter, Quantity, Step, Symbol, Variable
from symfrp.errors import InputError, setting
from symfrp.units import is_known, is_same_unit

FORMAT = 3
FORMATS = (1, 2, FORMAT)
MAX_BYTES = 5_000_000

_Equation = TypeVar("_Equation", bound=EquationContent)
_Ends = Annotated[list[float], Field(min_length=2, max_length=2)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Described(_Strict):
    label: str = ""
    unit: str = ""
    description: str = ""


class _Result(_Described):
    symbol: str
    header: str = ""
    kind: str = ""


class _Column(_Strict):
    header: str
    unit: str = ""
    range: _Ends = [-math.inf, math.inf]


class _Definition(_Strict):
    formula: str
    unit: str = ""
    columns: dict[str, _Column] = {}


class _Variable(_Described):
    header: str = ""
    kind: str = ""
    range: _Ends = [-math.inf, math.inf]
    possible: _Ends = [-math.inf, math.inf]
    definition: _Definition | None = None
    levels: list[str] = []
    example: float | None = None


class _Parameter(_Described):
    value: float
    design: float | None = None
    possible: _Ends = [-math.inf, math.inf]


class _Step(_Described):
    formula: str | None = None
    by: str | None = None
    table: dict[str, float] = {}
    pooled: float | None = None
    one_study: list[str] = []


class _Document(_Strict):
    format: int
    name: str = ""
    kind: Kind
    safe_side: SafeSide | None = None
    scope: list[str] = []
    notes: list[str] = []
    result: _Result
    variables: dict[str, _Variable] = {}
    parameters: dict[str, _Parameter] = {}
    steps: dict[str, _Step]
    provenance: dict[str, Any] = {}


def read_file(cls: type[_Equation], file: Path) -> _Equation:
    """Read the equation from a file that exists."""
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is larger than {MAX_BYTES // 10**6} MB, the limit for an equation file.")
    return decode(cls, file.read_bytes(), str(file))


def decode(cls: type[_Equation], stored: bytes, file: str) -> _Equation:
    """Read the equation from a file's bytes, in any released format. `file` names the file in an error."""
    try:
        content = tomllib.loads(stored.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{file} is damaged or is not an equation file, which is TOML in UTF-8: {error}.") from None
    version = content.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{file} has format {version}, from a newer symfrp; this one reads up to format {FORMAT}. Upgrade symfrp."
        )
    if version not in FORMATS:
        raise InputError(f'{file} is damaged or is not an equation file: it should begin with "format = {FORMAT}".')
    try:
        return _build(cls, _Document.model_validate(content))
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg'].replace('Extra inputs', 'Other keys')}."
    except InputError as error:
        problem = str(error)
    raise InputError(f"{file} is not a valid equation file. {problem}")


def _build(cls: type[_Equation], document: _Document) -> _Equation:
    if document.format == 1:
        _correct_units_of_format_1(document)
    variables = tuple(_build_variable(symbol, entry) for symbol, entry in document.variables.items())
    printed = _printed_names(document, variables)
    equation = cls(
        name=document.name,
        kind=document.kind,
        safe_side=document.safe_side,
        scope=tuple(parse_condition(with_symbols(text, printed)) for text in document.scope),
        notes=tuple(document.notes),
        result=Quantity(**_with_one_unit(document.result)),
        variables=variables,
        parameters=tuple(Parameter(symbol=name, **_arguments(each)) for name, each in document.parameters.items()),
        steps=tuple(_build_step(name, _arguments(each), printed) for name, each in document.steps.items()),
        provenance=document.provenance,
    )
    _ = equation.origin  # a damaged record is refused here, with the file's name
    return equation


def _correct_units_of_format_1(document: _Document) -> None:
    """Correct the headers and units that format 1 stored wrongly.

    Where a given unit overruled a header, format 1 kept the header, but its `unit` is the correct one. Format 1 also
    mistook the "Ag fc" in P/(Ag fc) for a unit.
    """
    entries: list[_Result | _Variable] = [document.result, *document.variables.values()]
    for entry in entries:
        if document.provenance.keys() & {"calibration", "conversion_steps"} and _disagree(entry.header, entry.unit):
            entry.header = f"{split_header(entry.header)[0]} ({entry.unit})"
        if entry.header.endswith(f"({entry.unit})") and not split_header(entry.header)[1] and not is_known(entry.unit):
            entry.unit = ""


def _disagree(header: str, unit: str) -> bool:
    stated = split_header(header)[1]
    return bool(stated and unit) and is_known(stated) and not is_same_unit(stated, unit)


def _require_one_unit(header: str, unit: str) -> None:
    if _disagree(header, unit):
        raise InputError(
            f'The header "{header}" and its unit "{unit}" disagree. Make both the unit that the formula is written in; '
            f"exporting with {setting('system')} rewrites an equation in other units."
        )


def _with_one_unit(entry: _Result | _Variable) -> dict[str, Any]:
    """Return an entry's arguments. An entry with no `unit` takes the unit in its header."""
    _require_one_unit(entry.header, entry.unit)
    stated = split_header(entry.header)[1]
    return {**_arguments(entry), "unit": entry.unit or (stated if is_known(stated) else "")}


def _arguments(entry: _Strict) -> dict[str, Any]:
    given = entry.model_dump(exclude_unset=True)
    return {key: tuple(value) if isinstance(value, list) else value for key, value in given.items()}


def _build_variable(symbol: str, entry: _Variable) -> Variable:
    definition = None
    if entry.definition is not None:
        formula, columns = parse_formula(entry.definition.formula), entry.definition.columns
        if set(names_in(formula)) != set(columns) or not all(map(is_symbol, columns)):
            raise InputError(f'The definition of "{symbol}" must list exactly the columns that its formula uses.')
        read = tuple(Column(name, **_arguments(column)) for name, column in columns.items())
        definition = ColumnFormula(formula, read, entry.definition.unit)
    return Variable(symbol=symbol, **{**_with_one_unit(entry), "definition": definition})


def _printed_names(document: _Document, variables: tuple[Variable, ...]) -> dict[str, str]:
    """Return the ratio names that a formula may use.

    A ratio may be pasted as symfrp prints it, `(a/d)`, unless that also reads as one symbol divided by another.
    """
    symbols = {*document.variables, *document.parameters, *document.steps}
    ratios = ratio_names({each.symbol: each.header for each in variables})
    return {symbol: name for symbol, name in ratios.items() if not set(name[1:-1].split("/")) <= symbols}


def _build_step(symbol: str, given: dict[str, Any], printed: dict[str, str]) -> Step | Lookup:
    keys = given.keys() - _Described.model_fields.keys()
    if keys == {"formula"}:
        return Step(symbol=symbol, **{**given, "formula": parse_formula(with_symbols(given["formula"], printed))})
    if keys >= {"by", "table"} and "formula" not in keys:
        return Lookup(symbol=symbol, **{**given, "table": tuple(given["table"].items())})
    raise InputError(f'The step "{symbol}" needs either a "formula", or "by" and a "table".')


def encode(equation: EquationContent) -> str:
    """Return the text of the equation's file, in the newest format."""
    for quantity in (equation.result, *equation.variables):
        _require_one_unit(quantity.header, quantity.unit)  # refuse to write what could not be read back
    # The steps come last: a file that was cut short then lacks its result, and cannot load as another equation.
    document = {
        "format": FORMAT,
        "name": equation.name,
        "kind": equation.kind,
        "safe_side": equation.safe_side,
        "scope": [as_text(condition) for condition in equation.scope],
        "notes": equation.notes,
        "result": {"symbol": equation.result.symbol, **_entry(equation.result)},
        "provenance": equation.provenance,
        "variables": {each.symbol: _entry(each) for each in equation.variables},
        "parameters": {each.symbol: _entry(each) for each in equation.parameters},
        "steps": {each.symbol: _entry(each) for each in equation.steps},
    }
    return tomli_w.dumps({key: value for key, value in document.items() if value})


def _entry(part: Symbol) -> dict[str, Any]:
    entry = {
        each.name: getattr(part, each.name)
        for each in fields(part)
        if each.name != "symbol" and (each.default is MISSING or getattr(part, each.name) != each.default)
    }
    if isinstance(part, Step):
        entry["formula"] = as_text(part.formula)
        parse_formula(entry["formula"])  # refuse to write what could not be read back
    if isinstance(part, Lookup):
        entry["table"] = dict(part.table)
    if isinstance(part, Variable) and part.definition:
        columns = {
            each.symbol: {"header": each.header, "unit": each.unit, "range": each.range}
            for each in part.definition.columns
        }
        entry["definition"] = {"formula": as_text(part.definition.formula), "unit": part.definition.unit}
        entry["definition"]["columns"] = columns
    return entry
