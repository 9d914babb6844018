"""The projects in one folder. Nothing heavy is imported here, so that they are listed at once."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from symfrp.errors import InputError

SETTINGS_FILE = "symfrp-project.toml"
_SIGNS = (SETTINGS_FILE, "study.toml", "study-*.toml", ".symfrp-manifest.json")
_UNFIT = re.compile(r'[<>:"/\\|?*%#\x00-\x1f]+')
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_LONGEST_NAME = 60


class Entry(NamedTuple):
    """One project."""

    name: str
    changed: float
    """In seconds since the epoch."""


class Shelf(NamedTuple):
    """A project is a folder directly inside the root, which holds settings or results of symfrp's."""

    root: Path

    def entries(self) -> list[Entry]:
        """The latest first."""
        signs = {folder.name: list(_signs_in(folder)) for folder in self.root.iterdir()}
        found = [Entry(name, max(each.stat().st_mtime for each in own)) for name, own in signs.items() if own]
        return sorted(found, key=lambda each: -each.changed)

    def folder(self, name: str) -> Path:
        """The name is looked up, never joined to a path, so it cannot lead anywhere else."""
        for folder in self.root.iterdir():
            if folder.name == name and any(_signs_in(folder)):
                return folder
        raise InputError(f'There is no project "{name}" in {self.root}.')

    def new_folder(self, wanted: str) -> Path:
        """Made under that name, or the first like it that is free."""
        name = fit_name(wanted)
        folders = (self.root / (name if number == 1 else f"{name}-{number}") for number in count(1))
        folder = next(each for each in folders if not each.exists() and not each.is_symlink())
        folder.mkdir()
        return folder


def fit_name(wanted: str) -> str:
    """Users' text as a name that every system can give to a file."""
    name = _UNFIT.sub("-", wanted)[:_LONGEST_NAME].strip(" .-") or "tests"
    return f"my-{name}" if _RESERVED.fullmatch(name) else name


def _signs_in(folder: Path) -> Iterator[Path]:
    """A link could lead out of the root."""
    if folder.is_dir() and not folder.is_symlink():
        for pattern in _SIGNS:
            yield from (each for each in folder.glob(pattern) if each.is_file())
