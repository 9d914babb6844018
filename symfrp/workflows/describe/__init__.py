"""A first look at a table: its statistics, its pictures, and what the audit makes of it."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.describe.spec import DescribeSpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.describe.result import Description


@with_keywords_of(DescribeSpec)
def describe(table: Any, target: str | None = None, **settings: Any) -> "Description":
    """Give a table's statistics, and what would spoil a study. Nothing that the audit finds is refused here.

    Parameters
    ----------
    table : DataFrame or path
        The tests, one a row; or the name of a data set.
    target : str
        The column of measured results, for the audit's checks on them.

    Examples
    --------
    >>> describe("alkali_ageing", "fu (MPa)").problems
    []
    """
    return result_of(DescribeSpec.of({"file": table, "target": target, **settings}))
