"""Measure how often symfrp and Operon recover the true law from 300 simulated tests.

python examples/benchmarks/recovery.py [--noise 0.05] [--models symfrp ...]

A law counts as recovered when the root mean square relative error is under 1e-3 on a range 1.5 times as wide.
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from known_formulas import FORMULAS
from rivals import Operon

from symfrp import GEPRegressor
from symfrp.algebra.operators import evaluate
from symfrp.algebra.parser import parse_formula

MODELS = {"symfrp": GEPRegressor, "Operon, raw": lambda: Operon(logged=False), "Operon, logged": Operon}


def draw(rng: np.random.Generator, ranges: dict, count: int, stretch: float) -> pd.DataFrame:
    """Draw inputs. Ranges are widened on a log scale, so that they stay positive."""
    ends = {
        name: (low / (high / low) ** stretch, high * (high / low) ** stretch) for name, (low, high) in ranges.items()
    }
    return pd.DataFrame({name: rng.uniform(low, high, count) for name, (low, high) in ends.items()})


def relative_error(model: str, name: str, noise: float) -> float:
    (text, ranges), rng = FORMULAS[name], np.random.default_rng(0)
    law, tests, wider = parse_formula(text), draw(rng, ranges, 300, 0), draw(rng, ranges, 2000, 0.25)
    fitted = MODELS[model]().fit(tests, evaluate(law, tests) * rng.lognormal(0, noise, 300))
    with np.errstate(all="ignore"):
        return float(np.sqrt(np.mean((fitted.predict(wider) / evaluate(law, wider) - 1) ** 2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--noise", type=float, default=0.0)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    options = parser.parse_args()
    errors = {
        model: Parallel(-1)(delayed(relative_error)(model, name, options.noise) for name in FORMULAS)
        for model in options.models
    }
    table = pd.DataFrame(errors, index=list(FORMULAS)).fillna(np.inf)
    print(table.to_string(float_format="{:.1e}".format))
    print(
        f"\nRecovered, of {len(table)}:\n{(table < 1e-3).sum().to_string()}\n\nMedian error:\n{table.median().to_string()}"
    )


if __name__ == "__main__":
    main()
