"""Simulated ageing tests."""

from itertools import product

import numpy as np

HEAT, DAYS = np.array(list(product([25.0, 40, 60], [30.0, 90, 180, 365], range(3)))).T[:2]
SHIFTED = DAYS * np.exp(60_000 / 8.314462 * (1 / 333.15 - 1 / (HEAT + 273.15)))
SIMULATED = {
    "logarithmic": 100 - 12 * np.log10(SHIFTED / 0.5),
    "exponential": 100 * np.exp(-SHIFTED / 400),
    "plateau": 50 + 50 * np.exp(-SHIFTED / 100),
    "Avrami": 100 * np.exp(-((SHIFTED / 600) ** 0.5)),
}
NOISE = np.random.default_rng(0).normal(0, 1, len(DAYS))
COLUMNS = ("--target", "kept (%)", "--time", "t (day)", "--temperature", "T (°C)")
