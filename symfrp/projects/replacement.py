"""Replacement of a project's table. The new table is read, and its effects are found, before anything changes."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from symfrp.errors import InputError
from symfrp.projects.cleaning.history import Cleaning
from symfrp.projects.cleaning.named_tests import Sheet
from symfrp.projects.cleaning.review import Review, review
from symfrp.projects.cleaning.step_words import step_in_words
from symfrp.projects.cleaning.table import Table, read_sheet
from symfrp.projects.cleaning.table_matching import followed, headers_in, match_rows
from symfrp.projects.earlier_formats import unread_cleaning
from symfrp.projects.project import Project
from symfrp.projects.uploads import keep_table


class Changes(NamedTuple):
    """How a new table differs from the old one."""

    same_rows: int
    new_rows: int
    lost_rows: int
    """The number of rows that were removed, or changed in some cell."""
    new_columns: list[str]
    lost_columns: list[str]
    renamed_columns: dict[str, str]
    rewritten_columns: list[str]


@dataclass(frozen=True, eq=False)
class Replacement:
    """What a project would be with another table."""

    before: Cleaning
    old: Review | None
    """None if the old table cannot be read."""
    new: Review
    changes: Changes | None

    @property
    def steps_at_fault(self) -> list[tuple[str, str]]:
        """Each step that would no longer be applied in full, with the reason."""
        earlier = {} if self.old is None else self.old.applied.problems
        naming, problems = (self.old or self.new).naming, self.new.applied.problems
        return [
            (step_in_words(step, naming), problems[step.id].text)
            for step in self.new.cleaning.steps
            if step.id in problems and problems[step.id] != earlier.get(step.id)
        ]


def try_table(project: Project, table: Table) -> Replacement:
    """Work out what another table would change. Raise InputError if it cannot be read."""
    state, old, changes = project.state(), None, None
    before = state.cleaning.now
    if state.unread is not None:
        return Replacement(
            before, None, review(project.folder, unread_cleaning(project.folder, state.unread, table)), None
        )
    with suppress(InputError):
        old = review(project.folder, before)
    table, steps = table.replace(headers=before.table.headers), before.steps
    if old is not None:
        headers = headers_in(read_sheet(project.folder, table), old.sheet)
        absent = {column: header for column, header in table.headers.items() if header not in headers.values()}
        table = table.replace(
            headers={column: header for column, header in (absent | headers).items() if header != column}
        )
        new = read_sheet(project.folder, table)
        match = match_rows(old.sheet, new)
        steps, changes = (
            followed(steps, old.sheet, new, match),
            _changes(old.sheet, new, len(match.rows), match.rewritten),
        )
    return Replacement(before, old, review(project.folder, Cleaning(table=table, steps=steps)), changes)


def _changes(old: Sheet, new: Sheet, same_rows: int, rewritten: set[str]) -> Changes:
    shared = {header: new.headers[column] for column, header in old.headers.items() if column in new.headers}
    return Changes(
        same_rows=same_rows,
        new_rows=len(new.rows) - same_rows,
        lost_rows=len(old.rows) - same_rows,
        new_columns=[header for header in new.headers.values() if header not in shared.values()],
        lost_columns=[header for header in old.headers.values() if header not in shared],
        renamed_columns={before: now for before, now in shared.items() if before != now},
        rewritten_columns=[header for column, header in new.headers.items() if column in rewritten],
    )


def replace_table(project: Project, replacement: Replacement) -> None:
    """Make the change that was shown. A file that was dropped in is copied into the project, beside the old one."""
    cleaning = replacement.new.cleaning
    file = Path(str(cleaning.table.file))

    def apply(now: Cleaning) -> Cleaning:
        if now != replacement.before:
            raise InputError("The steps were changed meanwhile. Check again what would change.")
        if not file.is_absolute():
            return cleaning
        return cleaning.replace(table=cleaning.table.replace(file=keep_table(project.folder, file)))

    project.clean(f"Take {file.name}" + (f", sheet {cleaning.table.sheet}" if cleaning.table.sheet else ""), apply)
