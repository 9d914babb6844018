"""The compiled score of a chromosome: its size, its loss at the best weights and constants, and its penalties."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import compiled
from symfrp.gep.kernels.penalties import CONSTRAINT_PENALTY, count_missing, estimate_size, shape_cost
from symfrp.gep.kernels.population import LOSS, SIZE
from symfrp.gep.kernels.tuning import tune_constants
from symfrp.gep.kernels.weights import fit_weights
from symfrp.gep.kernels.workspace import Workspace


@compiled
def score_population(
    problem: ProblemArrays,
    work: Workspace,
    symbols: np.ndarray,
    constants: np.ndarray,
    polish_steps: int,
    scores: np.ndarray,
) -> None:
    """Write each chromosome's loss and size to `scores`, and its improved constants back.

    A gene not seen before gets one step on its constants; with `polish_steps`, every gene gets up to that many.
    The loss is infinite for a chromosome that is too large or may be undefined.
    """
    for child in range(len(symbols)):
        genes, values = symbols[child], constants[child]
        size = estimate_size(problem, work, genes, values)
        loss, width = fit_weights(problem, work, genes, values) if size <= problem.max_size else (math.inf, 0)
        if loss < math.inf:
            loss = tune_constants(problem, work, genes, values, loss, width, polish_steps)
            loss *= math.exp(shape_cost(problem, genes, work.keys) / problem.evidence)
            loss *= CONSTRAINT_PENALTY ** count_missing(problem, genes)
        scores[child, LOSS], scores[child, SIZE] = loss, size
