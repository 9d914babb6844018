"""Giving a project its tests."""

from pathlib import Path

from symfrp.data.grids import MOST_BYTES
from symfrp.data.workbooks import SUFFIXES
from symfrp.datasets import DATASETS, load_dataset
from symfrp.errors import InputError, listed
from symfrp.files import write_atomically
from symfrp.projects.project import Project, Settings
from symfrp.projects.shelf import Shelf, fit_name
from symfrp.runtime import unused_path

__all__ = ["DATASETS", "TABLE_SUFFIXES", "project_from_dataset", "project_from_table", "replace_table"]

TABLE_SUFFIXES = (*SUFFIXES, ".csv", ".tsv", ".txt")
_FOLDER = "tests"


def project_from_table(shelf: Shelf, file_name: str, content: bytes) -> Project:
    """A new project with its own copy of the table."""
    _require_table(file_name, content)
    project = Project(shelf.new_folder(Path(file_name).stem))
    project.set(file=_keep(project, file_name, content))
    return project


def project_from_dataset(shelf: Shelf, name: str) -> Project:
    """It is fetched first, so that a failure leaves no empty project."""
    table = load_dataset(name)
    project = Project(shelf.new_folder(name))
    project.set(file=name, target=str(table.columns[-1]))
    return project


def replace_table(project: Project, file_name: str, content: bytes) -> bool:
    """The old one stays on disk. Gives whether settings that name rows were dropped, since those may have moved."""
    _require_table(file_name, content)
    before = project.settings()

    def without_rows(settings: Settings) -> Settings:
        parts = {name: str(text).split(";") for name, text in settings.get("units", {}).items()}
        whole = {name: ";".join(part for part in own if " in row" not in part) for name, own in parts.items()}
        return {"exclude_rows": None, "units": {name: unit for name, unit in whole.items() if unit}}

    file = _keep(project, file_name, content)
    project.change(lambda settings: {**without_rows(settings), "file": file})
    return any(before.get(name) != project.settings().get(name) for name in ("exclude_rows", "units"))


def _require_table(file_name: str, content: bytes) -> None:
    if Path(file_name).suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"{file_name} is not a table. Give a file that ends in {listed(TABLE_SUFFIXES)}.")
    if len(content) > MOST_BYTES:
        raise InputError(f"{file_name} is larger than {MOST_BYTES // 10**6} MB, the limit for a table.")


def _keep(project: Project, file_name: str, content: bytes) -> str:
    given = Path(file_name)
    file = unused_path(project.folder / _FOLDER / f"{fit_name(given.stem)}{given.suffix.lower()}")
    file.parent.mkdir(exist_ok=True)
    write_atomically(file, content)
    return file.relative_to(project.folder).as_posix()
