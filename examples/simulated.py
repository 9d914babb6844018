"""SIMULATED tests, for papers whose databases are not public. The laws behind them are made up.

The result's header says "simulated", so that every table and figure is labelled as simulated.
"""

import numpy as np
import pandas as pd

from symfrp.catalogue import bind, find_equation


def simulated_ageing(count: int, with_gaps: bool = False) -> pd.DataFrame:
    """Simulate the ageing papers' ranges: 8 to 16 mm, fibre fraction 0.48 to 0.75, 20 to 80 °C, up to a year."""
    rng = np.random.default_rng(0)
    study = rng.integers(0, 15, count)
    diameter, fraction = (rng.uniform(*ends, 15)[study] for ends in ((8, 16), (0.48, 0.75)))
    resin = rng.choice(["vinyl ester", "epoxy", "polyester"], 15)[study]
    ph, heat, days = rng.uniform(7, 13.6, count), rng.choice([20.0, 40, 60, 80], count), rng.uniform(20, 365, count)
    rate = np.exp(3600 * (1 / 333 - 1 / (heat + 273)) + 0.25 * (ph - 12)) * np.where(resin == "polyester", 2, 1) / 2500
    loss = np.sqrt(rate * days) * 12 / diameter * fraction / 0.6 * rng.lognormal(0, 0.15, 15)[study]
    fraction = np.where(with_gaps & (study % 5 == 0), np.nan, fraction)
    inputs = {"resin": resin, "db (mm)": diameter, "Vf (-)": fraction, "pH": ph, "T (°C)": heat, "t (day)": days}
    retention = 100 * np.exp(-loss) * rng.lognormal(0, 0.02, count)
    return pd.DataFrame({"study": [f"simulated {n}" for n in study], **inputs, "simulated retention (%)": retention})


def simulated_masonry(count: int) -> pd.DataFrame:
    """Simulate tests in the masonry paper's ranges of unit strength, widths, modulus and bonded length."""
    rng = np.random.default_rng(0)
    study = rng.integers(0, 30, count)

    def spread(low: float, high: float, size: int) -> np.ndarray:
        return np.exp(rng.triangular(np.log(low), np.log(low * high) / 2, np.log(high), size))

    width = spread(51, 910, 30)[study]
    table = pd.DataFrame({
        "study": [f"simulated {n}" for n in study],
        "substrate": rng.choice(["clay brick", "tuff", "calcarenite"], 30, p=[0.6, 0.2, 0.2])[study],
        "fbm (MPa)": spread(2.1, 86.5, 30)[study],
        "b (mm)": width,
        "bf (mm)": width * rng.uniform(0.1, 0.6, count),
        "tf (mm)": spread(0.1, 0.6, count),
        "Ef (MPa)": spread(45_000, 330_000, count),
        "lb (mm)": spread(10, 740, count),
    })  # fmt: skip
    guide = bind(find_equation("cnr-dt200-masonry-mean-short-bond"), table).equation.predict(table)
    return table.assign(
        **{"simulated P (kN)": guide / 1000 * rng.lognormal(0, 0.2, 30)[study] * rng.lognormal(0, 0.1, count)}
    )
