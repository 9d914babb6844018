"""The document of an amendment."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from symfrp.equation.wording import title
from symfrp.errors import counted, joined_by_and
from symfrp.report import clause_figures
from symfrp.report.document import Block, Changes, Document, Pictures, Section, Table, Text, paragraphs
from symfrp.report.equation_sections import equation_section, proofs_in_short
from symfrp.workflows.amend.result import Amendment
from symfrp.workflows.derive.record import notes_on_the_score
from symfrp.workflows.inputs.equation_on_table import inputs_note
from symfrp.workflows.scoring.scores import MAY_BE_OPTIMISTIC, unseen
from symfrp.workflows.sections.tests import tests_section

FIGURES = ("drift",)
_DRIFT_CAPTION = (
    "Test / prediction against each input, before and after the amendment. Both are scaled to a mean of 1, and the "
    "lines are straight fits on these axes."
)
_HOW_SCORED = (
    "The whole search was repeated without each fold. The first row is scored by each fold's own best amendment, and any "
    'other row by the fold\'s own amendment of the same sort and place in the ranking. "Folds" counts those that changed '
    "the same parts of the clause. The ranking does not use these scores."
)
_DRIFTS = "A drift is the factor by which test / prediction changes from one end of an input's range to the other."
_LEVEL = (
    "Each amendment is rescaled to the mean of the tests, so the clause's own safety factors no longer suit it. "
    "Calibrate it before it is used in design."
)
_KEPT = "Each amendment keeps the clause's scope and continuity. Its trends were checked at members across the range."
_VERDICTS = {
    "better": "That gain is beyond chance.",
    "tie": "That gap could be chance.",
    "worse": "So on unseen studies the amendment is clearly worse. Do not adopt it.",
    "unknown": "There are too few studies to say whether that gap is beyond chance.",
}


def amendment_document(result: Amendment) -> Document:
    """Build the document of an amendment: the answer, the change, the ranking, and the drift before and after."""
    tests, equation = result.tests, result.equation
    answer = [
        Text(answer_in_words(result), "kind"),
        Text(_scores(result)),
        *paragraphs([] if tests.group else [MAY_BE_OPTIMISTIC], "warning"),
        Changes(result.clause.unfactored(), equation),
        Text(inputs_note(result.sources), "aside"),
    ]
    drift = [
        Table(result.drifts.rename(columns=lambda head: head if head.startswith("p ") else head.capitalize())),
        Text(
            f"{_DRIFTS} After the amendment it is that of the held-out predictions. A small p suggests a real trend.",
            "aside",
        ),
        Pictures({"drift": _DRIFT_CAPTION}),
    ]
    reading = tests_section(tests, result.folds)
    sections = [
        Section("The answer", answer),
        Section("The amendments, best first", ranking_blocks(result)),
        Section("Drift, before and after", drift, is_detail=True),
        replace(equation_section(equation, said_elsewhere=notes_on_the_score(equation)), heading=title(equation)),
        Section("", [Text(_KEPT)]),
        *([replace(proofs_in_short(result.proofs, result.trends), is_detail=True)] if result.proofs else []),
        Section(reading.heading, reading.blocks, is_detail=True, is_folded=True),
    ]
    return Document(f"Amending {result.clause.name}", sections, {"drift": _drift_figure(result)})


def answer_in_words(result: Amendment) -> str:
    """State the best amendment in one sentence."""
    if not result.changes:
        return "Leave the clause as it is. No change is supported by these tests."
    if not result.changes_the_form:
        return f"Keep the clause's form. To match the mean of the tests, {result.changes[0]}."
    return f"The smallest change that the tests support: {joined_by_and(result.changes)}."


def _drift_figure(result: Amendment) -> partial:
    """Return the function that draws the ratios before and after, against the inputs that drift most."""
    measured = result.tests.target.to_numpy()
    order = np.argsort(-np.abs(np.log(result.drifts["change before"].to_numpy(dtype=float))), kind="stable")
    inputs = result.tests.inputs[list(result.drifts["input"].iloc[order])]
    with np.errstate(all="ignore"):
        ratios = {"before": measured / result.as_written, "after": measured / result.held_out}
    return partial(clause_figures.plot_drifts, inputs, ratios)


def _scores(result: Amendment) -> str:
    tests = result.tests
    studies = "" if tests.studies is None else f" from {counted(len(set(tests.studies)), 'study', 'studies')}"
    opening = (
        f"On the {counted(len(tests.rows), 'test')}{studies} in its scope, the log error on {unseen(tests)} is "
        f"{result.written_error:.3f} for the clause as written, and {result.rescaled_error:.3f} with its bias removed."
    )
    verdict = f" {_VERDICTS[result.difference.verdict]}" * result.changes_the_form
    return f"{opening} With the amendment chosen again in each fold, it is {result.error:.3f}.{verdict}"


def ranking_blocks(result: Amendment) -> list[Block]:
    """Return the table of amendments, and how they were scored."""
    rows, n_folds = result.ranking, len(set(result.folds.numbers))
    removed = zip(rows["drift with"], rows["drift before"], rows["drift after"], strict=True)
    table = pd.DataFrame({
        "Rank": rows["rank"],
        "Amendment": rows["amendment"],
        "Error": rows["error"],
        "Folds": [f"{count} of {n_folds}" for count in rows["same in folds"]],
        "Drift that it removes": [f"{name}: {old:.2f} to {new:.2f}" if name else "" for name, old, new in removed],
    })  # fmt: skip
    return [Table(table), Text(_LEVEL, "warning"), Text(f"{_HOW_SCORED} {_DRIFTS}", "aside", is_detail=True)]
