"""Every explanation of one model or formula, on one table of tests."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.explain.spec import ExplainSpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.explain.result import Explanation


@with_keywords_of(ExplainSpec)
def explain(equation: Any, table: Any = None, target: str | None = None, **settings: Any) -> "Explanation":
    """Show what drives a model: curves, Sobol indices, SHAP values and importance.

    Parameters
    ----------
    equation : Equation, path, name, Derivation or estimator
        A model's name, such as "forest", or an estimator, is first fitted to the tests. A derivation, or its folder,
        also supplies the tests and their cleaning.
    table : DataFrame or path
        The tests, one per row.
    target : str
        The column of measured results. Default: the equation's.

    Examples
    --------
    >>> "total" in " ".join(explain("power-law", "alkali_ageing", "fu (MPa)").importance.columns)
    True
    """
    return result_of(ExplainSpec.of({"equation": equation, "file": table, "target": target, **settings}))
