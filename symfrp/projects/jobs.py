"""The jobs that a project runs. A new one needs an entry here, and a page in `symfrp.app.job_pages`."""

from typing import NamedTuple

from symfrp.projects.cleaning.from_settings import CLEANING
from symfrp.projects.cleaning.table import READING
from symfrp.workflows.commands import SPECS
from symfrp.workflows.propose.spec import ONLY_FOR_DERIVING
from symfrp.workflows.settings.shared import JobSpec

TESTS_SETTINGS = (*READING, *CLEANING)
"""The settings that the table and its steps give to every job."""


class Job(NamedTuple):
    """One job of a project."""

    name: str
    command: str
    folder: str
    """The folder of the job's results, inside the project."""
    report: str
    """The file name of the job's report among those results."""
    equation: str | None = None
    """The setting by which it takes the chosen equation, if it takes one."""
    needs_equation: bool = False
    derives: str = ""
    """What the equation that it gives is called, if it gives one."""
    not_offered: tuple[str, ...] = ()
    """Settings of its command that have no meaning here."""
    margin_settings: tuple[str, ...] = ()
    """The settings that it reads from the Margin job, so that a project has one design equation."""
    needs_audit: bool = True
    """Whether the audit's questions about a fit must be answered first."""
    tables: tuple[str, ...] = ()
    """Its settings that take a table which the user drops in."""

    @property
    def takes_new_tests(self) -> bool:
        """Whether it reads a table of its own, and has the project's tests only as the earlier ones."""
        return "file" in self.tables

    @property
    def spec(self) -> type[JobSpec]:
        """The Spec class that declares the settings of the job's command."""
        return SPECS[self.command]

    @property
    def settings(self) -> list[str]:
        """The names of the job's own settings."""
        others = {*TESTS_SETTINGS, *self.not_offered, *self.margin_settings, "report", "equation_map", self.equation}
        stored = [name for name, about in self.spec.options().items() if about.table is not None]
        return [name for name in stored if name not in others or name in self.tables]


_NOT_IN_A_REFIT = (*(name for name in ONLY_FOR_DERIVING if name != "hold"), "seeds")
_NOT_IN_A_PROPOSAL = (*ONLY_FOR_DERIVING, "amend")
"""The settings that a proposal does not offer. It proposes the chosen equation, which may be an amendment."""
_MARGIN = ("basis", "beta", "bias", "input_cov", "input_bias", "load", "safe_side", "new_tests")

JOBS = {
    job.name: job
    for job in (
        Job("derive", "derive", "derivation", "report.html", derives="Derivation"),
        Job("refit", "derive", "refit", "report.html", "refit", True, derives="Refit", not_offered=_NOT_IN_A_REFIT),
        Job("amend", "amend", "amendment", "amendment.html", derives="Amendment"),
        Job("compare", "compare", "comparison", "report.html", "equation"),
        Job("explain", "explain", "explanation", "explanation.html", "equation", True),
        Job("calibrate", "calibrate", "margin", "calibration.html", "equation", True),
        Job("propose", "propose", "proposal", "proposal.html", "equation", True, "", _NOT_IN_A_PROPOSAL, _MARGIN),
        Job(
            "verify",
            "verify",
            "verification",
            "verification.html",
            "equation",
            True,
            "",
            ("earlier",),
            tables=("file",),
        ),
        Job("plan", "plan", "plan", "plan.html", "equation", True, tables=("members", "choose_from")),
        Job("durability", "durability", "durability", "durability.html", not_offered=("at",), needs_audit=False),
    )
}
MARGIN_JOB = "calibrate"
"""The job whose margin settings the other jobs read."""
