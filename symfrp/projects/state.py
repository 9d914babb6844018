"""All that a project stores besides its files, and the file that holds it."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from symfrp.errors import InputError
from symfrp.files import write_atomically
from symfrp.projects.cleaning.history import History
from symfrp.projects.cleaning.naming import ColumnId
from symfrp.projects.record import Record
from symfrp.projects.workspace import STATE_FILE

FORMAT = 2

Typed = dict[str, Any]
"""A job's settings as typed in their fields, valid or not, with each column by its identity."""


class Front(Record):
    """All the equations of one derivation. Their files are the project's own copies, which no job replaces."""

    name: str
    automatic: str
    """The file of the equation that symfrp chose."""
    files: tuple[str, ...]
    """The files of all the equations, by their paths from the project's folder."""
    digest: str
    """The hash of the file of the equation that symfrp chose."""
    tests: str = ""
    """The fingerprint of the tests that it was derived from."""
    columns: dict[str, ColumnId] = {}
    """The column of each symbol of the equations."""
    typed: Typed = {}
    """The settings that it was derived with."""
    rules: str = ""
    """The rules of a full ANFIS, in words."""


class KeptEquation(Record):
    """An equation that a project holds."""

    id: int
    name: str
    file: str
    front: int | None = None
    """The index in `State.fronts` of the derivation that the equation comes from. None for a clause or a file."""
    is_deleted: bool = False
    """Whether the equation is deleted. A deleted equation can still be restored."""


class TakenResult(Record):
    """A run whose equations the project has copied."""

    run: str
    digest: str
    """The hash of the run's equation file."""


class Unread(Record):
    """Settings by name, from an older project or from study files. They become steps once the table can be read."""

    tests: dict[str, Any]
    jobs: dict[str, dict[str, Any]] = {}
    digest: str | None = None
    """The hash of the file that the settings' row numbers refer to, if that is known."""


class State(Record):
    """The content of a project's file."""

    format: Literal[2] = 2
    title: str = ""
    """The project's name. Empty for a project that uses its folder's name."""
    cleaning: History = History()
    settings: dict[str, Typed] = {}
    """The typed settings, by job."""
    replaced_settings: dict[str, Typed] = {}
    """The settings that each job had before it went back to its result's settings."""
    fronts: tuple[Front, ...] = ()
    equations: tuple[KeptEquation, ...] = ()
    chosen: int | None = None
    is_users_choice: bool = False
    """Whether the user chose the equation. Until then, each new derivation's equation becomes the chosen one."""
    drafts: dict[str, str] = {}
    """Edits that are typed but not yet scored, by the file of the equation that they change."""
    export: dict[str, str] = {}
    """The form and the units in which the equation is downloaded."""
    taken_results: dict[str, TakenResult] = {}
    """The latest run of each job whose equations the project has copied."""
    unread: Unread | None = None


def read_state(folder: Path) -> State | None:
    """Read a project's file. None if it has none yet."""
    file = folder / STATE_FILE
    return _parsed(file, file.read_bytes()) if file.is_file() else None


def write_state(folder: Path, state: State) -> None:
    """Write a project's file, whole or not at all."""
    write_atomically(folder / STATE_FILE, state.model_dump_json(indent=1))


@lru_cache(8)
def _parsed(file: Path, content: bytes) -> State:
    try:
        stored = json.loads(content)
        if stored["format"] > FORMAT:
            raise InputError(f"{file} is from a newer symfrp; upgrade.")
        return State.model_validate(stored)
    except (json.JSONDecodeError, UnicodeDecodeError, ValidationError, KeyError, TypeError):
        raise InputError(
            f"{file} is damaged. Put back a copy of it; or rename it, to start again from the results' own settings."
        ) from None


def inside(folder: Path, file: str) -> Path:
    """Return the path of a file of the project.

    A folder may come from anyone, so no name or link may lead out of it.
    """
    path = folder / file
    if not path.resolve().is_relative_to(folder.resolve()) or not path.is_file():
        raise FileNotFoundError(2, "There is no such file in the project", file)
    return path
