"""The study file: a Spec as versioned TOML."""

import os
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
from pydantic import ValidationError

from symfrp.errors import InputError, quoted, suggestion
from symfrp.workflows.settings.shared import JobSpec, Model
from symfrp.workflows.settings.spec import first_fault

FORMAT = 1
DEFAULT_FOLDER = "results"

Own = TypeVar("Own", bound=JobSpec)


def load_study(file: Path, specs: Mapping[str, type[JobSpec]]) -> JobSpec:
    """Return the Spec, among `specs`, that the file describes, with its paths usable from the working folder."""
    content = _read(file)
    job = content.pop("job", None)
    if not isinstance(job, str) or job not in specs:
        raise InputError(f"In {file}, job: this key is needed, and is one of {quoted(specs)}.")
    kind = specs[job]
    try:
        spec = kind.model_validate(_flattened(content, kind), strict=True)
    except ValidationError as error:
        raise InputError(f"In {file}, {_explained(error, kind)}") from None
    except InputError as error:
        raise InputError(f"In {file}, {error}") from None
    folder = file.parent / (spec.out or DEFAULT_FOLDER)
    return with_paths_from(spec, file.parent).model_copy(update={"out": str(folder)})


def job_in(file: Path) -> Any:
    """Return the name of the job that a study file describes."""
    return _read(file).get("job")


def with_paths_from(spec: Own, folder: Path) -> Own:
    """Convert a Spec's paths from relative to `folder` to usable from the working folder."""

    def from_working_folder(name: str) -> str:
        beside = os.path.join(folder, name)  # noqa: PTH118, a formula is too long for Path
        return str(Path(beside)) if Path(name).suffix and os.path.isfile(beside) else name  # noqa: PTH113

    return _with_paths(spec, from_working_folder)


def stored_settings(spec: JobSpec, folder: Path) -> dict[str, Any]:
    """Return the settings that a study file in `folder` would hold: no defaults, and paths relative to `folder`."""
    files = spec.files()

    def from_folder(name: str) -> str:
        if name not in files:
            return name
        path = Path(name).resolve()
        is_same_drive = path.drive == folder.resolve().drive
        return Path(os.path.relpath(path, folder.resolve()) if is_same_drive else path).as_posix()

    moved = _with_paths(spec, from_folder)
    values = {name: _stored(getattr(moved, name)) for name, about in spec.options().items() if about.table is not None}
    defaults = type(spec).model_fields
    return {name: value for name, value in values.items() if not _is_plain(value) or value != defaults[name].default}


def as_toml(spec: JobSpec, folder: Path) -> str | None:
    """Return the TOML that repeats the job when saved in `folder`, or None if a setting is a Python object."""
    content: dict[str, Any] = {"format": FORMAT, "job": spec.command}
    for name, value in stored_settings(spec, folder).items():
        if not _is_plain(value):
            return None
        table = spec.options()[name].table
        (content.setdefault(table, {}) if table else content)[name] = value
    content.setdefault("outputs", {})["folder"] = "."
    return tomli_w.dumps(content)


def _stored(value: Any) -> Any:
    if isinstance(value, Model):
        return {key: each for key, each in vars(value).items() if key == "name" or each}
    return [_stored(each) for each in value] if isinstance(value, list) else value


def _is_plain(value: Any, is_inside: bool = False) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(_is_plain(each, True) for each in (value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float) or (value is None and not is_inside)


def _read(file: Path) -> dict[str, Any]:
    try:
        content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{file} is not a study file, which is TOML in UTF-8: {error}.") from None
    version = content.pop("format", None)
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{file} is from a newer symfrp; upgrade.")
    if version != FORMAT:
        raise InputError(f'{file} should begin with "format = {FORMAT}".')
    return content


def _places(kind: type[JobSpec]) -> dict[str, str]:
    """Return each stored setting's name, by its dotted place in the file."""
    stored = {name: about.table for name, about in kind.options().items() if about.table is not None}
    return {f"{table}.{name}".lstrip("."): name for name, table in stored.items()} | {"outputs.folder": "out"}


def _flattened(content: dict[str, Any], kind: type[JobSpec]) -> dict[str, Any]:
    places, given = _places(kind), dict[str, Any]()
    for key, value in content.items():
        is_table = isinstance(value, dict) and key not in places
        given |= {f"{key}.{name}": each for name, each in value.items()} if is_table else {key: value}
    for place in kind.idle_keys:
        given.pop(place, None)
    if unknown := [place for place in given if place not in places]:
        table, _, key = unknown[0].rpartition(".")
        tables = {place.rpartition(".")[0] for place in places}
        hint = suggestion(key, places.values()) if table in tables else suggestion(table, tables)
        raise InputError(f"{unknown[0]}: there is no such key here.{hint}")
    for name, about in kind.options().items():
        value = given.get(f"{about.table}.{name}".lstrip("."), "")
        if about.may_be_file and not all(
            isinstance(each, str) for each in (value if kind.takes(name, list) else [value])
        ):
            raise InputError(f"{about.table}.{name}: this should be text.")
    return {places[place]: value for place, value in given.items()}


def _explained(error: ValidationError, kind: type[JobSpec]) -> str:
    fault = first_fault(error)
    name, *inner = map(str, fault["loc"])
    place = next(place for place, each in _places(kind).items() if each == name)
    problems = {
        "extra_forbidden": f"there is no such key here.{suggestion(str(fault['loc'][-1]), Model.model_fields)}",
        "missing": "this key is needed.",
    }
    return f"{'.'.join([place, *inner])}: {problems.get(fault['type'], fault['msg'] + '.')}"


def _with_paths(spec: Own, move: Callable[[str], str]) -> Own:
    def moved(value: Any) -> Any:
        if isinstance(value, list):
            return [moved(each) for each in value]
        return move(value) if isinstance(value, str) else value

    names = [name for name, about in spec.options().items() if about.may_be_file]
    return spec.model_copy(update={name: moved(getattr(spec, name)) for name in names})
