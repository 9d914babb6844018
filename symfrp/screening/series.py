"""Series that are listed again: which studies list each series, which listing is most credible, and the findings."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import scipy  # SciPy loads a submodule only when it is used

from symfrp.data.audit.findings import Finding
from symfrp.data.screened import Series
from symfrp.errors import counted, quoted
from symfrp.screening.database import Database
from symfrp.screening.listings import Relisting

_SAME = 0.005
_TWICE = (1.9, 2.1)
_MOST_SELF_WEIGHT = 1.35
_REASONS = (
    "fewer of its tests break a limit of mechanics",
    "it seems to give cylinder strengths, and not cube strengths",
    "it lists more replicates, where another may give only their mean",
    "it agrees best with the other listings",
    "it is the safer one: its results are the least favourable for its specimens",
    "the listings agree, and it is the larger study or the first by name",
)
_CLEARLY_MORE = 2
"""The least difference in a count that decides between two listings. One test beyond a limit can be chance."""


def gather_series(
    database: Database, relistings: list[Relisting], breaks_a_limit: np.ndarray, misses: np.ndarray | None
) -> list[tuple[Series, list[Finding]]]:
    """Join the pairs of studies into series.

    Return each series with a finding for every listing but the most credible.
    """
    if not relistings:
        return []
    levels = np.log(np.abs(database.results) + 1e-300) if misses is None else misses
    differences = defaultdict(list)
    for pair in relistings:
        for study in pair.studies:
            differences[study].append(len(pair.differing(database)))
    # With only one other listing, a difference counts against both equally.
    discord = {study: float(np.mean(own)) for study, own in differences.items() if len(own) > 1}
    judged = [_better_first(database, each, breaks_a_limit, levels, discord) for each in relistings]
    series_of = _groups(np.array([each.studies for each in relistings]), len(database.names))
    by_series = defaultdict(list)
    for pair, reason in judged:
        by_series[series_of[pair.studies[0]]].append((pair, reason))
    return [_series(database, pairs) for pairs in by_series.values()]


def repeated_rows(series: Series) -> list[Any]:
    """List the rows that repeat a test of a more credible listing."""
    return [row for test in series.tests for row in list(test.values())[1:]]


def _groups(pairs: np.ndarray, count: int) -> np.ndarray:
    """Return a group number for each of `count` items. Items that a chain of pairs joins have the same number."""
    links = scipy.sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1]


def _better_first(
    database: Database, pair: Relisting, breaks_a_limit: np.ndarray, levels: np.ndarray, discord: dict[int, float]
) -> tuple[Relisting, str]:
    """Put the more credible listing first. A listing is never preferred for lying nearer to a fit.

    `discord` is the mean count of inputs in which a study differs from the other listings.
    """
    (first, second), (one, other) = pair.places.T, pair.studies
    more_broken = int(breaks_a_limit[second].sum()) - int(breaks_a_limit[first].sum())
    rise = float(np.median(levels[second] - levels[first])) * (1 if database.is_lower_safe else -1)
    replicates, sizes = pair.replicate_counts(database), np.bincount(database.studies)
    for_the_first = (
        more_broken if abs(more_broken) >= _CLEARLY_MORE else 0,
        len(pair.cube_strengths(database)) - len(pair.reversed().cube_strengths(database)),
        replicates[0] - replicates[1] if abs(replicates[0] - replicates[1]) >= _CLEARLY_MORE else 0,
        discord[other] - discord[one] if one in discord and other in discord else 0,
        rise if abs(rise) > _SAME else 0,
        sizes[one] - sizes[other] or other - one,
    )
    lead, reason = next(each for each in zip(for_the_first, _REASONS, strict=True) if each[0])
    return pair if lead > 0 else pair.reversed(), reason


def _series(database: Database, judged: list[tuple[Relisting, str]]) -> tuple[Series, list[Finding]]:
    pairs, names = [pair for pair, _ in judged], database.names
    losses = Counter(pair.studies[1] for pair in pairs)
    order = sorted({study for pair in pairs for study in pair.studies}, key=lambda study: (losses[study], study))
    rank = {study: place for place, study in enumerate(order)}
    places, numbered = np.unique(np.vstack([pair.places for pair in pairs]), return_inverse=True)
    test_of = _groups(numbered.reshape(-1, 2), len(places))
    tests: list[dict[str, Any]] = []
    for test in dict.fromkeys(test_of):
        # Replicates can be matched crosswise, so a group may hold several tests of one study.
        own: list[dict[str, Any]] = []
        for place in sorted(places[test_of == test], key=lambda each: rank[database.studies[each]]):
            name = names[database.studies[place]]
            if all(name in each for each in own):
                own.append({})
            next(each for each in own if name not in each)[name] = database.rows[place]
        tests += own
    differing = {header for pair in pairs for header in pair.differing(database)}
    series = Series(
        studies=tuple(names[study] for study in order),
        tests=tuple(tests),
        headers=(*(header for header in database.tests.inputs if header in differing), database.target),
        reason=next(reason for pair, reason in judged if order[0] in pair.studies),
    )
    ranked = [pair if rank[pair.studies[0]] < rank[pair.studies[1]] else pair.reversed() for pair in pairs]
    ranked.sort(key=lambda pair: rank[pair.studies[0]], reverse=True)
    against_the_best = {pair.studies[1]: pair for pair in ranked}
    return series, [_finding(database, against_the_best[study]) for study in order if study in against_the_best]


def _finding(database: Database, pair: Relisting) -> Finding:
    better, other = (database.names[study] for study in pair.studies)
    inputs = [_how_an_input_differs(database, pair, header) for header in pair.differing(database)]
    evidence = "; ".join([_how_results_differ(pair.ratios(database.results)), *inputs])
    about = f"Lists {counted(len(pair.places), 'test')} of {quoted([better])} again: {evidence}."
    rows = tuple(database.rows[pair.places.ravel()])
    return Finding.on_study(other, about, database.target, rows, is_screened=True)._replace(
        other_headers=tuple(pair.differing(database))
    )


def _how_results_differ(ratios: np.ndarray) -> str:
    if np.abs(ratios - 1).max() < _SAME:
        return "the results are the same"
    usual = float(np.median(ratios))
    if _TWICE[0] < max(usual, 1 / usual) < _TWICE[1]:
        return f"the results are {'twice' if usual > 1 else 'half'} as large"
    is_self_weight = (ratios > 1 - _SAME).all() and usual - 1 > _SAME and ratios.max() < _MOST_SELF_WEIGHT
    return f"the results are {_span(ratios)} times as large" + ", as if self-weight were added" * bool(is_self_weight)


def _how_an_input_differs(database: Database, pair: Relisting, header: str) -> str:
    if (
        header not in database.numbers
        or not np.isfinite(ratios := pair.ratios(database.numbers[header].to_numpy())).all()
    ):
        return f'"{header}" differs'
    if header in pair.cube_strengths(database):
        return f'"{header}" is about {np.median(ratios):.3g} times as large, as a cube strength would be'
    return f'"{header}" is {_span(ratios)} times as large'


def _span(ratios: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (ratios.min(), ratios.max())))
