"""The commands that look at a table or at a model."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from symfrp.cli import options
from symfrp.cli.reading import Reading, open_source, reads_tests
from symfrp.cli.terminal import heading, say, say_frame, say_written
from symfrp.errors import InputError, quoted


@reads_tests
def describe(
    reading: Reading,
    file: options.Tests,
    target: Annotated[str | None, Option(metavar="COL", help="The column of measured results.")] = None,
    group: options.Group = None,
    categorical: options.Categorical = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="A folder for the figures and the page.")] = None,
    force: options.Force = False,
) -> None:
    """Show a table's statistics, and what would spoil a study."""
    from symfrp.data.workbooks import SeveralSheetsError
    from symfrp.runtime import ResultFolder
    from symfrp.workflows.describe import FILES, describe, write_description

    with ResultFolder(out, "describe", FILES, force, [file]) if out else nullcontext() as folder:
        try:
            source = open_source(file, reading, group)
        except SeveralSheetsError as error:
            return _show_sheets(file, error.sheets)
        found = describe(
            source.table, source.header(target), group=source.header(group), categorical=source.headers(categorical)
        )
        if folder:
            write_description(found, f"The tests in {file.name}", folder)
    heading(found.tests.tally())
    say_frame(found.statistics.iloc[:, :10], decimals=0)
    for note in found.notes:
        say(note)
    if found.problems:
        heading("To settle before a fit")
    for problem in found.problems:
        say(problem, "red")
    heading("What could spoil a study")
    for warning in found.warnings or ["Nothing was found."]:
        say(warning, "yellow" if found.warnings else "")
    say_written(folder) if folder else say("\nAdd --out DIR for the figures and the cleaned table.")


def _show_sheets(file: Path, sheets: list[str]) -> None:
    for sheet in sheets:
        try:
            table = open_source(file, {"sheet": sheet}).table
            about = f"{len(table)} rows of {quoted(table.columns, 30)}"
        except InputError as error:
            about = str(error)
        heading(f'Sheet "{sheet}"')
        say(about)
    say("\nAdd --sheet NAME to describe one. Nothing was written.")


@reads_tests
def explain(
    reading: Reading,
    model: Annotated[str, Argument(metavar="EQUATION", help="An equation, or a model to fit first, such as forest.")],
    file: options.Tests,
    out: options.Out,
    target: options.EquationTarget = None,
    inputs: options.Inputs = None,
    group: options.Group = None,
    categorical: options.Categorical = None,
    row: Annotated[int | None, Option(metavar="N", help="The row to explain on its own. Default: the first.")] = None,
    mapping: options.Mapping = None,
    seed: options.Seed = 0,
    force: options.Force = False,
) -> None:
    """Show what drives a model: curves, Sobol indices, SHAP values and importance."""
    from symfrp.runtime import ResultFolder
    from symfrp.workflows.explain import FILES, NOTES, explain_named, write_explanation

    with ResultFolder(out, "explain", FILES, force, [file, model]) as folder:
        source = open_source(file, reading, group)
        found, notes = explain_named(
            model,
            source.table,
            source.header(target),
            inputs=source.headers(inputs),
            group=source.header(group),
            categorical=source.headers(categorical),
            mapping=source.mapping(options.pairs(mapping, "--map")),
            row=row,
            seed=seed,
        )
        write_explanation(found, f"What drives {Path(model).stem}'s {found.result}", notes, folder)
    say_frame(found.importance.reset_index(names="input"))
    for note in (*notes, *NOTES):
        say(note)
    say_written(folder)
