"""The commands that use an equation that already exists."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from symfrp.cli import options
from symfrp.cli.reading import Reading, open_source, reads_tests
from symfrp.cli.terminal import plain, say
from symfrp.errors import InputError, listed

_CHECK_STATUS = {"proved": 0, "violated": 1, "undecided": 3}


@reads_tests
def predict(
    reading: Reading,
    equation: options.EquationFile,
    file: options.Tests,
    mapping: options.Mapping = None,
    design: options.Design = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the CSV to this file instead.")] = None,
    force: options.Force = False,
) -> None:
    """Print the table as CSV, with the columns "predicted" and "flag"."""
    from symfrp.columns import row_labels
    from symfrp.equation.wording import header_with_unit, kind_statement
    from symfrp.export import to_csv, write_csv
    from symfrp.runtime import claim_file
    from symfrp.workflows.tables import for_table, reading_notes, require_sound_margin, table_in_use, with_predictions

    if out is not None and out.suffix.lower() not in (".csv", ".txt"):
        raise InputError("predict writes CSV, so --out should end in .csv. For a workbook, use symfrp export --data.")
    loaded, source = options.load_equation(equation, design), open_source(file, reading)
    require_sound_margin(loaded)
    binding = for_table(loaded, table_in_use(source.table), source.mapping(options.pairs(mapping, "--map")))
    loaded = binding.equation
    table = with_predictions(loaded, table_in_use(source.table))
    if out is None:
        sys.stdout.write(to_csv(table))
    else:
        write_csv(table, claim_file(out, force, [file, equation]))
        say(f"Wrote {out}")
    for note in reading_notes(source.table):
        print(plain(note), file=sys.stderr)
    if binding.sources:
        print(plain(f"Inputs: {'; '.join(binding.sources)}."), file=sys.stderr)
    if loaded.origin.status:
        print(plain(f"Status: {loaded.origin.status}."), file=sys.stderr)
    print(plain(f'"predicted" is {header_with_unit(loaded.result)}. {kind_statement(loaded)}'), file=sys.stderr)
    if flagged := row_labels(table[table["flag"] != ""]):
        how_many = f"{len(flagged)} of {len(table)} rows are outside the valid range or incomplete"
        print(f'Warning: {how_many} (row {listed(flagged)}). The column "flag" says why.', file=sys.stderr)


def check(
    equation: options.EquationFile, increasing: options.Increasing = None, decreasing: options.Decreasing = None
) -> None:
    """Prove an equation finite, and its trends. Exit status: 0 proved, 1 violated, 3 undecided."""
    from symfrp.cli.equation_view import show_equation, show_proofs
    from symfrp.equation import check
    from symfrp.equation.trends import find_numeric, stated_trends, trends
    from symfrp.workflows.study_models import directions

    loaded = options.load_equation(equation)
    wanted = directions(increasing or [], decreasing or [])
    report, found = check(loaded), trends(loaded, {**stated_trends(loaded), **wanted})
    show_equation(loaded)
    show_proofs(report, found)
    asked = [report.defined, *(found[find_numeric(loaded.variables, name).header].verdict for name in wanted)]
    raise typer.Exit(min({_CHECK_STATUS[each.status] for each in asked} - {0}, default=0))


@reads_tests
def export(
    reading: Reading,
    equation: options.EquationFile,
    out: Annotated[Path, Option(metavar="PATH", help="A file ending in .xlsx, .tex, .py or .toml, or a folder.")],
    formats: Annotated[
        list[str] | None, Option("--format", metavar="NAME", help="For a folder: excel, latex, python or toml.")
    ] = None,
    data: Annotated[Path | None, Option(metavar="FILE", help="Tests for the workbook's Data sheet.")] = None,
    target: Annotated[str | None, Option(metavar="COL", help="The measured results in --data.")] = None,
    mapping: options.Mapping = None,
    design: options.Design = False,
    system: Annotated[str | None, Option("--units", metavar="NAME", help="Rewrite it in si or us units.")] = None,
    force: options.Force = False,
) -> None:
    """Write an equation as a workbook, a LaTeX document or a Python module."""
    from symfrp.equation import convert_units
    from symfrp.workflows.exporting import export
    from symfrp.workflows.tables import for_table, reading_notes, require_sound_margin, table_in_use

    loaded, table = options.load_equation(equation, design), None
    require_sound_margin(loaded)
    loaded = convert_units(loaded, system) if system else loaded
    if data is not None:
        source = open_source(data, reading)
        binding = for_table(
            loaded, source.table, source.mapping(options.pairs(mapping, "--map")), source.header(target)
        )
        loaded, table = binding.equation, table_in_use(source.table)
        for note in (*reading_notes(table), f"Inputs: {'; '.join(binding.sources)}."):
            say(note)
    files, notes = export(loaded, out, formats or (), data=table, force=force, sources=[equation, data])
    for line in (*(f"Wrote {file}" for file in files), *notes):
        say(line)
