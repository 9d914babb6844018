"""The columns of a model's terms. The models of one front share most of theirs, so each is worked out once."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symfrp.algebra.operators import evaluate
from symfrp.equation import Variable
from symfrp.gep.least_squares import GENE_SPREAD, LEVEL_SPREAD, solve_shrunk
from symfrp.gep.problem import Problem
from symfrp.gep.terms import Term

_MOST_CELLS = 2_000_000


class Block(NamedTuple):
    """The columns of one term or category, one a row."""

    plain: np.ndarray
    white: np.ndarray
    spreads: np.ndarray


class Blocks:
    """The blocks of one problem."""

    def __init__(self, problem: Problem) -> None:
        self.problem, y = problem, problem.sample.y
        self._slopes = problem.loss_slopes(y)
        self._known: dict[Term | Variable, Block] = {}
        self.white_target = problem.effects.whiten(self._slopes * problem.linked(y))
        self.intercept = self._block(np.ones((1, len(y))), LEVEL_SPREAD)

    def of(self, part: Term | Variable) -> Block:
        if (block := self._known.get(part)) is None:
            if len(self._known) * len(self._slopes) > _MOST_CELLS:
                self._known.clear()
            block = self._known[part] = self._work_out(part)
        return block

    def _work_out(self, part: Term | Variable) -> Block:
        if isinstance(part, Variable):
            return self._block(self.problem.sample.indicators(part).T, LEVEL_SPREAD)
        values = evaluate(part.formula, self.problem.sample.values)[None]
        if part.role == "power":
            return self._block(np.log(values), GENE_SPREAD)
        return self._block(values, GENE_SPREAD / (math.sqrt(np.mean(values**2)) or 1.0))

    def _block(self, plain: np.ndarray, spread: float) -> Block:
        return Block(plain, self.problem.effects.whiten((plain * self._slopes).T).T, np.full(len(plain), spread))


class Design:
    """The intercept's column, then one a term, then one a level."""

    def __init__(self, blocks: Blocks, terms: tuple[Term, ...], categories: tuple[Variable, ...]) -> None:
        self.blocks, self.problem, self.terms, self.categories = blocks, blocks.problem, terms, categories
        plain, white, spreads = zip(blocks.intercept, *map(blocks.of, terms), *map(blocks.of, categories), strict=True)
        self.columns, self.spreads, self.first_level = np.concatenate(plain).T, np.concatenate(spreads), 1 + len(terms)
        self.white = np.concatenate([blocks.white_target[None], *white]).T
        """The target and the columns, as `whitened_at` the tests themselves."""

    def whitened_at(self, predicted: np.ndarray) -> np.ndarray:
        """The target and the columns, with the loss made linear about these predictions."""
        problem = self.problem
        slopes = problem.loss_slopes(predicted)
        target = problem.misses(predicted) + slopes * problem.linked(predicted)
        return problem.effects.whiten(np.column_stack([target, self.columns * slopes[:, None]]))

    @cached_property
    def ridges(self) -> np.ndarray:
        """The shrinkage that the search gave these columns."""
        width, arrays = self.white.shape[1], self.problem.arrays
        ridges, spreads = np.zeros(width), np.append(1.0, self.spreads)
        gram = self.white.T @ self.white
        solve_shrunk(gram, spreads, width, arrays.tests, arrays.floor, ridges, np.zeros_like(gram), np.zeros(width))
        return ridges[1:]

    @cached_property
    def narrowing(self) -> np.ndarray:
        """For each column after the intercept, the log of its weight's variance before the tests over that after."""
        upper = np.linalg.qr(np.vstack([self.white[:, 1:], np.diag(np.sqrt(self.ridges))]), mode="r")
        return np.log(np.diag(upper)[1:] ** 2 / self.ridges[1:])
