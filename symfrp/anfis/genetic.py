"""A genetic algorithm on DEAP, over real numbers or over a string of bits."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from deap import base, tools

from symfrp.anfis.population import SHARED_OPTIONS, Box, PopulationOptimiser
from symfrp.errors import InputError
from symfrp.random_state import seeded_global_generators

_BITS = 12
_PLACE_VALUES = 2 ** np.arange(_BITS)
_ELITE = 2
_TOURNAMENT_SIZE = 3
_SWAP_CHANCE = 0.5
_BLEND_REACH = 0.5
"""How far beyond its parents a blended child may lie, as a share of their distance."""


class _Fitness(base.Fitness):
    weights = (1.0,)  # the roulette wheel needs a positive fitness that rises with quality


class _Individual(list[Any]):
    def __init__(self, genes: Any) -> None:
        super().__init__(genes)
        self.fitness = _Fitness()


@dataclass(frozen=True)
class Genetic(PopulationOptimiser):
    """A generational genetic algorithm that always keeps its best two individuals."""

    selection: str = "tournament"
    crossover: str = "blend"
    crossover_rate: float = 0.7
    mutation: str = "gaussian"
    """The kind of mutation. "bits" encodes each parameter in 12 bits and flips them."""
    mutation_rate: float = 0.1
    """The probability that a number, or a bit, is mutated."""

    default_iterations: ClassVar[int] = 60
    allowed: ClassVar[dict[str, tuple[Any, ...]]] = {
        **SHARED_OPTIONS,
        "selection": ("tournament", "roulette"),
        "crossover": ("blend", "uniform"),
        "crossover_rate": (0, 1),
        "mutation": ("gaussian", "bits"),
        "mutation_rate": (0, 1),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mutation == "bits" and self.crossover == "blend":
            raise InputError('Bits cannot be blended: mutation="bits" needs crossover="uniform".')

    def explore(self, box: Box, rng: np.random.Generator) -> Iterator[None]:
        """Score one generation after another, and yield after each."""
        toolbox = self._toolbox(box.step)
        population = [_Individual(genes) for genes in self._encode(box.first_points(int(self.population_size), rng))]
        while True:
            costs = box.score(self._decode(np.array(population)))
            yield
            ranks = np.argsort(np.argsort(-costs, kind="stable"))
            for individual, rank in zip(population, ranks.tolist(), strict=True):
                individual.fitness.values = (rank + 1.0,)
            with seeded_global_generators(rng):
                population = self._next_generation(toolbox, population)

    def _toolbox(self, step: float) -> base.Toolbox:
        toolbox = base.Toolbox()
        if self.selection == "roulette":
            toolbox.register("select", tools.selRoulette)
        else:
            toolbox.register("select", tools.selTournament, tournsize=_TOURNAMENT_SIZE)
        if self.crossover == "uniform":
            toolbox.register("mate", tools.cxUniform, indpb=_SWAP_CHANCE)
        else:
            toolbox.register("mate", tools.cxBlend, alpha=_BLEND_REACH)
        if self.mutation == "bits":
            toolbox.register("mutate", tools.mutFlipBit, indpb=self.mutation_rate)
        else:
            toolbox.register("mutate", tools.mutGaussian, mu=0.0, sigma=step, indpb=self.mutation_rate)
        return toolbox

    def _next_generation(self, toolbox: base.Toolbox, population: list[_Individual]) -> list[_Individual]:
        offspring = [_Individual(parent) for parent in toolbox.select(population, len(population) - _ELITE)]
        for first, second in zip(offspring[::2], offspring[1::2], strict=False):
            if random.random() < self.crossover_rate:
                toolbox.mate(first, second)
        for child in offspring:
            toolbox.mutate(child)
        return [*tools.selBest(population, _ELITE), *offspring]

    def _encode(self, points: np.ndarray) -> list[list[Any]]:
        if self.mutation != "bits":
            return points.tolist()
        whole = np.round(points * _PLACE_VALUES.sum()).astype(int)
        return (whole[..., None] // _PLACE_VALUES % 2).reshape(len(points), -1).tolist()

    def _decode(self, genes: np.ndarray) -> np.ndarray:
        if self.mutation != "bits":
            return np.clip(genes, 0, 1)
        return genes.reshape(len(genes), -1, _BITS) @ _PLACE_VALUES / _PLACE_VALUES.sum()
