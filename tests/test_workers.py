"""Tasks shared between this process and its workers."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path

import matplotlib
import pytest
from support.builders import simulated_beams

import symfrp
from symfrp import InputError, workers
from symfrp.workers import share_out, start_workers, stop_workers


def wait_for_a_worker(warm_up=int):
    start_workers(1, warm_up)
    with workers._change:
        assert workers._change.wait_for(lambda: workers._ready, timeout=120)


@pytest.fixture(autouse=True)
def no_workers_left_over():
    stop_workers()
    yield
    stop_workers()


def processes(count=8, n_jobs=2):
    tasks = [lambda: (time.sleep(0.05), os.getpid())[1]] * count
    done = dict(share_out(tasks, n_jobs, is_thread_safe=False))
    assert sorted(done) == list(range(count))
    return set(done.values())


def test_a_ready_worker_takes_its_share_unless_one_job_is_asked_for():
    wait_for_a_worker()
    assert os.getpid() in (used := processes()) and len(used) == 2
    assert processes(n_jobs=1) == {os.getpid()}


def test_no_task_waits_for_a_worker_that_is_still_loading():
    start_workers(1, partial(time.sleep, 600))
    assert processes() == {os.getpid()}


def test_tasks_that_are_not_thread_safe_never_run_together_in_one_process():
    alone = threading.Lock()

    def is_alone():
        is_free = alone.acquire(blocking=False)
        time.sleep(0.02)
        return is_free and alone.release() is None

    assert all(dict(share_out([is_alone] * 8, 4, is_thread_safe=False)).values())
    assert not all(dict(share_out([is_alone] * 8, 4, is_thread_safe=True)).values())


@pytest.mark.parametrize("is_thread_safe", [False, True])
def test_only_the_workers_take_tasks_while_this_thread_does_its_own_work(tmp_path, is_thread_safe):
    def leave_a_mark(number):
        (tmp_path / str(number)).touch()
        return os.getpid()

    def meanwhile():
        assert threading.current_thread() is threading.main_thread()
        deadline = time.monotonic() + 60
        while len(list(tmp_path.iterdir())) < 6:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    wait_for_a_worker()
    tasks = [partial(leave_a_mark, number) for number in range(6)]
    done = dict(share_out(tasks, 2, is_thread_safe=is_thread_safe, meanwhile=meanwhile))
    assert len(done) == 6 and os.getpid() not in done.values()


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("error", [InputError("No."), KeyboardInterrupt()])
def test_no_task_starts_after_this_threads_own_work_has_failed(error, n_jobs, recwarn):
    def fail():
        raise error

    started = []
    with pytest.raises(type(error)):
        list(share_out([partial(started.append, 1)] * 6, n_jobs, is_thread_safe=True, meanwhile=fail))
    time.sleep(0.2)
    assert started == [] and not recwarn and len(processes()) == 1


def test_a_worker_follows_the_working_folder(tmp_path, monkeypatch):
    wait_for_a_worker()
    monkeypatch.chdir(tmp_path)
    [(_, (process, folder))] = share_out([lambda: (os.getpid(), Path.cwd())], 2, is_thread_safe=False)
    assert process != os.getpid() and folder == tmp_path


def test_a_file_in_the_working_folder_does_not_shadow_a_library(tmp_path, monkeypatch):
    for name in ("joblib", "pickle", "random"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    (script := tmp_path / "elsewhere" / "script.py").parent.mkdir()
    script.write_text("from symfrp import workers as w; w.start_workers(1, int); w._started[0].submit(int).result()")
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True, timeout=120)
    assert not (tmp_path / "ran").exists()


def test_an_error_in_a_worker_is_raised_here_and_its_crash_is_recovered_from():
    def refuse():
        raise InputError("No.")

    for task, error in ((refuse, InputError), (partial(os._exit, 1), BrokenExecutor)):
        wait_for_a_worker()
        with pytest.raises(error):
            list(share_out([task], 2, is_thread_safe=False))
        assert processes(2) == {os.getpid()}


def test_a_worker_gives_the_same_files_in_the_users_own_style(tmp_path):
    def files(jobs):
        settings = {"group": "study", "max_evaluations": 2000, "folds": 2, "codes": [], "jobs": jobs, "png": True}
        with matplotlib.rc_context({"axes.facecolor": "#123456"}):
            folder = symfrp.derive(simulated_beams(), "V (kN)", **settings).save(tmp_path / str(jobs))
        names = ("equation.toml", "predictions.csv", "summary.json", "figures/*")
        return {file.name: file.read_bytes() for name in names for file in folder.glob(name)}

    alone = files(1)
    wait_for_a_worker()
    assert files(2) == alone and b"#123456" in alone["parity.svg"] and "parity.png" in alone


def output_after_killing_itself(script, folder):
    """Run a script that kills itself, and return its output once no child holds the output open."""
    (file := folder / "script.py").write_text(script)
    done = subprocess.run([sys.executable, file], capture_output=True, timeout=60)
    assert done.returncode
    return done.stdout.strip()


@pytest.mark.parametrize("waiting", ["w._started[0].submit(int).result()", "pass"], ids=["ready", "still starting"])
def test_a_worker_ends_when_its_parent_is_killed(waiting, tmp_path):
    script = f"""
import multiprocessing, os
from symfrp import workers as w
w.start_workers(1, int); {waiting}
print(len(multiprocessing.active_children()), flush=True)
os.kill(os.getpid(), 9)
"""
    assert output_after_killing_itself(script, tmp_path) == b"1"


def test_a_worker_with_a_sentinel_ends_although_its_parents_id_never_changes(tmp_path):
    """On Windows the parent's id never changes."""
    script = """
import multiprocessing, os, time
from symfrp import workers

def work(parent, pipe):
    os.getppid = lambda: parent
    workers._prepare(parent)
    time.sleep(0.2)
    pipe.send("alive")
    time.sleep(90)

if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=work, args=(os.getpid(), theirs)).start()
    print(ours.recv(), flush=True)
    os.kill(os.getpid(), 9)
"""
    assert output_after_killing_itself(script, tmp_path) == b"alive"


def test_a_job_runs_inside_a_pool_of_the_users_own():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(start_workers, (1, int)) is None
        assert len(pool.apply(processes)) == 1
