"""The table of each model's settings: those that were given, those that were tried, and those that each fit chose."""

import inspect
from collections.abc import Mapping
from typing import Any

import pandas as pd

from symfrp.assess.tuning import final_step, setting_text
from symfrp.baselines import LEARNERS, Baseline
from symfrp.fitting.estimator import UNRECORDED
from symfrp.workflows.comparison import Trials

_NOT_OF_THE_METHOD = {*UNRECORDED, "random_state", "random_seed", "thread_count", "silent", "allow_writing_files"}


def model_settings(trials: Trials, models: Mapping[str, Any]) -> pd.DataFrame:
    """Return a row for each setting of each model that was fitted. A setting at its default has none.

    `chosen, SPLIT` lists the fits' values in the order of the folds. Of identical models, only the first has them.
    """
    rows = []
    for label, model in models.items():
        if label in trials.failed:
            continue
        given, tried = _given_and_tried(final_step(model))
        rows += [{"model": label, "setting": name, "given": value} for name, value in given.items()]
        if label not in trials.rivals:
            continue
        fits = {split: [each.chosen for each in own[label].tunings] for split, own in trials.out_of_fold.items()}
        names = dict.fromkeys(name for own in fits.values() for chosen in own for name in chosen if name not in given)
        for name in (each for each in names if not isinstance(model, Baseline) or each in tried):
            chosen = {f"chosen, {split}": "; ".join(each.get(name, "-") for each in own) for split, own in fits.items()}
            rows.append({"model": label, "setting": name, "tried": tried.get(name, ""), **chosen})
    heads = ["model", "setting", "given", "tried", *(f"chosen, {split}" for split in trials.splits)]
    return pd.DataFrame([dict.fromkeys(heads, "") | row for row in rows], columns=heads)


def _given_and_tried(model: Any) -> tuple[dict[str, str], dict[str, str]]:
    if not isinstance(model, Baseline):
        return _changed_settings(model), {}
    learner, grid = LEARNERS[model.name], model.searched_grid()
    given = {name: text for name, text in _changed_settings(learner.make(0)).items() if name not in grid}
    given |= {name: setting_text(values[0]) for name, values in grid.items() if len(values) == 1}
    if not learner.is_smooth and "log_inputs" not in (model.grid or {}):
        del given["log_inputs"]
    return given, {name: "; ".join(map(setting_text, values)) for name, values in grid.items() if len(values) > 1}


def _changed_settings(model: Any) -> dict[str, str]:
    """Return the parameters that differ from the defaults of the estimator's class, or of a class that it extends."""
    defaults = {
        name: each.default
        for kind in reversed(type(model).__mro__)
        for name, each in inspect.signature(vars(kind).get("__init__", lambda: None)).parameters.items()
        if each.default is not each.empty
    }
    texts = {name: setting_text(value) for name, value in model.get_params(deep=False).items()}
    return {
        name: text
        for name, text in texts.items()
        if name not in _NOT_OF_THE_METHOD and text != setting_text(defaults.get(name))
    }
