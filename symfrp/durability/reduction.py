"""Environmental reduction factors: the codes' values, and two published methods."""

import math
from typing import NamedTuple

from symfrp.durability.laws import GAS_CONSTANT, ZERO_CELSIUS
from symfrp.errors import InputError, quoted

MOISTURE = {"dry": -1, "moist": 0, "saturated": 1}


class CodeFactor(NamedTuple):
    """A code's reduction factor, with how far its value was verified."""

    source: str
    value: float
    kind: str
    status: str


CODE_FACTORS = (
    CodeFactor("ACI 440.11-22, any exposure", 0.85, "environmental", "confirmed"),
    CodeFactor("ACI 440.1R-15, sheltered", 0.8, "environmental", "unverified"),
    CodeFactor("ACI 440.1R-15, exposed", 0.7, "environmental", "unverified"),
    CodeFactor("CNR-DT 203, dry", 0.8, "environmental", "unverified"),
    CodeFactor("CNR-DT 203, moist", 0.7, "environmental", "unverified"),
    CodeFactor("NS 3473", 0.5, "environmental", "unverified"),
    CodeFactor("CSA S806-12", 0.75, "resistance factor", "unverified"),
    CodeFactor("CSA S6-19", 0.65, "resistance factor, environment included", "unverified"),
    CodeFactor("JSCE 1997", 0.77, "material factor", "unverified"),
)
"""The codes' factors for GFRP bars. Only those of the environmental kind are comparable with a retention."""


def time_shift(energy: float, test_temperature: float, service_temperature: float) -> float:
    """Return service time divided by test time, for an activation energy in kJ/mol."""
    coldness = 1 / (service_temperature + ZERO_CELSIUS) - 1 / (test_temperature + ZERO_CELSIUS)
    return math.exp(1000 * energy / GAS_CONSTANT * coldness)


def fib_40(loss_a_decade: float, moisture: str, temperature: float, years: float, extra_decades: float = 0.0) -> float:
    """Return the retention by fib Bulletin 40, for the tested diameter.

    Add two decades to count from the short-term strength.
    """
    if moisture not in MOISTURE:
        raise InputError(f"The moisture must be one of {quoted(MOISTURE)}; got {moisture!r}.")
    if temperature > 35:
        return math.nan  # beyond the bulletin's table
    warmth = -0.5 if temperature < 5 else 0.0 if temperature < 15 else 0.5 if temperature < 25 else 1.0
    decades = MOISTURE[moisture] + warmth + round(1 + math.log10(years), 1) + extra_decades
    return max(1 - loss_a_decade / 100, 0.0) ** max(decades, 0.0)


def huang_aboutaha(
    first_year_loss: float, loss_a_decade: float, years: float, rate: float, humidity: float = 1.0
) -> float:
    """Return the retention by the method of Huang and Aboutaha.

    Losses are fractions at the test temperature. `rate` is the rate of ageing in service divided by that in the test.
    """
    return min(max(1 - (first_year_loss + loss_a_decade * math.log10(years * rate)) * humidity, 0.0), 1.0)
