"""A fair comparison: every model and clause on the same splits of the same tests."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.compare.spec import CompareSpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.compare.result import Comparison


@with_keywords_of(CompareSpec)
def compare(table: Any, target: str, models: Any = None, **settings: Any) -> "Comparison":
    """Score fitted models, black boxes and code formulas on the same unseen studies.

    Parameters
    ----------
    table : DataFrame or path
        The tests, one per row; or the name of a data set.
    target : str
        The column of measured results.
    models : list or dict
        Names or scikit-learn regressors, or a dict of them by label.

    Examples
    --------
    >>> result = compare("alkali_ageing", "fu (MPa)", ["power-law", "linear"], jobs=1)
    >>> sorted(result.ranking["model"])
    ['linear', 'power-law']
    """
    return result_of(CompareSpec.of({"file": table, "target": target, "models": models, **settings}))
