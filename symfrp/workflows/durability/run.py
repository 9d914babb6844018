"""Running a service-life study."""

import math

import numpy as np
import pandas as pd

from symfrp.durability import LAWS, AgeingFit, AgeingTests, fit_ageing
from symfrp.durability.reduction import CODE_FACTORS, fib_40, huang_aboutaha, time_shift
from symfrp.equation import Equation
from symfrp.errors import InputError, counted, setting
from symfrp.runtime.context import RunContext
from symfrp.workflows.durability import tables
from symfrp.workflows.durability.document import durability_document
from symfrp.workflows.durability.files import file_names, write_durability
from symfrp.workflows.durability.result import DAYS_A_YEAR, Durability, Service
from symfrp.workflows.durability.source import ageing_sets, is_model
from symfrp.workflows.durability.spec import DurabilitySpec
from symfrp.workflows.job import Job
from symfrp.workflows.sections.screening import screen_in_short

_MOST_SETS = 30
_POINTS_A_CURVE = 80
_FIRST_SHARE = 1e-4
"""The first time on a curve, as a share of the life. Points are denser early on, when most strength may be lost."""
_LAW_HEADS = ["tests", "law", "scatter (%)", "Ea (kJ/mol)", "Ea from", "Ea to", "retention (%)", "from", "to"]

Factor = tuple[str, float, str, str]
"""A reduction factor's source, value, kind and status."""


def run(spec: DurabilitySpec, _: RunContext) -> Durability:
    """Run a service-life study. Points that come from a model, not from tests, give no band."""
    service = Service(spec.service_temperature, spec.life, spec.moisture)
    tests, columns, sets = ageing_sets(spec)
    is_measured = not is_model(spec.file)
    if len(sets) > _MOST_SETS:
        raise InputError(
            f"There are {len(sets)} sets of tests; the limit is {_MOST_SETS}. Choose another {setting('by')}."
        )
    fits = {name: _fit_laws(name, each, is_measured, spec.seed) for name, each in sets.items()}

    laws, factors, notes = [], list[Factor](), [*tests.account(), *screen_in_short(tests)]
    for name, by_law in fits.items():
        ends = {law: fit.retention(service.temperature, service.days) for law, fit in by_law.items()}
        laws += [(name, law, fit.deviation, *fit.activation_energy, *ends[law]) for law, fit in by_law.items()]
        lowest = min(low if is_measured else mean for mean, low, _ in ends.values())
        own = [(f"lowest law{', lower bound' if is_measured else ''}", lowest / 100, "environmental", "fitted")]
        for source, value, kind, status in (*own, *_methods(by_law["logarithmic"], service)):
            factors.append((f"{name}: {source}", value, kind, status))
        notes += [f"{name}: {note}" for note in _notes(sets[name], [end[0] for end in ends.values()], service)]
    equations = {
        name: {law: fit.equation(service.temperature, service.days) for law, fit in by_law.items()}
        for name, by_law in fits.items()
    }
    return Durability(
        job=JOB,
        spec=spec,
        service=service,
        tests=tests,
        columns=columns,
        is_measured=is_measured,
        fits=fits,
        equations=equations,
        laws=pd.DataFrame(laws, columns=_LAW_HEADS),
        factors=pd.DataFrame([*factors, *CODE_FACTORS], columns=["source", "factor", "kind", "status"]),
        curves=_curves(equations, service),
        times=tables.times_to_retention(fits, service, spec.retention, is_measured),
        specimens=tables.shifted_specimens(fits, service),
        ageing_curves=tables.ageing_curves(fits),
        rates=tables.arrhenius_rates(fits, service),
        master_curves=tables.master_curves(fits, service),
        notes=[*notes, *_limits(is_measured)],
    )


def _notes(tests: AgeingTests, means: list[float], service: Service) -> list[str]:
    reach = service.days / tests.time.max()
    notes = [f"the laws give from {min(means):.0f}% to {max(means):.0f}%, after {reach:.0f} times the longest test."]
    if censored := int(tests.censored.sum()):
        empty = counted(censored, "empty result")
        notes.append(f"{empty} counted as too degraded to test, below {tests.censoring_limit:.0f}%.")
    if len(set(tests.temperature)) == 2:
        notes.append("two temperatures cannot show whether one mechanism acts at both.")
    return notes


def _limits(is_measured: bool) -> list[str]:
    measured = "The bands are for the mean, and hold only if the law does."
    return [
        measured if is_measured else "The points come from a model, not from tests, so there is no band.",
        "The codes' values are for GFRP bars in concrete, and only the environmental ones compare with a retention.",
    ]


def _curves(equations: dict[str, dict[str, Equation]], service: Service) -> pd.DataFrame:
    years = np.geomspace(_FIRST_SHARE * service.years, service.years, _POINTS_A_CURVE)
    curves = []
    for name, by_law in equations.items():
        for law, equation in by_law.items():
            temperature, time = (each.header for each in equation.variables)
            retention = equation.predict(pd.DataFrame({temperature: service.temperature, time: years * DAYS_A_YEAR}))
            curves.append(
                pd.DataFrame({"input": f"Years, {name}", "curve": law, "value": years, "predicted": retention})
            )
    return pd.concat(curves, ignore_index=True)


def _fit_laws(name: str, tests: AgeingTests, with_band: bool, seed: int) -> dict[str, AgeingFit]:
    try:
        fits = {law: fit_ageing(tests, law, with_band=with_band, seed=seed) for law in LAWS}
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    energy, low, high = min(fits.values(), key=lambda fit: fit.deviation).activation_energy
    if not (energy if math.isnan(low) else low) > 1:
        raise InputError(
            f"{name}: ageing does not clearly speed up with temperature (activation energy {energy:.0f} kJ/mol"
            f"{'' if math.isnan(low) else f', from {low:.0f} to {high:.0f}'}), so it cannot be extrapolated by Arrhenius' law."
        )
    return fits


def _methods(fit: AgeingFit, service: Service) -> list[Factor]:
    """Return the factors of fib Bulletin 40 and of Huang and Aboutaha, from the logarithmic law's loss per decade."""
    constants, reference = fit.constants, fit.tests.reference
    conditions = (constants["a"], service.moisture, service.temperature, service.years)
    first_year = constants["a"] / 100 * math.log10(DAYS_A_YEAR / constants["tau"])
    rate = 1 / time_shift(constants["Ea"], reference, service.temperature)
    saturated = huang_aboutaha(first_year, constants["a"] / 100, service.years, rate)
    return [
        ("fib Bulletin 40, of the 1000-hour strength", fib_40(*conditions), "environmental", "unverified"),
        ("fib Bulletin 40, of the short-term strength", fib_40(*conditions, 2), "environmental", "unverified"),
        ("Huang and Aboutaha, saturated", saturated, "environmental", "unverified, low confidence"),
    ]


JOB = Job(run, durability_document, file_names, write_durability)
