"""A gene's column, once it is shown to be defined and to rest on enough tests."""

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
    """Leave the column of the gene last read, on the scale of the link, at its `first_node`. False if it is refused."""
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
