"""All the jobs in one: from a table of tests to a proposal that an engineer can sign."""

from typing import TYPE_CHECKING, Any

from symfrp.workflows.propose.spec import ProposeSpec
from symfrp.workflows.settings.spec import with_keywords_of
from symfrp.workflows.starting import result_of

if TYPE_CHECKING:
    from symfrp.workflows.propose.result import Proposal


@with_keywords_of(ProposeSpec)
def propose(table: Any, target: str, **settings: Any) -> "Proposal":
    """Audit the tests, derive an equation, compare it with the codes and the baselines, calibrate it and explain it.

    Saving the result writes the proposal in Word, HTML and LaTeX formats.

    Parameters
    ----------
    table : DataFrame or path
        The tests, one per row; or the name of a data set.
    target : str
        The column of measured results.

    Examples
    --------
    >>> proposal = propose("alkali_ageing", "fu (MPa)", method="power-law", baselines=["linear"])
    >>> proposal.design.kind
    'design'
    """
    return result_of(ProposeSpec.of({"file": table, "target": target, **settings}))
