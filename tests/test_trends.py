import numpy as np
import pytest
from support.builders import equation, random_equation, random_rows, simulated_beams
from support.equations import STORED
from support.fitting import quick, uniform

from symfrp import InputError
from symfrp.equation import check, trends
from symfrp.fitting.scores import log_error


@pytest.mark.parametrize(
    ("formula", "direction", "status"),
    [
        ("z * x^0.75 / (450 + x)^0.5", 1, "proved"),
        ("z * exp(-0.9 * min(x, 2.7))", -1, "proved"),
        ("exp(0.1 * (x - 1)^(1/3)) + sqrt(x - 1)", 1, "proved"),
        ("x^2 - 1.9 * x", 1, "proved"),
        ("(x if z > 1.5 else 2 * x) - z", 1, "proved"),
        ("z", -1, "proved"),
        ("x^2 - 2.1 * x", 1, "violated"),
        ("x + 0.2 * exp(-((x - 4.321) / 0.01)^2)", 1, "violated"),
        ("x if x < 5 else x - 1", 1, "violated"),
        ("x * (z - 1.01)", 1, "violated"),
        ("x if x < 5 else x + 1", 1, "undecided"),
        ("1 / (x - 5)", -1, "undecided"),
    ],
)
def test_a_trend_is_proved_violated_or_undecided(formula, direction, status):
    assert trends(equation(formula, x=(1, 10), z=(1, 2)), {"x": direction}, max_boxes=500)["x"].verdict.status == status


@pytest.mark.slow
def test_proved_trends_survive_dense_sampling_and_counter_examples_are_real():
    rng, seen = np.random.default_rng(0), []
    for _ in range(200):
        candidate = random_equation(rng)
        for header, trend in trends(candidate, max_boxes=40).items():
            rows = random_rows(rng, candidate, 12).iloc[np.repeat(range(12), 150)]
            rows[header] = np.tile(
                np.linspace(*next(v.range for v in candidate.variables if v.header == header), 150), 12
            )
            values = candidate.predict(rows).reshape(12, 150)
            moves = trend.direction * np.diff(values)
            if trend.verdict.status == "proved":
                assert not (moves < -1e-9 * np.abs(values[:, 1:]) - 1e-12).any(), (candidate, header)
                seen += ["moving"] * bool(np.nan_to_num(moves).any())
            for violation in trend.verdict.violations:
                higher = {**violation.inputs, header: float(violation.what.split()[-1])}
                assert trend.direction * (candidate.predict(higher) - candidate.predict(violation.inputs)) < 0
                seen.append("violated")
    assert seen.count("moving") > 25 and seen.count("violated") > 15


def test_a_constraint_overrules_the_tests_and_is_proved():
    table = uniform(150, x=(1, 10), z=(1, 3))
    y = table.z * table.x / (1 + (table.x / 6) ** 2) * np.random.default_rng(1).lognormal(0, 0.02, 150)
    assert trends(quick().fit(table, y).equation_, {"x": 1})["x"].verdict.status == "violated"
    model = quick(monotonic_cst={"x": 1, "z": 1}).fit(table, y)
    assert all(
        t.verdict.status == "proved" for e in model.front_["equation"] for t in trends(e, {"x": 1, "z": 1}).values()
    )
    assert log_error(y, model.predict(table)) < 0.07
    assert quick(monotonic_cst=[1, 1]).fit(table, y).equation_ == model.equation_


def test_bounds_hold_over_the_whole_range():
    table = uniform(80, t=(0, 100), heat=(20, 60))
    y = np.minimum(1.2 * np.exp(-3e-4 * table.t * table.heat), 1)
    model = quick(bounds=(0, 1)).fit(table, y)
    assert model.predict(uniform(5000, t=(0, 100), heat=(20, 60))).max() == 1 and str(model.equation_).endswith(", 1)")
    assert check(model.equation_).positive.status == "proved"


def test_a_required_input_appears_in_every_member():
    beams = simulated_beams().assign(cover=np.random.default_rng(5).uniform(20, 50, 120))
    X, y = beams.drop(columns=["study", "V (kN)"]), beams["V (kN)"]
    assert "cover" not in str(quick().fit(X, y).equation_)
    assert all("cover" in str(each) for each in quick(required_inputs=["cover"]).fit(X, y).front_["equation"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"monotonic_cst": {"x": -1}, "required_inputs": ["x"], "max_size": 5},
            'No equation met every constraint. Most .* "x"',
        ),
        ({"required_inputs": ["x", "z"], "max_size": 2}, "No equation met every constraint"),
        ({"monotonic_cst": {"xx": 1}}, 'Did you mean "x"'),
        ({"monotonic_cst": {"x": 2}}, "takes 1, -1 or 0"),
        ({"monotonic_cst": [1]}, "one entry for each"),
        ({"required_inputs": ["w"]}, 'no input "w"'),
        ({"bounds": (1, 0)}, "contradict"),
        ({"bounds": (0, 1)}, "bounds do not fit the tests"),
    ],
)
def test_impossible_constraints_are_named(settings, message):
    table = uniform(40, x=(1, 10), z=(1, 3))
    with pytest.raises(InputError, match=message):
        quick(**settings).fit(table, 2 * table.x * table.z)


@pytest.mark.slow
def test_the_commands(symfrp, tmp_path):
    simulated_beams().to_csv(tmp_path / "tests.csv", index=False)
    derive = ("derive", tmp_path / "tests.csv", "--target", "V (kN)", "--out", tmp_path, "--max-evaluations", 2000)
    derive += ("--folds", 2)
    assert symfrp(*derive, "--increasing", "d (mm)", "--decreasing", "d (mm)").refused("both increasing and decreasing")
    assert symfrp(*derive, "--increasing", "d (mm)", "--decreasing", "d").refused("both increasing and decreasing")
    assert symfrp(*derive, "--increasing", "surface").refused('no numeric input "surface"')
    proved = symfrp(*derive, "--increasing", "d (mm)").out.partition("Proved: ")[2].splitlines()[0]
    assert "Increasing in d (mm)" in proved
    assert "Increasing in b (mm): proved" in symfrp("check", STORED).out
    refuted = symfrp("check", STORED, "--decreasing", "b (mm)")
    assert refuted.status == 1 and "the result rises by" in refuted.out
