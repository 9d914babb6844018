"""One regression, posed for the search: scaled inputs, whitened columns and the box that genes must be defined on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from symfrp.algebra.intervals import Interval
from symfrp.algebra.tidy import Tidier
from symfrp.equation import Variable
from symfrp.fitting.effects import StudyEffects
from symfrp.fitting.sample import Sample
from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.karva import FIRST_INPUT
from symfrp.gep.kernels.whitening import make_whitener
from symfrp.gep.search.constraints import Constraints

Link = Literal["product", "sum"]
Loss = Literal["log", "rmse"]

MARGIN = 0.4
"""Genes must be defined this far beyond the tests, so that a pole never lies just outside the stated range."""

_MOST_EVIDENCE = 600.0
"""However many tests confirm a term, it must also lower the error by enough to be worth printing."""
_EXACT_SHARE, _EXACT_SQUARES = 1e-13, 1e-30
"""A fit is exact when it leaves this share of the target's squares, or this much of a target of zeros."""


def widened_range(variable: Variable) -> Interval:
    """The range with its margin. An input that is never negative does not become so."""
    low, high = variable.range
    reach = MARGIN * (high - low)
    if low < 0:
        return low - reach, high + reach
    return max(low / (1 + MARGIN), low - reach), min(high * (1 + MARGIN), high + reach)


def typical_size(values: np.ndarray) -> float:
    """The geometric mean of the magnitudes, zeros apart."""
    sizes = np.abs(values[values != 0])
    return float(np.exp(np.log(sizes).mean())) if sizes.size else 1.0


@dataclass(frozen=True)
class Problem:
    """The tests, their study effects, and the kind of equation that is sought."""

    sample: Sample
    """Sorted by study."""
    effects: StudyEffects
    link: Link
    loss: Loss
    max_size: int
    constraints: Constraints

    @cached_property
    def scales(self) -> np.ndarray:
        """Inputs are divided by these, so that constants are near 1 whatever the units."""
        return np.array([typical_size(self.sample.values[each.symbol]) for each in self.sample.numeric])

    @cached_property
    def y_scale(self) -> float:
        """The result is divided by this, so that it too is near 1."""
        y = self.sample.y
        return typical_size(y) if self.loss == "log" else float(np.sqrt(np.mean(y**2))) or 1.0

    @cached_property
    def wide_box(self) -> dict[str, Interval]:
        """Each input's range with its margin, by symbol."""
        return {each.symbol: widened_range(each) for each in self.sample.numeric}

    @cached_property
    def tidier(self) -> Tidier:
        """Simplifies formulas by the rules that hold over the wide box."""
        return Tidier(self.wide_box)

    @property
    def evidence(self) -> float:
        """How many tests an improvement is credited with, when it is weighed against the length that it costs."""
        return min(self.effects.count, _MOST_EVIDENCE)

    def linked(self, y: np.ndarray) -> np.ndarray:
        """Results on the scale where the genes add up."""
        return np.log(y / self.y_scale) if self.link == "product" else y / self.y_scale

    def unlinked(self, total: np.ndarray) -> np.ndarray:
        """Results in the user's units, from the weighted sum of the genes."""
        return self.y_scale * (np.exp(total) if self.link == "product" else total)

    def residuals(self, predicted: np.ndarray) -> np.ndarray:
        """Residuals on the scale of the loss."""
        y = self.sample.y
        return np.log(y / predicted) if self.loss == "log" else (y - predicted) / self.y_scale

    def loss_derivatives(self, y: np.ndarray) -> np.ndarray:
        """How fast the loss's scale moves with the link's, at these results."""
        if self.is_linear:
            return np.ones(len(y))
        return y / self.y_scale if self.link == "product" else self.y_scale / y

    @property
    def is_linear(self) -> bool:
        """Whether the residuals are linear in the weights, so that one solve is exact."""
        return (self.link == "product") == (self.loss == "log")

    @cached_property
    def arrays(self) -> ProblemArrays:
        """The problem as the kernels read it."""
        sample, effects, probes = self.sample, self.effects, self.constraints.probes
        n_probes = len(probes.signs)
        derivatives = self.loss_derivatives(sample.y)
        target = effects.whiten(derivatives * self.linked(sample.y))
        indicators = np.column_stack([np.empty((len(sample), 0)), *map(sample.indicators, sample.categories)])
        levels = effects.whiten(indicators * derivatives[:, None]).T
        inputs = np.array([np.append(sample.values[v.symbol], probes.values[v.symbol]) for v in sample.numeric])
        inputs = inputs.reshape(-1, len(sample) + n_probes)
        codes = {each.symbol: FIRST_INPUT + i for i, each in enumerate(sample.numeric)}
        codes |= {each.symbol: -1 - i for i, each in enumerate(sample.categories)}
        required = [codes[symbol] for symbol in self.constraints.must_search if symbol in codes]
        scales = self.scales[:, None]
        return ProblemArrays(
            inputs=inputs / scales,
            wide_box=np.array(list(self.wide_box.values())).reshape(-1, 2) / scales,
            stated_box=np.array([each.range for each in sample.numeric]).reshape(-1, 2) / scales,
            target=np.pad(target, (0, n_probes)),
            intercept=np.pad(effects.whiten(derivatives), (0, n_probes), constant_values=1.0),
            levels=np.ascontiguousarray(np.pad(levels, ((0, 0), (0, n_probes)))),
            level_starts=np.cumsum([0, *(len(each.levels) for each in sample.categories)]),
            whitener=make_whitener(effects, derivatives),
            n_rows=len(sample),
            effective_sample_size=effects.count,
            evidence=self.evidence,
            least_squares_floor=_EXACT_SHARE * float(target @ target) + _EXACT_SQUARES,
            is_product=self.link == "product",
            must_be_positive=self.link == "sum" and sample.is_positive,
            max_size=self.max_size,
            probe_form=np.log(probes.form) if self.link == "product" else probes.form,
            probe_signs=probes.signs,
            required=np.array(required, dtype=np.int64),
        )
