"""The parts that a search can use: the quantities that genes may hold, and the candidate products of mechanisms."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from symfrp.algebra.enclosure import enclose
from symfrp.algebra.expression import Name
from symfrp.algebra.intervals import Interval
from symfrp.algebra.operators import evaluate
from symfrp.equation import Variable
from symfrp.fitting.ordering import column_order
from symfrp.fitting.sample import Sample
from symfrp.gep.search.inputs import Input, has_dimension, read_input
from symfrp.gep.search.products import Product, likely_products
from symfrp.gep.search.terminals import Terminal, derived_terminals, input_terminal

_MARGIN, _CLAUSE_MARGIN = 0.4, 1.0
"""Genes must be defined this far beyond the tests, so that a pole never lies just outside the stated range."""


def typical_size(values: np.ndarray) -> float:
    """Return the geometric mean of the magnitudes, ignoring zeros."""
    sizes = np.abs(values[values != 0])
    return float(np.exp(np.log(sizes).mean())) if sizes.size else 1.0


def widened_range(ends: Interval, margin: float, zero: float = 0.0) -> Interval:
    """Return the range with its margin. If an input is never below `zero`, its widened range is not either."""
    low, high = ends[0] - zero, ends[1] - zero
    reach = margin * (high - low)
    if low < 0:
        return ends[0] - reach, ends[1] + reach
    return zero + max(low / (1 + margin), low - reach), zero + min(high * (1 + margin), high + reach)


@dataclass(frozen=True)
class Vocabulary:
    """The quantities and products of a search.

    It is made from all the tests, and is shared by any sample of them. Its order does not depend on the order of the
    columns.
    """

    sample: Sample
    for_clause: bool
    """Whether it is for the mechanism link. The other links have only the inputs, and ignore dimensions."""
    declared_optional: Collection[str] = ()
    """The symbols of inputs that the user says a member may lack."""
    supplied: Mapping[Input, int] = field(default_factory=dict)
    """Pinned inputs that every mechanism will hold, with the power of the dimension that each gives it."""

    def _in_order(self, variables: list[Variable]) -> list[Variable]:
        columns = [self.sample.values[each.symbol] for each in variables]
        return [variables[place] for place in column_order(columns, self.sample.y)]

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        """The numeric inputs."""
        numeric = self.sample.numeric
        return tuple(
            read_input(each, each.symbol in self.declared_optional, numeric.index(each))
            for each in self._in_order(numeric)
        )

    @cached_property
    def categories(self) -> list[Variable]:
        """The categorical inputs."""
        return self._in_order(self.sample.categories)

    @cached_property
    def typical(self) -> dict[str, float]:
        """Each input's usual value, by symbol."""
        usual = {each.symbol: np.median if each.is_temperature else typical_size for each in self.inputs}
        return {symbol: float(average(self.sample.values[symbol])) for symbol, average in usual.items()}

    @cached_property
    def terminals(self) -> dict[str, Terminal]:
        """The terminals by symbol: one for each input, and then the derived ones that vary.

        Any terminal other than a bare input has a symbol that no input has.
        """
        if not self.for_clause:
            return {each.symbol: Terminal(Name(each.symbol), (each,)) for each in self.inputs}
        terminals: dict[str, Terminal] = {}
        for each in (*map(input_terminal, self.inputs), *derived_terminals(self.inputs, self.typical)):
            if isinstance(each.formula, Name):
                terminals[each.formula.name] = each
            elif len(each.inputs) == 1 or not np.allclose(*_ends(evaluate(each.formula, self.sample.values)), atol=0):
                terminals[self.sample.new_symbol(f"q{len(terminals)}", terminals)] = each
        return terminals

    def terminal_values(self, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Compute every terminal, in order, from the values of the inputs."""
        return {symbol: evaluate(each.formula, values) for symbol, each in self.terminals.items()}

    @cached_property
    def scales(self) -> dict[str, float]:
        """Each terminal's usual value. The terminal is divided by it, so that constants are near 1 in any units."""
        return {symbol: typical_size(values) for symbol, values in self.terminal_values(self.sample.values).items()}

    @cached_property
    def stated_box(self) -> dict[str, Interval]:
        """Each terminal's range over the inputs' stated ranges."""
        return self._terminal_ranges({each.symbol: each.range for each in self.sample.numeric})

    @cached_property
    def wide_box(self) -> dict[str, Interval]:
        """Each terminal's range with its margin. In a clause, that of an optional input reaches zero."""
        margin, box = _CLAUSE_MARGIN if self.for_clause else _MARGIN, {}
        for each in self.inputs:
            zero = -each.zero / each.size if self.for_clause else 0.0
            low, high = widened_range(self.sample.numeric[each.place].range, margin, zero)
            box[each.symbol] = 0.0 if each in self.optional else low, high
        return self._terminal_ranges(box)

    def _terminal_ranges(self, box: dict[str, Interval]) -> dict[str, Interval]:
        ranges = {}
        for symbol, each in self.terminals.items():
            ends = enclose(each.formula, box)
            low, high = ends if isinstance(ends, tuple) else (0.0, math.inf)
            ranges[symbol] = low if symbol in box else max(low, 0.0), high
        return ranges

    @cached_property
    def optional(self) -> list[Input]:
        """The inputs that a clause must allow to be zero."""
        return [each for each in self.inputs if each.is_optional and self.for_clause]

    @cached_property
    def absences(self) -> dict[str, np.ndarray]:
        """The inputs, by symbol, of a typical member and then of that member without each optional input in turn."""
        lacking = [None, *self.optional] if self.optional else []
        return {
            each.symbol: np.array([0.0 if each == lacked else self.typical[each.symbol] for lacked in lacking])
            for each in self.inputs
        }

    @cached_property
    def products(self) -> list[Product]:
        """The candidate products for a mechanism, the most likely first."""
        if not self.for_clause or not has_dimension(self.sample.result):
            return []
        unit = self.sample.result.unit
        return likely_products(self.inputs, self.typical, unit, typical_size(self.sample.y), self.supplied)

    def conversion(self, product: Product) -> float:
        """Return the factor that converts a product to the result's unit."""
        return product.conversion(self.sample.result.unit)


def _ends(values: np.ndarray) -> tuple[float, float]:
    return values.min(), values.max()
