"""One regression, set up for the search: scaled inputs, whitened columns and the box that genes must be defined on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from symfrp.algebra.intervals import Interval
from symfrp.algebra.tidy import Tidier
from symfrp.fitting.effects import StudyEffects
from symfrp.fitting.folds import assign_folds
from symfrp.fitting.sample import Sample
from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.karva import FIRST_INPUT
from symfrp.gep.kernels.layout import GENES_ONLY, WITH_MECHANISMS
from symfrp.gep.kernels.link import Link
from symfrp.gep.kernels.prior import PRIOR, PRIOR_WITHOUT_UNITS
from symfrp.gep.kernels.support import FEWEST_STUDIES
from symfrp.gep.kernels.whitening import make_whitener
from symfrp.gep.search.constraints import Constraints
from symfrp.gep.search.kernel_arrays import no_mechanism_cost, product_arrays, terminal_arrays
from symfrp.gep.search.trends import trend_arrays
from symfrp.gep.search.vocabulary import Vocabulary, typical_size

Loss = Literal["log", "rmse"]

N_FOLDS = 5
_EXACT_SHARE, _EXACT_SQUARES = 1e-13, 1e-30
"""A fit is exact when it leaves this share of the target's squares, or this much of a target of zeros."""


@dataclass(frozen=True)
class Problem:
    """The tests, their study effects, and the kind of equation that is sought."""

    sample: Sample
    """The tests, sorted by study."""
    effects: StudyEffects
    link: Link
    loss: Loss
    max_size: int
    constraints: Constraints
    vocabulary: Vocabulary

    @cached_property
    def values(self) -> dict[str, np.ndarray]:
        """Each terminal's value in each test, by symbol."""
        return self.vocabulary.terminal_values(self.sample.values)

    @cached_property
    def studies(self) -> np.ndarray:
        """The groups of which three must support a cap or a bend: studies, or tests where there are too few studies."""
        studies = self.sample.studies
        counts_studies = self.link.is_guarded and studies is not None and studies.max() + 1 >= FEWEST_STUDIES
        return np.asarray(studies if counts_studies else np.arange(len(self.sample)), dtype=np.int64)

    @cached_property
    def folds(self) -> np.ndarray:
        """Each test's fold, for judging whether a term recurs. Whole studies stay together, whatever the seed."""
        return assign_folds(self.sample.blocks, N_FOLDS, seed=0)

    @cached_property
    def y_scale(self) -> float:
        """The result is divided by this, so that it too is near 1."""
        y = self.sample.y
        return typical_size(y) if self.loss == "log" else float(np.sqrt(np.mean(y**2))) or 1.0

    @property
    def wide_box(self) -> dict[str, Interval]:
        """Each terminal's range with its margin, by symbol."""
        return self.vocabulary.wide_box

    @cached_property
    def tidier(self) -> Tidier:
        """The simplifier of formulas, which uses the rules that hold over the wide box."""
        return Tidier(self.wide_box)

    @property
    def evidence(self) -> float:
        """The number of tests that count as evidence when an improvement is weighed against its cost."""
        return min(self.effects.count, PRIOR.most_evidence)

    @property
    def seed_handicap(self) -> float:
        """The cost of an equation that only evolution found. It is less without units, as the descent then has no ratios."""
        return PRIOR.by_chance * self.link.is_clause + PRIOR.by_chance_a_test * self.evidence

    def linked(self, y: np.ndarray) -> np.ndarray:
        """Convert results to the scale on which the genes add up."""
        return np.log(y / self.y_scale) if self.link.multiplies else y / self.y_scale

    def unlinked(self, total: np.ndarray) -> np.ndarray:
        """Convert the weighted sum of the genes to results in the user's units."""
        return self.y_scale * (np.exp(total) if self.link.multiplies else total)

    def residuals(self, predicted: np.ndarray) -> np.ndarray:
        """Return the residuals on the scale of the loss."""
        y = self.sample.y
        return np.log(y / predicted) if self.loss == "log" else (y - predicted) / self.y_scale

    def loss_derivatives(self, y: np.ndarray) -> np.ndarray:
        """Return the derivative of the loss's scale with respect to the link's scale, at these results."""
        if self.is_linear:
            return np.ones(len(y))
        return y / self.y_scale if self.link.multiplies else self.y_scale / y

    @property
    def is_linear(self) -> bool:
        """Whether the residuals are linear in the weights, so that one solve is exact."""
        return self.link.multiplies == (self.loss == "log")

    @cached_property
    def white_target(self) -> np.ndarray:
        """The target that the whitened columns are fitted to."""
        y = self.sample.y
        return self.effects.whiten(self.loss_derivatives(y) * self.linked(y))

    @property
    def least_squares_floor(self) -> float:
        """The sum of squares below which a residual is only rounding error."""
        return _EXACT_SHARE * float(self.white_target @ self.white_target) + _EXACT_SQUARES

    @cached_property
    def arrays(self) -> ProblemArrays:
        """The problem as the kernels read it."""
        sample, effects, vocabulary = self.sample, self.effects, self.vocabulary
        absences = vocabulary.terminal_values(vocabulary.absences)
        n_extra = len(vocabulary.optional) + bool(vocabulary.optional)
        derivatives = self.loss_derivatives(sample.y)
        indicators = np.column_stack([np.empty((len(sample), 0)), *map(sample.indicators, vocabulary.categories)])
        levels = effects.whiten(indicators * derivatives[:, None]).T
        scales = np.array(list(vocabulary.scales.values()))[:, None]
        inputs = np.array([np.append(column, absences[symbol]) for symbol, column in self.values.items()])
        inputs = inputs.reshape(-1, len(sample) + n_extra) / scales
        wide_box = np.array(list(self.wide_box.values())).reshape(-1, 2) / scales
        codes = {each.symbol: FIRST_INPUT + i for i, each in enumerate(vocabulary.inputs)}
        codes |= {each.symbol: -1 - i for i, each in enumerate(vocabulary.categories)}
        required = [codes[symbol] for symbol in self.constraints.must_search if symbol in codes]
        return ProblemArrays(
            inputs=inputs,
            wide_box=wide_box,
            stated_box=np.array(list(vocabulary.stated_box.values())).reshape(-1, 2) / scales,
            terminals=terminal_arrays(vocabulary, self.evidence),
            products=product_arrays(vocabulary, inputs),
            trends=trend_arrays(self.constraints, vocabulary, inputs[:, : len(sample)], wide_box),
            link=self.link,
            layout=WITH_MECHANISMS if vocabulary.products else GENES_ONLY,
            prior=PRIOR if self.link.is_clause else PRIOR_WITHOUT_UNITS,
            no_mechanism_cost=no_mechanism_cost(vocabulary),
            studies=self.studies,
            target=np.pad(self.white_target, (0, n_extra)),
            intercept=np.pad(effects.whiten(derivatives), (0, n_extra), constant_values=1.0),
            levels=np.ascontiguousarray(np.pad(levels, ((0, 0), (0, n_extra)))),
            level_starts=np.cumsum([0, *(len(each.levels) for each in vocabulary.categories)]),
            whitener=make_whitener(effects, derivatives),
            n_rows=len(sample),
            effective_sample_size=effects.count,
            evidence=self.evidence,
            least_squares_floor=self.least_squares_floor,
            max_size=self.max_size,
            required=np.array(required, dtype=np.int64),
        )
