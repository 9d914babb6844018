"""Folds that never split a study, nor two studies that list the same test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from symfrp.columns import is_category, levels_in, numbers_in
from symfrp.errors import InputError, setting
from symfrp.fitting.ordering import group_numbers
from symfrp.fitting.repeats import find_repeats
from symfrp.fitting.sample import same_rows

DEFAULT_FOLDS = 5
_LEAST_JITTER = 0.25
"""The least random factor on a block's size when blocks are ordered, so that each seed gives different folds."""


@dataclass(frozen=True)
class Folds:
    """Each row's fold, with the reasons that rows were kept together."""

    numbers: np.ndarray
    """Each row's fold."""
    blocks: np.ndarray
    """A whole number for each row, shared by the rows that must stay together."""
    repeats: list[tuple[int, int]]
    """Pairs of rows, by position, that look like one test listed by two studies."""
    moved: int = 0
    """The number of rows that were moved from the fold that the user gave them, to join their repeats."""


def make_folds(
    inputs: pd.DataFrame,
    target: np.ndarray,
    studies: np.ndarray | None,
    *,
    joined: Sequence[tuple[Any, Any]] = (),
    supplied: np.ndarray | None = None,
    n_folds: int = DEFAULT_FOLDS,
    seed: int = 0,
) -> Folds:
    """Divide the rows into folds that keep each study together.

    Without studies, rows with identical inputs stay together. `joined` are pairs of studies known to share a test.
    """
    cells = pd.DataFrame({
        place: levels_in(column) if is_category(column) else numbers_in(column)
        for place, (_, column) in enumerate(inputs.items())
    })  # fmt: skip
    repeats: list[tuple[int, int]] = []
    if studies is None:
        blocks = same_rows(cells)
    else:
        codes, names = pd.factorize(studies)
        known = pd.Index(names).get_indexer([name for pair in joined for name in pair]).reshape(-1, 2)
        blocks, repeats = _join_repeating_studies(
            cells, np.asarray(target, dtype=float), codes, known[known.min(axis=1) >= 0]
        )
    if blocks.max() == 0:
        what = "sets of inputs" if studies is None else "studies that share no test"
        raise InputError(f"Scoring on unseen tests needs at least two different {what}, and there is only one.")
    # Numbered by the tests' values, so that the order of the rows does not change the folds.
    blocks = group_numbers([cells[each].to_numpy() for each in cells], np.asarray(target, dtype=float), blocks)
    if supplied is None:
        return Folds(assign_folds(blocks, n_folds, seed) + 1, blocks, repeats)
    if studies is not None:
        _require_whole_studies(studies, supplied)
    numbers = pd.Series(supplied).groupby(blocks).transform(lambda folds: Counter(folds).most_common(1)[0][0])
    if numbers.nunique() < 2:
        raise InputError(
            f"The fold column leaves only one fold. Give at least two, or use {setting('folds')} to have them drawn."
        )
    return Folds(numbers.to_numpy(), blocks, repeats, moved=int((numbers != supplied).sum()))


def assign_folds(blocks: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Return each row's fold, from zero. Whole blocks go, roughly the largest first, to the smallest fold so far."""
    sizes = np.bincount(blocks)
    jitter = np.random.default_rng(seed).uniform(_LEAST_JITTER, 1, len(sizes))
    order = np.argsort(-sizes * jitter, kind="stable")
    fold_sizes = np.zeros(n_folds)
    fold_of = np.zeros(len(sizes), dtype=np.int64)
    for block in order:
        fold_of[block] = np.argmin(fold_sizes)
        fold_sizes[fold_of[block]] += sizes[block]
    return fold_of[blocks]


def _join_repeating_studies(
    cells: pd.DataFrame, target: np.ndarray, studies: np.ndarray, joined: np.ndarray
) -> tuple[np.ndarray, list[tuple[int, int]]]:
    n_studies = studies.max() + 1
    for exact, known in ((False, joined), (True, joined), (True, joined[:0])):
        repeats = find_repeats(cells, target, studies, exact)
        repeating = studies[np.array(repeats, dtype=int).reshape(-1, 2)]
        first, second = np.vstack([repeating, known]).T
        links = coo_array((np.ones(len(first)), (first, second)), shape=(n_studies, n_studies))
        block_of = connected_components(links, directed=False)[1]
        # If similar tests would join most of the studies, the cause is dense or standard tests, not copying.
        if np.bincount(block_of).max() <= max(n_studies / 2, 2):
            break
    return block_of[studies], repeats


def _require_whole_studies(studies: np.ndarray, supplied: np.ndarray) -> None:
    spread = pd.Series(supplied).groupby(studies, sort=False).nunique()
    if (spread > 1).any():
        raise InputError(
            f'The fold column splits the study "{spread.idxmax()}" over {spread.max()} folds, which would make the '
            "score optimistic. Give each study one fold, "
            f"or use {setting('folds', DEFAULT_FOLDS)} to have the folds drawn."
        )
