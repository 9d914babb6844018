"""The fit to all the tests: its share of the time, and what is kept if Ctrl-C ends it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from joblib import effective_n_jobs

from symfrp.assess.fold_fits import whole_or_nothing
from symfrp.data import TestData
from symfrp.data.selection import without_inputs
from symfrp.equation.file import as_toml
from symfrp.errors import quoted, setting
from symfrp.files import write_atomically
from symfrp.fitting.estimator import checkpointed, with_workers
from symfrp.fitting.missing_values import idle_inputs
from symfrp.gep import GEPRegressor
from symfrp.gep.search.watching import watched_by
from symfrp.report.document import Section, Text
from symfrp.report.equation_sections import equation_section
from symfrp.runtime import unused_path
from symfrp.runtime.context import RunContext
from symfrp.screening import screened
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.records.conditions import with_conditions


def ready_to_fit(model: Any, tests: TestData, n_folds: int, has_report: bool, context: RunContext) -> Any:
    """Return a copy of the model that uses the context's workers and saved work.

    Its `max_time` is reduced, to leave the folds their share of the time.
    """
    copy = with_workers(checkpointed(model, context.saved_work) if context.saved_work else model, context.workers)
    if _is_timed(copy):
        copy.check_settings()
        workers = effective_n_jobs(context.workers)
        # This search uses every worker. Each fold then does the same work on one worker, and so does a report's fit
        # for the largest specimens.
        shares = 1 + (math.ceil(n_folds / workers) + has_report) * min(workers, copy.n_runs)
        searches = 2 if tests.inputs_with_gaps else 1
        copy.set_params(max_time=float(copy.max_time) / shares / searches)
    return copy


def folds_depend_on(model: Any, tests: TestData) -> bool:
    """Return whether the folds must wait for the fit to all the tests.

    That fit may restore rows that have empty cells, and a timed search sets the limit of each fold's search.
    """
    return bool(tests.dropped) or _is_timed(model)


def _is_timed(model: Any) -> bool:
    return isinstance(model, GEPRegressor) and model.max_time is not None


def fit_to_all(model: Any, tests: TestData, context: RunContext) -> TestData:
    """Fit the model to all the tests, and return the tests of the last fit.

    These include more rows than `tests` if the equation does not need an input that has empty cells.
    """
    context.listener.begin("Deriving (a first run also compiles)" if isinstance(model, GEPRegressor) else "Deriving", 1)
    with whole_or_nothing(), watched_by(context.listener.on_front):
        model.fit(tests.inputs, tests.target, **tests.for_fit)
        context.listener.advance()
        idle = idle_inputs(model, tests.inputs_with_gaps)
        if not any(set(empty) <= set(idle) for empty in tests.dropped.values()):
            return tests
        wider = without_inputs(tests, idle, "it has empty cells, and the equation does not need it")
        wider = screened(wider, None if tests.screening is None else tests.screening.table)
        news = f"The equation does not need {quoted(idle)}, so it is derived again from {wider.tally()}."
        context.listener.show(Section("", [Text(news, "warning")]))
        model.fit(wider.inputs, wider.target, **wider.for_fit)
    return wider


def repeating_limits(fitted: Any) -> dict[str, int | None]:
    """Return the settings that repeat a timed search exactly. There are none for any other fit."""
    return {"max_evaluations": fitted.n_evaluations_, "max_time": None} if _is_timed(fitted) else {}


@contextmanager
def keeping_the_best_so_far(fitted: Any, tests: TestData, spec: DeriveSpec, context: RunContext) -> Iterator[None]:
    """Save the best equation so far if Ctrl-C interrupts the block."""
    try:
        yield
    except KeyboardInterrupt:
        _keep_best_so_far(fitted, tests, spec, context)
        raise


def _keep_best_so_far(fitted: Any, tests: TestData, spec: DeriveSpec, context: RunContext) -> None:
    """Save and show the equation of a search that was stopped, if it has one and the job has a folder."""
    if spec.out is None or not isinstance(fitted, GEPRegressor) or not hasattr(fitted, "equation_"):
        return
    notes = (*fitted.equation_.notes, "The run was stopped before this equation was scored on unseen studies.")
    equation = with_conditions(replace(fitted.equation_, notes=notes, safe_side=spec.safe_side), tests)
    file, text = Path(spec.out) / f"stopped-at-{fitted.n_evaluations_}.toml", as_toml(equation)
    if not file.is_file() or file.read_bytes() != text.encode():
        write_atomically(file := unused_path(file), text)
    limit = setting("max_evaluations", int(fitted.n_evaluations_))
    # Runs that converge end at different counts, so no single limit repeats them.
    how = "with the same settings" if fitted.stop_reason_ == "settled" else f"with {limit} as the only limit"
    advice = [
        Text(f"This is the best so far, saved as {file}. It has not been scored on unseen studies.", "warning"),
        Text(f"To score and export it, run again {how}."),
    ]
    section = equation_section(equation)
    context.listener.show(replace(section, blocks=[*section.blocks, *advice]))
