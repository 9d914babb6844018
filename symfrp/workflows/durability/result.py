"""Everything that `service_life` found."""

from dataclasses import dataclass

import pandas as pd

from symfrp.data import TestData
from symfrp.durability import AgeingFit
from symfrp.durability.reduction import fib_40
from symfrp.equation import Equation
from symfrp.errors import InputError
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
    fits: dict[str, dict[str, AgeingFit]]
    """By set of tests, and by law."""
    equations: dict[str, dict[str, Equation]]
    """The same, as equations of retention."""
    laws: pd.DataFrame
    """The activation energy and the retention by each law, with 95% intervals."""
    factors: pd.DataFrame
    """The reduction factors that follow, beside the codes'."""
    curves: pd.DataFrame
    """The mean retention by each law through the service life."""
    notes: list[str]
