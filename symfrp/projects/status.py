"""Whether a result still follows from the project's tests and settings."""

from pathlib import Path
from typing import Literal, NamedTuple

from symfrp.errors import InputError, listed, setting
from symfrp.projects.project import Project, key_for
from symfrp.runtime.folder import source_label
from symfrp.runtime.manifest import UNKNOWN, Manifest, file_hash
from symfrp.workflows.derive.front import size_in_name
from symfrp.workflows.jobs import SPECS
from symfrp.workflows.propose.spec import ONLY_FOR_DERIVING
from symfrp.workflows.study_file import stored_settings

_TIMED = ("max_time", "max_evaluations")


class Status(NamedTuple):
    """Of one job's result."""

    state: Literal["missing", "current", "stale"]
    reason: str = ""


def status_of(project: Project, job: str) -> Status:
    """A margin or a proposal is no more current than the derivation behind it."""
    if not project.files_of(job):
        return Status("missing")
    try:
        reason = _changed_files(project, job) or _changed_settings(project, job)
    except InputError as error:
        reason = str(error)
    behind = project.deriving_job
    if not reason and job in ("calibrate", "propose") and behind not in (None, job):
        earlier = status_of(project, str(behind))
        reason = earlier.reason and f"The equation is out of date. {earlier.reason}"
    return Status("stale", reason) if reason else Status("current")


def go_back_to(project: Project, job: str) -> None:
    """Make the settings those that the job's result was made with, and the chosen equation the one that it took."""
    own, derived = project.settings_of_result(job), project.settings_of_result("derive")
    restored = dict.fromkeys(key_for(job, name) for name in SPECS[job].model_fields) | own
    if derived and job == "propose":
        restored |= {name: derived.get(name) for name in ONLY_FOR_DERIVING}
    if derived and job in ("propose", "compare") and "equation" not in own:
        files = [name for name in project.files_of("derive") if size_in_name(name) == own.get("size", 0)]
        is_a_choice = files and own["size"] != derived.get("size")
        member = (
            (project.folder_for("derive") / files[0]).relative_to(project.folder).as_posix() if is_a_choice else None
        )
        restored |= {"equation": member, "size": derived.get("size")}
    project.change(lambda _: restored)


def _changed_files(project: Project, job: str) -> str:
    folder, spec = project.folder_for(job), project.spec_of_result(job)
    now = {source_label(Path(name), folder): file_hash(Path(name)) for name in (spec.files() if spec else ())}
    then = Manifest.read(folder).jobs[job].made_from if spec else {}
    changed = [name.strip("()") for name, digest in then.items() if digest not in (UNKNOWN, now.get(name))]
    return f"Since it was made, {listed(changed)} has changed or gone." if changed else ""


def _changed_settings(project: Project, job: str) -> str:
    earlier = project.spec_of_result(job)
    if earlier is None:
        return "It was made from other tests." if "file" in project.settings() else ""
    then, now = (stored_settings(each, project.folder) for each in (earlier, project.spec_for(job)))
    # A timed search is saved as the count of trials that repeats it.
    ignored = {"report", *(_TIMED if "max_time" in now else ())}
    changed = [name for name in sorted({*then, *now} - ignored) if then.get(name) != now.get(name)]
    return f"Since it was made, you changed {listed(map(setting, changed))}." if changed else ""
