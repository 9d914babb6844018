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
"""A chromosome is tuned only if that promises a loss within this factor of the best."""
NO_BARS = np.array([np.inf])
"""In place of `Pool.bars`, to have every chromosome tuned."""


class LossAndSize(base.Fitness):
    """The two objectives, both to be made small."""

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
        """One row a gene."""
        return self.population.symbols[self.row]

    @property
    def constants(self) -> np.ndarray:
        """One beside each symbol."""
        return self.population.constants[self.row]

    @property
    def size(self) -> int:
        """About how many nodes the printed equation will have."""
        return int(self.population.scores[self.row, SIZE])

    @property
    def loss(self) -> float:
        """The search's own, with every penalty."""
        return float(self.population.scores[self.row, LOSS])

    @property
    def cost(self) -> float:
        """What the prior charges it."""
        return float(self.population.scores[self.row, COST])

    @property
    def length(self) -> float:
        """Its description length."""
        return float(self.population.scores[self.row, LENGTH])


def chromosomes(population: Population) -> list[Chromosome]:
    """A scored population as DEAP's individuals."""
    return [Chromosome(population, row, scores) for row, scores in enumerate(population.scores.tolist())]


def pareto_front(individuals: Sequence[Chromosome]) -> list[Chromosome]:
    """Those that no other beats on both loss and size."""
    return tools.sortLogNondominated(individuals, len(individuals), first_front_only=True)


class Pool:
    """One generation's parents, best first, followed by reserves: the best few others of each size."""

    def __init__(self, parents: Population, places: int, max_size: int) -> None:
        self._n_parents = self._count = len(parents.scores)
        self._reserves_a_size = max(places // _PLACES_A_RESERVE, _FEWEST_RESERVES)
        room = empty_population(self._reserves_a_size * min(max_size, _MOST_SIZES), parents.symbols.shape[1:])
        self._members = joined([parents, room])
        self.parents = self._members.take(slice(self._n_parents))

    def admit(self, offspring: Population) -> None:
        """Let scored offspring replace worse members of their own size. Leaves `offspring` scrambled."""
        self._count = replace_worse(self._members, self._n_parents, self._count, self._reserves_a_size, offspring)

    def bars(self) -> np.ndarray:
        """By size, a loss beyond which a chromosome is not worth tuning: well above the best that is no larger."""
        losses, sizes = self._members.scores[: self._count, [LOSS, SIZE]].T
        best = np.full(_MOST_SIZES, np.inf)
        np.minimum.at(best, np.minimum(sizes, _MOST_SIZES - 1).astype(int), losses)
        return np.minimum.accumulate(best) * BAR_OVER_BEST

    def individuals(self) -> list[Chromosome]:
        """The parents and the reserves, for DEAP to select from."""
        return chromosomes(self._members.take(slice(self._count)))

    def take(self, individuals: Sequence[Chromosome]) -> Population:
        """A copy of these members, in this order."""
        return self._members.take([each.row for each in individuals])
