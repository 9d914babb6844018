"""Public test databases by name, fetched from a pinned commit and checked by hash."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from symfrp.data import read_table
from symfrp.datasets import tidying
from symfrp.datasets.alkali_ageing import ALKALI_AGEING_CREDIT, load_alkali_ageing
from symfrp.errors import InputError, quoted, suggestion

HOST = "https://raw.githubusercontent.com"


class Original(NamedTuple):
    """A file as its authors published it, pinned by commit and hash."""

    file: str
    place: str
    """Repository, commit and path."""
    sha256: str


class Dataset(NamedTuple):
    """A named database: whom to credit, where its original is, and how that is tidied."""

    about: str
    credit: str
    licence: str
    original: Original | None = None
    tidy: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame
    sheet: str | None = None


_SHEAR = Original(
    "frp_beam_shear.xls",
    "hunter137/FRP-RC-Shear/d5e7086e574947fab9895b40a7bddb558ff21252/data/testdata.xls",
    "eea156179c65232dc5a7e1bd59e4327603632eed18560bacfa9478240e4b019d",
)
_BOND = Original(
    "frp_bar_bond.xlsx",
    "Simwanda/bond-strength-reliability-FRP-UHPC/934e3f85059df6288ddd77ad06266c0760607d9a/data/Final_Subgroups_Bond_Database.xlsx",
    "1cb0d461e50c26c7f090bad3b66f2c59ca6d518d948bd146dc08a76253b18208",
)
_PUNCHING = Original(
    "slab_punching.xlsx",
    "Parhamzn/EuroCode2-Enhanced-Punching-Shear-Formula/61f8c7fa9844561652ac934fe52b32b01e81d711/data/Daten_Siburg.xlsx",
    "40a32bf41e6e4d79fc1457c99227c0a93e843354bdf0646ed9b16e3a2e3695ff",
)
_CONCRETE = Original(
    "concrete_strength.xls",
    "calabkim/KIM12-R-Package/90c61180098c3b4f2079d6e4b1b7ddb1cbd45373/rawdata/Concrete_Data.xls",
    "e038eff553e3780dafb5c398d6e7fb39f6a4533b4df3c19fda9c5efea75bf917",
)
_SIMWANDA = "L. Simwanda; the primary studies are cited in the original"

DATASETS = {
    "frp_beam_shear": Dataset(
        "shear of FRP-reinforced beams without stirrups",
        "Liang et al., FRP-ShearPred, doi 10.5281/zenodo.19503522",
        "MIT",
        _SHEAR,
        tidying.beam_shear,
    ),
    "frp_bar_bond_seawater": Dataset(
        "pull-out of FRP bars from seawater concrete", _SIMWANDA, "MIT", _BOND, tidying.bar_bond, "FRP_SWSSC"
    ),
    "frp_bar_bond_uhpc": Dataset(
        "pull-out of FRP bars from UHPC", _SIMWANDA, "MIT", _BOND, tidying.bar_bond, "FRP_UHPC_Pullout"
    ),
    "slab_punching": Dataset(
        "punching of steel-reinforced slabs", "C. Siburg, RWTH Aachen, 2014", "MIT", _PUNCHING, tidying.slab_punching
    ),
    "concrete_strength": Dataset(
        "strength of concrete mixes", "I-Cheng Yeh, 1998", "free with credit", _CONCRETE, tidying.concrete_strength
    ),
    "alkali_ageing": Dataset(
        "strength of FRP bars aged in alkali; bundled", ALKALI_AGEING_CREDIT, "published measurements"
    ),
}


def load_dataset(name: str) -> pd.DataFrame:
    """Return a named data set as a tidy table, with the target last.

    If SYMFRP_DATA is set, the original is read from that folder and is not downloaded.

    Parameters
    ----------
    name : str
        A key of `DATASETS`.

    Examples
    --------
    >>> len(load_dataset("alkali_ageing"))
    30
    """
    if (dataset := _named(name)).original is None:
        return load_alkali_ageing()
    return dataset.tidy(read_table(original_file(name), dataset.sheet))


def load_every_row(name: str) -> pd.DataFrame:
    """Return the table that every job reads: the rows of `load_dataset`, and then any tests that gave no result."""
    return load_alkali_ageing(with_untestable=True) if _named(name).original is None else load_dataset(name)


def original_file(name: str) -> Path:
    """Return the path of the workbook as its authors saved it."""
    if (original := _named(name).original) is None:
        raise InputError(f"{name} comes with symfrp, and has no original workbook.")
    return _fetch(original)


def _named(name: str) -> Dataset:
    if name not in DATASETS:
        raise InputError(f'There is no data set "{name}".{suggestion(name, DATASETS)} Choose from {quoted(DATASETS)}.')
    return DATASETS[name]


def _fetch(original: Original) -> Path:
    import pooch

    address = f"{HOST}/{original.place}"
    if folder := os.environ.get("SYMFRP_DATA"):
        file = Path(folder, original.file)
        if not file.is_file() or pooch.file_hash(str(file)) != original.sha256:
            raise InputError(f"{file} is missing, or is not the pinned original. Save {address} there.")
        return file
    cache = pooch.os_cache("symfrp")
    try:
        return Path(pooch.retrieve(address, original.sha256, original.file, cache))
    except ValueError:
        raise InputError(f"The file at {address} is not the pinned original: its hash differs.") from None
    except OSError:
        raise InputError(
            f"{address} could not be downloaded. Save it as {cache / original.file}, or under that name in a folder "
            "that SYMFRP_DATA names."
        ) from None
