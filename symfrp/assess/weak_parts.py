"""Finding a part of the range in which too many tests lie on the unsafe side of the 5% value."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special, stats

from symfrp.assess.annex_d import FRACTILE
from symfrp.assess.scatter import study_correlation
from symfrp.columns import is_category, levels_in

FALSE_ALARMS = 0.05
"""The greatest probability that chance alone flags any part. It is shared among all the parts that are checked."""

_SHARES = (1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32)
"""The shares of the tests that are checked, from either end of an input."""
_FEWEST_TESTS = 5
_MOST_CORRELATION = 0.99
_STUDY_ERRORS = np.linspace(-7, 7, 281)
"""The standard normal values over which a study's own error is integrated."""


@dataclass(frozen=True)
class Part:
    """The tests at one end of an input, or those of one level."""

    header: str
    relation: Literal["at most", "at least", "level"]
    value: float | str

    def holds(self, inputs: pd.DataFrame) -> np.ndarray:
        """Mark the rows that belong to the part."""
        column = inputs[self.header]
        if self.relation == "level":
            return levels_in(column) == self.value
        numbers = column.to_numpy(dtype=float)
        return numbers <= float(self.value) if self.relation == "at most" else numbers >= float(self.value)

    def __str__(self) -> str:
        if self.relation == "level":
            return f'"{self.header}" is {self.value}'
        return f'"{self.header}" is {self.relation} {self.value:g}'


def weakest_part(inputs: pd.DataFrame, logs: np.ndarray, is_beyond: np.ndarray, studies: np.ndarray) -> Part | None:
    """Find the part that contradicts the 5% value most clearly; None if chance can explain every part.

    `logs` are the log ratios, `is_beyond` marks the tests beyond the value, and `studies` numbers each test's study.
    """
    parts = [part for header in sorted(inputs.columns) for part in _parts_of(header, inputs[header])]
    level, chances = FALSE_ALARMS / max(len(parts), 1), {}
    for part in parts:
        rows = part.holds(inputs)
        beyond = int(is_beyond[rows].sum())
        # Correlated errors only make a high count more likely, so this quick check is enough for most parts.
        if stats.binom.sf(beyond - 1, rows.sum(), FRACTILE) < level:
            about_own_mean = logs - np.where(rows, logs[rows].mean(), logs[~rows].mean())
            chances[part] = _chance_of(beyond, studies[rows], study_correlation(about_own_mean, studies))
    weakest = min(chances, key=chances.__getitem__, default=None)
    return None if weakest is None or chances[weakest] >= level else _with_best_cut(weakest, inputs, is_beyond)


def _parts_of(header: str, column: pd.Series) -> Iterator[Part]:
    """Yield each part that has enough tests, and leaves some out."""
    if is_category(column):
        counts = pd.Series(levels_in(column)).value_counts().sort_index()
        yield from (Part(header, "level", str(name)) for name, n in counts.items() if _FEWEST_TESTS <= n < len(column))
        return
    values = np.sort(column.dropna().to_numpy(dtype=float))
    sizes = [size for share in _SHARES if (size := int(share * len(values))) >= _FEWEST_TESTS]
    yield from (Part(header, "at most", cut) for cut in _cuts(values, sizes))
    yield from (Part(header, "at least", cut) for cut in _cuts(values[::-1], sizes))


def _cuts(ordered: np.ndarray, sizes: list[int]) -> list[float]:
    """Return the last value of each part that starts at the first. No part includes the far end."""
    if not sizes:
        return []
    short_of_far_end = int((ordered != ordered[-1]).sum())
    lasts = {min(size, short_of_far_end) for size in sizes}
    return sorted({float(ordered[last - 1]) for last in lasts if last >= _FEWEST_TESTS})


def _chance_of(beyond: int, studies: np.ndarray, correlation: float) -> float:
    """Return the chance of so many tests beyond a true 5% value, where each study's tests share a normal error."""
    correlation = min(correlation, _MOST_CORRELATION)
    weights = stats.norm.pdf(_STUDY_ERRORS) / stats.norm.pdf(_STUDY_ERRORS).sum()
    shares = special.ndtr((special.ndtri(FRACTILE) + np.sqrt(correlation) * _STUDY_ERRORS) / np.sqrt(1 - correlation))
    shares = np.maximum(shares, 1e-100)
    fewer = np.ones(1)  # the chance of each count under `beyond`
    sizes, repeats = np.unique(np.unique(studies, return_counts=True)[1], return_counts=True)
    for size, repeat in zip(sizes, repeats, strict=True):
        counts = np.arange(min(size + 1, beyond))
        in_one_study = stats.binom.pmf(counts[:, None], size, shares) @ weights
        while repeat:  # by squaring, since thousands of studies may have one size
            if repeat % 2:
                fewer = np.convolve(fewer, in_one_study)[:beyond]
            in_one_study, repeat = np.convolve(in_one_study, in_one_study)[:beyond], repeat // 2
    # Rounded, so that floating-point noise never chooses between two parts.
    return round(max(1 - float(fewer.sum()), 0.0), 12)


def _with_best_cut(part: Part, inputs: pd.DataFrame, is_beyond: np.ndarray) -> Part:
    """Move the cut to where the tests within it are least likely to have a share of 5% beyond the value."""
    if part.relation == "level":
        return part
    direction = 1 if part.relation == "at most" else -1
    values = direction * inputs[part.header].to_numpy(dtype=float)
    is_known = ~np.isnan(values)
    cuts, places = np.unique(values[is_known], return_inverse=True)
    tests, beyond = np.bincount(places).cumsum(), np.bincount(places, is_beyond[is_known]).cumsum()
    evidence = special.rel_entr(beyond, FRACTILE * tests) + special.rel_entr(tests - beyond, (1 - FRACTILE) * tests)
    is_allowed = (tests >= _FEWEST_TESTS) & (tests < is_known.sum()) & (beyond > FRACTILE * tests)
    return Part(part.header, part.relation, direction * float(cuts[np.where(is_allowed, evidence, -1).argmax()]) + 0.0)
