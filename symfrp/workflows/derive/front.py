"""The front, with each member as a complete equation."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from symfrp.assess import OutOfFold
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.workflows.scoring.scores import score

UNSEEN = "unseen error"
_FILE = "front/size-{:02d}.toml"
MEMBER_FILES = tuple(map(_FILE.format, range(1, 101)))
"""The file names that are checked before any work. The file of a larger member is checked when it is written."""


def scored_front(
    front: pd.DataFrame,
    chosen: Equation,
    held_out: OutOfFold,
    tests: TestData,
    recorded: Callable[[Equation, OutOfFold], Equation],
) -> pd.DataFrame:
    """Add a held-out score to each member of the front.

    A member is scored by taking the equation of its size from every fold. The chosen member has the score of the whole
    procedure.
    """
    equations, errors = [], []
    for member, is_chosen in zip(front["equation"], front["chosen"], strict=True):
        own = held_out if is_chosen else held_out.at_size(member.size)
        equations.append(chosen if is_chosen else recorded(_asked_for(member), own))
        errors.append(score(tests, own).headline)
    scored = front.assign(equation=equations)
    scored.insert(2, UNSEEN, pd.Series(errors, dtype=float))
    return scored


def _asked_for(member: Equation) -> Equation:
    """Return the member with the settings that derive it again."""
    settings = {**member.provenance["settings"], "size": member.size}
    return member.with_provenance(settings=settings, steps_sha256=member.steps_sha256)


def write_front(front: pd.DataFrame | None, folder: Path) -> None:
    """Write an equation file for each member of the front."""
    for member in () if front is None else front["equation"]:
        file = folder / _FILE.format(member.size)
        file.parent.mkdir(exist_ok=True)
        member.save(file)


def size_in_name(file: str) -> int | None:
    """Return the size of the member from the path of its file, or None for any other file."""
    found = re.fullmatch(r"(?:.*/)?front/size-(\d+)\.toml", file)
    return int(found[1]) if found else None
