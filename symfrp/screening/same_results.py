"""Pairs of studies that list the same run of results, or the same run doubled, whatever their inputs.

Rounded results agree by chance, especially for standard specimens. So a pair counts only if more of its results agree
than their rounding and their closeness can explain.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # SciPy loads a submodule only when it is used

FEWEST_TESTS = 3
_FACTORS = (1.0, 2.0)
_FIGURES = 5
"""Results that agree to this many significant figures are equal, also after a change of units."""
_REACH = 4
"""To find candidates quickly, each result is paired with this many of the next higher ones in its study."""
_MOST_LISTINGS = 6
"""A pair of results that more studies have in common is taken to be only round numbers."""
_CANDIDATES_A_STUDY = 3
_MOST_STEPS, _TOLERANCE = 2000, 1e-5
_COARSER = np.array([1, 5, 10, 50, 100])
_MANY_ROUND = 1.5
"""A coarser step counts if it fits this many times as many results as it would by chance."""
_NEAR = 0.05
"""Another laboratory's result for the same specimen can lie anywhere within this share of a result."""
_MOST_FALSE = 0.05
"""The number of pairs that may be found by chance in a whole table."""


class SameResults(NamedTuple):
    """Two studies, the second of which has `factor` times some results of the first."""

    first: int
    second: int
    factor: float
    by_chance: float
    """How many of their results are expected to agree by chance."""


def rounded(results: np.ndarray) -> np.ndarray:
    """Return a whole number that equal results share. The results must be positive."""
    power = np.floor(np.log10(results) + 1e-9)
    return (power * 10**_FIGURES + np.round(results / 10**power * 10 ** (_FIGURES - 1))).astype(np.int64)


def find_same_results(results: np.ndarray, studies: np.ndarray) -> list[SameResults]:
    """Find the pairs among tests with positive results. `studies` are whole numbers from zero."""
    distinct = pd.DataFrame({"study": studies, "result": results, "key": rounded(results)})
    distinct = distinct.sort_values(["study", "result"]).drop_duplicates(["study", "key"])
    n_studies = int(studies.max()) + 1
    by_study = np.split(distinct["result"].to_numpy(), distinct["study"].searchsorted(np.arange(1, n_studies)))
    found = []
    for factor in _FACTORS:
        for first, second in _candidates(distinct, factor, _CANDIDATES_A_STUDY * n_studies):
            chance, expected = _chance_of_agreeing(factor * by_study[first], by_study[second])
            if chance * n_studies * (n_studies - 1) / 2 < _MOST_FALSE:
                found.append(SameResults(first, second, factor, expected))
    return found


def _candidates(distinct: pd.DataFrame, factor: float, most: int) -> list[tuple[int, int]]:
    """List the pairs of studies that have two neighbouring results in common, those with the most first."""
    studies, results = distinct["study"].to_numpy(), distinct["result"].to_numpy()
    starts = {step: np.flatnonzero(studies[step:] == studies[:-step]) for step in range(1, _REACH + 1)}
    low, high = np.concatenate(list(starts.values())), np.concatenate([own + step for step, own in starts.items()])

    def neighbours(keys: np.ndarray) -> pd.DataFrame:
        pairs = pd.DataFrame({"study": studies[low], "pair": keys[low] * 2**32 + keys[high]})
        return pairs[pairs.groupby("pair")["study"].transform("size") <= _MOST_LISTINGS]

    shared = neighbours(rounded(factor * results)).merge(neighbours(rounded(results)), on="pair")
    first, second = shared["study_x"], shared["study_y"]
    counts = shared[first < second if factor == 1 else first != second].groupby(["study_x", "study_y"]).size()
    return list(counts.nlargest(most).index)


def _chance_of_agreeing(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Return the chance that so many of two sorted runs of results are equal, and the number that is expected."""
    shared = first[np.isin(rounded(first), rounded(second))]
    if len(shared) < FEWEST_TESTS:
        return 1.0, 0.0
    step, chances = rounding_step(shared), np.zeros(len(first))
    # A study may round some results more coarsely than others, and those agree more often.
    for coarse in step * _COARSER:
        is_round, round_ones = _is_multiple(first, coarse), second[_is_multiple(second, coarse)]
        if coarse == step:
            is_round, round_ones = np.ones(len(first), dtype=bool), second
        elif len(round_ones) < _MANY_ROUND * len(second) * step / coarse + 1:
            continue
        near = round_ones.searchsorted(first * (1 + _NEAR)) - round_ones.searchsorted(first * (1 - _NEAR))
        chances = np.maximum(chances, is_round * -np.expm1(-near * coarse / (2 * _NEAR * first)))
    chances = chances[chances > 0]
    return float(scipy.special.bdtrc(len(shared) - 1, len(chances), chances.mean())), float(chances.sum())


def _is_multiple(values: np.ndarray, step: float) -> np.ndarray:
    return np.abs(values - step * np.round(values / step)) <= _TOLERANCE * values


def rounding_step(values: np.ndarray) -> float:
    """Find the largest step of which all these values are whole multiples. It does not depend on their unit."""
    counts = np.arange(1, _MOST_STEPS + 1)
    multiples = np.outer(counts, values[1:10] / values[0])
    fits = (np.abs(multiples - np.round(multiples)) <= _TOLERANCE * multiples).all(axis=1)
    return float(values[0] / (counts[fits.argmax()] if fits.any() else _MOST_STEPS))
