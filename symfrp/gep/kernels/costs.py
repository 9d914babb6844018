"""The prior costs of a chromosome's mechanisms, of the shapes of its genes and of their weights."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import compiled, inner
from symfrp.gep.kernels.karva import ADD, FIRST_INPUT, MAX, SUB, arity, expressed_length, first_node, is_constant
from symfrp.gep.kernels.layout import JOIN, LEAST, MOST_MECHANISMS, PRODUCT
from symfrp.gep.kernels.mechanisms import count_mechanisms
from symfrp.gep.kernels.slopes import HIGHEST, LOWEST
from symfrp.gep.kernels.workspace import Workspace


@compiled
def cost_of_form(problem: ProblemArrays, work: Workspace, genes: np.ndarray, width: int) -> float:
    """Return the cost of the chromosome that was just fitted, apart from any rule that it breaks."""
    prior, terminals, seen, in_mechanisms = problem.prior, problem.terminals, 0, 0
    cost = _mechanisms_cost(problem, work, genes) + _weights_cost(problem, work, genes, width)
    for row in range(problem.layout.n_mechanisms):
        in_mechanisms |= problem.products.input_bits[genes[row, PRODUCT]] if work.keys[row] else 0
    for gene in range(problem.layout.first_own, len(genes)):
        if not work.keys[gene]:
            continue
        root = genes[gene, 0]
        cost += prior.table * (root < 0) + prior.own_modifier * (gene < problem.layout.first_shared)
        cost += _shape_cost(problem, genes[gene], work.dimensions[gene])
        for position in range(expressed_length(genes[gene])):
            terminal = genes[gene, position] - FIRST_INPUT
            if terminal < 0:
                continue
            bits = terminals.input_bits[terminal]
            if not terminals.is_size[terminal]:
                cost += terminals.costs[terminal] + prior.repeat * (seen & bits != 0)
                seen |= bits
            elif in_mechanisms:
                is_usual = -prior.steepest_size_effect < _steepest_fall(work, gene) < 0
                cost += terminals.costs[terminal] * (1 - prior.weaker_when_larger * is_usual)
            else:
                cost += prior.repeat * (seen & bits != 0)
                seen |= bits
            if terminals.is_stress[terminal] and bits & in_mechanisms and position > 0:
                cost += prior.bent_strength * (root != MAX or _steepest_fall(work, gene) == 0)
    return cost


@inner
def _steepest_fall(work: Workspace, gene: int) -> float:
    """Return the least slope of the modifier with any input, or 0 if it never falls."""
    exponent, steepest = work.exponents[gene], 0.0
    for move in range(work.slopes.shape[1]):
        steepest = min(steepest, exponent * work.slopes[gene, move, LOWEST if exponent > 0 else HIGHEST])
    return steepest


@inner
def _mechanisms_cost(problem: ProblemArrays, work: Workspace, genes: np.ndarray) -> float:
    products, count = problem.products, count_mechanisms(problem, work)
    if count == 0:
        return problem.no_mechanism_cost
    cost = problem.prior.further_mechanism * (count - 1) + problem.prior.least_governs * (
        count > 1 and genes[0, JOIN] == LEAST
    )
    for row in range(problem.layout.n_mechanisms):
        if not work.keys[row]:
            continue
        product, shares_source, shares_section = genes[row, PRODUCT], False, False
        for earlier in range(row):
            if work.keys[earlier]:
                has_source = products.sources[genes[earlier, PRODUCT]] == products.sources[product]
                has_section = products.sections[genes[earlier, PRODUCT]] == products.sections[product]
                shares_source, shares_section = shares_source or has_source, shares_section or has_section
                cost += problem.prior.same_mechanism * (has_source and has_section)
        is_lone = count > 1
        for other in range(MOST_MECHANISMS):
            if other != row and work.keys[other]:
                is_lone &= products.sections[genes[other, PRODUCT]] != products.sections[product]
        cost += products.costs[product] + problem.prior.lone_section * (is_lone and products.is_smeared[product])
        cost += problem.prior.same_source if shares_source else problem.prior.same_section * shares_section
    return cost


@inner
def _shape_cost(problem: ProblemArrays, symbols: np.ndarray, dimension: float) -> float:
    length, first = expressed_length(symbols), first_node(problem.link.multiplies, symbols)
    cost = problem.prior.node * (length - 1 - first)
    could_be_a_power, child = first > 0, 1
    for position in range(length):
        symbol = symbols[position]
        if symbol >= FIRST_INPUT:
            could_be_a_power &= problem.wide_box[symbol - FIRST_INPUT, 0] > 0
        elif arity(symbol) == 2 and not is_constant(symbols[child]) and not is_constant(symbols[child + 1]):
            is_like_sum = symbol <= SUB and dimension != 0
            cost += problem.prior.mixture * (problem.link.is_clause and not is_like_sum)
        child += arity(symbol)
    is_shifted = length == 3 and symbols[0] == ADD and is_constant(symbols[1]) != is_constant(symbols[2])
    if problem.link.multiplies and is_shifted and problem.wide_box[max(symbols[1], symbols[2]) - FIRST_INPUT, 0] == 0:
        cost += problem.prior.shift
    return cost + problem.prior.exponential * could_be_a_power


@inner
def _weights_cost(problem: ProblemArrays, work: Workspace, genes: np.ndarray, width: int) -> float:
    """Return the cost of the weights, from their Occam factors: the log of the prior over the posterior variance."""
    cost, has_mechanisms = 0.0, count_mechanisms(problem, work) > 0
    for column in range(2, width):
        shrinkage = work.factor[column, column] ** 2 * work.ridges[column]
        occam_factor, credit = -math.log(max(shrinkage, math.exp(-problem.prior.weight))), 0.0
        for gene in range(problem.layout.first_shared, len(genes)):
            if work.column_of[gene] == column:
                is_inexact = has_mechanisms and genes[gene, 0] >= FIRST_INPUT and work.dimensions[gene] != 0
                credit = problem.prior.offered_inexact_input if is_inexact else problem.prior.offered_input
        cost += max(occam_factor + credit, 0.0)
    return cost * max(problem.evidence / problem.effective_sample_size, problem.prior.least_weight_share)
