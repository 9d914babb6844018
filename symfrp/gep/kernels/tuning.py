"""Levenberg-Marquardt steps on the constants that least squares cannot solve for: those inside genes and mechanisms."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import compiled, inlined, inner
from symfrp.gep.kernels.gradients import backpropagate, constant_gradient
from symfrp.gep.kernels.interpreter import run_gene
from symfrp.gep.kernels.karva import first_node, has_free_constant, read_gene
from symfrp.gep.kernels.layout import COEFFICIENT, MOST_MECHANISMS, OWN_EXPONENT
from symfrp.gep.kernels.least_squares import PRIOR_FREEDOM, solve
from symfrp.gep.kernels.mechanisms import count_mechanisms, mechanism_share, run_mechanisms
from symfrp.gep.kernels.weights import Fit, fit_weights
from symfrp.gep.kernels.whitening import whiten
from symfrp.gep.kernels.workspace import Workspace, multiply_columns, use_row

_FIRST_DAMPING = 1e-3
_MOST_DAMPING = 1e3
_DAMPING_FALL = 10
_DAMPING_RISE = 20
_LONGEST_STEP = 1.0
"""One step changes a constant by a factor of e at most."""
_CONVERGED = 1e-6
"""A step that lowers the loss by less than this share is the last."""
_ROUGHLY_CONVERGED = 3e-3
"""The looser tolerance that is used during the search."""
_STEPS_WHILE_PROMISING = 4
"""The most steps where a loss threshold shows which chromosomes are worth more than one step."""


@inlined
def tune_constants(
    problem: ProblemArrays,
    work: Workspace,
    genes: np.ndarray,
    values: np.ndarray,
    fit: Fit,
    polish_steps: int,
    bar: float,
) -> Fit:
    """Improve the constants of a chromosome that was just fitted, in place, and return its new fit."""
    damping, width = _FIRST_DAMPING, fit.width
    has_new_mechanisms = count_mechanisms(problem, work) > 1 and work.is_tuned[0]
    n_steps = polish_steps or (_STEPS_WHILE_PROMISING if bar < math.inf or has_new_mechanisms else 1)
    tolerance = _CONVERGED if polish_steps else _ROUGHLY_CONVERGED
    for step in range(n_steps):
        end = _add_gradients(problem, work, genes, values, width, polish_steps > 0 or step > 0, has_new_mechanisms)
        if end == width:
            break
        multiply_columns(problem, work, width, end)
        for i in range(width, end):
            work.ridges[i] = damping * work.gram[i, i]
            if _is_own_exponent(problem, work, i):  # it has the prior of any other exponent
                exponent = values[work.owners[i, 0], OWN_EXPONENT]
                ridge = fit.misfit * (PRIOR_FREEDOM + 1) / (PRIOR_FREEDOM * problem.prior.weight_scale**2 + exponent**2)
                work.ridges[i] += ridge
                work.gram[i, 0] -= ridge * exponent
        if solve(work.gram, work.ridges, end, work.factor, work.steps) > bar * problem.effective_sample_size:
            break
        for i in range(width, end):
            gene, position = work.owners[i, 0], work.owners[i, 1]
            work.saved_constants[i] = values[gene, position]
            change = work.steps[i] / (
                work.weights[work.column_of[gene]] if gene >= problem.layout.first_shared else 1.0
            )
            change = max(-_LONGEST_STEP, min(change, _LONGEST_STEP)) if math.isfinite(change) else 0.0
            if _is_own_exponent(problem, work, i):
                values[gene, position] += change
            else:
                values[gene, position] *= math.exp(change)
        trial = fit_weights(problem, work, genes, values)
        gain = math.log(fit.misfit / trial.misfit) + (fit.rule_cost - trial.rule_cost) / problem.evidence
        if gain > 0:
            fit = trial
            damping /= _DAMPING_FALL
            if gain < tolerance:
                break
        else:
            for i in range(width, end):
                values[work.owners[i, 0], work.owners[i, 1]] = work.saved_constants[i]
            damping *= _DAMPING_RISE
            if step + 1 >= polish_steps or damping > _MOST_DAMPING:
                break
            fit_weights(problem, work, genes, values)
    return fit


@inner
def _is_own_exponent(problem: ProblemArrays, work: Workspace, column: int) -> bool:
    """Return whether the column is for an own modifier's exponent. Every other constant is tuned by its logarithm."""
    return work.owners[column, 0] < problem.layout.n_mechanisms and work.owners[column, 1] == OWN_EXPONENT


@inlined
def _add_gradients(
    problem: ProblemArrays,
    work: Workspace,
    genes: np.ndarray,
    values: np.ndarray,
    width: int,
    tunes_all: bool,
    is_new: bool,
) -> int:
    """Append a whitened column for each constant to be tuned, and return the new number of columns.

    Without `tunes_all`, only the constants of new genes are tuned, and those of the mechanisms if `is_new`.
    """
    if (tunes_all or is_new) and count_mechanisms(problem, work) > 1:
        width = _add_mechanism_gradients(problem, work, genes, values, width)
    for gene in range(problem.layout.first_shared, len(genes)):
        if work.column_of[gene] and (tunes_all or work.is_tuned[gene]):
            width = add_gene_gradients(problem, work, genes, values, gene, width)
    return width


@inlined
def _add_mechanism_gradients(
    problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray, width: int
) -> int:
    if work.parts_key[0] != work.stored_keys[work.rows[0]]:
        run_mechanisms(problem, work, genes, values)
        work.parts_key[0] = work.stored_keys[work.rows[0]]
    column, is_first = work.gradients[0], True
    for row in range(MOST_MECHANISMS):
        if not work.keys[row]:
            continue
        own = MOST_MECHANISMS + row
        mechanism_share(work, genes, row, column)
        if not is_first:  # the intercept scales them all
            width = _append(problem, work, column, row, COEFFICIENT, width)
        is_first = False
        if work.keys[own]:
            for i in range(len(column)):
                column[i] *= work.parts[own, i]
            width = _append(problem, work, column, row, OWN_EXPONENT, width)
            width = add_gene_gradients(problem, work, genes, values, own, width)
    return width


@compiled
def add_gene_gradients(
    problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray, gene: int, width: int
) -> int:
    """Append a whitened column for each free constant of one gene, and return the new number of columns."""
    tree, nodes, gradients, symbols = work.tree, work.nodes, work.gradients, genes[gene]
    first = first_node(problem.link.multiplies, symbols)
    has_gradients = False
    length, _ = read_gene(symbols, problem.link.multiplies, tree)
    for position in range(length):
        if not has_free_constant(symbols[position], tree.is_fitted[position]):
            continue
        if not has_gradients:
            has_gradients = True
            run_gene(symbols, values[gene], tree, length, first, problem.inputs, nodes)
            top, is_own = gradients[first], gene < problem.layout.first_shared
            if is_own:
                mechanism_share(work, genes, gene - MOST_MECHANISMS, top)
            for i in range(len(top)):
                outer = top[i] * values[gene - MOST_MECHANISMS, OWN_EXPONENT] if is_own else 1.0
                top[i] = outer / nodes[0, i] if problem.link.multiplies and first == 0 else outer
            backpropagate(symbols, values[gene], tree, length, first, nodes, gradients)
        constant_gradient(symbols[position], gradients[position], nodes[position], gradients[position])
        width = _append(problem, work, gradients[position], gene, position, width)
    return width


@inner
def _append(problem: ProblemArrays, work: Workspace, gradient: np.ndarray, gene: int, position: int, width: int) -> int:
    use_row(work, width, len(work.store) - width)
    whiten(problem.whitener, gradient, work.store[work.rows[width]])
    work.owners[width, 0], work.owners[width, 1] = gene, position
    return width + 1
