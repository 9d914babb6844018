"""Exact Shapley values, against the shap package."""

import numpy as np
import shap

from symfrp.assess import shapley


def test_the_interactions_are_those_of_the_shap_package(monkeypatch):
    def model(points):
        a, b, c, d = points.T
        return a * np.sqrt(b) / (1 + c) + np.minimum(d, a) * b

    monkeypatch.setattr(shapley, "_POINTS_AT_ONCE", 500)
    rows, background = np.split(np.random.default_rng(0).uniform(1, 5, (19, 4)), [7])
    expected = shap.ExactExplainer(model, shap.maskers.Independent(background))(rows, interactions=True).values
    np.testing.assert_allclose(shapley.shapley_interactions(model, rows, background), expected, atol=1e-12)
