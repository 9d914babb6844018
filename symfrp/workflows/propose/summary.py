"""The proposal's first page: the verdict, the clause, its limits and its factors."""

import pandas as pd

from symfrp.equation.margin_side import SOURCES
from symfrp.equation.wording import DISCLAIMER, idle_inputs_note, kind_statement
from symfrp.errors import counted, listed, quoted
from symfrp.report.document import Block, Formula, Section, Table, Text, paragraphs, scope_paragraph
from symfrp.workflows.comparison.contests import error_on
from symfrp.workflows.comparison.verdict import whole_verdict
from symfrp.workflows.propose.result import Proposal
from symfrp.workflows.propose.screen_effect import DESIGN, ERROR
from symfrp.workflows.scoring import metric_name, unseen

_PLAIN = {"better": "", "unknown": "", "tie": ", a gap that could be luck", "worse": ", which is better"}


def summary_section(result: Proposal) -> Section:
    """All that a reader needs who goes no further."""
    clause = result.clause
    only_where = clause.origin.fit.only_where if clause.origin.fit else []
    limits = [
        *(f"It rests only on tests where {text}." for text in only_where),
        *idle_inputs_note(clause),
    ]
    blocks = [
        Text(" ".join([_accuracy(result), *_screen(result)])),
        Text(verdict(result), "kind"),
        Formula(clause),
        *scope_paragraph(clause, limits),
        *_factors(result),
        *paragraphs([" ".join(cautions)] if (cautions := _cautions(result)) else [], "warning"),
        Text(" ".join([kind_statement(clause), *_side(result), DISCLAIMER]), "aside"),
    ]
    return Section("Summary", blocks)


def verdict(result: Proposal) -> str:
    """Whether the code's own clause is as good, in plain words."""
    return whole_verdict(result, result.same_as, result.spec.codes, "proposal")


def _accuracy(result: Proposal) -> str:
    tests, score = result.tests, result.score
    studies = "" if tests.studies is None else f" from {counted(len(set(tests.studies)), 'study', 'studies')}"
    opening = f"This proposal rests on {counted(len(tests.rows), 'test')}{studies}."
    if score.headline is None:
        return f"{opening} Some of its predictions for {unseen(tests)} have no value."
    bias = "" if score.bias is None else f", and test / prediction has a geometric mean of {score.bias:.2f}"
    forms = [label for label, each in result.rivals.items() if each.sort == "subject" and each.is_bias_removed]
    unbiased = "".join(
        f" With that bias removed, the error is {error_on(result, each, result.scored):.3f}." for each in forms
    )
    plain = result.against_power_law
    beside = (
        "" if plain is None else f" A plain power law scores {plain.rival_error:.3f}{_PLAIN[plain.difference.verdict]}."
    )
    return f"{opening} On {unseen(tests)} its {metric_name(tests)} is {score.headline:.3f}{bias}.{unbiased}{beside}"


def _screen(result: Proposal) -> list[str]:
    if result.screen_effect.empty:
        return []
    name, other = result.screen_effect.index[1], result.screen_effect.iloc[1]
    factor = "" if pd.isna(other[DESIGN]) else f" and its design factor {other[DESIGN]:g}"
    return [
        f"{name.capitalize()}, on {other['Count']:.0f} tests, the same equation's error would be {other[ERROR]:.3f}{factor}."
    ]


def _factors(result: Proposal) -> list[Block]:
    if isinstance(result.calibrated, str):
        return [Text(f"No safety margin can be given, so this is not a design equation. {result.calibrated}", "bad")]
    found, phi = result.calibrated.calibration, result.calibrated.resistance_factor
    factors = {
        "Reliability index": found.beta,
        "Characteristic / prediction": found.factors.characteristic,
        "Partial factor": found.factors.partial,
        "Design / prediction": found.factors.design,
        **({} if phi is None else {"Or φ on prediction": phi}),
    }
    return [Table(pd.DataFrame([factors]), "g")]


def _side(result: Proposal) -> list[str]:
    if isinstance(result.calibrated, str):
        return []
    found = result.calibrated.calibration
    return [SOURCES[found.side_source]] if found.side_source else []


def _cautions(result: Proposal) -> list[str]:
    proofs, invalid = result.appraisal.proofs, result.score.invalid
    claims = {} if proofs is None else {"finite": proofs.defined, "positive": proofs.positive}
    unproved = [claim for claim, each in claims.items() if each.status != "proved"]
    turning = {
        header: each.turn for header, each in result.appraisal.trends.items() if each.verdict.status == "violated"
    }
    missed = result.clauses.nearly_fitting if result.contests else []
    cautions = [
        (missed, f"It could not be compared with {listed(missed, 2)}."),
        (unproved, f"It is not proved {' and '.join(unproved)} over its whole range."),
        (
            turning,
            " ".join(
                [f"It rises in one place and falls in another with {quoted(turning)}.", *turning.values()]
            ).strip(),
        ),
        (invalid, f"{counted(invalid, 'held-out prediction was', 'held-out predictions were')} invalid."),
    ]
    warnings = [] if isinstance(result.calibrated, str) else result.calibrated.warnings
    return [*(text for applies, text in cautions if applies), *result.scoring_notes, *warnings]
