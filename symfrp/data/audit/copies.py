"""Tests that a table lists twice."""

import numpy as np
import pandas as pd

_COARSE = 0.2
"""With fewer distinct results than this share of the rows, two tests can agree by chance."""
_FINE = 50
"""So many distinct results are never coarse."""
_MOSTLY_TWINS = 0.25
_FEW_PROPERTIES = 3
"""Two laboratories can test specimens that agree in so few properties, and get the same result."""


def find_copies(properties: pd.DataFrame, target: pd.Series | None, studies: np.ndarray | None) -> np.ndarray:
    """For each row, the position of the earlier one that it copies, or -1.

    A copy agrees in every property and in the result. Replicates can too, by chance; they stand together in one study.
    """
    specimens = _kinds(properties)
    tests = specimens if target is None else _kinds(pd.DataFrame({"specimen": specimens, "result": target.to_numpy()}))
    positions = np.arange(len(tests))
    first = pd.Series(positions).groupby(tests).transform("min").to_numpy()
    is_twin = first < positions
    if not is_twin.any():
        return np.full(len(tests), -1)
    study = np.zeros(len(tests), dtype=int) if studies is None else pd.factorize(studies)[0]
    runs = np.cumsum((np.diff(specimens, prepend=-1) != 0) | (np.diff(study, prepend=-1) != 0))
    is_beside = pd.DataFrame({"run": runs, "test": tests}).duplicated().to_numpy()
    if target is not None and target.nunique() < min(_COARSE * len(tests), _FINE):
        return np.where(_in_a_copied_block(first, is_twin), first, -1)
    if properties.shape[1] <= _FEW_PROPERTIES:
        is_twin &= (study == study[first]) | _in_a_copied_block(first, is_twin, least=2)
    has_replicates = target is None or tests.max() > specimens.max()
    may_be_replicates = has_replicates and is_beside.mean() < _MOSTLY_TWINS
    return np.where(is_twin & ~(is_beside & may_be_replicates & (runs == runs[first])), first, -1)


def _kinds(table: pd.DataFrame) -> np.ndarray:
    """A whole number for each row, shared by identical rows."""
    columns = table.set_axis(range(table.shape[1]), axis=1).assign(any_row=0)
    return columns.groupby(list(columns), sort=False, observed=True, dropna=False).ngroup().to_numpy()


def _in_a_copied_block(first: np.ndarray, is_twin: np.ndarray, least: int = 8) -> np.ndarray:
    """Rows in a run that repeats an earlier run, row for row."""
    blocks = np.cumsum(~is_twin | (np.diff(first, prepend=-2) != 1))
    return is_twin & (np.bincount(blocks)[blocks] >= least)
