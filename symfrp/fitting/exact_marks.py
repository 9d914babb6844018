"""The numbers that an equation's file marks as exact, because they come from mechanics, geometry or a material."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from symfrp.algebra.printers import number_text
from symfrp.equation import Equation
from symfrp.errors import InputError, quoted
from symfrp.fitting.constants import Constant, Steps

KEY = "exact_numbers"
"""The key in the provenance."""


class Mark(NamedTuple):
    """One number of a step, or all of them."""

    step: str
    size: float | None = None


def read_marks(equation: Equation, symbols: Mapping[str, str]) -> tuple[Mark, ...]:
    """Read the equation's marks, and give each step its new symbol."""
    written = equation.provenance.get(KEY, [])
    if not isinstance(written, list | tuple):
        raise _misspelled(written)
    marks, steps = [_parsed(each) for each in written], [step.symbol for step in equation.steps]
    # The marks of a fitted equation were written by symfrp, and an edit may have removed their steps.
    if equation.origin.fit is None and (strange := [each.step for each in marks if each.step not in steps]):
        raise InputError(f"The equation's {KEY} names {quoted(strange)}, but its steps are {quoted(steps)}.")
    return tuple(each._replace(step=symbols[each.step]) for each in marks if each.step in steps)


def as_provenance(marks: Iterable[Mark]) -> dict[str, list[str]]:
    """Return the entry that passes the marks on to a new equation."""
    written = [step if size is None else f"{step}:{number_text(size)}" for step, size in marks]
    return {KEY: written} if written else {}


def marked(steps: Steps, constants: Sequence[Constant], marks: Iterable[Mark]) -> list[Constant]:
    """List the constants that are marked."""
    found: set[Constant] = set()
    for mark in marks:
        of_step = [each for each in constants if steps[each.step].symbol == mark.step]
        # A change of units can merge the marked number into another, in which case the whole step is marked.
        found.update([each for each in of_step if abs(each.value) == mark.size] or of_step)
    return [each for each in constants if each in found]


def _parsed(written: object) -> Mark:
    if not isinstance(written, str):
        raise _misspelled(written)
    step, colon, number = written.partition(":")
    try:
        return Mark(step.strip(), abs(float(number)) if colon else None)
    except ValueError:
        raise _misspelled(written) from None


def _misspelled(written: object) -> InputError:
    return InputError(f'The equation\'s {KEY} must list steps or their numbers, as in ["k", "V:2"]; got {written!r}.')
