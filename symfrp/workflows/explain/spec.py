"""The settings of `explain`."""

from typing import Any

from symfrp.workflows.earlier_result import FromEarlier
from symfrp.workflows.settings.shared import Imputing, Matching, Roles, Seeded
from symfrp.workflows.settings.spec import NEEDED, option

_EQUATION = "An equation, the folder that derive wrote, or a model to fit first, such as forest."


class ExplainSpec(Seeded, Imputing, Matching, Roles, FromEarlier):
    """Show what drives a model: curves, Sobol indices, SHAP values and importance."""

    command = "explain"
    study_file = "study-explain.toml"

    equation: Any = option(NEEDED, "EQUATION", _EQUATION, "", is_argument=True, may_be_file=True)
    row: int | None = option(None, "N", "The row to explain on its own. Default: the first.", "outputs")
