"""Whether a table's tests are of the kind of member, and the result, that a clause is written for.

Having every input is not enough: a beam with FRP bars has all that a clause for steel bars needs. So the kinds of
the table's other columns are read as signs of what was tested. The glossary says what each kind shows.
"""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from symfrp.catalogue.matching import Matcher
from symfrp.catalogue.reasons import NoColumnError
from symfrp.equation.origin import SafeSide
from symfrp.errors import InputError, setting
from symfrp.glossary import kind_named, recognise

FRP = "FRP"
BONDED_FRP = "bonded FRP"
STEEL = "steel bars"
STIRRUPS = "shear reinforcement"
FIBRES = "fibres that carry shear"
AXIAL_LOAD = "an axial load"
ECCENTRICITY = "an eccentric load"
SLAB = "a slab on a column"
WALL = "a wall"
MASONRY = "masonry"
WALL_STEEL = "reinforcement"
TWO_SIDES = "a section that is not round"
DIAMETER = "a round section"
INNER_STEEL = "steel inside the core"

STEEL_SYMBOL = "fy"
"""A column that is mapped to this symbol shows steel bars, even if the clause has no such input."""

_FRP_SHARE, _SHEAR = "FRP shear resistance", "shear resistance"


class FamilyRequirements(NamedTuple):
    """What the clauses of one family require of a table of tests."""

    without: tuple[str, ...] = ()
    """The features that no column may show."""
    needs_steel: bool = False
    """Whether a column must show steel bars."""
    result: str = ""
    """The kind that the results must have. A part of a resistance has the unit of the whole, so the unit does not show it."""
    wrong_results: tuple[str, ...] = ()
    caveat: str = ""
    with_kinds: tuple[str, ...] = ()
    """A column must have one of these kinds."""
    without_kinds: tuple[str, ...] = ()
    """No column may have one of these kinds, unless it holds only zeros."""


_NOT_A_PLAIN_BEAM = (FIBRES, AXIAL_LOAD, SLAB, WALL)
_NOT_A_PLAIN_TUBE = (FRP, ECCENTRICITY, INNER_STEEL)
_AXIAL = ("axial resistance", "axial load")
_NOT_A_SHEAR = ("ultimate load", "yield load", *_AXIAL)
_STRONGER_IN_BENDING = ("prestress", "flange width", "flange thickness")
_NOT_ONE_BONDED_PIECE = ("count", "effective depth", "shear span", "shear span ratio", "span")

MEMBERS = {
    "beam shear": FamilyRequirements((BONDED_FRP, STEEL, STIRRUPS, AXIAL_LOAD, SLAB, WALL)),
    "beam shear, steel bars": FamilyRequirements((FRP, STIRRUPS, *_NOT_A_PLAIN_BEAM), needs_steel=True),
    "beam shear, steel stirrups": FamilyRequirements((FRP, *_NOT_A_PLAIN_BEAM), needs_steel=True),
    "beam shear, bonded FRP": FamilyRequirements((AXIAL_LOAD, WALL, MASONRY), wrong_results=(_FRP_SHARE,)),
    "beam flexure": FamilyRequirements((BONDED_FRP, STEEL, AXIAL_LOAD)),
    "punching": FamilyRequirements((BONDED_FRP, STEEL, STIRRUPS)),
    "punching, steel bars": FamilyRequirements(
        (FRP, STIRRUPS, FIBRES, ECCENTRICITY),
        needs_steel=True,
        caveat="the load is taken as concentric, on an interior column",
    ),
    "FRP's share of shear": FamilyRequirements(result=_FRP_SHARE),
    "debonding strain": FamilyRequirements(result="debonding strain"),
    "concrete wall shear": FamilyRequirements((MASONRY, FRP), caveat="flexure is not checked, and may govern"),
    "masonry wall": FamilyRequirements((WALL_STEEL, FRP), caveat="this is one mode of failure, and another may govern"),
    "filled tube, circular": FamilyRequirements((*_NOT_A_PLAIN_TUBE, TWO_SIDES), wrong_results=(_SHEAR,)),
    "filled tube, rectangular": FamilyRequirements((*_NOT_A_PLAIN_TUBE, DIAMETER), wrong_results=(_SHEAR,)),
    "limit, FRP beam": FamilyRequirements(
        (BONDED_FRP, STEEL, *_NOT_A_PLAIN_BEAM),
        wrong_results=_NOT_A_SHEAR,
        without_kinds=(*_STRONGER_IN_BENDING, "wrapping scheme"),
    ),
    "limit, steel beam": FamilyRequirements(
        (FRP, *_NOT_A_PLAIN_BEAM), wrong_results=_NOT_A_SHEAR, without_kinds=("prestress",)
    ),
    "limit, steel column": FamilyRequirements(
        (FRP, FIBRES, SLAB, WALL), wrong_results=_AXIAL, without_kinds=_STRONGER_IN_BENDING
    ),
    "limit, FRP column": FamilyRequirements(
        (BONDED_FRP, STEEL, FIBRES, SLAB, WALL), wrong_results=_AXIAL, without_kinds=_STRONGER_IN_BENDING
    ),
    "limit, bond stress": FamilyRequirements(result="bond strength"),
    "limit, pull-out force": FamilyRequirements(
        with_kinds=("bonded length", "bonded length ratio"), without_kinds=_NOT_ONE_BONDED_PIECE
    ),
    "limit, sheet force": FamilyRequirements(
        (STEEL, STIRRUPS, AXIAL_LOAD), with_kinds=("bonded length", "length"), without_kinds=_NOT_ONE_BONDED_PIECE
    ),
    "limit, strengthened beam": FamilyRequirements(
        (AXIAL_LOAD, WALL, MASONRY), wrong_results=(_FRP_SHARE, "cracking load"), with_kinds=("FRP thickness",)
    ),
    "limit, masonry wall": FamilyRequirements((WALL_STEEL, FRP), wrong_results=_AXIAL),
    "limit, concrete wall": FamilyRequirements(
        (MASONRY, FRP, FIBRES), wrong_results=_AXIAL, without_kinds=("prestress",)
    ),
}
"""The requirements, by the family that an entry states."""


def mismatches(member: FamilyRequirements, safe_side: SafeSide | None, matcher: Matcher) -> list[InputError]:
    """List each reason why the clause must not be compared with the table's results."""
    found = [
        InputError(f"{sign}, but the clause is not for that (if the column means something else, add {_other(header)})")
        for header, sign in _contrary_signs(member, matcher)
    ]
    if member.needs_steel and not _column_showing(STEEL, matcher):
        remedy = setting("kinds", {"COLUMN": "yield stress"})
        found.append(NoColumnError(f"no column for {STEEL_SYMBOL}, to show {STEEL} ({remedy})"))
    if member.with_kinds and not _column_of(member.with_kinds, matcher):
        found.append(NoColumnError(f'no column of the kind "{member.with_kinds[0]}"'))
    if header := _column_of(member.without_kinds, matcher):
        found.append(
            InputError(f'"{header}" is read as the {matcher.kind(header).meaning}, which it does not allow for')
        )
    target = matcher.target or ""
    kind = matcher.kind(target)
    if member.result and not kind.is_a(member.result):
        remedy = setting("kinds", {target: member.result})
        meaning = kind_named(member.result).meaning
        found.append(InputError(f'it gives the {meaning}, but "{target}" is not read as that (if it is, add {remedy})'))
    is_other_side = bool(safe_side and kind.safe_side) and safe_side != kind.safe_side
    if any(map(kind.is_a, member.wrong_results)) or is_other_side:
        found.append(
            InputError(
                f'"{target}" is read as the {kind.meaning}, but the clause gives another quantity '
                f"(if the column means something else, add {_other(target)})"
            )
        )
    return found


def cautions(member: FamilyRequirements, matcher: Matcher) -> list[str]:
    """List, in half sentences, what a reader of the clause's numbers must know."""
    signs = [f"{sign}, which the clause leaves out" for _, sign in _contrary_signs(member, matcher)]
    return [*signs, *filter(None, [member.caveat])]


def _other(header: str) -> str:
    return setting("kinds", {header: "unknown"})


def _contrary_signs(member: FamilyRequirements, matcher: Matcher) -> list[tuple[str, str]]:
    """List each column that shows a feature that the clause does not cover, with a description."""
    shown = {header: sign for sign in member.without if (header := _column_showing(sign, matcher))}
    return [(header, f'"{header}" points to {sign}') for header, sign in shown.items()]


def _column_showing(sign: str, matcher: Matcher) -> str | None:
    """Find a column that shows a feature.

    A column of zeros, as for the stirrups of beams that have none, shows nothing.
    """
    mapped = [(header, recognise(symbol)) for symbol, header in matcher.mapping.items()]
    showing = (header for header, kind in (*mapped, *matcher.free_kinds.items()) if sign in kind.shows)
    return _first_with_values(showing, matcher)


def _column_of(kinds: tuple[str, ...], matcher: Matcher) -> str | None:
    return _first_with_values(
        (header for header, kind in matcher.free_kinds.items() if any(map(kind.is_a, kinds))), matcher
    )


def _first_with_values(headers: Iterable[str], matcher: Matcher) -> str | None:
    for header in headers:
        numbers = pd.to_numeric(matcher.table[header].astype(object), errors="coerce")
        if numbers.fillna(0).any() or matcher.kind(header).holds == "categories":
            return header
    return None
