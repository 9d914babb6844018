"""The sets of ageing tests that a Spec names: from a table, from the bundled tests, or from a model."""

from typing import Any

from symfrp.columns import NOTES
from symfrp.data import TestData
from symfrp.datasets import ALKALI_AGEING_CREDIT, load_alkali_ageing
from symfrp.durability import AgeingTests
from symfrp.equation import Equation
from symfrp.errors import InputError, setting
from symfrp.workflows.durability.ageing_tests import model_as_table, read_ageing, select_ageing
from symfrp.workflows.durability.spec import DEMO_DATA, DurabilitySpec
from symfrp.workflows.given_equations import as_equation
from symfrp.workflows.source import Source


def is_model(given: Any) -> bool:
    """Whether the points come from an equation of retention."""
    return isinstance(given, Equation) or (isinstance(given, str) and given.endswith(".toml"))


def ageing_sets(spec: DurabilitySpec) -> tuple[TestData, dict[str, AgeingTests]]:
    """The audited rows, and one set of tests for each level of `by`."""
    if isinstance(spec.file, str) and spec.file == DEMO_DATA:
        spec = _with_bundled_tests(spec)
    elif not (spec.time and spec.temperature and (spec.target or is_model(spec.file))):
        raise InputError(f"Name the columns with {setting('target')}, {setting('time')} and {setting('temperature')}.")
    elif is_model(spec.file):
        model = as_equation(spec.file)
        table = model_as_table(model, spec.time, spec.temperature, spec.at)
        spec = spec.model_copy(update={"file": table, "target": model.result.header})
    source = Source(spec)
    target, time, temperature, by = map(source.header, (spec.target, spec.time, spec.temperature, spec.by))
    series = source.headers(spec.series)
    tests = select_ageing(source.table, target, time, temperature, [*filter(None, [by]), *series])
    sets = read_ageing(tests.table, target, time, temperature, by=by, series=series, censored_below=spec.censored_below)
    return tests, sets


def _with_bundled_tests(spec: DurabilitySpec) -> DurabilitySpec:
    table = load_alkali_ageing(with_untestable=True)
    table.attrs[NOTES] = [f"{ALKALI_AGEING_CREDIT}."]
    fibre, size, temperature, time, target = table.columns
    roles = {"by": fibre, "series": [size], "temperature": temperature, "time": time, "target": target}
    return spec.model_copy(update={"file": table, **roles})
