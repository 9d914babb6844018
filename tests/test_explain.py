import pickle

import numpy as np
import pandas as pd
import pytest
from support.builders import equation, simulated_beams
from support.fitting import uniform

from symfrp import read_table
from symfrp.assess import explanation

MIXED = uniform(40, x=(0, 1), z=(0, 1), idle=(0, 1)).assign(kind=["a", "b", "c", "c"] * 10)


def known(table):
    return (
        3 * table.x + 2 * table.x * table.z + table.kind.astype(object).map({"a": 0.0, "b": 1.0, "c": 5.0})
    ).to_numpy(float)


def test_sobol_indices_of_the_ishigami_function():
    ishigami = equation("sin(a) + 7*sin(b)^2 + 0.1*c^4*sin(a)", **dict.fromkeys("abc", (-np.pi, np.pi)))
    state = pickle.dumps(np.random.get_state())  # noqa: NPY002
    indices, pairs = explanation.sobol_indices(
        ishigami.predict, pd.DataFrame(dict.fromkeys("abc", (-np.pi, np.pi))), samples=8192
    )
    np.testing.assert_allclose(indices.T, [[0.3139, 0.4424, 0], [0.5576, 0.4424, 0.2437]], atol=0.01)
    assert [pairs.loc["a", "c"], pairs.loc["a", "b"]] == pytest.approx([0.2437, 0], abs=0.02)
    assert pickle.dumps(np.random.get_state()) == state  # noqa: NPY002


@pytest.mark.slow
def test_shap_values_of_a_model_whose_values_are_known():
    found = explanation.shap_values(known, MIXED, first=2)
    x, z, effects = MIXED.x, MIXED.z, MIXED.kind.map({"a": 0, "b": 1, "c": 5})
    joint = x[2] * z[2] - x[2] * z.mean() - x.mean() * z[2] + (x * z).mean()
    own = 3 * (x[2] - x.mean()) + 2 * (x[2] * z.mean() - (x * z).mean())
    assert found.values[0, [0, 2, 3]] == pytest.approx([own + joint, 0, 5 - effects.mean()], abs=1e-9)
    assert found.interactions[0, 0, 1] == pytest.approx(joint) and found.base + found.values.sum(
        axis=1
    ) == pytest.approx(known(found.rows))


def test_a_category_counts_as_one_input_everywhere():
    y = known(MIXED)
    for found in (
        explanation.sobol_indices(known, MIXED, 256)[0]["Sobol total"],
        explanation.permutation_importance(known, MIXED, y - 3),
        explanation.forest_importance(MIXED, y),
    ):
        assert list(found.index) == list(MIXED) and found.idxmax() == "kind" and found["idle"] < found["x"]
    curves = explanation.parametric_curves(known, MIXED).query("input == 'x'").groupby("curve")["predicted"].first()
    assert (curves - curves["a"]).to_dict() == pytest.approx({"a": 0, "b": 1, "c": 5})


def test_cosine_amplitude():
    found = [explanation.cosine_amplitude([0.1, 0.7, 0.2, 0], y) for y in ([0, 0.5, 0.5, 0], [0.2, 0.2, 0.2, 0.4])]
    assert found == pytest.approx([0.87, 0.51], abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["tree", "aci-440-1r-15-shear"])
def test_the_command(symfrp, tmp_path, model):
    simulated_beams(40).assign(**{"rho (%)": [1, 1.5] * 20, "Ef (GPa)": 50}).to_csv(tmp_path / "tests.csv", index=False)
    assert (
        symfrp("explain", model, tmp_path / "tests.csv", "--target", "V (kN)", "--row", 5, "--out", tmp_path).status
        == 0
    )
    found = read_table(tmp_path / "explanation.xlsx", "Importance").set_index("input")["Sobol total"]
    assert found["d (mm)"] > found["f'c (MPa)"] and len(list((tmp_path / "figures").iterdir())) == 7


@pytest.mark.parametrize("width", [4, 12])
def test_shap_values_with_a_constant_input_and_a_tiny_one(width):
    table = uniform(30, tiny=(0, 1e-9), **{f"x{i}": (0, 1) for i in range(width - 2)})
    table.insert(0, "constant", 7.0)
    slopes = np.array([5, 1e9, *range(1, width - 1)])
    found = explanation.shap_values(lambda rows: rows.to_numpy() @ slopes, table)
    assert found.values == pytest.approx((found.rows - table.mean()).to_numpy() * slopes, abs=1e-9)
