"""Retention at the end of a service life, by every law, beside the codes' factors."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.durability.spec import DurabilitySpec
from symfrp.workflows.spec import with_keywords_of

if TYPE_CHECKING:
    from symfrp.workflows.durability.result import Durability


@with_keywords_of(DurabilitySpec)
def service_life(table: Any, target: str | None = None, **settings: Any) -> "Durability":
    """Extrapolate accelerated ageing tests to a service life.

    Parameters
    ----------
    table : DataFrame, path or Equation
        Ageing tests, one a row; or a model of retention.
    target : str
        The column of strength, or of retention in %.

    Examples
    --------
    >>> service_life("alkali_ageing", life=75).service.years
    75.0
    """
    from symfrp.workflows.durability.run import JOB
    from symfrp.workflows.job import run_job

    return run_job(JOB, DurabilitySpec.of({"file": table, "target": target, **settings})).result
