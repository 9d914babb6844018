"""Each original workbook as a clean table: the study, the inputs, then the target."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import scipy  # SciPy loads a submodule only when it is used

from symfrp.columns import row_labels

# Rows of the pinned originals that list an earlier test again with other rounding, each with the row that is kept.
# fmt: off
_SHEAR_REPEATS = {122: 78, 123: 83, 125: 86, 302: 189, 312: 194, 313: 195, 316: 196, 437: 283, 440: 288, 446: 299,
    448: 304, 480: 424, 518: 425, 522: 427, 531: 432, 532: 433, 536: 436}
_CONCRETE_REPEATS = {486: 485, 741: 572, 772: 48, 774: 564, 775: 594, 777: 747, 778: 578, 779: 591, 782: 739, 803:
    593, 808: 564, 809: 594, 810: 595, 938: 875, 942: 879, 948: 885, 954: 891, 959: 896, 961: 898, 964: 901, 967: 904,
    971: 908, 975: 912, 978: 915, 980: 917, 991: 834, 995: 838, 1006: 849, 1007: 850, 1009: 852, 1012: 855, 1016: 859,
    1017: 860, 1020: 863, 1022: 865, 1024: 867, 1029: 872, 1031: 874}
# fmt: on


def _tidied(
    original: pd.DataFrame, studies: pd.Series, columns: Mapping[str, pd.Series], repeats: Mapping[int, int]
) -> pd.DataFrame:
    """Return the complete rows, to six figures and with each test once. Studies that list the same test become one."""
    table = pd.DataFrame({"study": studies, **columns}).set_axis(row_labels(original)).dropna()
    table = table.map(lambda cell: float(f"{cell:.6g}") if isinstance(cell, float) else cell)
    codes, names = pd.factorize(table["study"])
    study_of = pd.Series(codes, table.index)
    first, second = study_of[list(repeats)], study_of[list(repeats.values())]
    links = scipy.sparse.coo_array((np.ones(len(first)), (first, second)), shape=(len(names),) * 2)
    merged = (
        pd.Series(names)
        .groupby(scipy.sparse.csgraph.connected_components(links, directed=False)[1])
        .transform(" + ".join)
    )
    table = table.assign(study=merged.to_numpy()[codes]).drop_duplicates(list(columns))
    return table.drop(index=list(repeats)).reset_index(drop=True)


def _first_author(reference: str) -> str:
    return re.split(r"[ ,]", reference)[0]


def beam_shear(original: pd.DataFrame) -> pd.DataFrame:
    """Return the rectangular beams, with each study named by its first author."""
    beams = original[original["Shape"] == "R"]
    authors = (
        beams["Reference"].map(_first_author).replace({"Kotynia": "Kaszubska"})
    )  # one team, under two first authors
    headers = {"b (mm)": "b(mm)", "d (mm)": "d(mm)", "a/d": "a/d", "fc (MPa)": "f`c(Mpa)", "rho (%)": "ρf/配筋率"}
    headers |= {"Ef (GPa)": "Ef(Gpa)", "V (kN)": "Vexp(KN)"}
    return _tidied(beams, authors, {new: beams[old] for new, old in headers.items()}, _SHEAR_REPEATS)


def bar_bond(original: pd.DataFrame) -> pd.DataFrame:
    """Return the pull-out tests. The source gives no key to its codes for surface and fibre."""
    numbers = pd.factorize(original["Reference"])[0] + 1
    studies = original["Reference"].map(_first_author) + [f" {number}" for number in numbers]
    headers = {
        "db (mm)": "Bar diameter (mm)",
        "c/d": "Cover-to-diameter-ratio",
        "l/d": "Bonded-length-to-diameter ratio",
    }
    headers |= {"fc (MPa)": "Concrete compressive strength (MPa)", "Ef (GPa)": "Bar tensile elastic modulus (GPa)"}
    columns = {new: original[old] for new, old in headers.items() if old in original}
    columns["surface"] = original["Bar surface treatment"].map("S{:.0f}".format)
    if "Bar fiber type" in original:  # the UHPC sheet has one fibre, under another spelling
        columns["fibre"] = original["Bar fiber type"].map("F{:.0f}".format)
    return _tidied(original, studies, {**columns, "tau (MPa)": original["Bond strength (MPa)"]}, {})


def slab_punching(original: pd.DataFrame) -> pd.DataFrame:
    """Return the slabs, with each column's shape and sides reduced to its perimeter u0, and the load in kN."""
    first, shape = original["c1"], original["Stütze"]
    perimeter = 2 * (first + original["c2"])
    perimeter = perimeter.mask(shape == "q", 4 * first)  # square
    perimeter = perimeter.mask(shape == "k", np.pi * first)  # circular
    columns = {"d (mm)": original["d"], "u0 (mm)": perimeter.round(1), "rho (%)": original["rho_l"]}
    columns |= {"fc (MPa)": original["fcm,cyl"], "fy (MPa)": original["fym"], "V (kN)": 1000 * original["V_test"]}
    return _tidied(original, original["Forscher"], columns, {})


def concrete_strength(original: pd.DataFrame) -> pd.DataFrame:
    """Return the strength tests. Each mix, to the nearest kilogram, counts as one study."""
    parts = [f"{name} (kg/m^3)" for name in ("cement", "slag", "fly_ash", "water", "plasticiser", "coarse", "fine")]
    table = original.set_axis([*parts, "age (day)", "fc (MPa)"], axis=1)
    is_alike = scipy.spatial.distance.cdist(table[parts], table[parts], "chebyshev") <= 1
    mixes = pd.Series(scipy.sparse.csgraph.connected_components(is_alike)[1] + 1, table.index).map("mix {}".format)
    return _tidied(original, mixes, dict(table.items()), _CONCRETE_REPEATS)
