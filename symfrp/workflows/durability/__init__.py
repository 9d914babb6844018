"""Retention at the end of a service life, by every law, beside the codes' factors."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.durability.spec import DurabilitySpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.durability.result import Durability


@with_keywords_of(DurabilitySpec)
def service_life(table: Any, target: str | None = None, **settings: Any) -> "Durability":
    """Extrapolate accelerated ageing tests to a service life.

    Parameters
    ----------
    table : DataFrame, path or Equation
        Ageing tests, one per row, or a model of retention.
    target : str
        The column of strength, or of retention in %.

    Examples
    --------
    >>> service_life("alkali_ageing", life=75).service.years
    75.0
    """
    return result_of(DurabilitySpec.of({"file": table, "target": target, **settings}))
