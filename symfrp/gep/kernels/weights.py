"""A chromosome's columns, one for each gene or level, and their least-squares weights."""

import math
from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inlined, inner
from symfrp.gep.kernels.enclosure import enclose_gene
from symfrp.gep.kernels.expression import express
from symfrp.gep.kernels.karva import FIRST_INPUT, first_node, gene_key, read_gene
from symfrp.gep.kernels.layout import OWN_EXPONENT
from symfrp.gep.kernels.least_squares import PRIOR_FREEDOM, dot, solve_shrunk
from symfrp.gep.kernels.mechanisms import count_mechanisms, joined_logarithm, mechanisms_key, run_mechanisms
from symfrp.gep.kernels.rules import cost_of_rules
from symfrp.gep.kernels.slopes import measure_slopes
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


class Fit(NamedTuple):
    """How well a chromosome fits at its best weights."""

    misfit: float
    """The mean squared residual, raised by the prior on the weights."""
    rule_cost: float
    width: int
    """The number of its columns."""


NO_FIT = Fit(math.inf, 0.0, 0)


@inner
def fit_weights(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> Fit:
    """Solve for the weights of a chromosome whose size was just estimated. Mark its new genes in `work.is_tuned`."""
    width = _gather_columns(problem, work, genes, values)
    if not width:
        return NO_FIT
    multiply_columns(problem, work, 0, width)
    count, properties, weights = problem.effective_sample_size, work.properties, work.weights
    floor = problem.least_squares_floor
    misfit = solve_shrunk(work.gram, properties[PRIOR_SCALE], width, count, floor, work.ridges, work.factor, weights)
    for gene in range(problem.layout.first_shared, len(genes)):
        work.exponents[gene] = weights[work.column_of[gene]] if work.column_of[gene] else 0.0
    for row in range(problem.layout.n_mechanisms):
        own = problem.layout.first_own + row
        work.exponents[own] = values[row, OWN_EXPONENT] if work.keys[own] else 0.0
        if work.keys[own]:
            odds = 1.0 + (work.exponents[own] / problem.prior.weight_scale) ** 2 / PRIOR_FREEDOM
            misfit *= math.pow(odds, (PRIOR_FREEDOM + 1) / count)
    lowest = weights[1]
    for i in range(2, width):
        lowest += min(weights[i] * properties[LOW, i], weights[i] * properties[HIGH, i])
    if not misfit >= 0 or (problem.link.must_be_positive and not lowest > 0):
        return NO_FIT
    rule_cost = cost_of_rules(problem, work, genes, values, width)
    return Fit(misfit, rule_cost, width) if rule_cost < math.inf else NO_FIT


@inlined
def _gather_columns(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> int:
    """Point `work.rows` at the chromosome's columns, and return their number. Return 0 if a gene is rejected."""
    has_mechanisms = count_mechanisms(problem, work) > 0
    work.rows[0], work.is_tuned[0] = 0, False
    if has_mechanisms and not _take_out_mechanisms(problem, work, genes, values):
        return 0
    width = 2  # the target and the intercept
    for gene in range(problem.layout.first_own, len(genes)):
        root = genes[gene, 0]
        work.column_of[gene], work.is_tuned[gene] = 0, False
        if not work.keys[gene]:
            continue
        if root < 0:
            for level in range(problem.level_starts[-root - 1], problem.level_starts[-root]):
                use_row(work, width, FIRST_LEVEL + level)
                width += 1
            continue
        symbols, constants = genes[gene], values[gene]
        length, _ = read_gene(symbols, problem.link.multiplies, work.tree)
        key = gene_key(symbols, constants, work.tree, length)
        if gene >= problem.layout.first_shared:
            slot, work.is_tuned[gene] = find_slot(work, key, width)
            if work.stored_keys[slot] != key:
                if not _store_gene(problem, work, symbols, constants, length, slot):
                    return 0
                work.stored_keys[slot] = key
            use_row(work, width, slot)
            if has_mechanisms and root >= FIRST_INPUT and work.dimensions[gene]:
                work.properties[PRIOR_SCALE, width] = problem.prior.inexact_scale
            work.column_of[gene] = width
            width += 1
        if work.slope_keys[gene] != key and len(work.total_slopes):
            measure_slopes(problem, work, symbols, constants, length, work.slopes[gene])
            work.slope_keys[gene] = key
    return width


@inlined
def _take_out_mechanisms(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> bool:
    """Subtract the logarithm of the mechanisms from the target. Return False if they are rejected."""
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


@inlined
def _store_gene(
    problem: ProblemArrays, work: Workspace, gene: np.ndarray, values: np.ndarray, length: int, slot: int
) -> bool:
    """Put the gene's whitened column in the cache. Return False if the gene is rejected."""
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
