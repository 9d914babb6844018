"""Loading a job, while the workers that it will want load it too."""

import os
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symfrp.workflows.settings.shared import JobSpec

if TYPE_CHECKING:
    from symfrp.workflows.job import Job

_MOST_EARLY_WORKERS = 3
"""Each takes some 300 MB, and only a comparison has work for more."""
_BYTES_A_ROW = 50


def job_for(spec: JobSpec) -> "Job":
    """Import the job that takes this Spec, and start any workers that it will use."""
    from symfrp.workers import MOST_ROWS_TO_SHARE

    has_figures = spec.out is not None and getattr(spec, "report", True)
    if (has_figures or _will_search(spec)) and _rough_length(spec.file) <= MOST_ROWS_TO_SHARE:
        _start_workers(spec.workers, spec.command, _will_search(spec))
    return _loaded(spec.command)


def load_derive() -> None:
    """Import a default derivation and start its workers, before one is asked for."""
    _start_workers(-1, "derive", will_search=True)
    _loaded("derive")


def _start_workers(n_jobs: int, command: str, will_search: bool) -> None:
    from joblib import effective_n_jobs

    from symfrp.workers import start_workers

    start_workers(min(effective_n_jobs(n_jobs) - 1, _MOST_EARLY_WORKERS), partial(_warm_up, command, will_search))


def result_of(spec: JobSpec) -> Any:
    """Run a job for Python's functions."""
    from symfrp.workers import stop_workers

    job = job_for(spec)
    from symfrp.workflows.job import run_job

    try:
        return run_job(job, spec).result
    except BaseException:
        stop_workers()  # or a script that fails would wait for one that is still loading
        raise


def _loaded(command: str) -> "Job":
    return import_module(f"symfrp.workflows.{command}.run").JOB


def _rough_length(table: Any) -> int:
    """In rows, without reading it."""
    if isinstance(table, str | Path):
        return Path(table).stat().st_size // _BYTES_A_ROW if os.path.isfile(table) else 0  # noqa: PTH113
    return next(iter(getattr(table, "shape", ())), 0)


def _will_search(spec: JobSpec) -> bool:
    """Whether it is sure to run GEP here."""
    others = (getattr(spec, name, None) for name in ("models", "refit", "equation", "cluster"))
    return hasattr(spec, "max_evaluations") and getattr(spec, "method", None) in (None, "gep") and not any(others)


def _warm_up(command: str, will_search: bool) -> None:
    """All that a worker would otherwise load in the middle of its first task."""
    _loaded(command)
    if will_search:
        import_module("symfrp.gep.warm_up").fit_tiny_table()
