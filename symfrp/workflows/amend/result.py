"""Everything that `amend` found."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from symfrp.assess.bootstrap import Difference
from symfrp.data import TestData
from symfrp.equation import CheckReport, Equation
from symfrp.equation.trends import Trend
from symfrp.fitting.folds import Folds
from symfrp.workflows.job import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Amendment(Result):
    """The best change to a clause, and the next best. Every error is a log error on unseen studies."""

    clause: Equation
    """The clause as it was given."""
    equations: list[Equation]
    """One equation for each row of `ranking`. Each is a mean equation in the clause's own symbols and units."""
    in_columns: Equation
    """The best amendment, in the columns and units of the tests."""
    ranking: pd.DataFrame
    """The amendments, best first, each with its error and the drift that it removes."""
    written_error: float
    """The error of the clause as it is written, with its safety factors at 1."""
    rescaled_error: float
    """The error of the clause with its bias removed."""
    difference: Difference
    """The best amendment's error minus `rescaled_error`."""
    drifts: pd.DataFrame
    """The change of test / prediction across each input's range, before and after the best amendment."""
    tests: TestData
    """The tests inside the clause's scope."""
    folds: Folds
    sources: tuple[str, ...]
    """Where each of the clause's inputs came from, in words."""
    as_written: np.ndarray
    """The clause's prediction for each test."""
    held_out: np.ndarray
    """The best amendment's prediction for each test, from the fold that did not see it."""
    predictions: pd.DataFrame
    """Each test with its fold, and every held-out prediction."""
    proofs: CheckReport | None
    """The proofs from a short attempt, which is made only for the report."""
    trends: dict[str, Trend]

    @property
    def equation(self) -> Equation:
        """The best amendment. It has no safety margin."""
        return self.equations[0]

    @property
    def error(self) -> float:
        """The error of the whole procedure, with every choice made again in each fold."""
        return float(self.ranking["error"].iloc[0])

    @property
    def changes(self) -> list[str]:
        """Each change of the best amendment in words, with any rescaling last. Empty if the clause is left as it is."""
        fit = self.equation.origin.fit
        assert fit is not None
        return [*fit.changes, *filter(None, [fit.rescaling])]

    @property
    def changes_the_form(self) -> bool:
        """Whether the best amendment does more than rescale the clause."""
        return bool(self.ranking["changes"].iloc[0])
