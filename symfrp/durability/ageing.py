"""One law fitted to all temperatures at once, with specimens too degraded to test counted as censored."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy import optimize, special

from symfrp.algebra.expression import Number, substitute
from symfrp.algebra.operators import evaluate
from symfrp.durability.laws import LAWS, SHIFT
from symfrp.equation import Equation, Parameter, Quantity, Step, Variable
from symfrp.errors import InputError

_RESAMPLES = 200
_ENERGY_LIMIT, _LOG_TAU_REACH = 400.0, 30.0


@dataclass(frozen=True)
class AgeingTests:
    """Aged specimens only, in °C, days and per cent."""

    temperature: np.ndarray
    time: np.ndarray
    retention: np.ndarray
    """NaN for a specimen that was too degraded to test."""
    limit: float | None = None
    """Such a specimen is known to lie below this; by default, the lowest retention that was measured."""

    @property
    def censored(self) -> np.ndarray:
        """Which specimens have no measured retention, only an upper bound."""
        return np.isnan(self.retention)

    @property
    def censoring_limit(self) -> float:
        """The retention below which every censored specimen lies."""
        return float(np.nanmin(self.retention)) if self.limit is None else self.limit

    @property
    def reference(self) -> float:
        """The temperature to which times are shifted: the tests' mean, to a whole degree."""
        return float(np.round(self.temperature.mean()))


@dataclass(frozen=True)
class AgeingFit:
    """One ageing law as fitted to the tests, with its scatter."""

    law: str
    tests: AgeingTests
    solution: np.ndarray
    """Ea, ln tau, then the law's own constants."""
    deviation: float
    resampled: np.ndarray
    """Solutions for simulated repeats of the programme; none if no band was asked for."""

    @property
    def constants(self) -> dict[str, float]:
        """The fitted constants, by their symbols in the law."""
        return _constants(self.law, self.solution)

    @property
    def activation_energy(self) -> tuple[float, float, float]:
        """In kJ/mol, with its 95% interval."""
        return (float(self.solution[0]), *_band(self.resampled[:, 0]))

    def retention(self, temperature: float, days: float) -> tuple[float, float, float]:
        """In per cent, with a 95% band for the mean. The band does not allow for the law being the wrong one."""
        at = (self.tests.reference, temperature, days)
        others = np.array([_predict(self.law, each, *at) for each in self.resampled])
        return (float(_predict(self.law, self.solution, *at)), *_band(others))

    def equation(self, service_temperature: float, service_days: float) -> Equation:
        """The law as an Equation in temperature and time, with ranges that reach the service conditions."""
        tests, own = self.tests, LAWS[self.law].constants
        about = {"Ea": ("activation energy", "kJ/mol"), "tau": (f"time constant at {tests.reference:g} °C", "day")}
        about |= {name: (each.description, each.unit) for name, each in own.items()}
        temperatures = (*tests.temperature.tolist(), service_temperature)
        tested = f"{tests.temperature.min():g} to {tests.temperature.max():g} °C for up to {tests.time.max():g} days"
        return Equation(
            name=f"Retention of strength by the {self.law} law",
            kind="mean",
            safe_side="lower",
            result=Quantity(symbol="Y", header="retention (%)", unit="%"),
            variables=(
                Variable(
                    symbol="T",
                    header="T (°C)",
                    unit="°C",
                    range=(min(temperatures), max(temperatures)),
                    example=service_temperature,
                ),
                Variable(
                    symbol="t",
                    header="t (day)",
                    unit="day",
                    range=(0.0, max(float(tests.time.max()), service_days)),
                    example=service_days,
                ),
            ),
            parameters=tuple(
                Parameter(symbol=name, value=float(f"{value:.5g}"), description=about[name][0], unit=about[name][1])
                for name, value in self.constants.items()
            ),
            steps=(
                Step(
                    symbol="ts",
                    formula=substitute(SHIFT, {"T0": Number(tests.reference)}),
                    unit="day",
                    description="shifted time",
                ),
                Step(symbol="Y", formula=LAWS[self.law].formula),
            ),
            notes=(f"The tests cover {tested}. Beyond that it is an extrapolation, which rests on the choice of law.",),
            provenance={
                "status": "the law's form is unverified",
                "tests": len(tests.time),
                "censored": int(tests.censored.sum()),
            },
        )


def _band(values: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975]) if len(values) else (np.nan, np.nan)
    return float(low), float(high)


def _constants(law: str, solution: np.ndarray) -> dict[str, float]:
    own = dict(zip(LAWS[law].constants, solution[2:].tolist(), strict=True))
    return {"Ea": float(solution[0]), "tau": float(np.exp(solution[1])), **own}


def _predict(law: str, solution: np.ndarray, reference: float, temperature: Any, days: Any) -> np.ndarray:
    known = {**_constants(law, solution), "T0": reference, "T": temperature, "t": days}
    return evaluate(LAWS[law].formula, {**known, "ts": evaluate(SHIFT, known)})


def _solve(law: str, tests: AgeingTests, start: np.ndarray, deviation: float) -> Any:
    """Maximum likelihood at a given scatter. A censored specimen's term is written as a square too."""
    censored, limit, reference = tests.censored, tests.censoring_limit, tests.reference

    def misses(solution: np.ndarray) -> np.ndarray:
        predicted = np.nan_to_num(_predict(law, solution, reference, tests.temperature, tests.time))
        shortfall = deviation * np.sqrt(-2 * special.log_ndtr((limit - predicted) / deviation))
        return np.where(censored, shortfall, tests.retention - predicted)

    own = LAWS[law].constants.values()
    low = [-_ENERGY_LIMIT, -_LOG_TAU_REACH, *(each.low for each in own)]
    high = [_ENERGY_LIMIT, _LOG_TAU_REACH, *(each.high for each in own)]
    return optimize.least_squares(
        misses, start, bounds=(low, high), x_scale=[10, 1, *(each.start for each in own)], max_nfev=60
    )


def fit_ageing(tests: AgeingTests, law: str = "exponential", *, with_band: bool = True, seed: int = 0) -> AgeingFit:
    """The band comes from refitting simulated repeats of the same programme, censored in the same way."""
    measured, own = ~tests.censored, [each.start for each in LAWS[law].constants.values()]
    if len(np.unique(tests.temperature[measured])) < 2:
        raise InputError(
            "Ageing cannot be extrapolated from one temperature: it takes two, and better three, to show how heat speeds it."
        )
    if (freedom := int(measured.sum()) - 2 - len(own)) < 2:
        raise InputError(
            f"Too few aged specimens for the {law} law: {measured.sum()} were measured, and it needs {4 + len(own)}."
        )
    typical, deviation = np.log(np.median(tests.time)), 5.0
    starts = [np.array([energy, typical + shift, *own]) for energy, shift in product((20, 70), (-4, -1, 2))]
    for _ in range(3):
        best = min((_solve(law, tests, start, deviation) for start in starts), key=lambda fit: fit.cost)
        starts, deviation = [best.x], max(float(np.sqrt(np.sum(best.fun[measured] ** 2) / freedom)), 1e-6)

    rng, mean, resampled = (
        np.random.default_rng(seed),
        _predict(law, best.x, tests.reference, tests.temperature, tests.time),
        [],
    )
    for _ in range(_RESAMPLES if with_band else 0):
        drawn = mean + rng.normal(0, deviation * np.sqrt(freedom / rng.chisquare(freedom)), len(mean))
        hidden = (drawn < tests.censoring_limit) & tests.censored.any()
        repeat = replace(tests, retention=np.where(hidden, np.nan, drawn), limit=tests.censoring_limit)
        resampled.append(_solve(law, repeat, best.x, deviation).x)
    return AgeingFit(law, tests, best.x, deviation, np.array(resampled).reshape(-1, len(best.x)))
