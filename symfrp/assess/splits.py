"""The ways of splitting tests into those for training and those for scoring."""

from dataclasses import dataclass

import numpy as np

from symfrp.errors import InputError, setting

FOLD_SPLITS = ("study", "kfold")
HOLD_OUTS = {"70/30": (0.7, 0.3), "80/20": (0.8, 0.2), "60/20/20": (0.6, 0.2, 0.2)}
FEWEST_HELD_OUT = 3
"""The fewest studies in each part of a hold-out. A score on fewer depends mostly on which laboratories were drawn."""
_DRAWS = 100
_LARGEST_SHARE = 0.25
_PARTS = {2: ("training", "test"), 3: ("training", "validation", "test")}


@dataclass(frozen=True)
class Split:
    """One way of splitting the tests: into folds, or into the parts of a single hold-out."""

    labels: np.ndarray
    """Each row's fold, or its part of a hold-out split."""
    is_hold_out: bool = False
    mixes_studies: bool = False
    """Whether this is a random split, as in most papers. Its fits are not given the studies either."""

    @property
    def trainings(self) -> list[np.ndarray]:
        """The training rows of each fit. The fit predicts all the other rows."""
        return (
            [self.labels == "training"]
            if self.is_hold_out
            else [self.labels != each for each in np.unique(self.labels)]
        )

    @property
    def scored(self) -> np.ndarray:
        """A mask of the rows that count toward the score: the test part of a hold-out, or else all rows."""
        return self.labels == "test" if self.is_hold_out else np.ones(len(self.labels), dtype=bool)


def hold_out(blocks: np.ndarray, name: str, seed: int, what: str) -> Split:
    """Share whole blocks between the parts of a hold-out, with at least three in each. `what` names the blocks."""
    shares, sizes, rng = np.array(HOLD_OUTS[name]), np.bincount(blocks), np.random.default_rng(seed)
    needed = FEWEST_HELD_OUT * len(shares)
    if len(sizes) < needed:
        raise InputError(
            f"A {name} split needs at least {needed} {what}, so that each part has {FEWEST_HELD_OUT}, and there are "
            f"{len(sizes)}. Leave out {setting('split')}, so that every test is scored in folds."
        )
    part_of = _fill_parts(np.argsort(-sizes * rng.uniform(0.25, 1, len(sizes)), kind="stable"), sizes, shares, 0)
    if np.bincount(part_of, minlength=len(shares)).min() < FEWEST_HELD_OUT:
        # One large study filled a part. Make many draws that first give three blocks to each part, and take the draw
        # that is nearest to the shares.
        draws = (_fill_parts(rng.permutation(len(sizes)), sizes, shares, needed) for _ in range(_DRAWS))
        part_of = min(draws, key=lambda each: np.abs(np.bincount(each, sizes) / sizes.sum() - shares).sum())
    return Split(np.array(_PARTS[len(shares)])[part_of[blocks]], is_hold_out=True)


def _fill_parts(order: np.ndarray, sizes: np.ndarray, shares: np.ndarray, dealt: int) -> np.ndarray:
    """Assign each block to a part.

    The first `dealt` blocks go to the parts in turn, and each later one to the part that is furthest below its share.
    """
    loads, part_of = np.zeros(len(shares)), np.zeros(len(sizes), dtype=int)
    for place, block in enumerate(order):
        part_of[block] = place % len(shares) if place < dealt else np.argmin(loads / shares)
        loads[part_of[block]] += sizes[block]
    return part_of


def largest_specimens(sizes: np.ndarray, blocks: np.ndarray) -> Split | None:
    """Return a hold-out of the whole blocks whose mean size is greatest, up to a quarter of the rows.

    If the greatest block alone has more than that, it is the hold-out. Return None when no block is greater than another.
    """
    means = (np.bincount(blocks, sizes) / np.maximum(np.bincount(blocks), 1))[blocks]
    is_large = means > np.quantile(means, 1 - _LARGEST_SHARE)
    if not is_large.any():
        is_large = means == means.max()
    return None if is_large.all() else Split(np.where(is_large, "test", "training"), is_hold_out=True)
