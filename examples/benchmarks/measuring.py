"""Measure the time and memory of a program, including any workers that it starts."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import symfrp

COMMAND = (sys.executable, "-m", "symfrp")
_BETWEEN_READINGS = 0.2


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of all its processes together, counting a shared page once."""


def as_installed() -> None:
    """Compile the package's bytecode as pip does, because a checkout may lack it."""
    compileall.compile_dir(Path(symfrp.__file__).parent, quiet=1)


def seconds_of(*command: object, **environment: str) -> float:
    """Time a program without reading its memory, which would take processor time from it."""
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - start


def cost_of(*command: object, cwd: Path | None = None, given: str = "", **environment: str) -> Cost:
    with tempfile.TemporaryFile() as errors, tempfile.TemporaryFile("w+") as text:
        text.write(given)
        text.seek(0)
        start, peak = time.perf_counter(), 0
        streams = {"stdin": text, "stdout": subprocess.DEVNULL, "stderr": errors}
        with subprocess.Popen(list(map(str, command)), cwd=cwd, env=os.environ | environment, **streams) as process:
            while process.returncode is None:
                peak = max(peak, _bytes_held(process.pid))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_BETWEEN_READINGS)
            seconds = time.perf_counter() - start
        errors.seek(0)
        message = errors.read().decode()
        is_a_verdict = process.returncode in (1, 3) and not message  # the exit statuses of `verify`
        if process.returncode and not is_a_verdict:
            raise RuntimeError(message[-2000:])
    return Cost(seconds, peak / 2**20)


def _bytes_held(process_id: int) -> int:
    total = 0
    with suppress(psutil.Error):
        first = psutil.Process(process_id)
        for process in (first, *first.children(recursive=True)):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)  # only Linux has pss
    return total
