"""One law fitted to all temperatures at once, with specimens too degraded to test counted as censored."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import optimize, special

from symfrp.algebra.expression import Number, substitute
from symfrp.algebra.operators import evaluate
from symfrp.durability.laws import LAWS, SHIFT
from symfrp.durability.many_fits import fit_many
from symfrp.equation import Equation, Parameter, Quantity, Step, Variable
from symfrp.errors import InputError

_RESAMPLES = 200
_MOST_AT_ONCE = 50_000
"""The greatest number of simulated results that are fitted together."""
_ENERGY_LIMIT, _LOG_TAU_REACH = 400.0, 30.0
_LOG_SPEEDS = np.linspace(-15, 15, 601)
"""The logarithms of the factors on the law's rate that are tried for one temperature alone."""
_CHI_SQUARED = 3.84
"""The 95% point of chi-squared, for one constant."""


@dataclass(frozen=True)
class AgeingTests:
    """The tests of aged specimens only, in °C, days and per cent."""

    temperature: np.ndarray
    time: np.ndarray
    retention: np.ndarray
    """The retention; NaN for a specimen that was too degraded to test."""
    limit: float | None = None
    """Such a specimen is known to lie below this; by default, the lowest retention that was measured."""
    weights: np.ndarray | None = None
    """The weight of each specimen in a fit. The scatter is not weighted."""

    @property
    def censored(self) -> np.ndarray:
        """A mask of the specimens that have no measured retention, only an upper bound."""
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
    """Solutions for simulated repeats of the test programme; none if no band was requested."""

    @property
    def constants(self) -> dict[str, float]:
        """The fitted constants, by their symbols in the law."""
        return _constants(self.law, self.solution)

    @property
    def activation_energy(self) -> tuple[float, float, float]:
        """The activation energy in kJ/mol, with its 95% interval."""
        return (float(self.solution[0]), *_band(self.resampled[:, 0]))

    def retention(self, temperature: float, days: float) -> tuple[float, float, float]:
        """Return the retention in per cent, with a 95% band for the mean.

        The band does not allow for the law being the wrong one.
        """
        at = (self.tests.reference, temperature, days)
        others = np.array([_predict(self.law, each, *at) for each in self.resampled])
        return (float(_predict(self.law, self.solution, *at)), *_band(others))

    def mean(self, temperature: Any, days: Any) -> np.ndarray:
        """Return the retention in per cent, for arrays of conditions."""
        return _predict(self.law, self.solution, self.tests.reference, temperature, days)

    def band(self, temperature: float, days: np.ndarray) -> np.ndarray:
        """Return the lower and the upper edge of the 95% band for the mean; NaN if no band was asked for."""
        others = [_predict(self.law, each, self.tests.reference, temperature, days) for each in self.resampled]
        return np.quantile(others, [0.025, 0.975], axis=0) if others else np.full((2, len(days)), np.nan)

    def time_to(self, retention: float, temperature: float) -> tuple[float, float, float]:
        """Return the days until the mean falls to this per cent, with a 95% interval.

        A time that never comes is infinite.
        """
        at = (self.tests.reference, temperature, retention)
        days = _time_to(self.law, self.solution, *at)
        if not len(self.resampled):
            return days, np.nan, np.nan
        others = [_time_to(self.law, each, *at) for each in self.resampled]
        # Interpolation toward infinity is not possible, so each end takes the earlier of its two neighbours.
        soonest, latest = np.quantile(others, [0.025, 0.975], method="lower")
        return days, float(soonest), float(latest)

    def rate(self, temperature: float) -> float:
        """Return the reciprocal of the time constant at this temperature, in 1/day."""
        return float(_speed(self.constants, self.tests.reference, temperature)) / self.constants["tau"]

    def shifted_times(self, temperature: float) -> np.ndarray:
        """Return, for each specimen, the days at this temperature that age a bar as much as its exposure did."""
        return self.tests.time * _speed(self.constants, temperature, self.tests.temperature)

    def rates_alone(self) -> dict[float, float]:
        """Return the rate that fits each temperature's own specimens, with the law's shape fixed.

        This is a check on Arrhenius' law.

        A rate is NaN where the specimens cannot bound it, as when they lost no strength or were all too degraded to
        test.
        """
        return {heat: self._rate_alone(heat) for heat in np.unique(self.tests.temperature).tolist()}

    def _rate_alone(self, temperature: float) -> float:
        rows = self.tests.temperature == temperature

        def cost(log_speed: Any) -> Any:
            predicted = self.mean(temperature, np.multiply.outer(np.exp(log_speed), self.tests.time[rows]))
            misses = _misses(self.tests.retention[rows], predicted, self.tests.censoring_limit, self.deviation)
            return np.sum(misses**2, axis=-1)

        # A few speeds at a time, since each needs a value for every specimen.
        costs = np.concatenate([cost(some) for some in np.array_split(_LOG_SPEEDS, 20)])
        variance = self.deviation**2
        if (freedom := int((rows & ~self.tests.censored).sum()) - 1) >= 2:
            # A bend increases the scatter of the whole fit, which would hide the points that show the bend.
            variance = min(variance, costs.min() / freedom)
        if min(costs[0], costs[-1]) - costs.min() <= _CHI_SQUARED * variance:
            return np.nan
        best = int(costs.argmin())
        found = optimize.minimize_scalar(cost, bounds=_LOG_SPEEDS[[best - 1, best + 1]], method="bounded")
        return self.rate(temperature) * float(np.exp(found.x))

    def equation(self, service_temperature: float, service_days: float) -> Equation:
        """Return the law as an Equation in temperature and time, with ranges that reach the service conditions."""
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
    """Return the retention.

    Each constant in `solution` may be a column of values, which gives one row of results for each value.
    """
    known = dict(zip(("Ea", "tau", *LAWS[law].constants), solution, strict=True))
    known |= {"tau": np.exp(known["tau"]), "T0": reference, "T": temperature, "t": days}
    return evaluate(LAWS[law].formula, {**known, "ts": evaluate(SHIFT, known)})


def _speed(constants: dict[str, float], reference: float, temperature: Any) -> np.ndarray:
    """Return how many times faster a bar ages at this temperature than at the reference."""
    return evaluate(SHIFT, {**constants, "T0": reference, "T": temperature, "t": 1.0})


def _time_to(law: str, solution: np.ndarray, reference: float, temperature: float, retention: float) -> float:
    constants = _constants(law, solution)
    shifted = float(evaluate(LAWS[law].inverse, {**constants, "Y": retention}))
    return np.inf if np.isnan(shifted) else shifted / float(_speed(constants, reference, temperature))


def _misses(retention: np.ndarray, predicted: np.ndarray, limit: float, deviation: float) -> np.ndarray:
    """Return residuals whose squares add up to the likelihood's terms.

    A censored specimen's term is written as a square too.
    """
    predicted = np.nan_to_num(predicted)
    misses = retention - predicted
    is_censored = np.isnan(misses)
    shortfalls = (limit - predicted[is_censored]) / deviation
    misses[is_censored] = deviation * np.sqrt(-2 * special.log_ndtr(shortfalls))
    return misses


def _solve(law: str, tests: AgeingTests, start: np.ndarray, deviation: float) -> Any:
    """Fit the constants by maximum likelihood at a given scatter."""
    limit, reference = tests.censoring_limit, tests.reference
    roots = _roots_of_weights(tests)

    def misses(solution: np.ndarray) -> np.ndarray:
        predicted = _predict(law, solution, reference, tests.temperature, tests.time)
        return roots * _misses(tests.retention, predicted, limit, deviation)

    low, high, scales = _bounds_and_scales(law)
    return optimize.least_squares(misses, start, bounds=(low, high), x_scale=scales, max_nfev=60)


def _bounds_and_scales(law: str) -> np.ndarray:
    """Return three rows: each constant's least value, its greatest, and its usual size."""
    own = [(each.low, each.high, each.start) for each in LAWS[law].constants.values()]
    return np.array([(-_ENERGY_LIMIT, _ENERGY_LIMIT, 10), (-_LOG_TAU_REACH, _LOG_TAU_REACH, 1), *own]).T


def _roots_of_weights(tests: AgeingTests) -> np.ndarray | float:
    return 1.0 if tests.weights is None else np.sqrt(tests.weights / tests.weights.mean())


def fit_ageing(tests: AgeingTests, law: str = "exponential", *, with_band: bool = True, seed: int = 0) -> AgeingFit:
    """Fit one ageing law to the tests at all temperatures.

    The band comes from refitting simulated repeats of the same programme, censored in the same way.
    """
    measured, own = ~tests.censored, [each.start for each in LAWS[law].constants.values()]
    if len(np.unique(tests.temperature[measured])) < 2:
        raise InputError(
            "Ageing cannot be extrapolated from one temperature: the effect of temperature needs tests at two "
            "temperatures, and preferably three."
        )
    if (freedom := int(measured.sum()) - 2 - len(own)) < 2:
        raise InputError(
            f"Too few aged specimens for the {law} law: {measured.sum()} were measured, and it needs {4 + len(own)}."
        )
    typical, deviation = np.log(np.median(tests.time)), 5.0
    starts = [np.array([energy, typical + shift, *own]) for energy, shift in product((20, 70), (-4, -1, 2))]
    for _ in range(3):
        best = min((_solve(law, tests, start, deviation) for start in starts), key=lambda fit: fit.cost)
        mean = np.nan_to_num(_predict(law, best.x, tests.reference, tests.temperature, tests.time))
        misses = (tests.retention - mean)[measured]
        starts, deviation = [best.x], max(float(np.sqrt(np.sum(misses**2) / freedom)), 1e-6)

    resampled = (
        _refitted_repeats(law, tests, best.x, deviation, freedom, seed) if with_band else np.empty((0, len(best.x)))
    )
    return AgeingFit(law, tests, best.x, deviation, resampled)


def _refitted_repeats(
    law: str, tests: AgeingTests, solution: np.ndarray, deviation: float, freedom: int, seed: int
) -> np.ndarray:
    """Simulate the programme many times, and return the constants that fit each repeat."""
    rng, limit, reference = np.random.default_rng(seed), tests.censoring_limit, tests.reference
    mean, roots = _predict(law, solution, reference, tests.temperature, tests.time), _roots_of_weights(tests)

    def refit(count: int) -> np.ndarray:
        drawn = np.array(
            [
                mean + rng.normal(0, deviation * np.sqrt(freedom / rng.chisquare(freedom)), len(mean))
                for _ in range(count)
            ]
        )
        drawn[(drawn < limit) & tests.censored.any()] = np.nan

        def misses(solutions: np.ndarray, repeats: np.ndarray) -> np.ndarray:
            predicted = _predict(law, solutions.T[..., None], reference, tests.temperature, tests.time)
            return roots * _misses(drawn[repeats], predicted, limit, deviation)

        return fit_many(misses, np.tile(solution, (count, 1)), *_bounds_and_scales(law))

    n_lots = min(1 + _RESAMPLES * len(mean) // _MOST_AT_ONCE, _RESAMPLES)
    return np.vstack([refit(len(lot)) for lot in np.array_split(range(_RESAMPLES), n_lots)])
