"""The part of a report that `derive` and `compare` share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from symfrp.assess.calibration import STATUS
from symfrp.columns import is_category
from symfrp.data import TestData
from symfrp.equation.margin_side import side_statement
from symfrp.equation.wording import readable_record
from symfrp.errors import counted
from symfrp.export.calculator_sheet import example_inputs
from symfrp.report import fit_figures, tree_figures
from symfrp.report.document import Block, Calculator, Code, Pictures, Section, Table, Text, figure_files
from symfrp.workflows.inputs.clauses import Clauses
from symfrp.workflows.scoring.diagnostics import MOST_PANELS, Diagnostics
from symfrp.workflows.scoring.scores import metric_name
from symfrp.workflows.sections.margin_table import margin_table, weak_part_statements
from symfrp.workflows.settings.shared import JobSpec
from symfrp.workflows.settings.study_file import as_toml

REPORT = "report.html"
_FIGURES = ("parity", "ratio-histogram", "front", "trees", "ratios", "studies", "trends", "importance", "calibration")
REPORT_FILES = (REPORT, *figure_files(_FIGURES))
DASHED_LINES = "The dashed lines are 20% either way."
_TREES = (
    "Each step as an expression tree, with operands from left to right. "
    "Inputs are yellow, steps green, and constants white."
)


def diagnostic_figures(found: Diagnostics, tests: TestData, front: pd.DataFrame | None) -> dict[str, Callable[[], Any]]:
    """Return the function that draws each figure for which there are data."""
    metric = metric_name(tests)
    figures = {"parity": partial(fit_figures.plot_parity, tests.target, found.held_out)}
    if front is not None:
        figures["front"] = partial(fit_figures.plot_front, front, metric)
    if found.equation is not None and tree_figures.has_readable_trees(found.equation):
        figures["trees"] = partial(tree_figures.plot_trees, found.equation)
    if found.ratios.count() > 1:
        figures["ratio-histogram"] = partial(fit_figures.plot_ratio_histogram, found.ratios)
        figures["ratios"] = partial(fit_figures.plot_ratios, tests.inputs.iloc[:, :MOST_PANELS], found.ratios)
    if found.ratios.count() > 1 and tests.studies is not None:
        figures["studies"] = partial(fit_figures.plot_studies, tests.studies, found.ratios)
    if found.curves is not None:
        figures["trends"] = partial(fit_figures.plot_curves, found.curves, tests.target.name)
    if found.importance is not None:
        figures["importance"] = partial(fit_figures.plot_bars, found.importance.to_frame(f"Rise in {metric}"))
    if not isinstance(found.calibration, str):
        factors = found.calibration.factors
        marks = {"characteristic": factors.characteristic, "design": factors.design}
        figures["calibration"] = partial(fit_figures.plot_tail, found.ratios, marks)
    return dict(figures)


def diagnostic_sections(found: Diagnostics, tests: TestData, spec: JobSpec) -> list[Section]:
    """Return the detail sections: the calculator, the figures, the margin and the settings."""
    fit = {
        "parity": f"Held-out predictions ({found.model}). {DASHED_LINES}",
        "ratio-histogram": f"Held-out ratios{_unsafe_side(found)}.",
        "front": "The best equation of each size.",
    }
    errors = {
        "ratios": f"Held-out ratios against each input{_unsafe_side(found)}.{about_boxes(tests)}",
        "studies": "The same ratios, by study.",
    }
    curves = {
        "trends": "Each input across its range, with the others at their means. "
        "Formulas are as written, with safety factors at 1, and are drawn only inside their scope.",
        "importance": "The rise in error when one input is shuffled.",
    }
    return [
        *_calculator(found, tests),
        Section("Expression trees", _trees(found), is_detail=True),
        Section("Fit", [Pictures(fit)]),
        Section("Where the errors are", [Pictures(errors)]),
        Section("Trends", [Pictures(curves)]),
        _margin(found),
        *_repeating(found, spec),
    ]


def formulas_left_out(clauses: Clauses) -> list[Section]:
    """Return the section that says why each other entry of the catalogue is not compared."""
    table = clauses.left_out()
    heading = f"{counted(len(table), 'formula is', 'formulas are')} not compared"
    return [Section(heading, [Table(table)], is_detail=True, is_folded=True)] if len(table) else []


def about_boxes(tests: TestData) -> str:
    """Return the last sentence of the caption of the ratios, if the figure has a panel for a category."""
    if not any(is_category(column) for _, column in tests.inputs.iloc[:, :MOST_PANELS].items()):
        return ""
    return " A box holds the middle half of a level's tests, and its whiskers 90%; their count is in brackets."


def _trees(found: Diagnostics) -> list[Block]:
    if found.equation is None or tree_figures.has_readable_trees(found.equation):
        return [Pictures({"trees": _TREES})]
    return [Text("This equation is too large to be read as trees.", "aside")]


def _unsafe_side(found: Diagnostics) -> str:
    if isinstance(found.calibration, str):
        return ""
    return f"; {'under' if found.calibration.safe_side == 'lower' else 'over'} 1 is unsafe"


def _calculator(found: Diagnostics, tests: TestData) -> list[Section]:
    if found.equation is None:
        return []
    example = example_inputs(found.equation, tests.inputs).iloc[0].to_dict() if found.equation.inputs else {}
    return [Section("Calculator", [Calculator(found.equation, example)])]


def _margin(found: Diagnostics) -> Section:
    calibration = found.calibration
    if isinstance(calibration, str) or found.tails is None:
        return Section("Safety margin", [Text(str(calibration))], is_detail=True)
    beyond = "below" if calibration.safe_side == "lower" else "above"
    counts = [
        f"{count} tests lie {beyond} the {value} value, where {expected:.1f} are expected."
        for value, count, expected in found.tails.itertuples(index=False)
    ]
    method = (
        f"After EN 1990 Annex D, for a reliability index of {calibration.beta}, with the scatter of the held-out ratios; "
        f"scatter of the inputs is omitted. Plain Annex D takes every test as independent and as unseen. {STATUS}"
    )
    picture = Pictures({"calibration": "Held-out ratios on probability paper."})
    blocks = [
        Table(margin_table(calibration)),
        Text(
            " ".join(
                [
                    side_statement(calibration.safe_side, calibration.side_source),
                    *weak_part_statements(calibration),
                    *counts,
                ]
            )
        ),
        Text(method),
        picture,
    ]
    return Section("Safety margin", blocks, is_detail=True)


def _repeating(found: Diagnostics, spec: JobSpec) -> list[Section]:
    study = as_toml(spec, Path(spec.out or "."))
    parts = [] if study is None else [f"symfrp run {spec.study_file} --out again", study]
    parts += [] if found.equation is None else [tomli_w.dumps(readable_record(found.equation))]
    return [Section("To repeat this run", [Code("\n\n".join(parts).strip())], is_detail=True)] if parts else []
