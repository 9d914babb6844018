"""A clause's inputs that follow from other columns, and other names for the levels of its categories."""

from typing import NamedTuple

MEASURED_PARAMETERS = frozenset({"dfv_d", "dg", "Dlower", "efu", "Es", "rb_db"})
"""The parameters that a table can give by their kind or by a recipe. Any other parameter is set only by its name."""

LEVEL_ALIASES = {
    **dict.fromkeys(("cfrp", "c", "carbon frp", "carbon fibre", "carbon fiber"), "carbon"),
    **dict.fromkeys(
        ("gfrp", "g", "glass frp", "glass fibre", "glass fiber", "e-glass", "ecr-glass", "s-glass"), "glass"
    ),
    **dict.fromkeys(("afrp", "a", "aramid frp", "aramid fibre", "aramid fiber"), "aramid"),
    "brick": "clay brick",
    "lecce stone": "calcarenite",
    **dict.fromkeys(("full wrap", "full", "wrapped"), "wrap"),
    **dict.fromkeys(("u-wrap", "u wrap", "u-jacket"), "u"),
    **dict.fromkeys(("sides", "two sides", "side bonded"), "side"),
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
    "rho_l": Recipe("As / (bw * d)", {"As": "mm^2", "bw": "mm", "d": "mm"}, "fraction"),
    "rho_v": Recipe("Asv / (bw * s)", {"Asv": "mm^2", "bw": "mm", "s": "mm"}, "fraction"),
    "rvfy": Recipe("rho_v * min(fyv, 420)", {"rho_v": "fraction", "fyv": "MPa"}, "MPa", "with ACI's limit on fyv"),
    "efu": Recipe("ffu / Ef", {"ffu": "MPa", "Ef": "MPa"}, "fraction"),
    "wf_sf": Recipe("wf / sf", {"wf": "mm", "sf": "mm"}, ""),
    "dfv_d": Recipe("dfv / d", {"dfv": "mm", "d": "mm"}, ""),
    "hw_lw": Recipe("hw / lw", {"hw": "mm", "lw": "mm"}, ""),
    "rtfy": Recipe("rho_t * fyt", {"rho_t": "fraction", "fyt": "MPa"}, "MPa"),
    "N": Recipe("sigma0 * L * t", {"sigma0": "MPa", "L": "mm", "t": "mm"}, "N"),
    "ft": Recipe("1.5 * tau0", {"tau0": "MPa"}, "MPa", "as the Italian commentary has it"),
}
