"""Everything that `compare` found."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from symfrp.equation import Equation
from symfrp.workflows.compare.given_equation import GivenSubject
from symfrp.workflows.comparison import Standings
from symfrp.workflows.job import Result
from symfrp.workflows.scoring.diagnostics import Diagnostics
from symfrp.workflows.scoring.edits import Edit

YOURS = "your equation"
"""The label of the equation that a comparison is given."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Comparison(Result, Standings):
    """Models and formulas, scored on the same splits of the same tests."""

    metrics: pd.DataFrame
    """Every metric of each model in `ranking`, under each split."""
    scope_metrics: pd.DataFrame
    """The same inside each formula's scope, for the models that cover it."""
    part_metrics: pd.DataFrame
    """The same for each category or range of `by`."""
    scope_part_metrics: pd.DataFrame
    """The same for each category or range, among the tests of each of `partial_rankings`."""
    histograms: pd.DataFrame
    """The count of each model's ratios in each band."""
    predictions: pd.DataFrame
    """Each test with every held-out prediction."""
    training_and_testing: pd.DataFrame
    """Each rival's statistics on its training tests and on the held-out ones, for each ranking and split."""
    model_settings: pd.DataFrame
    """Each model's settings: given, tried, and chosen by each fit."""
    identical: dict[str, list[str]]
    """By the label that the rankings show: the other models whose every fit gave the same predictions."""
    sweeps: dict[str, dict[str, str]]
    """For each sweep of one setting: that setting's value, by the label of its model."""
    credit: str
    """The credit for the tests, if they are a public data set."""
    models: dict[str, Any]
    """The estimators by label, unfitted."""
    not_run: dict[str, str]
    """Models that failed or are not installed, with the reason."""
    given: GivenSubject | None = None
    """The equation that was given, with its margin and what its record says of these tests."""
    same_as: list[str] = field(default_factory=list)
    """The clauses that give the same values as that equation, and so are not among its rivals."""
    diagnostics: Diagnostics | None = None
    """The diagnostics of the model that the report is about; None without a report."""
    front: pd.DataFrame | None = None
    """The front of that model, if it is GEP."""

    @property
    def equation(self) -> Equation | None:
        """The equation that was given, in the tests' columns and with any safety factors at 1."""
        return None if self.given is None else self.given.equation

    @property
    def edit(self) -> Edit | None:
        """The comparison of an edited equation with its parent."""
        return None if self.given is None else self.given.edit
