"""What a job's fields show, and how they are saved."""

from collections.abc import Callable
from typing import NamedTuple

from symfrp.projects.cleaning.review import Review
from symfrp.projects.job_settings import Place, Read
from symfrp.projects.state import Typed

SetFields = Callable[[Callable[[Typed], Typed]], None]
"""A callback that saves the fields which a function returns. That function gets the fields as they are stored now."""


class FormState(NamedTuple):
    """All that the fields need."""

    typed: Typed
    read: Read
    """The job's settings and their problems, with any problem that the last run found."""
    found: Review
    clauses: dict[str, str]
    """The titles of the clauses that fit the tests, by name."""
    own_equations: dict[str, str]
    """The names of the project's equations that were not derived in it, by file."""

    def problem(self, name: str, key: str = "") -> str:
        """Return the problem of a field, or an empty string if it has none."""
        return self.read.problems.get(Place(name, key), "")


def set_entry(set_fields: SetFields, name: str, key: str, text: str) -> None:
    """Save one entry of a field that has one for each column or name, and change no other entry."""

    def edit(now: Typed) -> Typed:
        entries = now.get(name, {}) | {key: text.strip()}
        return {name: {each: own for each, own in entries.items() if own}}

    set_fields(edit)
