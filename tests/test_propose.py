"""The proposal: one document in three forms, whose numbers are the Result's. The tests are simulated."""

import json
import re
from itertools import pairwise
from pathlib import Path

import docx
import numpy as np
import pytest
from support.builders import HOSTILE, code_beams, development_lengths
from support.word_files import formula_from, nodes, pandoc_blocks, table_rows, tex_in, words_of

import symfrp as package
from symfrp import Equation, InputError
from symfrp.algebra.operators import evaluate
from symfrp.catalogue import bind
from symfrp.report.document import Text
from symfrp.workflows.propose.evidence import verdict

BEAMS, V, CSA, ACI = code_beams(120), "V (kN)", "csa-s806-12-shear", "aci-440-1r-15-shear"
BEAMS["study"] = BEAMS["study"].replace({f"S{number + 1}": text for number, text in enumerate(HOSTILE)})
QUICK = {"baselines": ["none"], "folds": 3, "jobs": 1}
PROPOSED = "proposed equation"
PICTURE = re.compile(rb"base64,[\w+/=]*")


@pytest.fixture(scope="module")
def proposal(tmp_path_factory):
    file = tmp_path_factory.mktemp("proposal") / "beams.csv"
    BEAMS.to_csv(file, index=False)
    settings = {"max_evaluations": 4000, "seeds": 1, "codes": [CSA, ACI], "exclude_rows": "5,7-8"}
    settings |= {"exponent": {"fc": "1/2"}}  # so that the equation has a root to typeset
    settings |= {"baselines": "power-law,linear", "meaning": {"b": "web width"}, "title": "Shear of <b> & {beams}"}
    return package.propose(file, V, **QUICK | settings, out=file.parent / "out")


@pytest.fixture(scope="module")
def folder(proposal):
    return Path(proposal.spec.out)


def words_in(folder):
    return words_of(folder, "proposal", "annex")


def test_its_parts_are_those_of_the_separate_jobs(proposal, folder):
    settings = {"exclude_rows": "5,7-8", "folds": 3, "report": False}
    derived = package.derive(proposal.spec.file, V, max_evaluations=4000, exponent={"fc": "1/2"}, **settings)
    compared = package.compare(proposal.spec.file, V, ["power-law", "linear"], codes=[CSA, ACI], jobs=1, **settings)
    assert str(proposal.equation) == str(derived.equation) and proposal.score == derived.scores["derived equation"]
    assert str(proposal.design) == str(package.calibrate(derived).design)
    ours, theirs = (each.ranking.set_index("model")["log error, by study"] for each in (proposal, compared))
    assert ours.drop(PROPOSED).to_dict() == theirs.to_dict() and ours[PROPOSED] == proposal.score.log_error
    for kind in ("equation", "characteristic", "design"):
        assert str(Equation.load(folder / f"{kind}.toml")) == str(getattr(proposal, kind))


def test_every_form_shows_the_results_numbers(proposal, folder):
    factors, nearest = proposal.calibrated.calibration.factors, proposal.contests[0]
    constant, worst = proposal.defence.constants.iloc[-1], proposal.defence.worst_tests.iloc[0]
    expected = [
        f"{proposal.score.log_error:.3f}",
        f"{nearest.rival_error:.3f} against {nearest.own_error:.3f}",
        *(f"{each:g}" for each in (factors.characteristic, factors.partial, factors.design)),
        *(f"{each:.3f}" for each in proposal.ranking["log error, by study"]),
        f"{constant['from']:.3g} to {constant['to']:.3g}",
        f"{worst['test / predicted']:.4g}",
        "117 tests from 12 studies",
        "5, 7-8",
        "web width",
    ]
    for form, text in words_in(folder).items():
        assert [each for each in expected if each not in text] == [], form
    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    assert summary["calibration"]["printed"]["design"] == factors.design and summary["reason"] in str(proposal)


def test_a_category_that_the_equation_ignores_draws_no_curves_of_its_own():
    tests = BEAMS.assign(mould=np.resize(["steel", "timber"], len(BEAMS)))
    curves = package.propose(tests, V, equation=CSA, codes=[], **QUICK).diagnostics.curves
    assert list(curves["curve"].unique()) == [PROPOSED]


def test_the_worked_example_adds_up_to_the_design_value(proposal, folder):
    tables = nodes(pandoc_blocks(folder / "proposal.docx"), "Table")
    working = [table for table in tables if tex_in(table)][2]
    lines = [" ".join(tex_in(cells[0])).split(" = ") for cells in table_rows(working)]
    worked = [(evaluate(formula_from(line[1], {"?": "x"}), {}), float(line[-1])) for line in lines]
    assert len(worked) == len(proposal.design.steps)
    assert [got for got, _ in worked] == pytest.approx([shown for _, shown in worked], rel=2e-3)
    assert worked[-1][1] == pytest.approx(proposal.design.predict(BEAMS.iloc[[proposal.example.row - 2]])[0], rel=6e-4)


def test_word_has_heading_styles_numbered_captions_and_no_empty_section(folder):
    ballot, annex = (docx.Document(folder / f"{name}.docx") for name in ("proposal", "annex"))
    headings = [each.text for word in (ballot, annex) for each in word.paragraphs if each.style.name == "Heading 1"]
    assert headings[:5] == ["Recommendation", "Proposed clause", "Commentary", "The database", "The evidence"]
    for word in (ballot, annex):
        parts = [each.style.name if hasattr(each, "text") else "table" for each in word.iter_inner_content()]
        assert not any(first[:7] == second[:7] == "Heading" for first, second in pairwise(parts))
        for kind in ("Table", "Figure"):
            numbers = word.element.xpath(f'//w:fldSimple[starts-with(@w:instr, "SEQ {kind}")]//w:t/text()')
            assert len(numbers) > 1 and numbers == [str(number + 1) for number in range(len(numbers))]
    assert len(ballot.inline_shapes) + len(annex.inline_shapes) == len(list(folder.glob("figures/*.png")))


def test_the_latex_compiles_with_nothing_over_the_margin(folder, pdflatex, tmp_path):
    (tmp_path / "figures").symlink_to(folder / "figures")
    log = "".join(pdflatex((folder / f"{name}.tex").read_text(encoding="utf-8")) for name in ("proposal", "annex"))
    assert [width for width in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log) if float(width) > 5] == []


def test_users_text_stays_text(proposal, folder):
    page, shown = (folder / "proposal.html").read_text(encoding="utf-8"), words_in(folder)
    names = {*proposal.defence.studies["study"], *proposal.defence.worst_tests["study"]} & set(HOSTILE)
    assert len(names) > 2 and all(name in shown["Word"] and name in shown["page"] for name in names)
    assert "<script" not in page and "<b>" not in page and r"\input" not in shown["LaTeX"]


@pytest.mark.slow
@pytest.mark.usefixtures("without_pictures")
def test_its_study_file_repeats_it(symfrp, folder):
    done = symfrp("run", folder / "study-propose.toml", "--out", folder.parent / "again", "--jobs", 1)
    assert done.status == 0 and "Recommendation" in done.out and "Commentary" not in done.out
    for name in ("design.toml", "summary.json", "proposal.tex", "proposal.html", "annex.html"):
        first, again = ((each / name).read_bytes() for each in (folder, folder.parent / "again"))
        assert PICTURE.sub(b"", first) == PICTURE.sub(b"", again)


@pytest.mark.usefixtures("without_least_change")
def test_it_says_plainly_when_the_codes_clause_is_better_or_as_good(proposal):
    assert verdict(proposal).startswith("It is more accurate than every code clause")
    truth = bind(Equation.load(CSA), BEAMS, target=V).equation.predict(BEAMS)
    by_the_code = BEAMS.assign(**{V: 1.3 * truth * np.random.default_rng(0).lognormal(0, 0.05, 120)})
    said = verdict(package.propose(by_the_code, V, method="power-law", codes=[ACI, CSA], **QUICK))
    assert said.startswith(f"The code's own clause is better: {CSA} (status: unverified; bias removed)")
    held = package.propose(by_the_code, V, refit=CSA, hold="all", codes=[ACI, CSA], **QUICK)
    assert held.same_as == [CSA] and held.deciding.own_error < 0.07
    law = "0.00016 * b * d * (a/d)^-0.6 * (fc * rho)^(1/3) * Ef^0.3"
    said = verdict(package.propose(BEAMS, V, method="power-law", codes=[law], **QUICK))
    assert said.startswith(("The code's own clause is as good", "The code's own clause is better"))


def test_a_clause_is_proposed_as_it_is_inside_its_scope():
    found = package.propose(BEAMS, V, equation=ACI, **QUICK)
    slender = BEAMS[BEAMS["a/d"] >= 2.5]
    assert len(found.tests.rows) == len(slender) and ACI not in set(found.ranking["model"])
    expected = bind(Equation.load(ACI), slender, target=V).equation.predict(slender)
    assert found.predictions[PROPOSED].to_numpy() == pytest.approx(expected)
    assert str(found.design) == str(package.calibrate(ACI, BEAMS, V).design) and found.derivation is None


def test_a_proposed_clause_states_its_limits_once_and_what_became_of_listed_tests():
    beams = code_beams(120)
    beams.loc[beams[V][beams["a/d"] < 2.5].idxmin(), V] *= 8
    found = package.propose(beams, V, equation="aci-440-11-22-shear", codes=[], **QUICK)
    sections = [*found.document.sections, *found.annex.sections]
    texts = [each for section in sections for each in section.blocks if isinstance(each, Text)]
    said, margin = " ".join(each.text for each in texts), found.calibrated.calibration
    # The clause's own limit on Ef is not printed beside the narrower one of the tests.
    modulus = next(each for each in found.printed.variables if each.symbol == "Ef")
    assert modulus.unit == "MPa" and modulus.range[1] <= 75000 and "Ef <= 75000" not in said
    gone = {row for each in found.tests.findings for row in each.rows} - set(found.tests.rows)
    assert gone and "No test is left out because of a finding" in said
    assert f"worth {margin.effective_sample_size:.0f} independent ones" in said and f"n, {margin.count:.1f}," in said


def test_a_derived_equation_keeps_its_held_out_score_and_an_edit_is_set_beside_it(proposal, folder, tmp_path):
    settings = {"codes": [], "exclude_rows": "5,7-8", **QUICK}
    found = package.propose(proposal.spec.file, V, equation=folder / "equation.toml", **settings)
    assert found.score.log_error == pytest.approx(proposal.score.log_error, rel=1e-5) and found.edit is None
    assert found.largest is None or PROPOSED not in found.largest.scores
    text = (folder / "equation.toml").read_text(encoding="utf-8")
    (tmp_path / "mine.toml").write_text(
        text.replace('formula = "k_', 'formula = "(d / 300)^0.5 * k_'), encoding="utf-8"
    )
    edited = package.propose(proposal.spec.file, V, equation=tmp_path / "mine.toml", **settings)
    assert edited.edit.difference.verdict == "worse" and edited.score.log_error == edited.edit.error
    assert f"{PROPOSED}, bias removed" in set(edited.rivals) - set(found.rivals)
    assert edited.calibrated.calibration.factors.design < proposal.calibrated.calibration.factors.design


def test_a_length_gets_its_margin_on_the_high_side():
    found = package.propose(development_lengths(), "ld (mm)", method="power-law", codes=[], **QUICK)
    values = found.example.values
    assert values["ld_d"] > values["ld_k"] > values["ld"] and "φ" not in str(found)


@pytest.mark.usefixtures("without_pictures")
def test_results_of_either_sign_give_a_proposal_that_says_it_has_no_margin(tmp_path):
    found = package.propose(BEAMS.assign(**{V: BEAMS[V] - 20}), V, method="linear", codes=[], **QUICK)
    assert found.design is None and "No safety margin can be given" in str(found)
    assert not (found.save(tmp_path / "out") / "design.toml").exists()


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        ({"beta": 9}, "beta from"),
        ({"baselines": ["forrest"]}, 'Did you mean "forest"'),
        ({"input_cov": {"fcc": 0.1}}, "no numeric input"),
        ({"meaning": {"width": "x"}}, "width"),
        ({"equation": ACI, "increasing": "d"}, "nothing is derived"),
        ({"codes": ["aci-440-1r-15-bond"]}, "cannot use this table"),
        ({"rename": {"b (mm)": "q (mm)"}, "target": "q (mm)"}, "lower or a higher"),
    ],
    ids=str,
)
def test_impossible_requests_are_refused_before_any_search(monkeypatch, settings, phrase):
    monkeypatch.delattr("symfrp.gep.regressor.search_front")
    with pytest.raises(InputError, match=phrase):
        package.propose(BEAMS, **{"target": V, **settings})
