"""Everything that `plan` found."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.origin import StudyScatter
from symfrp.workflows.job import Result


class Gain(NamedTuple):
    """The uncertainty of ln(prediction) for the members, as a root mean square."""

    today: float
    planned: float
    two_laboratories: float
    """The uncertainty if the same specimens are shared between two laboratories."""
    twice_the_tests: float
    """The uncertainty if one laboratory tests twice as many."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class TestPlan(Result):
    """The specimens to test next, the most useful first."""

    __test__ = False  # despite its name, pytest must not collect this class

    equation: Equation
    """The equation, in the tests' columns."""
    tests: TestData
    """The earlier tests."""
    specimens: pd.DataFrame
    """Each specimen's inputs, predicted result, interval and reason.

    For a specimen from a list, the index is its row there.
    """
    inputs: list[str]
    """The headers of those inputs."""
    sheet: pd.DataFrame
    """The same specimens in the columns of the database, with an empty result."""
    is_for_one_laboratory: bool
    """Whether all specimens are for one laboratory. False if the list to choose from names several."""
    gain: Gain
    scatter: StudyScatter
    rivals: list[str]
    """The titles of the clauses whose disagreement was weighed."""
    limits: list[str]
    """The titles of the limits of mechanics that every specimen satisfies."""
    notes: list[str]
