"""A paused search, and its file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from symfrp.fitting.saved_work import load_work, save_work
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
    arrays = {
        f"{name} {i}": array
        for i, run in enumerate(pause.runs)
        for name, array in zip(_ARRAYS, (*run.population, run.seen_keys, run.history), strict=True)
    }
    header = json.dumps({"seconds": pause.seconds, "generators": [run.generator for run in pause.runs]})
    save_work(_file(folder, pause.key), {"header": header, **arrays})


def load_pause(folder: Path, key: str) -> Pause | None:
    def rebuild(stored: Mapping[str, np.ndarray]) -> Pause:
        header, runs = json.loads(str(stored["header"])), []
        for i, generator in enumerate(header["generators"]):
            *population, seen_keys, history = (stored[f"{name} {i}"] for name in _ARRAYS)
            runs.append(Run(generator, Brood(*population), seen_keys, history))
        return Pause(key, runs, header["seconds"])

    return load_work(_file(folder, key), rebuild)


def _file(folder: Path, key: str) -> Path:
    return folder / f"search-{key}.npz"
