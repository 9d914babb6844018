"""The document that `explain` shows."""

from functools import partial

import pandas as pd

from symfrp.report import fit_figures, table_figures
from symfrp.report.document import Document, Pictures, Section, Table, paragraphs
from symfrp.workflows.explain.result import Explanation

CAPTIONS = {
    "curves": "Each input across its range, with the others at their means.",
    "indices": "The measures of importance.",
    "sobol-pairs": "Second-order Sobol indices.",
    "shap-beeswarm": "SHAP values of a sample of the tests.",
    "shap-dependence": "SHAP values against each input.",
    "shap-pairs": "Mean size of the SHAP interaction values.",
    "shap-one-test": "One test's prediction, built up from the mean.",
}
_NOTES = (
    "Sobol indices take the inputs as independent and uniform over their tested ranges; SHAP values follow the tests.",
    "Forest importance and cosine amplitude describe the tests, not the model. The cosine is near 1 for any positive input.",
)


def explanation_document(result: Explanation) -> Document:
    """Return the document: the table of importance, and the figures."""
    shap, target = result.shap, str(result.tests.target.name)
    figures = {
        "indices": partial(fit_figures.plot_bars, result.importance),
        "sobol-pairs": partial(table_figures.plot_matrix, result.sobol_pairs, "Share of the variance"),
        "shap-beeswarm": partial(table_figures.plot_beeswarm, shap, target),
        "shap-dependence": partial(table_figures.plot_dependence, shap, target),
        "shap-one-test": partial(table_figures.plot_one_test, shap, target),
    }
    if len(result.curves):
        figures["curves"] = partial(fit_figures.plot_curves, result.curves, target)
    if result.shap_pairs is not None:
        figures["shap-pairs"] = partial(table_figures.plot_matrix, result.shap_pairs, "Mean size")
    importance = result.importance.reset_index(names="input")
    shap_values = pd.DataFrame(shap.values, columns="SHAP " + result.importance.index)
    sheets = {
        "Importance": importance,
        "Sobol pairs": result.sobol_pairs.reset_index(names="input", allow_duplicates=True),
        "Curves": result.curves,
        "SHAP": pd.concat([shap.rows.reset_index(drop=True), shap_values], axis=1),
    }
    sections = [
        Section("Importance", [Table(importance), *paragraphs([*result.notes, *_NOTES])]),
        Section("Figures", [Pictures(CAPTIONS)]),
    ]
    return Document(f"What drives {result.name}'s {target}", sections, figures, sheets)
