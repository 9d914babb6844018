"""All the rankings and verdicts of one comparison."""

from dataclasses import dataclass

import pandas as pd

from symfrp.errors import InputError, setting
from symfrp.workflows.comparison.contests import (
    Contest,
    best_on_each_scope,
    clause_contests,
    deciding_contest,
    power_law_contest,
)
from symfrp.workflows.comparison.largest import Largest
from symfrp.workflows.comparison.rankings import Ranking, rank, scopes
from symfrp.workflows.comparison.trials import Trials


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Standings(Trials):
    """The trials, with their rankings and verdicts."""

    rankings: list[Ranking]
    """One ranking for each distinct scope.

    The first is on the most tests: all of them, if any rival covers them all.
    """
    contests: list[Contest]
    """The subject against each clause, inside that clause's scope. The clause that does best against it is first."""
    deciding: Contest | None
    """The contest that decides the verdict. It may be on only a part of that clause's scope."""
    against_power_law: Contest | None

    @property
    def ranking(self) -> pd.DataFrame:
        """The first ranking, best first: the error under each split, the gap to the best, and each model's safety."""
        return self.rankings[0].table

    @property
    def partial_rankings(self) -> dict[str, pd.DataFrame]:
        """The ranking inside each narrower scope, by a phrase that says which tests it is on."""
        return {each.on: each.table for each in self.rankings[1:]}

    @property
    def largest(self) -> Largest | None:
        """The first ranking's scores on the largest specimens; None without a report, or with too few studies."""
        return self.rankings[0].largest


def judge(trials: Trials) -> Standings:
    """Rank the rivals on each scope, and compare the subject, if there is one, with each clause."""
    rankings = [rank(trials, scope) for scope in scopes(trials)]
    if not rankings:
        raise InputError(f"No held-out test is in the scope of any formula. Use {setting('split', 'study')}.")
    contests = clause_contests(trials)
    return Standings(
        **vars(trials),
        rankings=rankings,
        contests=contests,
        deciding=deciding_contest(best_on_each_scope(trials), contests) if contests else None,
        against_power_law=power_law_contest(trials),
    )
