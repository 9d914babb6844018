"""Time every feature in every interface, on simulated tables of several sizes. Run it on an idle machine.

python examples/benchmarks/every_feature.py [--features ...] [--interfaces ...] [--tables 100x6 1000x30 ...]

Each figure is for a new process, imports included. The app's is for the process in which it runs a job.
"""

import argparse
import json
import os
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w
from measuring import COMMAND, Cost, as_installed, cost_of

from symfrp.projects.jobs import JOBS as APP_JOBS
from symfrp.projects.planning import plan_for
from symfrp.projects.project import Project
from symfrp.projects.results import result_of

TARGET = "P (kN)"
TABLES = ["100x6", "1000x4", "1000x6", "1000x30", "10000x6", "100000x6"]
_TESTS = {"file": "tests.csv", "target": TARGET, "group": "study"}
_EQUATION = {"equation": "equation.toml"}
JOBS = {
    "describe": ("describe", _TESTS),
    "derive": ("derive", _TESTS),
    "derive-anfis": ("derive", {**_TESTS, "method": "anfis"}),
    "compare": ("compare", _TESTS),
    "calibrate": ("calibrate", _EQUATION | _TESTS),
    "explain": ("explain", _EQUATION | _TESTS),
    "propose": ("propose", _TESTS),
    "amend": ("amend", {**_EQUATION, **_TESTS, "file": "new.csv"}),
    "verify": ("verify", {**_EQUATION, **_TESTS, "file": "new.csv"}),
    "plan": ("plan", _EQUATION | _TESTS),
    "durability": (
        "durability",
        {"file": "ageing.csv", "target": "retention (%)", "time": "time (day)", "temperature": "T (°C)"},
    ),
}
USES = {
    "predict": (["predict", "equation.toml", "tests.csv"], "equation.predict(tests), equation.flags(tests)"),
    "export": (
        ["export", "equation.toml", "--data", "tests.csv", "--target", TARGET, "--out", "e.xlsx", "--force"],
        "symfrp.export.to_excel(equation, 'e.xlsx', data=tests)",
    ),
    "check": (["check", "equation.toml"], "symfrp.equation.check(equation)"),
}


def simulated_members(n_rows: int, n_inputs: int, seed: int = 0) -> pd.DataFrame:
    """Simulate two mechanisms and a slenderness curve. Every further input has a small exponent, or no effect."""
    rng = np.random.default_rng(n_rows + n_inputs + seed)
    studies = rng.integers(max(n_rows // 12, 10), size=n_rows)
    typical = {"b (mm)": 250, "h (mm)": 400, "fc (MPa)": 40, "L (mm)": 3000}
    further = zip(range(n_inputs - len(typical)), cycle([("mm", 20), ("MPa", 400), ("-", 2)]))
    typical |= {f"x{number} ({unit})": size for number, (unit, size) in further}
    table = pd.DataFrame({
        header: size * rng.lognormal(0, 0.3, studies.max() + 1)[studies] * rng.lognormal(0, 0.2, n_rows)
        for header, size in typical.items()
    })  # fmt: skip
    b, h, fc, length, *others = table.to_numpy().T
    result = (0.6 * b * h * fc + 9 * b * h) / (1 + (length / (15 * h)) ** 2) / 1000
    for column, power in zip(others, (0.3, -0.2, 0.1), strict=False):
        result *= (column / column.mean()) ** power
    scatter = rng.lognormal(0, 0.08, studies.max() + 1)[studies] * rng.lognormal(0, 0.1, n_rows)
    return table.assign(study=[f"series {each}" for each in studies], **{TARGET: result * scatter})


def simulated_ageing(n_rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(n_rows)
    days, degrees = rng.choice([30, 60, 120, 240, 360], n_rows), rng.choice([25, 40, 60], n_rows)
    rate = 0.01 * np.exp(-3500 * (1 / (degrees + 273.15) - 1 / 313.15))
    retention = 100 * np.exp(-rate * days**0.5) * rng.lognormal(0, 0.02, n_rows)
    return pd.DataFrame({"time (day)": days, "T (°C)": degrees, "retention (%)": retention})


def prepare(table: str, folder: Path) -> None:
    """Write the tables, and an equation that was derived from the first."""
    n_rows, n_inputs = map(int, table.split("x"))
    simulated_members(n_rows, n_inputs).to_csv(folder / "tests.csv", index=False, float_format="%.5g")
    simulated_members(n_rows, n_inputs, seed=1).to_csv(folder / "new.csv", index=False, float_format="%.5g")
    simulated_ageing(n_rows).to_csv(folder / "ageing.csv", index=False, float_format="%.5g")
    script = f"import symfrp; symfrp.derive('tests.csv', {TARGET!r}, group='study', report=False).equation"
    cost_of(sys.executable, "-c", f"{script}.save('equation.toml')", cwd=folder)


def by_command(feature: str, folder: Path) -> Cost:
    if feature in USES:
        return cost_of(*COMMAND, *USES[feature][0], cwd=folder)
    job, settings = JOBS[feature]
    words = [settings[name] for name in ("equation", "file") if name in settings]
    options = [f"--{name}={value}" for name, value in settings.items() if name not in ("equation", "file")]
    return cost_of(*COMMAND, job, *words, *options, f"--out=command-{feature}", cwd=folder)


def by_python(feature: str, folder: Path) -> Cost:
    if feature in USES:
        reading = "tests = symfrp.read_table('tests.csv');" if "tests" in USES[feature][1] else ""
        script = f"import symfrp.export; equation = symfrp.Equation.load('equation.toml'); {reading} {USES[feature][1]}"
    else:
        job, settings = JOBS[feature]
        renamed = {"file": "table", "equation": "clause" if job == "amend" else "equation"}
        keywords = {renamed.get(name, name): value for name, value in settings.items()}
        function = "service_life" if job == "durability" else job
        script = f"import symfrp; symfrp.{function}(**{keywords!r}, out='python-{feature}')"
    return cost_of(sys.executable, "-c", script, cwd=folder)


def by_app(feature: str, folder: Path) -> Cost | None:
    job, settings = JOBS.get(feature, ("", {}))
    # In the app, propose derives no equation, and amend and verify need a field that this project file cannot set.
    if job not in APP_JOBS or job in ("propose", "amend", "verify"):
        return None
    (own := folder / f"app-{feature}").mkdir()
    paths = {name: f"../{value}" if name in ("file", "equation") else value for name, value in settings.items()}
    (own / "symfrp-project.toml").write_text(tomli_w.dumps({"format": 1, **paths}), encoding="utf-8")
    order = plan_for(Project(own).view(), APP_JOBS[job]).order(own)
    cost = cost_of(
        sys.executable, "-m", "symfrp.projects.worker", os.getpid(), cwd=folder, given=json.dumps(order) + "\n"
    )
    assert result_of(own, APP_JOBS[job]), f"{feature} wrote nothing"
    return cost


INTERFACES = {"command": by_command, "python": by_python, "app": by_app}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", choices=[*JOBS, *USES], default=[*JOBS, *USES])
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--tables", nargs="+", default=TABLES, metavar="ROWSxINPUTS")
    options = parser.parse_args()
    as_installed()
    for table in options.tables:
        with tempfile.TemporaryDirectory() as scratch:
            prepare(table, Path(scratch))
            for feature in options.features:
                costs = {interface: INTERFACES[interface](feature, Path(scratch)) for interface in options.interfaces}
                shown = [
                    f"{interface} {cost.seconds:.1f} s, {cost.megabytes:.0f} MB"
                    for interface, cost in costs.items()
                    if cost
                ]
                print(f"{table:>9} {feature:<13}", "; ".join(shown), flush=True)


if __name__ == "__main__":
    main()
