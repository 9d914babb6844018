"""Writing an equation in the formats that the user names."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from symfrp.columns import match_header
from symfrp.equation import Equation, convert_units
from symfrp.equation.wording import kind_statement
from symfrp.errors import InputError, quoted, setting
from symfrp.export import to_excel, to_latex, to_matlab, to_python, to_vba, to_word
from symfrp.glossary import require_kind
from symfrp.runtime import ResultFolder, claim_file
from symfrp.workflows.inputs.edited_record import without_stale_record
from symfrp.workflows.inputs.equation_on_table import (
    for_table,
    inputs_note,
    reading_notes,
    sound_equation,
    table_in_use,
)
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.records.meanings import with_meanings
from symfrp.workflows.use.spec import ExportSpec

SUFFIXES = {
    "excel": ".xlsx",
    "latex": ".tex",
    "python": ".py",
    "word": ".docx",
    "matlab": ".m",
    "vba": ".bas",
    "toml": ".toml",
}
DEFAULT_FORMATS = ("excel", "latex", "python")


def export(spec: ExportSpec) -> list[str]:
    """Write one file if `out` has a format's suffix, or else `equation.*` in that folder. Return the lines to print."""
    equation, table, notes = sound_equation(spec.equation, spec.design), None, []
    equation = _with_kinds(equation, spec.kinds, has_table=spec.file is not None)
    equation, meanings = _with_own_meanings(equation, spec.meaning)
    if spec.system:
        equation = convert_units(equation, spec.system, stated=_by_own_header(equation, spec.units))
        equation, meanings = _with_own_meanings(equation, meanings)
    if spec.file is not None:
        source = Source(spec)
        binding = for_table(equation, source.table, source.mapping(spec.map), source.header(spec.target))
        equation, table = binding.equation, table_in_use(source.table)
        notes = [*reading_notes(table), inputs_note(binding.sources)]
        equation, meanings = _with_own_meanings(equation, {source.header(name): meanings[name] for name in meanings})
    if meanings:
        headers = quoted(each.header for each in (equation.result, *equation.variables))
        raise InputError(
            f"The equation has no column {quoted(meanings)}, which {setting('meaning')} names. It has {headers}."
        )
    if equation.is_edited:
        notes.append(kind_statement(equation))
    files, moved = _write_all(without_stale_record(equation), table, spec)
    return [*notes, *(f"Wrote {file}" for file in files), *moved]


def _by_own_header(equation: Equation, given: Mapping[str, str]) -> dict[str, str]:
    headers = [each.header for each in (equation.result, *equation.variables)]
    return {match_header(headers, name): value for name, value in given.items()}


def _with_own_meanings(equation: Equation, meanings: Mapping[str, str]) -> tuple[Equation, dict[str, str]]:
    """Set the meanings that name the equation's columns, and return the other meanings too.

    The others may match a column after a change of units, or a column of a table.
    """
    headers, matched = (
        {each.header for each in (equation.result, *equation.variables)},
        _by_own_header(equation, meanings),
    )
    return with_meanings(equation, matched), {name: text for name, text in matched.items() if name not in headers}


def _with_kinds(equation: Equation, kinds: Mapping[str, str], has_table: bool) -> Equation:
    """Set the kinds that the user states on the equation's own columns. Other names may be the table's columns."""
    stated = {header: require_kind(name) for header, name in _by_own_header(equation, kinds).items()}

    def restated(quantity: Any) -> Any:
        kind = stated.pop(quantity.header, None)
        if kind and not kind.fits_unit(quantity.unit):
            raise InputError(f'"{quantity.header}" cannot be of the kind "{kind.name}", which has another unit.')
        return replace(quantity, kind=kind.name, unit=kind.unit_for(quantity.unit)) if kind else quantity

    # With a table, the kinds are those of its columns, and they choose which of them a clause takes.
    if not kinds or (has_table and equation.origin.is_clause):
        return equation
    result, variables = restated(equation.result), tuple(map(restated, equation.variables))
    if stated and not has_table:
        raise InputError(f"The equation has no column {quoted(stated)}, which {setting('kinds')} names.")
    return equation.restated(result=result, variables=variables)


def _write_all(equation: Equation, data: pd.DataFrame | None, spec: ExportSpec) -> tuple[list[Path], list[str]]:
    """Write each format. Return the files, and notes on any other files that were moved."""
    out, formats, force, sources = Path(spec.out), spec.formats, spec.force, spec.files()
    if unknown := [name for name in formats if name not in SUFFIXES]:
        raise InputError(f'There is no format "{unknown[0]}". Choose from {quoted(SUFFIXES)}.')
    if implied := [name for name, suffix in SUFFIXES.items() if suffix == out.suffix.lower()]:
        if set(formats) - set(implied):
            advice = f"Leave out {setting('formats')}, or give a folder to {setting('out')}."
            raise InputError(f"{out} names one {implied[0]} file. {advice}")
        _write(equation, implied[0], claim_file(out, force, sources), data)
        return [out], []
    if out.suffix[1:].isalpha() and not out.is_dir():
        raise InputError(
            f"Cannot write a {out.suffix} file. Give a folder, or a file ending in {quoted(SUFFIXES.values())}."
        )
    names = {name: f"equation{SUFFIXES[name]}" for name in formats or DEFAULT_FORMATS}
    with ResultFolder(out, "export", list(names.values()), force, sources) as folder, folder.filling() as draft:
        for name, file in names.items():
            _write(equation, name, draft / file, data)
    return [out / file for file in names.values()], folder.notes


def _write(equation: Equation, name: str, file: Path, data: pd.DataFrame | None) -> None:
    writers = {
        "excel": partial(to_excel, data=data),
        "latex": to_latex,
        "python": to_python,
        "word": to_word,
        "matlab": to_matlab,
        "vba": to_vba,
        "toml": Equation.save,
    }
    writers[name](equation, file)  # type: ignore[operator]
