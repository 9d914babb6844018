"""What a job would run with now, and whatever stops it from running."""

import json
import secrets
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from symfrp.errors import InputError
from symfrp.projects.binding import binding_for
from symfrp.projects.cleaning.applying import Settings
from symfrp.projects.cleaning.review import Review
from symfrp.projects.job_settings import Place, Read, read_typed
from symfrp.projects.jobs import JOBS, MARGIN_JOB, Job
from symfrp.projects.results import REQUEST_FILE, Request, folder_for
from symfrp.projects.setting_checks import find_problems
from symfrp.projects.state import Typed, inside
from symfrp.projects.view import View
from symfrp.runtime.manifest import file_hash
from symfrp.workflows.durability.columns import ageing_columns

Obstacle = Literal["no result column", "open questions", "no equation", "faulty fields"]
_OBSTACLES: dict[Obstacle, str] = {
    "no result column": "First say which column holds the measured result.",
    "open questions": "The audit has questions about the tests. Answer them first.",
    "no equation": "There is no chosen equation. Derive or choose one first.",
    "faulty fields": "First correct the fields that are marked in red.",
}
_OF_THE_FOLDS = ("folds", "seed")


@dataclass(frozen=True, eq=False)
class Plan:
    """One job, as it would run now."""

    job: Job
    own: Read
    """The job's own settings and those from the Margin job, with every problem that can be found before it runs."""
    request: Request
    """All that the job would read."""
    obstacle: Obstacle | None
    settings: Settings
    """The settings for the job's Spec."""
    earlier: Settings | None = None
    """For a job on new tests: the settings of the calibration on the project's own tests."""

    @property
    def why_not(self) -> str:
        """The reason that the job cannot run. Empty if it can run."""
        return "" if self.obstacle is None else _OBSTACLES[self.obstacle]

    def order(self, project: Path) -> dict[str, Any]:
        """Return all that a worker needs. Raise InputError if the job cannot run."""
        if self.obstacle is not None:
            raise InputError(self.why_not)
        files = {REQUEST_FILE: self.request.replace(run=secrets.token_hex(8)).model_dump_json(indent=1)}
        order = {"command": self.job.command, "project": str(project), "settings": self.settings, "files": files}
        return order | {"earlier": self.earlier}


def typed_for(view: View, job: Job) -> Typed:
    """Return what is typed in the fields that a job reads."""
    of_margin = view.state.settings.get(MARGIN_JOB, {})
    return view.state.settings.get(job.name, {}) | {
        name: of_margin[name] for name in job.margin_settings if name in of_margin
    }


def own_settings(view: View, job: Job, typed: Typed) -> Read:
    """Read and check a job's fields. An equation's rivals get the folds that scored it, unless the fields say otherwise."""
    chosen = view.chosen if job.equation else None
    front = None if chosen is None else view.front_of(chosen)
    folds = {name: front.typed[name] for name in _OF_THE_FOLDS if front and name in front.typed}
    return _checked(job, json.dumps(folds | typed), view.review, chosen is not None)


def plan_for(view: View, job: Job) -> Plan:
    """Work out what a job would run with. Raise InputError if the table cannot be read."""
    found, typed, chosen = view.review, typed_for(view, job), view.chosen if job.equation else None
    own = own_settings(view, job, typed)
    if job.takes_new_tests:
        return _plan_on_new_tests(view, job, typed, own)
    file, front = (None, None) if chosen is None else (chosen.file, view.front_of(chosen))
    binding = binding_for(view, job.spec, file, front)
    request = Request(
        tests=found.fingerprint(job.spec.model_fields),
        equation="" if file is None else file_hash(inside(view.folder, file)),
        typed=typed,
        files=_file_hashes(view, job, own.settings),
        columns={header: column for column, header in found.naming.headers.items()},
        mapping=binding.stated,
    )
    settings = {name: value for name, value in found.settings.items() if name in job.spec.model_fields}
    settings |= own.settings | binding.settings | {"out": str(folder_for(view.folder, job)), "force": True}
    if file is not None:
        settings[str(job.equation)] = str(view.folder / file)
    return Plan(job, own, request, _obstacle(view, job, own), settings)


def _plan_on_new_tests(view: View, job: Job, typed: Typed, own: Read) -> Plan:
    """Plan a job on new tests. The earlier tests, and the margin, are those of the project's calibration."""
    margin = plan_for(view, JOBS[MARGIN_JOB])
    files = _file_hashes(view, job, own.settings)
    request = margin.request.replace(typed=typed, files={**files, **margin.request.files}, margin=margin.own.settings)
    settings = own.settings | {"out": str(folder_for(view.folder, job)), "force": True}
    settings["equation"] = margin.settings.get("equation")
    return Plan(job, own, request, margin.obstacle or _obstacle(view, job, own), settings, earlier=margin.settings)


@lru_cache(64)
def _checked(job: Job, typed_as_json: str, found: Review, has_equation: bool) -> Read:
    read = read_typed(job, json.loads(typed_as_json), found, has_equation)
    recognised = ageing_columns(found.applied.cleaned.table) if job.name == "durability" else {}
    settings, unreadable = recognised | read.settings, {Place(place.name) for place in read.problems}
    problems = {place: text for place, text in find_problems(job, settings, found).items() if place not in unreadable}
    return Read(settings, problems | read.problems, read.idle)


def _file_hashes(view: View, job: Job, settings: Settings) -> dict[str, str]:
    """Return the hash of each file that the settings name, if the file exists."""
    values = [value for name, value in settings.items() if job.spec.options()[name].may_be_file]
    names = [each for value in values for each in (value if isinstance(value, list) else [value])]
    tables = [settings[name] for name in job.tables if name in settings]
    files = {name: view.folder / name for name in names if name.endswith(".toml") or name in tables}
    return {name: file_hash(file) for name, file in files.items() if file.is_file()}


def _obstacle(view: View, job: Job, own: Read) -> Obstacle | None:
    found = view.review
    obstacles: dict[Obstacle, bool] = {
        "no result column": "target" not in found.settings,
        "open questions": job.needs_audit and not found.allows_fit,
        "faulty fields": bool(own.problems),
        "no equation": job.needs_equation and view.chosen is None,
    }
    return next((obstacle for obstacle, applies in obstacles.items() if applies), None)
