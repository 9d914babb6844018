"""Everything that `explain` found."""

from dataclasses import dataclass

import pandas as pd

from symfrp.assess.explanation import Shap
from symfrp.data import TestData
from symfrp.workflows.job import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Explanation(Result):
    """What drives one model on one table of tests."""

    name: str
    """The model's name."""
    tests: TestData
    importance: pd.DataFrame
    """The importance, with one row per input and one column per measure."""
    sobol_pairs: pd.DataFrame
    curves: pd.DataFrame
    """Each input across its range, with the others at their means."""
    shap: Shap
    shap_pairs: pd.DataFrame | None
    """The mean size of each interaction; None with too many inputs for exact values."""
    notes: list[str]
