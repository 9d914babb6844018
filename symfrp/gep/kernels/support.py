"""How many tests and studies a cap or a bend rests on. One that rests on few is fitting their quirks."""

import numpy as np

from symfrp.gep.kernels.compiling import compiled, inner
from symfrp.gep.kernels.karva import MAX, MIN, SUB, Tree

FEWEST_STUDIES = 3
CAP_MARGIN = 0.15
"""A study counts for one side of a cap if it has a test this far beyond it. Else a steep cap could act as a step."""
_FELT = 0.25
"""A term of a sum is felt in a test where it is at least this share of the rest, and the rest is not zero."""
_CAP_SHARE = 0.05
"""Each side of a cap must also govern this share of the tests."""


@compiled
def is_fair_cap(x: np.ndarray, y: np.ndarray, studies: np.ndarray, margin: float) -> bool:
    """Whether each side of a min or max governs enough. Both functions here need the tests sorted by study."""
    return _governs(x, y, studies, margin) and _governs(y, x, studies, margin)


@compiled
def is_fair_bend(x: np.ndarray, y: np.ndarray, studies: np.ndarray) -> bool:
    """Whether each of two terms that are added is felt beside the other in enough studies."""
    return _is_felt(x, y, studies) and _is_felt(y, x, studies)


@inner
def _governs(x: np.ndarray, y: np.ndarray, studies: np.ndarray, margin: float) -> bool:
    n_tests, n_studies, last_study = 0, 0, -1
    for row in range(len(studies)):
        lead = x[row] - y[row]
        n_tests += lead > 0
        if lead > margin * abs(y[row]) and studies[row] != last_study:
            n_studies, last_study = n_studies + 1, studies[row]
        if n_studies >= FEWEST_STUDIES and n_tests >= _CAP_SHARE * len(studies):
            return True
    return False


@inner
def _is_felt(x: np.ndarray, y: np.ndarray, studies: np.ndarray) -> bool:
    n_studies, last_study = 0, -1
    for row in range(len(studies)):
        if abs(x[row]) > _FELT * abs(y[row]) > 0 and studies[row] != last_study:
            n_studies, last_study = n_studies + 1, studies[row]
            if n_studies >= FEWEST_STUDIES:
                return True
    return False


@inner
def is_supported(
    symbols: np.ndarray, tree: Tree, length: int, nodes: np.ndarray, studies: np.ndarray, is_guarded: bool
) -> bool:
    """Whether the caps of a gene that was just run, and its bends if `is_guarded`, are all fair."""
    for i in range(length):
        symbol, left = symbols[i], tree.first_child[i]
        if MIN <= symbol <= MAX and not is_fair_cap(nodes[left], nodes[left + 1], studies, CAP_MARGIN * is_guarded):
            return False
        if is_guarded and 0 <= symbol <= SUB and not is_fair_bend(nodes[left], nodes[left + 1], studies):
            return False
    return True
