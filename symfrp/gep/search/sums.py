"""Sums of mechanisms that promise well, for the descent to start from.

A sum has to be nearly right before it beats one mechanism with many modifiers, so a search by small changes misses it.
"""

from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.karva import FIRST_INPUT
from symfrp.gep.kernels.layout import MOST_MECHANISMS
from symfrp.gep.search.problem import Problem
from symfrp.units.dimensions import LENGTH

MOST_PRODUCTS = 48
_KEPT = 6
"""Of each number of mechanisms."""
_SIZES = (0.15, 0.5, 1.5)
"""The coefficients that a new mechanism is tried at, with the first one's at 1."""
_MOST_PROPORTIONS = 2
_FLOOR = 1e-9


class Sum(NamedTuple):
    """Added products, by their places in the vocabulary."""

    products: tuple[int, ...]
    coefficients: tuple[float, ...]
    proportions: tuple[int, ...] = ()
    """The symbols of the ratios of lengths whose powers it needs most."""


def promising_sums(problem: Problem) -> list[Sum]:
    """The best few of one, two and three mechanisms, each grown from the best of one fewer.

    Only the member's proportions may modify them, so that a material has to act through a mechanism.
    """
    judge = _Judge(problem)
    found: list[Sum] = []
    kept = [Sum((), ())]
    for _ in range(MOST_MECHANISMS):
        trials = [trial for each in kept for trial in _grown(each, judge)]
        if not trials:
            break
        distinct: dict[frozenset[int], Sum] = {}
        for place in np.argsort(judge.lengths(trials), kind="stable"):
            distinct.setdefault(frozenset(trials[place].products), trials[place])
        kept = list(distinct.values())[:_KEPT]
        found += [each._replace(proportions=judge.needed_proportions(each)) for each in kept]
    return found


def _grown(start: Sum, judge: "_Judge") -> list[Sum]:
    """With each further product. The first cannot be one that vanishes, and no two draw on one strength."""
    products, places = judge.problem.arrays.products, range(len(judge.values))
    if not start.products:
        return [Sum((place,), (1.0,)) for place in places if not products.can_vanish[place]]
    taken = set(products.sources[list(start.products)])
    others = [place for place in places if products.sources[place] not in taken]
    return [Sum((*start.products, place), (*start.coefficients, size)) for place in others for size in _SIZES]


class _Judge:
    """Scores sums by least squares, with a free power of every proportion and a factor for every level."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        arrays, n_tests = problem.arrays, len(problem.sample)
        factors = arrays.products.factors[:MOST_PRODUCTS]
        powers = np.vstack([arrays.products.powers[:, :n_tests], np.ones(n_tests)])  # for the factor -1
        self.values = powers[factors].prod(axis=1)
        self.terminals = _proportions(problem)
        self.logs = problem.effects.whiten(np.log(arrays.inputs[self.terminals, :n_tests]).T)
        self.fixed = np.column_stack([arrays.intercept[:n_tests], arrays.levels[:, :n_tests].T])

    def lengths(self, sums: list[Sum]) -> np.ndarray:
        """Twice the negative log likelihood of each, with its products' costs."""
        squares = (_left_by(np.column_stack([self.fixed, self.logs]), self._residuals(sums)) ** 2).sum(axis=0)
        costs = [self.problem.arrays.products.costs[list(each.products)].sum() for each in sums]
        return self.problem.evidence * np.log(squares + _FLOOR) + costs

    def needed_proportions(self, wanted: Sum) -> tuple[int, ...]:
        """By forward selection."""
        rest = _left_by(self.fixed, np.column_stack([self._residuals([wanted]), self.logs]))
        chosen = []
        for _ in range(min(_MOST_PROPORTIONS, len(self.terminals))):
            gains = (rest[:, 0] @ rest[:, 1:]) ** 2 / ((rest[:, 1:] ** 2).sum(axis=0) + _FLOOR)
            best = int(np.argmax(gains))
            chosen.append(FIRST_INPUT + self.terminals[best])
            rest = _left_by(rest[:, [1 + best]], rest)
        return tuple(dict.fromkeys(chosen))

    def _residuals(self, sums: list[Sum]) -> np.ndarray:
        weights = np.zeros((len(sums), len(self.values)))
        for row, each in zip(weights, sums, strict=True):
            row[list(each.products)] = each.coefficients
        return self.problem.white_target[:, None] - self.problem.effects.whiten(np.log(weights @ self.values).T)


def _proportions(problem: Problem) -> list[int]:
    """The places, among the terminals, of ratios of two lengths and of pure numbers that are no amount of anything."""
    vocabulary = problem.vocabulary
    is_proportion = [
        not terminal.dimension
        and all(each.has(LENGTH) or not (each.dimension or each.is_bar_amount) for each in terminal.inputs)
        for terminal in vocabulary.terminals.values()
    ]
    return np.flatnonzero(np.array(is_proportion, dtype=bool) & (problem.arrays.wide_box[:, 0] > 0)).tolist()


def _left_by(columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """What least squares on the columns leaves of each target."""
    return targets - columns @ (np.linalg.pinv(columns, rtol=_FLOOR) @ targets)
