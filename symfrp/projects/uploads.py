"""Files that a user drops in. Each is read in a temporary folder before a project gets its own copy."""

import tempfile
from functools import cache
from pathlib import Path

from symfrp.data.grids import MOST_BYTES
from symfrp.data.workbooks import SUFFIXES
from symfrp.errors import InputError, listed
from symfrp.files import write_atomically
from symfrp.projects.workspace import safe_file_name
from symfrp.runtime import unused_path

TABLE_SUFFIXES = (*SUFFIXES, ".csv", ".tsv", ".txt")
_FOLDER = "tests"


def hold_table(file_name: str, content: bytes) -> Path:
    """Save a dropped table until the app ends, and return its path."""
    given = Path(file_name)
    if given.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"{file_name} is not a table. Give a file that ends in {listed(TABLE_SUFFIXES)}.")
    if len(content) > MOST_BYTES:
        raise InputError(f"{file_name} is larger than {MOST_BYTES // 10**6} MB, the limit for a table.")
    file = Path(tempfile.mkdtemp(dir=_holding_folder().name), f"{safe_file_name(given.stem)}{given.suffix.lower()}")
    file.write_bytes(content)
    return file


def without_folder(error: InputError, file: Path) -> str:
    """Return an error's message with the file by its name alone. The user has never seen the temporary folder."""
    return str(error).replace(str(file), file.name)


def keep_table(folder: Path, held: Path) -> str:
    """Copy a table into a project, and return its path from the project's folder. No earlier copy is replaced."""
    file = unused_path(folder / _FOLDER / held.name)
    file.parent.mkdir(exist_ok=True)
    write_atomically(file, held.read_bytes())
    return file.relative_to(folder).as_posix()


@cache
def _holding_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="symfrp-")
