"""What an equation says about itself after an edit, a refit or a change of parameter. The tests are simulated."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams

import symfrp as package
from symfrp import Equation
from symfrp.equation import convert_units
from symfrp.equation.parent import parent_of
from symfrp.equation.wording import IN_ANY_UNITS, kind_statement, readable_record, remarks

BEAMS, V, OURS = code_beams(120), "V (kN)", "derived equation"
HALF = "about half of all tests fall below it"


@pytest.fixture(scope="module")
def derived():
    return package.derive(BEAMS, V, "power-law", report=False)


@pytest.fixture
def edited(derived, save):
    """The file of an edit that overpredicts by a factor of about 1.9, beside its tests."""
    save(BEAMS)
    derived.equation.save("mine.toml")
    text = re.sub(r'formula = "', 'formula = "fc^(1/6) * ', Path("mine.toml").read_text(encoding="utf-8"))
    Path("mine.toml").write_text(text, encoding="utf-8")
    return "mine.toml"


def test_half_of_the_tests_are_said_to_fall_below_only_where_that_was_measured(derived):
    assert 0.4 <= np.mean(BEAMS[V] < derived.held_out[OURS].predicted) <= 0.6
    assert HALF in kind_statement(derived.equation)
    unmeasured = "This is a mean equation. It has no safety margin."
    assert kind_statement(Equation.load("chen-teng-2001-mean")) == kind_statement(derived.model.equation_) == unmeasured
    held = package.derive(BEAMS, V, refit="0.4*b*d*sqrt(fc)/1000", hold="all", report=False).equation
    share = np.mean(BEAMS[V] < held.predict(BEAMS))
    assert share > 0.9 and f"{share:.0%} of the tests fall below it" in kind_statement(held)


@pytest.mark.parametrize("suffix", ["tex", "py", "m", "bas", "toml"])
def test_no_export_of_an_edit_repeats_what_was_said_of_its_parent(symfrp, edited, suffix):
    done = symfrp("export", edited, "--out", f"f.{suffix}")
    text = " ".join(Path(f"f.{suffix}").read_text(encoding="utf-8").split())
    assert "edit" in text and "half of all" not in text + done.out and "log error" not in text


def test_an_edit_estimates_its_bias_from_its_file_alone(symfrp, edited):
    mine = Equation.load(edited)
    bias = np.exp(np.log(BEAMS[V] / mine.predict(BEAMS)).mean())
    said = [symfrp("predict", edited, "tests.csv").err, kind_statement(convert_units(mine, "us"))]
    found = [float(re.search(r"estimated at (0\.\d+)", " ".join(each.split()))[1]) for each in said]
    assert bias < 0.6 and found == pytest.approx([bias, bias], abs=0.02)


def test_an_edit_that_is_exported_with_its_tests_has_the_score_that_a_refit_gives_it(symfrp, edited, save, derived):
    save(pd.concat([BEAMS[::-1], BEAMS[:5]]), "again.csv")
    done = symfrp("export", edited, "--data", "again.csv", "--target", V, "--out", "scored.toml")
    scored, taken = Equation.load("scored.toml"), package.derive(BEAMS, V, refit=edited, hold="all", report=False)
    own, expected = scored.origin.fit.score, taken.scores[OURS]
    assert (own.error, own.bias) == pytest.approx((expected.log_error, expected.bias), rel=1e-5)
    assert "100% of the tests fall below it" in " ".join(done.out.split()) + done.err
    assert f"{own.error:.3f} for this edited formula" in " ".join(remarks(convert_units(scored, "us")))
    assert scored.is_edited and str(parent_of(scored)) == str(derived.equation)

    Path("again.toml").write_text(Path("scored.toml").read_text("utf-8").replace("(1 / 6)", "(1 / 5)"), "utf-8")
    assert "log error" not in " ".join(remarks(Equation.load("again.toml")))


def test_a_score_is_dropped_after_a_change_of_parameter():
    refitted = package.derive(BEAMS, V, refit="csa-s806-12-shear", hold="all", report=False).equation
    changed = refitted.with_parameters(lambda_=0.75)
    assert ["log error" in " ".join(remarks(each)) for each in (refitted, changed)] == [True, False]
    assert "about 0.75 times the value as derived" in kind_statement(changed)
    assert "score" not in readable_record(changed)


def test_a_design_equation_says_when_a_factor_is_not_at_its_design_value():
    design = Equation.load("csa-s806-12-shear").factored()
    assert "factors are included" in kind_statement(design)
    assert "phi_c is 1, and not 0.65" in kind_statement(design.with_parameters(phi_c=1))


def test_an_edit_is_not_said_to_hold_in_any_units(derived, edited):
    both = (derived.equation, Equation.load(edited))
    assert [IN_ANY_UNITS in remarks(replace(each, notes=(IN_ANY_UNITS,))) for each in both] == [True, False]


def test_a_proposal_and_its_files_give_an_edit_one_score(edited):
    found = package.propose(BEAMS, V, equation=edited, codes=[], baselines=[])
    for each in (found.equation, found.design):
        assert each.origin.fit.score.error == pytest.approx(found.score.log_error, rel=1e-5)
        assert f"{found.score.log_error:.3f} for this edited formula" in " ".join(remarks(each))
