"""The front, with each member as an equation that stands on its own."""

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
"""Checked before any work. The file of a larger member is checked when it is written."""


def scored_front(
    front: pd.DataFrame,
    chosen: Equation,
    held_out: OutOfFold,
    tests: TestData,
    recorded: Callable[[Equation, OutOfFold], Equation],
) -> pd.DataFrame:
    """A member's score is that of asking every fold for its size. The chosen one's is that of the whole procedure."""
    equations, errors = [], []
    for member, is_chosen in zip(front["equation"], front["chosen"], strict=True):
        own = held_out if is_chosen else held_out.at_size(member.size)
        equations.append(chosen if is_chosen else recorded(_asked_for(member), own))
        errors.append(score(tests, own).headline)
    scored = front.assign(equation=equations)
    scored.insert(2, UNSEEN, pd.Series(errors, dtype=float))
    return scored


def _asked_for(member: Equation) -> Equation:
    """With the settings that derive it again."""
    settings = {**member.provenance["settings"], "size": member.size}
    return member.with_provenance(settings=settings, steps_sha256=member.steps_sha256)


def write_front(front: pd.DataFrame | None, folder: Path) -> None:
    """An equation file for each member."""
    for member in () if front is None else front["equation"]:
        file = folder / _FILE.format(member.size)
        file.parent.mkdir(exist_ok=True)
        member.save(file)


def size_in_name(file: str) -> int | None:
    """The size of the member that a file holds, by its path; None for any other file."""
    found = re.fullmatch(r"(?:.*/)?front/size-(\d+)\.toml", file)
    return int(found[1]) if found else None
