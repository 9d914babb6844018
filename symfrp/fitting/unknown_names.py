"""Distinguishing a constant to fit, such as C1, from a column whose name is misspelt."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from symfrp.algebra.expression import Name, Number, walk
from symfrp.equation import Lookup, Step
from symfrp.errors import InputError, listed, setting
from symfrp.fitting.products import products_in

_GREEK = "alpha|beta|gamma|delta|zeta|eta|theta|kappa|mu|xi|phi|psi|omega"
_USUAL = re.compile(rf"[A-Za-z]_?\d+|[CcKk]|(?:{_GREEK})(?:_?\d+)?")
"""The names that engineers give to constants."""
_NUMBERED = re.compile(r"_?\d+$")
_ALIKE = 0.6


def likely_column(name: str, symbols: Collection[str]) -> str | None:
    """Return the symbol that the name is probably a misspelling of, if there is one."""
    folded = name.casefold()

    def is_likely(symbol: str) -> bool:
        other = symbol.casefold()
        if folded == other or folded in other.split("_"):
            return True
        if _USUAL.fullmatch(name):  # t2 may be meant as t1, but d0 is not meant as d
            return all(map(_NUMBERED.search, (folded, other))) and _NUMBERED.sub("", folded) == _NUMBERED.sub("", other)
        is_short_pair = folded[0] == other[0] and min(len(folded), len(other)) <= 2
        return is_short_pair or likeness(symbol) >= _ALIKE

    def likeness(symbol: str) -> float:
        return SequenceMatcher(None, folded, symbol.casefold()).ratio()

    return max(filter(is_likely, symbols), key=likeness, default=None)


def unknown_name_error(name: str, symbols: Collection[str], numeric: Sequence[str], can_fit: bool) -> InputError:
    """Build the error for an unknown name, with a suggestion of what may be meant.

    `symbols` holds the symbols of all the columns, and `numeric` those that a formula may use.
    """
    column = likely_column(name, symbols)
    sentences = [f'The formula uses "{name}", which is not a numeric input.']
    if column not in (None, name):
        sentences.append(f'Did you mean "{column}"?')
    if can_fit:
        sentences.append("To fit it as a constant, give it a name such as C1.")
    elif column is None:
        sentences.append(f"Write a number in its place, or fit it as a constant with {setting('refit')}.")
    return InputError(" ".join([*sentences, f"The symbols are {listed(numeric, 30)}."]))


def require_separate(steps: Sequence[Step | Lookup], unknowns: Collection[str], numeric: Sequence[str]) -> None:
    """Refuse a name that only multiplies another constant, as h does in C1 * b * h. It is likely a missing column."""
    formulas = [step.formula for step in steps if isinstance(step, Step)]
    uses = [node.name for formula in formulas for node in walk(formula) if isinstance(node, Name)]
    for product in (each for formula in formulas for each in products_in(formula)):
        names = [each.node.name for each in product.factors if isinstance(each.node, Name)]
        names = [name for name in names if name in unknowns and uses.count(name) == 1]
        has_number = any(isinstance(each.node, Number) and each.sign > 0 for each in product.factors)
        unusual = [name for name in names if not _USUAL.fullmatch(name)]
        if len(names) > 1 or (unusual and has_number):
            raise InputError(
                f'The formula uses "{(unusual or names)[-1]}", which is not a numeric input. Nor can it be fitted as a '
                f"constant, because it only scales another one. The symbols are {listed(numeric, 30)}."
            )
