"""The committees' own formulas for the reliability index. Each takes every test as independent and as unseen."""

import math
from typing import NamedTuple

from symfrp.assess.basis.file import Formula
from symfrp.assess.reliability import LoadCase

_CORRECTION_FOR_THREE_TESTS = 5.7

IN_WORDS = {
    "partial factor": "γ = exp(αβV) / μ",
    "mean and deviation": "mean margin over its deviation",
    "lognormal": "lognormal resistance and load",
    "from tests": "AISI's equation for tests",
}


class Resistance(NamedTuple):
    """The true resistance divided by the predicted one, in two independent parts."""

    model_bias: float
    """The arithmetic mean of test / prediction."""
    model_cov: float
    material_bias: float
    material_cov: float
    tests: int


def plain_index(formula: Formula, resistance: Resistance, factor: float, loads: LoadCase) -> float:
    """Return the index of a member whose predicted resistance, times `factor`, equals its factored load.

    Examples
    --------
    >>> loads = LoadCase(dead=1.05 / 2.8, dead_cov=0.10, other=1 / 2.8, other_cov=0.18)
    >>> round(plain_index(Formula(name="mean and deviation"), Resistance(1.23, 0.109, 1, 0, 100), 0.75, loads), 2)
    4.69
    """
    mean = resistance.model_bias * resistance.material_bias / factor
    cov = math.hypot(resistance.model_cov, resistance.material_cov, 1e-9)
    match formula.name:
        case "partial factor":
            return math.log(mean) / (formula.sensitivity * cov)
        case "mean and deviation":
            return (mean - loads.mean) / math.hypot(mean * cov, loads.deviation)
        case "lognormal":
            return math.log(mean / loads.mean) / math.hypot(cov, loads.deviation / loads.mean)
    of_tests = math.sqrt(correction_for(resistance.tests)) * max(resistance.model_cov, formula.least_cov)
    return math.log(formula.calibration * mean) / math.hypot(of_tests, resistance.material_cov, formula.load_cov, 1e-9)


def correction_for(tests: int) -> float:
    """Return AISI's Cp, which widens the variance of a few tests."""
    return (1 + 1 / tests) * (tests - 1) / (tests - 3) if tests > 3 else _CORRECTION_FOR_THREE_TESTS
