"""A regression in the form that the kernels read."""

from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.whitening import Whitener


class ProblemArrays(NamedTuple):
    """The tests, scaled and sorted by study, and the rules that a chromosome must keep."""

    inputs: np.ndarray
    """One row an input: the tests, then the probe points. Every column of the search has a value for both."""
    wide_box: np.ndarray
    """Each input's range with its margin, over which a gene must be defined."""
    stated_box: np.ndarray
    """Each input's range in the tests, over which a sum must be positive."""
    target: np.ndarray
    """Whitened, as are `intercept` and `levels`."""
    intercept: np.ndarray
    levels: np.ndarray
    """One row for each level of each category."""
    level_starts: np.ndarray
    """Where each category starts in `levels`, and where the last one ends."""
    whitener: Whitener
    n_rows: int
    effective_sample_size: float
    evidence: float
    """How many tests an improvement is credited with."""
    least_squares_floor: float
    """A sum of squares under this is rounding error: the fit is exact."""
    is_product: bool
    must_be_positive: bool
    max_size: int
    probe_form: np.ndarray
    """The known part of the equation at the probe points, on the scale of the link."""
    probe_signs: np.ndarray
    """The way that the result must move from the probe point before."""
    required: np.ndarray
    """Symbols that must be expressed."""
