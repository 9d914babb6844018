"""The estimators that a Spec asks for."""

from collections.abc import Iterable
from itertools import product
from math import prod
from typing import Any

from symfrp.catalogue import bind
from symfrp.errors import InputError, setting
from symfrp.regression import RefitRegressor
from symfrp.workflows.inputs.given_equations import as_equation, is_typed
from symfrp.workflows.inputs.models import make_model
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.settings.shared import Fitting, Model, directions


def named_equations(spec: Fitting) -> list[Any]:
    """List the equations that the job is given, except typed formulas, which use the table's own symbols."""
    if spec.equation_map and all(
        getattr(spec, name, None) is None for name in ("equation", "amend", "correct", "refit")
    ):
        raise InputError(
            f"{setting('equation_map')} is for an equation that you give. For a clause, use {setting('map')}."
        )
    given = [spec.correct, spec.refit, *(spec.codes or ())]
    return [each for each in given if each is not None and not is_typed(each)]


def search_settings(spec: Fitting, source: Source) -> dict[str, Any]:
    """Return the requested limits and physical constraints, as parameters of an estimator."""
    if sum(each is not None for each in (spec.form, spec.correct, spec.refit)) > 1:
        raise InputError(f"Give only one of {setting('form')}, {setting('correct')} and {setting('refit')}.")
    if spec.hold and spec.refit is None:
        raise InputError(f"{setting('hold')} keeps constants in a refit. Add {setting('refit')}.")
    has_bounds = spec.at_least is not None or spec.at_most is not None
    wanted = {
        **spec.in_table("search"),
        "monotonic_cst": directions(source.headers(spec.increasing), source.headers(spec.decreasing)) or None,
        "free_inputs": source.headers(spec.free) or None,
        "required_inputs": source.headers(spec.require) or None,
        "optional_inputs": source.headers(spec.optional) or None,
        "exponents": {source.header(name): power for name, power in spec.exponent.items()} or None,
        "bounds": (spec.at_least, spec.at_most) if has_bounds else None,
        "form": spec.form if spec.correct is None else _in_columns(spec.correct, spec, source),
        "dimensionless": spec.dimensionless or None,
    }
    return {name: value for name, value in wanted.items() if value is not None}


def refit_model(spec: Fitting, source: Source, **settings: Any) -> Any:
    """Make the estimator that refits the constants of the Spec's formula."""
    formula = spec.refit if is_typed(spec.refit) else _in_columns(spec.refit, spec, source)
    settings = {"formula": formula, "hold": spec.hold or None, **settings}
    return make_model("refit", spec.seed, {"refit": RefitRegressor}, **settings)


def count_models(entries: Iterable[Model]) -> int:
    """Count the models, including every combination in each sweep."""
    return sum(prod(map(len, entry.sweep.values())) for entry in entries)


def sweep(entry: Model) -> list[dict[str, Any]]:
    """List every combination of an entry's swept settings."""
    return [dict(zip(entry.sweep, values, strict=True)) for values in product(*entry.sweep.values())]


def _in_columns(given: Any, spec: Fitting, source: Source) -> Any:
    equation = as_equation(given).unfactored()
    mapping = source.mapping(spec.map | spec.equation_map)
    return bind(equation, source.table, target=source.header(spec.target), mapping=mapping).equation
