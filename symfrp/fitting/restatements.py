"""Categories that restate a numeric input, as "small" and "large" restate a diameter.

A model that uses both fits the input's effect to its tiny variation within each level, and cancels that with the
factors. It then fails on any new level or size. So a fit uses only one of the two, unless the tests need both.
"""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from scipy import special

from symfrp.equation import Variable
from symfrp.errors import quoted
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.power_law import numeric_column
from symfrp.fitting.sample import Sample

_MOST_WITHIN = 0.02
"""A category restates an input if under this share of the input's variance lies within its levels."""
_CHANCE = 1e-3
_GAIN_FOR_BOTH = 1.5
"""Both are used only if either one alone leaves this many times the squared residuals."""
_NARROW, _STEEP = 1.5, 2.5
"""An input is not the cause if its ends are less than `_NARROW` times apart and it needs an exponent beyond `_STEEP`."""


@dataclass(frozen=True)
class ReducedSample(Sample):
    """A sample that offers a model fewer inputs. Its equation still states the range or the levels of the others."""

    unused: frozenset[Variable] = frozenset()

    @property
    def numeric(self) -> list[Variable]:
        """The numeric inputs that vary, and that a model may use."""
        return [each for each in super().numeric if each not in self.unused]

    @property
    def categories(self) -> list[Variable]:
        """The categories that have more than one level, and that a model may use."""
        return [each for each in super().categories if each not in self.unused]


class _Misses(NamedTuple):
    squares: float
    freedom: float
    exponents: dict[Variable, float]


def without_restatements(sample: Sample, kept: Collection[str] = ()) -> tuple[Sample, list[str]]:
    """Leave out one side of each restatement, with a note on each. No input whose symbol is in `kept` is left out."""
    notes, reduced = [], sample
    for category in sample.categories:
        restated = [each for each in reduced.numeric if _share_within(sample, each, category) < _MOST_WITHIN]
        unused = _needless(reduced, category, restated) if restated else []
        if unused := [each for each in unused if each.symbol not in kept]:
            others = restated if category in unused else [category]
            notes.append(
                f"The fit left out {quoted(each.header for each in unused)}, which in these tests gives no more "
                f"information than {quoted(each.header for each in others)}."
            )
            earlier = reduced.unused if isinstance(reduced, ReducedSample) else frozenset()
            parts = {each.name: getattr(sample, each.name) for each in fields(Sample)}
            reduced = ReducedSample(**parts, unused=earlier | set(unused))
    return reduced, notes


def _share_within(sample: Sample, variable: Variable, category: Variable) -> float:
    column, levels = numeric_column(sample, variable), sample.indicators(category)
    means = column @ levels / np.maximum(levels.sum(axis=0), 1)
    return float(np.var(column - levels @ means) / (np.var(column) or np.nan))


def _needless(sample: Sample, category: Variable, restated: list[Variable]) -> list[Variable]:
    """Choose the inputs to leave out, by F tests on a power law.

    The numeric inputs are preferred, since they also apply to a new level.
    """
    target = np.log(sample.y) if sample.is_positive else sample.y
    effects = estimate_effects(sample, target)
    white = effects.whiten(target - target.mean())

    def misses_without(left_out: list[Variable]) -> _Misses:
        numbers = {each: numeric_column(sample, each) for each in sample.numeric if each not in left_out}
        spreads = {each: float(column.std()) or 1.0 for each, column in numbers.items()}
        levels = [sample.indicators(each) for each in sample.categories if each not in left_out]
        standard = [(column - column.mean()) / spreads[each] for each, column in numbers.items()]
        columns = effects.whiten(np.column_stack([np.ones(len(sample)), *standard, *levels]))
        weights, _, rank, _ = np.linalg.lstsq(columns, white, rcond=1e-10)
        squares = float(np.sum((white - columns @ weights) ** 2))
        exponents = {each: weight / spreads[each] for each, weight in zip(numbers, weights[1:], strict=False)}
        return _Misses(max(squares, 1e-20 * float(white @ white), 1e-300), effects.count - rank, exponents)

    by_numbers, by_levels, by_both = misses_without([category]), misses_without(restated), misses_without([])
    if all(
        _is_better(by_both, one) and one.squares > _GAIN_FOR_BOTH * by_both.squares for one in (by_numbers, by_levels)
    ):
        return []
    narrow = [each for each in restated if 0 < each.range[1] < _NARROW * each.range[0] and sample.is_positive]
    is_too_steep = any(abs(by_numbers.exponents[each]) > _STEEP for each in narrow)
    return restated if is_too_steep or _is_better(by_levels, by_numbers) else [category]


def _is_better(larger: _Misses, smaller: _Misses) -> bool:
    """Return whether the model with more weights fits significantly better."""
    added = round(smaller.freedom - larger.freedom)
    if added < 1 or larger.freedom < 1 or larger.squares >= smaller.squares:
        return False
    ratio = (smaller.squares - larger.squares) / added / (larger.squares / larger.freedom)
    return bool(special.fdtrc(added, larger.freedom, ratio) < _CHANCE)
