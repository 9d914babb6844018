"""What is typed in a job's fields, as the settings that the job takes, with the problem of each field."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from symfrp.errors import InputError
from symfrp.projects.cleaning.applying import Settings
from symfrp.projects.cleaning.review import Review
from symfrp.projects.fields import Field, field_of, number_text, shown_text
from symfrp.projects.jobs import Job
from symfrp.projects.state import Typed, inside
from symfrp.regression import RefitRegressor
from symfrp.workflows.inputs.models import METHODS, idle_settings
from symfrp.workflows.settings.shared import Search

_ON_NUMERIC_INPUTS = ("increasing", "decreasing", "free", "exponent", "optional", "input_cov", "input_bias", "bound")
_READERS: dict[str, Callable[[str], Any]] = {
    "meaning": str.strip,
    "exponent": number_text,
    "fix": number_text,
    "bound": str.strip,
}
"""The reader for each entry that is not a plain number. A power stays text, since it may be a fraction."""


class Place(NamedTuple):
    """A field, or one entry of a field that has an entry for each column or name."""

    name: str
    key: str = ""


class Read(NamedTuple):
    """A job's own settings."""

    settings: Settings
    """The settings that apply, are valid, and are not at their defaults."""
    problems: dict[Place, str]
    idle: frozenset[str]
    """The fields that do not apply to the method. Their values are kept until they apply again."""


def columns_for(found: Review, name: str) -> list[str]:
    """List the columns that a setting can name now. Its entries for any other column are kept, but not used."""
    if name in _ON_NUMERIC_INPUTS:
        columns = found.with_role("input")
    elif name in ("require", "fix"):
        columns = found.with_role("input", "category")
    elif name == "meaning":
        columns = found.with_role("result") + found.with_role("input", "category")
    else:
        excluded = found.applied.settings.get("exclude", [])
        columns = [each for each in found.columns if found.applied.naming.headers[each.id] not in excluded]
    return [each.id for each in columns]


def read_typed(job: Job, typed: Typed, found: Review, has_equation: bool = False) -> Read:
    """Read every field. A field that cannot be read gives a problem and no setting."""
    idle, settings, problems = _idle(job, typed, has_equation), Settings(), dict[Place, str]()
    for name in (name for name in (*job.settings, *job.margin_settings) if name in typed and name not in idle):
        field = field_of(job, name)
        if field.form in ("by column", "by name"):
            value, own = _entries(field, typed[name], found)
            problems |= own
        else:
            try:
                value = _value(job, field, typed[name], found)
            except InputError as error:
                problems[Place(name)] = str(error)
                continue
        if value not in (None, [], {}, field.default) or (value == 0 and field.default is None):
            settings[name] = value
    return Read(settings, problems, idle)


def _idle(job: Job, typed: Typed, has_equation: bool) -> frozenset[str]:
    if job.name == "compare":
        # Beside a chosen equation, GEP is a rival only if it is asked for.
        names = [each["name"] if isinstance(each, dict) else each for each in typed.get("models", [])]
        models = [METHODS[name]() for name in ("gep", "anfis") if name in names or not (names or has_equation)]
        return frozenset(set(Search.model_fields).intersection(*map(idle_settings, models)) - {"refit", "hold"})
    if job.name != "derive":
        return frozenset()
    if "refit" in typed:
        return frozenset({*idle_settings(RefitRegressor()), "method", "models", "seeds"})
    model = typed.get("method") or next(iter(typed.get("models", [])), "gep")
    method = METHODS.get(model["name"] if isinstance(model, dict) else model)
    idle = set() if method is None else idle_settings(method()) - {"refit"}
    return frozenset({*idle, "hold", *(["models"] if "method" in typed else [])})


def _value(job: Job, field: Field, typed: Any, found: Review) -> Any:
    naming = found.naming
    if field.form in ("column", "columns"):
        headers = _headers(found, field, typed if field.form == "columns" else [typed])
        return sorted(headers.values()) if field.form == "columns" else next(iter(headers.values()), None)
    if field.form == "table":
        if not inside(found.folder, typed).is_file():
            raise InputError("This file has gone from the project. Drop it in again.")
        return typed
    if field.form in ("flag", "choice", "choices"):
        job.spec.checked(field.name, typed)
        return typed
    text = shown_text(field, typed, naming).strip()
    if field.form == "number":
        return job.spec.checked(field.name, _number(text, job.spec.takes(field.name, int)))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return job.spec.pairs(field.name, lines) if job.spec.takes(field.name, dict) else lines if field.has_lines else text


def _headers(found: Review, field: Field, columns: Collection[str]) -> dict[str, str]:
    usable = columns_for(found, field.name)
    return {column: found.naming.headers[column] for column in columns if column in usable}


def _number(text: str, is_whole: bool = False) -> float:
    plain = number_text(text)
    try:
        return int(plain) if is_whole else float(plain)
    except ValueError:
        raise InputError(f'"{text}" is not a {"whole " * is_whole}number.') from None


def _entries(field: Field, typed: dict[str, str], found: Review) -> tuple[Settings, dict[Place, str]]:
    names = _headers(found, field, typed) if field.form == "by column" else {key: key for key in typed}
    values, problems = {}, {}
    for key, name in names.items():
        try:
            values[name] = _READERS.get(field.name, _number)(typed[key])
        except InputError as error:
            problems[Place(field.name, key)] = str(error)
    return values, problems
