"""The ways of parting tests into those that train and those that score."""

from dataclasses import dataclass

import numpy as np

from symfrp.errors import InputError

FOLD_SPLITS = ("study", "kfold")
HOLD_OUTS = {"70/30": (0.7, 0.3), "80/20": (0.8, 0.2), "60/20/20": (0.6, 0.2, 0.2)}
_LARGEST_SHARE = 0.25
_PARTS = {2: ("training", "test"), 3: ("training", "validation", "test")}


@dataclass(frozen=True)
class Split:
    """One way of parting the tests: into folds, or into the parts of a single hold-out."""

    labels: np.ndarray
    """Each row's fold, or its part of a hold-out split."""
    is_hold_out: bool = False
    mixes_studies: bool = False
    """A random split, as papers make it: its fits are not told the studies either."""

    @property
    def trainings(self) -> list[np.ndarray]:
        """The rows that each fit sees; it predicts all the others."""
        return (
            [self.labels == "training"]
            if self.is_hold_out
            else [self.labels != each for each in np.unique(self.labels)]
        )

    @property
    def scored(self) -> np.ndarray:
        """Which rows count toward the score: the test part of a hold-out, or else all of them."""
        return self.labels == "test" if self.is_hold_out else np.ones(len(self.labels), dtype=bool)


def hold_out(blocks: np.ndarray, name: str, seed: int) -> Split:
    """Whole blocks in random order, each to the part that is furthest short of its share."""
    shares, sizes = np.array(HOLD_OUTS[name]), np.bincount(blocks)
    loads, part_of = np.zeros(len(shares)), np.zeros(len(sizes), dtype=int)
    for block in np.argsort(-sizes * np.random.default_rng(seed).uniform(0.25, 1, len(sizes)), kind="stable"):
        part_of[block] = np.argmin(loads / shares)
        loads[part_of[block]] += sizes[block]
    if not loads.all():
        raise InputError(f"A {name} split needs at least {len(shares)} studies that share no test.")
    return Split(np.array(_PARTS[len(shares)])[part_of[blocks]], is_hold_out=True)


def largest_specimens(sizes: np.ndarray, blocks: np.ndarray) -> Split | None:
    """A hold-out of the whole blocks whose mean size is greatest, up to a quarter of the rows.

    If the greatest block alone has more than that, it is the hold-out. None when no block is greater than another.
    """
    means = (np.bincount(blocks, sizes) / np.maximum(np.bincount(blocks), 1))[blocks]
    is_large = means > np.quantile(means, 1 - _LARGEST_SHARE)
    if not is_large.any():
        is_large = means == means.max()
    return None if is_large.all() else Split(np.where(is_large, "test", "training"), is_hold_out=True)
