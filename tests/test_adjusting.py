"""Taking another member of the front, pinning an exponent, and editing an equation. The tests are simulated."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.builders import code_beams, simulated_beams

import symfrp as package
from symfrp import Equation, GEPRegressor, InputError
from symfrp.equation import check
from symfrp.export import to_latex
from symfrp.fitting.constants import constants_in, with_values
from symfrp.fitting.scores import log_error
from symfrp.regression import RefitRegressor

pytestmark = pytest.mark.usefixtures("without_pictures", "few_starts", "short_workbooks")

BEAMS, V = code_beams(120), "V (kN)"
INPUTS, OURS = BEAMS.iloc[:, 1:-1], "derived equation"
QUICK = {"max_evaluations": 4000, "folds": 3, "report": False}


@pytest.fixture(scope="module")
def derived():
    return package.derive(BEAMS, V, **QUICK)


@pytest.fixture(scope="module")
def power_law():
    return package.derive(BEAMS, V, "power-law", report=False)


@pytest.fixture
def edit(power_law, save):
    """Writes the power law's file with some text changed, as a search and replace would."""
    save(BEAMS)
    power_law.equation.save("parent.toml")

    def write(pattern, replacement):
        text = Path("parent.toml").read_text(encoding="utf-8")
        assert re.search(pattern, text)
        Path("mine.toml").write_text(re.sub(pattern, replacement, text), encoding="utf-8")
        return "mine.toml"

    return write


def test_every_member_of_the_front_is_saved_with_its_own_score(derived, tmp_path):
    folder, front = derived.save(tmp_path / "out"), derived.front
    assert sorted(file.name for file in (folder / "front").iterdir()) == [f"size-{n:02d}.toml" for n in front["size"]]
    saved = [Equation.load(folder / "front" / f"size-{size:02d}.toml") for size in front["size"]]
    assert [each.size for each in saved] == list(front["size"]) and not any(each.is_edited for each in saved)
    assert [each.origin.fit.score.error for each in saved] == list(front["unseen error"])
    assert front["unseen error"].iloc[0] > 3 * derived.scores[OURS].log_error
    assert front["unseen error"][front["chosen"]].item() == derived.scores[OURS].log_error


def test_size_takes_that_member_and_scores_it_as_the_front_did(derived):
    member = derived.front[~derived.front["chosen"]].iloc[2]
    taken = package.derive(BEAMS, V, size=int(member["size"]), **QUICK)
    assert str(taken.equation) == str(member["equation"])
    assert taken.scores[OURS].log_error == pytest.approx(member["unseen error"])
    from_the_front = package.calibrate(member["equation"], BEAMS).calibration
    assert from_the_front.factors == taken.calibration.factors != derived.calibration.factors


def test_a_size_that_the_front_lacks_is_reported(derived):
    taken = package.derive(BEAMS, V, size=99, **QUICK)
    assert taken.equation.size == derived.front["size"].max() and "no member of size 99" in str(taken)


@pytest.mark.parametrize(
    ("pins", "link"),
    [
        ({"fc (MPa)": "1/3"}, "auto"),
        ({"d": 0.8, "b": 1, "rho": "(1/2)"}, "auto"),
        ({"Ef": -0.25, "a/d": 0, "d": -1}, "auto"),
        ({"fc": 0.4, "d": 4}, "product"),
    ],
    ids=str,
)
def test_every_member_is_proportional_to_a_pinned_power(pins, link):
    headers = {name: next(each for each in INPUTS if each.startswith(name)) for name in pins}
    model = GEPRegressor(exponents={headers[name]: pins[name] for name in pins}, link=link, max_evaluations=3000)
    for member in model.fit(INPUTS, BEAMS[V], groups=BEAMS["study"]).front_["equation"]:
        for name, power in pins.items():
            doubled = member.predict(INPUTS.assign(**{headers[name]: 2 * INPUTS[headers[name]]}))
            assert doubled / member.predict(INPUTS) == pytest.approx(2 ** eval(str(power)))
        assert member.size <= 40 and log_error(BEAMS[V], member.predict(INPUTS)) < 2


def test_a_pinned_strength_appears_in_the_mechanism(symfrp, save):
    options = ["--exponent", "fc=1/3", "--max-evaluations", 4000, "--folds", 2, "--out", "out"]
    assert symfrp("derive", save(BEAMS), "--target", V, *options).status == 0
    found = Equation.load("out/equation.toml")
    assert re.search(r"V_0 = 0\.\d+ \* b \* d \* fc\^\(1 / 3\) / 1000", str(found))
    assert check(found).dimensions.status == "proved" and log_error(BEAMS[V], found.predict(BEAMS)) < 0.11


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--exponent", "fc=third"], "a number or a fraction"),
        (["--exponent", "fc=1/0"], "a number or a fraction"),
        (["--exponent", "fcc=1"], 'no numeric input "fcc"'),
        (["--exponent", "fc=1", "--form", "b*d"], "cannot be used with a form"),
        (["--exponent", "fc=1", "--method", "linear"], "--exponent does not apply"),
        (["--size", 9, "--method", "power-law"], "--size does not apply"),
        (["--hold", "0.5"], "Add --refit"),
        (["--refit", "0.001*b*d^0.9", "--hold", "0.8"], "V:0.9"),
        (["--method", "linear", "--split", "50/50"], "no split"),
    ],
    ids=str,
)
def test_a_setting_that_cannot_apply_is_refused(symfrp, save, options, phrase):
    assert symfrp("derive", save(BEAMS), "--target", V, *options, "--out", "out").refused(phrase)


@pytest.mark.parametrize(
    ("hold", "moved"), [([], 3), (["0.90"], 2), (["k"], 2), (["V:0.001", "k:0.4"], 1), (["all"], 0)], ids=str
)
def test_a_refit_keeps_held_constants_fixed(hold, moved):
    model = RefitRegressor("k = fc^0.4; V = 0.001 * k * b * d^0.9", hold=hold).fit(INPUTS, BEAMS[V])
    numbers = re.findall(r"\d\.[\de-]+", str(model.equation_))
    assert len(model.constants_) == moved == 3 - len({"0.4", "0.001", "0.9"} & set(numbers))


def test_an_edit_is_held_and_scored_beside_its_parent(symfrp, edit, power_law):
    done = symfrp("derive", "tests.csv", "--target", V, "--refit", edit(r"fc\^0\.\d+", "fc^0.9"), "--out", "out")
    found = json.loads(Path("out/summary.json").read_text(encoding="utf-8"))
    beside, gap = found["edit"], found["edit"]["difference"]
    assert "fc^0.9 " in found["equation"]["text"] and beside["held"] == ["V:0.9"]
    assert beside["parent_error"] == pytest.approx(power_law.scores[OURS].log_error, rel=1e-5)
    assert beside["error"] == found["scores"][OURS]["log_error"]
    assert 0 < gap["low"] < gap["value"] < gap["high"] and "The change costs accuracy" in done.out
    assert gap["value"] == pytest.approx(beside["error"] - beside["parent_error"])
    assert Equation.load("out/equation.toml").origin.fit.score.error == beside["error"]


def test_an_edit_that_is_taken_as_it_is_moves_each_held_out_prediction_by_its_own_effect(edit, power_law):
    mine = edit(r'formula = "', 'formula = "1.1 * ')
    found = package.derive("tests.csv", V, refit=mine, hold="all", report=False)
    assert found.held_out[OURS].predicted == pytest.approx(1.1 * power_law.held_out[OURS].predicted, rel=1e-5)
    assert found.equation.predict(BEAMS) == pytest.approx(1.1 * power_law.equation.predict(BEAMS))


def test_refitting_an_unedited_equation_gives_no_optimistic_score(derived):
    again = package.derive(BEAMS, V, refit=derived.equation, folds=3, report=False)
    assert again.scores[OURS].log_error == pytest.approx(derived.scores[OURS].log_error, rel=1e-5)
    assert again.edit.difference.verdict == "tie"
    with pytest.raises(InputError, match="was fitted to 120 of these"):
        package.compare(BEAMS, V, ["linear"], codes=[again.equation], report=False)


def test_an_equation_from_other_tests_is_refitted_with_its_table_of_factors():
    earlier = package.derive(simulated_beams(), V, "power-law", report=False).equation
    later = simulated_beams(seed=1)
    later[V] *= np.where(later["surface"] == "ribbed", 2, 1)
    found = package.derive(later, V, refit=earlier, report=False)
    assert found.edit is None and found.scores[OURS].log_error < 0.1


def test_a_damaged_record_of_the_parent_is_named(symfrp, edit):
    edit(r'(formula|as_derived) = "', r'\1 = "2*')
    assert symfrp("derive", "tests.csv", "--target", V, "--refit", "mine.toml", "--out", "o").refused("as_derived")


def test_a_random_split_gives_the_papers_statistics_and_says_that_they_are_optimistic(power_law):
    found = package.derive(BEAMS, V, "power-law", split="60/20/20", report=False)
    statistics = found.split_statistics
    assert statistics.loc["tests"].to_dict() == {"training": 72, "validation": 24, "test": 24}
    assert statistics.loc["log error"].between(0.05, 0.13).all() and "split, which is optimistic" in str(found)
    assert found.scores == power_law.scores and power_law.split_statistics is None


def test_a_mechanisms_share_is_dropped_after_an_edit_or_a_refit():
    rng = np.random.default_rng(0)
    stirrups = BEAMS.assign(**{"rvfy (MPa)": rng.uniform(0.5, 3, 120) * (rng.random(120) < 0.6)})
    stirrups[V] = stirrups.eval("`b (mm)` * `d (mm)` * (0.2 * `fc (MPa)` ** 0.5 + `rvfy (MPa)`) / 1000")
    stirrups[V] *= rng.lognormal(0, 0.05, 120)
    found = package.derive(stirrups, V, **QUICK).equation
    edited = replace(found, steps=with_values(found.steps, {constants_in(found.steps, True)[0]: 2.5}))
    refitted = package.derive(stirrups, V, refit=edited, report=False).equation
    assert ["of the result" in to_latex(each) for each in (found, edited, refitted)] == [True, False, False]
