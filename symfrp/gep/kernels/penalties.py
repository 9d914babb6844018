"""What counts against a chromosome besides its error: its size, its shape, and the constraints that it breaks."""

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.grammar import is_printable
from symfrp.gep.kernels.karva import CONSTANT, FIRST_INPUT, expressed_length, first_node, gene_key, read_gene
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
_INPUT_BITS = 63
"""The inputs seen so far are kept as the bits of one integer."""


@inner
def estimate_size(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray) -> int:
    """About the printed size. Silences constant and repeated genes in `work.keys`."""
    total = 1
    for gene in range(len(genes)):
        root = genes[gene, 0]
        length, size = read_gene(genes[gene], problem.is_product, work.tree)
        if not is_printable(genes[gene], work.tree, length, problem.is_product):
            return problem.max_size + 1
        key = np.uint64(0) if root == CONSTANT else gene_key(genes[gene], values[gene], work.tree, length)
        for earlier in range(gene):
            if work.keys[earlier] == key:
                key = np.uint64(0)
        work.keys[gene] = key
        if key:
            if root < 0:  # a category prints a value for each level
                size = 1 + problem.level_starts[-root] - problem.level_starts[-root - 1]
            total += size + (total == 1)  # the first gene also brings the link's own node
    return total


@inner
def shape_cost(problem: ProblemArrays, genes: np.ndarray, keys: np.ndarray) -> float:
    """The handicap of a chromosome against a plain power law of its size."""
    seen, cost = 0, 0.0
    for gene in range(len(genes)):
        length = expressed_length(genes[gene]) if keys[gene] else 0
        first = first_node(problem.is_product, genes[gene])
        cost += _SEARCH_NODE_COST * max(length - 1 - first, 0)
        could_be_a_power = length > 0 and first > 0
        for symbol in genes[gene, :length]:
            if symbol >= FIRST_INPUT:
                could_be_a_power &= problem.wide_box[symbol - FIRST_INPUT, 0] > 0
                bit = 1 << (symbol - FIRST_INPUT) % _INPUT_BITS
                cost += REPEAT_COST * (seen & bit != 0)
                seen |= bit
        cost += EXPONENTIAL_COST * could_be_a_power
    return cost


@inner
def breaks_a_trend(problem: ProblemArrays, work: Workspace, width: int) -> bool:
    """Whether the chromosome that was just fitted moves the wrong way between any two probe points."""
    last = 0.0
    for probe in range(len(problem.probe_signs)):
        total = 0.0
        for i in range(1, width):
            total += work.weights[i] * work.store[work.rows[i], problem.n_rows + probe]
        total = total + problem.probe_form[probe] if problem.is_product else total * problem.probe_form[probe]
        if problem.probe_signs[probe] * (total - last) < -_TREND_TOLERANCE * abs(total):
            return True
        last = total
    return False


@inner
def count_missing(problem: ProblemArrays, genes: np.ndarray) -> int:
    """How many of the required inputs are not expressed, up to the most that the loss can show."""
    missing = 0
    for wanted in problem.required:
        is_found = False
        for gene in range(len(genes)):
            for position in range(expressed_length(genes[gene]) if wanted >= 0 else 1):
                is_found |= genes[gene, position] == wanted
        missing += not is_found
    return min(missing, _MOST_PENALTIES)
