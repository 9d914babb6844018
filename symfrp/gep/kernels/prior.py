"""The prior: everything that counts against an equation before the tests are seen."""

from typing import NamedTuple


class Prior(NamedTuple):
    """Every cost of the search. A cost is twice the natural logarithm of the odds against a feature.

    It is added to twice the negative log likelihood of the tests, so a feature stays only if it explains more than this.
    """

    # One product of inputs, as a mechanism
    factor: float = 2.0
    """The cost of each input, multiplied by its power."""
    divisor: float = 1.0
    square: float = 3.0
    """The cost of a power above 1, so that b * d is preferred to b^2."""
    pure_factor: float = 3.0
    """The cost of a pure number that is not an amount of reinforcement or load. It usually belongs in a modifier."""
    mismatch: float = 5.0
    """The cost of inputs that do not belong together, such as a steel ratio and the strength of the concrete."""
    odd_coefficient: float = 12.0
    """The greatest cost of a product that is far larger or smaller than the result."""

    # Mechanisms together
    no_mechanism: float = 22.0
    """The cost of a force or a moment that is a plain product. Its lengths then have no `size_effect` cost."""
    further_mechanism: float = 1.0
    least_governs: float = 3.0
    """The cost of taking the least of the mechanisms instead of their sum."""
    same_source: float = 4.0
    """The cost of a mechanism that uses the same strength as another."""
    same_mechanism: float = 40.0
    """The further cost if it also has the same section. It then only adjusts a power, as in b * d * (fc + sqrt(fc))."""
    same_section: float = -4.0
    """The cost of a mechanism that acts over the same section as another, as in b * d * (vc + vs)."""
    lone_section: float = 20.0
    """The cost of a smeared stress that acts over a section of its own, as in b * d * vc + d^2 * vs."""

    # The quantity in a modifier
    size_effect: float = 12.0
    """The cost of a modifier on a length where there is a mechanism. It is doubled for an area.

    Such a modifier decides how the clause extrapolates to a larger member.
    """
    weaker_when_larger: float = 0.7
    """The share of `size_effect` that is not charged when the effect has the usual direction, which is the safe one."""
    steepest_size_effect: float = 0.5
    """The greatest exponent that gets that reduction. It is the limit of fracture mechanics."""
    bare_component: float = 24.0
    """The cost of a load or a smeared steel stress. Clauses add these as terms, or divide them by the concrete's strength."""
    unusual_ratio: float = 4.0
    """The cost of a ratio of two strengths, or of a ratio with a square. Clauses seldom use these."""
    table: float = 4.0
    """The cost of a category."""

    # The shape of a modifier
    own_modifier: float = 9.0
    """The cost of a modifier that acts on a single mechanism."""
    node: float = 3.5
    mixture: float = 16.0
    """The cost of a second quantity, unless the two are added, as cement and slag are."""
    repeat: float = 5.0
    """The cost of an input that appears again."""
    exponential: float = 10.0
    """The cost of exp(w * x) where a power of x is possible. The exponential grows too fast just beyond the tests."""
    bent_strength: float = 15.0
    """The cost of any shape other than a power or a cap, on a strength that a mechanism uses."""
    shift: float = -4.0
    """The cost of (1 + x / c)^w where x can be zero. This is the simplest power that such an input can have."""

    # The weights. Each has a Student's t distribution, and costs the information that the tests give about it.
    weight_scale: float = 0.5
    """The scale of an exponent, or of a term as a share of the typical result."""
    inexact_scale: float = 0.2
    """The scale of a power that makes the mechanisms' dimension inexact, as (300 / d)^0.2 does."""
    level_scale: float = 0.1
    """The scale of a category level's effect, as a share of the result."""
    weight: float = 6.0
    """The most that one weight costs."""
    offered_input: float = -4.0
    """A credit for each input, since the user chose the inputs because they are likely to matter."""
    offered_inexact_input: float = -3.0
    least_weight_share: float = 0.5
    """The least share of a plain factor's cost that is charged. Such a factor is shorter to print than a cap or a bend."""

    # The whole equation
    printed_node: float = 0.0015
    """The cost per node and per test, so that the shortest of equally good equations is chosen."""
    possible_reversal: float = 3.0
    """The cost of an input whose slope bounds do not show that the result is monotonic."""
    reversal: float = 10.0
    """The further cost if the proof of the printed equation does not show it either."""
    other_link: float = 6.0
    """The cost of a sum where the error is relative, or of a product where it is not."""

    # Rules that only strong evidence can override
    broken_rule: float = 4.0
    """A factor on the mean squared residual: a rule is broken only if that halves the error."""
    most_undone: float = 0.55
    """The share of a mechanism's power of an input that caps, and modifiers on ratios, may cancel."""
    most_changed: float = 0.4
    """The share by which modifiers on the input itself may change that power."""
    most_cancelled: float = 0.5
    """The power of one input that modifiers may cancel among themselves."""

    # How the evidence counts
    search_share: float = 0.5
    """Evolution charges this share of the costs, so that the front shows some equations beyond the chosen one."""
    by_chance: float = 8.0
    """The cost of an equation that only some seeds may find. It must be clearly better than what every seed finds."""
    by_chance_a_test: float = 0.02
    """The further cost of such an equation, per test. This is 1% of the error."""
    most_evidence: float = 1000.0
    """The most tests that count as evidence, so that a term must also lower the error enough to be worth printing."""


PRIOR = Prior()
PRIOR_WITHOUT_UNITS = PRIOR._replace(offered_input=-2.0, exponential=6.0)
"""The prior of the product and sum links.

They have no predefined ratios, so plain factors must not cost much less than a gene.
"""
