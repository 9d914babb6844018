"""Time ANFIS's default fits relative to an Operon fit, and its training against anfis-toolbox. Needs the `bench` extra.

python examples/benchmarks/anfis_speed.py [--data FOLDER]
"""

import argparse
import statistics
import time
from itertools import product
from pathlib import Path

import anfis_toolbox
import numpy as np
from every_feature import TARGET, simulated_members
from rivals import Operon
from shared_sets import DEFAULT_FOLDER, load
from threadpoolctl import threadpool_limits

from symfrp import ANFISRegressor

EPOCHS = 100


def seconds_to_fit(model, *data, repeats=1, **options) -> float:
    def once() -> float:
        start = time.perf_counter()
        model.fit(*data, **options)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    tests = load("shear", parser.parse_args().data)

    operon = Operon(random_state=0).fit(tests.inputs, tests.target).search_seconds_
    wide = simulated_members(len(tests.target), 30)
    tables = {
        "shear": (tests.inputs, tests.target, tests.studies),
        "30 SIMULATED inputs": (wide.drop(columns=["study", TARGET]), wide[TARGET], wide["study"]),
    }
    print(f"one Operon fit on the shear data: {operon:.1f} s")
    for (title, (*data, studies)), name in product(tables.items(), ("hybrid", "ga", "pso", "svm")):
        seconds = seconds_to_fit(ANFISRegressor(optimizer=name), *data, groups=studies, repeats=3)
        print(f"{title}, {name}: {seconds:.2f} s, {seconds / operon:.2f} Operon fits")

    logs, y = np.log(tests.inputs.to_numpy()), np.log(tests.target.to_numpy())
    for n_inputs, n_sets in ((3, 2), (3, 3), (4, 2), (6, 2)):
        grid = {
            "rule_base": "full",
            "partition": "grid",
            "n_memberships": n_sets,
            "regularization": 0,
            "early_stopping": False,
        }
        ours = ANFISRegressor(**grid, max_iter=EPOCHS, log_inputs=False, log_target=False, study_effects=False)
        theirs = anfis_toolbox.ANFISRegressor(n_mfs=n_sets, optimizer="hybrid", epochs=EPOCHS, random_state=0)
        with threadpool_limits(1):
            own, other = (seconds_to_fit(each, logs[:, :n_inputs], y, repeats=3) for each in (ours, theirs))
        errors = [np.sqrt(np.mean((each.predict(logs[:, :n_inputs]).ravel() - y) ** 2)) for each in (ours, theirs)]
        print(
            f"{n_inputs} inputs, {n_sets**n_inputs} rules, {EPOCHS} epochs: {own:.3f} s against {other:.3f} s, "
            f"{other / own:.1f} times faster; training RMSE {errors[0]:.3f} against {errors[1]:.3f}"
        )


if __name__ == "__main__":
    main()
