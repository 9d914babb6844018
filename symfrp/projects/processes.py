"""A job's process, and the news that it sends. A crash or a stop there loses no saved work."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

_LAST_WORDS = 300


class Process:
    """One job, as far as it has got."""

    def __init__(self, order: dict[str, Any], on_done: Callable[[], Any] | None = None) -> None:
        self.state: Literal["running", "done", "failed", "stopped"] = "running"
        self.stage, self.steps, self.done = "Starting", 1, 0
        self.generations = 0
        """Of the search, summed over its runs."""
        self.front: dict[int, float] = {}
        """The least loss that the search has reached so far, by size."""
        self.message = ""
        """Why it failed, or what became of other files."""
        self.started, self._on_done, self._is_stopping = time.monotonic(), on_done, False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115, it is closed when the job ends
        # -P: a file in the working folder must not stand in for a library.
        command = [sys.executable, "-P", "-m", "symfrp.projects.worker", str(os.getpid())]
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}  # Windows would write errors in its code page
        with tempfile.TemporaryFile() as given:
            given.write(json.dumps(order).encode())
            given.seek(0)
            self._process = subprocess.Popen(
                command, stdin=given, stdout=subprocess.PIPE, stderr=self._errors, env=environment
            )
        threading.Thread(target=self._follow, daemon=True).start()

    def stop(self) -> None:
        """End it at once. Its finished folds stay on disk, so the same job continues from there."""
        if self.state == "running":
            self._is_stopping = True
            kill_with_children(self._process.pid)
            self._process.wait()  # on Windows its files stay locked until it has gone
            self.state = "stopped"

    def _follow(self) -> None:
        outcome: dict[str, Any] = {}
        with self._process, self._errors:
            for line in self._process.stdout or ():
                if line.endswith(b"\n"):  # a process that is killed may leave half a line
                    outcome = json.loads(line)
                    self._hear(outcome)
            self._process.wait()
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2][-_LAST_WORDS:]
        if self._is_stopping:
            return
        if "done" in outcome:
            self.message, self.state = " ".join(outcome["done"]), "done"
            if self._on_done is not None:
                self._on_done()
        else:
            crash = f"The job ended unexpectedly, and your saved work is untouched. Try it again. {last_words}"
            self.message, self.state = outcome.get("error", crash.strip()), "failed"

    def _hear(self, news: dict[str, Any]) -> None:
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
