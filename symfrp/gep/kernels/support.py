"""How many tests and studies support a cap or a bend. With little support, it only fits their peculiarities."""

import numpy as np

from symfrp.gep.kernels.compiling import compiled, inner
from symfrp.gep.kernels.karva import MAX, MIN, SUB, Tree

FEWEST_STUDIES = 3
CAP_MARGIN = 0.15
"""A study supports one side of a cap if it has a test this far beyond the cap. Otherwise a steep cap could be a step."""
_CONTRIBUTING_SHARE = 0.25
"""A term of a sum contributes to a test if it is at least this share of the rest, and the rest is not zero."""
_CAP_SHARE = 0.05
"""Each side of a cap must also govern this share of the tests."""


@compiled
def is_supported_cap(x: np.ndarray, y: np.ndarray, studies: np.ndarray, margin: float) -> bool:
    """Return whether each side of a min or max governs enough tests and studies. The tests must be sorted by study."""
    return _governs(x, y, studies, margin) and _governs(y, x, studies, margin)


@compiled
def is_supported_bend(x: np.ndarray, y: np.ndarray, studies: np.ndarray) -> bool:
    """Return whether each of two added terms contributes in enough studies. The tests must be sorted by study."""
    return _contributes(x, y, studies) and _contributes(y, x, studies)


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
def _contributes(x: np.ndarray, y: np.ndarray, studies: np.ndarray) -> bool:
    n_studies, last_study = 0, -1
    for row in range(len(studies)):
        if abs(x[row]) > _CONTRIBUTING_SHARE * abs(y[row]) > 0 and studies[row] != last_study:
            n_studies, last_study = n_studies + 1, studies[row]
            if n_studies >= FEWEST_STUDIES:
                return True
    return False


@inner
def is_supported(
    symbols: np.ndarray, tree: Tree, length: int, nodes: np.ndarray, studies: np.ndarray, is_guarded: bool
) -> bool:
    """Return whether the caps of the gene just run, and its bends if `is_guarded`, all have enough support."""
    for i in range(length):
        symbol, left = symbols[i], tree.first_child[i]
        if MIN <= symbol <= MAX and not is_supported_cap(
            nodes[left], nodes[left + 1], studies, CAP_MARGIN * is_guarded
        ):
            return False
        if is_guarded and 0 <= symbol <= SUB and not is_supported_bend(nodes[left], nodes[left + 1], studies):
            return False
    return True
