"""Whether a result still follows from the tests, the chosen equation and its job's settings."""

from dataclasses import dataclass, replace
from typing import Literal

from symfrp.errors import InputError, listed, setting
from symfrp.projects.jobs import Job
from symfrp.projects.planning import Plan, own_settings, plan_for
from symfrp.projects.requests import request_of
from symfrp.projects.results import Request, StoredResult, result_of
from symfrp.projects.state import KeptEquation, inside
from symfrp.projects.view import View
from symfrp.runtime.manifest import file_hash


@dataclass(frozen=True)
class Changes:
    """What a job would read now that differs from what it read."""

    tests: bool = False
    equation: bool = False
    settings: tuple[str, ...] = ()
    margin_settings: tuple[str, ...] = ()
    """The changed settings of the margin."""
    files: tuple[str, ...] = ()
    failure: str = ""
    """The error that prevents finding out what the job would read."""

    def __bool__(self) -> bool:
        return self != Changes()

    def __str__(self) -> str:
        sentences = {
            "The tests have changed.": self.tests,
            "It is not about the chosen equation.": self.equation,
            f"You changed {listed(map(setting, self.settings))}.": self.settings,
            f"Under Margin, you changed {listed(map(setting, self.margin_settings))}.": self.margin_settings,
            f"A file has changed or gone: {listed(self.files)}.": self.files,
            self.failure: self.failure,
        }
        return " ".join(text for text, applies in sentences.items() if applies)


@dataclass(frozen=True, eq=False)
class Status:
    """One job's result, if it has one, and whether that is current."""

    result: StoredResult | None = None
    request: Request | None = None
    changes: Changes = Changes()

    @property
    def state(self) -> Literal["missing", "current", "out of date"]:
        """The status as a short label."""
        return "missing" if self.result is None else "out of date" if self.changes else "current"


def status_of(view: View, job: Job) -> Status:
    """Compare what a job read with what it would read now."""
    result = result_of(view.folder, job)
    if result is None:
        return Status()
    request = request_of(view, result)
    try:
        changes = changes_since(view, request, plan_for(view, job))
    except (InputError, FileNotFoundError) as error:
        # A folder that Python wrote from a DataFrame names no table, so no table can have changed.
        changes = Changes() if view.state.cleaning.now.table.file is None else Changes(failure=str(error))
    status = Status(result, request, changes)
    if job.derives and view.chosen is not None and equation_of(view, status) == view.chosen:
        return replace(
            status, changes=replace(changes, equation=False)
        )  # a refit is also about the equation that it produced
    return status


def changes_since(view: View, request: Request, plan: Plan) -> Changes:
    """List what differs between an earlier request and a job's plan."""
    job, then, now = plan.job, own_settings(view, plan.job, request.typed).settings, plan.own.settings
    faulty = {
        place.name for place in plan.own.problems if plan.request.typed.get(place.name) != request.typed.get(place.name)
    }
    changed = sorted(faulty | {name for name in {*then, *now} if then.get(name) != now.get(name)})
    chosen = view.chosen if job.equation else None
    margins = request.margin, plan.request.margin
    of_margin = sorted(name for name in {*margins[0], *margins[1]} if margins[0].get(name) != margins[1].get(name))
    return Changes(
        tests=(request.tests, request.mapping) != (plan.request.tests, plan.request.mapping)
        or plan.obstacle == "open questions",
        equation=not (is_about(view, request, chosen) if chosen else request.equation == ""),
        settings=tuple(name for name in changed if name not in job.margin_settings),
        margin_settings=(*(name for name in changed if name in job.margin_settings), *of_margin),
        files=tuple(name for name, digest in request.files.items() if plan.request.files.get(name) != digest),
    )


def is_about(view: View, request: Request, kept: KeptEquation) -> bool:
    """Return whether a job took this equation."""
    return request.equation in (file_hash(inside(view.folder, kept.file)), view.equation(kept.file).steps_sha256)


def equation_of(view: View, status: Status) -> KeptEquation | None:
    """Find the equation that a result is about: the one that its job gave, or else the one that it took."""
    if status.result is None or status.request is None:
        return None
    there = [each for each in view.state.equations if (view.folder / each.file).is_file()]
    if not status.result.job.derives:
        return next((each for each in there if is_about(view, status.request, each)), None)
    taken = view.state.taken_results.get(status.result.job.name)
    files = [each.automatic for each in view.state.fronts if taken and each.digest == taken.digest]
    return next((each for each in there if each.file in files), None)
