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
    """The formula's steps that were searched for a weak part of the range, in addition to its inputs."""
    tests: TestData
    sources: tuple[str, ...]
    """Where each input came from, in words."""
    predicted: pd.Series
    """The predictions of the equation as it was given, with its safety factors at 1."""
    ratios: pd.Series
    """The ratio of each test to that prediction."""
    tails: pd.DataFrame
    """The count of tests on the unsafe side of each value."""
    drifts: pd.DataFrame
    """The change of the ratio across each input's range."""
    loads: Loads
    resistance_factor: float | None
    """The resistance factor for those loads, or on the basis; None where a higher value is safe."""
    on_basis: OnBasis | None
    """The factor, the indices and their supporting values, if there is a basis. The basis then sets `design`."""
    notes: list[str]
    warnings: list[str]
