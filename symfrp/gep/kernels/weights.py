"""A chromosome's columns, one for each gene or level, and their least-squares weights."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.blow_ups import blows_up
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.enclosure import enclose_gene
from symfrp.gep.kernels.expression import express
from symfrp.gep.kernels.karva import FIRST_INPUT, first_node, gene_key, read_gene
from symfrp.gep.kernels.layout import MOST_MECHANISMS, OWN_EXPONENT
from symfrp.gep.kernels.least_squares import PRIOR_FREEDOM, dot, solve_shrunk
from symfrp.gep.kernels.mechanisms import count_mechanisms, joined_logarithm, mechanisms_key, run_mechanisms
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


@inner
def fit_weights(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    """The loss at the best weights, and the number of columns. Marks the genes not seen before in `work.is_tuned`."""
    properties = work.properties
    has_mechanisms = count_mechanisms(problem, work) > 0
    work.rows[0], work.is_tuned[0] = 0, False
    if has_mechanisms and not _take_out_mechanisms(problem, work, genes, values):
        return math.inf, 0
    width = 2  # the target and the intercept
    for gene in range(problem.layout.first_shared, len(genes)):
        root = genes[gene, 0]
        work.column_of[gene], work.is_tuned[gene] = 0, False
        if work.keys[gene] and root < 0:
            for level in range(problem.level_starts[-root - 1], problem.level_starts[-root]):
                use_row(work, width, FIRST_LEVEL + level)
                width += 1
        elif work.keys[gene]:
            length, _ = read_gene(genes[gene], problem.link.multiplies, work.tree)
            key = gene_key(genes[gene], values[gene], work.tree, length)
            slot, work.is_tuned[gene] = find_slot(work, key, width)
            if work.stored_keys[slot] != key:
                if not _store_gene(problem, work, genes[gene], values[gene], length, slot):
                    return math.inf, 0
                work.stored_keys[slot] = key
            use_row(work, width, slot)
            if has_mechanisms and root >= FIRST_INPUT and work.dimensions[gene]:
                properties[PRIOR_SCALE, width] = problem.prior.inexact_scale
            work.column_of[gene] = width
            width += 1
    multiply_columns(problem, work, 0, width)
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
    if problem.link.is_guarded and problem.link.multiplies and blows_up(problem, work, genes, values, width):
        return math.inf, 0
    for row in range(problem.layout.n_mechanisms):
        if work.keys[MOST_MECHANISMS + row]:
            odds = 1.0 + (values[row, OWN_EXPONENT] / problem.prior.weight_scale) ** 2 / PRIOR_FREEDOM
            loss *= math.pow(odds, (PRIOR_FREEDOM + 1) / problem.effective_sample_size)
    if breaks_a_trend(problem, work, width):
        loss *= CONSTRAINT_PENALTY
    lowest = work.weights[1]
    for i in range(2, width):
        lowest += min(work.weights[i] * properties[LOW, i], work.weights[i] * properties[HIGH, i])
    is_valid = loss >= 0 and (lowest > 0 or not problem.link.must_be_positive)
    return (loss if is_valid else math.inf), width


@inner
def _take_out_mechanisms(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> bool:
    """Make the target what the mechanisms leave of it. False if they are refused."""
    key = mechanisms_key(problem, work, genes, values)
    slot, work.is_tuned[0] = find_slot(work, key, 0)
    if work.stored_keys[slot] != key:
        work.parts_key[0] = 0
        if not run_mechanisms(problem, work, genes, values):
            return False
        column, left = work.nodes[0], work.store[slot]
        joined_logarithm(work, column)
        whiten(problem.whitener, column, left)
        for i in range(len(left)):
            left[i] = problem.target[i] - left[i]
        work.stored_keys[slot] = work.parts_key[0] = key
    work.rows[0] = slot
    return True


@inner
def _store_gene(
    problem: ProblemArrays, work: Workspace, gene: np.ndarray, values: np.ndarray, length: int, slot: int
) -> bool:
    """Put the gene's whitened column in the cache. False if it is refused."""
    if not express(problem, work, gene, values, length):
        return False
    first = first_node(problem.link.multiplies, gene)
    is_logged = problem.link.multiplies and first == 0
    column, properties = work.nodes[first], work.stored_properties[slot]
    tests = column[: problem.n_rows]
    properties[PRIOR_SCALE] = (
        problem.prior.weight_scale
        if is_logged
        else problem.prior.weight_scale / math.sqrt(dot(tests, tests) / len(tests))
    )
    if problem.link.must_be_positive:
        properties[LOW], properties[HIGH] = enclose_gene(
            gene, values, work.tree, length, problem.stated_box, work.bounds
        )
    whiten(problem.whitener, column, work.store[slot])
    return True
