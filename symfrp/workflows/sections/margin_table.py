"""The table of a calibration that every output shows."""

import pandas as pd

from symfrp.assess.calibration import SIGNS, Calibration, rounded_safely
from symfrp.equation.margin_side import SIDES
from symfrp.errors import counted

OURS, PLAIN = "for new studies", "plain Annex D"


def margin_table(found: Calibration) -> pd.DataFrame:
    """Return the calibration's values as text, beside those of Annex D as it is written."""
    factors, plain, sign = found.factors, found.annex_d, SIGNS[found.safe_side]
    plain_characteristic, plain_design = (
        rounded_safely(each, upward=sign < 0) for each in (plain.characteristic, plain.design)
    )
    plain_partial = rounded_safely((plain.characteristic / plain.design) ** sign, upward=True)
    rows = [
        ("Side of the values", SIDES[found.safe_side], ""),
        ("Equivalent number of independent tests", f"{found.effective_sample_size:.0f}", f"{found.tests}"),
        ("n for the fractile factors", f"{found.count:.1f}", f"{found.tests}"),
        ("Bias: geometric mean, or slope b", f"{found.geometric_bias:.3f}", f"{plain.slope:.3f}"),
        ("Scatter of the error term", f"{found.error_cov:.3f}", f"{plain.error_cov:.3f}"),
        (
            "Fractile factors: characteristic, design",
            f"{found.kn:.2f}, {found.kdn:.2f}",
            f"{plain.kn:.2f}, {plain.kdn:.2f}",
        ),
        ("Characteristic value / prediction", f"{factors.characteristic:g}", f"{plain_characteristic:g}"),
        ("Partial factor", f"{factors.partial:g}", f"{plain_partial:g}"),
        ("Design value / prediction", f"{factors.design:g}", f"{plain_design:g}"),
        ("95% of a new study's tests / prediction", "{:g} to {:g}".format(*factors.interval), ""),
    ]
    return pd.DataFrame(rows, columns=["", OURS, PLAIN])


def count_statement(found: Calibration) -> str:
    """Say what the two counts in the table are."""
    worth = f"{found.effective_sample_size:.0f}"
    if worth == str(found.tests):
        said = f"These {found.tests} tests count as independent."
    else:
        said = f"Tests of one study have correlated errors, so these {found.tests} are worth {worth} independent ones."
    if found.count >= found.effective_sample_size:
        return said
    return (
        f"{said} The fractile factors use a smaller n, {found.count:.1f}, which is set by the number of studies. "
        "Studies of unequal size count as fewer."
    )


def weak_part_statements(found: Calibration) -> list[str]:
    """Describe each part of the range that moved the margin. The last part sets the margin."""
    side = "below" if found.safe_side == "lower" else "above"
    statements = []
    for part in found.weak_parts:
        effect = "The margin is set by" if part is found.weak_parts[-1] else "The margin also covers"
        studies = "" if part.studies == part.tests else f" from {counted(part.studies, 'study', 'studies')}"
        statements.append(
            f"{effect} the {part.tests} tests{studies} where {part.where}, since {part.beyond} of them would "
            f"otherwise lie {side} the characteristic value."
        )
    if statements:
        statements.append("For a smaller margin in the rest of the range, leave those tests out and calibrate again.")
    return statements
