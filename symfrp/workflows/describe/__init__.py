"""A first look at a table: its statistics, its figures, and the findings of the audit."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.describe.spec import DescribeSpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.describe.result import Description


@with_keywords_of(DescribeSpec)
def describe(table: Any, target: str | None = None, **settings: Any) -> "Description":
    """Return a table's statistics, and the problems that could affect a fit. The audit's findings raise no error here.

    Parameters
    ----------
    table : DataFrame or path
        The tests, one per row, or the name of a data set.
    target : str
        The column of measured results, for the audit's checks on them.

    Examples
    --------
    >>> describe("alkali_ageing", "fu (MPa)").problems
    []
    """
    return result_of(DescribeSpec.of({"file": table, "target": target, **settings}))
