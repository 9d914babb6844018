"""Reading a cell with mixed formatting as the user sees it: struck through, raised or lowered."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from symfrp.columns import SCRIPTS

Position = Literal["base", "super", "sub"]


class Lettering(NamedTuple):
    """The parts of a font that change what a cell means."""

    is_struck: bool = False
    position: Position = "base"


class Run(NamedTuple):
    """A stretch of a cell's text in one font."""

    text: str
    lettering: Lettering


def shown_text(runs: Sequence[Run]) -> str:
    """Join the runs, so that 39 with a raised 1 is 39¹ and not 391.

    Struck text is left out if the cell has other text too. After a letter a run stays plain, as in fc and mm2.
    """
    standing = runs if is_struck(runs) else [run for run in runs if not run.lettering.is_struck]
    is_mixed = len({run.lettering.position for run in standing}) > 1
    text = ""
    for position, alike in groupby(standing, lambda run: run.lettering.position):
        part = "".join(run.text for run in alike)
        is_plain = position == "base" or not is_mixed or text[-1:].isalpha()
        text += part if is_plain else part.translate(_script_forms(position))
    return text


def is_struck(runs: Sequence[Run]) -> bool:
    """Return whether all of the text is struck through."""
    return {run.lettering.is_struck for run in runs if run.text.strip()} == {True}


def is_corrected(runs: Sequence[Run]) -> bool:
    """Return whether some of the text is struck through, and some is not."""
    return {run.lettering.is_struck for run in runs if run.text.strip()} == {True, False}


@cache
def _script_forms(position: Position) -> dict[int, str]:
    """Map each character that Unicode can raise, or lower, to that form."""
    forms = {}
    for form in re.findall(f"[{SCRIPTS}]", "".join(map(chr, range(0x3000)))):
        tag, _, code = unicodedata.decomposition(form).partition(" ")
        if tag == f"<{position}>":
            forms[int(code, 16)] = form
    return {**forms, ord("-"): forms[ord("\N{MINUS SIGN}")]}
