"""A chromosome's mechanisms in the user's own variables and units."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from symfrp.algebra.expression import Name, names_in
from symfrp.algebra.operators import evaluate
from symfrp.gep.finishing.support import is_supported_join
from symfrp.gep.finishing.terms import Term, express_gene, tidy_terms
from symfrp.gep.kernels.karva import CONSTANT
from symfrp.gep.kernels.layout import ABSENT, COEFFICIENT, JOIN, LEAST, MOST_MECHANISMS, OWN_EXPONENT, PRODUCT
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.products import Product
from symfrp.gep.search.selection import Chromosome
from symfrp.units.dimensions import STRESS, is_same_dimension


@dataclass(frozen=True)
class Mechanism:
    """A coefficient, times a product of inputs in the result's unit, times any modifier of its own."""

    product: Product
    coefficient: float
    modifier: Term | None = None
    weight: float = 0.0
    """The modifier's exponent, or its rate inside exp."""

    def values(self, problem: Problem) -> np.ndarray:
        """Return the mechanism's value in each test."""
        powers = (problem.values[each.symbol] ** exponent for each, exponent in self.product.powers)
        factor = (
            1.0 if self.modifier is None else self.modifier.factor * np.exp(self.weight * self.modifier.column(problem))
        )
        return self.coefficient * problem.vocabulary.conversion(self.product) * factor * np.prod(list(powers), axis=0)


@dataclass(frozen=True)
class Mechanisms:
    """Up to three mechanisms, which are added, or of which the least governs."""

    members: tuple[Mechanism, ...] = ()
    join: Literal["add", "min"] = "add"

    def parts(self, problem: Problem) -> np.ndarray:
        """Return the values of the mechanisms in each test, with one row per mechanism."""
        return np.array([each.values(problem) for each in self.members])

    def values(self, problem: Problem) -> np.ndarray:
        """Return the joined value in each test, or 1 if there are no mechanisms."""
        if not self.members:
            return np.ones(len(problem.sample))
        return self.parts(problem).sum(axis=0) if self.join == "add" else self.parts(problem).min(axis=0)

    def shares(self, problem: Problem) -> np.ndarray:
        """Return each mechanism's share of each test. Where the least governs, the share is 1 or 0."""
        parts = self.parts(problem)
        return parts / parts.sum(axis=0) if self.join == "add" else (parts == parts.min(axis=0)) * 1.0

    def is_sound(self, problem: Problem) -> bool:
        """Return whether enough studies support each mechanism, and every cap and bend of their modifiers."""
        if not all(each.modifier.is_sound(problem) for each in self.members if each.modifier):
            return False
        return len(self.members) < 2 or is_supported_join(problem, self.join, list(self.parts(problem)))

    def shared_power(self, symbol: str) -> float | None:
        """Return the power of this input that all the mechanisms have in common, if there is one."""
        powers = {
            next((power for one, power in each.product.powers if one.symbol == symbol), None) for each in self.members
        }
        return powers.pop() if len(powers) == 1 else None

    def merged_power(self, problem: Problem, term: Term) -> float | None:
        """Return the mechanisms' power of a strength, if the term is another power of it. The two are printed as one."""
        symbol = names_in(term.formula)[0]
        is_strength = is_same_dimension(problem.vocabulary.terminals[symbol].dimension, STRESS)
        return self.shared_power(symbol) if is_strength and term.role == "power" and term.is_plain(problem) else None

    def changing(self, place: int, **changes: object) -> "Mechanisms":
        """Return a copy with one mechanism changed."""
        members = list(self.members)
        members[place] = replace(members[place], **changes)  # type: ignore[arg-type]
        return replace(self, members=tuple(members))

    def scaled(self, factor: float) -> "Mechanisms":
        """Return a copy with every coefficient multiplied by `factor`."""
        return replace(self, members=tuple(replace(m, coefficient=m.coefficient * factor) for m in self.members))


def with_bare_strengths(problem: Problem, terms: tuple[Term, ...], mechanisms: Mechanisms) -> tuple[Term, ...]:
    """Remove the reference value from each term that will be merged into the mechanisms."""
    return tuple(
        Term(Name(names_in(each.formula)[0]), "power") if mechanisms.merged_power(problem, each) else each
        for each in terms
    )


def mechanisms_of(problem: Problem, chromosome: Chromosome) -> Mechanisms | None:
    """Return the chromosome's mechanisms, the greatest first, up to one overall factor.

    Return None if a mechanism's own modifier is more than one factor.
    """
    symbols, rows = chromosome.symbols, dict[int, int]()
    for row in range(problem.arrays.layout.n_mechanisms):
        if symbols[row, PRODUCT] != ABSENT:
            rows.setdefault(int(symbols[row, PRODUCT]), row)
    if len(rows) < 2:
        return Mechanisms(tuple(Mechanism(problem.vocabulary.products[product], 1.0) for product in rows))
    members = []
    for row in rows.values():
        if (member := _one_of_several(problem, chromosome, row)) is None:
            return None
        members.append(member)
    found = Mechanisms(tuple(members), "min" if symbols[0, JOIN] == LEAST else "add")
    order = np.argsort(-found.shares(problem).mean(axis=1), kind="stable")
    return replace(found, members=tuple(members[place] for place in order))


def _one_of_several(problem: Problem, chromosome: Chromosome, row: int) -> Mechanism | None:
    vocabulary, own = problem.vocabulary, MOST_MECHANISMS + row
    product = vocabulary.products[chromosome.symbols[row, PRODUCT]]
    scale = math.prod(vocabulary.scales[each.symbol] ** exponent for each, exponent in product.powers)
    coefficient = float(chromosome.constants[row, COEFFICIENT]) / scale / vocabulary.conversion(product)
    root = chromosome.symbols[own, 0]
    if root < 0 or root == CONSTANT:
        return Mechanism(product, coefficient)
    gene = express_gene(problem, chromosome.symbols[own], chromosome.constants[own])
    terms = tidy_terms(problem, [gene])
    if len(terms) != 1 or not terms[0].is_defined(problem):
        return None
    terms = with_bare_strengths(problem, terms, Mechanisms((Mechanism(product, coefficient),)))
    # The tidy term is the gene to some power, times some factor. Two tests determine both.
    wanted = chromosome.constants[row, OWN_EXPONENT] * np.log(evaluate(gene, problem.values))
    column = terms[0].column(problem)
    low, high = np.argmin(column), np.argmax(column)
    weight = float((wanted[high] - wanted[low]) / (column[high] - column[low]))
    return Mechanism(product, coefficient * math.exp(wanted[low] - weight * column[low]), terms[0], weight)
