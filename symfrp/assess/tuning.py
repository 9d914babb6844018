"""The settings that a fit chose, in a form that can be stored and shown."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline


class Tuning(NamedTuple):
    """What one fit chose from its training tests."""

    chosen: Mapping[str, str] = {}
    """Each setting's value, as text."""
    changed_nothing: bool = False
    """Whether the model has an optimiser, and kept none of its iterations."""


def tuning_of(fitted: Any) -> Tuning:
    """Read a fitted model's choices: from its equation's record, or from `best_params_` as scikit-learn names them."""
    equation = getattr(fitted, "equation_", None)
    if equation is None:
        chosen = getattr(final_step(fitted), "best_params_", {})
    elif hasattr(fitted, "front_") and "link" in equation.provenance:
        chosen = {"link": equation.provenance["link"], "size": equation.size}
    else:
        chosen = equation.provenance.get("chosen", {})
    chosen = chosen if isinstance(chosen, Mapping) else {}
    changed_nothing = equation is not None and getattr(fitted, "best_iteration_", None) == 0
    return Tuning({str(name): setting_text(value) for name, value in chosen.items()}, bool(changed_nothing))


def final_step(model: Any) -> Any:
    """Return the estimator at the end of a Pipeline, or the model itself."""
    return model[-1] if isinstance(model, Pipeline) else model


def setting_text(value: Any) -> str:
    """Write a setting's value for a table. An object is shown by the name of its class.

    Examples
    --------
    >>> [setting_text(each) for each in (None, True, 30.0, [2, 4], {"inertia": 0.5})]
    ['none', 'yes', '30.0', '(2, 4)', '(inertia = 0.5)']
    """
    if value is None:
        return "none"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, str | Integral):
        return str(value)
    if isinstance(value, Real):
        return repr(float(f"{float(value):.10g}"))  # to scikit-learn, 1.0 can mean all and 1 means one
    if isinstance(value, Mapping):
        return f"({', '.join(f'{name} = {setting_text(each)}' for name, each in value.items())})"
    if isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim):
        return f"({', '.join(map(setting_text, value))})"
    return type(value).__name__
