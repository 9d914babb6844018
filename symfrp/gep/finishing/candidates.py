"""Which chromosomes are worth finishing, as models with tidy terms."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from symfrp.gep.finishing.design import Blocks, Design
from symfrp.gep.finishing.mechanisms import mechanisms_of
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import terms_of
from symfrp.gep.search.evolution import Run
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.selection import Chromosome, chromosomes, pareto_front

SIZE_ALLOWANCE = 4
"""The search only estimates sizes, and rounding an exponent to 1 saves two nodes."""
CLAUSE_SIZE_ALLOWANCE = 2
"""A clause's exact exponents are 1 already."""


class Candidate(NamedTuple):
    """A model that is not yet rounded, with the search's estimate of its size."""

    model: Multigene
    size: int
    cost: float
    """What the search charged for its shape."""


def merged_front(runs: Sequence[Run]) -> list[Chromosome]:
    """The chromosomes that no other, of any of the runs, beats on both loss and size."""
    return pareto_front([each for run in runs for each in chromosomes(run.population)])


def candidates_from(chosen: Iterable[Chromosome], searched: Problem, blocks: Blocks) -> Iterator[Candidate]:
    """The distinct models of chromosomes that were evolved on `searched`, refitted to all the tests."""
    whole, seen = blocks.problem, set()
    for chromosome in chosen:
        try:
            terms, categories = terms_of(searched, chromosome)
            mechanisms = mechanisms_of(searched, chromosome)
        except ArithmeticError:  # a scale factor overflowed on its way into the user's units
            continue
        if mechanisms is None or (terms, categories, mechanisms) in seen:
            continue
        seen.add((terms, categories, mechanisms))
        if not (all(term.is_sound(whole) for term in terms) and mechanisms.is_sound(whole)):
            continue
        model = Multigene(Design(blocks, terms, categories, mechanisms))
        if math.isfinite(model.loss) and math.isfinite(model.printed(0)):
            yield Candidate(model, chromosome.size, chromosome.cost)


def unbeaten(candidates: Callable[[], Iterable[Candidate]]) -> Iterator[Candidate]:
    """Leave out a model when a clearly smaller one of the other link fits better: rounding it would be wasted."""
    rivals = [(each.model.design.problem.link, each.size, each.model.loss) for each in candidates()]
    for each in candidates():
        others = ((size, loss) for link, size, loss in rivals if link != each.model.design.problem.link)
        if not any(size + SIZE_ALLOWANCE <= each.size and loss < each.model.loss for size, loss in others):
            yield each
