"""Who breeds. DEAP's NSGA-II ranks the population once a generation; in between, a better child takes an elder's place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from deap import base, tools

from symfrp.gep.compiling import compiled, inner

_SAME_LOSS = 1e-4
"""Losses this close, at one size, almost always belong to one equation written two ways."""
_MOST_SIZES = 200


class Brood(NamedTuple):
    """Many chromosomes, one a row."""

    symbols: np.ndarray
    constants: np.ndarray
    scores: np.ndarray
    """The loss and the size."""

    def take(self, rows: slice | list[int]) -> "Brood":
        return Brood(*(each[rows] for each in self))


def empty_brood(count: int, shape: tuple[int, ...]) -> Brood:
    return Brood(np.zeros((count, *shape), np.int16), np.zeros((count, *shape)), np.zeros((count, 2)))


class LossAndSize(base.Fitness):
    weights = (-1.0, -1.0)


class Chromosome:
    __slots__ = ("brood", "fitness", "row")

    def __init__(self, brood: Brood, row: int, scores: Sequence[float]) -> None:
        self.brood, self.row, self.fitness = brood, row, LossAndSize()
        self.fitness.wvalues = (-scores[0], -scores[1])  # DEAP's setter would take as long as its sort

    @property
    def symbols(self) -> np.ndarray:
        return self.brood.symbols[self.row]

    @property
    def constants(self) -> np.ndarray:
        return self.brood.constants[self.row]

    @property
    def size(self) -> int:
        return int(self.brood.scores[self.row, 1])


def chromosomes(brood: Brood) -> list[Chromosome]:
    return [Chromosome(brood, row, scores) for row, scores in enumerate(brood.scores.tolist())]


def best_for_size(contenders: Sequence[Chromosome]) -> list[Chromosome]:
    return tools.sortLogNondominated(contenders, len(contenders), first_front_only=True)


class Pool:
    """One generation's parents, best first, followed by the best few children of each size that displaced none."""

    def __init__(self, parents: Brood, places: int, max_size: int) -> None:
        self.places, self.n_parents, self.count = places, len(parents.scores), len(parents.scores)
        self.waiting_a_size = max(places // 30, 2)
        room = empty_brood(self.waiting_a_size * min(max_size, _MOST_SIZES), parents.symbols.shape[1:])
        self.members = Brood(*map(np.concatenate, zip(parents, room, strict=True)))
        self.parents = self.members.take(slice(self.n_parents))

    def admit(self, children: Brood) -> None:
        """Leaves `children` scrambled."""
        self.count = _admit(self.members, self.n_parents, self.count, self.waiting_a_size, children)

    def survivors(self) -> Brood:
        ranked = tools.selNSGA2(chromosomes(self.members.take(slice(self.count))), self.places, nd="log")
        return self.members.take([each.row for each in ranked])


@compiled
def _admit(pool: Brood, n_parents: int, count: int, waiting_a_size: int, children: Brood) -> int:
    for child in range(len(children.scores)):
        loss, size = children.scores[child, 0], children.scores[child, 1]
        if not loss < np.inf:
            continue
        twin, waiting = -1, 0
        for row in range(count):
            if pool.scores[row, 1] == size:
                waiting += row >= n_parents
                twin = row if abs(pool.scores[row, 0] - loss) < _SAME_LOSS * loss else twin
        # The child sinks into its size's order, and whoever it pushes out goes on down in its stead.
        for row in range(count):
            is_rival = pool.scores[row, 1] == size and (twin < 0 or row == twin)
            if is_rival and children.scores[child, 0] < pool.scores[row, 0]:
                _swap(pool, row, children, child)
        if twin < 0 and waiting < waiting_a_size and count < len(pool.scores):
            _swap(pool, count, children, child)
            count += 1
    return count


@inner
def _swap(first: Brood, i: int, second: Brood, j: int) -> None:
    for gene in range(first.symbols.shape[1]):
        for k in range(first.symbols.shape[2]):
            first.symbols[i, gene, k], second.symbols[j, gene, k] = (
                second.symbols[j, gene, k],
                first.symbols[i, gene, k],
            )
            held = first.constants[i, gene, k]
            first.constants[i, gene, k], second.constants[j, gene, k] = second.constants[j, gene, k], held
    for k in range(2):
        first.scores[i, k], second.scores[j, k] = second.scores[j, k], first.scores[i, k]
