"""Every model by name."""

from functools import partial
from typing import Any

from symfrp.anfis import ANFISRegressor
from symfrp.baselines import LEARNERS, Baseline
from symfrp.baselines.learners import learner_settings
from symfrp.equation import Equation
from symfrp.equation.file import from_toml
from symfrp.errors import InputError, quoted, suggestion
from symfrp.gep import GEPRegressor
from symfrp.regression import PowerLawRegressor, RefitRegressor, StepwiseRegressor

METHODS: dict[str, Any] = {
    "gep": GEPRegressor,
    "anfis": ANFISRegressor,
    "power-law": PowerLawRegressor,
    "linear": StepwiseRegressor,
    "quadratic": partial(StepwiseRegressor, degree=2),
}
"""The models whose fitted form is an Equation."""

MODELS: dict[str, Any] = {
    **METHODS,
    **{f"anfis-{name}": partial(ANFISRegressor, optimizer=name) for name in ("ga", "pso", "svm")},
    **{name: partial(Baseline, name) for name in LEARNERS},
}


_OPTIONS = {
    **{
        key: f"--{key.replace('_', '-')}"
        for key in ("max_size", "max_evaluations", "max_time", "link", "optimizer", "form", "dimensionless")
    },
    "monotonic_cst": "--increasing or --decreasing",
    "required_inputs": "--require",
    "bounds": "--at-least or --at-most",
}
_RECORDED = {
    **METHODS,
    "power law": PowerLawRegressor,
    "stepwise regression": StepwiseRegressor,
    "refit": RefitRegressor,
}


def recorded_model(equation: Equation) -> Any:
    """The estimator that derived an equation, from its origin."""
    fit = equation.origin.fit
    assert fit is not None
    settings = fit.settings
    try:
        stored = {
            key: value["equation_file"]
            for key, value in settings.items()
            if key in ("form", "formula") and isinstance(value, dict)
        }
        given = {key: from_toml(text.encode(), "The recorded formula") for key, text in stored.items()}
        return _RECORDED[fit.method](**{**settings, **given})
    except (KeyError, TypeError, AttributeError):
        raise InputError("The equation's record of how it was derived is damaged. Derive it again.") from None


def make_model(name: str, seed: int, among: dict[str, Any] = METHODS, **settings: Any) -> Any:
    """A setting of None keeps its default."""
    if name not in among:
        raise InputError(f'There is no model "{name}".{suggestion(name, among)} Choose from {quoted(among, 30)}.')
    model = among[name]()
    given = {key: value for key, value in settings.items() if value is not None}
    if isinstance(model, Baseline):  # its learner's settings fix that part of its search
        own = {
            key: given.pop(key)
            for key in list(given)
            if key not in model.get_params() and key in learner_settings(name)
        }
        given = {**given, "grid": {**given.get("grid", {}), **{key: [value] for key, value in own.items()}} or None}
    for key in given.keys() - model.get_params().keys():
        if key in _OPTIONS:
            raise InputError(f"{_OPTIONS[key]} does not apply to --method {name}.")
        raise InputError(f'The model {name} has no setting "{key}".{suggestion(key, model.get_params())}')
    return model.set_params(**{**({"random_state": seed} if "random_state" in model.get_params() else {}), **given})
