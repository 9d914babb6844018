"""Levenberg-Marquardt steps on the logarithms of the constants inside genes."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.gradients import backpropagate, constant_gradient
from symfrp.gep.kernels.interpreter import run_gene
from symfrp.gep.kernels.karva import first_node, has_free_constant, read_gene
from symfrp.gep.kernels.least_squares import solve
from symfrp.gep.kernels.weights import fit_weights
from symfrp.gep.kernels.whitening import whiten
from symfrp.gep.kernels.workspace import Workspace, multiply_columns, use_row

_FIRST_DAMPING = 1e-3
_MOST_DAMPING = 1e3
_DAMPING_FALL = 10
_DAMPING_RISE = 20
_LONGEST_STEP = 1.0
"""One step changes a constant by a factor of e at most."""
_SETTLED = 1e-6
"""A step that lowers the loss by less than this share is the last."""


@inner
def tune_constants(
    problem: ProblemArrays,
    work: Workspace,
    genes: np.ndarray,
    values: np.ndarray,
    loss: float,
    width: int,
    polish_steps: int,
) -> float:
    """Improve the constants of a chromosome that was just fitted, in place, and give its new loss."""
    damping = _FIRST_DAMPING
    for step in range(max(polish_steps, 1)):
        end = _add_gradients(problem, work, genes, values, width, polish_steps > 0)
        if end == width:
            break
        multiply_columns(problem, work, width, end)
        for i in range(width, end):
            work.ridges[i] = damping * work.gram[i, i]
        solve(work.gram, work.ridges, end, work.factor, work.steps)
        for i in range(width, end):
            gene, position = work.owners[i, 0], work.owners[i, 1]
            work.saved_constants[i] = values[gene, position]
            log_step = work.steps[i] / work.weights[work.column_of[gene]]
            if math.isfinite(log_step):
                values[gene, position] *= math.exp(max(-_LONGEST_STEP, min(log_step, _LONGEST_STEP)))
        trial, _ = fit_weights(problem, work, genes, values)
        if trial < loss:
            is_settled = trial > loss * (1 - _SETTLED)
            loss = trial
            damping /= _DAMPING_FALL
            if is_settled:
                break
        else:
            for i in range(width, end):
                values[work.owners[i, 0], work.owners[i, 1]] = work.saved_constants[i]
            damping *= _DAMPING_RISE
            if step + 1 >= polish_steps or damping > _MOST_DAMPING:
                break
            fit_weights(problem, work, genes, values)
    return loss


@inner
def _add_gradients(
    problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray, width: int, is_polishing: bool
) -> int:
    """Append a whitened column for each constant to be tuned, and give the new number of columns."""
    tree, nodes, gradients = work.tree, work.nodes, work.gradients
    for gene in range(len(genes)):
        if work.column_of[gene] == 0 or not (is_polishing or work.is_tuned[gene]):
            continue
        symbols = genes[gene]
        first = first_node(problem.is_product, symbols)
        has_gradients = False
        length, _ = read_gene(symbols, problem.is_product, tree)
        for position in range(length):
            if not has_free_constant(symbols[position], tree.is_fitted[position]):
                continue
            if not has_gradients:
                has_gradients = run_gene(symbols, values[gene], tree, length, first, problem.inputs, nodes)
                for row in range(nodes.shape[1]):
                    gradients[first, row] = 1.0 / nodes[0, row] if problem.is_product and first == 0 else 1.0
                backpropagate(symbols, values[gene], tree, length, first, nodes, gradients)
            constant_gradient(symbols[position], gradients[position], nodes[position], gradients[position])
            use_row(work, width, len(work.store) - width)
            whiten(problem.whitener, gradients[position], work.store[work.rows[width]])
            work.owners[width, 0], work.owners[width, 1] = gene, position
            width += 1
    return width
