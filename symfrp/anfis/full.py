"""The full rule base, in which every rule tests every input: its settings, limits and untrained networks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from symfrp.anfis import partitions
from symfrp.anfis.memberships import SHAPES
from symfrp.anfis.network import Network
from symfrp.anfis.premises import Premises
from symfrp.anfis.scaled_tests import scale_tests
from symfrp.anfis.scaling import Scale
from symfrp.anfis.training import Candidate
from symfrp.errors import InputError
from symfrp.fitting.effects import StudyEffects
from symfrp.fitting.sample import Sample

MOST_RULES, MOST_UNKNOWNS = 250, 2_500

_RULE_COUNTS = (2, 3, 4, 6, 8)
_RADII = (1.0, 0.8, 0.6, 0.45, 0.3)
_SET_COUNTS = (2, 3, 4)
_MOST_CHOSEN_RULES = 30
_LEAST_TESTS_A_RULE = 5
_RANGE_STEPS = 64
"""A range is widened to a multiple of 1 / _RANGE_STEPS, so that the equation prints it exactly."""


@dataclass(frozen=True)
class FullSettings:
    """The parameters of ANFISRegressor that only a full rule base has, with their defaults."""

    membership: str = "gaussian"
    consequent: str = "linear"
    partition: str = "fcm"
    n_rules: int | None = None
    radius: float | None = None
    n_memberships: int | None = None
    regularization: float | None = None
    early_stopping: bool = True
    log_inputs: bool | None = None

    def check_size(self, sample: Sample) -> None:
        """Refuse settings that need too many rules for these tests."""
        n_inputs = len(sample.numeric)
        n_rules = (self.n_memberships or 2) ** n_inputs if self.partition == "grid" else self.n_rules or 1
        unknowns = n_rules * (n_inputs + 1 if self.consequent == "linear" else 1)
        if n_rules > MOST_RULES or unknowns > MOST_UNKNOWNS:
            raise InputError(
                f"These settings need {n_rules:,} rules with {unknowns:,} coefficients on {n_inputs} inputs; the "
                f'limits are {MOST_RULES} and {MOST_UNKNOWNS:,}. Use partition="fcm", or fewer rules or inputs.'
            )
        if (self.n_rules or 1) > len(sample):
            raise InputError(f"n_rules={self.n_rules} needs at least as many tests; there are only {len(sample)}.")

    def candidates(
        self, sample: Sample, effects: StudyEffects, target: Scale, bell_exponent: float | None, seed: int
    ) -> Iterator[Candidate]:
        """Yield each untrained network that these settings allow, the simplest first."""
        can_log = any(each.range[0] > 0 for each in sample.numeric)
        choices = [True, False] if can_log else [False]
        for log_inputs in choices if self.log_inputs is None else [self.log_inputs]:
            scales, tests = scale_tests(sample, effects, target, log_inputs)
            lows = np.floor(tests.inputs.min(axis=1) * _RANGE_STEPS)
            highs = np.ceil(tests.inputs.max(axis=1) * _RANGE_STEPS)
            ranges = np.column_stack([lows, highs]) / _RANGE_STEPS
            for rule_sets, centres, half_widths in self._partitions(tests.inputs, np.random.default_rng(seed)):
                premises = Premises(SHAPES[self.membership], rule_sets, ranges, bell_exponent)
                network = Network(premises, tests, self.consequent == "linear", 0.0)
                yield Candidate(scales, network, premises.make_sets(centres, half_widths))

    def _partitions(self, inputs: np.ndarray, rng: np.random.Generator) -> list[partitions.Partition]:
        """Return the partitions to try, with the fewest rules first."""
        n_inputs, n_tests = inputs.shape
        if self.partition == "grid":
            affordable = [n for n in _SET_COUNTS if n == 2 or n**n_inputs <= _MOST_CHOSEN_RULES]
            ranges = np.column_stack([inputs.min(axis=1), inputs.max(axis=1)])
            return [partitions.grid(ranges, n) for n in ([self.n_memberships] if self.n_memberships else affordable)]
        if self.partition == "subtractive":
            most = min(MOST_RULES, MOST_UNKNOWNS // (n_inputs + 1)) if self.radius else _MOST_CHOSEN_RULES
            return [
                partitions.subtractive(inputs, each, most, rng) for each in ([self.radius] if self.radius else _RADII)
            ]
        counts = (
            [self.n_rules] if self.n_rules else [n for n in _RULE_COUNTS if _LEAST_TESTS_A_RULE * n <= n_tests] or [1]
        )
        return [partitions.fuzzy_c_means(inputs, n, rng) for n in counts]
