"""From a chromosome to tidy terms in the user's own variables and units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from symfrp.algebra.enclosure import enclose
from symfrp.algebra.expression import Call, Expr, Name, Number, call, names_in, walk
from symfrp.algebra.monomials import Monomial, product_of
from symfrp.algebra.operators import evaluate
from symfrp.algebra.tidy import Tidier
from symfrp.equation import Variable
from symfrp.gep.finishing.references import in_tens, near_one
from symfrp.gep.finishing.support import is_supported
from symfrp.gep.kernels.karva import (
    CONSTANT,
    FIRST_INPUT,
    FUNCTIONS,
    POW,
    SQUARE,
    arity,
    constant_at,
    empty_tree,
    read_gene,
)
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.selection import Chromosome


@dataclass(frozen=True)
class Term:
    """A formula with one weight. The weight is its exponent, or its multiplier in a sum or inside exp."""

    formula: Expr
    role: Literal["power", "multiple"]
    factor: float = 1.0
    """A round number before a modifier, which brings it near 1 for a typical member."""

    def is_defined(self, problem: Problem) -> bool:
        """Return whether the term is defined over the whole wide box, and positive there if it is the base of a power."""
        bounds = enclose(self.formula, problem.wide_box)
        return isinstance(bounds, tuple) and (self.role == "multiple" or bounds[0] > 0)

    def is_sound(self, problem: Problem) -> bool:
        """Return whether the term is defined and, for a guarded link, enough studies support its caps and bends."""
        return self.is_defined(problem) and is_supported(problem, self.formula)

    @property
    def numbers(self) -> list[Number]:
        """The constants inside the term."""
        return [node for node in walk(self.formula) if isinstance(node, Number)]

    def with_number(self, index: int, value: float) -> "Term":
        """Return the term with another value for one of its `numbers`."""
        return Term(_replaced(self.formula, self.numbers[index], Number(value)), self.role)

    def column(self, problem: Problem) -> np.ndarray:
        """Return the value that the term's weight multiplies, in each test."""
        values = evaluate(self.formula, problem.values)
        return np.log(values) if self.role == "power" else values

    def place(self, problem: Problem) -> tuple[int, int]:
        """Return the term's position in print. Terms in one input come first, in the order of the user's columns."""
        inputs = problem.vocabulary.terminals[names_in(self.formula)[0]].inputs
        return min(len(inputs), 2), inputs[0].place

    def is_plain(self, problem: Problem) -> bool:
        """Return whether the term is a single quantity, divided by its reference value if it has one."""
        powers = problem.tidier.factors(self.formula).powers
        return len(powers) == 1 and isinstance(powers[0][0], Name) and abs(powers[0][1]) == 1


def _replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    if isinstance(expr, Call):
        return call(expr.operator, *(_replaced(arg, old, new) for arg in expr.args))
    return new if expr is old else expr


def express_gene(problem: Problem, symbols: np.ndarray, constants: np.ndarray) -> Expr:
    """Return the formula of the gene as the kernels read it, with the scaling of the inputs written out."""
    tree = empty_tree(len(symbols))
    read_gene(symbols, problem.link.multiplies, tree)
    terminals = list(problem.vocabulary.scales.items())

    def node(i: int) -> Expr:
        symbol, constant = int(symbols[i]), constant_at(symbols, constants, tree, i)
        if symbol >= FIRST_INPUT:
            name, scale = terminals[symbol - FIRST_INPUT]
            return call("mul", constant / scale, Name(name))
        operands = [node(tree.first_child[i] + child) for child in range(arity(symbols[i]))]
        if symbol in (POW, SQUARE):
            return call("pow", *operands, constant if symbol == POW else 2)
        return call(FUNCTIONS[symbol], *operands) if operands else Number(constant)

    return node(0)


def terms_of(problem: Problem, chromosome: Chromosome) -> tuple[tuple[Term, ...], tuple[Variable, ...]]:
    """Return the distinct terms of the shared genes, in the order of the inputs, and the categories that are used."""
    shared = slice(problem.arrays.layout.first_shared, None)
    roots = chromosome.symbols[shared, 0].tolist()
    categories = tuple(each for i, each in enumerate(problem.vocabulary.categories) if -1 - i in roots)
    genes = [
        express_gene(problem, symbols, constants)
        for root, symbols, constants in zip(
            roots, chromosome.symbols[shared], chromosome.constants[shared], strict=True
        )
        if root >= 0 and root != CONSTANT
    ]
    return tidy_terms(problem, genes), categories


def tidy_terms(problem: Problem, genes: list[Expr]) -> tuple[Term, ...]:
    """Return the distinct terms that these genes add to an equation, in the order of the inputs."""
    tidier = problem.tidier
    if not problem.link.multiplies:
        terms = [term for gene in genes for term in _multiples(tidier, gene)]
    else:
        terms = _factors(problem, tidier, [tidier.factors(gene) for gene in genes])
    if problem.link.is_clause:
        terms = [Term((near_one if t.role == "power" else in_tens)(problem, t.formula), t.role) for t in terms]
    return tuple(sorted(dict.fromkeys(terms), key=lambda term: _place(problem, term.formula)))


def _place(problem: Problem, formula: Expr) -> int:
    """Return the index of the formula's first quantity in the vocabulary."""
    return list(problem.wide_box).index(names_in(formula)[0])


def _multiples(tidier: Tidier, expr: Expr) -> list[Term]:
    """Split a sum into terms that each get their own weight, since each is printed with a coefficient anyway."""
    terms = []
    for monomial in tidier.terms(expr):
        match monomial.powers:
            case ((Call("ln", (argument,)), 1.0),):
                inner = tidier.factors(argument)
                formula = call("ln", product_of(Monomial(float(np.sign(inner.coefficient)), inner.powers)))
                terms.append(Term(formula, "multiple"))
            case (_, *_):
                terms.append(Term(product_of(Monomial(1.0, monomial.powers)), "multiple"))
    return terms


def _factors(problem: Problem, tidier: Tidier, genes: list[Monomial]) -> list[Term]:
    """Split genes into factors. A ratio such as water / cement keeps one exponent, unless a part would print twice."""
    bases = [base for gene in genes for base, _ in gene.powers]
    terms = []
    for gene in genes:
        exponentials = [base for base, _ in gene.powers if isinstance(base, Call) and base.operator == "exp"]
        terms += [term for exponential in exponentials for term in _multiples(tidier, exponential.args[0])]
        powers = tuple((base, exponent) for base, exponent in gene.powers if base not in exponentials)
        parts = [Term(base, "power") for base, _ in powers]
        is_ratio = len(powers) > 1 and all(
            isinstance(x, Name) and bases.count(x) == 1 and abs(e) == 1 for x, e in powers
        )
        if is_ratio:
            powers = tuple(sorted(powers, key=lambda power: Term(power[0], "power").place(problem)))
        if is_ratio or not all(part.is_defined(problem) for part in parts):
            parts = [Term(product_of(Monomial(float(np.sign(gene.coefficient)), powers)), "power")]
        terms += parts
    return terms
