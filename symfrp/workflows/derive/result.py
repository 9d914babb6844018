"""Everything that `derive` found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from symfrp.assess import OutOfFold
from symfrp.assess.calibration import Calibration
from symfrp.data import TestData
from symfrp.equation import CheckReport, Equation
from symfrp.equation.trends import Trend
from symfrp.fitting.folds import Folds
from symfrp.workflows.appraisal import Appraisal
from symfrp.workflows.clauses import Clauses
from symfrp.workflows.defence import Defence
from symfrp.workflows.edits import Edit
from symfrp.workflows.job import Result
from symfrp.workflows.largest import Largest
from symfrp.workflows.scoring import Score

OURS, POWER_LAW = "derived equation", "power law"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Derivation(Result):
    """An equation, and how the procedure that gave it did on tests that it had not seen."""

    equation: Equation
    model: Any
    """The estimator, fitted to all the tests."""
    tests: TestData
    folds: Folds
    held_out: dict[str, OutOfFold]
    """By model, each test's prediction from the fold that did not see it."""
    scores: dict[str, Score]
    """By model: the derived equation, the power law, and each baseline and clause that was scored on every test."""
    ranking: pd.DataFrame
    """Those scores as a table, best first."""
    largest: Largest | None
    """The scores on the largest specimens; None without a report, or with too few studies."""
    partial_rankings: dict[str, pd.DataFrame]
    """For clauses that cannot use every test: all the scores again, by a phrase that says on which."""
    predictions: pd.DataFrame
    """Each test with its row, its fold, the equation's value and the held-out ones."""
    clauses: Clauses
    appraisal: Appraisal
    defence: Defence
    """The intervals of its constants, what recurs, the studies that it leans on, and its worst tests."""
    front: pd.DataFrame | None
    """GEP's best equation of each size, with its `error` on the fitted tests and its `unseen error`."""
    edit: Edit | None
    """For a refit of an equation that was derived from these tests: how it does beside that one."""
    split_statistics: pd.DataFrame | None
    """With `split`: every metric on each part."""

    @property
    def rules(self) -> list[str]:
        """ANFIS's rules in words."""
        return getattr(self.model, "rules_", [])

    @property
    def proofs(self) -> CheckReport:
        """Whether the equation is finite and positive over its whole range."""
        assert self.appraisal.proofs is not None
        return self.appraisal.proofs

    @property
    def trends(self) -> dict[str, Trend]:
        """By input."""
        return self.appraisal.trends

    @property
    def calibration(self) -> Calibration | str:
        """What `calibrate` would give with its defaults, or the reason that it would give nothing."""
        return self.appraisal.calibration

    @property
    def margins(self) -> dict[str, float]:
        """Multiples of the prediction: the characteristic value and the ends of an interval."""
        if isinstance(self.calibration, str):
            return {}
        factors = self.calibration.factors
        return {
            "Characteristic (5%)": factors.characteristic,
            "95% of tests from": factors.interval[0],
            "95% of tests to": factors.interval[1],
        }
