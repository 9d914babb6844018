"""The command line. Each command imports its modules only when it runs, so that `--help` is fast."""

import sys
from collections.abc import Callable, Sequence

import typer

from symfrp.cli import app_command
from symfrp.cli.job_commands import demo, job_commands, run
from symfrp.cli.list_commands import codes, datasets, kinds
from symfrp.cli.options import OnceOnlyCommand
from symfrp.cli.use_commands import use_commands
from symfrp.errors import InputError, printable
from symfrp.garbage_collector import collect_garbage_seldom
from symfrp.version import __version__

BAD_INPUT = 2

_COMMANDS: list[Callable[..., None]] = [
    app_command.app,
    demo,
    *job_commands(),
    run,
    *use_commands(),
    codes,
    kinds,
    datasets,
]


def command_line(wanted: Sequence[str] = ()) -> typer.Typer:
    """Return the program. If `wanted` names a command, the others are left out, since each takes time to build."""
    program = typer.Typer(
        help="Derive design equations from a spreadsheet of tests, and write them up for Word, Excel and LaTeX.",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for command in [each for each in _COMMANDS if each.__name__ in wanted] or _COMMANDS:
        program.command(cls=OnceOnlyCommand)(command)
    return program


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"symfrp {__version__}")
        raise typer.Exit


def _options(_: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version.")) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run one command. Bad input gets one message and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8")  # headers come in any script, whatever a pipe's default is
    is_the_whole_program = arguments is None
    if is_the_whole_program:
        collect_garbage_seldom()
    try:
        first_word = sys.argv[1:2] if arguments is None else arguments[:1]
        command_line(first_word)(arguments, prog_name="symfrp")
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    finally:
        if is_the_whole_program and (workers := sys.modules.get("symfrp.workers")):
            workers.stop_workers()  # or the exit would wait for one that is still loading
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(BAD_INPUT)
