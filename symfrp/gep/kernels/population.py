"""Many chromosomes, held as arrays."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

LOSS, SIZE, COST, LENGTH = range(4)
"""The columns of `Population.scores`.

LOSS ranks a chromosome in evolution: its mean squared residual, raised by a share of its cost. It is infinite for one
that is rejected. SIZE is an estimate of its printed nodes. COST is all that the prior charges it.
LENGTH is its description length: twice the negative log likelihood, plus the cost. The least is the best equation.
"""


class Population(NamedTuple):
    """Many chromosomes, one a row."""

    symbols: np.ndarray
    """(chromosome, gene, position), as is `constants`."""
    constants: np.ndarray
    scores: np.ndarray

    def take(self, rows: slice | list[int] | np.ndarray) -> "Population":
        """Some of the chromosomes. A slice shares their memory, and a list copies them."""
        return Population(*(array[rows] for array in self))


def empty_population(count: int, shape: tuple[int, ...]) -> Population:
    """Room for `count` chromosomes, each of this many genes and positions."""
    return Population(np.zeros((count, *shape), np.int16), np.zeros((count, *shape)), np.zeros((count, LENGTH + 1)))


def joined(populations: Iterable[Population]) -> Population:
    """Copy the chromosomes of several populations into one."""
    return Population(*map(np.concatenate, zip(*populations, strict=True)))
