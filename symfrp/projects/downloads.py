"""What may leave a project: files that a job wrote, and exports of its equation, while they are current."""

import io
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from symfrp.equation.locating import catalogue_files
from symfrp.errors import InputError
from symfrp.projects.project import FOLDERS, Project
from symfrp.projects.status import status_of
from symfrp.workflows.use.export import SUFFIXES, export
from symfrp.workflows.use.spec import ExportSpec

_KINDS = {"design": "design equation", "characteristic": "characteristic equation", "equation": "with no margin"}


def result_file(project: Project, job: str, name: str) -> Path:
    """Only one that the job's manifest lists, and that no link leads out of the project."""
    if job in FOLDERS and name in project.files_of(job):
        file = project.folder_for(job) / name
        if file.is_file() and file.resolve().is_relative_to(project.folder.resolve()):
            return file
    raise FileNotFoundError(name)


def require_current(project: Project, job: str) -> None:
    """A result whose inputs have changed must not be passed on as if it followed from them."""
    status = status_of(project, job)
    if status.state != "current":
        raise InputError(
            f"This result is {'out of date' if status.reason else 'not made yet'}. {status.reason}".strip()
        )


def zipped(project: Project, job: str) -> bytes:
    """All of a job's files."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in project.files_of(job):
            archive.write(result_file(project, job, name), name)
    return stream.getvalue()


def current_equation(project: Project, kind: str) -> Path:
    """The file of the chosen equation, or of its characteristic or design form."""
    if kind not in _KINDS:
        raise FileNotFoundError(kind)
    if kind == "equation":
        job, chosen = project.deriving_job, project.chosen_file()
        if job is None or chosen is None:
            raise InputError("There is no equation yet. Derive one first.")
        require_current(project, job)
        if not (project.folder / chosen).resolve().is_relative_to(project.folder.resolve()):
            raise FileNotFoundError(chosen)
        return project.folder / chosen
    for job in ("calibrate", "propose"):
        if f"{kind}.toml" in project.files_of(job) and status_of(project, job).state == "current":
            return result_file(project, job, f"{kind}.toml")
    raise InputError(f"There is no current {kind} equation. Find the margin, or write the proposal, first.")


def current_kinds(project: Project) -> dict[str, str]:
    """The forms of the equation that can be exported now, each in words."""
    kinds = {}
    for kind, words in _KINDS.items():
        with suppress(InputError, FileNotFoundError):
            current_equation(project, kind)
            kinds[kind] = words
    return kinds


def catalogue_file(name: str) -> Path:
    """Of an entry; never any other file."""
    if name not in catalogue_files():
        raise FileNotFoundError(name)
    return Path(str(catalogue_files()[name]))


def exported(equation: Path, format_name: str, system: str | None, design: bool = False) -> tuple[bytes, str]:
    """The content and the name of the file that `symfrp export` writes."""
    if format_name not in SUFFIXES:
        raise FileNotFoundError(format_name)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"{equation.stem.replace('-', '_')}{SUFFIXES[format_name]}")
        export(ExportSpec.of({"equation": equation, "out": file, "system": system, "design": design}))
        return file.read_bytes(), file.name
