"""A paused search, and its file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from symfrp.fitting.saved_work import load_work, save_work
from symfrp.gep.kernels.population import Population
from symfrp.gep.search.evolution import Run

_ARRAYS = ("symbols", "constants", "scores", "seen_keys", "history")


class Checkpoint(NamedTuple):
    """Every run of a search at the end of a generation, and the seconds that they have used."""

    key: str
    """A hash of everything that the search depends on, so that a changed search never resumes an old one."""
    runs: list[Run]
    seconds: float

    @property
    def evaluations(self) -> int:
        """The number of evaluations in the most advanced run."""
        return max(run.evaluations for run in self.runs)


def save_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    """Write the search to its own file in the folder, replacing any earlier state of it."""
    arrays = {
        f"{name} {i}": array
        for i, run in enumerate(checkpoint.runs)
        for name, array in zip(_ARRAYS, (*run.population, run.seen_keys, run.history), strict=True)
    }
    header = json.dumps({"seconds": checkpoint.seconds, "generators": [run.generator for run in checkpoint.runs]})
    save_work(_file(folder, checkpoint.key), {"header": header, **arrays})


def load_checkpoint(folder: Path, key: str) -> Checkpoint | None:
    """Load the search with this key. Return None if its file is missing or damaged."""

    def rebuild(stored: Mapping[str, np.ndarray]) -> Checkpoint:
        header = json.loads(str(stored["header"]))
        runs = []
        for i, generator in enumerate(header["generators"]):
            *population, seen_keys, history = (stored[f"{name} {i}"] for name in _ARRAYS)
            runs.append(Run(generator, Population(*population), seen_keys, history))
        return Checkpoint(key, runs, header["seconds"])

    return load_work(_file(folder, key), rebuild)


def _file(folder: Path, key: str) -> Path:
    return folder / f"search-{key}.npz"
