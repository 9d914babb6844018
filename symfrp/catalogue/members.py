"""Whether a table's tests are of the kind of member, and the result, that a clause is written for.

Having every input is not enough: a beam with FRP bars has all that a clause for steel bars asks for. So the table's
other columns are read as signs of what was tested.
"""

import re
from typing import NamedTuple

import pandas as pd

from symfrp.algebra.naming import name_key
from symfrp.catalogue.aliases import ALIASES
from symfrp.catalogue.matching import Matcher
from symfrp.columns import split_header
from symfrp.errors import setting


class Sign(NamedTuple):
    """Something about the specimens, and the names of the columns that show it."""

    meaning: str
    names: tuple[str, ...]
    """Each stands for its aliases too."""
    exactly: str = ""
    """A name in which case matters: Av is a stirrup's area, and av a shear span."""


FRP = Sign("FRP", ("Ef", "ffu", "efu", "Af", "rho_f", "rho_frp", "tf", "Efv", "Afv"))
BONDED_FRP = Sign("bonded FRP", ("tf", "wf", "wf_sf", "dfv"))
STEEL = Sign("steel bars", ("fy",))
STIRRUPS = Sign("shear reinforcement", ("rho_v", "rvfy", "Asv", "fyv", "Afv", "rho_fv"), exactly="Av")
FIBRES = Sign("fibres that carry shear", ("Vf", "fibre volume", "fiber volume", "lf/df"))
AXIAL_LOAD = Sign("an axial load", ("N", "n_axial", "sigma0", "sigma_cp"))
ECCENTRICITY = Sign("an eccentric load", ("e", "e0", "e/D", "eccentricity"))
SLAB = Sign("a slab on a column", ("u0", "bo"))
WALL = Sign("a wall", ("lw", "hw_lw"))
MASONRY = Sign("masonry", ("fm", "fv0"))
WALL_STEEL = Sign("reinforcement", ("fy", "fyt", "rtfy", "rho_t", "rho_l", "rho_v"))
TWO_SIDES = Sign("a section that is not round", ("B",))
DIAMETER = Sign("a round section", ("D", "diameter"))
INNER_STEEL = Sign("steel inside the core", ("ti", "rho_l"))


class Result(NamedTuple):
    """A quantity, and how the names of its column begin."""

    meaning: str
    pattern: str

    def is_in(self, header: str) -> bool:
        """Whether the column goes by such a name."""
        return re.match(self.pattern, name_key(split_header(header)[0]).casefold()) is not None


FRP_SHARE = Result("the FRP's share of the shear", r"vf(rp)?(exp|test|$)|frp(share|contribution)")
DEBONDING_STRAIN = Result("the FRP's strain at debonding", r"(e|eps|epsilon)(fd|db|deb)|debonding")
SHEAR = Result("a shear force", r"v(u|n|max|exp|test|$)|shear")


class Member(NamedTuple):
    """What the clauses of one family ask of a table of tests."""

    without: tuple[Sign, ...] = ()
    shown: Sign | None = None
    """What the table must show, although the formula may have no input for it."""
    result: Result | None = None
    """For a part of a resistance, which has the unit of the whole: only the name tells them apart."""
    wrong_result: Result | None = None
    caveat: str = ""


_NOT_A_PLAIN_BEAM = (FIBRES, AXIAL_LOAD, SLAB, WALL)
_NOT_A_PLAIN_TUBE = (FRP, ECCENTRICITY, INNER_STEEL)

MEMBERS = {
    "beam shear": Member((BONDED_FRP, STEEL, STIRRUPS, AXIAL_LOAD, SLAB, WALL)),
    "beam shear, steel bars": Member((FRP, STIRRUPS, *_NOT_A_PLAIN_BEAM), STEEL),
    "beam shear, steel stirrups": Member((FRP, *_NOT_A_PLAIN_BEAM), STEEL),
    "beam shear, bonded FRP": Member((AXIAL_LOAD, WALL, MASONRY), wrong_result=FRP_SHARE),
    "beam flexure": Member((BONDED_FRP, STEEL, AXIAL_LOAD)),
    "punching": Member((BONDED_FRP, STEEL, STIRRUPS)),
    "punching, steel bars": Member(
        (FRP, STIRRUPS, FIBRES, ECCENTRICITY), STEEL, caveat="the load is taken as concentric, on an interior column"
    ),
    "FRP's share of shear": Member(result=FRP_SHARE),
    "debonding strain": Member(result=DEBONDING_STRAIN),
    "concrete wall shear": Member((MASONRY, FRP), caveat="flexure is not checked, and may govern"),
    "masonry wall": Member((WALL_STEEL, FRP), caveat="this is one mode of failure, and another may govern"),
    "filled tube, circular": Member((*_NOT_A_PLAIN_TUBE, TWO_SIDES), wrong_result=SHEAR),
    "filled tube, rectangular": Member((*_NOT_A_PLAIN_TUBE, DIAMETER), wrong_result=SHEAR),
}
"""By the family that an entry states."""


def mismatches(member: Member, matcher: Matcher) -> list[str]:
    """Half a sentence on each reason why the clause must not be set against the table's results."""
    target = matcher.target or ""
    found = [
        f"{sign}, but the clause is not for that (if the column means something else, add {setting('exclude', header)})"
        for header, sign in _contrary_signs(member, matcher)
    ]
    if member.shown and not _column_showing(member.shown, matcher):
        symbol = member.shown.names[0]
        found.append(f"no column for {symbol}, to show {member.shown.meaning} ({setting('map', {symbol: 'COLUMN'})})")
    if member.result and not member.result.is_in(target):
        found.append(
            f'it gives {member.result.meaning}, but "{target}" is not named as that '
            f"(if it is that, give it the result's symbol with {setting('rename')})"
        )
    if member.wrong_result and member.wrong_result.is_in(target):
        found.append(f'"{target}" is named as {member.wrong_result.meaning}, but the clause gives another quantity')
    return found


def cautions(member: Member, matcher: Matcher) -> list[str]:
    """Half a sentence on each thing that a reader of the clause's numbers must know."""
    signs = [f"{sign}, which the clause leaves out" for _, sign in _contrary_signs(member, matcher)]
    return [*signs, *filter(None, [member.caveat])]


def _contrary_signs(member: Member, matcher: Matcher) -> list[tuple[str, str]]:
    """Each column that shows something that the clause is not for, with those words."""
    shown = {header: sign for sign in member.without if (header := _column_showing(sign, matcher))}
    return [(header, f'"{header}" points to {sign.meaning}') for header, sign in shown.items()]


def _column_showing(sign: Sign, matcher: Matcher) -> str | None:
    """A column of zeros, as for the stirrups of beams that have none, shows nothing."""
    names = [alias for name in sign.names for alias in (name, *ALIASES.get(name, ()))]
    mapped = [matcher.mapping[name] for name in sign.names if name in matcher.mapping]
    exact = [header for header in matcher.headers_named([sign.exactly]) if header.startswith(sign.exactly[:1])]
    for header in (*mapped, *matcher.headers_named(names), *exact):
        if pd.to_numeric(matcher.table[header].astype(object), errors="coerce").fillna(0).any():
            return header
    return None
