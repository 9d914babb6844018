"""Time each command on the shear data, in units of one Operon fit. It needs the bench extra and an idle Linux machine.

python examples/benchmarks/speed.py [--repeats 3] [--data FOLDER]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import pandas as pd
from measuring import COMMAND, as_installed, seconds_of
from rivals import Operon
from shared_sets import DEFAULT_FOLDER, FILES, load

from symfrp import GEPRegressor

OPERON, ONE_CORE, TWO_CORES = "one Operon fit", "derive --no-report, one core", "derive --no-report, two cores"
_SEEDS_A_ROUND = 5


def time_commands(file: Path, scratch: Path) -> dict[str, float]:
    """Time each command once. The first starts with no compiled kernels."""

    def seconds(*words: object, cores: str = "0,1") -> float:
        return seconds_of("taskset", "-c", cores, *COMMAND, *words, NUMBA_CACHE_DIR=str(scratch / "cache"))

    def job(name: str, *options: str, **how: str) -> float:
        tests = (file, "--target", "V (kN)", "--group", "study")
        return seconds(name, *tests, *options, "--out", scratch / name, "--force", **how)

    return {
        "first derive": job("derive"),
        "derive": job("derive"),
        TWO_CORES: job("derive", "--no-report"),
        ONE_CORE: job("derive", "--no-report", cores="0"),
        "compare": job("compare"),
        "propose": job("propose"),
        "predict": seconds("predict", "csa-s806-12-shear", file),
        "--help": seconds("--help"),
    }


def time_fits(tests, round_number: int) -> dict[str, float]:
    """Time the fits in processor seconds. How soon GEP converges depends on the seed, so several seeds are timed."""
    start = time.process_time()
    for seed in range(round_number * _SEEDS_A_ROUND, (round_number + 1) * _SEEDS_A_ROUND):
        GEPRegressor(random_state=seed).fit(tests.inputs, tests.target, groups=tests.studies)
    ours = (time.process_time() - start) / _SEEDS_A_ROUND
    return {
        "one GEP fit": ours,
        OPERON: Operon(random_state=round_number).fit(tests.inputs, tests.target).search_seconds_,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    as_installed()
    tests = load("shear", options.data)
    GEPRegressor(max_evaluations=1000).fit(tests.inputs, tests.target)  # loads the compiled kernels
    rounds = []
    for number in range(options.repeats):
        with tempfile.TemporaryDirectory() as scratch:
            rounds.append(time_fits(tests, number) | time_commands(options.data / FILES["shear"], Path(scratch)))
    seconds = pd.DataFrame(rounds).median()
    print(pd.DataFrame({"median seconds": seconds, "Operon fits": seconds / seconds[OPERON]}).round(3).to_string())
    print(
        f"Two cores are {statistics.median(each[ONE_CORE] / each[TWO_CORES] for each in rounds):.2f} times as fast as one."
    )


if __name__ == "__main__":
    main()
