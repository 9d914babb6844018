"""The test of whether a run has stopped finding better equations."""

import math
from collections.abc import Sequence

from symfrp.gep.kernels.population import LENGTH, LOSS, Population
from symfrp.gep.kernels.rules import CONSTRAINT_PENALTY
from symfrp.gep.search.problem import Problem

_LEAST_SHARE = 0.01
"""A gain counts if it is at least this share of the error."""
_PATIENCE = 2
"""The number of generations without a gain. Generations grow by half, so the last two are over half of the run."""
_FEWEST_GENERATIONS = 4
_LEAST_EFFORT, _LEAST_FOR_A_CLAUSE = 1_000_000, 250_000
"""The least effort, as evaluations times tests.

On a small table an evaluation costs little, and a good form often comes after a long time without a gain. A clause
needs less effort, since the descent has already tried its usual forms.
"""


def shortest_length(population: Population) -> float:
    """Return the least description length of any chromosome. It is infinite while all break a constraint."""
    losses, lengths = population.scores[:, LOSS], population.scores[:, LENGTH]
    return float(lengths.min(initial=math.inf, where=losses < CONSTRAINT_PENALTY**0.5))


def has_converged(problem: Problem, lengths: Sequence[float], evaluations: int) -> bool:
    """Return whether the run has converged. `lengths` holds `shortest_length` after each generation so far."""
    effort = _LEAST_FOR_A_CLAUSE if problem.link.is_clause else _LEAST_EFFORT
    if len(lengths) < _FEWEST_GENERATIONS or evaluations * len(problem.sample) < effort:
        return False
    return min(lengths[:-_PATIENCE]) - min(lengths) < 2 * problem.evidence * _LEAST_SHARE
