"""How a default GEP fit's time and memory grow with the rows, on simulated tests.

python examples/benchmarks/scaling.py
"""

import resource
import time

import numpy as np
import pandas as pd

from symfrp import GEPRegressor


def seconds_to_fit(count: int) -> float:
    rng = np.random.default_rng(0)
    tests = pd.DataFrame(rng.uniform(1, 10, (count, 6)), columns=list("abcdef"))
    studies = rng.integers(count // 10, size=count)
    scatter = rng.lognormal(0, 0.2, count) * rng.lognormal(0, 0.2, count // 10)[studies]
    target = tests.a * tests.b**0.5 * np.minimum(tests.c, 5) / (1 + tests.d) * scatter
    start = time.perf_counter()
    GEPRegressor().fit(tests, target, groups=studies)
    return time.perf_counter() - start


if __name__ == "__main__":
    seconds_to_fit(100)  # loads the compiled kernels
    for count in (1_000, 10_000, 100_000):
        seconds, megabytes = seconds_to_fit(count), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{count:,} rows: {seconds:.1f} s, peak memory {megabytes:.0f} MB", flush=True)
