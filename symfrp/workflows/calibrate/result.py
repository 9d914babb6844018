"""Everything that `calibrate` found."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from symfrp.assess.calibration import Calibration
from symfrp.assess.reliability import Loads
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.workflows.calibrate.on_basis import OnBasis
from symfrp.workflows.job import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Calibrated(Result):
    """An equation with its safety margin."""

    characteristic: Equation
    design: Equation
    calibration: Calibration
    """The bias, the scatter and the factors."""
    formula: Equation
    """The equation that was calibrated, in the tests' columns and with its safety factors at 1."""
    held_out: np.ndarray
    """Each test's prediction from a fit that never saw it."""
    worked_out: tuple[str, ...]
    """The formula's steps that were searched for a weak part, as its inputs were."""
    tests: TestData
    sources: tuple[str, ...]
    """Where each input came from, in words."""
    predicted: pd.Series
    """By the equation as it was given, with its safety factors at 1."""
    ratios: pd.Series
    """Each test over that prediction."""
    tails: pd.DataFrame
    """The count of tests on the unsafe side of each value."""
    drifts: pd.DataFrame
    """The change of the ratio across each input's range."""
    loads: Loads
    resistance_factor: float | None
    """For those loads, or on the basis; None where a higher value is safe."""
    on_basis: OnBasis | None
    """With a basis: the factor, the indices and all that stands behind them. It then sets `design`."""
    notes: list[str]
    warnings: list[str]
