"""Everything that `service_life` found."""

from dataclasses import dataclass

import pandas as pd

from symfrp.data import TestData
from symfrp.durability import AgeingFit
from symfrp.durability.reduction import fib_40
from symfrp.equation import Equation
from symfrp.errors import InputError
from symfrp.workflows.durability.source import AgeingColumns
from symfrp.workflows.job import Result

DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class Service:
    """The conditions that the tests are extrapolated to."""

    temperature: float
    years: float
    moisture: str

    def __post_init__(self) -> None:
        if not (-60 <= self.temperature <= 200 and 0 < self.years <= 1000):
            raise InputError("The service temperature must be from -60 to 200 °C, and the life up to 1000 years.")
        fib_40(0, self.moisture, self.temperature, self.years)

    @property
    def days(self) -> float:
        """The life, in the laws' unit."""
        return self.years * DAYS_A_YEAR


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Durability(Result):
    """Each law's retention at the end of a service life."""

    service: Service
    tests: TestData
    columns: AgeingColumns
    """The columns that were used, whether named or recognised."""
    is_measured: bool
    """False if the points come from a model of retention."""
    fits: dict[str, dict[str, AgeingFit]]
    """The fits, by set of tests and by law."""
    equations: dict[str, dict[str, Equation]]
    """The fits as equations of retention, by set of tests and by law."""
    laws: pd.DataFrame
    """The activation energy and the retention by each law, with 95% intervals."""
    factors: pd.DataFrame
    """The reduction factors that follow, beside the codes'."""
    curves: pd.DataFrame
    """The mean retention by each law through the service life."""
    times: pd.DataFrame
    """The years until each law falls to the chosen retention, with 95% intervals; infinite for never."""
    specimens: pd.DataFrame
    """For each law: every aged specimen, and its time shifted to the service temperature."""
    ageing_curves: pd.DataFrame
    """Each law at each tested temperature, over the length of the tests."""
    rates: pd.DataFrame
    """The Arrhenius plot: the rate at each temperature alone, and by the law, in 1/day."""
    master_curves: pd.DataFrame
    """Each law at the service temperature, with its 95% band."""
    notes: list[str]
