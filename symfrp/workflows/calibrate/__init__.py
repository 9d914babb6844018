"""From a mean or nominal equation and its tests to characteristic and design equations."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.calibrate.spec import CalibrateSpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.calibrate.result import Calibrated


@with_keywords_of(CalibrateSpec)
def calibrate(equation: Any, table: Any = None, target: str | None = None, **settings: Any) -> "Calibrated":
    """Find the characteristic and design equations, after EN 1990 Annex D.

    The formula is taken as it is written, with its safety factors at 1. If it was fitted to these tests, its scatter is
    at least that of its held-out folds. If it was fitted to other tests, confirm that with `new_tests`.

    Parameters
    ----------
    equation : Equation, path, name or Derivation
        A derivation, or its folder, also supplies the tests and their cleaning.
    table : DataFrame or path
        The tests, one per row.
    target : str
        The column of measured results. Default: the equation's.

    Examples
    --------
    >>> import symfrp
    >>> calibrate(symfrp.derive("alkali_ageing", "fu (MPa)", "power-law")).design.kind
    'design'
    """
    return result_of(CalibrateSpec.of({"equation": equation, "file": table, "target": target, **settings}))
