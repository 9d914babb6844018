"""What a job would run with now, and whatever stops it from running."""

import json
import secrets
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from symfrp.algebra.naming import safe_symbol
from symfrp.catalogue import mappable_symbols
from symfrp.columns import split_header
from symfrp.errors import InputError
from symfrp.projects.cleaning.applying import Settings
from symfrp.projects.cleaning.review import Review
from symfrp.projects.job_settings import Place, Read, read_typed
from symfrp.projects.jobs import LENDER, Job
from symfrp.projects.results import REQUEST_FILE, Request, folder_for
from symfrp.projects.setting_checks import find_problems
from symfrp.projects.state import Front, Typed, inside
from symfrp.projects.view import View
from symfrp.runtime.manifest import file_hash
from symfrp.workflows.clauses import find_clauses
from symfrp.workflows.durability.columns import ageing_columns

OTHER_STUDIES = (
    "The equation was derived before this column named the studies. Its held-out scores could be optimistic, and its "
    "margin too small. Derive it again."
)
Obstacle = Literal["no result column", "open questions", "no equation", "other studies", "faulty fields"]
_OBSTACLES: dict[Obstacle, str] = {
    "no result column": "First say which column holds the measured result.",
    "open questions": "The audit has questions about the tests. Settle them first.",
    "no equation": "There is no chosen equation. Derive or choose one first.",
    "other studies": OTHER_STUDIES,
    "faulty fields": "First correct the fields that are marked in red.",
}
_OF_THE_FOLDS = ("folds", "seed")


@dataclass(frozen=True, eq=False)
class Plan:
    """One job, as it would run now."""

    job: Job
    own: Read
    """Its own settings and the borrowed ones, with every problem that can be found before it runs."""
    request: Request
    """All that it would read."""
    obstacle: Obstacle | None
    settings: Settings
    """For its Spec."""

    @property
    def why_not(self) -> str:
        """Say what stops it from running. Empty if nothing does."""
        return "" if self.obstacle is None else _OBSTACLES[self.obstacle]

    def order(self, project: Path) -> dict[str, Any]:
        """Give all that a worker needs. Raise InputError if the job cannot run."""
        if self.obstacle is not None:
            raise InputError(self.why_not)
        files = {REQUEST_FILE: self.request.replace(run=secrets.token_hex(8)).model_dump_json(indent=1)}
        return {"command": self.job.command, "project": str(project), "settings": self.settings, "files": files}


def typed_for(view: View, job: Job) -> Typed:
    """Give what stands in the fields that a job reads."""
    lent = view.state.settings.get(LENDER, {})
    return view.state.settings.get(job.name, {}) | {name: lent[name] for name in job.borrowed if name in lent}


def own_settings(job: Job, typed: Typed, found: Review) -> Read:
    """Read a job's fields, and fill in the columns that are recognised."""
    read = read_typed(job, typed, found)
    recognised = ageing_columns(found.applied.cleaned.table) if job.name == "durability" else {}
    return read._replace(settings=recognised | read.settings)


def plan_for(view: View, job: Job) -> Plan:
    """Work out what a job would run with. Raise InputError if the table cannot be read."""
    found, typed, chosen = view.review, typed_for(view, job), view.chosen if job.equation else None
    own = _checked(job, json.dumps(typed), found)
    settings = {name: value for name, value in found.settings.items() if name in job.spec.model_fields} | own.settings
    named_files = {name: view.folder / name for name in _file_names(job, own.settings)}
    request = Request(
        tests=found.fingerprint(job.spec.model_fields),
        typed=typed,
        files={name: file_hash(file) for name, file in named_files.items() if file.is_file()},
        columns={header: column for column, header in found.naming.headers.items()},
        study=found.study,
    )
    if chosen is not None:
        file, front = inside(view.folder, chosen.file), view.front_of(chosen)
        request = request.replace(equation=file_hash(file))
        mapping = renamed_columns(view, chosen.file, front) | settings.get("map", {})
        settings = _folds_of(front, job) | settings | {str(job.equation): str(file), "map": mapping}
    settings |= {"out": str(folder_for(view.folder, job)), "force": True}
    return Plan(job, own, request, _obstacle(view, job, own), settings)


@lru_cache(32)
def _checked(job: Job, typed_as_json: str, found: Review) -> Read:
    read = own_settings(job, json.loads(typed_as_json), found)
    unreadable = {Place(place.name) for place in read.problems}
    problems = {
        place: text for place, text in find_problems(job, read.settings, found).items() if place not in unreadable
    }
    return read._replace(problems=problems | read.problems)


def fitting_clauses(found: Review, settings: Settings) -> dict[str, str]:
    """List the catalogue's clauses that fit the tests, with their titles by name."""
    return _fitting_clauses(found, tuple(settings.get("map", {}).items()))


@lru_cache(8)
def _fitting_clauses(found: Review, mapping: tuple[tuple[str, str], ...]) -> dict[str, str]:
    if found.tests is None or not found.is_settled or not found.with_role("result"):
        return {}
    clauses = find_clauses(
        found.tests, None, {symbol: found.naming.header(found.naming.find(name)) for symbol, name in mapping}
    )
    return {name: each.equation.name or name for name, each in clauses.bound.items()}


def _file_names(job: Job, settings: Settings) -> list[str]:
    values = [value for name, value in settings.items() if job.spec.options()[name].may_be_file]
    names = [each for value in values for each in (value if isinstance(value, list) else [value])]
    return [name for name in names if name.endswith(".toml")]


def _obstacle(view: View, job: Job, own: Read) -> Obstacle | None:
    found = view.review
    obstacles: dict[Obstacle, bool] = {
        "no result column": "target" not in found.settings,
        "open questions": job.needs_audit and not found.is_settled,
        "faulty fields": bool(own.problems),
        "no equation": job.needs_equation and view.chosen is None,
        "other studies": bool(job.equation and view.chosen and has_other_studies(view, view.front_of(view.chosen))),
    }
    return next((obstacle for obstacle, applies in obstacles.items() if applies), None)


def has_other_studies(view: View, front: Front | None) -> bool:
    """Tell whether a derivation's folds may have split the studies that are named now."""
    return front is not None and bool(front.tests) and view.review.study not in (None, front.study)


def renamed_columns(view: View, file: str, front: Front | None) -> dict[str, str]:
    """Give the header for each symbol of an equation whose column has another name now."""
    if front is None:
        return {}
    headers, symbols = view.review.naming.headers, mappable_symbols(view.equation(file))
    return {
        symbol: headers[column]
        for symbol, column in front.columns.items()
        if symbol in symbols and column in headers and safe_symbol(split_header(headers[column])[0], ()) != symbol
    }


def _folds_of(front: Front | None, job: Job) -> Settings:
    """An equation's rivals are scored on the folds that scored it, unless the job's own settings differ."""
    typed = {} if front is None else front.typed
    return {name: int(typed[name]) for name in _OF_THE_FOLDS if name in typed and name in job.settings}
