"""Chromosomes as DEAP's individuals, and the pool from which it selects a generation's survivors."""

from collections.abc import Sequence

import numpy as np
from deap import base, tools

from symfrp.gep.kernels.population import COST, LENGTH, LOSS, SIZE, Population, empty_population, joined
from symfrp.gep.kernels.replacement import replace_worse

_MOST_SIZES = 200
_PLACES_A_RESERVE = 30
_FEWEST_RESERVES = 2
BAR_OVER_BEST = 1.1
"""A chromosome is tuned only if its predicted loss after tuning is within this factor of the best."""
NO_BARS = np.array([np.inf])
"""A replacement for `Pool.bars` with which every chromosome is tuned."""


class LossAndSize(base.Fitness):
    """The two objectives, both of which are minimised."""

    weights = (-1.0, -1.0)


class Chromosome:
    """One row of a population, with the fitness that DEAP sorts by."""

    __slots__ = ("fitness", "population", "row")

    def __init__(self, population: Population, row: int, scores: Sequence[float]) -> None:
        self.population = population
        self.row = row
        self.fitness = LossAndSize()
        self.fitness.wvalues = (-scores[LOSS], -scores[SIZE])  # DEAP's setter would take as long as its sort

    @property
    def symbols(self) -> np.ndarray:
        """The symbols, with one row per gene."""
        return self.population.symbols[self.row]

    @property
    def constants(self) -> np.ndarray:
        """The constants, one for each symbol."""
        return self.population.constants[self.row]

    @property
    def size(self) -> int:
        """The estimated number of nodes in the printed equation."""
        return int(self.population.scores[self.row, SIZE])

    @property
    def loss(self) -> float:
        """The loss that the search uses, including every penalty."""
        return float(self.population.scores[self.row, LOSS])

    @property
    def cost(self) -> float:
        """The prior cost."""
        return float(self.population.scores[self.row, COST])

    @property
    def length(self) -> float:
        """The description length."""
        return float(self.population.scores[self.row, LENGTH])


def chromosomes(population: Population) -> list[Chromosome]:
    """Return a scored population as DEAP's individuals."""
    return [Chromosome(population, row, scores) for row, scores in enumerate(population.scores.tolist())]


def pareto_front(individuals: Sequence[Chromosome]) -> list[Chromosome]:
    """Return the individuals that no other individual beats on both loss and size."""
    return tools.sortLogNondominated(individuals, len(individuals), first_front_only=True)


class Pool:
    """One generation's parents, best first, followed by reserves: the best few others of each size."""

    def __init__(self, parents: Population, places: int, max_size: int) -> None:
        self._n_parents = self._count = len(parents.scores)
        self._reserves_a_size = max(places // _PLACES_A_RESERVE, _FEWEST_RESERVES)
        reserves = empty_population(self._reserves_a_size * min(max_size, _MOST_SIZES), parents.symbols.shape[1:])
        self._members = joined([parents, reserves])
        self.parents = self._members.take(slice(self._n_parents))

    def admit(self, offspring: Population) -> None:
        """Replace members by better scored offspring of the same size. The contents of `offspring` are overwritten."""
        self._count = replace_worse(self._members, self._n_parents, self._count, self._reserves_a_size, offspring)

    def bars(self) -> np.ndarray:
        """Return, by size, the loss above which a chromosome is not tuned: well above the best that is no larger."""
        losses, sizes = self._members.scores[: self._count, [LOSS, SIZE]].T
        best = np.full(_MOST_SIZES, np.inf)
        np.minimum.at(best, np.minimum(sizes, _MOST_SIZES - 1).astype(int), losses)
        return np.minimum.accumulate(best) * BAR_OVER_BEST

    def individuals(self) -> list[Chromosome]:
        """Return the parents and the reserves, for DEAP to select from."""
        return chromosomes(self._members.take(slice(self._count)))

    def take(self, individuals: Sequence[Chromosome]) -> Population:
        """Return a copy of these members, in this order."""
        return self._members.take([each.row for each in individuals])
