"""The document of a calibration."""

from functools import partial
from typing import Any

from symfrp.export.calculator_sheet import example_inputs
from symfrp.report import fit_figures
from symfrp.report.document import Block, Calculator, Document, Pictures, Section, Table, Text, paragraphs
from symfrp.report.equation_sections import equation_section
from symfrp.workflows.calibrate.basis_sections import basis_sections, indices_figure
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.derive.record import notes_on_the_score
from symfrp.workflows.inputs.equation_on_table import inputs_note
from symfrp.workflows.scoring.diagnostics import MOST_PANELS
from symfrp.workflows.sections.diagnostics import DASHED_LINES, about_boxes
from symfrp.workflows.sections.margin_table import count_statement, margin_table

FIGURES = ("calibration", "ratio-histogram", "parity", "ratios", "indices")
_DRIFTS = "The change is a factor, from one end of the range to the other. A small p suggests a real trend."
_AS_WRITTEN = (
    "These are the predictions of the equation as it was given, with its safety factors at 1. "
    "If it was fitted to these tests, they may scatter less than the held-out ones, which the margin allows for."
)


def calibration_document(result: Calibrated) -> Document:
    """Build the document of a calibration: the design equation, its factors, and how the tests compare with them."""
    tests, found = result.tests, result.calibration
    reading = [*paragraphs(tests.notes), Text(inputs_note(result.sources))]
    worth = f"Calibration on {found.tests} tests, worth {found.effective_sample_size:.0f} independent ones"
    margin = [
        Table(margin_table(found)),
        Text(count_statement(found), "aside"),
        *_resistance_factor(result),
        *paragraphs(result.warnings, "warning"),
    ]
    annex_d = [Section(worth, margin), Section("Tests on the unsafe side of each value", [Table(result.tails, ".1f")])]
    sections = [
        Section("", [*reading, *paragraphs(tests.account(), "warning")]),
        equation_section(result.design, said_elsewhere=[*result.warnings, *notes_on_the_score(result.design)]),
        *(annex_d if result.on_basis is None else basis_sections(result.on_basis, result.warnings)),
        Section(
            "Change of test / prediction across each input's range",
            [Table(result.drifts), *paragraphs([_DRIFTS] if len(result.drifts) else [], "aside")],
            is_detail=True,
        ),
        Section("Calculator", [Calculator(result.design, _example(result))]),
        Section("The tests against the equation", [Text(_AS_WRITTEN, is_detail=True), Pictures(_captions(result))]),
    ]
    marks = {"characteristic": found.factors.characteristic, "design": found.factors.design}
    if result.on_basis is not None:
        marks = {"design": result.on_basis.multiplier}
    figures = {
        "calibration": partial(fit_figures.plot_tail, result.ratios, marks),
        "ratio-histogram": partial(fit_figures.plot_ratio_histogram, result.ratios, marks),
        "ratios": partial(fit_figures.plot_ratios, tests.inputs.iloc[:, :MOST_PANELS], result.ratios),
        "parity": partial(fit_figures.plot_parity, tests.target, result.predicted.to_numpy()),
    }
    figures |= {} if result.on_basis is None else {"indices": indices_figure(result.on_basis)}
    return Document(f"Safety margin of {tests.target.name}", sections, figures)


def _example(result: Calibrated) -> dict[str, Any]:
    return example_inputs(result.design, result.tests.inputs).iloc[0].to_dict() if result.design.inputs else {}


def _captions(result: Calibrated) -> dict[str, str]:
    unsafe = "left" if result.calibration.safe_side == "lower" else "right"
    return {
        "calibration": "Test / prediction on probability paper, where a lognormal ratio is a straight line.",
        "ratio-histogram": f"The same ratios. A test to the {unsafe} of a dashed line is on that value's unsafe side.",
        "parity": f"Each test against its prediction. {DASHED_LINES}",
        "ratios": f"The same ratios against each input.{about_boxes(result.tests)}",
    }


def _resistance_factor(result: Calibrated) -> list[Block]:
    if result.resistance_factor is None:
        return []
    loads = ", ".join(f"{name}={value:g}" for name, value in vars(result.loads).items())
    return [Text(f"Or a resistance factor on the prediction: {result.resistance_factor:g}\n  for the loads {loads}")]
