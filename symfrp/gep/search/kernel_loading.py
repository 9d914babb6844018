"""A process's first call of each large kernel. On a first run, the processes of one job compile different ones."""

import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from symfrp.gep.kernels.breeding import breed, randomise
from symfrp.gep.kernels.population import empty_population
from symfrp.gep.kernels.replacement import replace_worse
from symfrp.gep.kernels.scoring import score_population
from symfrp.gep.kernels.workspace import Workspace
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.selection import NO_BARS
from symfrp.gep.search.settings import Settings, make_alphabet

_LOADING = threading.Lock()
_KERNELS = (score_population, breed, randomise, replace_worse)
"""The slowest to compile first."""


def load_kernels(problem: Problem, settings: Settings, work: Workspace) -> None:
    """Each is called on nothing. One that another process is compiling is left to last, and then read from the cache."""
    with _LOADING:
        if all(kernel.signatures for kernel in _KERNELS):
            return
        rng, alphabet = np.random.default_rng(0), make_alphabet(problem, settings)
        nobody, no_genes = (
            empty_population(0, settings.shape(problem)),
            empty_population(0, settings.shape(problem)[1:]),
        )
        arguments = [
            (problem.arrays, work, nobody.symbols, nobody.constants, 0, NO_BARS, nobody.scores),
            (rng, alphabet, nobody.symbols, nobody.constants, nobody.symbols, nobody.constants),
            (rng, alphabet, no_genes.symbols, no_genes.constants),
            (nobody, 0, 0, 0, nobody),
        ]
        for waits in (False, True):
            for kernel, own in zip(_KERNELS, arguments, strict=True):
                if not kernel.signatures:
                    with suppress(Timeout), _claim(kernel, waits):
                        kernel(*own)


def _claim(kernel: Any, waits: bool) -> AbstractContextManager[Any]:
    folder = kernel.stats.cache_path
    return FileLock(Path(folder, f"{kernel.__name__}.lock"), blocking=waits) if folder else nullcontext()
