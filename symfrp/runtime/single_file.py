"""One output file, and whether it may be written."""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from symfrp.errors import InputError, setting
from symfrp.files import PathLike


def claim_file(path: PathLike, force: bool, sources: Iterable[PathLike | None] = ()) -> Path:
    """Return the path of an output file, after checking that it is new or, with `force`, may be replaced."""
    file = Path(path)
    require_writable_place(file.parent)
    if file.is_dir() or is_among(file, sources):
        raise InputError(f"{file} is not a result and would be overwritten. Choose another {setting('out')}.")
    if file.exists() and not force:
        raise InputError(
            f"{file} already exists. Choose another {setting('out')}, or add {setting('force', True)} to replace it."
        )
    require_unlocked(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def require_writable_place(folder: Path) -> None:
    """Check that the folder can be written to, or can be created."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so results cannot go in {folder}. Choose another {setting('out')}.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is not writable. Choose another {setting('out')}.")


def require_unlocked(file: Path) -> None:
    """Check that an existing file can be written. On Windows, a file open in Excel can be neither written nor moved."""
    try:
        if file.exists():
            file.open("r+b").close()
    except OSError:
        raise InputError(f"{file} is locked or read-only. Close it in any other program, and run again.") from None


def is_among(file: Path, others: Iterable[PathLike | None]) -> bool:
    """Return whether one of `others` is the same file, under any name."""
    return file.exists() and any(other and Path(other).is_file() and file.samefile(other) for other in others)


def unused_path(path: Path) -> Path:
    """Return the path itself if it is unused, and otherwise the first unused one of `name-2`, `name-3` ..."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in numbered if not each.exists()) if path.exists() else path
