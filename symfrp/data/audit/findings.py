"""The audit's findings, and the single error that lists every problem."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from symfrp.errors import InputError

Outcome = Literal["done", "refused", "listed"]
AcceptedValues = Mapping[str, Collection[Any]]
"""By header, the rows whose unusual values the user says are right."""


class Finding(NamedTuple):
    """One finding of the audit or of screening. The text of a refused finding ends with the option that resolves it."""

    outcome: Outcome
    text: str
    header: str = ""
    """The column that it is about, if it is about one."""
    rows: tuple[Any, ...] = ()
    """The rows that it is about, numbered as in the file."""
    study: str = ""
    """The study that it is about, if it is about one."""
    about: str = ""
    """For a table of studies: the text without the study's name or any advice."""
    is_screened: bool = False
    """Whether the setting `screen` acts on it."""
    is_unsafe: bool = False
    """Whether its tests lie on the unsafe side of the rest. Such tests decide the safety margin."""
    is_of_screening: bool = False
    """Whether screening found it, and not the audit."""
    other_headers: tuple[str, ...] = ()
    """Other columns that are in doubt in those rows."""
    needs_review: bool = True
    """Whether the values in its rows should be checked against their source."""

    @classmethod
    def on_study(
        cls, study: str, about: str, header: str, rows: tuple[Any, ...], is_screened: bool = False
    ) -> "Finding":
        """Make a listed finding about one study. With an empty name, the finding is about all the tests."""
        return cls("listed", f'"{study}": {about}' if study else about, header, rows, study, about, is_screened)


def are_accepted(accepted: AcceptedValues, header: str, rows: Sequence[Any]) -> np.ndarray:
    """Mark those of these rows whose value in a column is accepted."""
    return pd.Index(rows).isin(accepted.get(header, ()))


def refuse_all(findings: Iterable[Finding]) -> None:
    """Raise one InputError for everything that was refused."""
    problems = list(dict.fromkeys(each.text for each in findings if each.outcome == "refused"))
    if len(problems) > 1:
        numbered = "".join(f"\n{number}. {text}" for number, text in enumerate(problems, start=1))
        raise InputError(f"The tests have {len(problems)} problems.{numbered}")
    if problems:
        raise InputError(problems[0])
