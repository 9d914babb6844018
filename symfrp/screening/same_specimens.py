"""Pairs of studies that list the same specimens, with results that differ by a constant amount such as self-weight.

Laboratories also test the same standard specimens, but their results then scatter independently. So a pair counts
only if the differences between its results are much more uniform than those between replicates.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # SciPy loads a submodule only when it is used

from symfrp.screening.same_results import FEWEST_TESTS, rounding_step

TOLERANCE = 0.025
"""Inputs that differ by less than this share may be one value, rounded in two ways."""
ALL_AGREE = -1
_NEIGHBOURS = 8
_FEWEST_INPUTS = 3
"""With fewer inputs, specimens that differ in one input have too little in common."""
_MOST_LISTINGS = 3
"""A specimen that more studies list is a standard one."""
_FALSE_SHARES = {"standard": 0.001, "rare": 0.005, "measured alike": 0.03}
"""The share of the pairs found that may be false. Two laboratories hardly ever measure the same strengths."""
_SAME_STRENGTH, _FEWEST_STRENGTHS, _RARE_STRENGTH = 0.003, 2, 0.25
"""Strengths are measured alike if this many different ones agree this closely, and few other studies have each of them."""
_FREEDOM = 8
"""Scatter differs between laboratories, so it counts as known from this many degrees of freedom."""
_FEWEST_REPLICATES = 8
_OF_A_LAW = 0.5
"""Without replicates, their scatter is taken as this share of the rough fit's scatter within a study."""


class SameSpecimens(NamedTuple):
    """Two studies that list the same specimens."""

    first: int
    second: int
    free: int
    """The position of the one input that may differ, or ALL_AGREE."""
    factor: float
    """The typical ratio of the second study's results to the first's."""


class Specimens(NamedTuple):
    """Tests with positive results, one in each row."""

    points: np.ndarray
    results: np.ndarray
    studies: np.ndarray
    misses: np.ndarray | None
    """ln(test / prediction) for a rough power-law fit."""
    strengths: list[int]
    """The axes that are measured strengths."""
    sizes: list[int]
    """The axes that are sizes of the member."""


def find_same_specimens(tests: Specimens) -> list[SameSpecimens]:
    """Find the pairs of studies whose results differ more uniformly than chance explains."""
    n_axes = tests.points.shape[1]
    if not n_axes or (deviation := _replicate_scatter(tests)) is None:
        return []
    rare = {axis: _rare_values(tests.points[:, axis], tests.studies) for axis in tests.strengths}
    frees = [ALL_AGREE, *(range(n_axes) if n_axes >= _FEWEST_INPUTS else ())]
    compared = [each for free in frees if (each := _compared(tests, free, rare)) is not None]
    if not compared:
        return []
    pairs = pd.concat(compared, ignore_index=True)
    # Each different way of matching the specimens, and each kind of difference, is one more comparison.
    tries = pairs.groupby(["first", "second"])["count"].transform("nunique") * (3 + len(tests.sizes) / 2)

    def chances(added: np.ndarray | float) -> pd.Series:
        def of_so_little(squares: pd.Series, freedom: pd.Series) -> pd.Series:
            return scipy.special.fdtr(freedom, _FREEDOM, (squares / freedom + added) / deviation**2)

        of_means = np.fmin(
            of_so_little(pairs["steady"], (pairs["count"] - 1).where(pairs["count"] >= FEWEST_TESTS)),
            of_so_little(pairs["by size"], (pairs["count"] - 2).where(pairs["count"] >= FEWEST_TESTS)),
        )
        # Sorting pairs the replicates in the best of all their orders.
        of_tests = of_so_little(pairs["steady"] + pairs["inside"], pairs["tests"] - 1) * np.exp(
            pairs["orders"].clip(upper=99)
        )
        return tries * np.fmin(of_means, of_tests)

    pairs["chance"] = chances(_rounding_variances(tests, pairs, chances(0.0) < max(_FALSE_SHARES.values())))
    pairs = pairs.sort_values(["chance", "free"]).drop_duplicates(["first", "second"])
    signs = [pairs["listings"] > _MOST_LISTINGS, pairs["strengths"] < _FEWEST_STRENGTHS]
    sorts = np.select(signs, ["standard", "rare"], "measured alike")
    found = pd.concat([_beyond_chance(pairs[sorts == sort], share) for sort, share in _FALSE_SHARES.items()])
    return [SameSpecimens(*each) for each in found[list(SameSpecimens._fields)].itertuples(index=False)]


def _rounding_variances(tests: Specimens, pairs: pd.DataFrame, is_close: pd.Series) -> np.ndarray:
    """Return the variance that rounding can hide. Differences of whole numbers are often exactly equal by chance."""
    members, variances = pd.Series(tests.studies).groupby(tests.studies).indices, np.zeros(tests.studies.max() + 1)
    for study in np.unique(pairs.loc[is_close, ["first", "second"]]):
        own = np.unique(tests.results[members[study]])
        variances[study] = (rounding_step(own) / np.median(own)) ** 2 / 12
    return variances[pairs["first"]] + variances[pairs["second"]]


def _beyond_chance(pairs: pd.DataFrame, false_share: float) -> pd.DataFrame:
    """Apply the rule of Benjamini and Hochberg to pairs that are sorted by their chance."""
    passes = np.flatnonzero(pairs["chance"] <= false_share * np.arange(1, len(pairs) + 1) / max(len(pairs), 1))
    return pairs.iloc[: passes.max(initial=-1) + 1]


def _rare_values(values: np.ndarray, studies: np.ndarray) -> np.ndarray:
    """Return the values along one axis, with NaN for each value that many studies share, such as a nominal strength."""
    others = pd.Series(studies).groupby(values).transform("nunique").to_numpy() - _MOST_LISTINGS
    return np.where(others <= _RARE_STRENGTH * (studies.max() + 1 - _MOST_LISTINGS), values, np.nan)


def _specimens(points: np.ndarray, studies: np.ndarray) -> np.ndarray:
    """Return a whole number that the replicates of one study share."""
    keys = np.ascontiguousarray(np.column_stack([studies, points + 0.0]))  # adding zero turns -0.0 into 0.0
    return np.unique(keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel(), return_inverse=True)[1]


def _replicate_scatter(tests: Specimens) -> float | None:
    """Estimate the standard deviation between replicates. A few outliers do not raise it."""

    def within(values: np.ndarray, groups: np.ndarray) -> pd.Series:
        spread = pd.Series(values).groupby(groups).agg(["var", "size"]).query("size > 1 and var > 1e-18")
        return spread["var"] * (spread["size"] - 1) / scipy.special.chdtri(spread["size"] - 1, 0.5)

    variances = within(np.log(tests.results), _specimens(tests.points, tests.studies))
    if len(variances) >= _FEWEST_REPLICATES:
        return float(np.sqrt(variances.median()))
    if tests.misses is None or (variances := within(tests.misses, tests.studies)).empty:
        return None
    return _OF_A_LAW * float(np.sqrt(variances.median()))


def _compared(tests: Specimens, free: int, rare: dict[int, np.ndarray]) -> pd.DataFrame | None:
    """Compare the results of each pair of studies that have several specimens in common, apart from one free input."""
    points = tests.points if free == ALL_AGREE else np.delete(tests.points, free, axis=1)
    specimens = _specimens(points, tests.studies)
    _, places, replicates = np.unique(specimens, return_index=True, return_counts=True)
    means = np.bincount(specimens, tests.results) / replicates
    if (matches := _matches(points[places], tests.studies[places])) is None:
        return None
    has_same_count = replicates[matches["one"]] == replicates[matches["other"]]
    matches = matches.assign(tests=np.where(has_same_count, replicates[matches["one"]], 1))
    matches = matches[matches.groupby("pair")["tests"].transform("sum") >= FEWEST_TESTS]
    if matches.empty:
        return None
    one, other = matches["one"].to_numpy(), matches["other"].to_numpy()
    pair, names = pd.factorize(matches["pair"])
    weights, counts = 1 / (1 / replicates[one] + 1 / replicates[other]), np.bincount(pair, minlength=len(names))

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(pair, values, len(names))

    def centred(values: np.ndarray, by: np.ndarray) -> np.ndarray:
        return values - (total(by * values) / total(by))[pair]

    # The difference is a constant factor, a constant amount, or an amount that grows with a size as self-weight does.
    ratios, by_level = np.log(means[other] / means[one]), weights / (means[one] * means[other])
    amounts = centred(means[other] - means[one], by_level)
    of_amounts, by_size = total(by_level * amounts**2), np.full(len(names), np.nan)
    for axis in set(tests.sizes) - {free}:
        sizes = centred(np.exp(tests.points[places[one], axis] - tests.points[:, axis].max()), by_level)
        explained = total(by_level * sizes * amounts) ** 2 / np.maximum(
            total(by_level * sizes**2), 1e-12 * total(by_level)
        )
        by_size = np.fmin(by_size, np.maximum(of_amounts - explained, 0))

    strengths = np.zeros(len(names))
    for values in (own[places] for axis, own in rare.items() if axis != free):
        agrees = np.abs(values[one] - values[other]) < _SAME_STRENGTH
        distinct = pd.DataFrame({"pair": pair, "value": values[one]})[agrees].drop_duplicates()
        strengths += np.bincount(distinct["pair"], minlength=len(names))
    first, second = np.divmod(names.to_numpy(), tests.studies.max() + 1)
    return pd.DataFrame({
        "first": first,
        "second": second,
        "free": free,
        "factor": np.exp(total(weights * ratios) / total(weights)),
        "count": counts,
        "steady": np.minimum(total(weights * centred(ratios, weights) ** 2), of_amounts),
        "by size": by_size,
        "tests": total(matches["tests"].to_numpy()),
        "inside": total(_between_replicates(tests.results, specimens, one, other, matches["tests"].to_numpy())),
        "orders": total(scipy.special.gammaln(matches["tests"].to_numpy() + 1)),
        "listings": total(matches["listings"].to_numpy()) / counts,
        "strengths": strengths,
    })  # fmt: skip


def _between_replicates(
    results: np.ndarray, specimens: np.ndarray, one: np.ndarray, other: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Pair the replicates of two specimens from the lowest to the highest, and sum the squares of what then differs."""
    order = np.lexsort((results, specimens))
    logs, starts = np.log(results[order]), np.searchsorted(specimens[order], np.arange(specimens.max() + 1))
    match = np.repeat(np.arange(len(counts)), counts)
    rank = np.arange(len(match)) - np.repeat(counts.cumsum() - counts, counts)
    gaps = logs[starts[other][match] + rank] - logs[starts[one][match] + rank]
    gaps -= (np.bincount(match, gaps, len(counts)) / counts)[match]
    return np.bincount(match, gaps**2, len(counts)) / 2


def _matches(points: np.ndarray, studies: np.ndarray) -> pd.DataFrame | None:
    """Match each specimen with at most one specimen of every other study. The results are not used."""
    tree = scipy.spatial.KDTree(points)
    distances, near = tree.query(points, _NEIGHBOURS, p=np.inf, distance_upper_bound=TOLERANCE)
    one, place = np.nonzero(near < len(points))
    other = near[one, place]
    if (studies[one] == studies[other]).all():
        return None
    matches = pd.DataFrame(
        {"one": one, "other": other, "distance": distances[one, place].round(9), "study": studies[other]}
    )
    matches["listings"] = np.bincount(matches.drop_duplicates(["one", "study"])["one"], minlength=len(points))[one]
    matches["pair"] = studies[one] * (studies.max() + 1) + studies[other]
    matches = matches[studies[one] < studies[other]].sort_values("distance", kind="stable")
    return matches.drop_duplicates(["pair", "one"]).drop_duplicates(["pair", "other"])
