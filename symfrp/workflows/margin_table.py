"""A calibration as the table that every view shows."""

import pandas as pd

from symfrp.assess.calibration import SIGNS, Calibration, rounded_safely

OURS, PLAIN = "for new studies", "plain Annex D"


def margin_table(found: Calibration) -> pd.DataFrame:
    """Its figures as text, beside those of Annex D as it is written."""
    factors, plain, sign = found.factors, found.annex_d, SIGNS[found.safe_side]
    plain_characteristic, plain_design = (
        rounded_safely(each, upward=sign < 0) for each in (plain.characteristic, plain.design)
    )
    plain_partial = rounded_safely((plain.characteristic / plain.design) ** sign, upward=True)
    rows = [
        ("Number of independent tests, n", f"{found.count:.1f}", f"{found.tests}"),
        ("Bias: geometric mean, or slope b", f"{found.geometric_bias:.3f}", f"{plain.slope:.3f}"),
        ("Scatter of the error term", f"{found.error_cov:.3f}", f"{plain.error_cov:.3f}"),
        ("kn, kdn", f"{found.kn:.2f}, {found.kdn:.2f}", f"{plain.kn:.2f}, {plain.kdn:.2f}"),
        ("Characteristic value / prediction", f"{factors.characteristic:g}", f"{plain_characteristic:g}"),
        ("Partial factor", f"{factors.partial:g}", f"{plain_partial:g}"),
        ("Design value / prediction", f"{factors.design:g}", f"{plain_design:g}"),
        ("95% of a new study's tests / prediction", "{:g} to {:g}".format(*factors.interval), ""),
    ]
    return pd.DataFrame(rows, columns=["", OURS, PLAIN])
