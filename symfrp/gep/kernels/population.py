"""Many chromosomes, held as arrays."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

LOSS, SIZE, COST, LENGTH = range(4)
"""The columns of `Population.scores`.

LOSS ranks a chromosome in evolution: it is the mean squared residual, raised by a share of the cost. It is infinite for
a rejected chromosome. SIZE is an estimate of the printed nodes. COST is the total prior cost. LENGTH is the description
length: twice the negative log likelihood, plus the cost. The best equation has the least LENGTH.
"""


class Population(NamedTuple):
    """Many chromosomes, one per row."""

    symbols: np.ndarray
    """The symbols, with the shape (chromosome, gene, position). `constants` has the same shape."""
    constants: np.ndarray
    scores: np.ndarray

    def take(self, rows: slice | list[int] | np.ndarray) -> "Population":
        """Return some of the chromosomes. A slice shares their memory, and a list copies them."""
        return Population(*(array[rows] for array in self))


def empty_population(count: int, shape: tuple[int, ...]) -> Population:
    """Allocate `count` chromosomes. `shape` gives the number of genes and of positions in each."""
    return Population(np.zeros((count, *shape), np.int16), np.zeros((count, *shape)), np.zeros((count, LENGTH + 1)))


def joined(populations: Iterable[Population]) -> Population:
    """Copy the chromosomes of several populations into one."""
    return Population(*map(np.concatenate, zip(*populations, strict=True)))
