"""The models of a comparison."""

from typing import Any

from symfrp.assess.tuning import setting_text
from symfrp.baselines import LEARNERS, missing_extra
from symfrp.errors import InputError
from symfrp.gep import GEPRegressor
from symfrp.workflows.compare.spec import CompareSpec
from symfrp.workflows.inputs.models import MODELS, make_model, setting_behind
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.inputs.wanted_models import count_models, refit_model, search_settings, sweep
from symfrp.workflows.settings.shared import Model

DEFAULT_MODELS = (
    *("gep", "anfis", "power-law", "linear", "quadratic"),
    *("tree", "forest", "extra-trees", "svr", "xgboost", "catboost", "network"),
)
MOST_MODELS = 500


def default_baselines() -> list[str]:
    """Name the default rivals of an equation. GEP is left out, because it is slow and usually produced the equation."""
    return [name for name in DEFAULT_MODELS if name != "gep"]


def wanted_models(spec: CompareSpec, source: Source) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the models by label, with each sweep expanded, and advice on installing each missing default model."""
    is_default = not spec.models and spec.refit is None
    defaults = DEFAULT_MODELS if spec.equation is None else default_baselines()
    entries = [Model(name=name) for name in defaults] if is_default else spec.models
    entries = [entry for entry in entries if entry.name != "none"]
    _require_repeatable(entries)
    search = search_settings(spec, source)
    for name in search:
        if not any(name in _own_settings(entry, search) for entry in entries):
            owner = "gep" if name in GEPRegressor().get_params() else "anfis"
            raise InputError(f'{setting_behind(name)} applies to the model "{owner}", which is not among the models.')

    models, not_installed = {} if spec.refit is None else {"refit": refit_model(spec, source)}, {}
    for entry in entries:
        name = _name(entry)
        if advice := name in LEARNERS and missing_extra(name):
            if not is_default:
                raise InputError(advice)
            not_installed[name] = advice
            continue
        for swept in sweep(entry):
            label = _label(entry, swept)
            if label in models:
                raise InputError(f'Two models are called "{label}". Give each a label.')
            settings = {**_own_settings(entry, search), **entry.settings, **swept}
            models[label] = make_model(entry.name, spec.seed, MODELS, **settings)
    return models, not_installed


def single_sweeps(spec: CompareSpec) -> dict[str, dict[str, str]]:
    """Return the values of each sweep of one setting over several values, by the label of their model."""
    return {
        f"{entry.label or _name(entry)}: {key}": {_label(entry, {key: value}): setting_text(value) for value in values}
        for entry in spec.models
        for key, values in entry.sweep.items()
        if len(entry.sweep) == 1 and len(values) > 1
    }


def _name(entry: Model) -> str:
    return entry.name if isinstance(entry.name, str) else type(entry.name).__name__


def _label(entry: Model, swept: dict[str, Any]) -> str:
    return " ".join([entry.label or _name(entry), *(f"{key}={value}" for key, value in swept.items())])


def _require_repeatable(entries: list[Model]) -> None:
    if count_models(entries) > MOST_MODELS:
        raise InputError(f"A comparison takes at most {MOST_MODELS} models. Give fewer models, or shorter sweeps.")
    if any("max_time" in {**entry.settings, **entry.sweep} for entry in entries):
        raise InputError("A comparison with max_time could not be repeated. Give max_evaluations instead.")


def _own_settings(entry: Model, search: dict[str, Any]) -> dict[str, Any]:
    """Return the job's search settings that a GEP or ANFIS model takes. Only plain ANFIS takes the optimizer."""
    if entry.name == "gep" or isinstance(entry.name, GEPRegressor):
        return {name: value for name, value in search.items() if name in GEPRegressor().get_params()}
    if not (isinstance(entry.name, str) and entry.name.startswith("anfis")):
        return {}
    own = {name: search[name] for name in ("rule_base", *["optimizer"] * (entry.name == "anfis")) if name in search}
    first_swept = {name: values[0] for name, values in entry.sweep.items()}
    if make_model(entry.name, 0, MODELS, **{**own, **entry.settings, **first_swept}).is_readable:
        own |= {name: search[name] for name in ("max_rules", "monotonic_cst") if name in search}
    return own
