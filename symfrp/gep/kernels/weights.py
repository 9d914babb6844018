"""A chromosome's columns, one for each gene or level, and their least-squares weights."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.enclosure import enclose_gene
from symfrp.gep.kernels.interpreter import run_gene
from symfrp.gep.kernels.karva import first_node, gene_key, read_gene
from symfrp.gep.kernels.least_squares import GENE_PRIOR_SCALE, dot, solve_shrunk
from symfrp.gep.kernels.logarithm import take_logs
from symfrp.gep.kernels.penalties import CONSTRAINT_PENALTY, breaks_a_trend
from symfrp.gep.kernels.whitening import whiten
from symfrp.gep.kernels.workspace import (
    FIRST_LEVEL,
    HIGH,
    LOW,
    PRIOR_SCALE,
    Workspace,
    find_slot,
    multiply_columns,
    use_row,
)

_SMALLEST_NORMAL = float(np.finfo(float).tiny)


@inner
def fit_weights(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    """The loss at the best weights, and the number of columns. Marks the genes not seen before in `work.is_tuned`."""
    properties = work.properties
    width = int(np.int64(2))  # the target and the intercept; a literal would have every callee compiled twice
    for gene in range(len(genes)):
        root = genes[gene, 0]
        work.column_of[gene], work.is_tuned[gene] = 0, False
        if work.keys[gene] and root < 0:
            for level in range(problem.level_starts[-root - 1], problem.level_starts[-root]):
                use_row(work, width, FIRST_LEVEL + level)
                width += 1
        elif work.keys[gene]:
            length, _ = read_gene(genes[gene], problem.is_product, work.tree)
            key = gene_key(genes[gene], values[gene], work.tree, length)
            slot, work.is_tuned[gene] = find_slot(work, key, width)
            if work.stored_keys[slot] != key:
                if not _express(problem, work, genes[gene], values[gene], length, slot):
                    return math.inf, 0
                work.stored_keys[slot] = key
            use_row(work, width, slot)
            work.column_of[gene] = width
            width += 1
    multiply_columns(problem, work, np.int64(0), width)
    loss = solve_shrunk(
        work.gram,
        properties[PRIOR_SCALE],
        width,
        problem.effective_sample_size,
        problem.least_squares_floor,
        work.ridges,
        work.factor,
        work.weights,
    )
    if breaks_a_trend(problem, work, width):
        loss *= CONSTRAINT_PENALTY
    lowest = work.weights[1]
    for i in range(2, width):
        lowest += min(work.weights[i] * properties[LOW, i], work.weights[i] * properties[HIGH, i])
    is_valid = loss >= 0 and (lowest > 0 or not problem.must_be_positive)
    return (loss if is_valid else math.inf), width


@inner
def _express(
    problem: ProblemArrays, work: Workspace, gene: np.ndarray, values: np.ndarray, length: int, slot: int
) -> bool:
    """Put the gene's whitened column in the cache. False if it may be undefined, or has no logarithm to take."""
    first = first_node(problem.is_product, gene)
    is_logged = problem.is_product and first == 0
    low, high = enclose_gene(gene, values, work.tree, length, problem.wide_box, work.bounds)
    if not low < high or (is_logged and low < _SMALLEST_NORMAL):
        return False
    if not run_gene(gene, values, work.tree, length, first, problem.inputs, work.nodes):
        return False
    column, properties = work.nodes[first], work.stored_properties[slot]
    if is_logged:
        take_logs(column)
    tests = column[: problem.n_rows]
    properties[PRIOR_SCALE] = (
        GENE_PRIOR_SCALE if is_logged else GENE_PRIOR_SCALE / math.sqrt(dot(tests, tests) / len(tests))
    )
    if problem.must_be_positive:
        properties[LOW], properties[HIGH] = enclose_gene(
            gene, values, work.tree, length, problem.stated_box, work.bounds
        )
    whiten(problem.whitener, column, work.store[slot])
    return True
