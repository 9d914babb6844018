"""Tensile strength of basalt and glass FRP bars after ageing in an alkaline solution (pH 12.6)."""

import pandas as pd

ALKALI_AGEING_CREDIT = "Measured by Y. Kim and H. Oh, Materials 14(17), 4861 (2021), Table 2, doi 10.3390/ma14174861"

_CONDITIONS = ((20, 0), (20, 50), (40, 50), (60, 50), (20, 100), (40, 100), (20, 200), (40, 200))
"""Temperature (°C) and exposure (days)."""

_MEAN_STRENGTHS = {
    ("BFRP", 13): (1067.2, 953.9, 689.3, 232.4, 1041.7, 286.6, 609.7, None),
    ("BFRP", 16): (1130.73, 1002.37, 828.4, 249.33, 1091.72, 473.76, 478.06, None),
    ("GFRP", 13): (917.3, 821.97, 633.8, 299.15, 912.5, 391.27, 519.58, 153.33),
    ("GFRP", 16): (808.95, 707.16, 600.18, 316.37, 789.18, 458.3, 424.37, 155.68),
}
"""The mean strengths in MPa, by fibre and bar diameter (mm). None marks bars that were too degraded to test."""


def load_alkali_ageing(with_untestable: bool = False) -> pd.DataFrame:
    """Return the 30 measured means. `with_untestable` adds two last rows for the bars too degraded to test, as NaN."""
    rows = [
        (fibre, float(diameter), float(temperature), float(days), strength)
        for (fibre, diameter), strengths in _MEAN_STRENGTHS.items()
        for (temperature, days), strength in zip(_CONDITIONS, strengths, strict=True)
        if strength is not None or with_untestable
    ]
    rows.sort(key=lambda row: row[-1] is None)
    return pd.DataFrame(rows, columns=["fibre", "D (mm)", "T (°C)", "t (day)", "fu (MPa)"])
