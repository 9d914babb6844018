"""Running a study file, and the named data sets."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from symfrp.cli import options
from symfrp.cli.terminal import say, say_table, say_written
from symfrp.errors import InputError


def run(
    study: Annotated[Path, Argument(help="A study file.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Another folder for the results.")] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    force: options.Force = False,
) -> None:
    """Run a study file. An interrupted run resumes."""
    from symfrp.workflows.study import load_study

    loaded = load_study(study)
    loaded.outputs.folder = str(out or loaded.outputs.folder)
    run_and_show(loaded, jobs, cluster, force, origin=study)


def run_and_show(study: Any, jobs: int | None, cluster: str | None, force: bool, origin: Path | None = None) -> None:
    from symfrp.cli.compare_view import show_comparison
    from symfrp.cli.derive_view import show_derivation, show_stopped
    from symfrp.cli.progress_view import TerminalListener
    from symfrp.workflows.derive import Derivation, Stopped
    from symfrp.workflows.run import run_study

    try:
        with TerminalListener() as listener:
            result, folder = run_study(
                study, origin=origin, force=force, n_jobs=jobs or options.ALL_CORES, cluster=cluster, listener=listener
            )
    except KeyboardInterrupt as stopped:
        if isinstance(stopped, Stopped):
            show_stopped(stopped)
        say("Stopped. The same command resumes the run.")
        raise
    show_derivation(result) if isinstance(result, Derivation) else show_comparison(result)
    say_written(folder)


def study_from(job: str, given: dict[str, Any], models: list[dict[str, Any]]) -> Any:
    """A command's options as a study; they have the same names."""
    from symfrp.workflows.study import Constraints, Data, Study, Validation

    if given["safe_side"] not in (None, "lower", "higher"):
        raise InputError(f'The safe side is "lower" or "higher"; got "{given["safe_side"]}".')
    given = {**given, **given["reading"], "file": str(given["file"]), "map": options.pairs(given["mapping"], "--map")}
    tables: dict[str, Any] = {"data": Data, "constraints": Constraints, "validation": Validation}
    parts = {
        name: {key: given[key] for key in table.model_fields if given.get(key) is not None}
        for name, table in tables.items()
    }
    outputs = {"folder": str(given["out"]), "report": given["report"]}
    return Study.model_validate({"job": job, "seed": given["seed"], "models": models, "outputs": outputs, **parts})


def datasets(
    name: Annotated[str | None, Argument(help="A data set to print as CSV.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write it to this file instead.")] = None,
    force: options.Force = False,
) -> None:
    """List the public test databases, or fetch one."""
    import sys

    from symfrp.datasets import DATASETS, load_dataset
    from symfrp.export import to_csv, write_csv
    from symfrp.runtime import claim_file

    if name is None:
        return say_table(["Name", "What", "Credit", "Licence"], [(key, *each[:3]) for key, each in DATASETS.items()])
    table = load_dataset(name)
    if out is None:
        sys.stdout.write(to_csv(table))
    else:
        write_csv(table, claim_file(out, force))
    print(f"Credit: {DATASETS[name].credit} ({DATASETS[name].licence}).", file=sys.stderr)
    return None
