"""Chromosomes as models with tidy terms, each with the description length that decides the choice."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from symfrp.equation import Variable
from symfrp.gep.finishing.design import Blocks, Design
from symfrp.gep.finishing.mechanisms import Mechanisms, mechanisms_of, with_bare_strengths
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import Term, terms_of
from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.search.selection import Chromosome

SIZE_ALLOWANCE = 4
"""The search only estimates sizes, and rounding an exponent to 1 saves two nodes."""
CLAUSE_SIZE_ALLOWANCE = 2
"""A clause's exact exponents are 1 already."""
_MOST_CONSTANTS_A_TEST = 2 / 3
"""The most constants per test. With more constants, an equation could pass through any tests."""
_EXACT = 1e-6
_LEAST_GAIN = 0.01


class Candidate(NamedTuple):
    """The form of an equation that is not yet rounded."""

    whole: Blocks
    """The problem on all the tests, to which it will be fitted."""
    parts: tuple[tuple[Term, ...], tuple[Variable, ...], Mechanisms]
    size: int
    """The size as the search estimated it."""
    loss: float
    length: float
    """Twice the negative log likelihood of the tests, plus the total prior cost."""
    is_seed_free: bool
    """Whether the descent found it, as it does with every seed."""

    def model(self) -> Multigene:
        """Fit the candidate to all the tests. Models are made one at a time, since each holds full-length columns."""
        return Multigene(Design(self.whole, *self.parts))


def candidates_from(
    chosen: Iterable[Chromosome], searched: Blocks, whole: Blocks, is_seed_free: bool
) -> Iterator[Candidate]:
    """Yield the distinct, valid models of these chromosomes. `searched` is the problem on which they were scored."""
    problem, seen = searched.problem, set()
    for chromosome in (each for each in chosen if math.isfinite(each.loss)):
        try:
            terms, categories = terms_of(problem, chromosome)
            mechanisms = mechanisms_of(problem, chromosome)
        except ArithmeticError:  # a scale factor overflowed in the conversion to the user's units
            continue
        if (
            mechanisms is None
            or (parts := (with_bare_strengths(problem, terms, mechanisms), categories, mechanisms)) in seen
        ):
            continue
        seen.add(parts)
        if not (all(term.is_sound(whole.problem) for term in terms) and mechanisms.is_sound(whole.problem)):
            continue
        model = Multigene(Design(searched, *parts))
        if math.isfinite(model.loss) and math.isfinite(model.printed(0)):
            length = _description_length(model, chromosome.cost) + problem.seed_handicap * (not is_seed_free)
            yield Candidate(whole, parts, chromosome.size, model.loss, length, is_seed_free)


def _description_length(model: Multigene, cost: float) -> float:
    """Return the description length as the kernels do, but with the exact loss, and higher costs for few tests."""
    design, problem = model.design, model.design.problem
    terms = [*design.terms, *(each.modifier for each in design.mechanisms.members if each.modifier)]
    n_inner = sum(number.value != 1 for each in terms if not each.is_plain(problem) for number in each.numbers)
    n_levels = sum(len(each.levels) for each in design.categories)
    count, n_constants = problem.effects.count, len(terms) + n_inner + n_levels + len(design.mechanisms.members[1:])
    if n_constants > max(_MOST_CONSTANTS_A_TEST * (count - 1), 0):
        return math.inf
    cost += PRIOR.other_link * (not problem.is_linear and bool(design.terms))
    return 2 * problem.evidence * math.log(max(model.loss, _EXACT)) + cost * count / (count - n_constants)


def worth_finishing(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Drop each candidate that fits hardly better than a smaller one. A rival of another link must be clearly smaller."""
    kept: list[Candidate] = []
    for each in sorted(candidates, key=lambda each: (each.size, each.loss)):
        rivals = (other for other in kept if other.whole is each.whole or other.size + SIZE_ALLOWANCE <= each.size)
        if all(each.loss < (1 - _LEAST_GAIN) * other.loss for other in rivals):
            kept.append(each)
    return kept
