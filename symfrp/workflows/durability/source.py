"""The sets of ageing tests that a Spec names: from a table, from the bundled tests, or from a model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from symfrp.data import TestData
from symfrp.durability import AgeingTests
from symfrp.equation import Equation
from symfrp.equation.kinds import kind_of
from symfrp.errors import InputError, quoted, setting
from symfrp.glossary import Kind
from symfrp.workflows.durability.ageing_tests import model_as_table, read_ageing, select_ageing
from symfrp.workflows.durability.columns import BUNDLED_COLUMNS, fitting_columns, kinds_in_use
from symfrp.workflows.durability.spec import DEMO_DATA, DurabilitySpec
from symfrp.workflows.inputs.given_equations import as_equation
from symfrp.workflows.inputs.source import Source


class AgeingColumns(NamedTuple):
    """The header that is used for each setting."""

    target: str
    time: str
    temperature: str
    by: str | None
    series: list[str]


def is_model(given: Any) -> bool:
    """Return whether the points come from an equation of retention."""
    return isinstance(given, Equation) or (isinstance(given, str) and given.endswith(".toml"))


def ageing_sets(spec: DurabilitySpec) -> tuple[TestData, AgeingColumns, dict[str, AgeingTests]]:
    """Return the audited rows, the columns that were used, and one set of tests for each level of `by`."""
    if is_model(spec.file):
        spec = _with_model_points(spec)
    elif isinstance(spec.file, str) and spec.file == DEMO_DATA and not Path(spec.file).is_file():
        spec = _with_bundled_columns(spec)
    elif not spec.target:
        raise InputError(f"Name the column of strength, or of retention, with {setting('target')}.")
    source = Source(spec)
    target, by, series = source.header(spec.target), source.header(spec.by), source.headers(spec.series)
    time, temperature = _time_and_temperature(spec, kinds_in_use(source.table))
    columns = AgeingColumns(target, source.header(time), source.header(temperature), by, series)
    measured = (target, columns.time, columns.temperature)
    tests = source.screened(
        select_ageing(source.table, *measured, [*filter(None, [by]), *series], source.header(spec.group))
    )
    return tests, columns, read_ageing(tests.table, *measured, by=by, series=series, censored_below=spec.censored_below)


def _time_and_temperature(spec: DurabilitySpec, kinds: Mapping[str, Kind]) -> tuple[str, str]:
    """Return the headers of time and temperature: as the user names them, or else the only column of each kind."""
    found, faults = {"time": spec.time or "", "temperature": spec.temperature or ""}, []
    for name, headers in fitting_columns(kinds).items():
        if found[name]:
            continue
        if len(headers) == 1:
            found[name] = headers[0]
        elif headers:
            faults.append(f"The {name} of exposure could be any of {quoted(headers)}. Name it with {setting(name)}.")
        else:
            faults.append(f"No column is recognised as the {name} of exposure. Name it with {setting(name)}.")
    if faults:
        raise InputError(" ".join(faults))
    return found["time"], found["temperature"]


def _with_model_points(spec: DurabilitySpec) -> DurabilitySpec:
    model = as_equation(spec.file)
    time, temperature = _time_and_temperature(spec, {each.header: kind_of(each) for each in model.inputs})
    table = model_as_table(model, time, temperature, spec.at)
    columns = {"target": model.result.header, "time": time, "temperature": temperature}
    return spec.model_copy(update={"file": table, **columns})


def _with_bundled_columns(spec: DurabilitySpec) -> DurabilitySpec:
    """Fill in the columns that the user left out.

    The default `by` and `series` apply only if the user names none of `time`, `temperature`, `by` and `series`.
    """
    is_split_by_user = any((spec.time, spec.temperature, spec.by, spec.series))
    names = ("target", "time", "temperature") if is_split_by_user else tuple(BUNDLED_COLUMNS)
    return spec.model_copy(update={name: getattr(spec, name) or BUNDLED_COLUMNS[name] for name in names})
