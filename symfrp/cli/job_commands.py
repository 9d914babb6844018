"""The commands that run a job: each builds a Spec, runs it, and shows its Document."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from symfrp.cli.options import Settings, Verbose, command_for
from symfrp.errors import InputError, setting
from symfrp.workflows.commands import SPECS
from symfrp.workflows.earlier_result import FromEarlier
from symfrp.workflows.settings.shared import JobSpec
from symfrp.workflows.settings.study_file import load_study
from symfrp.workflows.starting import job_for

Force = Annotated[bool, Option("--force", help="Replace earlier results.")]

_NEXT = {
    "propose": 'open "{out}/proposal.docx", and check it',
    "derive": 'symfrp calibrate "{out}"',
    "amend": 'symfrp calibrate "{out}"; for a resistance, add --basis en1990|aci|csa|aisi',
    "plan": 'fill in the results in a copy of "{out}/plan.csv", and give it to symfrp verify',
    "calibrate": 'symfrp predict "{design}" YOUR-MEMBERS.csv',
}


def job_commands() -> list[Callable[..., None]]:
    """Return one command for each job's Spec."""
    return [
        command_for(kind, partial(_from_options, kind), ("out",) if _needs_out(kind) else (), verbose=Verbose)
        for kind in SPECS.values()
    ]


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")] = Path("symfrp-demo"),
    force: Force = False,
    verbose: Verbose = False,
) -> None:
    """Derive an equation from 30 bundled tests of FRP bars aged in alkali."""
    print("Tensile strength of basalt and glass FRP bars after ageing in alkali.")
    settings = {"file": "alkali_ageing", "target": "fu (MPa)", "out": out, "force": force}
    _run_and_show(SPECS["derive"].of(settings), verbose)


def run(
    study: Annotated[Path, Argument(help="A study file.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Another folder for the results.")] = None,
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Workers. Default: one per core.")] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="Send the fits to this Dask scheduler.")] = None,
    force: Force = False,
    verbose: Verbose = False,
) -> None:
    """Run a study file. An interrupted run resumes."""
    spec = load_study(study, SPECS)
    given = {"out": out and str(out), "jobs": jobs, "cluster": cluster, "force": force}
    changes = {name: value for name, value in given.items() if value and name in spec.options()}
    _run_and_show(spec.model_copy(update=changes), verbose, study)


def _needs_out(kind: type[JobSpec]) -> bool:
    """Return whether a command requires `--out`.

    `describe` can print its result only, and a job on a result folder writes to that folder.
    """
    return kind.command != "describe" and not issubclass(kind, FromEarlier)


def _from_options(kind: type[JobSpec], settings: Settings, verbose: bool) -> None:
    if issubclass(kind, FromEarlier) and "out" not in settings:
        if not Path(settings["equation"]).is_dir():
            raise InputError(f"Add {setting('out', 'DIR')}, the folder for the results.")
        settings["out"] = settings["equation"]
    _run_and_show(kind.of(settings), verbose)


def _run_and_show(spec: JobSpec, verbose: bool, study: Path | None = None) -> None:
    job = job_for(spec)  # first, so that its workers start while the rest is imported
    from symfrp.cli.screen import Screen
    from symfrp.data.workbooks import SeveralSheetsError
    from symfrp.workflows.describe.sheet_listing import sheets_document
    from symfrp.workflows.job import run_job

    screen = Screen(verbose)
    try:
        with screen:
            result, folder = run_job(job, spec, screen, study)
    except KeyboardInterrupt:
        screen.line("Stopped. The same command resumes the run.")
        raise
    except SeveralSheetsError as error:
        if spec.command != "describe":
            raise
        return screen.document(sheets_document(spec.file, error.sheets))
    screen.document(result.document)
    if folder is None:
        return screen.line(f"\nAdd {setting('out', 'DIR')} for the figures and the cleaned table.")
    screen.line(f"\nWritten to {folder.path}: {', '.join(folder.written)}")
    for note in folder.notes:
        screen.line(note, "yellow")
    if spec.command in _NEXT:
        screen.line(f"Next: {_NEXT[spec.command].format(out=folder.path, design=folder.path / 'design.toml')}", "bold")
    if status := getattr(result, "exit_status", 0):
        raise Exit(status)
