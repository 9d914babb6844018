"""Tables from the fitted laws: the time to a retention, and the numbers behind each figure."""

import math
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from symfrp.durability import AgeingFit
from symfrp.workflows.durability.result import DAYS_A_YEAR, Service

Fits = Mapping[str, Mapping[str, AgeingFit]]
"""The fits, by set of tests and by law."""

_POINTS_A_CURVE = 80
_LEAD = 10
"""The master curve starts this many times earlier than the first specimen."""


def _for_each_fit(fits: Fits, rows_of: Callable[[AgeingFit], pd.DataFrame]) -> pd.DataFrame:
    tables = {(name, law): rows_of(fit) for name, by_law in fits.items() for law, fit in by_law.items()}
    return pd.concat(tables, names=["tests", "law"]).reset_index(["tests", "law"]).reset_index(drop=True)


def times_to_retention(fits: Fits, service: Service, retention: float, is_measured: bool) -> pd.DataFrame:
    """Return the years to a retention at the service temperature; infinite where a law never falls to it."""

    def row(fit: AgeingFit) -> pd.DataFrame:
        days = fit.time_to(retention, service.temperature)
        beyond = _beyond_the_tests(fit, service.temperature, retention, days[0], "test" if is_measured else "point")
        cells = dict(zip(("years", "from", "to"), np.divide(days, DAYS_A_YEAR), strict=True))
        return pd.DataFrame([{**cells, "extrapolated": bool(beyond), "remark": _remark(fit, days, beyond)}])

    return _for_each_fit(fits, row)


def _beyond_the_tests(fit: AgeingFit, temperature: float, retention: float, days: float, test: str) -> list[str]:
    """List each way in which the time `days` is an extrapolation."""
    tests = fit.tests
    # A long test at a low temperature is no evidence for the same time at a higher temperature.
    as_hot = tests.temperature >= min(temperature, tests.temperature.max())
    ways = {
        f"colder than any {test}": temperature < tests.temperature.min(),
        f"hotter than any {test}": temperature > tests.temperature.max(),
        f"sooner than any {test}": days < tests.time.min(),
        f"later than any {test}": days > tests.time[as_hot].max(),
        f"more loss than in any {test}": retention < np.nanmin(tests.retention),
    }
    return [way for way, holds in ways.items() if holds]


def _remark(fit: AgeingFit, days: tuple[float, float, float], beyond: list[str]) -> str:
    middle, _, latest = days
    if math.isinf(middle):
        plateau = fit.constants.get("Yinf")
        return f"never reached by this law{'' if plateau is None else f', which levels off at {plateau:.1f}%'}"
    remark = f"an extrapolation: {', '.join(beyond)}" if beyond else "inside the tested range"
    return f"{remark}; may never be reached" if math.isinf(latest) else remark


def shifted_specimens(fits: Fits, service: Service) -> pd.DataFrame:
    """Return each aged specimen with its equivalent years in service by each law. A censored one is at its limit."""

    def rows(fit: AgeingFit) -> pd.DataFrame:
        tests = fit.tests
        return pd.DataFrame({
            "T (°C)": tests.temperature,
            "days": tests.time,
            "retention (%)": np.where(tests.censored, tests.censoring_limit, tests.retention),
            "censored": tests.censored,
            "years in service": fit.shifted_times(service.temperature) / DAYS_A_YEAR,
        })  # fmt: skip

    return _for_each_fit(fits, rows)


def ageing_curves(fits: Fits) -> pd.DataFrame:
    """Return each law at each tested temperature, over the length of the tests."""

    def rows(fit: AgeingFit) -> pd.DataFrame:
        # The points are denser near the start, where a curve is steepest.
        days = fit.tests.time.max() * np.linspace(0, 1, _POINTS_A_CURVE) ** 2
        heat, days = (each.ravel() for each in np.meshgrid(np.unique(fit.tests.temperature), days, indexing="ij"))
        return pd.DataFrame({"T (°C)": heat, "days": days, "retention (%)": fit.mean(heat, days)})

    return _for_each_fit(fits, rows)


def arrhenius_rates(fits: Fits, service: Service) -> pd.DataFrame:
    """Return the rate (one over the time constant, in 1/day) at each tested temperature and in service."""

    def rows(fit: AgeingFit) -> pd.DataFrame:
        alone = fit.rates_alone()
        heats = sorted({*alone, service.temperature})
        return pd.DataFrame({
            "T (°C)": heats,
            "is tested": [heat in alone for heat in heats],
            "rate alone": [alone.get(heat, math.nan) for heat in heats],
            "rate by the law": [fit.rate(heat) for heat in heats],
            "Ea (kJ/mol)": fit.constants["Ea"],
        })  # fmt: skip

    return _for_each_fit(fits, rows)


def master_curves(fits: Fits, service: Service) -> pd.DataFrame:
    """Return each law at the service temperature, with its band, over the shifted specimens and the service life."""

    def rows(fit: AgeingFit) -> pd.DataFrame:
        reached = np.append(fit.shifted_times(service.temperature), service.days)
        days = np.union1d(np.geomspace(reached.min() / _LEAD, reached.max(), _POINTS_A_CURVE), [service.days])
        low, high = fit.band(service.temperature, days)
        mean = fit.mean(service.temperature, days)
        return pd.DataFrame({"years": days / DAYS_A_YEAR, "retention (%)": mean, "from": low, "to": high})

    return _for_each_fit(fits, rows)
