"""The equations that are one change away from a chromosome: a term added, dropped, exchanged, split or merged."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from symfrp.gep.kernels.karva import CONSTANT, FIRST_INPUT, MAX, arity
from symfrp.gep.kernels.layout import ABSENT, ADDED, COEFFICIENT, JOIN, LEAST, OWN_EXPONENT, PRODUCT, Layout
from symfrp.gep.kernels.population import Population, joined
from symfrp.gep.search.modifier_forms import Genes, usual_genes
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.settings import Settings
from symfrp.gep.search.sums import MOST_PRODUCTS

_ARITIES = np.array([arity.py_func(symbol) for symbol in range(CONSTANT + 1)])


def expressed(symbols: np.ndarray) -> np.ndarray:
    """Mark the positions that are read, in any stack of genes."""
    arities = _ARITIES[np.where((symbols < 0) | (symbols > CONSTANT), CONSTANT, symbols)]
    is_open = 1 + np.cumsum(arities, axis=-1) - arities > np.arange(symbols.shape[-1])
    return np.logical_and.accumulate(is_open, axis=-1)


def in_standard_order(population: Population, layout: Layout) -> Population:
    """Copy the chromosomes with their shared genes sorted, so that equal equations get equal scores."""
    symbols, constants, scores = map(np.copy, population)
    genes = symbols[:, layout.first_own :]
    genes[~expressed(genes)] = CONSTANT
    shared = slice(layout.first_shared, None)
    order = np.lexsort([*np.moveaxis(symbols[:, shared], 2, 0), symbols[:, shared, 0] == CONSTANT])
    rows = np.arange(len(order))[:, None]
    symbols[:, shared], constants[:, shared] = symbols[:, shared][rows, order], constants[:, shared][rows, order]
    return Population(symbols, constants, scores)


class Neighbours:
    """A generator of the neighbours of one chromosome, which is given as a population in standard order."""

    def __init__(self, problem: Problem, settings: Settings, starts: Population) -> None:
        self._starts = starts
        self._arrays, self._layout = problem.arrays, problem.arrays.layout
        self._plain, self._shaped = usual_genes(problem, settings.functions, settings.head_length)
        inputs = problem.vocabulary.inputs
        self._made_of = [list(map(inputs.index, each.inputs)) for each in problem.vocabulary.terminals.values()]
        self._strengths = np.bitwise_or.reduce(self._arrays.terminals.input_bits[self._arrays.terminals.is_stress])
        self.all_kinds = [
            self.plain,
            self.other_shapes,
            self.other_roots,
            self.other_sums,
            self.other_mechanisms,
            self.exchanged,
        ]
        """Every kind of change, in the order in which they are tried."""

    def plain(self, current: Population) -> Population:
        """Return the neighbours with one gene dropped, or with a plain power or a category added."""
        return joined([self.dropped(current), self._added(current, self._plain)])

    def other_shapes(self, current: Population) -> Population:
        """Return the neighbours with a cap, a bend or another usual shape. It replaces any gene on the same quantity."""
        return self._added(current, self._shaped)

    def exchanged(self, current: Population) -> Population:
        """Return the neighbours with a gene replaced by a plain gene, or moved between the link and one mechanism."""
        rows = [row for row in self._active(current) if row >= self._layout.first_shared]
        found = [_with_genes(_copies(current, len(self._plain.symbols)), row, self._plain) for row in rows]
        for place in self._places(current) if len(self._places(current)) > 1 else []:
            own, silent = self._layout.first_own + place, self._active(current, False)[-1:]
            changed = _with_genes(self._without_rivals(current, self._plain, self._quantities), own, self._plain)
            changed = joined([changed, *(_swapped(current, own, row) for row in (*rows, *silent))])
            changed.constants[:, place, OWN_EXPONENT] = 0.0
            found.append(changed)
        return joined([*self._split(current, rows), *self._merged(current, rows), *found, _copies(current, 0)])

    def _split(self, current: Population, rows: list[int]) -> Iterator[Population]:
        """Yield the neighbours in which a power of a two-input quantity is split into a power of each input."""
        for row, silent in product(rows, self._active(current, False)[-1:]):
            terminal = current.symbols[0, row, 0] - FIRST_INPUT
            if terminal >= 0 and len(places := self._made_of[terminal]) == 2:
                changed = _copies(current, 1)
                changed.symbols[0, [row, silent], 0] = FIRST_INPUT + np.array(places)
                yield changed

    def _merged(self, current: Population, rows: list[int]) -> Iterator[Population]:
        """Yield the neighbours in which the powers of two inputs are merged into one power of their ratio or product."""
        row_of = {int(current.symbols[0, row, 0]) - FIRST_INPUT: row for row in rows}
        for terminal, places in enumerate(self._made_of):
            if len(places) == 2 and set(places) <= set(row_of):
                changed = _copies(current, 1)
                changed.symbols[0, [row_of[each] for each in places], 0] = FIRST_INPUT + terminal, CONSTANT
                yield changed

    def other_roots(self, current: Population) -> Population:
        """Return the neighbours with a strength under another root, with and without a cap on that strength.

        The two changes are tried together because they may help only in combination.
        """
        products, found = self._arrays.products, [_copies(current, 0)]
        for place in self._places(current):
            own = current.symbols[0, place, PRODUCT]
            is_alike = (products.input_bits == products.input_bits[own]) & (products.sections == products.sections[own])
            others = np.setdiff1d(np.flatnonzero(is_alike), own)
            changed = _copies(current, len(others))
            changed.symbols[:, place, PRODUCT] = others
            is_cap = (self._shaped.symbols[:, 0] == MAX) & (
                self._inputs(self._shaped.symbols) == self._strengths & products.input_bits[own]
            )
            caps = Genes(*(each[is_cap] for each in self._shaped))
            found += [changed, *(self._added(changed.take([row]), caps) for row in range(len(others)))]
        return joined(found)

    def other_sums(self, current: Population) -> Population:
        """Return the neighbours in which all the mechanisms are exchanged for those of a starting point."""
        changed, rows = _copies(current, len(self._starts.symbols)), slice(self._layout.first_shared)
        changed.symbols[:, rows], changed.constants[:, rows] = (
            self._starts.symbols[:, rows],
            self._starts.constants[:, rows],
        )
        return changed

    def other_mechanisms(self, current: Population) -> Population:
        """Return the neighbours with a mechanism added, dropped or exchanged.

        Each new mechanism is also tried without the modifiers that it may replace.
        """
        places, products = self._places(current), self._arrays.products
        vacant = [place for place in range(self._layout.n_mechanisms) if place not in places][:1]
        candidates = np.arange(ABSENT, min(MOST_PRODUCTS, len(products.costs)))
        found = [_copies(current, 0)]
        for place, join in product([*places, *vacant], (ADDED, LEAST)):
            # Only a second mechanism may change the way of joining.
            if join != (current.symbols[0, 0, JOIN] if len(places) > 1 else ADDED) and (
                len(places) != 1 or place in places
            ):
                continue
            changed = _copies(current, len(candidates))
            changed.symbols[:, place, PRODUCT], changed.symbols[:, 0, JOIN] = candidates, join
            changed.symbols[0, self._layout.first_own + place, 0] = CONSTANT
            if place in vacant and places:
                size = current.constants[0, places, COEFFICIENT].max()
                changed.constants[:, place, COEFFICIENT] = size * (1.0 if join == LEAST else 0.3)
                changed.symbols[:, self._layout.first_own + place, 0] = CONSTANT
            held = np.bitwise_or.reduce(products.input_bits[current.symbols[0, places, PRODUCT]])
            found += [
                changed,
                self._without_overlaps(changed.take(slice(1, None)), products.input_bits[candidates[1:]] & ~held),
            ]
        return joined(found)

    def _places(self, current: Population) -> list[int]:
        return np.flatnonzero(current.symbols[0, : self._layout.n_mechanisms, PRODUCT] != ABSENT).tolist()

    def _active(self, current: Population, wanted: bool = True) -> list[int]:
        """Return the rows of the expressed genes, or of the silent genes if `wanted` is False."""
        first = self._layout.first_own
        return (first + np.flatnonzero((current.symbols[0, first:, 0] != CONSTANT) == wanted)).tolist()

    def dropped(self, current: Population) -> Population:
        """Return the neighbours with one gene dropped."""
        rows = self._active(current)
        changed = _copies(current, len(rows))
        changed.symbols[np.arange(len(rows)), rows, 0] = CONSTANT
        return changed

    def _added(self, current: Population, genes: Genes) -> Population:
        """Add each gene in place of those on the same quantity, and also in place of all that share an input with it."""
        beside, merged = (self._without_rivals(current, genes, bits) for bits in (self._quantities, self._inputs))
        differs = np.flatnonzero((beside.symbols[:, :, 0] != merged.symbols[:, :, 0]).any(axis=1))
        changed, rows = joined([beside, merged.take(differs)]), np.append(np.arange(len(genes.symbols)), differs)
        is_silent = changed.symbols[:, self._layout.first_shared :, 0] == CONSTANT
        places = self._layout.first_shared + is_silent.shape[1] - 1 - np.argmax(is_silent[:, ::-1], axis=1)
        return _with_genes(changed, places, Genes(genes.symbols[rows], genes.constants[rows]))

    def _without_rivals(
        self, current: Population, genes: Genes, bits_of: Callable[[np.ndarray], np.ndarray]
    ) -> Population:
        changed, first = _copies(current, len(genes.symbols)), self._layout.first_own
        changed.symbols[:, first:, 0][(bits_of(genes.symbols)[:, None] & bits_of(current.symbols[0, first:])) != 0] = (
            CONSTANT
        )
        return changed

    def _without_overlaps(self, changed: Population, bits: np.ndarray) -> Population:
        """Return the chromosomes that have a gene on one of these inputs, with that gene removed."""
        first = self._layout.first_own
        overlaps = (bits[:, None] & self._inputs(changed.symbols[:, first:])) != 0
        kept = changed.take(np.flatnonzero(overlaps.any(axis=1)))
        kept.symbols[:, first:, 0][overlaps[overlaps.any(axis=1)]] = CONSTANT
        return kept

    def _quantities(self, genes: np.ndarray) -> np.ndarray:
        return _bits(
            genes, self._arrays.terminals.own_bits if self._arrays.link.is_clause else self._arrays.terminals.input_bits
        )

    def _inputs(self, genes: np.ndarray) -> np.ndarray:
        return _bits(genes, self._arrays.terminals.input_bits)


def _bits(genes: np.ndarray, by_terminal: np.ndarray) -> np.ndarray:
    """Return the combined bits of the terminals in each gene. The genes must be in standard order."""
    return np.bitwise_or.reduce(np.append(np.zeros(FIRST_INPUT, np.int64), by_terminal)[np.maximum(genes, 0)], axis=-1)


def _copies(current: Population, count: int) -> Population:
    return current.take(np.zeros(count, dtype=int))


def _with_genes(changed: Population, rows: int | np.ndarray, genes: Genes) -> Population:
    """Write one of the genes into each chromosome."""
    each = np.arange(len(genes.symbols))
    changed.symbols[each, rows], changed.constants[each, rows] = genes
    return changed


def _swapped(current: Population, first: int, second: int) -> Population:
    changed = _copies(current, 1)
    for array in changed[:2]:
        array[0, [first, second]] = array[0, [second, first]]
    return changed
