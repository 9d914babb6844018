"""Every explanation of one model or formula, on one table of tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from symfrp.assess import explanation
from symfrp.catalogue import find_equation
from symfrp.columns import is_category
from symfrp.data import select
from symfrp.equation.wording import remarks
from symfrp.errors import InputError
from symfrp.export.tables import tables_to_excel
from symfrp.files import write_atomically
from symfrp.report import fit_figures, table_figures
from symfrp.report.page import Section, render_page
from symfrp.report.style import figure_files, save_figures
from symfrp.runtime import ResultFolder
from symfrp.workflows.models import MODELS, make_model
from symfrp.workflows.tables import for_table, require_sound_margin, results_column

_CAPTIONS = {
    "curves": "Each input across its range, with the others at their means.",
    "indices": "The measures of importance.",
    "sobol-pairs": "Second-order Sobol indices.",
    "shap-beeswarm": "SHAP values of a sample of the tests.",
    "shap-dependence": "SHAP values against each input.",
    "shap-pairs": "Mean size of the SHAP interaction values.",
    "shap-one-test": "One test's prediction, built up from the mean.",
}
FILES = ("explanation.html", "explanation.xlsx", *figure_files(_CAPTIONS))
NOTES = (
    "Sobol indices take the inputs as independent and uniform over their tested ranges; SHAP values follow the tests.",
    "Forest importance and cosine amplitude describe the tests, not the model. The cosine is near 1 for any positive input.",
)


@dataclass(frozen=True)
class Explanation:
    result: str
    importance: pd.DataFrame
    sobol_pairs: pd.DataFrame
    curves: pd.DataFrame
    shap: explanation.Shap


def explain(model: Any, inputs: pd.DataFrame, target: pd.Series, *, position: int = 0, seed: int = 0) -> Explanation:
    """`model` is an Equation or anything fitted that has `predict`. `position` is the test to explain on its own."""
    if not np.isfinite(model.predict(inputs)).all():
        raise InputError("The model is undefined for some of these tests. Leave them out with --where.")
    sobol, pairs = explanation.sobol_indices(model.predict, inputs, seed=seed)
    shap = explanation.shap_values(model.predict, inputs, position, seed)
    others = {
        "mean |SHAP|": np.abs(shap.values).mean(axis=0),
        "permutation": explanation.permutation_importance(model.predict, inputs, target, seed),
        "forest": explanation.forest_importance(inputs, target, seed),
        "cosine amplitude": [
            np.nan if is_category(c) else explanation.cosine_amplitude(c, target) for _, c in inputs.items()
        ],
    }
    return Explanation(
        str(target.name), sobol.assign(**others), pairs, explanation.parametric_curves(model.predict, inputs), shap
    )


def explain_named(
    name: str,
    table: pd.DataFrame,
    target: str | None,
    *,
    inputs: Sequence[str],
    group: str | None,
    categorical: Sequence[str],
    mapping: Mapping[str, str],
    row: int | None,
    seed: int,
) -> tuple[Explanation, list[str]]:
    """Of a model's name, fitted to the table, or of an equation's; with the remarks that go with an equation."""
    if name in MODELS:
        if target is None:
            raise InputError(f"Fitting {name} needs --target.")
        tests = select(table, target, inputs=inputs, group=group, categorical=categorical)
        fitted, notes = make_model(name, seed, MODELS).fit(tests.inputs, tests.target, groups=tests.studies), []
    else:
        equation = find_equation(name)
        require_sound_margin(equation)
        binding = for_table(equation, table, mapping, target or results_column(equation, table))
        fitted = binding.equation
        headers, codes = [v.header for v in fitted.inputs], [v.header for v in fitted.inputs if v.levels]
        tests = select(table, fitted.result.header, inputs=headers, group=group, categorical=codes, is_for_fit=False)
        notes = [f"Inputs: {'; '.join(binding.sources)}.", *remarks(fitted)]
    notes += [f"On {tests.tally()}.", *tests.account()]
    if row is not None and row not in tests.rows:
        raise InputError(f"Row {row} is not one of the complete tests.")
    position = 0 if row is None else tests.rows.index(row)
    return explain(fitted, tests.inputs, tests.target, position=position, seed=seed), notes


def write_explanation(found: Explanation, title: str, notes: list[str], folder: ResultFolder) -> None:
    shap, headers = found.shap, found.importance.index
    figures = {
        "indices": fit_figures.plot_bars(found.importance),
        "sobol-pairs": table_figures.plot_matrix(found.sobol_pairs, "Share of the variance"),
        "shap-beeswarm": table_figures.plot_beeswarm(shap, found.result),
        "shap-dependence": table_figures.plot_dependence(shap, found.result),
        "shap-one-test": table_figures.plot_one_test(shap, found.result),
    }
    if len(found.curves):
        figures["curves"] = fit_figures.plot_curves(found.curves, found.result)
    if shap.interactions is not None:
        sizes = pd.DataFrame(np.abs(shap.interactions).mean(axis=0), headers, headers)
        figures["shap-pairs"] = table_figures.plot_matrix(sizes.mask(np.eye(len(headers), dtype=bool)), "Mean size")
    importance = found.importance.reset_index(names="input")
    sheets = {
        "Importance": importance,
        "Sobol pairs": found.sobol_pairs.reset_index(names="input", allow_duplicates=True),
        "Curves": found.curves,
        "SHAP": pd.concat(
            [shap.rows.reset_index(drop=True), pd.DataFrame(shap.values, columns="SHAP " + headers)], axis=1
        ),
    }
    sections = [Section("Importance", [*notes, *NOTES], importance), Section("Figures", figures=_CAPTIONS)]
    with folder.filling() as draft:
        tables_to_excel(sheets, draft / "explanation.xlsx")
        write_atomically(draft / "explanation.html", render_page(title, sections, [], save_figures(figures, draft)))
