"""A paused search, and its file."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from symfrp.files import write_atomically
from symfrp.gep.search import Run
from symfrp.gep.selection import Brood

_ARRAYS = ("symbols", "constants", "scores", "seen_keys", "history")


class Pause(NamedTuple):
    key: str
    """A hash of all that the search's path depends on, so that a changed search never takes up an old one."""
    runs: list[Run]
    seconds: float

    @property
    def spent(self) -> int:
        """The evaluations of the run that is furthest on."""
        return max(run.spent for run in self.runs)


def save_pause(folder: Path, pause: Pause) -> None:
    arrays: dict[str, Any] = {
        f"{name} {i}": array
        for i, run in enumerate(pause.runs)
        for name, array in zip(_ARRAYS, (*run.population, run.seen_keys, run.history), strict=True)
    }
    header = json.dumps({"seconds": pause.seconds, "generators": [run.generator for run in pause.runs]})
    np.savez(content := io.BytesIO(), header=header, **arrays)
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(_file(folder, pause.key), content.getvalue())


def load_pause(folder: Path, key: str) -> Pause | None:
    """None if there is no file, or a damaged one: the search then starts again, and comes to the same end."""
    try:
        with _file(folder, key).open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            header, runs = json.loads(str(stored["header"])), []
            for i, generator in enumerate(header["generators"]):
                *population, seen_keys, history = (stored[f"{name} {i}"] for name in _ARRAYS)
                runs.append(Run(generator, Brood(*population), seen_keys, history))
            return Pause(key, runs, header["seconds"])
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
        return None


def _file(folder: Path, key: str) -> Path:
    return folder / f"search-{key}.npz"
