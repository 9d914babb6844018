"""The results in a project's folder, and the record of what each was made from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from symfrp.projects.cleaning.applying import Settings
from symfrp.projects.cleaning.naming import ColumnId
from symfrp.projects.jobs import JOBS, Job
from symfrp.projects.record import Record
from symfrp.projects.state import Typed, inside
from symfrp.runtime import swapping
from symfrp.runtime.folder import source_label
from symfrp.runtime.manifest import Entry, Manifest, file_hash
from symfrp.workflows.commands import SPECS
from symfrp.workflows.settings.study_file import load_study, stored_settings

REQUEST_FILE = ".symfrp-request.json"


class Request(Record):
    """All that a job read. It is saved with the job's results, and replaced with them."""

    run: str = ""
    """An id that is different for every run."""
    tests: str = ""
    """The fingerprint of the tests."""
    equation: str = ""
    """The hash of the equation's file. For a proposal that derived its own equation, the hash of its steps."""
    typed: Typed = {}
    files: dict[str, str] = {}
    """The hash of any other file that a setting names."""
    columns: dict[str, ColumnId] = {}
    """The identity of each column, by its header when the job ran."""
    mapping: dict[str, ColumnId] = {}
    """The columns that clauses were told to take, by symbol."""
    margin: dict[str, Any] = {}
    """For a job on new tests: the settings of the margin."""


@dataclass(frozen=True, eq=False)
class StoredResult:
    """What one job left in a project."""

    project: Path
    job: Job
    folder: Path
    entry: Entry

    @property
    def files(self) -> list[str]:
        """The files for users, by their paths from its folder."""
        return [name for name in self.entry.files if name != REQUEST_FILE]

    @property
    def version(self) -> str:
        """A text that changes when the result is replaced."""
        return f"{hash(tuple(self.entry.files.items())):x}"

    def file(self, name: str) -> Path:
        """Return the path of one of the result's files. Raise FileNotFoundError if the manifest does not list it."""
        if name not in self.entry.files:
            raise FileNotFoundError(2, "There is no such file among the results", name)
        return inside(self.project, (self.folder / name).relative_to(self.project).as_posix())

    def study(self) -> Settings:
        """Return the settings in its study file, with paths from the project's folder. Empty if it has none."""
        file = self.folder / self.job.spec.study_file
        return study_settings(file, self.project, self.job.command) if file.name in self.entry.files else {}

    def saved_request(self) -> Request | None:
        """Return the record that the app saved with the result. A result of the command line has none."""
        try:
            return Request.model_validate_json(self.file(REQUEST_FILE).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def digest_of(self, name: str) -> str | None:
        """Return the hash that a file had when the job read it, by its path from the project's folder."""
        return self.entry.made_from.get(source_label(self.project / name, self.folder)) or None

    def changed_sources(self) -> list[str]:
        """List the job's input files that have changed or gone since it ran, as its study file names them."""
        names = [each for value in self.study().values() for each in (value if isinstance(value, list) else [value])]
        paths = {name: self.project / name for name in names if isinstance(name, str) and _may_be_a_path(name)}
        then = {name: self.digest_of(name) for name in paths}
        return [
            name
            for name, digest in then.items()
            if digest is not None and not (paths[name].is_file() and file_hash(paths[name]) == digest)
        ]


def _may_be_a_path(name: str) -> bool:
    return Path(name).suffix[1:].isalnum() and len(name) < 250 and "\0" not in name


def study_settings(file: Path, project: Path, command: str) -> Settings:
    """Read a study file, with paths from the project's folder. Empty if it is missing, or is another job's."""
    spec = load_study(file, SPECS) if file.is_file() else None
    if spec is None or spec.command != command:
        return {}
    settings = stored_settings(spec, project)
    if "file" in settings and spec.file not in spec.files() and Path(spec.file).suffix:  # it has gone
        settings["file"] = (file.parent.relative_to(project) / spec.file).as_posix()
    return settings


def result_of(project: Path, job: Job) -> StoredResult | None:
    """Find a job's result: in its own folder, or else in the project's, where the command line may have put it."""
    for folder in (project / job.folder, *([project] if job.name == job.command else [])):
        if swapping.is_under_way(folder):
            return None
        if entry := Manifest.read(folder).jobs.get(job.command):
            return StoredResult(project, job, folder, entry)
    return None


def folder_for(project: Path, job: Job) -> Path:
    """Return the folder for a job's next result.

    A derivation goes in the project's own folder, so that commands can take the project as they take any derivation. It
    does not if that would remove another job's files.
    """
    own = project / job.folder
    is_alone = job.name == "derive" and not own.exists() and Manifest.read(project).jobs.keys() <= {"derive"}
    return project if is_alone else own


def result_folders(project: Path) -> list[Path]:
    """List every folder in which a result may be."""
    return [project, *(project / job.folder for job in JOBS.values())]
