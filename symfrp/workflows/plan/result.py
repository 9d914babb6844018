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
    """If the same specimens are shared between two laboratories."""
    twice_the_tests: float
    """If one laboratory tests twice as many."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class TestPlan(Result):
    """The specimens to test next, the most useful first."""

    __test__ = False  # despite its name, it is nothing for pytest to collect

    equation: Equation
    """In the tests' columns."""
    tests: TestData
    """The earlier ones."""
    specimens: pd.DataFrame
    """Each one's inputs, its predicted result with an interval, and its reason. From a list, the index is its row there."""
    inputs: list[str]
    """The headers of those inputs."""
    sheet: pd.DataFrame
    """The same specimens in the columns of the database, with an empty result."""
    is_for_one_laboratory: bool
    """False if the list to choose from names several."""
    gain: Gain
    scatter: StudyScatter
    rivals: list[str]
    """The titles of the clauses whose disagreement was weighed."""
    limits: list[str]
    """The titles of the limits of mechanics that every specimen keeps."""
    notes: list[str]
