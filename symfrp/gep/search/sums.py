"""Promising sums of mechanisms, for the descent to start from.

A sum has to be nearly right before it beats one mechanism with many modifiers, so a search by small changes misses it.
"""

from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.karva import FIRST_INPUT
from symfrp.gep.kernels.layout import ADDED, LEAST, MOST_MECHANISMS
from symfrp.gep.search.problem import Problem
from symfrp.units.dimensions import LENGTH

MOST_PRODUCTS = 48
_KEPT = 6
"""The number of sums that are kept for each number of mechanisms."""
_SIZES = (0.15, 0.5, 1.5)
"""The coefficients that are tried for a new mechanism. The first mechanism's coefficient is 1."""
_SIZES_FOR_LEAST = (0.7, 1.0, 1.4)
_MOST_PROPORTIONS = 2
_FLOOR = 1e-9


class Sum(NamedTuple):
    """Products that are added, or of which the least governs. Each is given by its index in the vocabulary."""

    products: tuple[int, ...]
    coefficients: tuple[float, ...]
    join: int = ADDED
    proportions: tuple[int, ...] = ()
    """The symbols of the ratios of lengths whose powers it needs most."""


def promising_sums(problem: Problem) -> list[Sum]:
    """Return the best few sums of one, two and three mechanisms. Each extends one of the best with one fewer.

    Only the member's proportions may modify them, so that a material has to act through a mechanism.
    """
    judge = _Judge(problem)
    firsts = [
        Sum((place,), (1.0,)) for place in range(len(judge.values)) if not problem.arrays.products.can_vanish[place]
    ]
    found = kept = judge.best(firsts, _KEPT)
    for _ in range(MOST_MECHANISMS - 1):
        kept = judge.best([trial for each in kept for trial in _grown(each, judge, ADDED, _SIZES)], _KEPT)
        found = [*found, *kept]
    # If the least governs, both mechanisms may fit badly alone. So all the most likely pairs are tried.
    pairs = [trial for each in firsts[: 3 * _KEPT] for trial in _grown(each, judge, LEAST, _SIZES_FOR_LEAST)]
    found += judge.best([each for each in pairs if each.products[0] < each.products[1] < 4 * _KEPT], _KEPT // 3)
    return [each._replace(proportions=judge.needed_proportions(each)) for each in found]


def _grown(start: Sum, judge: "_Judge", join: int, sizes: tuple[float, ...]) -> list[Sum]:
    """Extend the sum with each further product. No two use the same strength, and one that can be zero never governs."""
    products = judge.problem.arrays.products
    taken = set(products.sources[list(start.products)])
    others = [place for place in range(len(judge.values)) if products.sources[place] not in taken]
    others = [place for place in others if join == ADDED or not products.can_vanish[place]]
    return [Sum((*start.products, place), (*start.coefficients, size), join) for place in others for size in sizes]


class _Judge:
    """A least-squares scorer of sums, with a free power of every proportion and a factor for every level."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        arrays, n_tests = problem.arrays, len(problem.sample)
        factors = arrays.products.factors[:MOST_PRODUCTS]
        powers = np.vstack([arrays.products.powers[:, :n_tests], np.ones(n_tests)])  # for the factor -1
        self.values = powers[factors].prod(axis=1)
        self.terminals = _proportions(problem)
        self.logs = problem.effects.whiten(np.log(arrays.inputs[self.terminals, :n_tests]).T)
        self.fixed = np.column_stack([arrays.intercept[:n_tests], arrays.levels[:, :n_tests].T])

    def best(self, trials: list[Sum], count: int) -> list[Sum]:
        """Return the best few sums with different products."""
        distinct: dict[frozenset[int], Sum] = {}
        for place in np.argsort(self._lengths(trials), kind="stable") if trials else ():
            distinct.setdefault(frozenset(trials[place].products), trials[place])
        return list(distinct.values())[:count]

    def _lengths(self, sums: list[Sum]) -> np.ndarray:
        """Return twice the negative log likelihood of each sum, plus the costs of its products."""
        squares = (_left_by(np.column_stack([self.fixed, self.logs]), self._residuals(sums)) ** 2).sum(axis=0)
        costs = [self.problem.arrays.products.costs[list(each.products)].sum() for each in sums]
        return self.problem.evidence * np.log(squares + _FLOOR) + costs

    def needed_proportions(self, wanted: Sum) -> tuple[int, ...]:
        """Choose the proportions that most improve the fit of a sum, by forward selection."""
        rest = _left_by(self.fixed, np.column_stack([self._residuals([wanted]), self.logs]))
        chosen = []
        for _ in range(min(_MOST_PROPORTIONS, len(self.terminals))):
            gains = (rest[:, 0] @ rest[:, 1:]) ** 2 / ((rest[:, 1:] ** 2).sum(axis=0) + _FLOOR)
            best = int(np.argmax(gains))
            chosen.append(FIRST_INPUT + self.terminals[best])
            rest = _left_by(rest[:, [1 + best]], rest)
        return tuple(dict.fromkeys(chosen))

    def _residuals(self, sums: list[Sum]) -> np.ndarray:
        """Return the residuals of sums that all have the same length and the same type of join."""
        products, coefficients = (
            np.array([each.products for each in sums]),
            np.array([each.coefficients for each in sums]),
        )
        parts = coefficients[:, :, None] * self.values[products]
        joined = parts.sum(axis=1) if sums[0].join == ADDED else parts.min(axis=1)
        return self.problem.white_target[:, None] - self.problem.effects.whiten(np.log(joined).T)


def _proportions(problem: Problem) -> list[int]:
    """Return the indices of the terminals that are ratios of two lengths, or pure numbers other than amounts."""
    vocabulary = problem.vocabulary
    is_proportion = [
        not terminal.dimension
        and all(each.has(LENGTH) or not (each.dimension or each.is_bar_amount) for each in terminal.inputs)
        for terminal in vocabulary.terminals.values()
    ]
    return np.flatnonzero(np.array(is_proportion, dtype=bool) & (problem.arrays.wide_box[:, 0] > 0)).tolist()


def _left_by(columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the residuals of each target after a least-squares fit on the columns."""
    return targets - columns @ (np.linalg.pinv(columns, rtol=_FLOOR) @ targets)
