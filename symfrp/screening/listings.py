"""Which tests of two studies are the same ones, and how the two listings differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # SciPy loads a submodule only when it is used

from symfrp.data.history import history_of
from symfrp.screening.database import Database
from symfrp.screening.same_results import FEWEST_TESTS, find_same_results, rounded
from symfrp.screening.same_specimens import ALL_AGREE, TOLERANCE, Specimens, find_same_specimens

_NO_MATCH = 1e9
_MOST_PAIRED = 4_000_000
"""The greatest product of two studies' numbers of tests. Larger studies are not compared test by test."""
_SOME_CHANCE = 0.3
"""If this many results are expected to agree by chance, a test must also match about as closely as the others do."""
_CUBE_OVER_CYLINDER, _MOST = (1.12, 1.4), 0.6


@dataclass(frozen=True, eq=False)
class Relisting:
    """Tests that two studies both list."""

    studies: tuple[int, int]
    places: np.ndarray
    """One row for each test: its position among the complete tests, under each of the two studies."""

    def reversed(self) -> "Relisting":
        """Return the same relisting with the two studies exchanged."""
        return Relisting(self.studies[::-1], self.places[:, ::-1])

    def ratios(self, values: np.ndarray) -> np.ndarray:
        """Return the second listing's value over the first's, for each test. Two zeros give 1."""
        first, second = values[self.places].T
        with np.errstate(all="ignore"):
            return np.where(first == second, 1.0, second / first)

    def differing(self, database: Database) -> list[str]:
        """List the inputs in which the two listings differ by more than rounding."""
        points = database.points[self.places.ravel()]
        differs = (np.abs(points[::2] - points[1::2]) > TOLERANCE).any(axis=0)
        return list(database.inputs.columns[differs])

    def cube_strengths(self, database: Database) -> list[str]:
        """List the concrete strengths that the second listing seems to give for cubes, and the first for cylinders."""
        low, high = _CUBE_OVER_CYLINDER
        strengths = [each for each in database.numbers if database.kind(each).name == "concrete strength"]
        ratios = {each: self.ratios(database.numbers[each].to_numpy()) for each in strengths}
        return [header for header, own in ratios.items() if np.mean((low < own) & (own < high)) >= _MOST]

    def replicate_counts(self, database: Database) -> list[int]:
        """Count, for each of the two studies, all its tests of the specimens that both list."""
        return [int(np.isin(database.specimens, database.specimens[own]).sum()) for own in self.places.T]


def find_relistings(database: Database, misses: np.ndarray | None) -> list[Relisting]:
    """Find each pair of studies that list the same series. `misses` are the residuals of a rough power-law fit."""
    positive = np.flatnonzero(database.results > 0)
    if len(set(database.studies[positive])) < 2:
        return []
    varies = np.ptp(database.points, axis=0) > 0
    varying = database.inputs.columns[varies]
    points, results, studies = (
        database.points[positive][:, varies],
        database.results[positive],
        database.studies[positive],
    )
    members = pd.Series(studies).groupby(studies).indices
    is_separate = pd.Index(database.rows[positive]).isin(history_of(database.table).replicates)
    found: dict[tuple[int, int], Relisting] = {}

    def add(first: int, second: int, factor: float, free: int | None, by_chance: float = 0.0) -> None:
        """Match the tests of two studies.

        With no `free`, the results must agree. Otherwise all inputs but `free` must agree.
        """
        one, other = members[first], members[second]
        if len(one) * len(other) > _MOST_PAIRED:
            return
        gaps = np.abs(points[one, None] - points[other])
        if free is None:
            can_match = rounded(factor * results[one])[:, None] == rounded(results[other])
        else:
            can_match = ((gaps if free == ALL_AGREE else np.delete(gaps, free, axis=2)) <= TOLERANCE).all(axis=2)
        costs = np.minimum(gaps, 1).sum(axis=2) + np.abs(np.log(results[other] / results[one, None] / factor))
        mine, theirs = _cheapest(costs, can_match, by_chance > _SOME_CHANCE)
        fewest = min(len(set(results[one])), len(set(results[other])))
        if free is None and len(mine) < _MOST * fewest and not _go_together(points[one[mine]], points[other[theirs]]):
            return
        is_open = ~(is_separate[one[mine]] | is_separate[other[theirs]])
        mine, theirs = mine[is_open], theirs[is_open]
        key = min(first, second), max(first, second)
        if len(mine) >= FEWEST_TESTS and (key not in found or len(mine) > len(found[key].places)):
            found[key] = Relisting((first, second), positive[np.column_stack([one[mine], other[theirs]])])

    strengths, sizes = (
        [axis for axis, header in enumerate(varying) if database.kind(header).is_a(kind)]
        for kind in ("compressive strength", "dimension")
    )
    specimens = Specimens(points, results, studies, None if misses is None else misses[positive], strengths, sizes)
    for same in find_same_results(results, studies):
        add(same.first, same.second, same.factor, None, same.by_chance)
    for alike in find_same_specimens(specimens):
        add(alike.first, alike.second, alike.factor, alike.free)
    return [found[key] for key in sorted(found)]


def _go_together(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether most of the inputs that vary are in a steady ratio between two listings.

    A few equal results among many can have another cause, such as reading graphs from one grid of pixels.
    """
    if len(first) < FEWEST_TESTS:
        return False
    varies = np.maximum(np.ptp(first, axis=0), np.ptp(second, axis=0)) > TOLERANCE
    gaps = (second - first)[:, varies]
    is_steady = (np.abs(gaps - np.median(gaps, axis=0)) <= 2 * TOLERANCE).mean(axis=0) >= 3 / 4
    return not varies.any() or bool(is_steady.mean() >= _MOST)


def _cheapest(costs: np.ndarray, can_match: np.ndarray, drops_unlike: bool) -> tuple[np.ndarray, np.ndarray]:
    """Match as many tests as can be matched, one to one, at the least cost."""
    rows, columns = scipy.optimize.linear_sum_assignment(np.where(can_match, costs, _NO_MATCH))
    kept = can_match[rows, columns]
    if drops_unlike and kept.any():
        kept &= costs[rows, columns] <= 2 * np.median(costs[rows, columns][kept]) + TOLERANCE
    return rows[kept], columns[kept]
