"""The proposal's technical annex: all the evidence that supports the ballot."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from symfrp.assess.calibration import STATUS
from symfrp.columns import is_category
from symfrp.equation.wording import source_notes
from symfrp.errors import listed
from symfrp.report import table_figures
from symfrp.report.document import Block, Code, Document, Pictures, Section, Table, Text, paragraphs
from symfrp.version import __version__
from symfrp.workflows.amend.document import ranking_blocks
from symfrp.workflows.calibrate.basis_sections import basis_sections
from symfrp.workflows.propose.evidence import evidence_figures, evidence_sections
from symfrp.workflows.propose.result import Proposal
from symfrp.workflows.scoring.diagnostics import MOST_PANELS
from symfrp.workflows.sections.margin_table import count_statement, margin_table
from symfrp.workflows.sections.screening import (
    SCREEN_RULE,
    funnel_blocks,
    limit_blocks,
    screen_in_short,
    series_blocks,
    studies_blocks,
)
from symfrp.workflows.sections.tests import exclusions_by_reason
from symfrp.workflows.settings.study_file import as_toml

_PROBABILITY_PAPER = "Test / prediction on probability paper, where a lognormal ratio is a straight line."


def annex_document(result: Proposal) -> Document:
    """Build the annex: the database, the whole comparison, the margin, and how to repeat the run."""
    sections = [
        Section("The database", _database(result)),
        Section("Screening", _screening(result), level=2),
        *evidence_sections(result),
        *_amendments(result),
        *_margin_sections(result),
        Section("How to repeat it", _repeating(result)),
    ]
    tests, figures = result.tests, evidence_figures(result)
    numbers = pd.concat([tests.target, tests.inputs.select_dtypes("number")], axis=1)
    figures["histograms"] = partial(table_figures.plot_histograms, numbers.iloc[:, :MOST_PANELS])
    if not isinstance(result.calibrated, str):
        figures["calibration"] = result.calibrated.document.figures["calibration"]
    return Document(f"{result.title}: technical annex", sections, figures)


def _database(result: Proposal) -> list[Block]:
    tests, file = result.tests, result.spec.file
    origin = f" in {Path(file).name}" if isinstance(file, str) else ""
    studies = f' The column "{tests.group}" names the study.' if tests.group else ""
    categories = [
        f"{header}: {listed((f'{level} ({count})' for level, count in column.value_counts().items() if count), 30)}."
        for header, column in tests.inputs.items()
        if is_category(column)
    ]
    statistics = result.statistics.rename(columns=str.capitalize).reset_index(names="Column")
    exclusions = exclusions_by_reason(tests).rename(columns=str.capitalize)
    return [
        Text(f"The database{origin} gives {tests.tally()}.{studies}"),
        *paragraphs(tests.notes, "aside"),
        Table(statistics, ".4g", caption="The result and the numeric inputs."),
        *paragraphs(f"Tests by {each}" for each in categories),
        Pictures({"histograms": "How the tests are spread. The equation is least reliable where they are few."}),
        *funnel_blocks(tests),
        Table(exclusions, caption="What was left out, and why.") if len(exclusions) else Text("Nothing was left out."),
    ]


def _screening(result: Proposal) -> list[Block]:
    tests = result.tests
    is_applied = tests.screening is not None and tests.screening.is_applied
    opening = (
        "The tests were checked for unit mistakes, repeated tests and series, limits of mechanics, outlying studies "
        "and mixed behaviour."
    )
    rule = SCREEN_RULE if is_applied else "No test is left out because of a finding. That is for the engineer to judge."
    findings = [*screen_in_short(tests), *tests.remarks] or ["The checks found nothing."]
    caption = (
        "The studies. The mean ratio is the geometric mean of test / held-out prediction, for the tests that are used."
    )
    return [
        Text(f"{opening} {rule}"),
        *paragraphs(findings),
        *limit_blocks(tests),
        *_screen_effect(result, is_applied),
        *series_blocks(tests),
        *studies_blocks(tests, result.studies, (), caption),
    ]


def _screen_effect(result: Proposal, is_applied: bool) -> list[Block]:
    if result.screen_effect.empty:
        return []
    how = (
        "Without the screen, the tests that it set aside are put back if they are in the equation's range. "
        "The equation is not derived again. No row is predicted by a fit that used it, but a repeated series has been "
        "seen under its other listing."
        if is_applied
        else "With the screen, the same held-out predictions are scored on fewer tests. "
        "An equation that is derived from those alone may do better."
    )
    table = Table(result.screen_effect.reset_index(), ".3f", caption="This equation, with and without the screen.")
    return [
        table,
        Text(
            f"{how} A limit removes only results on one side, so a part of the screen's gain is certain in advance.",
            "aside",
        ),
    ]


def _amendments(result: Proposal) -> list[Section]:
    found = result.amendment or (result.alternative and result.alternative.amendment)
    return [Section(f"Amendments of {found.clause.name}", ranking_blocks(found), level=2)] if found else []


def _margin_sections(result: Proposal) -> list[Section]:
    if isinstance(result.calibrated, str) or result.on_basis is None:
        return [Section("The safety margin", _margin(result))]
    first, *others = basis_sections(result.on_basis, result.calibrated.warnings)
    tail = Pictures({"calibration": _PROBABILITY_PAPER})
    return [replace(first, blocks=[*first.blocks, tail]), *(replace(each, level=2) for each in others)]


def _margin(result: Proposal) -> list[Block]:
    if isinstance(result.calibrated, str):
        return [Text(f"None can be given. {result.calibrated}")]
    calibrated, found = result.calibrated, result.calibrated.calibration
    beyond = "below" if found.safe_side == "lower" else "above"
    opening = (
        f"The characteristic value leaves 5% of a new study's tests {beyond} it, and the design value is for a reliability "
        f"index of {found.beta:g}, after EN 1990 Annex D. {count_statement(found)} "
        "Plain Annex D, shown beside it, takes every test as independent and as unseen."
    )
    loads = ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in vars(calibrated.loads).items())
    phi = calibrated.resistance_factor
    instead = (
        f"In a code with resistance factors, multiply the prediction by {phi} instead. That is for the loads: {loads}."
    )
    notes = [note for note in calibrated.notes if STATUS not in note]
    return [
        Text(opening),
        Table(margin_table(found), caption="The calibration."),
        *paragraphs([] if phi is None else [instead]),
        Table(calibrated.tails.rename(columns=str.capitalize), ".1f", caption=f"Tests {beyond} each value."),
        Pictures({"calibration": _PROBABILITY_PAPER}),
        *paragraphs(calibrated.warnings, "warning"),
        Text(" ".join([*notes, STATUS]), "aside"),
    ]


def _repeating(result: Proposal) -> list[Block]:
    study, fit = as_toml(result.spec, Path(result.spec.out or ".")), result.equation.origin.fit
    written = f"This proposal was written by symfrp {__version__}, with the seed {result.seed}."
    record = [*source_notes(result.equation), *([f"SHA-256 of the fitted tests: {fit.data_sha256}"] if fit else [])]
    if study is None:
        how: list[Block] = [
            Text(f"{written} It was made in Python from objects that no study file can hold, so keep that script.")
        ]
    else:
        command = f"symfrp run {result.spec.study_file} --out again"
        how = [
            Text(f"{written} In its folder, the first line repeats it from the settings below."),
            Code(f"{command}\n\n{study.strip()}"),
        ]
    return [*how, *paragraphs(record, "aside")]
