"""Everything that `compare` found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from symfrp.workflows.appraisal import Appraisal
from symfrp.workflows.job import Result
from symfrp.workflows.largest import Largest
from symfrp.workflows.trials import Trials


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Comparison(Result, Trials):
    """Models and formulas, scored on the same splits of the same tests."""

    ranking: pd.DataFrame
    """Best first: the error under each split, the gap to the best, and the safety of each model."""
    partial_rankings: dict[str, pd.DataFrame]
    """For formulas that cannot use every test: the ranking again, by a phrase that says on which."""
    metrics: pd.DataFrame
    """Every metric of every model, under each split."""
    scope_metrics: pd.DataFrame
    """The same inside each formula's scope."""
    part_metrics: pd.DataFrame
    """The same for each category or range of `by`."""
    histograms: pd.DataFrame
    """The count of each model's ratios in each band."""
    predictions: pd.DataFrame
    """Each test with every held-out prediction."""
    models: dict[str, Any]
    """The estimators by label, unfitted."""
    not_run: dict[str, str]
    """Models that failed or are not installed, with the reason."""
    largest: Largest | None = None
    """The scores on the largest specimens; None without a report, or with too few studies."""
    appraisal: Appraisal | None = None
    """Of the model that the report is about; None without a report."""
    front: pd.DataFrame | None = None
    """That model's, if it is GEP."""
