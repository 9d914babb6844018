"""Everything that `derive` found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from symfrp.assess import OutOfFold
from symfrp.assess.calibration import Calibration
from symfrp.assess.splits import Split
from symfrp.data import TestData
from symfrp.equation import CheckReport, Equation
from symfrp.equation.trends import Trend
from symfrp.fitting.folds import Folds
from symfrp.workflows.comparison import Standings
from symfrp.workflows.comparison.contests import Contest
from symfrp.workflows.comparison.largest import Largest
from symfrp.workflows.defence.analysis import Defence
from symfrp.workflows.inputs.clauses import Clauses
from symfrp.workflows.job import Result
from symfrp.workflows.scoring.diagnostics import Diagnostics
from symfrp.workflows.scoring.edits import Edit
from symfrp.workflows.scoring.scores import Score, metric_name

OURS, POWER_LAW = "derived equation", "power law"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Derivation(Result):
    """An equation, and how the procedure that gave it did on tests that it had not seen."""

    equation: Equation
    model: Any
    """The estimator, fitted to all the tests."""
    tests: TestData
    folds: Folds
    standings: Standings
    """The comparison with the power law, the baselines and the clauses."""
    predictions: pd.DataFrame
    """Each test with its row, its fold, the equation's value and the held-out ones."""
    diagnostics: Diagnostics
    defence: Defence
    """The intervals of the constants, what recurs, the most influential studies, and the tests with the largest errors."""
    front: pd.DataFrame | None
    """GEP's best equation of each size, with its `error` on the fitted tests and its `unseen error`."""
    edit: Edit | None
    """The comparison with the parent, for a refit of an equation that was derived from these tests."""
    split: Split | None
    """With `split`: the part of each test."""
    split_statistics: pd.DataFrame | None
    """With `split`: every metric on each part."""

    @property
    def held_out(self) -> dict[str, OutOfFold]:
        """By model, each test's prediction from the fold that did not see it."""
        return self.standings.out_of_fold[self.standings.headline]

    @property
    def scores(self) -> dict[str, Score]:
        """By model, on all the tests: the equation, the power law, the baselines and each clause that covers them."""
        return self.standings.rankings[0].scores

    @property
    def ranking(self) -> pd.DataFrame:
        """Those scores as a table, best first."""
        return self._with_plain_error(self.standings.ranking)

    @property
    def partial_rankings(self) -> dict[str, pd.DataFrame]:
        """The ranking inside each narrower scope of a clause, by a phrase that says which tests it is on."""
        return {on: self._with_plain_error(table) for on, table in self.standings.partial_rankings.items()}

    def _with_plain_error(self, ranking: pd.DataFrame) -> pd.DataFrame:
        """Remove the split's name from the error column, because there is only one split."""
        metric = metric_name(self.tests)
        table = ranking.rename(columns={f"{metric}, {self.standings.headline}": metric})
        return table[list(dict.fromkeys(["model", metric, "bias", "status", *table.columns]))]

    @property
    def contests(self) -> list[Contest]:
        """The equation against each clause, inside that clause's scope."""
        return self.standings.contests

    @property
    def largest(self) -> Largest | None:
        """The scores on the largest specimens; None without a report, or with too few studies."""
        return self.standings.largest

    @property
    def clauses(self) -> Clauses:
        """The clauses that fit the tests, and why the others do not."""
        return self.standings.clauses

    @property
    def rules(self) -> list[str]:
        """ANFIS's rules in words."""
        return getattr(self.model, "rules_", [])

    @property
    def proofs(self) -> CheckReport:
        """Whether the equation is finite and positive over its whole range."""
        assert self.diagnostics.proofs is not None
        return self.diagnostics.proofs

    @property
    def trends(self) -> dict[str, Trend]:
        """The trend of the equation in each input."""
        return self.diagnostics.trends

    @property
    def calibration(self) -> Calibration | str:
        """What `calibrate` would give with its defaults, or the reason that it would give nothing."""
        return self.diagnostics.calibration

    @property
    def margins(self) -> dict[str, float]:
        """Multiples of the prediction: the characteristic value and the ends of an interval."""
        return workbook_margins(self.calibration)


def workbook_margins(calibration: Calibration | str) -> dict[str, float]:
    """Return the multiples of a prediction that a workbook shows. There are none without a calibration."""
    if isinstance(calibration, str):
        return {}
    factors = calibration.factors
    return {
        "Characteristic (5%)": factors.characteristic,
        "95% of tests from": factors.interval[0],
        "95% of tests to": factors.interval[1],
    }
