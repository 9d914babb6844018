"""The other names under which databases list a clause's inputs, and inputs that follow from others."""

from typing import NamedTuple

ALIASES = {
    "bw": ("b", "width", "web width"),
    "d": ("deff", "effective depth"),
    "h": ("total depth", "height"),
    "a": ("av", "shear span"),
    "a_d": ("a/d", "av/d", "M/Vd", "shear span ratio"),
    "fc": ("fcm", "fcyl", "concrete strength"),
    "fcm": ("fc",),
    "fco": ("fc0", "fc"),
    "fctm": ("fct", "ft"),
    "fcu": ("cube strength",),
    "rho": ("rho_f", "rho_l", "rho_frp", "reinforcement ratio"),
    "Ef": ("Efrp", "Efl"),
    "db": ("bar diameter",),
    "le": ("lb", "embedment", "embedment length"),
    "le_db": ("le/db", "l/d", "l/db", "le/d", "lb/db"),
    "C_db": ("c/d", "c/db"),
    "dcs_db": ("dcs/db", "c/d", "c/db"),
    "cc_db": ("cc/db", "c/d", "c/db"),
    "c": ("C", "cover"),
    "b": ("bc", "bm"),
    "lb": ("L", "lf", "bonded length", "bond length"),
    "t": ("tf",),
    "efu": ("epsilon_fu", "eps_fu"),
    "fibre": ("fiber",),
    "TP": ("T", "temperature"),
    "ED": ("t", "time", "exposure"),
}

LEVEL_ALIASES = {
    "cfrp": "carbon",
    "gfrp": "glass",
    "afrp": "aramid",
    "brick": "clay brick",
    "lecce stone": "calcarenite",
}


class Recipe(NamedTuple):
    """How to work out an input that a table lacks, from others that it has."""

    formula: str
    needs: dict[str, str]
    """Each symbol in the formula, with its unit."""
    unit: str
    caveat: str = ""


RECIPES = {
    "a_d": Recipe("a / d", {"a": "mm", "d": "mm"}, ""),
    "le_db": Recipe("le / db", {"le": "mm", "db": "mm"}, ""),
    **{symbol: Recipe("c / db", {"c": "mm", "db": "mm"}, "") for symbol in ("C_db", "dcs_db", "cc_db")},
    "rho": Recipe("Af / (bw * d)", {"Af": "mm^2", "bw": "mm", "d": "mm"}, "fraction"),
    "h": Recipe("d", {"d": "mm"}, "mm", "so the shear depth is 0.9 d"),
    "fcu": Recipe("fc / 0.8", {"fc": "MPa"}, "MPa", "a usual ratio of cylinder to cube"),
    "fbtm": Recipe("0.1 * fbm", {"fbm": "MPa"}, "MPa", "as the guide allows"),
    "bo": Recipe("u0 + 4 * d", {"u0": "mm", "d": "mm"}, "mm", "for a rectangular interior column"),
}
