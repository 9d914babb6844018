"""Derive, then any of edit, convert and reload, then calibrate and predict: the margin must survive every chain."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from symfrp import Equation
from symfrp.algebra.expression import Name, call
from symfrp.catalogue import bind
from symfrp.equation import convert_units
from symfrp.regression import PowerLawRegressor
from symfrp.units import conversion
from symfrp.workflows.calibrate import calibrate
from symfrp.workflows.derive import derive

TARGETS = {"lower": "V (kN)", "higher": "ld (mm)"}


def simulated(rng, target, n_studies, size):
    study, count = np.repeat(np.arange(n_studies), size), n_studies * size
    b, d, fc = (rng.uniform(*ends, count).round(1) for ends in ((150, 400), (160, 600), (25, 60)))
    scatter = rng.normal(0, 0.12, count) + rng.normal(0, 0.1, n_studies)[study]
    result = 0.002 * b * d**0.8 * np.sqrt(fc) * np.exp(scatter)
    return pd.DataFrame({"study": study, "b (mm)": b, "d (mm)": d, "fc (MPa)": fc, target: result})


def edit(equation, rng, _):
    last = equation.steps[-1]
    middle = np.mean(equation.variables[1].range)
    tilt = call("pow", call("div", Name("d"), middle), rng.uniform(-0.4, 0.4))
    return replace(
        equation, steps=(replace(last, formula=call("mul", call("mul", rng.uniform(0.6, 1.6), tilt), last.formula)),)
    )


def convert(equation, rng, _):
    return convert_units(equation, str(rng.choice(["us", "us", "si"])))


def reload(equation, _, folder):
    equation.save(folder / "link.toml")
    return Equation.load(folder / "link.toml")


def in_other_units(table, target):
    """Convert the same tests to other units."""
    old, new = ("kN", "tf") if target == "V (kN)" else ("mm", "in")
    other = {target.replace(old, new): conversion(old, new).apply(table[target]), "d (cm)": table["d (mm)"] / 10}
    return table.drop(columns=[target, "d (mm)"]).assign(**other).sample(frac=1, random_state=0)


@pytest.mark.slow
@pytest.mark.parametrize("side", TARGETS)
@pytest.mark.usefixtures("two_folds")
def test_about_one_new_test_in_twenty_is_on_the_unsafe_side(side, tmp_path):
    target, sign, shares = TARGETS[side], 1 if side == "lower" else -1, []
    for seed in range(16):
        rng = np.random.default_rng(seed)
        tests, new = simulated(rng, target, 30, 5), simulated(rng, target, 500, 4)
        equation = derive(tests, target, PowerLawRegressor(), report=False).equation
        for link in rng.choice([edit, convert, reload], rng.integers(5)):
            equation = link(equation, rng, tmp_path)
        found = calibrate(equation, in_other_units(tests, target) if seed % 2 else tests)
        chained = [found.characteristic, found.design]
        for link in rng.choice([convert, reload], rng.integers(3)):
            chained = [link(each, rng, tmp_path) for each in chained]
        values = [bind(each, new, target=target).equation.predict(new) for each in chained]
        shares.append([np.mean(sign * new[target] < sign * each) for each in values])
    characteristic, design = np.transpose(shares)
    print(f"{side}: mean {characteristic.mean():.4f}, worst {characteristic.max():.4f}, design {design.mean():.5f}")
    assert 0.03 < characteristic.mean() < 0.055 and characteristic.max() < 0.11 and design.mean() < 0.001
