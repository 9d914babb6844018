"""Tests that a table lists twice.

Twins are rows that agree in every property and in the result. Replicates can be twins by chance, because results are
rounded. So twins are copies only where there are more than chance explains. The order of the rows plays no part.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # SciPy loads a submodule only when it is used

from symfrp.data.audit.agreement import chance_of_agreeing

_FEW_PROPERTIES = 3
"""With so few properties, two laboratories can test matching specimens and get the same result."""
_PROOF, _SIGN = 0.01, 0.2
"""Limits on the chance of so many twins.

The first shows that a table has copies, and the second then shows which studies do.
"""


class Twins(NamedTuple):
    """What the search for copies found."""

    originals: np.ndarray
    """For each row, the position of the kept row that it copies, or -1."""
    kept: np.ndarray
    """A mask of the twins that are kept as separate tests."""


def find_copies(
    inputs: pd.DataFrame, others: pd.DataFrame, target: pd.Series, studies: np.ndarray | None, folds: np.ndarray | None
) -> Twins:
    """Distinguish copies from replicates. `others` are the properties that are not inputs."""
    specimens = _kinds(inputs)
    results = target.to_numpy(dtype=float)
    tests = _kinds(pd.DataFrame({"specimen": specimens, "others": _kinds(others), "result": results}))
    tests = np.where(np.isnan(results), -1 - np.arange(len(tests)), tests)
    originals = np.full(len(tests), -1)
    if not pd.Series(tests).duplicated().any():
        return Twins(originals, originals >= 0)
    study, fold = (0 if names is None else pd.factorize(names, sort=True)[0] for names in (studies, folds))
    rows = pd.DataFrame({"specimen": specimens, "test": tests, "result": results, "study": study, "fold": fold})
    rows = rows.dropna().sort_values("fold", kind="stable")
    rows["chance"] = chance_of_agreeing(rows)

    has_many_properties = inputs.shape[1] + others.shape[1] > _FEW_PROPERTIES
    rows["home"] = _home_studies(rows, has_many_properties)
    at_home = rows[rows["study"] == rows["home"]]
    kept = at_home[~_repeated_in_a_study(at_home)]
    firsts = kept.reset_index().groupby(["test", "home"])["index"].first()
    copies = rows.drop(kept.index)
    originals[copies.index] = firsts.loc[pd.MultiIndex.from_frame(copies[["test", "home"]])].to_numpy()
    return Twins(originals, np.isin(np.arange(len(tests)), kept.index[kept["test"].duplicated(keep=False)]))


def _kinds(table: pd.DataFrame) -> np.ndarray:
    """Return a whole number for each row. Identical rows have the same number."""
    kinds = np.zeros(len(table), dtype=np.int64)
    for _, column in table.items():
        codes, values = pd.factorize(column, use_na_sentinel=False)
        kinds = pd.factorize(kinds * len(values) + codes)[0]
    return kinds


def _sizes(rows: pd.DataFrame, *keys: str) -> pd.Series:
    """Count, for each row, the rows that agree with it in these columns."""
    return rows.groupby(list(keys))["result"].transform("size")


def _chance_of_so_many(found: pd.Series | float, expected: pd.Series | float) -> np.ndarray:
    """Return the Poisson chance of at least the number found."""
    return np.where(np.asarray(found) > 0, scipy.special.gammainc(np.maximum(found, 1e-9), expected), 1.0)


def _repeated_in_a_study(rows: pd.DataFrame) -> pd.Series:
    """Mark the rows that copy another row of their own study."""
    alike, twins = _sizes(rows, "study", "specimen"), _sizes(rows, "study", "test")
    place = rows.groupby(["study", "test"]).cumcount()
    if not (place > 0).any():
        return place > 0
    by_study = _counts_of_twins(rows.assign(alike=alike, twins=twins, is_repeat=place > 0))
    chances, in_all = _chance_of_twins(by_study), _chance_of_twins(by_study.sum().to_frame().T)
    # Among many studies with replicates, one is likely to have more twins than the rest.
    least = chances.where(by_study["found"] > 1, 1).min() * (by_study["replicated"] > 0).sum()
    is_proved = by_study["found"].sum() > 1 and min(least, in_all.item()) < _PROOF
    has_replicates = (alike > twins).any()
    copying = by_study.index[(is_proved or not has_replicates) & (chances < _SIGN)]
    # Where the other replicates are all listed twice, four twins are two replicates that agree.
    n_kept = pd.Series(1, rows.index)
    for keys in ([rows["study"], rows["specimen"]], rows["study"]):
        times, some_differ = twins.groupby(keys).transform("min"), (alike > twins).groupby(keys).transform("any")
        n_kept = n_kept.mask(some_differ & (times > 1), twins // times)
    return rows["study"].isin(copying) & (place >= n_kept)


def _counts_of_twins(rows: pd.DataFrame) -> pd.DataFrame:
    """Sum, by study, what `_chance_of_twins` needs."""
    specimens = (
        rows.assign(odd=rows["twins"] % 2)
        .groupby(["study", "specimen"])
        .agg(size=("alike", "first"), chance=("chance", "mean"), found=("is_repeat", "sum"), odd=("odd", "sum"))
    )
    size, chance = specimens["size"], specimens["chance"]
    is_doubled = specimens["odd"] == 0
    log_pairings = scipy.special.gammaln(size + 1) - scipy.special.gammaln(size / 2 + 1) - size / 2 * np.log(2)
    counts = specimens[["found", "odd"]].assign(
        distinct=size - specimens["found"],
        # Of n replicates, (1 - (1 - p)^n) / p are expected to have distinct results.
        expected=(size + np.expm1(size * np.log1p(-chance)) / chance).clip(lower=0),
        replicated=size > 1,
        doubled=is_doubled,
        log_chance_doubled=is_doubled * np.minimum(log_pairings + size / 2 * np.log(chance), 0),
    )
    return counts.groupby("study").sum().astype(float)


def _chance_of_twins(counts: pd.DataFrame) -> pd.Series:
    """Return the chance that replicates alone would agree as these rows do, by the strongest of three signs.

    The signs are many twins, specimens whose every result is listed twice, and no result that is listed only once.
    """
    replicated, doubled = counts["replicated"], counts["doubled"]
    log_choices = -np.log1p(replicated) - scipy.special.betaln(replicated - doubled + 1, doubled + 1)
    return (
        np.exp(np.minimum(log_choices + counts["log_chance_doubled"], 0))
        .clip(upper=_chance_of_so_many(counts["found"], counts["expected"]))
        .clip(upper=(0.5 ** counts["distinct"]).where(counts["odd"] == 0, 1))
    )


def _home_studies(rows: pd.DataFrame, has_many_properties: bool) -> pd.Series:
    """Return, for each row, the study under which its test counts: its own, unless it was copied from another."""
    entries = rows.drop_duplicates(["study", "test"])
    is_shared = _sizes(entries, "test") > 1
    if not is_shared.any():
        return rows["study"]
    elsewhere = _sizes(entries, "specimen") - _sizes(entries, "study", "specimen")
    counts = pd.DataFrame({"found": is_shared, "expected": 1 - (1 - entries["chance"]) ** elsewhere})
    by_study = counts.groupby(entries["study"]).sum()
    chances = _chance_of_so_many(by_study["found"], by_study["expected"])
    found, expected = counts.sum() / 2  # two studies count each shared test
    least = np.where(by_study["found"] > 1, chances, 1).min() * (by_study["expected"] > 0).sum()
    has_copies = least < _PROOF or (found > 1 and _chance_of_so_many(found, expected) < _PROOF)
    has_copies |= has_many_properties and _chance_of_so_many(found, expected) < _SIGN
    is_copying = entries["study"].isin(by_study.index[has_copies & (chances < _SIGN)])
    shared = entries[is_shared & is_copying.groupby(entries["test"]).transform("all")]

    # A review shares tests with many studies, so a test stays with the study that has the fewest partners.
    # In a tie it stays with the larger study, and then with the first by name.
    sharers = shared.groupby("test")["study"]
    partners = shared.assign(first=sharers.transform("min"), last=sharers.transform("max"))
    n_partners = partners.drop_duplicates(["study", "first", "last"])["study"].value_counts()
    ranked = shared.assign(partners=shared["study"].map(n_partners), size=-_sizes(entries, "study")[shared.index])
    homes = ranked.sort_values(["partners", "size", "study"]).groupby("test")["study"].first()
    return rows["test"].map(homes).fillna(rows["study"]).astype(int)
