"""Sharing tasks between this process and a few others.

A new process spends seconds on its imports. So this process never waits for a worker: it runs the tasks, and hands
some over once a worker is ready. The workers stay for the next job, until they have been idle for five minutes.
"""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import joblib
from joblib.externals.loky import ProcessPoolExecutor

from symfrp.garbage_collector import collect_garbage_seldom

Outcome = TypeVar("Outcome")

MOST_ROWS_TO_SHARE = 20_000
"""The most rows for which symfrp's own fits use several processes.

Fits to a longer table run in turn in one process. Otherwise memory use would grow with the number of cores.
"""
_IDLE_SECONDS = 300
_SECONDS_FOR_A_QUEUE_TO_CLOSE = 0.2
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_SAFE_PATH = {"PYTHONSAFEPATH": "1"}
"""The environment that stops a file in the working folder from being imported in place of a library."""

_started: list[ProcessPoolExecutor] = []
_ready: list[ProcessPoolExecutor] = []
_change = threading.Condition()
_here = threading.Lock()
"""The lock for a task that must run alone in this process."""


@dataclass
class _Batch:
    """Where the tasks of one call of `share_out` may run."""

    is_thread_safe: bool
    is_for_workers_only: bool
    is_cancelled: bool = False

    def may_run_here(self) -> bool:
        """Return whether this process may start a task now."""
        return not self.is_for_workers_only and (self.is_thread_safe or not _here.locked())


def nothing() -> None:
    """Do nothing. This is the default for optional work."""


def start_workers(count: int, warm_up: Callable[[], object]) -> None:
    """Start workers until there are `count`, without waiting for them. A new worker calls `warm_up` before any task."""
    # A process that is itself in a pool has no spare core, and may not be allowed to start child processes.
    if not is_local() or multiprocessing.current_process().name != "MainProcess":
        return
    # loky replaces a worker that was idle or has grown by 300 MB, as one large import does. No task is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", module="joblib")
    with _change, _in_environment(_SAFE_PATH):  # loky also starts a process of its own
        while len(_started) < count:
            worker = ProcessPoolExecutor(
                1, timeout=_IDLE_SECONDS, initializer=partial(_prepare, os.getpid()), env=_ONE_THREAD | _SAFE_PATH
            )
            _started.append(worker)
            worker.submit(warm_up).add_done_callback(partial(_hand_back, worker))


def is_local() -> bool:
    """Return whether tasks run on this machine.

    This is False inside a `joblib.parallel_config` that sends tasks elsewhere, such as to a cluster.
    """
    backend, _ = joblib.parallel.get_active_backend(prefer="threads")
    return getattr(backend, "supports_sharedmem", False)


def stop_workers() -> None:
    """End all workers now, even those that are busy."""
    with _change:
        stopped = _started.copy()
        _forget_workers()
    for worker in stopped:
        worker.shutdown(kill_workers=True)
    # A queue's thread ends a moment later. If the program exits first, loky warns of a leaked semaphore.
    for thread in threading.enumerate() if stopped else ():
        if thread.name == "QueueFeederThread":
            thread.join(_SECONDS_FOR_A_QUEUE_TO_CLOSE)


def share_out(
    tasks: Sequence[Callable[[], Outcome]],
    n_jobs: int,
    *,
    is_thread_safe: bool,
    meanwhile: Callable[[], object] = nothing,
) -> Iterator[tuple[int, Outcome]]:
    """Run the tasks, `n_jobs` at a time, and yield each task's number and outcome when it ends.

    The calling thread first runs `meanwhile`. During that time, only the workers take tasks.
    Unless the tasks are thread safe, this process runs one at a time.
    Inside `joblib.parallel_config` they go to that backend instead, such as a cluster.
    """
    batch = _Batch(is_thread_safe, is_for_workers_only=is_local())
    run = _run_here if n_jobs == 1 else partial(_run_anywhere, batch)
    numbered = [task(_numbered, run, number, each) for number, each in enumerate(tasks)]
    parallel = joblib.Parallel(n_jobs, prefer="threads", batch_size=1, return_as="generator_unordered")
    if not is_local():  # a cluster would take the work of `meanwhile` only after all the tasks
        meanwhile()
        meanwhile = nothing
    try:
        outcomes = parallel(numbered)
        try:
            meanwhile()
        except BaseException as error:
            batch.is_cancelled = True
            outcomes.throw(error)  # joblib then starts no more tasks, and raises the error again
        finally:
            with _change:
                batch.is_for_workers_only = False
                _change.notify_all()
        yield from outcomes
    except BaseException:
        stop_workers()  # otherwise they would continue with work that is no longer needed
        raise


def task(function: Callable[..., Any], *arguments: Any) -> Any:
    """Wrap a function call as a joblib task.

    The arguments are stored inside the task. Otherwise Dask would keep them on one worker, and lose them if that worker
    ended.
    """
    return joblib.delayed(partial(function, *arguments))()


@contextlib.contextmanager
def _in_environment(variables: dict[str, str]) -> Iterator[None]:
    added = variables.keys() - os.environ.keys()
    os.environ.update({name: variables[name] for name in added})
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


def _numbered(run: Callable[[Any], Outcome], number: int, work: Callable[[], Outcome]) -> tuple[int, Outcome]:
    return number, run(work)


def _run_here(work: Callable[[], Outcome]) -> Outcome:
    return work()


def _run_anywhere(batch: _Batch, work: Callable[[], Outcome]) -> Outcome:
    """Run the work on a worker if one is ready, and otherwise in this process."""
    with _change:
        _change.wait_for(lambda: _ready or batch.may_run_here())
        if batch.is_cancelled:
            raise CancelledError
        worker = _ready.pop() if _ready else None
        is_alone = worker is None and not batch.is_thread_safe and _here.acquire()
    if worker is not None:
        future = worker.submit(_in_folder, Path.cwd(), work)
        future.exception()  # waits
        _hand_back(worker, future)
        return future.result()
    try:
        return work()
    finally:
        if is_alone:
            with _change:
                _here.release()
                _change.notify_all()


def _hand_back(worker: ProcessPoolExecutor, finished: Future[Any]) -> None:
    with _change:
        if worker in _started and isinstance(finished.exception(), BrokenExecutor):
            _started.remove(worker)
        elif worker in _started:
            _ready.append(worker)
            _change.notify_all()


def _in_folder(folder: Path, work: Callable[[], Outcome]) -> Outcome:
    """Run the work in `folder`. A worker outlives a job, and the next job may have another working folder."""
    os.chdir(folder)
    return work()


def _prepare(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the main process handles it
    collect_garbage_seldom()
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """End this process when its parent ends, since a parent that is killed cannot stop its workers."""
    starter = multiprocessing.parent_process()
    if starter is not None and starter.sentinel is not None:  # on Windows, where a parent's id never changes
        starter.join()
    else:  # elsewhere loky gives no sentinel, but an orphan gets a new parent
        while os.getppid() == parent:
            time.sleep(0.5)
    os._exit(1)


def _forget_workers() -> None:
    _started.clear()
    _ready.clear()


if hasattr(os, "register_at_fork"):  # a forked copy of this process has no way to reach them
    os.register_at_fork(after_in_child=_forget_workers)
