"""The user's own genetic operators, from a DEAP Toolbox. They receive chromosomes as lists, and run in Python."""

import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from deap import base

from symfrp.algebra.printers import as_text
from symfrp.errors import InputError, quoted
from symfrp.gep.kernels.karva import CONSTANT, FIRST_INPUT, FUNCTIONS
from symfrp.gep.kernels.population import Population
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.selection import Chromosome

OPERATORS = ("mate", "mutate", "select")
_GLOBAL_RANDOM = threading.Lock()


class Symbol(NamedTuple):
    """One position of a gene, in Karva notation."""

    name: str
    """A function such as "min", an input's symbol, the formula of a derived quantity, or "constant"."""
    constant: float = 1.0
    """The value of a constant, the exponent of "pow", or the factor on a quantity. Quantities are scaled to about 1."""


def registered(toolbox: base.Toolbox | None) -> list[str]:
    """List the operators that the toolbox registers. Raise an InputError if it registers none."""
    found = [name for name in OPERATORS if hasattr(toolbox, name)]
    if toolbox is not None and not found:
        raise InputError(f"toolbox must register at least one of {quoted(OPERATORS)}.")
    return found


class OwnOperators:
    """The user's operators, as they are applied within one run."""

    def __init__(self, toolbox: base.Toolbox, problem: Problem, head_length: int, rng: np.random.Generator) -> None:
        self._toolbox, self._head, self._rng = toolbox, head_length, rng
        self._shared = slice(problem.arrays.layout.first_shared, None)
        vocabulary = problem.vocabulary
        self._names = dict(enumerate(FUNCTIONS)) | {CONSTANT: "constant"}
        leaves = {-1 - place: each.symbol for place, each in enumerate(vocabulary.categories)}
        leaves |= {
            FIRST_INPUT + place: as_text(each.formula) for place, each in enumerate(vocabulary.terminals.values())
        }
        # An input may have a function's name.
        self._names |= {
            code: f"input {name}" if name in self._names.values() else name for code, name in leaves.items()
        }
        self._codes = {name: code for code, name in self._names.items()}

    def vary(self, offspring: Population) -> None:
        """Mate each pair of these chromosomes, and then mutate each, in place. The mechanisms are left as they are."""
        rows = zip(
            offspring.symbols[:, self._shared].tolist(), offspring.constants[:, self._shared].tolist(), strict=True
        )
        children = [[self._as_gene(*gene) for gene in zip(*row, strict=True)] for row in rows]
        with self._seeded():
            for second in range(1, len(children), 2) if hasattr(self._toolbox, "mate") else ():
                children[second - 1 : second + 1] = self._toolbox.mate(children[second - 1], children[second])
            if hasattr(self._toolbox, "mutate"):
                children = [self._toolbox.mutate(each)[0] for each in children]
        for child, symbols, constants in zip(children, offspring.symbols, offspring.constants, strict=True):
            symbols[self._shared], constants[self._shared] = self._as_arrays(child, symbols[self._shared].shape)

    def select(self, individuals: Sequence[Chromosome], count: int) -> list[Chromosome]:
        """Choose the survivors of a generation, the best first."""
        with self._seeded():
            chosen = list(self._toolbox.select(individuals, min(count, len(individuals))))
        if individuals and not (chosen and all(isinstance(each, Chromosome) for each in chosen)):
            raise InputError("The toolbox's select must return some of the individuals that it is given.")
        return chosen

    def _as_gene(self, symbols: list[int], constants: list[float]) -> list[Symbol]:
        return [Symbol(self._names[code], constant) for code, constant in zip(symbols, constants, strict=True)]

    def _as_arrays(self, child: Any, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Convert a child to arrays, and check every gene, since the kernels do not check their input."""
        try:
            symbols = np.array([[self._codes[name] for name, _ in gene] for gene in child])
            constants = np.array([[constant for _, constant in gene] for gene in child], dtype=float)
        except (KeyError, TypeError, ValueError):
            symbols = constants = np.zeros(0)
        if (
            symbols.shape != shape
            or not np.isfinite(constants).all()
            or np.isin(symbols[:, self._head :], range(CONSTANT)).any()
        ):
            raise InputError(
                f"An operator of the toolbox must return {shape[0]} genes of {shape[1]} symbols, each with a finite constant. "
                f"Only the first {self._head} of a gene may be functions. The names are {quoted(self._codes, 40)}."
            )
        return symbols, constants

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        """Seed Python's global generator from the run, and restore it afterwards. DEAP's operators draw from it."""
        with _GLOBAL_RANDOM:
            state = random.getstate()
            random.seed(int(self._rng.integers(2**63)))
            try:
                yield
            finally:
                random.setstate(state)
