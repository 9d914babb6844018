"""The commands that use an equation that already exists."""

import sys
from collections.abc import Callable

import typer

from symfrp.cli.options import Settings, command_for
from symfrp.errors import printable
from symfrp.workflows.use.spec import CheckSpec, ExportSpec, PredictSpec

_EXIT_STATUS = {"proved": 0, "violated": 1, "undecided": 3}


def use_commands() -> list[Callable[..., None]]:
    """Return the commands `predict`, `check` and `export`."""
    return [command_for(PredictSpec, _predict), command_for(CheckSpec, _check), command_for(ExportSpec, _export)]


def _predict(settings: Settings) -> None:
    from symfrp.export import to_csv
    from symfrp.workflows.use.predict import predict

    spec = PredictSpec.of(settings)
    table, notes = predict(spec)
    sys.stdout.write(to_csv(table) if spec.out is None else printable(f"Wrote {spec.out}\n"))
    for note in notes:
        print(printable(note), file=sys.stderr)


def _check(settings: Settings) -> None:
    from symfrp.report.terminal import Terminal
    from symfrp.workflows.use.check import check_equation

    document, status = check_equation(CheckSpec.of(settings))
    Terminal().document(document)
    raise typer.Exit(_EXIT_STATUS[status])


def _export(settings: Settings) -> None:
    from symfrp.workflows.use.export import export

    for line in export(ExportSpec.of(settings)):
        print(printable(line))
