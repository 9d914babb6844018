"""The rules that a fitted chromosome must obey, and the cost of breaking them."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import compiled, inner
from symfrp.gep.kernels.grammar import LARGEST_EXPONENT
from symfrp.gep.kernels.karva import EXP, FIRST_INPUT, MAX
from symfrp.gep.kernels.layout import PRODUCT
from symfrp.gep.kernels.slopes import HIGHEST, LOWEST, MEAN, add_slopes
from symfrp.gep.kernels.workspace import Workspace

CONSTRAINT_PENALTY = 1e20
"""A factor on the loss. A chromosome that breaks a constraint survives only until one of its size meets them all."""
_FLAT = 1e-3
"""A slope that is smaller than this counts as zero. Rounding the exponent removes it."""
_MOST_CHANGE_BY_ABSENCE = 10.0
"""Removing one component from a typical member may change the result by this factor at most."""


@compiled
def cost_of_rules(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray, width: int) -> float:
    """Return the cost of the trends and rules that the fitted chromosome breaks. It is infinite for an unsafe one."""
    add_slopes(problem, work, genes, values)
    trends, totals, cost = problem.trends, work.total_slopes, 0.0
    is_wrong_way = False
    for place in range(len(totals)):
        falls, rises = totals[place, LOWEST] < -_FLAT, totals[place, HIGHEST] > _FLAT
        is_wrong_way |= (falls and trends.directions[place] > 0) or (rises and trends.directions[place] < 0)
        cost += trends.reversal_costs[place] * (falls and rises)
    cost += problem.evidence * math.log(CONSTRAINT_PENALTY) * is_wrong_way
    if not (problem.link.is_guarded and problem.link.multiplies):
        return cost
    if _is_unsafe(problem, work, genes, width):
        return math.inf
    is_broken = _undoes_something(problem, work, genes) or _repeats_a_power(problem, work, genes)
    return cost + problem.evidence * math.log(problem.prior.broken_rule) * is_broken


@inner
def _is_unsafe(problem: ProblemArrays, work: Workspace, genes: np.ndarray, width: int) -> bool:
    """Return whether a modifier has an extreme exponent, or removing one component changes the result too much."""
    for gene in range(problem.layout.first_own, len(genes)):
        if abs(work.exponents[gene]) > LARGEST_EXPONENT and genes[gene, 0] != EXP:
            return True
    store, rows, typical = work.store, work.rows, problem.n_rows
    for lacking in range(typical + 1, len(problem.target)):
        change = store[rows[0], typical] - store[rows[0], lacking]  # the target there is zero, less the mechanisms
        for i in range(2, width):
            change += work.weights[i] * (store[rows[i], lacking] - store[rows[i], typical])
        if not abs(change) < math.log(_MOST_CHANGE_BY_ABSENCE):
            return True
    return False


@inner
def _undoes_something(problem: ProblemArrays, work: Workspace, genes: np.ndarray) -> bool:
    """Return whether modifiers cancel much of a mechanism's power, or of each other's, on average over the tests."""
    prior, rates, slopes, exponents = problem.prior, problem.trends.product_rates, work.slopes, work.exponents
    for move in range(slopes.shape[1]):
        power = 0.0
        for row in range(problem.layout.n_mechanisms):
            if work.keys[row] and abs(rates[genes[row, PRODUCT], move]) > abs(power):
                power = rates[genes[row, PRODUCT], move]
        rise = fall = changed = undone = 0.0
        for gene in range(problem.layout.first_own, len(genes)):
            slope = exponents[gene] * slopes[gene, move, MEAN] if exponents[gene] else 0.0
            rise, fall = rise + max(slope, 0.0), fall + max(-slope, 0.0)
            # A cap leaves the power as it is for most members, so it counts as a ratio does.
            is_cap = genes[gene, 0] == MAX and slope * power < 0
            if slope and power and work.dimensions[gene] and not is_cap:
                changed += abs(slope / power)
            elif slope * power < 0:
                undone += abs(slope / power)
        if changed / prior.most_changed + undone / prior.most_undone > 1 or min(rise, fall) > prior.most_cancelled:
            return True
    return False


@inner
def _repeats_a_power(problem: ProblemArrays, work: Workspace, genes: np.ndarray) -> bool:
    """Return whether an input would be printed under two plain powers. A size effect, or two ratios, may repeat one."""
    terminals, in_powers, in_ratios = problem.terminals, 0, 0
    for gene in range(problem.layout.first_own, len(genes)):
        terminal = genes[gene, 0] - FIRST_INPUT
        if terminal < 0 or not work.exponents[gene]:
            continue
        bits = terminals.input_bits[terminal]
        if bits & in_powers or (bits & in_ratios and not terminals.is_ratio[terminal]):
            return True
        if terminals.is_ratio[terminal]:
            in_ratios |= bits
            continue
        in_powers |= bits
        if not terminals.is_size[terminal] and not _can_join_mechanisms(problem, work, genes, gene):
            return True
    return False


@inner
def _can_join_mechanisms(problem: ProblemArrays, work: Workspace, genes: np.ndarray, gene: int) -> bool:
    """Return whether no mechanism uses the gene's quantity, or it is a strength whose power can merge with theirs."""
    products, terminal, layout = problem.products, genes[gene, 0] - FIRST_INPUT, problem.layout
    least, greatest, is_held = math.inf, -math.inf, False
    for row in range(layout.n_mechanisms):
        if work.keys[row] and (gene >= layout.first_shared or gene == layout.first_own + row):
            is_held |= (products.input_bits[genes[row, PRODUCT]] & work.input_bits[gene]) != 0
            power = products.exponents[genes[row, PRODUCT], terminal] if problem.terminals.is_stress[terminal] else 0.0
            least, greatest = min(least, power), max(greatest, power)
    return not is_held or (0 < least == greatest <= 1 - work.exponents[gene])


@inner
def cost_of_missing(problem: ProblemArrays, work: Workspace, genes: np.ndarray) -> float:
    """Return the cost of the required inputs that the chromosome does not express."""
    held = 0
    for row in range(problem.layout.n_mechanisms):
        held |= problem.products.input_bits[genes[row, PRODUCT]] if work.keys[row] else 0
    for gene in range(problem.layout.first_own, len(genes)):
        held |= work.input_bits[gene]
    missing = 0
    for wanted in problem.required:
        is_found = wanted >= 0 and (held & problem.terminals.input_bits[wanted - FIRST_INPUT]) != 0
        for gene in range(problem.layout.first_shared, len(genes)):
            is_found |= genes[gene, 0] == wanted
        missing += not is_found
    return problem.evidence * math.log(CONSTRAINT_PENALTY) * min(missing, 10)  # more would overflow the loss
