"""The sections of a comparison about the given equation."""

from dataclasses import replace

from symfrp.report.document import Block, Section, Text, paragraphs
from symfrp.report.equation_sections import equation_section, proofs_in_short
from symfrp.workflows.compare.result import YOURS, Comparison
from symfrp.workflows.compare.subject import is_scored_by_its_record
from symfrp.workflows.comparison import sections as shared
from symfrp.workflows.comparison.verdict import whole_verdict
from symfrp.workflows.defence.sections import edit_blocks


def verdict(result: Comparison) -> str:
    """Say whether a code's own clause is as good as the given equation."""
    return whole_verdict(result, result.same_as, result.spec.codes, "comparison")


def subject_notes(result: Comparison) -> list[str]:
    """Say how the given equation was scored, and why any of its cells is empty."""
    given = result.given
    if given is None:
        return []
    unbiased = " Like a clause, it is also scored with its bias removed." * any(
        each.sort == "subject" and each.is_bias_removed for each in result.rivals.values()
    )
    if not given.has_seen_the_tests:
        return [f"Your equation was not fitted to these tests, so it predicts each as it is written.{unbiased}"]
    if not is_scored_by_its_record(given, result.spec.split):
        return ["Your equation was derived from these tests, so it is derived again from each set of training tests."]
    edit = ", each multiplied by the edit's effect on that test" * (given.edit is not None)
    notes = [
        f"Your equation was derived from these tests, so it is scored by the held-out predictions in its record{edit}."
        f"{unbiased} Its record holds none for the random split, so it has no score there.",
        *given.added_tests_notes,
    ]
    if result.largest is not None and YOURS in result.largest.scores:
        notes.append("For the largest specimens, the derivation in its record was repeated without them.")
    elif result.largest is not None:
        why = given.why_not_repeated or "The equation could not be derived again from the smaller tests"
        notes.append(f"{why}, so it has no score on the largest specimens.")
    return notes


def subject_sections(result: Comparison) -> list[Section]:
    """Return the sections on the equation, its contests with the clauses, the effect of any edit, and its proofs."""
    given, found = result.given, result.diagnostics
    if given is None:
        return []
    equation = equation_section(given.equation)
    sections = [
        replace(
            equation,
            heading=f"{equation.heading}: {YOURS}",
            blocks=[*equation.blocks, *_about_the_margin(result)],
        ),
        Section("Against the code clauses", _contests(result)),
    ]
    if given.edit is not None:
        sections.append(Section("Beside its parent", edit_blocks(given.edit)))
    if found is not None and found.proofs is not None:
        sections.append(replace(proofs_in_short(found.proofs, found.trends), is_detail=True))
    return sections


def _about_the_margin(result: Comparison) -> list[Block]:
    assert result.given is not None
    calibrated = result.given.calibrated
    if isinstance(calibrated, str):
        return paragraphs([f"No safety margin can be given. {calibrated}"], "warning")
    if calibrated.tests.rows == result.tests.rows:
        return []
    other = f"Its safety margin is on all the tests that it can be applied to: {calibrated.tests.tally()}."
    return [Text(other, is_detail=True)]


def _contests(result: Comparison) -> list[Block]:
    if result.deciding is None:
        return [Text(verdict(result))]
    return [
        Text(verdict(result)),
        shared.contests_table(result, "Yours", is_detail=True),
        Text(shared.contest_method(result), "aside", is_detail=True),
    ]
