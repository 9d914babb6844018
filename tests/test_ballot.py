"""What a proposal recommends, and whether its ballot gives the numbers that its files give. The tests are simulated."""

import importlib
import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.machine import ROOT, program
from support.word_files import words_of

import symfrp as package
from symfrp import Equation, InputError
from symfrp.catalogue import bind
from symfrp.workflows.propose.first_page import headline
from symfrp.workflows.propose.printed import code_limits

pytestmark = pytest.mark.usefixtures("few_explained")

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "examples" / "benchmarks")
    amending = importlib.import_module("amending")

V, ACI, SIZE = "V (kN)", "aci-440-1r-15-shear", amending.FLAWS["no size effect"]
FLAWED, SOUND = (amending.simulated(SIZE, 100, is_planted).round(2) for is_planted in (True, False))
QUICK = {"baselines": ["none"], "folds": 2, "jobs": 1, "seeds": 0}


def stronger(table, factor):
    return table.assign(**{V: factor * table[V]})


@pytest.fixture(scope="module")
def ballot(tmp_path_factory):
    file = tmp_path_factory.mktemp("ballot") / "beams.csv"
    stronger(FLAWED, 1.6).to_csv(file, index=False)
    return package.propose(
        file, V, amend=ACI, basis="aci", codes=["csa-s806-12-shear"], **QUICK, out=file.parent / "out"
    )


def test_an_amendment_keeps_the_clauses_factor_and_prints_what_its_file_computes(ballot):
    design, printed, members = Equation.load(Path(ballot.spec.out, "design.toml")), ballot.printed, ballot.tests.inputs
    assert ballot.recommendation == "amend" and {each.symbol: each.value for each in printed.parameters} == {
        "phi": 0.75
    }
    assert [step.symbol for step in printed.steps] == ["n", "k", "k_d", "Vc"] and printed.result.unit == "N"
    assert bind(printed, members).equation.predict(members) == pytest.approx(1000 * design.predict(members))
    found = ballot.on_basis
    assert design.predict(members) == pytest.approx(found.multiplier * ballot.equation.predict(members))
    assert 0.95 * found.needed < found.multiplier <= found.needed and found.index >= 3.5
    assert str(design) == str(package.calibrate(ballot.amendment, basis="aci", report=False).design)
    assert "edited" not in " ".join(design.notes) and not design.differs_from_record


def test_the_current_clause_gets_the_index_and_the_error_that_the_other_jobs_give_it(ballot):
    alone = package.calibrate(ACI, ballot.spec.file, V, basis="aci", report=False).on_basis.present
    assert (ballot.today.present.index, ballot.today.present.plain_index) == pytest.approx(
        (alone.index, alone.plain_index)
    )
    contest, amendment = ballot.today.contest, ballot.amendment
    assert (contest.own_error, contest.rival_error) == pytest.approx(
        (amendment.error, amendment.rescaled_error), rel=1e-5
    )


def test_the_ballot_compares_design_values_and_does_not_mention_the_annex(ballot):
    folder, members = Path(ballot.spec.out), ballot.tests.inputs
    today = bind(Equation.load(ACI).factored(), members).equation.predict(members) / 1000
    ratios, place = ballot.design.predict(members) / today, ballot.tests.rows.index(ballot.example.row)
    expected = [
        "Amend ACI 440.1R-15",
        f"{np.median(ratios):.2f}",
        f"gives {ratios[place]:.2f} times today",
        "shall be calculated",
        "specified strengths",
        "CSA S806-12",
        "S17 (8)",
    ]
    for form, text in words_of(folder, "proposal").items():
        assert [each for each in expected if each not in text] == [], form
        assert [each for each in (ACI, "SHAP", "Sobol", "Taylor", "kdn", "nodes", "Annex D") if each in text] == [], (
            form
        )
    assert all(each in text for text in words_of(folder, "annex").values() for each in ("SHAP", "Sobol", "Taylor"))
    summary = json.loads((folder / "summary.json").read_bytes())
    assert summary["recommendation"] == "amend" and summary["design_values_over"][0]["median"] == pytest.approx(
        np.median(ratios)
    )
    assert ballot.example.values["Vc"] == pytest.approx(1000 * ballot.design.predict(members)[place])


@pytest.mark.slow
def test_the_ballot_is_at_most_six_pages_with_the_deciding_results_on_the_first(ballot, tmp_path):
    soffice, profile = program("soffice", "libreoffice-writer-nogui"), (tmp_path / "profile").as_uri()
    convert = [soffice, f"-env:UserInstallation={profile}", "--headless", "--convert-to", "pdf", "--outdir", tmp_path]
    subprocess.run([*convert, Path(ballot.spec.out, "proposal.docx")], check=True, capture_output=True, timeout=300)
    read = [program("pdftotext", "poppler-utils"), tmp_path / "proposal.pdf", "-"]
    pages = subprocess.run(read, check=True, capture_output=True, text=True).stdout.split("\f")[:-1]
    assert len(pages) <= 6 and "√" in pages[0] and "¿" not in "".join(pages)
    assert all(each in pages[0] for each in ("Recommendation", "delete", "insert", "Proposed design value"))


def test_the_ballots_latex_compiles(ballot, pdflatex, tmp_path):
    (tmp_path / "figures").symlink_to(Path(ballot.spec.out, "figures"))
    for name in ("proposal", "annex"):
        assert "Output written" in pdflatex(Path(ballot.spec.out, f"{name}.tex").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("table", "settings", "decision", "reason"),
    [
        (stronger(SOUND, 1.6), {"amend": ACI, "basis": "aci"}, "keep", "It reaches its target index"),
        (SOUND, {"amend": ACI, "basis": "aci"}, "amend", "misses its target"),
        (SOUND, {"amend": ACI}, "keep", "not recommended"),
        (SOUND, {"method": "power-law", "codes": [ACI]}, "keep", "No small change"),
        (FLAWED, {"method": "power-law", "codes": [ACI]}, "amend", "Do not replace it"),
        (
            FLAWED.assign(
                **{V: FLAWED[V] * (FLAWED[["b (mm)", "a/d", "Ef (GPa)"]] / [220, 4, 75]).prod(axis=1) ** -0.3}
            ),
            {"method": "power-law", "codes": [ACI]},
            "replace",
            "Replace ACI 440.1R-15",
        ),
        (SOUND, {"method": "power-law", "codes": []}, "no clause", "does not show"),
    ],
)
def test_it_recommends_with_the_reason(table, settings, decision, reason):
    found = package.propose(table, V, **{"codes": [], **QUICK, **settings})
    assert found.recommendation == decision and reason in str(found)


def test_it_says_when_design_values_fall_below_a_limit_of_mechanics():
    floor = "V >= 0.00005 * b * d * sqrt(fc)"
    table = stronger(SOUND, 1.6)
    found = package.propose(table, V, amend=ACI, limit=[floor], codes=[], **QUICK)
    limit = 0.00005 * table["b (mm)"] * table["d (mm)"] * np.sqrt(table["fc (MPa)"])
    count = int((found.design.predict(table) < limit).sum())
    assert count and f"For {count} of 240 members, the proposed design value is below a limit" in str(found)
    assert "phi" not in str(found.printed) and found.printed.result.unit == "N"


def test_the_first_page_names_an_equal_clause_by_its_own_title(tmp_path):
    file = tmp_path / "csa-s806-12-shear.toml"  # named like another entry of the catalogue
    Equation.load(ACI).save(file)
    found = package.propose(SOUND, V, equation=ACI, codes=[file], **QUICK)
    assert f'gives the values of "{Equation.load(ACI).name}". No other code clause' in headline(found)


def test_a_clause_of_your_own_is_amended_and_compared_with_its_original(tmp_path):
    replace(Equation.load(ACI), name="Our draft").save(tmp_path / "draft.toml")
    found = package.propose(FLAWED, V, amend=tmp_path / "draft.toml", codes=["jsce-1997-shear"], **QUICK)
    assert found.today.title == "Our draft" and found.recommendation == "amend" and len(found.contests) == 2


def test_limits_are_rounded_inward_and_lose_little():
    rng = np.random.default_rng(0)
    for low, ratio in zip(10 ** rng.uniform(-4, 5, 500), 10 ** rng.uniform(0.001, 2, 500), strict=True):
        least, greatest = code_limits(low, low * ratio)
        assert low <= least < greatest <= low * ratio and greatest / least >= ratio**0.9


def test_an_amendment_takes_no_setting_of_a_search():
    with pytest.raises(InputError, match="nothing is derived"):
        package.propose(SOUND, V, amend=ACI, max_size=20)
    with pytest.raises(InputError, match="Give either"):
        package.propose(SOUND, V, amend=ACI, equation=ACI)


def test_a_clause_that_many_tests_fail_is_not_kept_when_there_is_no_basis():
    weak = stronger(SOUND, 0.7)
    found = package.propose(weak, V, amend=ACI, codes=[], **QUICK)
    below = int((weak[V] < 0.75 * bind(Equation.load(ACI), weak, target=V).equation.predict(weak)).sum())
    assert found.recommendation == "amend" and f"{below} lie below its design value" in str(found)


def test_tests_that_list_specified_strengths_give_a_clause_that_takes_them():
    table = SOUND.rename(columns={"fc (MPa)": "fck (MPa)"})
    found = package.propose(table, V, amend=ACI, map={"fc": "fck (MPa)"}, codes=[], **QUICK)
    assert found.specified_inputs == ["fck (MPa)"] and 'but the specified value of "fck (MPa)"' in str(found)
