"""The document of a derivation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from symfrp.catalogue import STATUS_NOTE
from symfrp.equation import Equation, Step
from symfrp.equation.margin_side import SIDES
from symfrp.equation.wording import current_rules
from symfrp.errors import counted, listed, setting
from symfrp.fitting.frames import FITTED_FACTOR
from symfrp.report import anfis_figures, fit_figures
from symfrp.report.document import Block, Document, Pictures, Section, Table, Text, paragraphs
from symfrp.report.equation_sections import equation_section, proofs_in_short
from symfrp.workflows.comparison import sections as shared
from symfrp.workflows.comparison.verdict import verdict_on
from symfrp.workflows.defence.sections import constants_blocks, edit_blocks, recurrence_blocks, weak_point_blocks
from symfrp.workflows.derive.front import UNSEEN
from symfrp.workflows.derive.record import notes_on_the_score
from symfrp.workflows.derive.result import OURS, POWER_LAW, Derivation
from symfrp.workflows.scoring.scores import MAY_BE_OPTIMISTIC, metric_name, unseen
from symfrp.workflows.sections.diagnostics import diagnostic_figures, diagnostic_sections, formulas_left_out
from symfrp.workflows.sections.margin_table import weak_part_statements
from symfrp.workflows.sections.tests import tests_section

_MAIN_METRICS = ("tests", "log error", "R", "R2", "RMSE", "MAE", "MAPE (%)", "mean ratio", "CoV")
_COLUMNS = ("Bias", "Verdict", "Largest specimens", "Status")
_LEAST_SHOWN = 0.0005
"""The smallest difference that is reported. Errors that differ by less look the same to three decimals."""


def derivation_document(result: Derivation) -> Document:
    """Build the document of a derivation. The equation, its score and its proofs come first."""
    tests = result.tests
    sections = [
        _equation(result),
        *_fuzzy_sets(result),
        *_refitted_constants(result),
        *([] if result.edit is None else [Section("Beside its parent", edit_blocks(result.edit))]),
        _score(result),
        *_against_clauses(result),
        *_narrower_rankings(result),
        *random_split_sections(result),
        *formulas_left_out(result.clauses),
        proofs_in_short(result.proofs, result.trends),
        tests_section(tests, result.folds),
        *_front(result),
        *_defence(result),
        Section("Convergence", [Pictures({"convergence": "The loss on the training tests, as the fit went on."})]),
        *diagnostic_sections(result.diagnostics, tests, result.spec),
    ]
    figures = diagnostic_figures(result.diagnostics, tests, result.front) | _training_figures(result)
    return Document(f"Equation for {tests.target.name}", sections, figures, _regression_tables(result.model))


def _equation(result: Derivation) -> Section:
    long_rules = [] if current_rules(result.equation).words else result.rules
    blend = ["The result is a weighted mean of these rules, whose numbers are shortened here."] if long_rules else []
    return equation_section(result.equation, [*blend, *long_rules], notes_on_the_score(result.equation))


def _fuzzy_sets(result: Derivation) -> list[Section]:
    if len(result.rules) < 2:
        return []
    caption = anfis_figures.SETS_CAPTION if current_rules(result.equation).sets else "Each input's fuzzy sets."
    return [Section("The fuzzy sets", [Pictures({"memberships": caption})], is_detail=True)]


def _refitted_constants(result: Derivation) -> list[Section]:
    if not len(getattr(result.model, "constants_", ())):
        return []
    return [Section("The refitted constants, with 95% intervals", [Table(result.model.constants_, ".4g")])]


def _score(result: Derivation) -> Section:
    standings, models = result.standings, result.ranking["model"]
    ranking = standings.rankings[0]
    details = ["Lower is better. A tie with the best model is a gap whose 95% interval includes zero."]
    if POWER_LAW in result.scores:
        details.append("The bias is the geometric mean of test / prediction; under 1, the model is too high.")
    details += [*shared.largest_notes(standings, ranking.largest), *shared.scope_notes(standings)]
    blocks = [
        shared.ranking_table(standings, ranking, _COLUMNS, main_rows=list(models.isin({OURS, POWER_LAW, models[0]}))),
        *paragraphs(details, is_detail=True),
        *paragraphs(result.clauses.near_misses(), "warning"),
        *_cautions(result),
        _margins(result),
    ]
    heading = f"Score on {unseen(result.tests)} ({ranking.on}), with the whole procedure repeated in each fold"
    return Section(heading, blocks)


def _against_clauses(result: Derivation) -> list[Section]:
    standings = result.standings
    if not standings.contests:
        return []
    table = shared.contests_table(standings, "Derived", is_detail=result.spec.codes is None)
    notes = [shared.contest_method(standings), *([STATUS_NOTE] if result.clauses.have_sources else [])]
    blocks = [Text(verdict_on(standings, standings.contests)), table, *paragraphs(notes, is_detail=True)]
    return [Section("Against the code clauses", blocks)]


def _narrower_rankings(result: Derivation) -> list[Section]:
    standings, sections = result.standings, []
    for ranking in standings.rankings[1:]:
        notes = paragraphs(shared.largest_notes(standings, ranking.largest))
        blocks = [shared.ranking_table(standings, ranking, _COLUMNS), *notes]
        sections.append(Section(f"On {shared.tests_scored(standings, ranking)}", blocks, is_detail=True))
    return sections


def _cautions(result: Derivation) -> list[Block]:
    scores, blocks = result.scores, list[Block]()
    if result.clauses.lacking and not result.clauses.bound and not result.clauses.near_misses():
        blocks.append(Text("No code formula fits these columns; the report says what each lacks."))
    if POWER_LAW not in scores:
        blocks.append(Text("There is no power law to compare with, because not every test is positive."))
    elif (scores[OURS].log_error or 0) > (scores[POWER_LAW].log_error or 0) + _LEAST_SHOWN:
        blocks.append(Text("The derived equation did no better than a plain power law here.", "warning"))
    for name, each in scores.items():
        if each.invalid:
            invalid = f"{name}: {counted(each.invalid, 'invalid prediction')}."
            blocks.append(Text(invalid, "warning", is_detail=name != OURS))
        if each.pooled:
            pooled = (
                f"{name.capitalize()}: pooled factor for {counted(each.pooled, 'test')} of a level new to the fold."
            )
            blocks.append(Text(pooled, is_detail=name != OURS))
    if result.spec.size is not None and result.equation.size != result.spec.size and result.front is not None:
        sizes = listed(result.front["size"], len(result.front))
        blocks.append(Text(f"The front has no member of size {result.spec.size}. Its sizes are {sizes}.", "warning"))
    if not result.tests.group:
        blocks.append(Text(MAY_BE_OPTIMISTIC, "warning"))
    return blocks


def _margins(result: Derivation) -> Text:
    if isinstance(result.calibration, str):
        return Text(f"No characteristic value is given. {result.calibration}")
    factors = result.calibration.factors
    low, high = factors.interval
    return Text(
        f"As multiples of the prediction: characteristic value {factors.characteristic:g}; "
        f"95% of tests from {low:g} to {high:g}. The safe side is the {SIDES[result.calibration.safe_side]}."
        + "".join(f" {each}" for each in weak_part_statements(result.calibration))
    )


def _front(result: Derivation) -> list[Section]:
    front = result.front
    if front is None:
        return []
    columns = {
        "": front["chosen"].map({True: "*", False: ""}),
        "Size": front["size"],
        "Fitted": front["error"],
        "Unseen": front[UNSEEN],
        "Equation": front["equation"].map(_searched_step),
    }
    heading = f"The front: size against {metric_name(result.tests)} (* chosen)"
    note = (
        f"Take a member with {setting('size')}, or from the folder front. Its score on {unseen(result.tests)} comes from "
        "each fold's equation of that size. If you choose by these scores, the best score is optimistic."
    )
    return [Section(heading, [Table(pd.DataFrame(columns)), Text(note, "aside")], is_detail=True, is_folded=True)]


def _defence(result: Derivation) -> list[Section]:
    is_refit = hasattr(result.model, "constants_")
    parts = {
        "Uncertainty of the constants": [] if is_refit else constants_blocks(result.defence),
        "What recurs": recurrence_blocks(result.defence),
        "Where it is weak": weak_point_blocks(result.defence),
    }
    return [Section(heading, blocks, is_detail=True) for heading, blocks in parts.items() if blocks]


def random_split_sections(result: Derivation) -> list[Section]:
    """Return the training and testing statistics that papers usually give, if they were requested."""
    if result.split is None or result.split_statistics is None:
        return []
    found = result.split_statistics.dropna(how="all")
    table = Table(found.reset_index(), ".4g", main_rows=list(found.index.isin(_MAIN_METRICS)))
    rows, studies = result.split.scored, result.tests.studies
    scored = f"The test part is {rows.sum()} of the {len(rows)} tests"
    if studies is not None:
        tested, trained = set(studies[rows]), set(studies[result.split.trainings[0]])
        scored += f", from {counted(len(tested), 'study', 'studies')}; the training part has {len(tested & trained)} of them too"
    caution = (
        f"These come from one more derivation, on the training part. {scored}. A random split puts one study on both sides, "
        f"so quote the score on {unseen(result.tests)}."
    )
    return [Section(f"On a random {result.spec.split} split, which is optimistic", [table, Text(caution, "warning")])]


def _searched_step(equation: Equation) -> str:
    has_form = len(equation.steps) > 1 and equation.steps[-2].description == FITTED_FACTOR
    lines = str(equation).splitlines()[-len(equation.steps) :]
    formulas = [line for line, step in zip(lines, equation.steps, strict=True) if isinstance(step, Step)]
    return formulas[-2] if has_form else "; ".join(formulas)


def _training_figures(result: Derivation) -> dict[str, Callable[[], Any]]:
    if logbooks := getattr(result.model, "logbooks_", None):
        return {"convergence": partial(fit_figures.plot_search, logbooks)}
    if not result.rules:
        return {}
    sets = partial(anfis_figures.plot_memberships, result.model)
    if current_rules(result.equation).words:
        sets = partial(anfis_figures.plot_sets, result.equation, result.tests.inputs, result.tests.target)
    return {"memberships": sets, "convergence": partial(anfis_figures.plot_convergence, result.model)}


def _regression_tables(model: Any) -> dict[str, pd.DataFrame]:
    if not hasattr(model, "anova_"):
        return {}
    return {
        "Coefficients": model.coefficients_.reset_index(names="term"),
        "ANOVA": model.anova_.reset_index(names="term"),
        "Statistics": pd.DataFrame([model.statistics_]),
    }
