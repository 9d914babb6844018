"""Planning of the specimens that would give the most information."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.plan.spec import PlanSpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.plan.result import TestPlan


@with_keywords_of(PlanSpec)
def plan(equation: Any, table: Any = None, target: str | None = None, **settings: Any) -> "TestPlan":
    """Propose the specimens that would most reduce the uncertainty of an equation, for the members that will be designed.

    Parameters
    ----------
    equation : Equation, path, name or Derivation
        A derivation, or its folder, also supplies the earlier tests and their cleaning.
    table : DataFrame or path
        The earlier tests, one per row.
    target : str
        The column of measured results. Default: the equation's.

    Examples
    --------
    >>> import symfrp
    >>> len(plan(symfrp.derive("alkali_ageing", "fu (MPa)", "power-law"), tests=4).specimens)
    4
    """
    return result_of(PlanSpec.of({"equation": equation, "file": table, "target": target, **settings}))
