"""What a calibration says."""

from functools import partial

from symfrp.report import fit_figures
from symfrp.report.document import Block, Document, Pictures, Section, Table, Text, paragraphs
from symfrp.report.equation_sections import equation_section
from symfrp.workflows.appraisal import MOST_PANELS
from symfrp.workflows.calibrate.result import Calibrated
from symfrp.workflows.derive.record import notes_on_the_score
from symfrp.workflows.margin_table import margin_table
from symfrp.workflows.tables import inputs_note

_CAPTIONS = {"calibration": "Test / prediction on probability paper.", "ratios": "The same ratios against each input."}


def calibration_document(result: Calibrated) -> Document:
    """The design equation, its factors, and how the tests lie against them."""
    tests, found = result.tests, result.calibration
    reading = [*paragraphs(tests.notes), Text(inputs_note(result.sources))]
    worth = f"Calibration on {found.tests} tests, worth {found.effective_sample_size:.0f} independent ones"
    margin = [Table(margin_table(found)), *_resistance_factor(result), *paragraphs(result.warnings, "warning")]
    sections = [
        Section("", [*reading, *paragraphs(tests.account(), "warning")]),
        equation_section(result.design, said_elsewhere=[*result.warnings, *notes_on_the_score(result.design)]),
        Section(worth, margin),
        Section("Tests on the unsafe side of each value", [Table(result.tails, ".1f")]),
        Section("Change of test / prediction across each input's range", [Table(result.drifts)], is_detail=True),
        Section("Figures", [Pictures(_CAPTIONS)]),
    ]
    marks = {"characteristic": found.factors.characteristic, "design": found.factors.design}
    figures = {
        "calibration": partial(fit_figures.plot_tail, result.ratios, marks),
        "ratios": partial(fit_figures.plot_ratios, tests.inputs.iloc[:, :MOST_PANELS], result.ratios),
        "parity": partial(fit_figures.plot_parity, tests.target, result.predicted.to_numpy()),
    }
    return Document(f"Safety margin of {tests.target.name}", sections, figures)


def _resistance_factor(result: Calibrated) -> list[Block]:
    if result.resistance_factor is None:
        return []
    loads = ", ".join(f"{name}={value:g}" for name, value in vars(result.loads).items())
    return [Text(f"Or a resistance factor on the prediction: {result.resistance_factor:g}\n  for the loads {loads}")]
