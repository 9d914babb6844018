"""The evaluation of a gene's column, with checks that it is defined and supported by enough tests."""

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.enclosure import enclose_gene
from symfrp.gep.kernels.interpreter import run_gene
from symfrp.gep.kernels.karva import first_node
from symfrp.gep.kernels.logarithm import take_logs
from symfrp.gep.kernels.support import is_supported
from symfrp.gep.kernels.workspace import Workspace

_SMALLEST_NORMAL = float(np.finfo(float).tiny)


@inner
def express(problem: ProblemArrays, work: Workspace, gene: np.ndarray, values: np.ndarray, length: int) -> bool:
    """Write the column of the last gene read to its `first_node`, on the link's scale. Return False if rejected."""
    first = first_node(problem.link.multiplies, gene)
    is_logged = problem.link.multiplies and first == 0
    low, high = enclose_gene(gene, values, work.tree, length, problem.wide_box, work.bounds)
    if not low < high or (is_logged and low < _SMALLEST_NORMAL):
        return False
    run_gene(gene, values, work.tree, length, first, problem.inputs, work.nodes)
    is_guarded = problem.link.is_guarded and problem.link.multiplies
    if not is_supported(gene, work.tree, length, work.nodes, problem.studies, is_guarded):
        return False
    if is_logged:
        take_logs(work.nodes[0])
    return True
