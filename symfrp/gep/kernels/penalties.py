"""What counts against a chromosome besides its error: its shape, and the constraints that it breaks."""

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.karva import (
    FIRST_INPUT,
    expressed_length,
    first_node,
)
from symfrp.gep.kernels.layout import PRODUCT
from symfrp.gep.kernels.sizes import INPUT_BITS
from symfrp.gep.kernels.workspace import Workspace

REPEAT_COST = 6.0
"""The evidence, as twice a log likelihood, that an input must bring to appear once more. Repeats bend trends."""
EXPONENTIAL_COST = 6.0
"""For exp(w * x) where a power of x would do. It runs away just beyond the tests."""

_SEARCH_NODE_COST = 2.5
"""Less than the choice charges for a node, so that the front shows some equations beyond the chosen one."""
CONSTRAINT_PENALTY = 1e20
"""A chromosome that breaks a constraint lives only until one of its size does not."""
_MOST_PENALTIES = 10
_TREND_TOLERANCE = 1e-9


@inner
def shape_cost(problem: ProblemArrays, genes: np.ndarray, keys: np.ndarray) -> float:
    """The handicap of a chromosome against a plain power law of its size."""
    seen, cost = 0, 0.0
    for gene in range(len(genes)):
        length = expressed_length(genes[gene]) if keys[gene] else 0
        first = first_node(problem.link.multiplies, genes[gene])
        cost += _SEARCH_NODE_COST * max(length - 1 - first, 0)
        could_be_a_power = length > 0 and first > 0
        for symbol in genes[gene, :length]:
            if symbol >= FIRST_INPUT:
                could_be_a_power &= problem.wide_box[symbol - FIRST_INPUT, 0] > 0
                bit = 1 << (symbol - FIRST_INPUT) % INPUT_BITS
                cost += REPEAT_COST * (seen & bit != 0)
                seen |= bit
        cost += EXPONENTIAL_COST * could_be_a_power
    return cost


@inner
def at_probe(problem: ProblemArrays, work: Workspace, width: int, probe: int) -> float:
    """The chromosome that was just fitted at one probe point, on the scale of the link."""
    place = problem.n_rows + probe
    total = -work.store[work.rows[0], place]  # the target is zero there, less the mechanisms
    for i in range(1, width):
        total += work.weights[i] * work.store[work.rows[i], place]
    return total


@inner
def breaks_a_trend(problem: ProblemArrays, work: Workspace, width: int) -> bool:
    """Whether the chromosome that was just fitted moves the wrong way between any two probe points."""
    last = 0.0
    for probe in range(len(problem.probe_signs)):
        total = at_probe(problem, work, width, probe)
        total = total + problem.probe_form[probe] if problem.link.multiplies else total * problem.probe_form[probe]
        if problem.probe_signs[probe] * (total - last) < -_TREND_TOLERANCE * abs(total):
            return True
        last = total
    return False


@inner
def count_missing(problem: ProblemArrays, work: Workspace, genes: np.ndarray) -> int:
    """How many of the required inputs are not expressed, up to the most that the loss can show."""
    missing = 0
    for wanted in problem.required:
        is_found = False
        for row in range(problem.layout.n_mechanisms):
            if work.keys[row] and wanted >= 0:
                is_found |= problem.products.exponents[genes[row, PRODUCT], wanted - FIRST_INPUT] != 0
        for gene in range(problem.layout.first_own, len(genes)):
            if work.keys[gene] and wanted >= 0:
                is_found |= (work.input_bits[gene] & problem.terminals.input_bits[wanted - FIRST_INPUT]) != 0
            elif work.keys[gene]:
                is_found |= genes[gene, 0] == wanted
        missing += not is_found
    return min(missing, _MOST_PENALTIES)
