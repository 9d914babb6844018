"""The compiled score of a chromosome: its size, its misfit at the best weights and constants, and its costs."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import by_reference, compiled
from symfrp.gep.kernels.costs import cost_of_form
from symfrp.gep.kernels.population import COST, LENGTH, LOSS, SIZE
from symfrp.gep.kernels.rules import cost_of_missing, cost_of_rules
from symfrp.gep.kernels.sizes import estimate_size
from symfrp.gep.kernels.slopes import measure_slopes
from symfrp.gep.kernels.tuning import add_gene_gradients, tune_constants
from symfrp.gep.kernels.weights import NO_FIT, fit_weights
from symfrp.gep.kernels.workspace import Workspace

_Problem, _Work = by_reference(ProblemArrays), by_reference(Workspace)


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
    """Write each chromosome's scores to `scores`, and its improved constants back.

    A new gene gets one tuning step on its constants. With `polish_steps`, every gene gets up to that many steps. A step
    is skipped if its predicted loss is no better than the threshold in `bars` for the chromosome's size. The loss is
    infinite for a chromosome that is too large or may be undefined.
    """
    problem, work = _Problem(*arrays), _Work(*workspace)
    for child in range(len(symbols)):
        genes, values = symbols[child], constants[child]
        size = estimate_size(problem, work, genes, values)
        fit = fit_weights(problem, work, genes, values) if size <= problem.max_size else NO_FIT
        charged = cost = 0.0
        if fit.misfit < math.inf:
            form = cost_of_form(problem, work, genes, fit.width) + problem.prior.printed_node * problem.evidence * size
            missing = cost_of_missing(problem, work, genes)
            charged = problem.prior.search_share * form + missing
            bar = bars[min(size, len(bars) - 1)] / math.exp(charged / problem.evidence)
            fit = tune_constants(problem, work, genes, values, fit, polish_steps, bar)
            charged, cost = charged + fit.rule_cost, form + missing + fit.rule_cost
        scores[child, LOSS], scores[child, SIZE] = fit.misfit * math.exp(charged / problem.evidence), size
        scores[child, COST], scores[child, LENGTH] = cost, problem.evidence * math.log(fit.misfit) + cost


@compiled
def compile_scoring_parts(
    arrays: ProblemArrays, workspace: Workspace, symbols: np.ndarray, constants: np.ndarray
) -> None:
    """Put large parts of `score_population` in the cache, for a process that is compiling it and needs them later.

    Call this with an empty population.
    """
    problem, work = _Problem(*arrays), _Work(*workspace)
    for child in range(len(symbols)):
        genes, values = symbols[child], constants[child]
        measure_slopes(problem, work, genes[0], values[0], child, work.slopes[0])
        cost_of_rules(problem, work, genes, values, child)
        cost_of_form(problem, work, genes, child)
        add_gene_gradients(problem, work, genes, values, child, child)
