"""Loading the large kernels in a process. On a first run, the processes of one job compile different kernels."""

import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from symfrp.gep.kernels.breeding import breed, randomise
from symfrp.gep.kernels.population import empty_population
from symfrp.gep.kernels.replacement import replace_worse
from symfrp.gep.kernels.scoring import compile_scoring_parts, score_population
from symfrp.gep.kernels.workspace import Workspace
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.selection import NO_BARS
from symfrp.gep.search.settings import Settings, make_alphabet

_LOADING = threading.Lock()
_KERNELS = (score_population, breed, randomise, replace_worse)
"""The large kernels, with the slowest to compile first."""


def load_kernels(problem: Problem, settings: Settings, work: Workspace) -> None:
    """Compile or load each kernel, by calling it on an empty population.

    A kernel that another process is compiling is left until last, and is then read from the cache.
    If that is `score_population`, which takes far the longest, this process first compiles parts of it for the other.
    """
    with _LOADING:
        if all(kernel.signatures for kernel in _KERNELS):
            return
        rng, alphabet = np.random.default_rng(0), make_alphabet(problem, settings)
        empty, no_genes = (
            empty_population(0, settings.shape(problem)),
            empty_population(0, settings.shape(problem)[1:]),
        )
        arguments = [
            (problem.arrays, work, empty.symbols, empty.constants, 0, NO_BARS, empty.scores),
            (rng, alphabet, empty.symbols, empty.constants, empty.symbols, empty.constants),
            (rng, alphabet, no_genes.symbols, no_genes.constants),
            (empty, 0, 0, 0, empty),
        ]
        for waits in (False, True):
            for kernel, own in zip(_KERNELS, arguments, strict=True):
                if not _load(kernel, own, waits) and kernel is _KERNELS[0] and not _is_cached(kernel):
                    _load(compile_scoring_parts, own[:4], waits=False)


def _load(kernel: Any, arguments: tuple[Any, ...], waits: bool) -> bool:
    """Compile or load a kernel. Return False if another process is doing so, and this one does not wait for it."""
    if not kernel.signatures:
        with suppress(Timeout), _claim(kernel, waits):
            kernel(*arguments)
    return bool(kernel.signatures)


def _is_cached(kernel: Any) -> bool:
    return any(Path(kernel.stats.cache_path).glob(f"*{kernel.py_func.__qualname__}*"))


def _claim(kernel: Any, waits: bool) -> AbstractContextManager[Any]:
    folder = kernel.stats.cache_path
    return FileLock(Path(folder, f"{kernel.__name__}.lock"), blocking=waits) if folder else nullcontext()
