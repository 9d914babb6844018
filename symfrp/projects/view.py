"""A project as it is at one moment."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from symfrp.equation import Equation
from symfrp.equation.file import from_toml
from symfrp.errors import InputError
from symfrp.projects.cleaning.review import Review, review
from symfrp.projects.state import Front, KeptEquation, State, inside
from symfrp.workflows.derive.spec import DeriveSpec


@dataclass(frozen=True, eq=False)
class View:
    """A snapshot of a project.

    All that a screen shows is computed from one View, so its parts agree with each other.
    """

    folder: Path
    state: State

    @property
    def title(self) -> str:
        """The project's name."""
        return self.state.title or self.folder.name

    @cached_property
    def review(self) -> Review:
        """The table after its steps. Raises InputError if the table cannot be read."""
        return review(self.folder, self.state.cleaning.now)

    @property
    def equations(self) -> list[KeptEquation]:
        """The equations that are not deleted, oldest first."""
        return [each for each in self.state.equations if not each.is_deleted]

    @property
    def chosen(self) -> KeptEquation | None:
        """The equation that every job and download takes."""
        return next((each for each in self.equations if each.id == self.state.chosen), None)

    def front_of(self, kept: KeptEquation) -> Front | None:
        """Return the derivation that an equation comes from."""
        return None if kept.front is None else self.state.fronts[kept.front]

    def content(self, file: str) -> bytes:
        """Read one of the project's equation files."""
        return inside(self.folder, file).read_bytes()

    def equation(self, file: str) -> Equation:
        """Return the equation in one of the project's files."""
        return equation_in(self.content(file))

    def is_from_other_tests(self, front: Front | None) -> bool:
        """Return whether a derivation had other tests than those on screen."""
        with suppress(InputError):  # the table cannot be read
            return front is not None and front.tests != self.review.fingerprint(DeriveSpec.model_fields)
        return False


@lru_cache(256)
def equation_in(content: bytes) -> Equation:
    """Read an equation from its file's content, once."""
    return from_toml(content, "The equation's file")
