"""Many chromosomes, held as arrays."""

from typing import NamedTuple

import numpy as np

LOSS, SIZE, COST = range(3)
"""The columns of `Population.scores`."""


class Population(NamedTuple):
    """Many chromosomes, one a row."""

    symbols: np.ndarray
    """(chromosome, gene, position), as is `constants`."""
    constants: np.ndarray
    scores: np.ndarray
    """The loss, which is infinite for a rejected chromosome, the estimated size, and the cost of its shape."""

    def take(self, rows: slice | list[int]) -> "Population":
        """Some of the chromosomes. A slice shares their memory, and a list copies them."""
        return Population(*(array[rows] for array in self))


def empty_population(count: int, shape: tuple[int, ...]) -> Population:
    """Room for `count` chromosomes, each of this many genes and positions."""
    return Population(np.zeros((count, *shape), np.int16), np.zeros((count, *shape)), np.zeros((count, 3)))
