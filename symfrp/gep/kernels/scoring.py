"""The compiled score of a chromosome: its size, its loss at the best weights and constants, and its penalties."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.clause_costs import clause_cost
from symfrp.gep.kernels.compiling import by_reference, compiled
from symfrp.gep.kernels.mechanisms import count_mechanisms
from symfrp.gep.kernels.penalties import CONSTRAINT_PENALTY, count_missing, shape_cost
from symfrp.gep.kernels.population import COST, LOSS, SIZE
from symfrp.gep.kernels.sizes import estimate_size
from symfrp.gep.kernels.tuning import tune_constants
from symfrp.gep.kernels.weights import fit_weights
from symfrp.gep.kernels.workspace import Workspace

_Problem, _Work = by_reference(ProblemArrays), by_reference(Workspace)
_SHORTFALL_HANDICAP = 1.3
"""On the loss, for each mechanism fewer than the run is steered towards."""


@compiled
def score_population(
    arrays: ProblemArrays,
    workspace: Workspace,
    symbols: np.ndarray,
    constants: np.ndarray,
    polish_steps: int,
    bars: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Write each chromosome's loss, size and cost to `scores`, and its improved constants back.

    A gene not seen before gets one step on its constants; with `polish_steps`, every gene gets up to that many.
    A step is not tried if it promises no better a loss than `bars` holds for the chromosome's size.
    The loss is infinite for a chromosome that is too large or may be undefined.
    """
    problem, work = _Problem(*arrays), _Work(*workspace)
    for child in range(len(symbols)):
        genes, values = symbols[child], constants[child]
        size = estimate_size(problem, work, genes, values)
        loss, width = fit_weights(problem, work, genes, values) if size <= problem.max_size else (math.inf, 0)
        cost = 0.0
        if loss < math.inf:
            cost = (
                clause_cost(problem, work, genes, values, width)
                if problem.link.is_clause
                else shape_cost(problem, genes, work.keys)
            )
            shortfall = max(problem.fewest_mechanisms - count_mechanisms(problem, work), 0)
            handicap = math.exp(problem.cost_share * cost / problem.evidence) * _SHORTFALL_HANDICAP**shortfall
            bar = bars[min(size, len(bars) - 1)] / handicap
            loss = handicap * tune_constants(problem, work, genes, values, loss, width, polish_steps, bar)
            loss *= CONSTRAINT_PENALTY ** count_missing(problem, work, genes)
        scores[child, LOSS], scores[child, SIZE], scores[child, COST] = loss, size, cost
