"""Steady-state replacement: a child that beats a chromosome of its own size takes its place at once."""

import numpy as np

from symfrp.gep.kernels.compiling import compiled, inner
from symfrp.gep.kernels.population import LOSS, SIZE, Population

_SAME_LOSS = 1e-4
"""Losses this close, at one size, almost always belong to one equation written two ways."""
_NO_DUPLICATE = -1


@compiled
def replace_worse(pool: Population, n_parents: int, count: int, reserves_a_size: int, offspring: Population) -> int:
    """Swap the better offspring into the first `count` rows of the pool, and return the pool's new count.

    The rows after the parents are reserves: the best few of each size that are not parents.
    """
    for child in range(len(offspring.scores)):
        loss, size = offspring.scores[child, LOSS], offspring.scores[child, SIZE]
        if not loss < np.inf:
            continue
        duplicate, n_reserves = _NO_DUPLICATE, 0
        for row in range(count):
            if pool.scores[row, SIZE] == size:
                n_reserves += row >= n_parents
                if abs(pool.scores[row, LOSS] - loss) < _SAME_LOSS * loss:
                    duplicate = row
        is_distinct = duplicate == _NO_DUPLICATE
        # As in an insertion sort, the chromosome that is displaced continues down the pool in place of the child.
        for row in range(count):
            is_rival = pool.scores[row, SIZE] == size and (is_distinct or row == duplicate)
            if is_rival and offspring.scores[child, LOSS] < pool.scores[row, LOSS]:
                _swap(pool, row, offspring, child)
        if is_distinct and n_reserves < reserves_a_size and count < len(pool.scores):
            _swap(pool, count, offspring, child)
            count += 1
    return count


@inner
def _swap(first: Population, i: int, second: Population, j: int) -> None:
    for gene in range(first.symbols.shape[1]):
        for k in range(first.symbols.shape[2]):
            symbol, constant = first.symbols[i, gene, k], first.constants[i, gene, k]
            first.symbols[i, gene, k] = second.symbols[j, gene, k]
            first.constants[i, gene, k] = second.constants[j, gene, k]
            second.symbols[j, gene, k] = symbol
            second.constants[j, gene, k] = constant
    for k in range(first.scores.shape[1]):
        first.scores[i, k], second.scores[j, k] = second.scores[j, k], first.scores[i, k]
