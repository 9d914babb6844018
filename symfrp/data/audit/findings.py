"""What the audit found, and the one refusal that names every problem."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from symfrp.errors import InputError

Outcome = Literal["done", "refused", "listed"]


class Finding(NamedTuple):
    """A refused one ends with the option that settles it."""

    outcome: Outcome
    text: str
    header: str = ""
    """The column that it is about, if it is about one."""
    rows: tuple[Any, ...] = ()
    """The rows that it is about, numbered as in the file."""


def refuse_all(findings: Iterable[Finding]) -> None:
    """Raise one InputError for everything that was refused."""
    problems = list(dict.fromkeys(each.text for each in findings if each.outcome == "refused"))
    if len(problems) > 1:
        numbered = "".join(f"\n{number}. {text}" for number, text in enumerate(problems, start=1))
        raise InputError(f"The tests have {len(problems)} problems.{numbered}")
    if problems:
        raise InputError(problems[0])
