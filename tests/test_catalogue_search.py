"""Searching the catalogue by an engineer's words."""

import pytest

from symfrp.catalogue import catalogue
from symfrp.catalogue.search import search_catalogue

ENTRIES = catalogue()


@pytest.mark.parametrize(
    ("words", "in_name"),
    [
        ("Eurocode", "en-199"),
        ("euroc", "en-199"),
        ("EC2", "en-1992"),
        ("Eurocode 2", "en-1992"),
        ("EN1992-1-1", "en-1992"),
        ("ec 8", "en-1998"),
        ("CFST", "-tube"),
        ("Model Code", "mc2010"),
        ("CSA", "csa-"),
        ("ACI440", "aci-440"),
        ("ACI 440.11", "aci-440-11"),
        ("punching", "punching"),
        ("Turnšek", "turnsek"),
        ("", ""),
    ],
)
def test_it_finds_what_is_meant_and_no_more(words, in_name):
    assert set(search_catalogue(words)) == {name for name in ENTRIES if in_name in name}


def test_every_word_must_match():
    assert search_catalogue("shear of beams, S806") == ["csa-s806-12-shear"]
    assert search_catalogue("EC3") == search_catalogue("timber") == []


def test_bond_finds_bars_and_sheets_sorted_by_family():
    found = search_catalogue("bond")
    assert {"jsce-1997-bond", "csa-s6-14-development-length", "chen-teng-2001-mean", "symfrp-bond-uhpc"} <= set(found)
    families = [ENTRIES[name].origin.family.casefold() for name in found]
    assert families == sorted(families) and "csa-s806-12-shear" not in found
