"""What a search builds with: the quantities that genes may hold, and the products that mechanisms may be."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from symfrp.algebra.enclosure import enclose
from symfrp.algebra.intervals import Interval
from symfrp.algebra.operators import evaluate
from symfrp.equation import Variable
from symfrp.fitting.sample import Sample
from symfrp.gep.search.inputs import Input, has_dimension, read_input
from symfrp.gep.search.products import Product, likely_products
from symfrp.gep.search.ratios import Ratio, ratios_of

_MARGIN, _CLAUSE_MARGIN = 0.4, 1.0
"""Genes must be defined this far beyond the tests, so that a pole never lies just outside the stated range."""
_LEAST_SPREAD = 1 + 1e-6


def typical_size(values: np.ndarray) -> float:
    """The geometric mean of the magnitudes, zeros apart."""
    sizes = np.abs(values[values != 0])
    return float(np.exp(np.log(sizes).mean())) if sizes.size else 1.0


def widened_range(variable: Variable, margin: float) -> Interval:
    """The range with its margin. An input that is never negative does not become so."""
    low, high = variable.range
    reach = margin * (high - low)
    if low < 0:
        return low - reach, high + reach
    return max(low / (1 + margin), low - reach), min(high * (1 + margin), high + reach)


@dataclass(frozen=True)
class Vocabulary:
    """Made from all the tests, and shared by any sample of them."""

    sample: Sample
    for_clause: bool
    """Whether it is for the mechanism link. The other links have only the inputs, and follow no dimensions."""
    declared_optional: Collection[str] = ()
    """The symbols of inputs that the user says a member may lack."""
    supplied: Mapping[Input, int] = field(default_factory=dict)
    """Pinned inputs that every mechanism will hold, with the power of the dimension that each gives it."""

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        """The numeric inputs."""
        return tuple(read_input(each, each.symbol in self.declared_optional) for each in self.sample.numeric)

    @cached_property
    def typical(self) -> dict[str, float]:
        """Each input's usual value, by symbol."""
        return {each.symbol: typical_size(self.sample.values[each.symbol]) for each in self.inputs}

    @cached_property
    def ratios(self) -> dict[str, Ratio]:
        """Those that vary, by a symbol that no input has."""
        ratios: dict[str, Ratio] = {}
        for ratio in ratios_of(self.inputs, self.typical) if self.for_clause else ():
            values = evaluate(ratio.formula, self.sample.values)
            if values.max() > values.min() * _LEAST_SPREAD:
                ratios[self.sample.new_symbol(f"r_{ratio.powers[0][0].symbol}", ratios)] = ratio
        return ratios

    def with_ratios(self, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The values of every terminal, in order, from those of the inputs."""
        ratios = {symbol: evaluate(ratio.formula, values) for symbol, ratio in self.ratios.items()}
        return {each.symbol: values[each.symbol] for each in self.inputs} | ratios

    @cached_property
    def scales(self) -> dict[str, float]:
        """Each terminal is divided by its usual value, so that constants are near 1 whatever the units."""
        ratios = {symbol: evaluate(ratio.formula, self.sample.values) for symbol, ratio in self.ratios.items()}
        return self.typical | {symbol: typical_size(values) for symbol, values in ratios.items()}

    @cached_property
    def dimensions(self) -> dict[str, float]:
        """Each terminal's, as `dimension_of` gives it; zero where dimensions are not followed."""
        return {each.symbol: each.dimension * self.for_clause for each in self.inputs} | dict.fromkeys(self.ratios, 0.0)

    @cached_property
    def stated_box(self) -> dict[str, Interval]:
        """Each terminal's range over the inputs' stated ranges."""
        return self._with_ratio_ranges({each.symbol: each.range for each in self.sample.numeric})

    @cached_property
    def wide_box(self) -> dict[str, Interval]:
        """Each terminal's range with its margin. In a clause, that of an optional input reaches zero."""
        margin = _CLAUSE_MARGIN if self.for_clause else _MARGIN
        box = {each.symbol: widened_range(each, margin) for each in self.sample.numeric}
        box |= {each.symbol: (0.0, box[each.symbol][1]) for each in self.optional}
        return self._with_ratio_ranges(box)

    def _with_ratio_ranges(self, box: dict[str, Interval]) -> dict[str, Interval]:
        ranges = {symbol: enclose(ratio.formula, box) for symbol, ratio in self.ratios.items()}
        everything = (0.0, math.inf)
        return box | {s: (max(r[0], 0.0), r[1]) if isinstance(r, tuple) else everything for s, r in ranges.items()}

    @cached_property
    def optional(self) -> list[Input]:
        """The inputs that a clause must be able to do without."""
        return [each for each in self.inputs if each.is_optional and self.for_clause]

    @cached_property
    def absences(self) -> dict[str, np.ndarray]:
        """Inputs by symbol: a typical member, and then that member without each optional input in turn."""
        lacking = [None, *self.optional] if self.optional else []
        return {
            each.symbol: np.array([0.0 if each == lacked else self.typical[each.symbol] for lacked in lacking])
            for each in self.inputs
        }

    @cached_property
    def products(self) -> list[Product]:
        """What a mechanism may be, the likeliest first."""
        if not self.for_clause or not has_dimension(self.sample.result):
            return []
        unit = self.sample.result.unit
        return likely_products(self.inputs, self.typical, unit, typical_size(self.sample.y), self.supplied)

    def conversion(self, product: Product) -> float:
        """The factor that puts a product in the result's unit."""
        return product.conversion(self.sample.result.unit)
