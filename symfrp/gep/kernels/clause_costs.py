"""What a clause is charged for each thing that it says, in units of twice a log likelihood.

A cost is about twice the logarithm of the odds against that feature, before the tests are seen.
"""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.karva import ADD, FIRST_INPUT, SUB, arity, expressed_length, first_node, is_constant
from symfrp.gep.kernels.loci import JOIN, LEAST, MOST_MECHANISMS, OWN_EXPONENT, PRODUCT
from symfrp.gep.kernels.mechanisms import count_mechanisms
from symfrp.gep.kernels.penalties import REPEAT_COST
from symfrp.gep.kernels.workspace import Workspace

_COEFFICIENT_COST = 5.0
"""For each mechanism after the first."""
_LEAST_GOVERNS_COST = 3.0
_SAME_SOURCE_COST = 4.0
"""For a mechanism that draws on the same strength as another."""
_SAME_SECTION_CREDIT = 4.0
"""For one that acts over the same section as another, as in b * d * (vc + vs)."""
_LONE_SECTION_COST = 16.0
"""For a smeared stress that acts over a section of its own, as in b * d * vc + d^2 * vs."""
_OWN_MODIFIER_COST = 9.0

_NODE_COST = 3.0
_MIXTURE_COST = 16.0
"""For a second quantity in a modifier, unless the two are added as cement and slag are."""
_EXPONENTIAL_COST = 10.0
"""For exp(w * x) where a power of x would do."""
_SHIFT_CREDIT = 4.0
"""For (1 + x / c)^w where x can be zero: that is the plainest power that it can have."""
_WEAKER_WHEN_LARGER = 0.4
"""The share of a size effect's cost that is let off when it runs the usual way, which is also the safe one."""
_TABLE_COST = 4.0

_DEAREST_WEIGHT = 6.0
_INPUT_CREDIT = 2.0
"""The user chose the inputs because they are likely to matter."""
_INEXACT_CREDIT = 1.0
"""In its place, for a power that spoils the mechanisms' exact dimension."""
_LEAST_WEIGHT_SHARE = 0.5
"""A plain factor is cheap to print, so up to twice as many tests count for it as for a shape."""


@inner
def clause_cost(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray, width: int) -> float:
    """The whole cost of the chromosome that was just fitted."""
    cost = _mechanisms_cost(problem, work, genes) + _weights_cost(problem, work, genes, width)
    for gene in range(problem.first_shared // 2, len(genes)):
        if work.keys[gene]:
            root, is_own = genes[gene, 0], gene < problem.first_shared
            cost += _TABLE_COST * (root < 0)
            if root >= FIRST_INPUT and work.dimensions[gene] != 0:
                exponent = (
                    values[gene - MOST_MECHANISMS, OWN_EXPONENT] if is_own else work.weights[work.column_of[gene]]
                )
                cost -= _WEAKER_WHEN_LARGER * problem.terminals.costs[root - FIRST_INPUT] * (exponent < 0)
            cost += _modifier_cost(problem, genes[gene], work.dimensions[gene]) + _OWN_MODIFIER_COST * is_own
    return cost


@inner
def _mechanisms_cost(problem: ProblemArrays, work: Workspace, genes: np.ndarray) -> float:
    products, count = problem.products, count_mechanisms(problem, work)
    if count == 0:
        return problem.no_mechanism_cost
    cost = _COEFFICIENT_COST * (count - 1) + _LEAST_GOVERNS_COST * (count > 1 and genes[0, JOIN] == LEAST)
    for row in range(problem.first_shared // 2):
        if not work.keys[row]:
            continue
        product, shares_source, shares_section = genes[row, PRODUCT], False, False
        for earlier in range(row):
            if work.keys[earlier]:
                shares_source |= products.sources[genes[earlier, PRODUCT]] == products.sources[product]
                shares_section |= products.sections[genes[earlier, PRODUCT]] == products.sections[product]
        is_lone = count > 1
        for other in range(MOST_MECHANISMS):
            if other != row and work.keys[other]:
                is_lone &= products.sections[genes[other, PRODUCT]] != products.sections[product]
        cost += products.costs[product] + _LONE_SECTION_COST * (is_lone and products.is_smeared[product])
        cost += _SAME_SOURCE_COST if shares_source else -_SAME_SECTION_CREDIT * shares_section
    return cost


@inner
def _modifier_cost(problem: ProblemArrays, symbols: np.ndarray, dimension: float) -> float:
    length, first = expressed_length(symbols), first_node(problem.is_product, symbols)
    cost = _NODE_COST * (length - 1 - first)
    could_be_a_power, child = first > 0, 1
    for position in range(length):
        symbol = symbols[position]
        if symbol >= FIRST_INPUT:
            could_be_a_power &= problem.wide_box[symbol - FIRST_INPUT, 0] > 0
            cost += problem.terminals.costs[symbol - FIRST_INPUT]
            for earlier in range(position):
                cost += REPEAT_COST * (symbols[earlier] == symbol)
        elif arity(symbol) == 2 and not is_constant(symbols[child]) and not is_constant(symbols[child + 1]):
            is_like_sum = symbol <= SUB and dimension != 0
            cost += _MIXTURE_COST * (not is_like_sum)
        child += arity(symbol)
    is_shifted = length == 3 and symbols[0] == ADD and is_constant(symbols[1]) != is_constant(symbols[2])
    if is_shifted and problem.wide_box[max(symbols[1], symbols[2]) - FIRST_INPUT, 0] == 0:
        cost -= _SHIFT_CREDIT
    return cost + _EXPONENTIAL_COST * could_be_a_power


@inner
def _weights_cost(problem: ProblemArrays, work: Workspace, genes: np.ndarray, width: int) -> float:
    """Each weight's Occam factor: the log of its variance before the tests over that after."""
    cost, has_mechanisms = 0.0, count_mechanisms(problem, work) > 0
    for column in range(2, width):
        shrinkage = work.factor[column, column] ** 2 * work.ridges[column]
        occam_factor, credit = -math.log(max(shrinkage, math.exp(-_DEAREST_WEIGHT))), 0.0
        for gene in range(problem.first_shared, len(genes)):
            if work.column_of[gene] == column:
                is_inexact = has_mechanisms and genes[gene, 0] >= FIRST_INPUT and work.dimensions[gene] != 0
                credit = _INEXACT_CREDIT if is_inexact else _INPUT_CREDIT
        cost += max(occam_factor - credit, 0.0)
    return cost * max(problem.evidence / problem.effective_sample_size, _LEAST_WEIGHT_SHARE)
