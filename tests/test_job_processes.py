"""The process in which the app runs a job. The tests are simulated."""

import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec

import pytest
from support.builders import simulated_beams
from support.machine import unavailable
from support.projects import new_project

APP = """
import sys, time
from pathlib import Path
from symfrp.projects import runs
from symfrp.projects.jobs import JOBS
from symfrp.projects.project import Project

run = runs.start(Project(Path(sys.argv[1])), JOBS["derive"]).process
while run.stage == "Starting" and run.state == "running":
    time.sleep(0.1)
print(run.state, flush=True)
time.sleep(600)
"""


@pytest.mark.slow
def test_a_job_and_its_workers_end_when_the_app_is_killed(tmp_path, monkeypatch):
    if not find_spec("psutil"):
        unavailable("the app extra is not installed")
    import psutil

    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    project = new_project(tmp_path, simulated_beams(), max_evaluations=10**9)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    with subprocess.Popen([sys.executable, "-c", APP, project.folder], stdout=subprocess.PIPE, text=True) as app:
        state = app.stdout.readline().strip()
        children = psutil.Process(app.pid).children(recursive=True)
        app.kill()
        deadline = time.monotonic() + 30
        while (left := list(filter(is_alive, children))) and time.monotonic() < deadline:
            time.sleep(0.1)
        for process in left:
            process.kill()
    assert state == "running" and len(children) > 1 and not left
