"""The settings of `amend`."""

from typing import Any

from symfrp.workflows.settings.shared import Imputing, JobSpec, Matching, Parallel, Roles, Seeded
from symfrp.workflows.settings.spec import NEEDED, option

_CLAUSE = "The clause: a name from symfrp codes, an equation file, or a typed formula."


class AmendSpec(Parallel, Seeded, Imputing, Matching, Roles, JobSpec):
    """Rank the smallest changes that make a clause fit the tests, each scored on unseen studies."""

    command = "amend"
    study_file = "study-amend.toml"

    clause: Any = option(NEEDED, "CLAUSE", _CLAUSE, "", is_argument=True, may_be_file=True)
    target: str = option(NEEDED, "COL", "The column of measured results.", "data")
    folds: int | None = option(
        None, "N", "Draw N folds, even if there is a fold column. Default: 5.", "validation", ge=2
    )
    new_tests: bool = option(False, "", "The clause was not fitted to these tests.", "validation")
    report: bool = option(True, "", "Write the report, with its figure.", "outputs")
