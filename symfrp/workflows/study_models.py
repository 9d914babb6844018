"""The estimators that a study describes."""

from itertools import product
from math import prod
from typing import Any

from symfrp.catalogue import bind, catalogue, find_equation
from symfrp.errors import InputError
from symfrp.regression import RefitRegressor
from symfrp.workflows.models import METHODS, MODELS, make_model
from symfrp.workflows.source import Source
from symfrp.workflows.study import Model, Study

MOST_MODELS = 500


def directions(increasing: list[str], decreasing: list[str]) -> dict[str, int]:
    if both := set(increasing) & set(decreasing):
        raise InputError(f'The result cannot be both increasing and decreasing in "{both.pop()}".')
    return {**dict.fromkeys(increasing, 1), **dict.fromkeys(decreasing, -1)}


def named_equations(study: Study) -> list[str]:
    """The files and catalogue entries that the study reads."""
    known = study.constraints
    refit = known.refit if known.refit and _names_an_equation(known.refit) else None
    return [name for name in (known.correct, refit, *(study.validation.codes or ())) if name]


def _names_an_equation(text: str) -> bool:
    return text.endswith(".toml") or text in catalogue()


def study_models(study: Study, source: Source) -> dict[str, Any] | None:
    """By label, with each sweep opened out; None for a comparison of the default models."""
    known, data, is_derive = study.constraints, study.data, study.job == "derive"

    def bound(name: str) -> Any:
        equation = find_equation(name).unfactored()
        return bind(
            equation, source.table, target=source.header(data.target), mapping=source.mapping(data.map)
        ).equation

    if len([each for each in (known.form, known.correct, known.refit) if each]) > 1:
        raise InputError("Give only one of --form, --correct and --refit.")
    constraints = {
        "monotonic_cst": directions(source.headers(known.increasing), source.headers(known.decreasing)) or None,
        "required_inputs": source.headers(known.require) or None,
        "bounds": None if known.at_least is None and known.at_most is None else (known.at_least, known.at_most),
        "form": bound(known.correct) if known.correct else known.form,
        "dimensionless": known.dimensionless or None,
    }
    models: dict[str, Any] = {}
    if known.refit:
        formula = bound(known.refit) if _names_an_equation(known.refit) else known.refit
        others = {**constraints, **(study.models[0].settings if study.models else {})} if is_derive else {}
        models["refit"] = make_model("refit", study.seed, {"refit": RefitRegressor}, formula=formula, **others)
        if is_derive:
            return models
    entries = study.models or [Model(name="gep")] * is_derive
    if not is_derive and any(constraints.values()) and not any(entry.name == "gep" for entry in entries):
        raise InputError('Constraints apply to the model "gep", which the study does not list.')
    if sum(prod(map(len, entry.sweep.values())) for entry in entries) > (1 if is_derive else MOST_MODELS):
        raise InputError(f"A derivation takes one model and no sweep, and a comparison at most {MOST_MODELS} models.")
    if not is_derive and any("max_time" in {**entry.settings, **entry.sweep} for entry in entries):
        raise InputError("A comparison with max_time could not be repeated. Give max_evaluations instead.")
    for entry in entries:
        for values in product(*entry.sweep.values()):
            swept = dict(zip(entry.sweep, values, strict=True))
            label = " ".join([entry.label or entry.name, *(f"{key}={value}" for key, value in swept.items())])
            if label in models:
                raise InputError(f'Two models are called "{label}". Give each a label.')
            own = constraints if is_derive or entry.name == "gep" else {}
            models[label] = make_model(
                entry.name, study.seed, METHODS if is_derive else MODELS, **{**own, **entry.settings, **swept}
            )
    return models or None
