"""Speed and memory on the shear data. Run it on an idle machine.

python examples/benchmarks/speed.py [--data FOLDER]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from shared_sets import DEFAULT_FOLDER, FILES, load

from symfrp import GEPRegressor, read_table


def run_command(*arguments: object, **environment: str) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    # A small launcher in between keeps this process's own memory out of the child's peak.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, "-m", "symfrp", *map(str, arguments)]
    seconds, megabytes = subprocess.check_output(command, env={**os.environ, **environment}).split()
    return float(seconds), float(megabytes)


def gain_from_two_cores(tests, evaluations: int | None) -> float:
    """The median of five alternating pairs of whole fits."""

    def seconds(n_jobs: int) -> float:
        start = time.perf_counter()
        GEPRegressor(max_evaluations=evaluations, n_jobs=n_jobs).fit(tests.inputs, tests.target, groups=tests.studies)
        return time.perf_counter() - start

    return statistics.median(seconds(1) / seconds(2) for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    folder = parser.parse_args().data

    print(f"symfrp --help: {statistics.median(run_command('--help')[0] for _ in range(5)):.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        derive = ("derive", folder / FILES["shear"], "--target", "V (kN)", "--group", "study", "--force")
        for state, *options in (("first run, compiling",), ("later runs",), ("without the report", "--no-report")):
            seconds, megabytes = run_command(
                *derive, *options, "--out", f"{scratch}/out", NUMBA_CACHE_DIR=f"{scratch}/cache"
            )
            print(f"symfrp derive, {state}: {seconds:.1f} s, peak memory {megabytes:.0f} MB")
        for job in ("compare", "propose"):
            seconds, megabytes = run_command(
                job, *derive[1:], "--out", f"{scratch}/{job}", NUMBA_CACHE_DIR=f"{scratch}/cache"
            )
            print(f"symfrp {job}: {seconds:.1f} s, peak memory of one process {megabytes:.0f} MB")
        header, *rows = (folder / FILES["shear"]).read_text(encoding="utf-8").splitlines()
        for count in (1_000, 100_000, 400_000):
            (file := Path(scratch, "long.csv")).write_text("\n".join([header, *islice(cycle(rows), count)]), "utf-8")
            start = time.perf_counter()
            read_table(file)
            print(f"reading {count:,} rows: {time.perf_counter() - start:.1f} s")

    tests = load("shear", folder)
    GEPRegressor(max_evaluations=1000).fit(tests.inputs, tests.target)
    start = time.process_time()
    models = [
        GEPRegressor(random_state=seed).fit(tests.inputs, tests.target, groups=tests.studies) for seed in range(3)
    ]
    seconds = time.process_time() - start
    scored = sum(model.n_evaluations_ for model in models)
    rejected = sum(sum(logbook.select("rejected")) for model in models for logbook in model.logbooks_)
    print(
        f"Whole fits on one core: {scored / seconds:,.0f} candidates a second; "
        f"{(scored - rejected) / seconds:,.0f} leaving out those rejected as too large, misshapen or undefined"
    )
    for evaluations in (None, 1_000_000):
        print(
            f"max_evaluations={evaluations}: two cores are {gain_from_two_cores(tests, evaluations):.2f} times as fast"
        )


if __name__ == "__main__":
    main()
