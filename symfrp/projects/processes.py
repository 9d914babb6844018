"""The processes that run the app's jobs, and the progress that they report. A crash or a stop there loses no saved work."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal

_ERROR_LENGTH = 300


class _Worker:
    """A process that runs one job after another, so that only the first job waits for its imports."""

    def __init__(self) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115, `end` closes it
        # -P: a file in the working folder must not be imported in place of a library.
        command = [sys.executable, "-P", "-m", "symfrp.projects.worker", str(os.getpid())]
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}  # Windows would write errors in its code page
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._errors, env=environment)

    def run(self, order: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Send an order, and yield each report until the job or the process ends."""
        assert self.process.stdin is not None and self.process.stdout is not None
        with suppress(OSError):  # it has crashed, and its output ends at once
            self.process.stdin.write(json.dumps(order).encode() + b"\n")
            self.process.stdin.flush()
        for line in self.process.stdout:
            if line.endswith(b"\n"):  # a process that is killed may leave half a line
                yield (report := json.loads(line))
                if report.keys() & {"done", "error"}:
                    return

    def kill(self) -> None:
        """End the process at once."""
        if self.process.poll() is None:
            kill_with_children(self.process.pid)
        self.process.wait()  # on Windows its files stay locked until it has gone

    def end(self) -> str:
        """End the process and close its streams. Return the last line that it wrote to standard error."""
        self.kill()
        with suppress(OSError), self.process:  # closing fails if an order could not be sent
            pass
        with self._errors:
            self._errors.seek(0)
            return self._errors.read().decode(errors="replace").strip().rpartition("\n")[2][-_ERROR_LENGTH:]


_idle: list[_Worker] = []
"""The idle workers. At most one is kept."""
_busy: set[_Worker] = set()
_CHANGING = threading.Lock()


def start_idle_worker() -> None:
    """Start a worker if there is none, so that it loads while the user fills in a job's settings."""
    with _CHANGING:
        if not _idle and not _busy:
            _idle.append(_Worker())


def _take_worker() -> _Worker:
    with _CHANGING:
        if _idle and _idle[0].process.poll() is not None:
            _idle.pop().end()
        _busy.add(worker := _idle.pop() if _idle else _Worker())
        return worker


class Process:
    """One started job and its progress."""

    def __init__(self, order: dict[str, Any], on_done: Callable[[], Any] | None = None) -> None:
        self.state: Literal["running", "done", "failed", "stopped"] = "running"
        self.stage, self.steps, self.done = "Starting", 1, 0
        self.generations = 0
        """The number of generations of the search, summed over its runs."""
        self.front: dict[int, float] = {}
        """The least loss that the search has reached so far, by size."""
        self.message = ""
        """Why the job failed, or what happened to other files."""
        self.started, self._on_done, self._worker = time.monotonic(), on_done, _take_worker()
        threading.Thread(target=self._follow, args=(order,), daemon=True).start()

    def stop(self) -> None:
        """End the job at once. Its finished folds stay on disk, so the same job continues from there."""
        with _CHANGING:  # otherwise its worker might already be running another job
            if self.state == "running":
                self._worker.kill()
                self.state = "stopped"

    def _follow(self, order: dict[str, Any]) -> None:
        outcome: dict[str, Any] = {}
        for outcome in self._worker.run(order):
            self._record_progress(outcome)
        with _CHANGING:
            _busy.remove(self._worker)
            last_error = ""
            if self.state == "running" and outcome.keys() & {"done", "error"} and not _idle:
                _idle.append(self._worker)
            else:
                last_error = self._worker.end()
            if self.state == "stopped":
                return
            if "done" in outcome:
                self.message, self.state = " ".join(outcome["done"]), "done"
            else:
                crash = f"The job ended unexpectedly, and your saved work is untouched. Try it again. {last_error}"
                self.message, self.state = outcome.get("error", crash.strip()), "failed"
        if self.state == "done" and self._on_done is not None:
            self._on_done()

    def _record_progress(self, news: dict[str, Any]) -> None:
        if "stage" in news:
            self.stage, self.steps, self.done = news["stage"], news["steps"], 0
        self.done += "advance" in news
        self.generations += "front" in news
        for size, loss in news.get("front", ()):
            self.front = {**self.front, size: min(loss, self.front.get(size, loss))}


def kill_with_children(process_id: int) -> None:
    """End a process and its workers, which would otherwise go on without it."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process_id)
        for process in (*parent.children(recursive=True), parent):
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # Windows denies one that is already ending
                process.kill()
