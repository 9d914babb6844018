"""The methods of a comparison in prose. Each sentence is written only if it is true of the run."""

from pathlib import Path
from typing import Any

import numpy as np

from symfrp.anfis import ANFISRegressor
from symfrp.anfis.readable import MOST_RULES
from symfrp.assess.splits import Split
from symfrp.assess.tuning import final_step
from symfrp.baselines import LEARNERS, Baseline
from symfrp.errors import counted, joined_by_and
from symfrp.gep import GEPRegressor
from symfrp.regression import PowerLawRegressor, RefitRegressor, StepwiseRegressor
from symfrp.version import __version__
from symfrp.workflows.compare.result import Comparison
from symfrp.workflows.compare.subject_sections import subject_notes
from symfrp.workflows.compare.training import PARTS
from symfrp.workflows.comparison.rankings import count_studies
from symfrp.workflows.comparison.trials import RANDOM
from symfrp.workflows.scoring.scores import metric_name

_MOST_NAMED = 4
_LEARNERS = {
    "tree": "a decision tree",
    "forest": "a random forest",
    "extra-trees": "extremely randomised trees",
    "svr": "support-vector regression",
    "xgboost": "gradient boosting by XGBoost",
    "catboost": "gradient boosting by CatBoost",
    "network": "a neural network with one hidden layer",
    "mlp": "a multilayer perceptron",
    "lstm": "a long short-term memory network",
}
_OPTIMISERS = {
    "hybrid": "Jang's hybrid rule",
    "ga": "a genetic algorithm",
    "pso": "a particle swarm",
    "svm": "support vectors",
}
_METHODS = {
    GEPRegressor: "gene expression programming",
    PowerLawRegressor: "a power law",
    RefitRegressor: "a given formula with its constants fitted again",
}


def methods(result: Comparison) -> list[str]:
    """Write one paragraph each on the tests, the models, the splits and the measures."""
    return [" ".join(part(result)) for part in (_tests, _models, _splits, _measures)]


def method_name(model: Any) -> str:
    """Name a model's method in words. A user's own estimator is named by its class."""
    model = final_step(model)
    if isinstance(model, Baseline):
        return _LEARNERS.get(model.name, model.name)
    if isinstance(model, ANFISRegressor):
        most = counted(model.max_rules or MOST_RULES, "short rule")
        size = f"at most {most}" if model.is_readable else "rules that each test every input"
        return f"an adaptive neuro-fuzzy inference system with {size}"
    if isinstance(model, StepwiseRegressor):
        return f"{'stepwise ' * model.stepwise}{'linear' if model.degree == 1 else 'quadratic'} regression"
    return _METHODS.get(type(model), type(model).__name__)


def _tests(result: Comparison) -> list[str]:
    tests, file = result.tests, result.spec.file
    source = f" of {Path(file).name}" if isinstance(file, str) else ""
    lines = [
        f"The data{source} are {tests.tally()}.",
        *([f"Their source is: {result.credit}."] if result.credit else []),
        f"The result is {tests.target.name}, and the inputs are {joined_by_and(map(str, tests.inputs.columns))}.",
    ]
    gaps = [each for each in (tests.imputer.columns if tests.imputer else ()) if _has_gaps(result, each)]
    if tests.imputer and gaps:
        within = "" if tests.imputer.within is None else f" with the same {result.spec.impute}, or else of all of them"
        lines.append(f"Empty cells of {joined_by_and(gaps)} were filled with the mean of the training tests{within}.")
    if tests.weights is not None:
        lines.append("The tests were weighted in the fits that take weights, but not in the scores.")
    return lines


def _has_gaps(result: Comparison, header: str) -> bool:
    return header in result.tests.unfilled and result.tests.unfilled[header].hasnans


def _models(result: Comparison) -> list[str]:
    fitted = {label: model for label, model in result.models.items() if label not in result.not_run}
    by_method: dict[str, list[str]] = {}
    for label, model in fitted.items():
        by_method.setdefault(method_name(model), []).append(label)
    named = [f"{method} ({_labels(labels)})" for method, labels in by_method.items()]
    lines = [f"The {'models were' if len(fitted) > 1 else 'model was'} {joined_by_and(named)}."] if fitted else []
    lines += _optimisers(fitted)
    lines += _baselines(result, {label: each for label, each in fitted.items() if isinstance(each, Baseline)})
    if fitted:
        lines.append("Whatever a model scaled, encoded or tuned, it did so from its training tests alone.")
    if any(len(values) > 1 for entry in result.spec.models for values in entry.sweep.values()):
        lines.append("Each variant of a sweep was scored as a model of its own, so the best one's score is optimistic.")
    if result.clauses.bound:
        factors = ", with every safety factor at 1" * result.clauses.have_sources
        lines.append(
            f"Each formula ({', '.join(result.clauses.bound)}) was scored only on the tests in its scope{factors}."
        )
    if any(each.is_bias_removed for each in result.rivals.values()):
        lines.append(
            'A formula marked "bias removed" was multiplied by its geometric mean of test / prediction over the '
            "training tests in its scope."
        )
    if result.clauses.procedures:
        lines.append('An equation marked "derived again" was derived again from each set of training tests.')
    lines += [
        each.replace("Your equation", 'The equation labelled "your equation"') for each in subject_notes(result)[:1]
    ]
    return lines + ([f"These could not be run: {joined_by_and(result.not_run)}."] if result.not_run else [])


def _labels(labels: list[str]) -> str:
    return ", ".join(labels) if len(labels) <= _MOST_NAMED else f"{len(labels)} variants"


def _optimisers(models: dict[str, Any]) -> list[str]:
    by_optimiser: dict[str, list[str]] = {}
    for label, model in models.items():
        if isinstance(model, ANFISRegressor) and model.max_rules != 1 and model.max_iter != 0:
            is_descent = model.is_readable and model.optimizer == "hybrid"
            name = "a grid search with descent" if is_descent else _OPTIMISERS[model.optimizer]
            by_optimiser.setdefault(name, []).append(label)
    named = joined_by_and(f"{name} ({_labels(labels)})" for name, labels in by_optimiser.items())
    return [f"The fuzzy system's {'optimisers were' if len(by_optimiser) > 1 else 'optimiser was'} {named}."] * bool(
        named
    )


def _baselines(result: Comparison, baselines: dict[str, Baseline]) -> list[str]:
    if not baselines:
        return []
    lines = []
    if (result.tests.target > 0).all():
        which = "baselines were" if len(baselines) > 1 else "baseline was"
        lines.append(
            f"The machine-learning {which} fitted to the logarithm of the result ({_labels(list(baselines))})."
        )
    most = max(rows.sum() for split in result.splits.values() for rows in split.trainings)
    for label, model in baselines.items():
        if (limit := LEARNERS[model.name].most_rows) and most > limit:
            lines.append(f"{label} was fitted to a sample of at most {limit:,} of its training tests.")
    return lines


def _splits(result: Comparison) -> list[str]:
    split, optimistic = result.splits[result.headline], "so its scores are optimistic"
    why = (
        f"A random split can put tests of one study on both sides, {optimistic}."
        if result.tests.group
        else f"A random split can put replicates on both sides, {optimistic}."
    )
    why += " Its fits were not told which study each test came from." * bool(result.tests.group)
    if result.headline == RANDOM:
        return [f"The tests were divided at random into {_parts(result, split, False)}.", _fits(split), why]
    whole = "each study" if result.tests.group else "each set of tests with the same inputs"
    own = " of the table's fold column" * (result.tests.folds is not None and not split.is_hold_out)
    lines = [f"The tests were divided into {_parts(result, split, True)}{own}, with {whole} kept whole.", _fits(split)]
    if not result.tests.group:
        lines.append(
            "No study was named, so tests of one laboratory can be on both sides, and scores may be optimistic."
        )
    random = _parts(result, result.splits[RANDOM], False)
    return [*lines, f"This split ranks the models. They were also scored on a random split, into {random}.", why]


def _parts(result: Comparison, split: Split, with_studies: bool) -> str:
    if not split.is_hold_out:
        return f"{len(split.trainings)} folds"

    def size(rows: np.ndarray) -> str:
        studies = count_studies(result, rows) if with_studies else None
        return counted(int(rows.sum()), "test") + (f" from {counted(studies, 'study', 'studies')}" if studies else "")

    return joined_by_and(f"a {part} part of {size(split.labels == part)}" for part in PARTS if part in split.labels)


def _fits(split: Split) -> str:
    if not split.is_hold_out:
        return (
            "Each fold was predicted from the rest of the tests. The testing statistics are of all these predictions together. "
            "The training statistics are of every fit's predictions for its own training tests, also together."
        )
    unused = " Nothing was tuned on the validation part." * ("validation" in split.labels)
    return f"Only the training part was used for fitting.{unused}"


def _measures(result: Comparison) -> list[str]:
    lines = [f"The ranking is by the {metric_name(result.tests)} on the held-out tests."]
    if (result.tests.target > 0).all():
        lines.append(
            "This is the root mean square of ln(test / prediction), in which a miss counts as at most a factor of 10."
        )
    lines.append(
        "R² is one minus the sum of squared errors over the sum of squares about the tests' mean, so it can be "
        "negative. The root mean square error (RMSE) and the mean absolute error (MAE) are "
        "in the units of the result."
    )
    if len(result.ranking) > 1 and result.ranking["gap from"].notna().any():
        units = "studies" if result.tests.group else "sets of tests with the same inputs"
        lines.append(f"Each gap to the best has a 95% interval from resampling the {units}.")
    return [*lines, f"The calculations were made with symfrp {__version__}, with seed {result.seed}."]
