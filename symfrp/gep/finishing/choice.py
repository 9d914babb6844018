"""The choice of one equation: the least description length, among those that are proved and whose reversals recur."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symfrp.equation import Variable
from symfrp.errors import InputError, quoted
from symfrp.gep.finishing.candidates import Candidate
from symfrp.gep.finishing.cross_validation import left_out
from symfrp.gep.finishing.front import FrontEquation, finish, front_around, why_none
from symfrp.gep.finishing.uncertain_terms import doubt_notes
from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.search.constraints import Obstacle


class Choice(NamedTuple):
    """The printed equations."""

    front: list[FrontEquation]
    chosen: FrontEquation
    notes: list[str]
    """Notes for the user about the chosen equation."""


def choose(candidates: Sequence[Candidate], for_the_front: Sequence[Candidate], max_size: float) -> Choice:
    """Choose among the candidates. Those `for_the_front` are all finished, to show what other sizes can do."""
    ranking = _Ranking(candidates, max_size)
    chosen = next((each for each in ranking if all(_recurs(each, one, ranking) for one in each.reversals)), None)
    if chosen is None:
        raise InputError(why_none([each for each in ranking.finished.values() if isinstance(each, Obstacle)], max_size))
    others = [each for each in map(ranking.finish, for_the_front) if isinstance(each, FrontEquation)]
    notes = [_reversal_note(chosen, ranking)] if chosen.reversals else []
    if (rival := _rival(chosen, ranking)) is not None:
        notes += doubt_notes(chosen.source, rival.source)
    return Choice(front_around(chosen, others), chosen, notes)


class _Ranking:
    """The candidates that pass their proofs, the best first. A candidate is finished when it is first needed."""

    def __init__(self, candidates: Sequence[Candidate], max_size: float) -> None:
        self.candidates = sorted(candidates, key=lambda each: (each.length, each.size))
        self.finished: dict[int, FrontEquation | Obstacle] = {}
        self._max_size = max_size

    def finish(self, candidate: Candidate) -> FrontEquation | Obstacle:
        if id(candidate) not in self.finished:
            self.finished[id(candidate)] = finish(candidate, self._max_size)
        return self.finished[id(candidate)]

    def __iter__(self) -> Iterator[FrontEquation]:
        return (each for each in map(self.finish, self.candidates) if isinstance(each, FrontEquation))


def _recurs(member: FrontEquation, variable: Variable, ranking: _Ranking) -> bool:
    """Return whether `member` clearly beats the best equation without this reversal, and in all folds but one."""
    steady = next((each for each in ranking if variable not in each.reversals), None)
    if steady is None:
        return True
    if member.source.length + PRIOR.reversal > steady.source.length:
        return False
    ours, theirs = (left_out(each.source.model()).squares for each in (member, steady))
    return int((ours < theirs).sum()) >= max(len(ours) - 1, 1)


def _reversal_note(chosen: FrontEquation, ranking: _Ranking) -> str:
    turning = [each for each in chosen.equation.variables if each in chosen.reversals]
    was_compared = all(any(variable not in each.reversals for each in ranking) for variable in turning)
    why = (
        "The best equation with a steady trend predicted the tests worse when their studies were left out."
        if was_compared
        else "The search found no equation with a steady trend to compare it with."
    )
    return f"The trend with {quoted([each.header for each in turning])} is not held to one direction. {why}"


def _rival(chosen: FrontEquation, ranking: _Ranking) -> FrontEquation | None:
    """Return the equation that another seed might print in place of the chosen one, if there is one."""
    is_seed_free = chosen.source.is_seed_free
    # With slightly different random draws, evolution might have overcome its `seed_handicap` cost.
    reach = chosen.source.length + chosen.source.whole.problem.seed_handicap / 2 if is_seed_free else float("inf")
    others = (each for each in ranking.candidates if each.is_seed_free != is_seed_free and each.length < reach)
    members = (each for each in map(ranking.finish, others) if isinstance(each, FrontEquation))
    return next((each for each in members if each.reversals <= chosen.reversals), None)
