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
    """One number each, which adds as the dimensions' exponents do. All zero when dimensions are not followed."""
    input_bits: np.ndarray
    """A bit for each input that it is made of."""
    extra_sizes: np.ndarray
    """The printed nodes beyond the one of a plain input."""
    costs: np.ndarray
    """The evidence that it must bring, as twice a log likelihood."""
    own_bits: np.ndarray
    """No two modifiers may have one of these bits in common."""
    is_ratio: np.ndarray
    is_size: np.ndarray
    """Whether it is an input that grows with the member, such as a length."""
    is_stress: np.ndarray
    """Whether it is an input with the dimension of a stress."""


class ProductArrays(NamedTuple):
    """One entry for each product of inputs that a mechanism may be."""

    exponents: np.ndarray
    """(product, input)"""
    factors: np.ndarray
    """Each product's rows of `powers`, filled up with -1."""
    powers: np.ndarray
    """Inputs raised to the exponents that occur, at the tests and the members that lack something."""
    input_bits: np.ndarray
    costs: np.ndarray
    sources: np.ndarray
    """A number shared by the products that draw on the same strength."""
    sections: np.ndarray
    """A number shared by the products that have the same lengths, to the same powers."""
    is_smeared: np.ndarray
    """Whether it is a stress that is averaged over a section, such as an axial stress or rho * fy."""
    can_vanish: np.ndarray
    """Whether it is zero for a member that lacks something."""


class TrendArrays(NamedTuple):
    """What the kernels need to bound the result's slopes.

    A move is a small rise in one of the user's inputs. An input from which others are defined has two: with those fixed,
    and with them following. A rate is the relative change in a quantity over that in the input.
    """

    points: np.ndarray
    """One row a terminal: `N_TYPICAL_POINTS` values from among the tests, and then the ends of its wide range."""
    terminal_rates: np.ndarray
    """(terminal, move)"""
    product_rates: np.ndarray
    """(product, move)"""
    form_slopes: np.ndarray
    """For each move, the least and the greatest rate of any known form that the equation multiplies."""
    moved_inputs: np.ndarray
    """For each move, its input's place in the two arrays below."""
    directions: np.ndarray
    """1 where the result may never fall, -1 where it may never rise, and else 0."""
    reversal_costs: np.ndarray


class ProblemArrays(NamedTuple):
    """The tests, scaled and sorted by study, and the rules that a chromosome must keep."""

    inputs: np.ndarray
    """One row a terminal: the tests; then, if an input is optional, a typical member and that member without each."""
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
    """For each test, what a cap or a bend counts when it asks how much it rests on."""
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
    required: np.ndarray
    """Symbols that must be expressed."""
