"""The projects in one folder, and its bin. No slow module is imported here, so that the projects are listed at once."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from symfrp.errors import InputError

STATE_FILE, LOCK_FILE = "symfrp-project.json", ".symfrp-project-lock"
FORMAT_1_FILE = "symfrp-project.toml"
BIN = "symfrp-bin"
_SIGNS = (STATE_FILE, FORMAT_1_FILE, "study.toml", "study-*.toml", ".symfrp-manifest.json")
_NOT_COPIED = (LOCK_FILE, ".symfrp-lock", ".unfinished")
_UNFIT = re.compile(r'[<>:"/\\|?*%#\x00-\x1f]+')
_RESERVED = re.compile(rf"(?i)(con|prn|aux|nul|com\d|lpt\d|{BIN})(\..*)?")
_LONGEST_NAME = 60


class Entry(NamedTuple):
    """One project."""

    name: str
    """The name of the project's folder."""
    title: str
    changed: float
    """The time of the last change, in seconds since the epoch."""


class Workspace(NamedTuple):
    """A folder of projects. A project is a folder directly inside `root` that holds symfrp's settings or results."""

    root: Path

    @property
    def bin(self) -> "Workspace":
        """The workspace that holds the removed projects."""
        return Workspace(self.root / BIN)

    def entries(self) -> list[Entry]:
        """List the projects, the latest first."""
        signs = {folder: list(_signs_in(folder)) for folder in self._folders()}
        found = [
            Entry(folder.name, title_of(folder), max(each.stat().st_mtime for each in own))
            for folder, own in signs.items()
            if own
        ]
        return sorted(found, key=lambda each: -each.changed)

    def folder(self, name: str) -> Path:
        """Find a project. The name is looked up, never joined to a path, so it cannot lead anywhere else."""
        for folder in self._folders():
            if folder.name == name and any(_signs_in(folder)):
                return folder
        raise InputError(f'There is no project "{name}" in {self.root}.')

    def new_folder(self, wanted: str) -> Path:
        """Make a folder with that name, or with the first similar name that is free."""
        folder = self._free_folder(wanted, self.bin)  # an open tab of a removed project must not reach the new one
        folder.mkdir()
        return folder

    def copy(self, name: str) -> Path:
        """Copy a project. The copy appears only when it is complete."""
        source, draft = self.folder(name), self.new_folder(f"{name}-draft")
        shutil.copytree(source, draft / name, symlinks=True, ignore=shutil.ignore_patterns(*_NOT_COPIED))
        folder = (draft / name).rename(self._free_folder(f"{name[: _LONGEST_NAME - 5]}-copy", self.bin))
        draft.rmdir()
        return folder

    def move(self, name: str, other: "Workspace") -> Path:
        """Move a project to the bin, or back from it."""
        source = self.folder(name)
        other.root.mkdir(exist_ok=True)
        return source.rename(other._free_folder(name))

    def _folders(self) -> list[Path]:
        return (
            list(self.root.iterdir())
            if self.root.is_dir() and not (self.root.name == BIN and self.root.is_symlink())
            else []
        )

    def _free_folder(self, wanted: str, *others: "Workspace") -> Path:
        name = safe_file_name(wanted)
        taken = {folder.name.casefold() for workspace in (self, *others) for folder in workspace._folders()}
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        return self.root / next(each for each in names if each.casefold() not in taken)


def title_of(folder: Path) -> str:
    """Return the name that the user gave a project, or else its folder's."""
    with suppress(OSError, ValueError, AttributeError):
        return str(json.loads((folder / STATE_FILE).read_bytes()).get("title") or folder.name)
    return folder.name


def safe_file_name(wanted: str) -> str:
    """Turn users' text into a name that every system can give to a file."""
    name = _UNFIT.sub("-", wanted)[:_LONGEST_NAME].strip(" .-") or "tests"
    return f"my-{name}" if _RESERVED.fullmatch(name) else name


def _signs_in(folder: Path) -> Iterator[Path]:
    """Yield the files that mark a folder as a project.

    A linked folder is skipped, since it could be outside the root.
    """
    if folder.is_dir() and not folder.is_symlink():
        for pattern in _SIGNS:
            yield from (each for each in folder.glob(pattern) if each.is_file())
