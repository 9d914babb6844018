"""Fitting copies of models to training rows, as independent tasks, skipping any that an earlier run finished."""

import threading
import warnings
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np
from joblib import effective_n_jobs, parallel_config
from sklearn.base import clone

from symfrp.assess.fold_store import Fit, FoldJob, FoldStore
from symfrp.assess.tuning import tuning_of
from symfrp.errors import InputError, SearchStoppedWarning
from symfrp.fitting.estimator import EquationRegressor, accepted_keywords, checkpointed, with_workers
from symfrp.fitting.missing_values import fit_around_gaps, typically_filled
from symfrp.fitting.zeros import training_inputs
from symfrp.threads import one_thread
from symfrp.workers import MOST_ROWS_TO_SHARE, is_local, nothing, share_out, start_workers


def fit_and_predict(job: FoldJob) -> Fit:
    """Fit a copy of the model to the training rows.

    Return its predictions for every row, and its equation if it has one.
    """
    fitted, train = clone(job.model), job.train
    inputs = job.imputer.fill(job.inputs, train) if job.imputer else job.inputs
    training = training_inputs(inputs, train)
    keywords = accepted_keywords(fitted, {"groups": job.studies, "sample_weight": job.weights})
    keywords = {name: values[train] for name, values in keywords.items()}
    # Dask ignores n_jobs=1, and would send every tree of a forest back through its scheduler.
    with parallel_config(backend="sequential") if getattr(fitted, "n_jobs", None) in (None, 1) else nullcontext():
        with whole_or_nothing():
            if isinstance(fitted, EquationRegressor) and inputs.isna().any(axis=None):
                fit_around_gaps(fitted, training, job.target[train], keywords)
                inputs = typically_filled(inputs, train)
            else:
                fitted.fit(training, job.target[train], **keywords)
        if (equation := getattr(fitted, "equation_", None)) is None:
            return Fit(np.asarray(fitted.predict(inputs), dtype=float).reshape(len(inputs)), tuning=tuning_of(fitted))
    members = fitted.front_["equation"] if hasattr(fitted, "front_") and not train.all() else ()
    front = {each.size: each.predict(inputs[~train], pool_unseen=True) for each in members}
    return Fit(equation.predict(inputs, pool_unseen=True), equation, front, tuning_of(fitted))


def fit_each(
    jobs: Sequence[FoldJob],
    store: FoldStore | None,
    on_fit: Callable[[], None],
    n_jobs: int,
    *,
    may_fail: Container[int] = (),
    any_models: bool = False,
    meanwhile: Callable[[], object] = nothing,
) -> list[Any]:
    """Return a Fit for each job. If a job whose number is in `may_fail` fails, return the reason in its place.

    With `any_models`, a process runs one fit at a time, since other libraries hold the interpreter's lock or a global state.
    This thread runs `meanwhile` while the workers begin, and before it first calls `on_fit`.
    """
    files = store.files_for(jobs) if store else []
    results: list[Any] = [store.load(file) for file in files] if store else [None] * len(jobs)
    if store and store.is_seen_by_workers:
        jobs = [job._replace(model=checkpointed(job.model, store.folder)) for job in jobs]
    left = [number for number, result in enumerate(results) if result is None]
    if any_models:
        start_workers(min(effective_n_jobs(n_jobs), len(left)) - 1, _warm_up)
    elif is_local() and any(len(job.target) > MOST_ROWS_TO_SHARE for job in jobs):
        jobs, n_jobs = [job._replace(model=with_workers(job.model, n_jobs)) for job in jobs], 1
    tasks = [partial(_attempt if number in may_fail else fit_and_predict, jobs[number]) for number in left]

    def first() -> None:
        meanwhile()
        for _ in range(len(jobs) - len(left)):
            on_fit()

    # The limit is set here too. Otherwise each thread's fit would restore the limit that it found while another thread
    # had lowered it.
    with one_thread():
        for place, result in share_out(tasks, n_jobs, is_thread_safe=not any_models, meanwhile=first):
            results[left[place]] = result
            if store and not isinstance(result, str):
                store.save(files[left[place]], result)
            on_fit()
    return results


def _attempt(job: FoldJob) -> Fit | str:
    try:
        return fit_and_predict(job)
    except Exception as error:  # whatever one model does, the others' results are kept
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _warm_up() -> None:
    """Do nothing. To receive this function, a worker must import all that a fit needs."""


@contextmanager
def whole_or_nothing() -> Iterator[None]:
    """Raise KeyboardInterrupt if Ctrl-C stops a search early.

    A shortened search is not the procedure being scored. Only the main thread receives Ctrl-C.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    with warnings.catch_warnings(action="error", category=SearchStoppedWarning):
        try:
            yield
        except SearchStoppedWarning:
            raise KeyboardInterrupt from None
