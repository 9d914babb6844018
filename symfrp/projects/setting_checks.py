"""The faults in a job's settings that can be found before it runs, each at its own field."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from symfrp.assess.basis import read_basis
from symfrp.assess.calibration import BETAS
from symfrp.assess.diagnosis import read_scatter
from symfrp.baselines import LEARNERS, missing_extra
from symfrp.data import TestData
from symfrp.errors import InputError, setting
from symfrp.fitting.exponents import read_exponent
from symfrp.fitting.frames import form_frame
from symfrp.fitting.pasted import pasted_with_unknowns
from symfrp.fitting.sample import Sample, make_sample
from symfrp.projects.binding import clause_columns
from symfrp.projects.cleaning.applying import Settings
from symfrp.projects.cleaning.review import Review
from symfrp.projects.fields import field_of
from symfrp.projects.job_settings import Place
from symfrp.projects.jobs import Job
from symfrp.workflows.calibrate.on_basis import given_statistics
from symfrp.workflows.calibrate.run import read_reliability
from symfrp.workflows.calibrate.spec import Reliability
from symfrp.workflows.compare.breakdown import parse_breakdowns
from symfrp.workflows.inputs.clauses import find_clauses
from symfrp.workflows.inputs.given_equations import is_typed

_ONE_OF = ("form", "correct", "dimensionless", "exponent")
"""Each fixes a part of the equation, and the search can take only one of them."""
_NEEDED = {
    "time": "the column that holds the time of exposure",
    "temperature": "the column that holds the temperature of exposure",
    "clause": "the clause to amend",
    "file": "a table of new tests",
}


def find_problems(job: Job, settings: Settings, found: Review) -> dict[Place, str]:
    """Check each setting against the tests and against the others."""
    problems = {}
    for place, check in _checks(job, settings, found):
        try:
            check()
        except InputError as error:
            problems[place] = str(error)
    return problems


def _checks(job: Job, settings: Settings, found: Review) -> Iterator[tuple[Place, Callable[[], Any]]]:
    for name, what in _NEEDED.items():
        if name in job.settings and name not in settings:
            yield Place(name), partial(_refuse, f"Choose {what}.")
    first, *others = [name for name in _ONE_OF if name in settings] or [""]
    for name in others:
        yield Place(name), partial(_refuse, f"{setting(name)} cannot go with {setting(first)}. Clear one of them.")
    for name, value in settings.items():
        form = field_of(job, name).form
        if form in ("by column", "by name"):
            for key, each in value.items():
                place = Place(name, found.naming.find(key) if form == "by column" else key)
                yield place, partial(_check_entry, name, key, each, settings, found)
        else:
            yield Place(name), partial(_check, name, value, settings, found)


def _refuse(message: str) -> None:
    raise InputError(message)


def _check_entry(name: str, key: str, value: Any, settings: Settings, found: Review) -> None:
    match name:
        case "exponent":
            read_exponent(key, value)
        case "load" | "input_bias":
            # The three statistics of snow or of wind go together.
            together = {each: own for each, own in settings[name].items() if each.split("_")[0] == key.split("_")[0]}
            basis = settings.get("basis") and _whole_path(settings["basis"], found.folder)
            spec = Reliability.of({"basis": basis, name: together if name == "load" and basis else {key: value}})
            read_reliability(spec)
            if _can_fit(found):
                given_statistics(spec, _sample(found.tests).variables)
        case "input_cov" if _can_fit(found):
            read_scatter(_sample(found.tests).variables, {key: value})


def _check(name: str, value: Any, settings: Settings, found: Review) -> None:
    match name:
        case "beta" if not BETAS[0] <= value <= BETAS[1]:
            _refuse(f"It must be from {BETAS[0]:g} to {BETAS[1]:g}.")
        case "basis":
            read_basis(_whole_path(value, found.folder))
        case "at_most" if value <= settings.get("at_least", -np.inf):
            _refuse(f"It must be above {setting('at_least')}.")
        case "life" | "max_time" if not 0 < value < np.inf:
            _refuse("It must be above zero.")
        case "decreasing" if both := set(value) & set(settings.get("increasing", ())):
            _refuse(f'The result cannot both rise and fall with "{both.pop()}".')
        case "models" | "baselines":
            for advice in filter(None, (missing_extra(each) for each in value if each in list(LEARNERS))):
                _refuse(advice)
    if _can_fit(found):
        _check_on_tests(name, value, settings, found)


def _check_on_tests(name: str, value: Any, settings: Settings, found: Review) -> None:
    tests = found.tests
    assert tests is not None
    match name:
        case "form":
            form_frame(_sample(tests), value)
        case "refit" if is_typed(_whole_path(value, found.folder)):
            pasted_with_unknowns(_sample(tests), value)
        case "codes":
            names = [_whole_path(each, found.folder) for each in value if each != "none"]
            find_clauses(tests, names, clause_columns(found), settings.get("new_tests", False))
        case "clause":
            find_clauses(
                tests, [_whole_path(value, found.folder)], clause_columns(found), settings.get("new_tests", False)
            )
        case "row" if value not in tests.rows:
            _refuse(f"Row {value} is not among the tests in use.")
        case "by" if isinstance(value, list):
            parse_breakdowns(tests.table, value, tests)


def _whole_path(name: str, folder: Path) -> str:
    return str(folder / name) if name.endswith(".toml") else name


def _can_fit(found: Review) -> bool:
    return found.allows_fit and bool(found.with_role("result"))


def _sample(tests: TestData | None) -> Sample:
    assert tests is not None
    return make_sample(tests.inputs, tests.target, tests.studies, np.ones(len(tests.rows)))
