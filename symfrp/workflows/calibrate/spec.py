"""The settings of `calibrate`."""

from typing import Any

from symfrp.workflows.earlier_result import FromEarlier
from symfrp.workflows.settings.shared import Scoring
from symfrp.workflows.settings.spec import NEEDED, Spec, option

_EQUATION = "An equation file, a name from symfrp codes, or the folder that derive or amend wrote."


class Reliability(Spec):
    """The settings for the reliability that a safety margin must reach."""

    basis: str | None = option(
        None,
        "NAME",
        "Calibrate as a family of codes does: en1990, aci, csa or aisi, or a basis file of your own.",
        "calibration",
        may_be_file=True,
    )
    beta: float | None = option(None, "X", "The reliability index. Default: that of the basis, or 3.8.", "calibration")
    bias: Any = option("geometric", "NAME", "geometric, or slope for Annex D's b.", "calibration")
    input_cov: dict[str, float] = option({}, "COL=COV", "The scatter of an input in practice.", "calibration")
    input_bias: dict[str, float] = option(
        {}, "COL=BIAS", "With a basis: an input's mean in practice, over its specified value.", "calibration"
    )
    load: dict[str, float] = option({}, "NAME=VALUE", "A load statistic, such as live_cov=0.18.", "calibration")


class CalibrateSpec(Reliability, Scoring, FromEarlier):
    """Find the characteristic and design equations, after EN 1990 Annex D or on a code's own basis."""

    command = "calibrate"
    study_file = "study-calibrate.toml"

    equation: Any = option(NEEDED, "EQUATION", _EQUATION, "", is_argument=True, may_be_file=True)
    report: bool = option(True, "", "Write the report, with its figures.", "outputs")
