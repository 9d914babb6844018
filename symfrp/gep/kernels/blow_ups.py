"""Fitted shapes that predict the tests, and then run away just beyond them."""

import math

import numpy as np

from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.compiling import inner
from symfrp.gep.kernels.grammar import LARGEST_EXPONENT
from symfrp.gep.kernels.karva import EXP
from symfrp.gep.kernels.layout import OWN_EXPONENT, PRODUCT
from symfrp.gep.kernels.penalties import at_probe
from symfrp.gep.kernels.sizes import INPUT_BITS
from symfrp.gep.kernels.workspace import Workspace

LARGE_EXPONENT = 1.0
"""Two factors that hold the same input may not both have an exponent beyond this: they could cancel."""
_BEYOND_A_CAP = 1.2
"""Nor may a power of a mechanism's own input go beyond this. At 1 it may only be capping that input."""
MOST_CHANGE_BY_ABSENCE = 10.0
"""Taking one component from a typical member may change the result by this factor at most."""


@inner
def blows_up(problem: ProblemArrays, work: Workspace, genes: np.ndarray, values: np.ndarray, width: int) -> bool:
    """Whether the product that was just fitted has a wild exponent, or all but vanishes without some component."""
    n_places, in_mechanisms, in_large_powers = problem.layout.n_mechanisms, 0, 0
    for row in range(n_places):
        for place in range(problem.products.exponents.shape[1] if work.keys[row] else 0):
            in_mechanisms |= (problem.products.exponents[genes[row, PRODUCT], place] != 0) << place % INPUT_BITS
    for gene in range(n_places, len(genes)):
        if not work.keys[gene] or genes[gene, 0] < 0 or genes[gene, 0] == EXP:
            continue
        is_own = gene < problem.layout.first_shared
        exponent = abs(values[gene - n_places, OWN_EXPONENT] if is_own else work.weights[work.column_of[gene]])
        if exponent > LARGE_EXPONENT:
            rivals = in_large_powers | (in_mechanisms if work.dimensions[gene] and exponent > _BEYOND_A_CAP else 0)
            if exponent > LARGEST_EXPONENT or work.input_bits[gene] & rivals:
                return True
            in_large_powers |= work.input_bits[gene]
    typical = len(problem.probe_signs)
    for absence in range(1, problem.n_absences + 1):
        change = at_probe(problem, work, width, typical + absence) - at_probe(problem, work, width, typical)
        if not abs(change) < math.log(MOST_CHANGE_BY_ABSENCE):
            return True
    return False
