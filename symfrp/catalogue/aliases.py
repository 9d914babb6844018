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
    # Steel bars and stirrups. A clause for steel has its own symbol for the ratio, so that it never takes rho_f.
    "rho_l": ("rho", "rho_s", "reinforcement ratio"),
    "fy": ("fyl", "fsy", "fym", "yield stress", "yield strength"),
    "rho_v": ("rho_sv", "rho_sw", "stirrup ratio"),
    "fyv": ("fyw", "fyt"),
    "rvfy": ("rho_v fy", "rho_v fyv"),
    "Asv": ("Asw",),
    "dg": ("Dmax", "aggregate size"),
    "Dlower": ("dg", "Dmax", "aggregate size"),
    "Es": ("Ea",),
    # FRP for shear
    "ffu": ("ffrp",),
    "wf_sf": ("wf/sf",),
    "dfv_d": ("dfv/d",),
    "rb_db": ("rb/db",),
    "beta": ("fibre angle", "fiber angle"),
    "scheme": ("wrapping", "wrapping scheme"),
    # Walls and tubes
    "hw_lw": ("hw/lw",),
    "rtfy": ("rho_t fyt", "rho_h fyh"),
    "rho_t": ("rho_h", "rho_wh"),
    "fyt": ("fyh",),
    "B": ("b",),
    "H": ("h",),
    "N": ("axial load",),
    "sigma0": ("sigma_v", "vertical stress"),
    "fv0": ("fvk0", "fvm0", "cohesion"),
}

MEASURED_PARAMETERS = frozenset({"dfv_d", "dg", "Dlower", "efu", "Es", "rb_db"})
"""The parameters that a table can give under an alias or by a recipe. Any other is set by its own name alone."""

LEVEL_ALIASES = {
    "cfrp": "carbon",
    "gfrp": "glass",
    "afrp": "aramid",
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
