"""The equations that ship with symfrp, and any that the user adds."""

from symfrp.equation import Equation
from symfrp.equation.locating import catalogue_files
from symfrp.files import PathLike

STATUS_NOTE = (
    "No clause was checked against its standard. Confirmed: two secondary sources agree. One source: one does. "
    "Unverified: from memory alone."
)


def catalogue() -> dict[str, Equation]:
    """Every entry of the catalogue, by name.

    Examples
    --------
    >>> "csa-s806-12-shear" in catalogue()
    True
    """
    return {name: Equation.load(file) for name, file in catalogue_files().items()}


def find_equation(name: PathLike) -> Equation:
    """An equation file, or an entry of the catalogue by name, as `Equation.load` opens it."""
    return Equation.load(name)
