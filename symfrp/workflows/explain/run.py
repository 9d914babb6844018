"""Running an explanation."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess import explanation
from symfrp.columns import is_category
from symfrp.data import TestData, select
from symfrp.equation import Equation
from symfrp.equation.wording import remarks
from symfrp.errors import InputError, setting
from symfrp.fitting.estimator import accepted_keywords
from symfrp.runtime.context import RunContext
from symfrp.workflows.explain.document import explanation_document
from symfrp.workflows.explain.files import file_names, write_explanation
from symfrp.workflows.explain.result import Explanation
from symfrp.workflows.explain.spec import ExplainSpec
from symfrp.workflows.inputs.equation_on_table import for_table, inputs_note, results_column, sound_equation
from symfrp.workflows.inputs.models import MODELS, make_model, ready_for
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.job import Job


class _Subject(NamedTuple):
    """What is explained."""

    name: str
    model: Any
    tests: TestData
    notes: list[str]


def run(spec: ExplainSpec, _: RunContext) -> Explanation:
    """Explain an equation as it is, or a model after fitting it to the tests."""
    given = spec.equation
    is_model = given in MODELS if isinstance(given, str) else not isinstance(given, Equation)
    name, model, tests, notes = (_fitted_model if is_model else _bound_equation)(spec, Source(spec))
    if spec.row is not None and spec.row not in tests.rows:
        raise InputError(f"Row {spec.row} is not one of the complete tests.")
    inputs, target = tests.inputs, tests.target
    if not np.isfinite(model.predict(inputs)).all():
        raise InputError(f"The model is undefined for some of these tests. Leave them out with {setting('where')}.")

    sobol, pairs = explanation.sobol_indices(model.predict, inputs, seed=spec.seed)
    position = 0 if spec.row is None else tests.rows.index(spec.row)
    shap = explanation.shap_values(model.predict, inputs, position, spec.seed)
    others = {
        "mean |SHAP|": np.abs(shap.values).mean(axis=0),
        "permutation": explanation.permutation_importance(model.predict, inputs, target, spec.seed),
        "forest": explanation.forest_importance(inputs, target, spec.seed),
        "cosine amplitude": [
            np.nan if is_category(column) else explanation.cosine_amplitude(column, target)
            for _, column in inputs.items()
        ],
    }
    return Explanation(
        job=JOB,
        spec=spec,
        name=name,
        tests=tests,
        importance=sobol.assign(**others),
        sobol_pairs=pairs,
        curves=explanation.parametric_curves(model.predict, inputs),
        shap=shap,
        shap_pairs=_interaction_sizes(shap, sobol.index),
        notes=[*notes, f"On {tests.tally()}.", *tests.account()],
    )


def _fitted_model(spec: ExplainSpec, source: Source) -> _Subject:
    name = spec.equation if isinstance(spec.equation, str) else type(spec.equation).__name__
    if spec.target is None:
        raise InputError(f"Fitting {name} needs {setting('target')}.")
    tests = source.tests_to_fit(spec)
    model = ready_for(tests, make_model(spec.equation, spec.seed, MODELS))
    model.fit(tests.inputs, tests.target, **accepted_keywords(model, tests.for_fit))
    return _Subject(name, model, tests, [])


def _bound_equation(spec: ExplainSpec, source: Source) -> _Subject:
    equation, table = sound_equation(spec.equation), source.table
    target = source.header(spec.target) or results_column(equation, table)
    binding = for_table(equation, table, source.mapping(spec.map), target)
    bound = binding.equation
    tests = select(
        table,
        bound.result.header,
        inputs=[each.header for each in bound.inputs],
        group=source.header(spec.group),
        categorical=[each.header for each in bound.inputs if each.levels],
        impute=source.header(spec.impute),
        is_for_fit=False,
    )
    name = Path(spec.equation).stem if isinstance(spec.equation, str) else "the equation"
    return _Subject(name, bound, source.screened(tests), [*tests.notes, inputs_note(binding.sources), *remarks(bound)])


def _interaction_sizes(shap: explanation.Shap, headers: pd.Index) -> pd.DataFrame | None:
    if shap.interactions is None:
        return None
    sizes = pd.DataFrame(np.abs(shap.interactions).mean(axis=0), headers, headers)
    return sizes.mask(np.eye(len(headers), dtype=bool))


JOB = Job(run, explanation_document, file_names, write_explanation)
