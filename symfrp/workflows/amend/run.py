"""Running an amendment: rank the changes on all the tests, and rank them again without each fold."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess import OutOfFold
from symfrp.assess.bootstrap import paired_difference
from symfrp.assess.diagnosis import drifts
from symfrp.assess.splits import Split
from symfrp.catalogue import Binding, mappable_symbols
from symfrp.data import TestData
from symfrp.equation import Equation, check
from symfrp.equation.parent import clause_amended_by, with_amended_clause, with_own_steps
from symfrp.equation.trends import trends
from symfrp.equation.wording import safe_side_of
from symfrp.errors import InputError, counted, setting
from symfrp.fitting.folds import Folds
from symfrp.fitting.scores import log_error, log_ratios
from symfrp.fitting.zeros import training_inputs
from symfrp.regression import AmendRegressor
from symfrp.regression.amending import Amended
from symfrp.runtime.context import RunContext
from symfrp.workers import share_out
from symfrp.workflows.amend.document import amendment_document
from symfrp.workflows.amend.files import file_names, write_amendment
from symfrp.workflows.amend.result import Amendment
from symfrp.workflows.amend.spec import AmendSpec
from symfrp.workflows.comparison.bias import remove_bias
from symfrp.workflows.derive.record import with_record
from symfrp.workflows.derive.result import OURS
from symfrp.workflows.inputs.clauses import check_matching, find_clauses
from symfrp.workflows.inputs.equation_on_table import with_columns
from symfrp.workflows.inputs.given_equations import TYPED, as_equation, is_typed, typed_equation
from symfrp.workflows.inputs.source import Source
from symfrp.workflows.job import Job
from symfrp.workflows.records.result_files import tests_table
from symfrp.workflows.records.tested_range import in_own_symbols, within_the_tests
from symfrp.workflows.scoring.scores import folds_for, score, unseen
from symfrp.workflows.sections.tests import tests_section

_FEWEST_TESTS, _FEWEST_BLOCKS = 10, 3
_BOXES = 60
"""The limit on boxes for each proof in the report. Without it, a long clause would take minutes."""


class _Fold(NamedTuple):
    """The results of one fold's own ranking, by the name of each amendment. The key None means the best amendment."""

    predicted: dict[str | None, np.ndarray]
    places: dict[str | None, frozenset[object]]


def run(spec: AmendSpec, context: RunContext) -> Amendment:
    """Amend the clause on the tests inside its scope."""
    return amend_on(spec, Source(spec), context, shows_tests=True)


def amend_on(spec: AmendSpec, source: Source, context: RunContext, shows_tests: bool = False) -> Amendment:
    """Amend the clause on the tests inside its scope, for a table that has already been read."""
    clause, binding, tests = _clause_and_tests(spec, source)
    folds = folds_for(tests, spec.folds, spec.seed)
    if shows_tests:
        context.listener.show(tests_section(tests, folds))
    return amendment_of(clause, binding, tests, folds, spec, context, source.credit)


def amendment_of(
    clause: Equation,
    binding: Binding,
    tests: TestData,
    folds: Folds,
    spec: AmendSpec,
    context: RunContext,
    credit: str = "",
) -> Amendment:
    """Amend a clause that is already bound to complete tests inside its scope."""
    # No factor is built on cells that were filled in.
    whole = [header for header, column in tests.unfilled.items() if column.notna().all()]
    tests = replace(tests, inputs=tests.inputs[whole], unfilled=tests.unfilled[whole], imputer=None)
    measured, split = tests.target.to_numpy(), Split(folds.numbers)
    as_written = binding.equation.predict(tests.inputs)
    model = AmendRegressor(binding.equation).fit(tests.inputs, tests.target, **tests.for_fit)
    rescaled = remove_bias(OutOfFold.of(as_written), measured, np.ones(len(measured), dtype=bool), split, folds.blocks)
    if rescaled is None:
        raise InputError(f"Some fold leaves only one study to fit to. Add studies, or raise {setting('folds')}.")
    by_fold = _ranked_in_folds(model, tests, split, context)

    names: list[str | None] = [None, *list(model.ranked_)[1:]]
    held_out = {name: _gathered([each.predicted[name] for each in by_fold], split) for name in names}
    recorded = [
        _recorded(model.taken(name).equation, held_out[name], tests, folds, spec.seed, credit) for name in names
    ]
    equations = [_as_the_clause(each, clause, tests) for each in recorded]
    before = drifts(tests.inputs, measured / as_written, tests.studies)
    changes = {name: _drift_table(before, tests, held_out[name]) for name in names}
    rows = [
        _row(
            model.taken(name), binding.equation, held_out[name], [f.places[name] for f in by_fold], changes[name], tests
        )
        for name in names
    ]
    columns = {"row": tests.rows, "fold": folds.numbers, "as written": as_written, "rescaled": rescaled.predicted}
    columns |= {f"amendment {rank}": held_out[name] for rank, name in enumerate(names, start=1)}
    misses = log_ratios(measured, held_out[None]), log_ratios(measured, rescaled.predicted)
    return Amendment(
        job=JOB,
        spec=spec,
        clause=clause,
        equations=equations,
        in_columns=recorded[0],
        ranking=pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="rank")).reset_index(),
        written_error=log_error(measured, as_written),
        rescaled_error=log_error(measured, rescaled.predicted),
        difference=paired_difference(*misses, folds.blocks, spec.seed),
        drifts=changes[None],
        tests=tests,
        folds=folds,
        sources=binding.sources,
        as_written=as_written,
        held_out=held_out[None],
        predictions=with_columns(tests_table(tests), **columns),
        proofs=check(recorded[0], _BOXES) if spec.report else None,
        trends=trends(recorded[0], max_boxes=_BOXES) if spec.report else {},
    )


def _clause_and_tests(spec: AmendSpec, source: Source) -> tuple[Equation, Binding, TestData]:
    """Return the clause, its binding to the table's columns, and the tests that it applies to."""
    offered, mapping = source.tests_to_fit(spec), source.mapping(spec.map)
    clause = typed_equation(spec.clause, offered) if is_typed(spec.clause) else as_equation(spec.clause)
    if clause.origin.limit:
        raise InputError("This is a limit of mechanics, for screening tests. Give a clause.")
    if (first := clause_amended_by(clause)) is not None:
        raise InputError(f"This is already an amendment. Amend its clause ({first.name}) on all the tests together.")
    check_matching(source.table, mapping, [clause])
    mapping = {symbol: column for symbol, column in mapping.items() if symbol in mappable_symbols(clause)}
    found = find_clauses(offered, [spec.clause], mapping, spec.new_tests)
    if not found.bound:
        raise InputError(
            "The equation was itself fitted to these tests, so no study would be unseen in an amendment's score. "
            f"Edit it, and score the edit with derive's {setting('refit')}."
        )
    ((label, binding),) = found.bound.items()
    if missing := [each.header for each in binding.equation.inputs if each.header not in offered.inputs]:
        offered = source.tests_to_fit(spec.model_copy(update={"inputs": [*offered.inputs.columns, *missing]}))
        found = find_clauses(offered, [spec.clause], mapping, spec.new_tests)
    tests = offered.keeping(found.rows_of(label), "outside the clause's scope")
    require_enough(tests)
    clause = replace(clause, name=clause.name or label)
    return clause, replace(binding, equation=replace(binding.equation, name=clause.name)), tests


def require_enough(tests: TestData) -> None:
    """Refuse tests that are too few to rank any change."""
    n_studies = len(tests.rows) if tests.studies is None else len(set(tests.studies))
    if len(tests.rows) < _FEWEST_TESTS or n_studies < _FEWEST_BLOCKS:
        studies = "" if tests.studies is None else f" from {counted(n_studies, 'study', 'studies')}"
        raise InputError(
            f"The clause's scope holds {counted(len(tests.rows), 'test')}{studies}. "
            f"An amendment needs at least {_FEWEST_TESTS} tests, from {_FEWEST_BLOCKS} studies."
        )


def _ranked_in_folds(model: AmendRegressor, tests: TestData, split: Split, context: RunContext) -> list[_Fold]:
    context.listener.begin(f"Scoring on {unseen(tests)}", len(split.trainings))
    fixed = model.form, [None, *model.ranked_], tests.inputs, tests.target, tests.for_fit
    found = {}
    tasks = [partial(_ranked_without, *fixed, training) for training in split.trainings]
    for number, fold in share_out(tasks, context.workers, is_thread_safe=False):
        found[number] = fold
        context.listener.advance()
    return [found[number] for number in sorted(found)]


def _ranked_without(
    clause: Any, names: list[str | None], inputs: pd.DataFrame, target: pd.Series, keywords: Any, training: np.ndarray
) -> _Fold:
    keywords = {name: values[training] for name, values in keywords.items()}
    model = AmendRegressor(clause, check_all=False).fit(training_inputs(inputs, training), target[training], **keywords)
    return _Fold(
        predicted={name: model.taken(name).equation.predict(inputs[~training], pool_unseen=True) for name in names},
        places={name: model.taken(name).places for name in names},
    )


def _gathered(by_fold: list[np.ndarray], split: Split) -> np.ndarray:
    predicted = np.empty(len(split.labels))
    for values, training in zip(by_fold, split.trainings, strict=True):
        predicted[~training] = values
    return predicted


def _recorded(
    equation: Equation, held_out: np.ndarray, tests: TestData, folds: Folds, seed: int, credit: str
) -> Equation:
    """Add the score and the record of the tests to the equation, as a derivation does."""
    own = OutOfFold.of(held_out)
    narrowed = within_the_tests(equation, tests.inputs)
    recorded = with_record(narrowed, tests, folds, own, {OURS: score(tests, own)}, seed)
    recorded = replace(recorded, safe_side=safe_side_of(recorded))
    return recorded.with_provenance(credit=credit) if credit else recorded


def _as_the_clause(recorded: Equation, clause: Equation, tests: TestData) -> Equation:
    own = in_own_symbols(recorded, clause.unfactored(), tests.inputs)
    is_a_clause = clause.origin.is_clause and clause.origin.status != TYPED
    named = replace(own, name=f"{clause.name}, amended")
    # A column is one of the clause's inputs, or is converted to one.
    converted = {
        step.uses[0]: step.symbol
        for step in recorded.steps
        if step.symbol in recorded.converting_symbols and len(step.uses) == 1
    }
    known = {each.symbol for each in own.variables}
    symbols = {
        each.header: each.symbol if each.symbol in known else converted.get(each.symbol) for each in recorded.inputs
    }
    named = named.with_provenance(amends_a_clause=is_a_clause, symbols={k: v for k, v in symbols.items() if v in known})
    return with_amended_clause(with_own_steps(named), clause)


def _drift_table(before: pd.DataFrame, tests: TestData, held_out: np.ndarray) -> pd.DataFrame:
    is_valid = held_out > 0
    studies = None if tests.studies is None else tests.studies[is_valid]
    after = drifts(tests.inputs[is_valid], tests.target.to_numpy()[is_valid] / held_out[is_valid], studies)
    both = before.merge(after, on="input", suffixes=(" before", " after"))
    return both[["input", "change before", "p before", "change after", "p after"]]


def _row(
    amended: Amended,
    clause: Equation,
    held_out: np.ndarray,
    in_folds: list[frozenset[object]],
    drift: pd.DataFrame,
    tests: TestData,
) -> dict[str, Any]:
    """Describe one amendment, with the input whose drift it reduces most."""
    drift = drift[drift["input"].isin(_inputs_changed(amended.equation, clause, tests))]
    removed = np.abs(np.log(drift["change before"])) - np.abs(np.log(drift["change after"]))
    most = drift.loc[removed.idxmax()] if amended.places and len(drift) else {}
    return {
        "amendment": "; ".join(amended.words) or "leave it as it is",
        "sort": amended.sort,
        "changes": len(amended.places),
        "error": log_error(tests.target, held_out),
        "same in folds": sum(each == amended.places for each in in_folds),
        "drift with": most.get("input", ""),
        "drift before": most.get("change before", np.nan),
        "drift after": most.get("change after", np.nan),
    }


def _inputs_changed(amended: Equation, clause: Equation, tests: TestData) -> list[str]:
    """List the inputs on which the ratio of the amendment to its clause depends."""

    def ratios(inputs: pd.DataFrame) -> np.ndarray:
        with np.errstate(all="ignore"):
            return amended.predict(inputs) / clause.predict(inputs)

    inputs, usual = tests.inputs, ratios(tests.inputs)
    # Each column in turn takes the values of other tests.
    swapped = {header: ratios(inputs.assign(**{header: column.array[::-1]})) for header, column in inputs.items()}
    return [header for header, each in swapped.items() if np.any(np.abs(each - usual) > 1e-9 * usual)]


JOB = Job(run, amendment_document, file_names, write_amendment)
