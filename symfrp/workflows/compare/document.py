"""The document of a comparison."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from symfrp.catalogue import STATUS_NOTE
from symfrp.errors import counted
from symfrp.report import comparison_figures
from symfrp.report.document import Block, Document, Pictures, Section, Table, Text, paragraphs
from symfrp.report.equation_sections import equation_section, proofs_in_short
from symfrp.workflows.compare import modelling_figures
from symfrp.workflows.compare.identical import identical_notes, shown_name
from symfrp.workflows.compare.modelling import methods_sections, results_sections
from symfrp.workflows.compare.modelling_figures import best_labels, modelling_drawings, split_words
from symfrp.workflows.compare.result import YOURS, Comparison
from symfrp.workflows.compare.subject_sections import subject_notes, subject_sections, verdict
from symfrp.workflows.compare.tables import clause_list
from symfrp.workflows.comparison import sections as shared
from symfrp.workflows.comparison.rankings import Ranking, count_studies
from symfrp.workflows.comparison.trials import RANDOM
from symfrp.workflows.scoring.scores import MAY_BE_OPTIMISTIC, metric_name
from symfrp.workflows.sections.diagnostics import (
    DASHED_LINES,
    diagnostic_figures,
    diagnostic_sections,
    formulas_left_out,
)
from symfrp.workflows.sections.tests import tests_section

FIGURES = ("taylor", "parities", "ratio-histograms", "taylor-in-scope", "parities-in-scope", *modelling_figures.FIGURES)
_COLUMNS = ("Gap to best", "Verdict", "Mean ratio", "CoV", "Status")
_MOST_DRAWN = 18
_CAPTIONS = {
    "taylor": "Taylor diagram. The nearer a model lies to the star, the less its scatter; its bias does not show. "
    "The dotted arcs give that scatter as a share of the tests' standard deviation.",
    "parities": f"Each test against its prediction. {DASHED_LINES}",
    "ratio-histograms": "The count of tests in each band of test / prediction. The bands differ in width, "
    "and an invalid prediction is in none.",
}


def comparison_document(result: Comparison) -> Document:
    """Build the document of a comparison. The ranking is first, then the given equation or else the best equation."""
    tests, found, drawings = result.tests, result.diagnostics, modelling_drawings(result)
    sections = [
        *ranking_sections(result),
        *subject_sections(result),
        _side_by_side(result),
        *_side_by_side_in_scope(result),
        *results_sections(result, drawings),
        *_largest(result),
        _formulas(result),
        *formulas_left_out(result.clauses),
        *_best_equation(result),
        *methods_sections(result),
        tests_section(tests, result.folds),
        *(diagnostic_sections(found, tests, result.spec) if found else []),
    ]
    figures = _figures(result) | {name: each.draw for name, each in drawings.items()}
    figures |= diagnostic_figures(found, tests, result.front) if found else {}
    return Document(f"Models of {tests.target.name}", sections, figures, _sheets(result))


def word_document(result: Comparison) -> Document:
    """Lay the comparison out as a paper's modelling section. Its figures are among those of the report."""
    first, *narrower = (_ranking(result, each, _caption(result, each)) for each in result.rankings)
    remarks = [*_of_the_models(result), *shared.scope_notes(result), *([verdict(result)] if result.given else [])]
    remarks += [STATUS_NOTE] if result.clauses.have_sources else []
    ranking = [*first, *paragraphs(remarks), *(block for blocks in narrower for block in blocks)]
    about = _about_figures(result, result.rankings[0]).text
    others = {name: f"{_CAPTIONS[name]} {about}" for name in ("taylor", "ratio-histograms")}
    sections = [
        *methods_sections(result),
        Section("Ranking", ranking),
        *results_sections(result, modelling_drawings(result)),
        Section("The models side by side", [Pictures(others)]),
    ]
    return replace(result.document, sections=sections)


def _caption(result: Comparison, ranking: Ranking) -> str:
    metric = metric_name(result.tests)
    ratios = " The ratio is test / prediction, and CoV is its coefficient of variation." * (metric != "RMSE")
    return (
        f"The {metric} of each model, best first, on {shared.tests_scored(result, ranking)}. The random split is "
        f"optimistic{', and scores other tests' * result.splits[RANDOM].is_hold_out}.{ratios}"
    )


def _of_the_models(result: Comparison) -> list[str]:
    return identical_notes(result, result.models, result.identical)


def ranking_sections(result: Comparison) -> list[Section]:
    """Return the first ranking with its notes, and one more for each narrower scope."""
    metric, (first, *narrower) = metric_name(result.tests), result.rankings
    heading = f"{metric[0].upper()}{metric[1:]} of {result.tests.target.name}, best first"
    blocks = [*_ranking(result, first), *paragraphs(notes(result)), *paragraphs(_not_run(result), "warning")]
    apart = [Section(f"On {shared.tests_scored(result, each)}", _ranking(result, each)) for each in narrower]
    return [Section(heading, blocks), *apart]


def notes(result: Comparison) -> list[str]:
    """List what a reader of the ranking must know."""
    resampled = "studies" if result.tests.group else "tests"
    lines = [
        *_what_was_scored(result),
        f"The gap to the best model is a 95% interval from resampling {resampled}; a tie includes zero.",
    ]
    if result.tests.group:
        lines.append("A random split is optimistic: it puts one study on both sides, which favours flexible models.")
    else:
        lines += [MAY_BE_OPTIMISTIC] * (result.headline != RANDOM)
        lines.append("A random split is optimistic: it can put replicates on both sides.")
    lines += _of_the_models(result)
    if result.clauses.bound:
        lines.append("A formula's bias is taken from the training tests in its scope.")
    if result.clauses.have_sources:
        lines.append(f"Formulas have every safety factor at 1. {STATUS_NOTE}")
    if result.clauses.procedures:
        lines.append("An equation that was fitted to these tests is derived again in each fold, as the models are.")
    return [*lines, *subject_notes(result), *shared.scope_notes(result)]


def _what_was_scored(result: Comparison) -> list[str]:
    first = result.rankings[0]
    if (first.scope & result.scored).all():
        return [f"On {result.tests.tally()}."]
    lines = [f"On {shared.tests_scored(result, first)}. The table has {result.tests.tally()}."]
    if result.splits[result.headline].is_hold_out:
        rows = result.splits[RANDOM].scored & first.scope
        studies = count_studies(result, rows)
        other = counted(int(rows.sum()), "test") + (f", from {counted(studies, 'study', 'studies')}" if studies else "")
        lines.append(f"The random split scores other tests: {other}. One hold-out is less reliable than folds.")
    return lines


def _not_run(result: Comparison) -> list[str]:
    return [f"Not run: {name}. {why}" for name, why in result.not_run.items()]


def _ranking(result: Comparison, ranking: Ranking, caption: str = "") -> list[Block]:
    invalid = [
        f"{model}: {counted(each.invalid, 'invalid prediction')}."
        for model, each in ranking.scores.items()
        if each.invalid
    ]
    table = shared.ranking_table(result, ranking, _COLUMNS, caption=caption)
    named = table.frame.assign(Model=[shown_name(label, result.identical) for label in table.frame["Model"]])
    return [replace(table, frame=named), *paragraphs(invalid, "warning")]


def _figures(result: Comparison) -> dict[str, Callable[[], Any]]:
    """Prepare the figures of the first ranking and of the next widest scope."""
    figures: dict[str, Callable[[], Any]] = {}
    for ranking, ending in zip(result.rankings, ("", "-in-scope"), strict=False):
        rows, held_out = ranking.scope & result.scored, result.held_out(result.headline)
        predicted = {shown_name(label, result.identical): held_out[label][rows] for label in _drawn(result, ranking)}
        figures[f"taylor{ending}"] = partial(comparison_figures.plot_taylor, result.tests.target[rows], predicted)
        figures[f"parities{ending}"] = partial(comparison_figures.plot_parities, result.tests.target[rows], predicted)
    if len(result.histograms):
        labels = _drawn(result, result.rankings[0])
        counts = result.histograms.set_index("model").drop(columns="status").loc[labels]
        counts = counts.rename(index=lambda label: shown_name(label, result.identical))
        figures["ratio-histograms"] = partial(comparison_figures.plot_ratio_histograms, counts)
    return figures


def _drawn(result: Comparison, ranking: Ranking) -> list[str]:
    """List the best rivals of a ranking, and the given equation wherever it is ranked."""
    return best_labels(result, shared.distinct_labels(result, ranking), _MOST_DRAWN)


def _about_figures(result: Comparison, ranking: Ranking) -> Text:
    count = len(shared.distinct_labels(result, ranking))
    about = [f"Held-out predictions ({split_words(result.headline)}) for {ranking.on}, best first."]
    about += ["Formulas are drawn as written."] if count < len(ranking.table) else []
    also = f", and {YOURS}" * (len(_drawn(result, ranking)) > _MOST_DRAWN)
    about += [f"These are the best {_MOST_DRAWN} of {count}{also}."] if count > _MOST_DRAWN else []
    return Text(" ".join(about), is_detail=True)


def _side_by_side(result: Comparison) -> Section:
    return Section("The models side by side", [_about_figures(result, result.rankings[0]), Pictures(_CAPTIONS)])


def _side_by_side_in_scope(result: Comparison) -> list[Section]:
    captions = {"taylor-in-scope": "Taylor diagram.", "parities-in-scope": "Each test against its prediction."}
    return [
        Section("The same inside the formulas' scope", [_about_figures(result, each), Pictures(captions)])
        for each in result.rankings[1:2]
    ]


def _largest(result: Comparison) -> list[Section]:
    blocks: list[Block] = []
    for ranking in result.rankings:
        if ranking.largest is not None:
            models = ranking.table["model"]
            names = [shown_name(label, result.identical) for label in models]
            table = pd.DataFrame({"Model": names, "Log error": ranking.largest.column(models)}).dropna()
            blocks.append(Text(" ".join([f"Among {ranking.on}.", *shared.largest_notes(result, ranking.largest)])))
            blocks.append(Table(table.sort_values("Log error", kind="stable", ignore_index=True)))
    return [Section("On the largest specimens", blocks, is_detail=True)] if blocks else []


def _formulas(result: Comparison) -> Section:
    bound, lacking = result.clauses.bound, result.clauses.lacking
    inputs = (f"{name}: {'; '.join(each.sources)}.{shared.clause_scope(result, name)}" for name, each in bound.items())
    blocks = paragraphs(inputs, is_detail=True)
    if lacking:
        blocks.append(Text(f"{len(lacking)} do not; comparison.xlsx lists what each lacks."))
    blocks += paragraphs(result.clauses.near_misses(), "warning")
    return Section(f"{counted(len(bound), 'formula fits', 'formulas fit')} this table", blocks)


def _best_equation(result: Comparison) -> list[Section]:
    found = result.diagnostics
    if result.given is not None or found is None or found.equation is None or found.proofs is None:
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
        "Training and testing": result.training_and_testing,
        "Model settings": result.model_settings,
        "In scope": result.scope_metrics,
        "By part": result.part_metrics,
        "By part, in scope": result.scope_part_metrics,
        "Ratio histogram": result.histograms,
        "Formulas": clause_list(result),
        "Predictions": result.predictions,
        "Notes": pd.DataFrame({"note": [*notes(result), *_not_run(result)]}),
    }
