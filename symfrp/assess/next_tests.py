"""Choosing the tests that would most reduce the uncertainty of the predictions for some members.

The true law is taken as the equation, plus an unknown multiple of each of some shapes. Each test that is added makes those
multiples more certain. No result is needed for that, so the choice can be made before testing.
"""

from typing import NamedTuple

import numpy as np

from symfrp.assess.new_tests import without_study_levels
from symfrp.equation.origin import StudyScatter


class Shapes(NamedTuple):
    """How ln(true / predicted) may vary, as (row, shape).

    Each shape is scaled so that its multiple has a standard deviation of 1.
    """

    tested: np.ndarray
    members: np.ndarray
    candidates: np.ndarray

    def first(self, count: int) -> "Shapes":
        """Keep only the first `count` shapes."""
        return Shapes(*(each[:, :count] for each in self))


class Posterior:
    """The covariance of the multiples, and of the levels of the new laboratories."""

    def __init__(
        self, shapes: Shapes, studies: np.ndarray, weights: np.ndarray, laboratories: np.ndarray, scatter: StudyScatter
    ) -> None:
        """Set up the covariance from the earlier tests.

        `weights` gives each member's weight. `laboratories` numbers the laboratory that would test each candidate.
        """
        self._shapes, self._laboratories, self._scatter = shapes.candidates, laboratories, scatter
        self._n_levels = int(laboratories.max()) + 2  # the last is for one more laboratory
        white, members = (
            np.pad(each, ((0, 0), (0, self._n_levels)))
            for each in (without_study_levels(shapes.tested, studies, scatter), shapes.members)
        )
        self._covariance = np.linalg.inv(np.eye(white.shape[1]) + white.T @ white)
        self._members = members.T * (weights / weights.sum()) @ members

    @property
    def uncertainty(self) -> float:
        """The standard deviation of ln(true / predicted), as a root mean square over the members."""
        return float(np.sqrt(np.sum(self._covariance * self._members)))

    def variance_at(self, candidate: int) -> float:
        """Return the variance of ln(true / predicted) for one candidate."""
        row = np.append(self._shapes[candidate], np.zeros(self._n_levels))
        return float(row @ self._covariance @ row)

    def variance_of_the_level(self, candidate: int) -> float:
        """Return the variance of the level of the laboratory that would test a candidate."""
        place = self._laboratories[candidate] - self._n_levels
        return float(self._covariance[place, place] * self._scatter.between**2)

    def add(self, candidate: int, is_elsewhere: bool = False) -> None:
        """Update the covariance as if this candidate had been tested: in its own laboratory, or in an additional one."""
        row = self._rows([candidate], [-1] if is_elsewhere else self._laboratories[[candidate]])[0]
        pull = self._covariance @ row
        self._covariance = self._covariance - np.outer(pull, pull) / (self._scatter.within**2 + row @ pull)

    def choose(self, count: int, taken: list[int]) -> list[int]:
        """Add the candidate that gains most, `count` times.

        A candidate in `taken` is chosen again only when no other is left.
        """
        rows, chosen = self._rows(slice(None), self._laboratories), list[int]()
        for _ in range(count):
            pulls = rows @ self._covariance
            gains = np.sum(pulls @ self._members * pulls, axis=1) / (
                self._scatter.within**2 + np.sum(pulls * rows, axis=1)
            )
            used = [*taken, *chosen]
            gains[used if len(used) < len(gains) else []] = -np.inf
            chosen.append(int(np.argmax(gains)))
            self.add(chosen[-1])
        return chosen

    def _rows(self, candidates: list[int] | slice, laboratories: list[int] | np.ndarray) -> np.ndarray:
        return np.hstack([self._shapes[candidates], self._scatter.between * np.eye(self._n_levels)[laboratories]])
