"""The settings of `verify`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from symfrp.errors import InputError
from symfrp.workflows.amend.spec import AmendSpec
from symfrp.workflows.calibrate.spec import CalibrateSpec
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.earlier_result import EQUATION_FILE
from symfrp.workflows.settings.shared import Grouped, JobSpec, Matching
from symfrp.workflows.settings.spec import NEEDED, option
from symfrp.workflows.settings.study_file import job_in, load_study

EARLIER_JOBS: dict[str, type[JobSpec]] = {each.command: each for each in (CalibrateSpec, DeriveSpec, AmendSpec)}
"""The jobs whose study files name the earlier tests. A calibration is first, because it also sets the margin."""
DESIGN_FILE = "design.toml"

_EQUATION = "An equation file, a name from symfrp codes, or a result folder."
_EARLIER = "The earlier tests, as a table or a study file. Default: those of the folder, or the equation's record."


class VerifySpec(Matching, Grouped, JobSpec):
    """Check whether an equation still holds for new tests. The exit status is 0 if so, 1 if not, and 3 if they are too few."""

    command = "verify"
    study_file = "study-verify.toml"

    equation: Any = option(NEEDED, "EQUATION", _EQUATION, "", is_argument=True, may_be_file=True)
    target: str | None = option(None, "COL", "The measured results. Default: the equation's.", "data")
    earlier: Any = option(None, "FILE", _EARLIER, "data", may_be_file=True)
    report: bool = option(True, "", "Write the report, with its figure.", "outputs")

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """Validate the settings. A result, or its folder, supplies both the equation and the earlier tests."""
        given = {name: value for name, value in settings.items() if value is not None}
        return super().of(given | _from_a_result(given.get("equation"), given.get("earlier")))


def _from_a_result(given: Any, earlier: Any) -> dict[str, Any]:
    if isinstance(getattr(given, "spec", None), DeriveSpec | AmendSpec):
        return {"equation": given.equation, "earlier": given if earlier is None else earlier}
    if isinstance(getattr(given, "spec", None), CalibrateSpec):
        return {"equation": given.spec.equation, "earlier": given if earlier is None else earlier}
    if not isinstance(given, str | Path) or not (folder := Path(given)).is_dir():
        return {}
    for kind in EARLIER_JOBS.values():
        if (study := folder / kind.study_file).is_file() and job_in(study) == kind.command:
            own = getattr(load_study(study, EARLIER_JOBS), "equation", folder / EQUATION_FILE)
            own = folder / DESIGN_FILE if kind is CalibrateSpec and earlier is None else own
            return {"equation": own, "earlier": study if earlier is None else earlier}
    # A proposal, or a job that was given a DataFrame, has only its equations.
    for name in (DESIGN_FILE, EQUATION_FILE)[earlier is not None :]:
        if (folder / name).is_file():
            return {"equation": folder / name}
    raise InputError(f"{given} holds no equation. Give a result folder, or an equation file.")
