"""The columns of a model's terms. The models of one front share most columns, so each is computed once."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symfrp.algebra.expression import names_in
from symfrp.equation import Variable
from symfrp.gep.finishing.mechanisms import Mechanisms
from symfrp.gep.finishing.terms import Term
from symfrp.gep.kernels.least_squares import solve_shrunk
from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.search.problem import Problem

_MOST_CELLS = 1_000_000


class Block(NamedTuple):
    """The columns of one term or category, one per row."""

    plain: np.ndarray
    white: np.ndarray
    prior_scales: np.ndarray


class Blocks:
    """A cache of the blocks of one problem."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        y = problem.sample.y
        self._derivatives = problem.loss_derivatives(y)
        self._known: dict[Term | Variable | Mechanisms, Block] = {}
        self.intercept = self._block(np.ones((1, len(y))), PRIOR.level_scale)

    def of(self, part: Term | Variable | Mechanisms) -> Block:
        """Return the block of a term, a category or the joined mechanisms."""
        if (block := self._known.get(part)) is None:
            if len(self._known) * len(self._derivatives) > _MOST_CELLS:
                self._known.clear()
            block = self._known[part] = self._work_out(part)
        return block

    def _work_out(self, part: Term | Variable | Mechanisms) -> Block:
        if isinstance(part, Mechanisms):
            return self._block(np.log(part.values(self.problem))[None], PRIOR.weight_scale)
        if isinstance(part, Variable):
            return self._block(self.problem.sample.indicators(part).T, PRIOR.level_scale)
        values = part.column(self.problem)[None]
        if part.role == "power":
            return self._block(values, PRIOR.weight_scale)
        typical = math.sqrt(np.mean(values**2)) or 1.0
        return self._block(values, PRIOR.weight_scale / typical)

    def _block(self, plain: np.ndarray, prior_scale: float) -> Block:
        white = self.problem.effects.whiten((plain * self._derivatives).T).T
        return Block(plain, white, np.full(len(plain), prior_scale))


class Design:
    """The design matrix: the intercept's column, then one column per term, then one per level."""

    def __init__(
        self,
        blocks: Blocks,
        terms: tuple[Term, ...],
        categories: tuple[Variable, ...],
        mechanisms: Mechanisms,
    ) -> None:
        self.blocks = blocks
        self.problem = blocks.problem
        self.terms = terms
        self.categories = categories
        self.mechanisms = mechanisms
        self.first_level = 1 + len(terms)
        parts = [blocks.intercept, *map(blocks.of, terms), *map(blocks.of, categories)]
        self.columns = np.concatenate([part.plain for part in parts]).T
        self.prior_scales = np.concatenate([part.prior_scales for part in parts])
        for column, term in enumerate(terms if mechanisms.members else (), start=1):
            has_dimension = self.problem.vocabulary.terminals[names_in(term.formula)[0]].dimension
            if term.role == "power" and has_dimension and term.is_plain(self.problem):
                self.prior_scales[column] = PRIOR.inexact_scale
        joined, factors = blocks.of(mechanisms), sum(math.log(term.factor) for term in terms)
        self.offset = joined.plain[0] + factors
        """What the mechanisms and the terms' own factors add to the weighted columns."""
        target = self.problem.white_target - joined.white - factors * blocks.intercept.white
        self.white = np.concatenate([target, *(part.white for part in parts)]).T
        """The target and the columns, as `whitened_at` returns them for the measured results."""

    def without(self, part: Term | Variable) -> "Design":
        """Return the design without one term or category."""
        terms = tuple(each for each in self.terms if each != part)
        return Design(self.blocks, terms, tuple(each for each in self.categories if each != part), self.mechanisms)

    def whitened_at(self, predicted: np.ndarray) -> np.ndarray:
        """Return the whitened target and columns, with the loss linearised about these predictions."""
        problem = self.problem
        derivatives = problem.loss_derivatives(predicted)
        target = problem.residuals(predicted) + derivatives * problem.linked(predicted)
        return problem.effects.whiten(np.column_stack([target, self.columns * derivatives[:, None]]))

    @cached_property
    def ridges(self) -> np.ndarray:
        """The shrinkage that the search gave these columns."""
        count, floor = self.problem.effects.count, self.problem.least_squares_floor
        gram = self.white.T @ self.white
        width = len(gram)
        prior_scales = np.append(1.0, self.prior_scales)  # the kernel counts the target as a column
        ridges = np.zeros(width)
        solve_shrunk(gram, prior_scales, width, count, floor, ridges, np.zeros_like(gram), np.zeros(width))
        return ridges[1:]
