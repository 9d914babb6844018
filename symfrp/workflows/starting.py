"""Import of a job, in parallel with the start of the workers that it will need."""

import os
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symfrp.workflows.settings.shared import JobSpec

if TYPE_CHECKING:
    from symfrp.workflows.job import Job

_MOST_EARLY_WORKERS = 3
"""The limit on workers started early. Each takes about 300 MB, and only a comparison can use more workers."""
_BYTES_A_ROW = 50


def job_for(spec: JobSpec) -> "Job":
    """Import the job that takes this Spec, and start any workers that it will use."""
    from symfrp.workers import MOST_ROWS_TO_SHARE

    has_figures = spec.out is not None and getattr(spec, "report", True)
    if (has_figures or _will_search(spec)) and _rough_length(spec.file) <= MOST_ROWS_TO_SHARE:
        _start_workers(spec.workers, spec.command, _will_search(spec))
    return _loaded(spec.command)


def load_derive() -> None:
    """Import the derive job and start the workers for a default derivation, before a derivation is requested."""
    _start_workers(-1, "derive", will_search=True)
    _loaded("derive")


def _start_workers(n_jobs: int, command: str, will_search: bool) -> None:
    from joblib import effective_n_jobs

    from symfrp.workers import start_workers

    start_workers(min(effective_n_jobs(n_jobs) - 1, _MOST_EARLY_WORKERS), partial(_warm_up, command, will_search))


def result_of(spec: JobSpec) -> Any:
    """Run a job for the Python interface, and return its Result."""
    from symfrp.workers import stop_workers

    job = job_for(spec)
    from symfrp.workflows.job import run_job

    try:
        return run_job(job, spec).result
    except BaseException:
        stop_workers()  # otherwise a failing script would wait for a worker that is still loading
        raise


def _loaded(command: str) -> "Job":
    return import_module(f"symfrp.workflows.{command}.run").JOB


def _rough_length(table: Any) -> int:
    """Estimate the number of rows of a table without reading it."""
    if isinstance(table, str | Path):
        return Path(table).stat().st_size // _BYTES_A_ROW if os.path.isfile(table) else 0  # noqa: PTH113
    return next(iter(getattr(table, "shape", ())), 0)


def _will_search(spec: JobSpec) -> bool:
    """Return whether the job is certain to run GEP on this machine."""
    others = (getattr(spec, name, None) for name in ("models", "refit", "equation", "cluster"))
    return hasattr(spec, "max_evaluations") and getattr(spec, "method", None) in (None, "gep") and not any(others)


def _warm_up(command: str, will_search: bool) -> None:
    """Load everything that a worker would otherwise load during its first task."""
    _loaded(command)
    if will_search:
        import_module("symfrp.gep.warm_up").fit_tiny_table()
