"""report.html for a derivation or a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w
from matplotlib.figure import Figure

from symfrp.assess.calibration import STATUS, Calibration
from symfrp.assess.diagnosis import tail_counts
from symfrp.assess.explanation import parametric_curves, permutation_importance
from symfrp.data import TestData
from symfrp.equation import Equation, check, trends
from symfrp.equation.trends import HELD_FIXED, stated_trends
from symfrp.equation.wording import readable_record
from symfrp.export.calculator_sheet import example_inputs
from symfrp.files import write_atomically
from symfrp.report import fit_figures
from symfrp.report.page import Section, render_page
from symfrp.report.style import figure_files, save_figures
from symfrp.workflows.clauses import Clauses
from symfrp.workflows.margin_table import margin_table
from symfrp.workflows.scoring import metric_name, unseen

FILES = ("report.html", *figure_files(["parity", "front", "ratios", "studies", "trends", "importance", "calibration"]))
_MOST_PANELS = 15


@dataclass(frozen=True)
class Findings:
    tests: TestData
    scores: pd.DataFrame
    partial_scores: Mapping[str, pd.DataFrame]
    """For formulas that cannot use every test: all the scores again, by a phrase that says on which."""
    notes: Sequence[str]
    """On the scores."""
    model: str
    """The name in `scores` of the model that the page is about."""
    held_out: np.ndarray
    """Its held-out predictions; NaN for a test that has none."""
    equation: Equation | None
    front: pd.DataFrame | None
    calibration: Calibration | str
    """Or the reason that there is none."""
    clauses: Clauses
    command: str


def write_report(found: Findings, folder: Path) -> None:
    tests, equation = found.tests, found.equation
    figures = _fit_figures(found) | ({} if equation is None else _equation_figures(found, equation))
    answer = [
        Section(f"Score on {unseen(tests)}", found.notes, found.scores),
        *(Section(f"On {rows}", table=scores) for rows, scores in found.partial_scores.items()),
        *_left_out(found.clauses),
        Section("The tests", [f"{tests.tally()}.", *tests.account(), *tests.remarks]),
        *([_proofs(equation)] if equation else []),
    ]
    fit = {
        "parity": f"Held-out predictions ({found.model}).",
        "front": "The best equation of each size.",
    }
    curves = "Each input across its range, with the others at their means. Formulas are as written, with safety factors at 1."
    details = [
        Section("Fit", figures=fit),
        Section(
            "Where it errs",
            figures={"ratios": f"Held-out ratios{_unsafe_side(found)}.", "studies": "The same ratios, by study."},
        ),
        Section("Trends", figures={"trends": curves, "importance": "The rise in error when one input is shuffled."}),
        *_calibration(found, figures),
        _settings(found),
    ]
    details = [each for each in details if each.text or each.code or each.figures.keys() & figures.keys()]
    example = example_inputs(equation, tests.inputs).iloc[0].to_dict() if equation and equation.inputs else {}
    title = f"{'Equation for' if equation else 'Models of'} {tests.target.name}"
    write_atomically(
        folder / "report.html", render_page(title, answer, details, save_figures(figures, folder), equation, example)
    )


def _unsafe_side(found: Findings) -> str:
    if isinstance(found.calibration, str):
        return ""
    return f"; {'under' if found.calibration.safe_side == 'lower' else 'over'} 1 is unsafe"


def _ratios(found: Findings) -> pd.Series:
    target = found.tests.target
    return (target / pd.Series(found.held_out).where(found.held_out > 0)).where((target > 0).all() & (target > 0))


def _fit_figures(found: Findings) -> dict[str, Figure]:
    tests, ratios = found.tests, _ratios(found)
    figures = {"parity": fit_figures.plot_parity(tests.target, found.held_out)}
    if found.front is not None:
        figures["front"] = fit_figures.plot_front(found.front, metric_name(tests))
    if ratios.count() > 1:
        figures["ratios"] = fit_figures.plot_ratios(tests.inputs.iloc[:, :_MOST_PANELS], ratios)
        if tests.studies is not None:
            figures["studies"] = fit_figures.plot_studies(tests.studies, ratios)
    return figures


def _equation_figures(found: Findings, equation: Equation) -> dict[str, Figure]:
    inputs, target = found.tests.inputs, found.tests.target
    importance = permutation_importance(equation.predict, inputs, target)
    figures = {"importance": fit_figures.plot_bars(importance.to_frame(f"Rise in {metric_name(found.tests)}"))}
    own = parametric_curves(equation.predict, inputs)
    curves = [own.assign(curve=own["curve"].replace("", found.model))]
    for name, binding in found.clauses.bound.items():
        if all(each.header in inputs for each in binding.equation.inputs):
            curve = parametric_curves(binding.equation.predict, inputs)
            curves.append(curve[curve["curve"].isin(curve["curve"][:1])].assign(curve=name))
    if len(own):
        shown = pd.concat(curves)
        figures["trends"] = fit_figures.plot_curves(
            shown[shown["input"].isin(own["input"].unique()[:_MOST_PANELS])], target.name
        )
    return figures


def _proofs(equation: Equation) -> Section:
    report, found = check(equation), trends(equation, stated_trends(equation), max_boxes=200)
    claims = {"Finite": report.defined, "Positive": report.positive}
    claims |= {each.claim(header): each.verdict for header, each in found.items()}
    verdicts = {
        status: [claim for claim, each in claims.items() if each.status == status]
        for status in ("proved", "violated", "undecided")
    }
    return Section(
        "Over the whole valid range",
        [f"{status.capitalize()}: {'; '.join(own)}." for status, own in verdicts.items() if own] + [HELD_FIXED],
    )


def _calibration(found: Findings, figures: dict[str, Figure]) -> list[Section]:
    calibration, tests = found.calibration, found.tests
    if isinstance(calibration, str):
        return [Section("Safety margin", [calibration])]
    factors, held_out = calibration.factors, _ratios(found).dropna()
    figures["calibration"] = fit_figures.plot_tail(
        held_out, {"characteristic": factors.characteristic, "design": factors.design}
    )
    ratios = held_out if found.equation is None else tests.target / found.equation.predict(tests.inputs)
    counts = [
        f"{count} tests lie {'below' if calibration.safe_side == 'lower' else 'above'} the {value} value, "
        f"where {expected:.1f} are expected."
        for value, count, expected in tail_counts(ratios.to_numpy(), calibration).itertuples(index=False)
    ]
    method = (
        f"After EN 1990 Annex D, for a reliability index of {calibration.beta}, with the scatter of the held-out ratios; "
        f"scatter of the inputs is omitted. Plain Annex D takes every test as independent and as unseen. {STATUS}"
    )
    caption = {"calibration": "Held-out ratios on probability paper."}
    return [Section("Safety margin", [" ".join(counts), method], margin_table(calibration), caption)]


def _left_out(clauses: Clauses) -> list[Section]:
    table = clauses.left_out()
    return [Section(f"{len(table)} formulas are not compared", table=table, is_folded=True)] if len(table) else []


def _settings(found: Findings) -> Section:
    tests = found.tests
    left_out = [f'Left out "{header}": {reason}.' for header, reason in tests.left_out.items()]
    record: dict[str, Any] = {} if found.equation is None else readable_record(found.equation)
    return Section(
        "To repeat this run",
        [*tests.notes, *left_out],
        code=f"{found.command}\n\n{tomli_w.dumps(record)}".strip(),
    )
