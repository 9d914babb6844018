"""The rivals in a comparison, and the tests on which each may be scored."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from symfrp.assess import Entrant, OutOfFold
from symfrp.assess.formulas import Formula
from symfrp.data import TestData
from symfrp.errors import InputError
from symfrp.regression import PowerLawRegressor
from symfrp.workflows.inputs.clauses import Clauses


@dataclass(frozen=True, eq=False)
class Rival:
    """One row of a ranking."""

    name: str
    """The rival's name. For a clause, this is its name in the catalogue, its file's name or its text."""
    sort: Literal["subject", "power law", "model", "clause"]
    """The type of rival. The subject is the equation that the job is about."""
    rows: np.ndarray
    """A mask of the tests that it may be scored on: for a clause, those in its scope that have its inputs."""
    status: str = ""
    """How well a clause's formula is verified."""
    is_bias_removed: bool = False
    is_derived_again: bool = False
    """Whether it is the procedure behind an equation that was fitted to these tests."""
    is_given: bool = False
    """Whether it is a subject whose mean level was not fitted to these tests."""

    @property
    def has_two_forms(self) -> bool:
        """Whether it is scored both as written and with its bias removed."""
        return self.sort == "clause" or self.is_given

    @property
    def label(self) -> str:
        """Its name in tables, figures and files."""
        return self.name + ", bias removed" * self.is_bias_removed + ", derived again" * self.is_derived_again

    @property
    def form(self) -> str:
        """The form of a formula: "as written" or "bias removed"."""
        return "bias removed" if self.is_bias_removed else "as written"

    def covers(self, rows: np.ndarray) -> bool:
        """Return whether the rival may be scored on all of these tests."""
        return bool(self.rows[rows].all())

    def without_bias(self) -> "Rival":
        """Return the same formula with its bias removed."""
        return replace(self, is_bias_removed=True)


class Subject(NamedTuple):
    """The equation that a job is about. It is compared with each clause in a contest."""

    name: str
    entrant: Entrant | None = None
    """The model to fit to each set of training tests.

    None if the equation was fitted to these tests and its derivation cannot be repeated.
    """
    held_out: OutOfFold | None = None
    """Its predictions under the first split, if they are already known. It then has none under the others."""
    is_given: bool = False
    """Whether it was written or edited by hand, so that its bias is removed as a clause's is."""


def enter(
    tests: TestData, models: Mapping[str, Entrant], clauses: Clauses, subject: Subject | None = None
) -> dict[Rival, Entrant | None]:
    """List the rivals, each with what is fitted for it. A clause is listed once, as it is written."""
    every_test = np.ones(len(tests.target), dtype=bool)
    entries: dict[Rival, Entrant | None] = {}
    if subject is not None:
        entries[Rival(subject.name, "subject", every_test, is_given=subject.is_given)] = subject.entrant
    for name, entrant in models.items():
        is_power_law = isinstance(entrant.model, PowerLawRegressor)
        entries[Rival(name, "power law" if is_power_law else "model", every_test)] = entrant
    for name, entrant in clauses.procedures.items():
        entries[Rival(name, "model", every_test, is_derived_again=True)] = entrant
    for name, binding in clauses.bound.items():
        clause = Rival(name, "clause", clauses.rows_of(name), clauses.status_of(name))
        entries[clause] = Entrant(Formula(binding.equation), tests.table)
    _require_distinct([*entries, *(each.without_bias() for each in entries if each.has_two_forms)])
    return entries


def _require_distinct(rivals: Iterable[Rival]) -> None:
    labels = [each.label for each in rivals]
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f'"{repeated[0]}" names both a model and a formula. Rename the model, or the formula\'s file.')
