"""A model with tidy terms, whose weights are solved exactly and can be held at chosen values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from symfrp.algebra.operators import evaluate
from symfrp.equation import Equation, Lookup, Step, Variable
from symfrp.fitting.layout import product_steps, sum_steps
from symfrp.fitting.scores import is_invalid
from symfrp.gep.least_squares import GENE_SPREAD, LEVEL_SPREAD, prior_cost, solve_shrunk
from symfrp.gep.problem import Problem
from symfrp.gep.terms import Term

_GAUSS_NEWTON_STEPS = 8
_SETTLED = 0.01


class Design:
    """The columns of some terms and categories: the intercept, then one a term, then one a level."""

    def __init__(self, problem: Problem, terms: tuple[Term, ...], categories: tuple[Variable, ...]) -> None:
        self.problem, self.terms, self.categories = problem, terms, categories
        sample = problem.sample
        values = [evaluate(term.formula, sample.values) for term in terms]
        columns = [np.log(x) if term.role == "power" else x for term, x in zip(terms, values, strict=True)]
        self.columns = np.column_stack([np.ones(len(sample)), *columns, *map(sample.indicators, categories)])
        self.first_level = 1 + len(terms)
        self.spreads = np.full(self.columns.shape[1], LEVEL_SPREAD)
        for i, (term, x) in enumerate(zip(terms, columns, strict=True), start=1):
            self.spreads[i] = GENE_SPREAD if term.role == "power" else GENE_SPREAD / (math.sqrt(np.mean(x**2)) or 1.0)
        self.white = self.whitened_at(sample.y)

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


@dataclass(frozen=True)
class Multigene:
    design: Design
    held: Mapping[int, float] = field(default_factory=dict)
    """Constants fixed at a printed value, by column."""
    start: np.ndarray | None = None
    """Predictions near the answer, where the loss is not linear in the weights."""

    def holding(self, printed: Mapping[int, float]) -> "Multigene":
        return Multigene(self.design, {**self.held, **printed}, self.predicted)

    @cached_property
    def weights(self) -> np.ndarray:
        design, problem = self.design, self.design.problem
        weights, free = np.zeros(len(design.spreads)), np.ones(len(design.spreads), dtype=bool)
        for column, value in self.held.items():
            weights[column], free[column] = self._weight_of(column, value), False
        predicted = self.start
        for _ in range(_GAUSS_NEWTON_STEPS if free.any() else 0):
            white = design.white if predicted is None or problem.is_linear else design.whitened_at(predicted)
            target = white[:, 0] - white[:, 1:][:, ~free] @ weights[~free]
            weights[free] = _ridge_solve(white[:, 1:][:, free], target, design.ridges[free])
            if problem.is_linear:
                break
            last, predicted = predicted, problem.unlinked(design.columns @ weights)
            if is_invalid(predicted).any() or (last is not None and np.abs(predicted / last - 1).max() < _SETTLED):
                break
        return weights

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.design.problem.unlinked(self.design.columns @ self.weights)

    @cached_property
    def misses(self) -> np.ndarray:
        return self.design.problem.misses(self.predicted)

    @cached_property
    def loss(self) -> float:
        """What the search minimises: the scatter after study effects, raised by the cost of implausible weights."""
        effects, spreads = self.design.problem.effects, self.design.spreads
        cost = prior_cost(np.append(0.0, self.weights), np.append(1.0, spreads), len(spreads) + 1, effects.count)
        return math.sqrt(np.sum(effects.whiten(self.misses) ** 2) / effects.count * cost)

    @cached_property
    def error(self) -> float:
        """The plain root mean square residual."""
        return math.sqrt(np.mean(self.design.problem.sample.weights * self.misses**2))

    def printed(self, column: int) -> float:
        """The constant that the equation shows for a column's weight."""
        if column in self.held:
            return self.held[column]
        problem, weight = self.design.problem, float(self.weights[column])
        if problem.link == "sum":
            return weight * problem.y_scale
        if column == 0:
            return float(problem.y_scale * np.exp(weight))
        return float(np.exp(weight)) if column >= self.design.first_level else weight

    def _weight_of(self, column: int, printed: float) -> float:
        problem = self.design.problem
        if problem.link == "sum":
            return printed / problem.y_scale
        if column == 0:
            return float(np.log(printed / problem.y_scale))
        return float(np.log(printed)) if column >= self.design.first_level else printed

    def level_columns(self) -> list[range]:
        """The columns of each category."""
        ends = np.cumsum([self.design.first_level, *(len(each.levels) for each in self.design.categories)])
        return [range(start, end) for start, end in pairwise(ends)]

    def equation(self) -> Equation:
        """The whole equation, with any form and caps."""
        constraints = self.design.problem.constraints
        return constraints.capped(constraints.frame.whole(self._steps()))

    def _steps(self) -> list[Step | Lookup]:
        design, sample = self.design, self.design.problem.sample
        weighted = [(term, self.printed(i)) for i, term in enumerate(design.terms, start=1) if self.printed(i)]
        multiples = [(term.formula, weight) for term, weight in weighted if term.role == "multiple"]
        tables = [[self.printed(column) for column in columns] for columns in self.level_columns()]
        neutral = 1.0 if design.problem.link == "product" else 0.0
        levels = [
            (each, table) for each, table in zip(design.categories, tables, strict=True) if set(table) != {neutral}
        ]
        if design.problem.link == "sum":
            return sum_steps(sample, self.printed(0), multiples, levels)
        powers = [(term.formula, weight) for term, weight in weighted if term.role == "power"]
        return product_steps(sample, self.printed(0), powers, multiples, levels)


def _ridge_solve(columns: np.ndarray, target: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    gram = columns.T @ columns + np.diag(ridges)
    norms = np.sqrt(np.diag(gram)) + 1e-300
    inverse = np.linalg.inv(gram / np.outer(norms, norms) + 1e-14 * np.eye(len(gram))) / np.outer(norms, norms)
    weights = inverse @ (columns.T @ target)
    # One refinement wins back the digits that the normal equations lose.
    return weights + inverse @ (columns.T @ (target - columns @ weights) - ridges * weights)
