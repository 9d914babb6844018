"""The list of projects: a summary of each project, and functions to rename, copy and remove them."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from symfrp.datasets import DATASETS
from symfrp.equation import Equation
from symfrp.errors import InputError
from symfrp.projects.creating import project_from_dataset, project_from_table
from symfrp.projects.jobs import JOBS
from symfrp.projects.project import Project
from symfrp.projects.results import result_of
from symfrp.projects.runs import require_idle
from symfrp.projects.state import State, read_state
from symfrp.projects.uploads import TABLE_SUFFIXES
from symfrp.projects.view import View
from symfrp.projects.workspace import Workspace, title_of
from symfrp.workflows.earlier_result import EQUATION_FILE

__all__ = ["DATASETS", "TABLE_SUFFIXES", "project_from_dataset", "project_from_table"]

_LONGEST_TITLE, _LONGEST_FORMULA = 120, 400


class Overview(NamedTuple):
    """A summary of a project. `result` and `tests` come from its equation if it has one, to avoid reading the table."""

    jobs: tuple[str, ...] = ()
    """The jobs that have a result."""
    equations: int = 0
    chosen: str = ""
    formula: str = ""
    result: str = ""
    tests: int = 0
    problem: str = ""


def overview_of(folder: Path) -> Overview:
    """Summarise a project, and write nothing. A project that was never opened shows its derivation's equation."""
    try:
        results = {name: result for name, job in JOBS.items() if (result := result_of(folder, job))}
        view = View(folder, read_state(folder) or State())
    except InputError as error:
        return Overview(problem=str(error))
    overview = Overview(tuple(results), len(view.equations), view.chosen.name if view.chosen else "")
    derived = [each for name, each in results.items() if name in ("derive", "propose") and not view.state.equations]
    with suppress(InputError, OSError):
        if view.chosen or derived:
            equation = view.equation(view.chosen.file) if view.chosen else Equation.load(derived[0].file(EQUATION_FILE))
            tests = equation.provenance.get("tests", 0)
            return overview._replace(formula=_in_short(equation), result=equation.result.header, tests=tests)
        if (found := view.review).tests is not None:
            return overview._replace(result=found.settings.get("target", ""), tests=len(found.tests.rows))
    return overview


def _in_short(equation: Equation) -> str:
    """Return the whole equation as text, or only its size if it is long. A part could be mistaken for the whole."""
    text = "; ".join(str(equation).splitlines())
    return text if len(text) <= _LONGEST_FORMULA else f"An equation of {equation.size} nodes"


def rename(workspace: Workspace, name: str, title: str) -> None:
    """Rename a project. Its folder keeps its name, so that open tabs, running jobs and commands still find it."""
    Project(workspace.folder(name)).set(title=" ".join(title.split())[:_LONGEST_TITLE])


def copy(workspace: Workspace, name: str) -> None:
    """Copy a project, with its equations and its results."""
    require_idle(source := workspace.folder(name))
    rename(workspace, workspace.copy(name).name, f"{title_of(source)} (copy)")


def remove(workspace: Workspace, name: str) -> None:
    """Move a project to the bin."""
    require_idle(workspace.folder(name))
    workspace.move(name, workspace.bin)


def restore(workspace: Workspace, name: str) -> None:
    """Move a project back from the bin."""
    workspace.bin.move(name, workspace)
