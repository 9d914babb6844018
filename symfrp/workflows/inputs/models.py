"""Every model by name."""

from functools import partial
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from symfrp.anfis import ANFISRegressor
from symfrp.baselines import LEARNERS, Baseline
from symfrp.baselines.learners import learner_settings
from symfrp.columns import is_category
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.file import from_toml
from symfrp.equation.origin import AMENDMENT
from symfrp.errors import InputError, quoted, setting, suggestion
from symfrp.fitting.encoding import Encoder
from symfrp.fitting.estimator import EquationRegressor
from symfrp.gep import GEPRegressor
from symfrp.gep.search.inputs import has_dimension
from symfrp.regression import AmendRegressor, PowerLawRegressor, RefitRegressor, StepwiseRegressor
from symfrp.workflows.settings.shared import Search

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


_PARAMETERS = {
    **{name: name for name in (*Search.model_fields, "max_time")},
    **dict.fromkeys(("increasing", "decreasing"), "monotonic_cst"),
    **dict.fromkeys(("at_least", "at_most"), "bounds"),
    "free": "free_inputs",
    "require": "required_inputs",
    "optional": "optional_inputs",
    "exponent": "exponents",
    "correct": "form",
    "refit": "formula",
}
"""The estimator's parameter that each setting of a search gives."""
_SETTINGS = {
    parameter: " or ".join(setting(name) for name in _PARAMETERS if _PARAMETERS[name] == parameter)
    for parameter in _PARAMETERS.values()
}
"""The settings of a job, by the estimator's parameter that each gives."""
_RECORDED = {
    **METHODS,
    "power law": PowerLawRegressor,
    "stepwise regression": StepwiseRegressor,
    "refit": RefitRegressor,
    AMENDMENT: AmendRegressor,
}


def setting_behind(parameter: str) -> str:
    """Return the job's setting that gives this parameter of an estimator, for use in a message."""
    return _SETTINGS[parameter]


def idle_settings(model: Any) -> set[str]:
    """List the settings of a search that this estimator does not take."""
    return {name for name, parameter in _PARAMETERS.items() if parameter not in model.get_params()}


def recorded_model(equation: Equation) -> Any:
    """Rebuild the estimator that derived an equation, from the equation's origin."""
    fit = equation.origin.fit
    assert fit is not None
    settings = fit.settings
    if "toolbox" in settings:
        raise InputError("The equation was derived with operators of your own, so symfrp cannot repeat its derivation.")
    try:
        stored = {
            key: value["equation_file"]
            for key, value in settings.items()
            if key in ("form", "formula") and isinstance(value, dict)
        }
        given = {key: from_toml(text.encode(), "The recorded formula") for key, text in stored.items()}
        return _RECORDED[fit.method](**{**settings, **given, **_link_before_mechanisms(equation)})
    except (KeyError, TypeError, AttributeError):
        raise InputError("The equation's record of how it was derived is damaged. Derive it again.") from None


def _link_before_mechanisms(equation: Equation) -> dict[str, str]:
    """Return the file's own link, if "auto" chose a product or a sum then and would choose mechanisms now."""
    fit, link = equation.origin.fit, equation.provenance.get("link")
    if fit is None or link not in ("product", "sum") or fit.settings.get("dimensionless"):
        return {}
    is_automatic = fit.settings.get("link") == "auto" and fit.settings.get("loss") == "log"
    return {"link": link} if is_automatic and any(map(has_dimension, equation.variables)) else {}


def make_model(wanted: Any, seed: int, among: dict[str, Any] = METHODS, **settings: Any) -> Any:
    """Make the named model with this seed, or copy an estimator, which keeps its own seed.

    A setting of None keeps the default.
    """
    if not isinstance(wanted, str):
        if not hasattr(wanted, "get_params") or isinstance(wanted, type):
            raise InputError(f"A model is a name or a scikit-learn estimator; got {wanted!r:.80}.")
        model, name = clone(wanted), type(wanted).__name__
    elif wanted in among:
        model, name = among[wanted](), wanted
        settings = {"random_state": seed, **settings} if "random_state" in model.get_params() else settings
    else:
        raise InputError(f'There is no model "{wanted}".{suggestion(wanted, among)} Choose from {quoted(among, 30)}.')
    given = {key: value for key, value in settings.items() if value is not None}
    if isinstance(model, Baseline) and isinstance(wanted, str):  # its learner's settings fix that part of its search
        fixed = [key for key in given if key not in model.get_params() and key in learner_settings(name)]
        grid = {**given.get("grid", {}), **{key: [given.pop(key)] for key in fixed}}
        given["grid"] = grid or None
    for key in given.keys() - model.get_params().keys():
        if key in _SETTINGS:
            raise InputError(f"{_SETTINGS[key]} does not apply to the method {name}.")
        raise InputError(f'The model {name} has no setting "{key}".{suggestion(key, model.get_params())}')
    return model.set_params(**given)


def ready_for(tests: TestData, model: Any) -> Any:
    """Return the model, with one-hot encoding inside each fold if it cannot take the categories of these tests."""
    has_categories = any(is_category(column) for _, column in tests.inputs.items())
    takes_categories = isinstance(model, EquationRegressor | Baseline) or hasattr(model, "steps")
    return make_pipeline(Encoder(), model) if has_categories and not takes_categories else model
