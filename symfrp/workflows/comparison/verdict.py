"""The verdict on the code clauses, in plain words."""

from collections.abc import Sequence

from symfrp.errors import counted, listed
from symfrp.workflows.comparison.contests import Contest, best_on_each_scope, deciding_contest
from symfrp.workflows.comparison.rankings import describe_scope
from symfrp.workflows.comparison.standings import Standings
from symfrp.workflows.comparison.trials import Trials

_MOST_NAMED = 2


def whole_verdict(standings: Standings, same_as: Sequence[str], codes: Sequence[object] | None, what: str) -> str:
    """Return the verdict, or say why there is none.

    `codes` are the clauses that were named, and `what` names the kind of document.
    """
    same = f"This equation gives the values of {listed(same_as)}, which is left out of its rivals. "
    opening, other = (same, "other ") if same_as else ("", "")
    if not standings.contests:
        why = "of the catalogue fits these tests" if codes is None else "was named"
        if codes and not same_as:
            why = "that was named can be scored as it is written"
        return f"{opening}No {other}code clause {why}, so this {what} does not show that it is better than one."
    return opening + verdict_on(standings, standings.contests)


def verdict_on(trials: Trials, contests: list[Contest]) -> str:
    """Say whether a code's own clause is as good as the subject. There must be a contest."""
    leaders = best_on_each_scope(trials)
    deciding = deciding_contest(leaders, contests)
    wording = _loss if deciding.difference.verdict == "worse" else _no_loss
    said = wording(trials, deciding, contests)
    best = leaders[deciding.on]
    if best.rival != deciding.rival:
        doubt = ", but its gap to this equation could be chance" * (best.difference.verdict == "tie")
        said += (
            f" On those tests {_name(trials, best)} has the lowest error of any clause, {best.rival_error:.3f}{doubt}."
        )
    return said


def is_on_whole_scope(trials: Trials, contest: Contest) -> bool:
    """Return whether a contest is on all the tests in its clause's scope."""
    return contest.on == describe_scope(trials, trials.rivals[contest.rival].rows)


def _loss(trials: Trials, deciding: Contest, contests: list[Contest]) -> str:
    name = trials.rivals[deciding.rival].name
    also = _named(trials, [each for each in contests if trials.rivals[each.rival].name != name], "worse")
    more = f" Also better than this equation, over the whole scope: {listed(also, _MOST_NAMED)}." if also else ""
    if is_on_whole_scope(trials, deciding):
        scores = _scores(trials, deciding)
        return f"The code's own clause is better: {scores}. These tests do not support replacing it.{more}"
    if contests[0].difference.verdict != "worse":
        beaten = len(_named(trials, contests, "better")) or "none"
        more = f" Over their whole scopes, this equation clearly beats {beaten} of the {len(contests)} clauses."
    return (
        f"The code's own clause is better on {deciding.on}: {_errors(trials, deciding)}. "
        f"These tests do not support replacing it there.{more}"
    )


def _no_loss(trials: Trials, deciding: Contest, contests: list[Contest]) -> str:
    scores = _scores(trials, deciding)
    if deciding.difference.verdict == "unknown":
        return f"Too few studies lie inside any clause's scope to say which is better: {scores}."
    if deciding.difference.verdict == "better":
        unjudged = _named(trials, contests, "unknown")
        which = "the one code clause" if len(contests) - len(unjudged) == 1 else "every code clause"
        if not unjudged:
            return f"It is more accurate than {which} that fits these tests. The closest: {scores}."
        return (
            f"It is more accurate than {which} whose scope holds enough studies. The closest: {scores}. "
            f"There are too few studies to judge {listed(unjudged, _MOST_NAMED)}."
        )
    lower = "the clause" if deciding.rival_error <= deciding.own_error else "the equation"
    return (
        f"The code's own clause is as good: {scores}. The gap favours {lower} but could be chance, "
        "so on accuracy alone these tests give no reason to replace the clause."
    )


def _named(trials: Trials, contests: list[Contest], verdict: str) -> list[str]:
    return [_name(trials, each) for each in contests if each.difference.verdict == verdict]


def _name(trials: Trials, contest: Contest) -> str:
    rival = trials.rivals[contest.rival]
    return f"{rival.name} ({rival.form})"


def _scores(trials: Trials, contest: Contest) -> str:
    tests = counted(contest.tests, "test")
    where = f"all {tests}" if trials.rivals[contest.rival].rows.all() else f"the {tests} in its scope"
    return f"{_errors(trials, contest)}, on {where if is_on_whole_scope(trials, contest) else contest.on}"


def _errors(trials: Trials, contest: Contest) -> str:
    rival, own = trials.rivals[contest.rival], trials.rivals[contest.own]
    return (
        f"{rival.name} (status: {rival.status}; {rival.form}) has an error of {contest.rival_error:.3f} "
        f"against {contest.own_error:.3f} for this equation{f' ({own.form})' * own.has_two_forms}"
    )
