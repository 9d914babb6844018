"""What a comparison says."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from symfrp.catalogue import STATUS_NOTE
from symfrp.errors import counted, listed
from symfrp.export.tables import cell_text
from symfrp.report import comparison_figures
from symfrp.report.document import Block, Document, Pictures, Section, Table, Text, paragraphs
from symfrp.report.equation_sections import equation_section, proofs_in_short
from symfrp.workflows.appraisal_sections import DASHED_LINES, appraisal_figures, appraisal_sections, formulas_left_out
from symfrp.workflows.clauses import BIAS_REMOVED
from symfrp.workflows.compare.result import Comparison
from symfrp.workflows.compare_tables import clause_list
from symfrp.workflows.scoring import MAY_FLATTER, metric_name
from symfrp.workflows.tests_section import tests_section
from symfrp.workflows.trials import RANDOM

FIGURES = ("taylor", "parities", "ratio-histograms")
_MOST_DRAWN = 18


def comparison_document(result: Comparison) -> Document:
    """The ranking comes first, and then the best of the equations."""
    tests, found = result.tests, result.appraisal
    sections = [
        *ranking_sections(result),
        _side_by_side(result),
        *_largest(result),
        *_scopes(result),
        _formulas(result),
        *formulas_left_out(result.clauses),
        *_best_equation(result),
        tests_section(tests, result.folds),
        *(appraisal_sections(found, tests, result.spec) if found else []),
    ]
    figures = _figures(result) | (appraisal_figures(found, tests, result.front) if found else {})
    return Document(f"Models of {tests.target.name}", sections, figures, _sheets(result))


def ranking_sections(result: Comparison) -> list[Section]:
    """The ranking with its notes, and one more for each formula that cannot use every test."""
    metric = metric_name(result.tests)
    heading = f"{metric[0].upper()}{metric[1:]} of {result.tests.target.name}, best first"
    blocks = [*_ranking(result, result.ranking), *paragraphs(notes(result)), *paragraphs(_not_run(result), "warning")]
    apart = [Section(f"On {rows}", _ranking(result, each)) for rows, each in result.partial_rankings.items()]
    return [Section(heading, blocks), *apart]


def notes(result: Comparison) -> list[str]:
    """What a reader of the ranking must know."""
    resampled = "studies" if result.tests.group else "tests"
    lines = [
        f"On {result.tests.tally()}.",
        f"The gap to the best model is a 95% interval from resampling {resampled}; a tie includes zero.",
    ]
    if not result.tests.group:
        lines.append(MAY_FLATTER)
    elif RANDOM in result.splits:
        lines.append("A random split puts one study on both sides, so it flatters flexible models.")
    if result.clauses.bound:
        lines.append("A formula's bias is estimated inside each training fold.")
    if result.clauses.have_sources:
        lines.append(f"Formulas have every safety factor at 1. {STATUS_NOTE}")
    if result.clauses.procedures:
        lines.append("An equation that was fitted to these tests is derived again in each fold, as the models are.")
    for part in result.clauses.distinct_parts():
        names = [name for name, own in result.clauses.parts.items() if own.reason == part.reason]
        lines.append(f"Ranked apart, on {part.reason}: {listed(names)}.")
    return lines


def _not_run(result: Comparison) -> list[str]:
    return [f"Not run: {name}. {why}" for name, why in result.not_run.items()]


def _ranking(result: Comparison, ranking: pd.DataFrame) -> list[Block]:
    metric = metric_name(result.tests)
    gaps = ranking["gap from"].map(cell_text) + " to " + ranking["gap to"].map(cell_text)
    columns = {
        "Model": ranking["model"],
        **{split.capitalize(): ranking[f"{metric}, {split}"] for split in result.splits},
        "Gap to best": gaps.where(ranking["verdict"] != "best", ""),
        "Verdict": ranking["verdict"],
        "Mean ratio": ranking["mean ratio"],
        "CoV": ranking["CoV"],
        "Status": ranking["status"],
    }
    invalid = [
        f"{model}: {counted(count, 'invalid prediction')}."
        for model, count in zip(ranking["model"], ranking["invalid"], strict=True)
        if count
    ]
    return [Table(pd.DataFrame(columns)), *paragraphs(invalid, "warning")]


def _distinct_models(result: Comparison) -> list[str]:
    """Best first. With its bias removed, a formula would only give the same picture again, shifted."""
    ranked = list(result.ranking["model"])
    repeats = {name + BIAS_REMOVED for name in ranked}
    return [name for name in ranked if name not in repeats]


def _figures(result: Comparison) -> dict[str, Callable[[], Any]]:
    """On the tests that the ranking is scored on."""
    names, rows = _distinct_models(result)[:_MOST_DRAWN], result.splits[result.headline].scored
    target, held_out = result.tests.target[rows], result.held_out(result.headline)
    predicted = {name: held_out[name][rows] for name in names}
    figures = {
        "taylor": partial(comparison_figures.plot_taylor, target, predicted),
        "parities": partial(comparison_figures.plot_parities, target, predicted),
    }
    if len(result.histograms):
        counts = result.histograms.set_index("model").drop(columns="status").loc[names]
        figures["ratio-histograms"] = partial(comparison_figures.plot_ratio_histograms, counts)
    return dict(figures)


def _side_by_side(result: Comparison) -> Section:
    count = len(_distinct_models(result))
    about = [f"Held-out predictions ({result.headline}), best first."]
    about += ["Formulas are drawn as written."] if count < len(result.ranking) else []
    about += [f"These are the best {_MOST_DRAWN} of {count}."] if count > _MOST_DRAWN else []
    captions = {
        "taylor": "Taylor diagram. The nearer a model lies to the star, the less its scatter; its bias does not show. "
        "The dotted arcs give that scatter as a share of the tests' standard deviation.",
        "parities": f"Each test against its prediction. {DASHED_LINES}",
        "ratio-histograms": "The count of tests in each band of test / prediction. The bands differ in width, "
        "and an invalid prediction is in none.",
    }
    return Section("The models side by side", [Text(" ".join(about), is_detail=True), Pictures(captions)])


def _largest(result: Comparison) -> list[Section]:
    if result.largest is None:
        return []
    models = result.ranking["model"]
    table = pd.DataFrame({"Model": models, "Log error": result.largest.column(models)}).dropna()
    blocks = [Table(table.sort_values("Log error", kind="stable", ignore_index=True)), Text(result.largest.note)]
    return [Section("On the largest specimens", blocks, is_detail=True)]


def _scopes(result: Comparison) -> list[Section]:
    """One column for each distinct scope that leaves some tests out."""
    scored = result.scope_metrics
    distinct = {rows.tobytes(): name for name, rows in reversed(result.in_scope.items()) if 0 < rows.sum() < len(rows)}
    scopes = [name for name in distinct.values() if len(scored) and name in set(scored["scope"])]
    if not scopes:
        return []
    errors = scored.pivot(index="model", columns="scope", values=metric_name(result.tests))
    counts = scored.groupby("scope")["tests"].first()
    heads = [f"{counts[name]:.0f} tests, as for {name}" for name in scopes]
    table = errors.reindex(result.ranking["model"])[scopes].set_axis(heads, axis=1).reset_index(names="Model")
    return [Section(f"Inside each formula's scope, {result.headline}", [Table(table)], is_detail=True)]


def _formulas(result: Comparison) -> Section:
    bound, lacking = result.clauses.bound, result.clauses.lacking
    blocks = paragraphs((f"{name}: {'; '.join(each.sources)}" for name, each in bound.items()), is_detail=True)
    if lacking:
        blocks.append(Text(f"{len(lacking)} do not; comparison.xlsx lists what each lacks."))
    blocks += paragraphs(result.clauses.near_misses(), "warning")
    return Section(f"{counted(len(bound), 'formula fits', 'formulas fit')} this table", blocks)


def _best_equation(result: Comparison) -> list[Section]:
    found = result.appraisal
    if found is None or found.equation is None or found.proofs is None:
        return []
    section = equation_section(found.equation)
    which = Text(f"The equation above is {found.model}, the best of the equations here, fitted to all the tests.")
    sections = [replace(section, blocks=[*section.blocks, which]), proofs_in_short(found.proofs, found.trends)]
    return [replace(each, is_detail=True) for each in sections]


def _sheets(result: Comparison) -> dict[str, pd.DataFrame]:
    apart = [each.assign(on=rows) for rows, each in result.partial_rankings.items()]
    return {
        "Ranking": result.ranking,
        "On fewer tests": pd.concat([pd.DataFrame(), *apart]),
        "Metrics": result.metrics,
        "In scope": result.scope_metrics,
        "By part": result.part_metrics,
        "Ratio histogram": result.histograms,
        "Formulas": clause_list(result),
        "Predictions": result.predictions,
        "Notes": pd.DataFrame({"note": [*notes(result), *_not_run(result)]}),
    }
