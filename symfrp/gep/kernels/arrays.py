"""A regression in the form that the kernels read."""

from typing import NamedTuple

import numpy as np

from symfrp.gep.kernels.layout import Layout
from symfrp.gep.kernels.link import Link
from symfrp.gep.kernels.prior import Prior
from symfrp.gep.kernels.whitening import Whitener

N_TYPICAL_POINTS = 12


class TerminalArrays(NamedTuple):
    """One entry for each quantity that a gene may hold: the inputs, then any that are derived from them."""

    dimensions: np.ndarray
    """Each dimension as one number, which adds as the exponents do. All are zero when dimensions are ignored."""
    input_bits: np.ndarray
    """For each quantity, a bit for each input that it is made of."""
    extra_sizes: np.ndarray
    """The number of printed nodes in each quantity, beyond the one node of a plain input."""
    costs: np.ndarray
    """The prior cost of each quantity, as twice a log likelihood."""
    own_bits: np.ndarray
    """No two modifiers may have one of these bits in common."""
    is_ratio: np.ndarray
    is_size: np.ndarray
    """Whether each quantity is an input that grows with the member, such as a length."""
    is_stress: np.ndarray
    """Whether each quantity is an input with the dimension of a stress."""


class ProductArrays(NamedTuple):
    """One entry for each product of inputs that a mechanism may be."""

    exponents: np.ndarray
    """The exponents, with the shape (product, input)."""
    factors: np.ndarray
    """Each product's rows of `powers`, padded with -1."""
    powers: np.ndarray
    """The inputs raised to the exponents that occur, for the tests and for the members that lack a component."""
    input_bits: np.ndarray
    costs: np.ndarray
    sources: np.ndarray
    """A number shared by the products that use the same strength."""
    sections: np.ndarray
    """A number shared by the products that have the same lengths, to the same powers."""
    is_smeared: np.ndarray
    """Whether each product has a stress that is averaged over a section, such as an axial stress or rho * fy."""
    can_vanish: np.ndarray
    """Whether each product is zero for a member that lacks a component."""


class TrendArrays(NamedTuple):
    """The arrays that the kernels need to bound the result's slopes.

    A move is a small rise in one of the user's inputs. An input from which other inputs are defined has two moves: one
    with those inputs fixed, and one with them recomputed. A rate is the relative change in a quantity divided by the
    relative change in the input.
    """

    points: np.ndarray
    """One row per terminal: `N_TYPICAL_POINTS` values from the tests, and then the ends of its wide range."""
    terminal_rates: np.ndarray
    """The rates of the terminals, with the shape (terminal, move)."""
    product_rates: np.ndarray
    """The rates of the products, with the shape (product, move)."""
    form_slopes: np.ndarray
    """For each move, the least and the greatest rate of any known form that the equation multiplies."""
    moved_inputs: np.ndarray
    """For each move, the index of its input in `directions` and `reversal_costs`."""
    directions: np.ndarray
    """1 where the result may never fall, -1 where it may never rise, and else 0."""
    reversal_costs: np.ndarray


class ProblemArrays(NamedTuple):
    """The tests, scaled and sorted by study, and the rules that a chromosome must obey."""

    inputs: np.ndarray
    """One row per terminal. The columns are the tests. If any input is optional, they are followed by a typical member,
    and by that member without each optional input.
    """
    wide_box: np.ndarray
    """Each input's range with its margin, over which a gene must be defined."""
    stated_box: np.ndarray
    """Each input's range in the tests, over which a sum must be positive."""
    terminals: TerminalArrays
    products: ProductArrays
    trends: TrendArrays
    link: Link
    layout: Layout
    prior: Prior
    no_mechanism_cost: float
    studies: np.ndarray
    """For each test, the group that is counted in the support of a cap or a bend: its study, or the test itself."""
    target: np.ndarray
    """The whitened target. `intercept` and `levels` are whitened too."""
    intercept: np.ndarray
    levels: np.ndarray
    """One row for each level of each category."""
    level_starts: np.ndarray
    """Where each category starts in `levels`, and where the last one ends."""
    whitener: Whitener
    n_rows: int
    effective_sample_size: float
    evidence: float
    """The number of tests that count as evidence for an improvement."""
    least_squares_floor: float
    """A sum of squares below this value is rounding error: the fit is exact."""
    max_size: int
    required: np.ndarray
    """Symbols that must be expressed."""
