"""The smallest change that corrects a clause."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.amend.spec import AmendSpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.amend.result import Amendment


@with_keywords_of(AmendSpec)
def amend(clause: Any, table: Any, target: str, **settings: Any) -> "Amendment":
    """Rank the smallest changes that make a clause fit the tests inside its scope.

    Each change is scored on unseen studies, with the choice made again in every fold. The best choice may be to leave
    the clause as it is.

    Parameters
    ----------
    clause : Equation, path, name or formula
        An entry of the catalogue, or an equation of your own that was not fitted to these tests.
    table : DataFrame or path
        The tests, one per row; or the name of a data set.
    target : str
        The column of measured results.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> simulated = pd.DataFrame({"b (mm)": rng.uniform(100, 400, 60), "d (mm)": rng.uniform(100, 900, 60)})
    >>> simulated["V (N)"] = simulated.prod(axis=1) * (500 / simulated["d (mm)"]) ** 0.3 * rng.lognormal(0, 0.05, 60)
    >>> amend("b * d", simulated, "V (N)").changes
    ['add the factor k_d = (600 / d)^0.3', 'multiply by 0.95']
    """
    return result_of(AmendSpec.of({"clause": clause, "file": table, "target": target, **settings}))
