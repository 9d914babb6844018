"""A regression in the form that the kernels read."""

from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.layout import Layout
from symfrp.gep.kernels.link import Link
from symfrp.gep.kernels.prior import Prior
from symfrp.gep.kernels.whitening import Whitener


class TerminalArrays(NamedTuple):
    """One entry for each quantity that a gene may hold: the inputs, then any ratios of them."""

    dimensions: np.ndarray
    """One number each, which adds as the dimensions' exponents do. All zero when dimensions are not followed."""
    input_bits: np.ndarray
    """A bit for each input that it is made of."""
    extra_sizes: np.ndarray
    """The printed nodes beyond the one of a plain input."""
    costs: np.ndarray
    """The evidence that it must bring, as twice a log likelihood."""
    own_bits: np.ndarray
    """No two shared modifiers may have one of these bits in common."""


class ProductArrays(NamedTuple):
    """One entry for each product of inputs that a mechanism may be."""

    exponents: np.ndarray
    """(product, input)"""
    factors: np.ndarray
    """Each product's rows of `powers`, filled up with -1."""
    powers: np.ndarray
    """Inputs raised to the exponents that occur, at the tests and the probe points."""
    costs: np.ndarray
    sources: np.ndarray
    """A number shared by the products that draw on the same strength."""
    sections: np.ndarray
    """A number shared by the products that have the same lengths, to the same powers."""
    is_smeared: np.ndarray
    """Whether it is a stress that is averaged over a section, such as an axial stress or rho * fy."""
    can_vanish: np.ndarray
    """Whether it is zero for a member that lacks something."""


class ProblemArrays(NamedTuple):
    """The tests, scaled and sorted by study, and the rules that a chromosome must keep."""

    inputs: np.ndarray
    """One row a terminal: the tests, then the probe points. Every column of the search has a value for both."""
    wide_box: np.ndarray
    """Each input's range with its margin, over which a gene must be defined."""
    stated_box: np.ndarray
    """Each input's range in the tests, over which a sum must be positive."""
    terminals: TerminalArrays
    products: ProductArrays
    link: Link
    layout: Layout
    prior: Prior
    no_mechanism_cost: float
    cost_share: float
    """How much of a chromosome's cost its loss carries."""
    fewest_mechanisms: int
    """A chromosome with fewer is handicapped."""
    studies: np.ndarray
    """For each test, what a cap or a bend counts when it asks how much it rests on."""
    n_absences: int
    """The last probe points are a typical member, and then this many that each lack one thing."""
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
    max_size: int
    probe_form: np.ndarray
    """The known part of the equation at the probe points, on the scale of the link."""
    probe_signs: np.ndarray
    """The way that the result must move from the probe point before."""
    required: np.ndarray
    """Symbols that must be expressed."""
