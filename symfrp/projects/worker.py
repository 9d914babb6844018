"""The process that runs the app's jobs: `python -m symfrp.projects.worker APP`.

It reads each order as a line of JSON, reports progress in lines of JSON, and ends when the process with the id APP does.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from symfrp.errors import InputError
from symfrp.garbage_collector import collect_garbage_seldom
from symfrp.projects.processes import kill_with_children
from symfrp.runtime.context import Listener
from symfrp.workers import stop_workers
from symfrp.workflows.commands import SPECS
from symfrp.workflows.settings.study_file import with_paths_from
from symfrp.workflows.starting import job_for, load_derive

_SECONDS_BETWEEN_LOOKS = 0.5


class _Messenger(Listener):
    def __init__(self, stream: TextIO) -> None:
        self.stream, self.lock = stream, threading.Lock()
        self.on_front = lambda front: self.send(front=list(front.items()))

    def send(self, **news: Any) -> None:
        with self.lock:
            print(json.dumps(news), file=self.stream, flush=True)

    def begin(self, stage: str, steps: int) -> None:
        self.send(stage=stage, steps=steps)

    def advance(self) -> None:
        self.send(advance=True)

    def begin_writing(self) -> None:
        self.begin("Drawing the figures and writing the files", 1)


def carry_out(
    order: dict[str, Any], listener: Listener | None = None, baseline_fits: dict[str, Any] | None = None
) -> list[str]:
    """Run the job of an order from `Plan.order`, as `run_job` does. Return any notes on other files in its folder."""
    spec = with_paths_from(SPECS[order["command"]].of_settings(order["settings"]), Path(order["project"]))
    if order.get("earlier"):
        earlier = with_paths_from(SPECS["calibrate"].of_settings(order["earlier"]), Path(order["project"]))
        spec = spec.model_copy(update={"earlier": earlier})
    job = job_for(spec)
    from symfrp.workflows.job import run_job  # after `job_for` has started the workers, so that they load meanwhile

    written = run_job(job, spec, listener, more_files=order["files"], baseline_fits=baseline_fits).folder
    return written.notes if written else []


def main(app: str) -> None:
    """Run each order on standard input. Bad input is sent back as a message; any other error ends the process."""
    collect_garbage_seldom()
    # Both streams are moved, so that no library can print into the reports, and no child process inherits the orders.
    orders, messenger = os.fdopen(os.dup(0), "rb"), _Messenger(os.fdopen(os.dup(1), "w"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=(int(app),), daemon=True).start()
    baseline_fits: dict[str, Any] = {}  # users often run a job again on the same tests, with other settings
    try:
        load_derive()
        for line in orders:
            try:
                messenger.send(done=carry_out(json.loads(line), messenger, baseline_fits))
            except (InputError, OSError) as error:
                messenger.send(error=str(error))
    finally:
        stop_workers()  # the app learns of a crash only when this process exits


def _end_with(app: int) -> None:
    """End this process and its workers when the app ends.

    The app is named by its id, since on Windows a virtual environment's launcher is the parent of this process.
    """
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(app)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    kill_with_children(os.getpid())


if __name__ == "__main__":
    main(*sys.argv[1:])
