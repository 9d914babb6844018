"""The tests on the standard scales that the network uses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symfrp.anfis.scaling import Scale, fit_scale
from symfrp.fitting.effects import StudyEffects
from symfrp.fitting.sample import Sample


@dataclass(frozen=True)
class ScaledTests:
    """The inputs and the target on their standard scales, with their study effects."""

    inputs: np.ndarray
    """The inputs, as (input, row)."""
    levels: np.ndarray
    """Zeros and ones for every level of every category, as (level, row)."""
    target: np.ndarray
    effects: StudyEffects
    blocks: np.ndarray
    """A number for each row, shared by rows that validation must keep together."""

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def augmented(self) -> np.ndarray:
        """A row of ones, then the inputs."""
        return np.vstack([np.ones(len(self)), self.inputs])

    def take(self, rows: np.ndarray) -> "ScaledTests":
        """Return the rows that a mask selects. The mask must select whole studies."""
        inputs, levels = (np.ascontiguousarray(each[:, rows]) for each in (self.inputs, self.levels))
        return ScaledTests(inputs, levels, self.target[rows], self.effects.take(rows), self.blocks[rows])


def scale_tests(
    sample: Sample, effects: StudyEffects, target: Scale, log_inputs: bool
) -> tuple[list[Scale], ScaledTests]:
    """Return a scale for each numeric input, and the tests on those scales. Only a positive input can be logged."""
    scales = []
    for each in sample.numeric:
        is_logged = log_inputs and each.range[0] > 0
        scales.append(fit_scale(each, sample.values[each.symbol], is_logged, is_held=is_logged or target.is_logged))
    inputs = np.array([scale.standard(sample.values[scale.quantity.symbol]) for scale in scales])
    levels = np.vstack([np.empty((0, len(sample))), *(sample.indicators(each).T for each in sample.categories)])
    return scales, ScaledTests(
        inputs.reshape(-1, len(sample)), levels, target.standard(sample.y), effects, sample.blocks
    )
