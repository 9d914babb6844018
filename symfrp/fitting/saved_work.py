"""Files of named arrays, for work that can be done again if its file is lost."""

import io
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from symfrp.files import write_atomically

Work = TypeVar("Work")


def save_work(file: Path, arrays: Mapping[str, Any]) -> None:
    """Write the arrays atomically, creating the folder if necessary."""
    np.savez(content := io.BytesIO(), **arrays)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, content.getvalue())


def load_work(file: Path, rebuild: Callable[[Mapping[str, np.ndarray]], Work]) -> Work | None:
    """Load saved work with `rebuild`; return None if the file is missing or damaged."""
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            return rebuild(stored)
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
        return None
