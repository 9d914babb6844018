"""The equations that ship with symfrp, and any that the user adds."""

from functools import lru_cache
from pathlib import Path

from symfrp.equation import Equation
from symfrp.equation.locating import catalogue_files, possible_limit_files
from symfrp.files import PathLike

STATUS_NOTE = (
    "No clause was checked against its standard. Confirmed: two secondary sources agree. One source: one does. "
    "Unverified: from memory alone."
)


def catalogue() -> dict[str, Equation]:
    """Return every entry of the catalogue, by name.

    Examples
    --------
    >>> "csa-s806-12-shear" in catalogue()
    True
    """
    return _load_each(catalogue_files())


def limits() -> dict[str, Equation]:
    """Return the entries of the catalogue that are limits of mechanics, by name.

    Examples
    --------
    >>> limits()["limit-frp-beam-flexure"].origin.limit
    'upper'
    """
    return {name: each for name, each in _load_each(possible_limit_files()).items() if each.origin.limit}


def _load_each(files: dict[str, Path]) -> dict[str, Equation]:
    return {name: _loaded(file, file.stat().st_mtime_ns) for name, file in files.items()}


@lru_cache(maxsize=256)
def _loaded(file: Path, _changed: int) -> Equation:
    """Read a file. The time of its last change is part of the cache's key."""
    return Equation.load(file)


def find_equation(name: PathLike) -> Equation:
    """Open an equation file, or an entry of the catalogue by name, as `Equation.load` does."""
    return Equation.load(name)
