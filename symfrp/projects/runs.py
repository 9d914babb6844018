"""Starting a project's jobs, one at a time."""

import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from symfrp.errors import InputError
from symfrp.projects.jobs import JOBS, Job
from symfrp.projects.planning import Plan, plan_for
from symfrp.projects.processes import Process
from symfrp.projects.project import Project
from symfrp.projects.results import Request
from symfrp.projects.view import View


class Run(NamedTuple):
    """One job that was started."""

    job: Job
    request: Request
    """What the job read. Its error is shown only for as long as the job would read the same again."""
    process: Process


_LATEST: dict[Path, Run] = {}
_STARTING = threading.Lock()


def latest_run(folder: Path) -> Run | None:
    """Return a project's latest run. None if it has had none since the app began."""
    return _LATEST.get(folder)


def running(folder: Path) -> Run | None:
    """Return the job that a project is running now, if there is one."""
    run = latest_run(folder)
    return run if run is not None and run.process.state == "running" else None


def first_plan(view: View, plan: Plan) -> Plan:
    """Return what would run first: the job itself, or a derivation if the job needs an equation and there is none."""
    must_derive = plan.obstacle == "no equation" and not view.equations and not plan.job.derives
    return plan_for(view, JOBS["derive"]) if must_derive else plan


def run_of(folder: Path, plan: Plan) -> Run | None:
    """Return the latest run, if it read exactly what this plan would."""
    run = latest_run(folder)
    return run if run is not None and (run.job, run.request) == (plan.job, plan.request) else None


def start(project: Project, job: Job) -> Run:
    """Start a job, after a derivation if it needs one.

    A second request for a job that is running changes nothing. Any other is refused until that job ends.
    """
    with _STARTING:
        view = project.view()
        plan = first_plan(view, plan_for(view, job))
        if under_way := running(project.folder):
            if under_way is run_of(project.folder, plan):
                return under_way
            raise InputError("This project is already running a job. Wait for it, or stop it.")
        if plan.job != job and plan.obstacle == "faulty fields":
            raise InputError("An equation must be derived first. Under Derive, correct the fields that are marked.")
        then = None if plan.job == job else partial(_start_next, project, job)
        _LATEST[project.folder] = Run(plan.job, plan.request, Process(plan.order(project.folder), then))
        return _LATEST[project.folder]


def _start_next(project: Project, job: Job) -> None:
    with suppress(InputError):  # the user changed something meanwhile, and the job's own page says what is wrong
        if project.view().chosen is not None:
            start(project, job)


def require_idle(folder: Path) -> None:
    """Refuse to move or copy a project while a job writes to it."""
    if running(folder):
        raise InputError("This project is running a job. Wait for it, or stop it.")
