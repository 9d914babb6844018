"""The settings of `plan`."""

from typing import Any

from symfrp.workflows.earlier_result import FromEarlier
from symfrp.workflows.settings.shared import Grouped, Imputing, Matching, Screened, Seeded
from symfrp.workflows.settings.spec import NEEDED, option

_EQUATION = "The folder that derive or amend wrote; or an equation, followed by its tests."
_MEMBERS = "A table of the members that will be designed. Default: the tested range, weighted to its large end."
_CODES = "A rival clause or equation, or none. Default: every clause that fits."


class PlanSpec(Seeded, Imputing, Matching, Screened, Grouped, FromEarlier):
    """Propose the specimens that would give the most information."""

    command = "plan"
    study_file = "study-plan.toml"

    equation: Any = option(NEEDED, "FOLDER", _EQUATION, "", is_argument=True, may_be_file=True)
    tests: int = option(12, "N", "How many specimens to plan.", "plan", ge=1, le=100)
    members: Any = option(None, "FILE", _MEMBERS, "plan", may_be_file=True)
    choose_from: Any = option(
        None, "FILE", "A table of the only specimens that may be chosen.", "plan", may_be_file=True
    )
    fix: dict[str, float | str] = option({}, "COL=VALUE", "Give every specimen this value of an input.", "plan")
    bound: dict[str, str] = option({}, "COL=LOW..HIGH", 'Limits on an input, as in "d=150..600" or "d=..600".', "plan")
    capacity: float | None = option(None, "X", "The most that the rig can apply, in the result's unit.", "plan", gt=0)
    codes: list[Any] | None = option(None, "EQUATION", _CODES, "plan", may_be_file=True)
    report: bool = option(True, "", "Write the report, with its figure.", "outputs")
