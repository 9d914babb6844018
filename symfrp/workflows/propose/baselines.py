"""The models that a proposed equation is compared with."""

from typing import Any

from symfrp.baselines import LEARNERS, missing_extra
from symfrp.errors import InputError
from symfrp.workflows.compare.models import default_baselines
from symfrp.workflows.inputs.models import MODELS, make_model
from symfrp.workflows.propose.spec import ProposeSpec


def baseline_models(spec: ProposeSpec) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the baselines by name, and advice on installing each missing default baseline."""
    names = default_baselines() if spec.baselines is None else spec.baselines
    missing = {name: advice for name in names if name in LEARNERS and (advice := missing_extra(name))}
    if missing and spec.baselines is not None:
        raise InputError(next(iter(missing.values())))
    return {name: make_model(name, spec.seed, MODELS) for name in names if name not in missing}, missing
