"""Starting a project from a table or from a public set."""

from pathlib import Path

from symfrp.datasets import load_dataset
from symfrp.errors import InputError
from symfrp.projects.cleaning.history import Cleaning, History
from symfrp.projects.cleaning.table import READING, Table, read_sheet
from symfrp.projects.earlier_formats import with_settings_read
from symfrp.projects.project import Project
from symfrp.projects.state import State, Unread, write_state
from symfrp.projects.uploads import hold_table, keep_table, without_folder
from symfrp.projects.workspace import Workspace


def project_from_table(workspace: Workspace, file_name: str, content: bytes) -> Project:
    """Make a project with its own copy of the table. No project is made if no setting can make the file readable."""
    held = hold_table(file_name, content)
    try:
        read_sheet(held.parent, Table(file=held.name))
    except InputError as error:
        if not set(error.settings) & set(READING):
            raise InputError(without_folder(error, held)) from None
    folder = workspace.new_folder(Path(file_name).stem)
    write_state(folder, State(cleaning=History(now=Cleaning(table=Table(file=keep_table(folder, held))))))
    return Project(folder)


def project_from_dataset(workspace: Workspace, name: str) -> Project:
    """Make a project on a public set. It is fetched first, so that a failure leaves no project."""
    tests = {"file": name, "target": str(load_dataset(name).columns[-1])}
    state = State(cleaning=History(now=Cleaning(table=Table(file=name))), unread=Unread(tests=tests))
    folder = workspace.new_folder(name)
    write_state(folder, with_settings_read(folder, state))
    return Project(folder)
