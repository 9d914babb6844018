import dataclasses
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from support.builders import equation, random_equation, random_formula
from support.equations import BEAM, STORED

from symfrp import Equation, InputError
from symfrp.algebra.operators import evaluate
from symfrp.algebra.printers import as_text
from symfrp.catalogue import bind
from symfrp.equation import check


@pytest.fixture
def clause():
    return Equation.load(STORED)


def test_a_format_1_file_opens_whole(clause):
    assert clause.predict(BEAM) == pytest.approx([0.75 * 1.1 * (750 / 850) * 0.17 * 6 * 200 * 400 / 1000], rel=1e-14)
    assert (clause.kind, clause.name, clause.provenance["edition"]) == ("design", "A made-up clause", "2026")
    assert clause.notes == ("For tests only.",)
    assert (clause.steps[0].pooled, clause.steps[0].one_study) == (1.0, ("sanded",))
    assert (clause.variables[0].label, clause.variables[0].description, clause.result.unit) == (
        "b_w",
        "web width",
        "kN",
    )
    assert clause.with_parameters(phi=1).predict(BEAM) == pytest.approx(clause.predict(BEAM) / 0.75)


def test_a_saved_equation_reloads_exactly(tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(100):
        original = random_equation(rng)
        original.save(tmp_path / "equation.toml")
        assert Equation.load(tmp_path / "equation.toml") == original == pickle.loads(pickle.dumps(original))


def test_it_is_immutable(clause):
    with pytest.raises(dataclasses.FrozenInstanceError):
        clause.kind = "mean"


def test_columns_are_matched_by_header_not_position(clause):
    table = pd.DataFrame([BEAM])
    assert clause.predict(table[table.columns[::-1]].assign(other=1)) == clause.predict(table)
    assert clause.predict(table.iloc[0]) == clause.predict(table)
    with pytest.raises(InputError, match=r'no column "d \(mm\)"'):
        clause.predict(table.drop(columns="d (mm)"))
    with pytest.raises(InputError, match="More than one column"):
        clause.predict(pd.concat([table, table[["a/d"]]], axis=1))


def test_a_new_level_is_an_error_unless_pooling_is_asked_for(clause):
    with pytest.raises(InputError, match=r'"wrapped" in column "surface".*"ribbed", "sanded"'):
        clause.predict({**BEAM, "surface": "wrapped"})
    assert clause.predict({**BEAM, "surface": "wrapped"}, pool_unseen=True) == pytest.approx(clause.predict(BEAM) / 1.1)


def test_rows_are_flagged_one_by_one(clause):
    changes = [{}, {"b (mm)": 99}, {"d (mm)": 2000, "a/d": 2}, {"b (mm)": None}, {"Ef (GPa)": 500}, {"f'c (MPa)": -1}]
    table = pd.DataFrame([{**BEAM, **change} for change in changes])
    assert clause.flags(table) == [
        "",
        "b (mm) is below 100",
        "d (mm) is above 1000; outside the scope a_d >= 2.5",
        "b (mm) is empty",
        "Ef (GPa) is above 200",
        "f'c (MPa) is below 20; the equation is undefined here",
    ]
    assert np.isnan(clause.predict(table)).tolist() == [False, False, False, True, False, True]


def test_size_is_that_of_the_compact_form_and_counts_one_node_per_level(clause):
    assert clause.size == 2 + 24
    ranges = {"b": (100, 500), "d": (100, 900), "fc": (20, 80), "vs": (0, 3)}
    steps = {"k": "(300/d)^0.25", "c": "0.2*sqrt(fc)*b*d/1000", "s": "vs*b*d/1000", "y": "k*(c + s)"}
    assert equation(steps, **ranges).size == equation("0.004*b*d^0.75*(vs + 0.2*sqrt(fc))", **ranges).size == 13
    assert equation({"k": "1 + b", "y": "k*exp(k)"}, b=(1, 2)).size == 3 + 4  # a step that is used twice stays a step


def test_the_compact_form_has_the_same_values():
    rng, compared = np.random.default_rng(0), 0
    points = {name: rng.uniform(0.5, 3, 40) for name in "ab"}
    for _ in range(400):
        steps = {
            "k": as_text(random_formula(rng, ["a", "b"], 2)),
            "y": as_text(random_formula(rng, ["a", "b", "k"], 3)),
        }
        written = equation(steps, a=(0.5, 3), b=(0.5, 3))
        if check(written, 50).defined.status != "proved":
            continue
        values, compared = dict(points), compared + 1
        for symbol, formula in written.compact_steps.items():
            values[symbol] = evaluate(formula, values)
        np.testing.assert_allclose(values["y"], written.predict(points), rtol=1e-6, atol=1e-9, err_msg=str(written))
    assert compared > 100


def test_sympy_gives_the_whole_equation():
    whole = equation({"k": "1 + x/300", "y": "0.1234567890123456 * k * sqrt(z)"}, x=(0, 1), z=(0, 1)).sympy()
    assert float(whole.subs({"x": 150, "z": 4})) == pytest.approx(0.1234567890123456 * 3, rel=1e-15)


def test_a_failed_save_leaves_the_good_file(clause, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    clause.save(path := tmp_path / "equation.toml")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        equation("x", x=(0, 1)).save(path)
    assert Equation.load(path) == clause and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 4", "newer symfrp"),
        ("format = 1", "", "not an equation file"),
        ("[steps.V]", "[steps.V", "damaged"),
        ("[steps.V]", "[steps.W]", "last step must give the result"),
        ('kind = "design"', 'kind = "safe"', "kind: Input should be"),
        ("range = [100, 600]", "rnage = [100, 600]", "variables.b.rnage"),
        ("range = [100, 600]", "range = [600, 100]", "least value to its greatest"),
        ("range = [100, 600]", "range = [nan, 100]", "least value to its greatest"),
        ("value = 0.75", 'value = "0.75"', "parameters.phi.value"),
        ("sqrt(fc)", "sqrt(fcc)", 'uses "fcc".*Did you mean "fc"'),
        ("sqrt(fc)", "surface", 'category "surface" as a number'),
        ("sqrt(fc)", "V", "not a variable, a parameter or an earlier step"),
        ("sqrt(fc)", "__import__('os').getpid()", "Cannot read the formula"),
        (", sanded = 0.9", "", "exactly the levels"),
        ("[parameters.phi]", "[parameters.b]", 'symbol "b" is used twice'),
        ('label = "b_w"', r"label = '\input{x}'", "not plain LaTeX"),
        ('label = "b_w"', "label = 'b_w_x'", "not plain LaTeX"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, old, new, message):
    assert old in STORED.read_text()
    (tmp_path / "bad.toml").write_text(STORED.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        Equation.load(tmp_path / "bad.toml")


def test_a_file_cut_short_never_loads_as_another_equation(clause, tmp_path):
    clause.save(path := tmp_path / "equation.toml")
    text = path.read_text().rstrip()
    for length in range(len(text)):
        path.write_text(text[:length])
        with pytest.raises(InputError):
            Equation.load(path)


def test_a_file_saved_by_notepad_opens(clause, tmp_path):
    (tmp_path / "windows.toml").write_text(STORED.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert Equation.load(tmp_path / "windows.toml") == clause


def test_a_format_2_file_opens_whole():
    length = Equation.load(STORED.with_name("equation-format-2.toml"))
    table = pd.DataFrame({"d (mm)": 400, "a (mm)": [1200], "alpha": 1.5})
    assert (length.safe_side, length.result.unit, length.variables[0].possible) == ("higher", "mm", (5, 50000))
    assert bind(length, table).equation.predict(table) == pytest.approx([1800])


def test_load_opens_a_catalogue_entry_unless_a_file_has_its_name(clause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "S806" in Equation.load("csa-s806-12-shear").name
    with pytest.raises(InputError, match='Did you mean "csa-s806-12-shear"'):
        Equation.load("csa-s806-shear")
    clause.save("csa-s806-12-shear")
    assert Equation.load("csa-s806-12-shear") == clause
