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
    square: float = 3.0
    """So that b * d comes before b^2."""
    pure_factor: float = 3.0
    """For a pure number that is no amount of reinforcement or load. It usually belongs in a modifier."""
    mismatch: float = 5.0
    """For inputs that do not belong together, such as a steel ratio and the strength of the concrete."""
    odd_coefficient: float = 12.0
    """The most for a product that is far larger or smaller than the result."""

    # Mechanisms together
    no_mechanism: float = 22.0
    """For a force or a moment that is a plain product. Its lengths then pay for no size effect."""
    further_mechanism: float = 1.0
    same_mechanism: float = 40.0
    """For one with the strength and the section of another. It only bends that one's power, as in b * d * (fc + sqrt(fc))."""
    same_section: float = -4.0
    """For one that acts over the same section as another, as in b * d * (vc + vs)."""
    lone_section: float = 20.0
    """For a smeared stress that acts over a section of its own, as in b * d * vc + d^2 * vs."""

    # The quantity in a modifier
    size_effect: float = 12.0
    """For a length beside a mechanism, since it decides how the clause carries over to a larger member. Twice for an area."""
    weaker_when_larger: float = 0.7
    """The share of that cost that is not charged when the effect runs the usual way, which is also the safe one."""
    bare_component: float = 24.0
    """For a load or a smeared steel stress. Clauses add those as terms, or divide them by the concrete's strength."""
    table: float = 4.0
    """For a category."""

    # The shape of a modifier
    own_modifier: float = 9.0
    """For one that acts on a single mechanism."""
    node: float = 3.5
    mixture: float = 16.0
    """For a second quantity, unless the two are added as cement and slag are."""
    repeat: float = 5.0
    """For an input that appears again."""
    exponential: float = 10.0
    """For exp(w * x) where a power of x would do. It grows too fast just beyond the tests."""
    bent_strength: float = 15.0
    """For any shape but a power or a cap, on a strength that a mechanism holds."""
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
    offered_input: float = -4.0
    """The user chose the inputs because they are likely to matter."""
    offered_inexact_input: float = -3.0

    # The whole equation
    printed_node: float = 0.0015
    """For each node and each test, so that the shortest of equally good equations is chosen."""
    possible_reversal: float = 3.0
    """For an input whose bounds on the slope do not show that the result goes only one way."""
    reversal: float = 10.0
    """More, if the proof of the printed equation does not show it either."""
    other_link: float = 6.0
    """For a sum where the error is relative, or a product where it is not."""

    # Rules that give way only to strong evidence
    broken_rule: float = 4.0
    """A factor on the mean squared residual: a rule is broken only if that halves the error."""
    most_undone: float = 0.55
    """The share of a mechanism's power of an input that caps, and modifiers on ratios, may cancel."""
    most_changed: float = 0.4
    """The share by which modifiers on the input itself may change that power."""
    most_cancelled: float = 0.5
    """The power of one input that modifiers may cancel between them."""

    # How the evidence counts
    search_share: float = 0.5
    """Evolution charges this share of the costs, so that the front shows some equations beyond the chosen one."""
    by_chance: float = 8.0
    """For an equation that only some seeds may find. It must be clearly better than the one that every seed finds."""
    by_chance_a_test: float = 0.02
    """More, for each test. This is 1% of the error."""
    most_evidence: float = 1000.0
    """No more tests than this count, so that a term must also lower the error by enough to be worth printing."""


PRIOR = Prior()
PRIOR_WITHOUT_UNITS = PRIOR._replace(offered_input=-2.0, exponential=6.0)
"""For the product and sum links. They have no ready ratios, so plain factors must not be much cheaper than a gene."""
