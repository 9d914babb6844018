"""The commands that look at a table or at a model."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from symfrp.cli import options
from symfrp.cli.terminal import heading, say, say_frame, say_written


def describe(
    file: options.Tests,
    target: Annotated[str | None, Option(metavar="COL", help="The column of measured results.")] = None,
    group: options.Group = None,
    categorical: options.Categorical = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="A folder for the figures and the page.")] = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    header_row: options.HeaderRow = None,
    define: options.Define = None,
    where: options.Where = None,
    units: options.Units = None,
    force: options.Force = False,
) -> None:
    """Show a table's statistics, and what would spoil a study."""
    given = dict(locals())
    from symfrp.runtime import ResultFolder
    from symfrp.workflows.describe import FILES, describe, write_description

    with ResultFolder(out, "describe", FILES, force, [file]) if out else nullcontext() as folder:
        source = options.source(file, given)
        found = describe(
            source.table, source.header(target), group=source.header(group), categorical=source.headers(categorical)
        )
        if folder:
            write_description(found, f"The tests in {file.name}", folder)
    heading(f"{len(source.table)} rows")
    say_frame(found.statistics.iloc[:, :10], decimals=0)
    for note in (*source.table.attrs["notes"], *found.notes):
        say(note)
    heading("What could spoil a study")
    for warning in found.warnings or ["Nothing was found."]:
        say(warning, "yellow" if found.warnings else "")
    say_written(folder) if folder else say("\nAdd --out DIR for the figures.")


def explain(
    model: Annotated[str, Argument(metavar="EQUATION", help="An equation, or a model to fit first, such as forest.")],
    file: options.Tests,
    out: options.Out,
    target: options.EquationTarget = None,
    inputs: options.Inputs = None,
    group: options.Group = None,
    categorical: options.Categorical = None,
    row: Annotated[int | None, Option(metavar="N", help="The row to explain on its own. Default: the first.")] = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    header_row: options.HeaderRow = None,
    define: options.Define = None,
    where: options.Where = None,
    mapping: options.Mapping = None,
    units: options.Units = None,
    seed: options.Seed = 0,
    force: options.Force = False,
) -> None:
    """Show what drives a model: curves, Sobol indices, SHAP values and importance."""
    given = dict(locals())
    from symfrp.runtime import ResultFolder
    from symfrp.workflows.explain import FILES, NOTES, explain_named, write_explanation

    with ResultFolder(out, "explain", FILES, force, [file, model]) as folder:
        source = options.source(file, given)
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
