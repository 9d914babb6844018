"""The prior: everything that counts against an equation before the tests are seen."""

from typing import NamedTuple


class Prior(NamedTuple):
    """Every cost of the search. A cost is twice the natural logarithm of the odds against a feature.

    It is added to twice the negative log likelihood of the tests, so a feature stays only if it explains more than this.
    """

    # One product of inputs, as a mechanism
    factor: float = 2.0
    """For each input, times its power."""
    divisor: float = 1.0
    square: float = 1.0
    """So that b * d comes before b^2."""
    pure_factor: float = 3.0
    """For a pure number that is no amount of reinforcement or load. It usually belongs in a modifier."""
    mismatch: float = 5.0
    """For inputs that do not belong together, such as a steel ratio and the strength of the concrete."""
    odd_coefficient: float = 12.0
    """The most for a product that is far larger or smaller than the result."""

    # Mechanisms together
    no_mechanism: float = 10.0
    """For a force or a moment that is a plain product."""
    further_mechanism: float = 5.0
    least_governs: float = 3.0
    same_source: float = 4.0
    """For a mechanism that draws on the same strength as another."""
    same_section: float = -4.0
    """For one that acts over the same section as another, as in b * d * (vc + vs)."""
    lone_section: float = 16.0
    """For a smeared stress that acts over a section of its own, as in b * d * vc + d^2 * vs."""

    # The quantity in a modifier
    size_effect: float = 12.0
    """For a length, which decides how the clause carries over to a larger member. Twice for an area."""
    weaker_when_larger: float = 0.4
    """The share of that cost that is not charged when the effect runs the usual way, which is also the safe one."""
    bare_component: float = 24.0
    """For a load or a smeared steel stress. Clauses add those as terms, or divide them by the concrete's strength."""
    unusual_ratio: float = 4.0
    table: float = 4.0
    """For a category."""

    # The shape of a modifier
    own_modifier: float = 9.0
    """For one that acts on a single mechanism."""
    node: float = 3.0
    mixture: float = 16.0
    """For a second quantity, unless the two are added as cement and slag are."""
    repeat: float = 6.0
    """For a quantity that appears again."""
    exponential: float = 10.0
    """For exp(w * x) where a power of x would do. It grows too fast just beyond the tests."""
    shift: float = -4.0
    """For (1 + x / c)^w where x can be zero. That is the plainest power that it can have."""

    # The weights. Each has a Student's t distribution, and costs the information that the tests give about it.
    weight_scale: float = 0.5
    """The scale of an exponent, or of a term as a share of the typical result."""
    inexact_scale: float = 0.2
    """The scale of a power that spoils the mechanisms' exact dimension, as (300 / d)^0.2 does."""
    level_scale: float = 0.1
    """The scale of a category level's effect, as a share of the result."""
    weight: float = 6.0
    """The most that one weight costs."""
    offered_input: float = -2.0
    """The user chose the inputs because they are likely to matter."""
    offered_inexact_input: float = -1.0
    least_weight_share: float = 0.5
    """A plain factor is short to print, so up to twice as many tests count for it as for a shape."""

    most_evidence: float = 600.0
    """No more tests than this count, so that a term must also lower the error by enough to be worth printing."""


PRIOR = Prior()
