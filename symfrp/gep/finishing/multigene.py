"""A model with tidy terms, whose weights are solved exactly and can be held at chosen values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.linalg import lapack

from symfrp.equation import Equation, Lookup, Step
from symfrp.fitting.layout import product_steps, sum_steps
from symfrp.fitting.scores import is_invalid
from symfrp.gep.finishing.clause import clause_steps
from symfrp.gep.finishing.design import Design
from symfrp.gep.kernels.least_squares import prior_cost
from symfrp.gep.kernels.prior import PRIOR

_GAUSS_NEWTON_STEPS = 8
_CONVERGED = 0.01
"""A step that moves no prediction by this share is the last."""
_RELATIVE_JITTER, _LEAST_PIVOT = 1e-14, 1e-300
"""Small additions that keep the normal equations solvable when columns repeat or vanish."""


@dataclass(frozen=True, eq=False)
class Multigene:
    """The terms of an equation, with the best weights for those that are not held."""

    design: Design
    held: Mapping[int, float] = field(default_factory=dict)
    """Constants fixed at a printed value, by column."""
    start: np.ndarray | None = None
    """Starting predictions near the solution, for a loss that is not linear in the weights."""

    def holding(self, printed: Mapping[int, float]) -> "Multigene":
        """Return the model with these columns also held at printed values, and the other weights refitted."""
        return Multigene(self.design, {**self.held, **printed}, self.predicted)

    @cached_property
    def weights(self) -> np.ndarray:
        """The weight of each column, from one solve if the loss is linear, and otherwise from Gauss-Newton steps."""
        design, problem = self.design, self.design.problem
        weights = np.zeros(len(design.prior_scales))
        free = [column for column in range(len(weights)) if column not in self.held]
        for column, value in self.held.items():
            weights[column] = self._weight_of(column, value)
        held = weights.copy()
        predicted = self.start
        for _ in range(_GAUSS_NEWTON_STEPS if free else 0):
            white = design.white if predicted is None or problem.is_linear else design.whitened_at(predicted)
            target, columns = white[:, 0], white[:, 1:]
            weights[free] = _ridge_solve(columns[:, free], target - columns @ held, design.ridges[free])
            if problem.is_linear:
                break
            last, predicted = predicted, problem.unlinked(design.columns @ weights)
            if is_invalid(predicted).any() or (last is not None and np.abs(predicted / last - 1).max() < _CONVERGED):
                break
        return weights

    @cached_property
    def predicted(self) -> np.ndarray:
        """The result for each test, in the user's units."""
        return self.design.problem.unlinked(self.design.columns @ self.weights + self.design.offset)

    @cached_property
    def residuals(self) -> np.ndarray:
        """The residuals on the scale of the loss, before study effects."""
        return self.design.problem.residuals(self.predicted)

    @cached_property
    def loss(self) -> float:
        """The search's loss: the scatter after study effects, raised by the cost of implausible weights."""
        problem, white, weights = self.design.problem, self.design.white, self.weights
        target, columns = white[:, 0], white[:, 1:]
        residuals = target - columns @ weights if problem.is_linear else problem.effects.whiten(self.residuals)
        mean_square = residuals @ residuals / problem.effects.count
        cost = prior_cost(weights[1:], self.design.prior_scales[1:], problem.effects.count)
        own = np.array([each.weight for each in self.design.mechanisms.members if each.modifier])
        cost *= prior_cost(own, np.full(len(own), PRIOR.weight_scale), problem.effects.count)
        return math.sqrt(mean_square * cost)

    @cached_property
    def error(self) -> float:
        """The plain root mean square residual."""
        return math.sqrt(self.design.problem.sample.weights @ self.residuals**2 / len(self.residuals))

    def printed(self, column: int) -> float:
        """Return the constant that the equation shows for a column's weight."""
        if column in self.held:
            return self.held[column]
        problem, weight = self.design.problem, float(self.weights[column])
        if not problem.link.multiplies:
            return weight * problem.y_scale
        if column == 0:
            return float(problem.y_scale * np.exp(weight))
        return float(np.exp(weight)) if column >= self.design.first_level else weight

    def _weight_of(self, column: int, printed: float) -> float:
        problem = self.design.problem
        if not problem.link.multiplies:
            return printed / problem.y_scale
        if column == 0:
            return float(np.log(printed / problem.y_scale))
        return float(np.log(printed)) if column >= self.design.first_level else printed

    def level_columns(self) -> list[range]:
        """Return the columns of each category."""
        ends = np.cumsum([self.design.first_level, *(len(each.levels) for each in self.design.categories)])
        return [range(start, end) for start, end in pairwise(ends)]

    def equation(self) -> Equation:
        """Return the whole equation, with any form and caps."""
        constraints = self.design.problem.constraints
        return constraints.capped(constraints.frame.whole(self.steps))

    @cached_property
    def steps(self) -> list[Step | Lookup]:
        """The part of the equation that was searched for."""
        design, sample = self.design, self.design.problem.sample
        weighted = [(term, self.printed(i)) for i, term in enumerate(design.terms, start=1) if self.printed(i)]
        weighted.sort(key=lambda each: each[0].place(design.problem))
        multiples = [(term.formula, weight) for term, weight in weighted if term.role == "multiple"]
        tables = [[self.printed(column) for column in columns] for columns in self.level_columns()]
        neutral = 1.0 if design.problem.link.multiplies else 0.0
        by_category = dict(zip(design.categories, tables, strict=True))
        levels = [(each, by_category[each]) for each in sample.categories if set(by_category.get(each, ())) - {neutral}]
        if design.problem.link.is_clause:
            return clause_steps(design.problem, self.printed(0), design.mechanisms, weighted, levels)
        if not design.problem.link.multiplies:
            return sum_steps(sample, self.printed(0), multiples, levels)
        powers = [(term.formula, weight) for term, weight in weighted if term.role == "power"]
        return product_steps(sample, self.printed(0), powers, multiples, levels)


def _ridge_solve(columns: np.ndarray, target: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    gram = columns.T @ columns
    gram.flat[:: len(gram) + 1] = (gram.diagonal() + ridges) * (1 + _RELATIVE_JITTER) + _LEAST_PIVOT
    factor, weights, failed = lapack.dposv(gram, target @ columns)
    if failed:
        return np.full(len(gram), np.nan)
    # One refinement recovers the digits that the normal equations lose.
    return weights + lapack.dpotrs(factor, (target - columns @ weights) @ columns - ridges * weights)[0]
