"""A check of whether an equation still holds for new tests."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of
from symfrp.workflows.verify.spec import VerifySpec

if TYPE_CHECKING:
    from symfrp.workflows.verify.result import Verification


@with_keywords_of(VerifySpec)
def verify(equation: Any, table: Any, target: str | None = None, **settings: Any) -> "Verification":
    """Check an equation against any number of new tests. Nothing is fitted for the verdict.

    Parameters
    ----------
    equation : Equation, path, name or Derivation
        A derivation, or its folder, also supplies the earlier tests.
    table : DataFrame or path
        The new tests, one per row.
    target : str
        The column of measured results. Default: the equation's.

    Examples
    --------
    >>> import pandas as pd
    >>> beam = {"b (mm)": 200, "d (mm)": 300, "a/d": 3, "fc (MPa)": 40, "rho (%)": 1, "Ef (GPa)": 45, "V (kN)": 15}
    >>> verify("aci-440-1r-15-shear", pd.DataFrame([beam]), "V (kN)").verdict
    'contradicted'
    """
    return result_of(VerifySpec.of({"equation": equation, "file": table, "target": target, **settings}))
