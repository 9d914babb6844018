"""The main job: from a table of tests to an equation, its held-out score and its exports."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.derive.result import Derivation


@with_keywords_of(DeriveSpec)
def derive(table: Any, target: str, method: Any = None, **settings: Any) -> "Derivation":
    """Derive an equation from tests, and score the whole procedure on studies that it has not seen.

    Parameters
    ----------
    table : DataFrame or path
        The tests, one per row; or the name of a data set.
    target : str
        The column of measured results.
    method : str or estimator
        "gep" (the default), "anfis", "power-law", "linear" or "quadratic", or one of symfrp's own estimators.

    Examples
    --------
    >>> result = derive("alkali_ageing", "fu (MPa)", "power-law")
    >>> result.equation.kind
    'mean'
    """
    return result_of(DeriveSpec.of({"file": table, "target": target, "method": method, **settings}))
