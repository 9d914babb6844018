"""Retention at the end of a service life, by every law, beside the codes' factors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from symfrp.algebra.naming import safe_symbol
from symfrp.durability import LAWS, AgeingFit, AgeingTests, fit_ageing
from symfrp.durability.reduction import CODE_FACTORS, fib_40, huang_aboutaha, time_shift
from symfrp.errors import InputError, counted
from symfrp.export.tables import tables_to_excel
from symfrp.files import write_atomically
from symfrp.runtime import ResultFolder
from symfrp.workflows.derive_files import as_json, records

DAYS_A_YEAR = 365.25
_MOST_SETS = 30


@dataclass(frozen=True)
class Service:
    temperature: float = 20.0
    years: float = 50.0
    moisture: str = "moist"

    def __post_init__(self) -> None:
        if not (-60 <= self.temperature <= 200 and 0 < self.years <= 1000):
            raise InputError("The service temperature must be from -60 to 200 °C, and the life up to 1000 years.")
        fib_40(0, self.moisture, self.temperature, self.years)


@dataclass(frozen=True)
class Durability:
    service: Service
    fits: dict[str, dict[str, AgeingFit]]
    laws: pd.DataFrame
    factors: pd.DataFrame
    notes: list[str]


def file_names(sets: Mapping[str, object]) -> dict[tuple[str, str] | str, str]:
    names: dict[tuple[str, str] | str, str] = {"xlsx": "durability.xlsx", "json": "durability.json"}
    stems: set[str] = set()
    for name in sets:
        stems.add(stem := safe_symbol(name.lower()[:40], stems))
        names |= {(name, law): f"retention-{stem}-{law.lower()}.toml" for law in LAWS}
    return names


def assess_durability(
    sets: Mapping[str, AgeingTests],
    service: Service,
    is_measured: bool = True,
    seed: int = 0,
    account: Sequence[str] = (),
) -> Durability:
    """Without `is_measured` the points come from a model, so they give no band. `account` is of rows left out."""
    if len(sets) > _MOST_SETS:
        raise InputError(f"There are {len(sets)} sets of tests; the limit is {_MOST_SETS}. Choose another --by.")
    fits = {name: _fit_laws(name, tests, is_measured, seed) for name, tests in sets.items()}
    days, rows, factors, notes = service.years * DAYS_A_YEAR, [], [], list(account)
    for name, by_law in fits.items():
        tests, ends = sets[name], {law: fit.retention(service.temperature, days) for law, fit in by_law.items()}
        rows += [(name, law, fit.deviation, *fit.activation_energy, *ends[law]) for law, fit in by_law.items()]
        means = [end[0] for end in ends.values()]
        lowest = min(end[1 if is_measured else 0] for end in ends.values())
        factors.append(
            (f"{name}: lowest law{', lower bound' if is_measured else ''}", lowest / 100, "environmental", "fitted")
        )
        factors += [
            (f"{name}: {source}", value, kind, status)
            for source, value, kind, status in _methods(by_law["logarithmic"], service)
        ]
        notes.append(
            f"{name}: the laws give from {min(means):.0f}% to {max(means):.0f}%, "
            f"after {days / tests.time.max():.0f} times the longest test."
        )
        if censored := int(tests.censored.sum()):
            notes.append(
                f"{name}: {counted(censored, 'empty result')} counted as too degraded to test, below {tests.censoring_limit:.0f}%."
            )
        if len(set(tests.temperature)) == 2:
            notes.append(f"{name}: two temperatures cannot show whether one mechanism acts at both.")
    notes.append(
        "The bands are for the mean, and hold only if the law does."
        if is_measured
        else "The points come from a model, not from tests, so there is no band."
    )
    notes.append(
        "The codes' values are for GFRP bars in concrete, and only the environmental ones compare with a retention."
    )
    heads = ["tests", "law", "scatter (%)", "Ea (kJ/mol)", "Ea from", "Ea to", "retention (%)", "from", "to"]
    table = pd.DataFrame([*factors, *CODE_FACTORS], columns=["source", "factor", "kind", "status"])
    return Durability(service, fits, pd.DataFrame(rows, columns=heads), table, notes)


def _fit_laws(name: str, tests: AgeingTests, with_band: bool, seed: int) -> dict[str, AgeingFit]:
    try:
        fits = {law: fit_ageing(tests, law, with_band=with_band, seed=seed) for law in LAWS}
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    energy, low, high = min(fits.values(), key=lambda fit: fit.deviation).activation_energy
    if not (energy if math.isnan(low) else low) > 1:
        raise InputError(
            f"{name}: ageing does not clearly speed up with heat (activation energy {energy:.0f} kJ/mol"
            f"{'' if math.isnan(low) else f', from {low:.0f} to {high:.0f}'}), so it cannot be extrapolated by Arrhenius' law."
        )
    return fits


def _methods(fit: AgeingFit, service: Service) -> list[tuple[str, float, str, str]]:
    """Both methods take their loss a decade from the logarithmic law."""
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


def write_durability(result: Durability, folder: ResultFolder) -> None:
    names, service = file_names(result.fits), result.service
    summary = {
        "service": vars(service),
        "laws": records(result.laws),
        "factors": records(result.factors),
        "notes": result.notes,
    }
    with folder.filling() as draft:
        for name, by_law in result.fits.items():
            for law, fit in by_law.items():
                fit.equation(service.temperature, service.years * DAYS_A_YEAR).save(draft / names[name, law])
        sheets = {"Laws": result.laws, "Factors": result.factors, "Notes": pd.DataFrame({"note": result.notes})}
        tables_to_excel(sheets, draft / names["xlsx"])
        write_atomically(draft / names["json"], as_json(summary))
