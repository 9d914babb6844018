"""Why each specimen was chosen, in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from symfrp.assess.next_tests import Posterior
from symfrp.columns import is_category, split_header
from symfrp.errors import joined_by_and
from symfrp.workflows.plan.shapes import ErrorShapes

_RARE = 0.1
"""The largest share of the tests that may lie beyond a specimen's input for that input to be named as rare."""
_MOST_NAMED = 3
_WELL_KNOWN = 2
"""The least ratio, for a control specimen, of the variance of the laboratory's level to that of the prediction."""
_CONTROL = "It is a control, which shows this laboratory's own level where the equation is well known"


def reasons_for(
    chosen: Sequence[int],
    candidates: pd.DataFrame,
    tested: pd.DataFrame,
    doubts: ErrorShapes,
    levels: Sequence[Posterior],
) -> list[str]:
    """Name the largest source of uncertainty for each specimen, at the time that it is chosen.

    `levels` are built from the first one, two and three groups of shapes.
    """
    reasons: list[str] = []
    for candidate in chosen:
        group = int(np.argmax(np.diff([0.0, *(each.variance_at(candidate) for each in levels)])))
        words = (
            "It helps to determine the constants",
            _disagreement(doubts.rival_ratios.iloc[candidate]),
            "It fills a gap in the tests",
        )
        rare = _rare_inputs(candidates.iloc[candidate], tested)
        is_control = bool(reasons) and _WELL_KNOWN * levels[-1].variance_at(candidate) < levels[
            -1
        ].variance_of_the_level(candidate)
        why = _CONTROL if is_control else words[group]
        reasons.append(f"{why}{f': it has {joined_by_and(rare)}' if rare else ''}.")
        for each in levels:
            each.add(candidate)
    return reasons


def _disagreement(ratios: pd.Series) -> str:
    if ratios.empty:
        return ""
    name = np.abs(np.log(ratios)).idxmax()
    return f"It decides between this equation and {name}, which gives {ratios[name]:.2f} times as much once its bias is removed"


def _rare_inputs(specimen: pd.Series, tested: pd.DataFrame) -> list[str]:
    shares = {}
    for header, value in specimen.items():
        name, column = split_header(header)[0], tested[header]
        if is_category(column):
            shares[f"a rare {name}"] = np.mean(column == value)
        else:
            shares |= {f"high {name}": np.mean(column >= value), f"low {name}": np.mean(column <= value)}
    return sorted((words for words, share in shares.items() if share <= _RARE), key=shares.__getitem__)[:_MOST_NAMED]
