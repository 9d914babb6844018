"""Which chromosomes are worth finishing, as models with tidy terms."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symfrp.gep.finishing.design import Blocks, Design
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import terms_of
from symfrp.gep.search.evolution import Run
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.selection import chromosomes, pareto_front

SIZE_ALLOWANCE = 4
"""The search only estimates sizes, and rounding an exponent to 1 saves two nodes."""


class Candidate(NamedTuple):
    """A model that is not yet rounded, with the search's estimate of its size."""

    model: Multigene
    size: int


def candidates_from(runs: Sequence[Run], searched: Problem, whole: Problem) -> Iterator[Candidate]:
    """The distinct models on the joint front of runs on `searched`, refitted to all the tests in `whole`."""
    blocks = Blocks(whole)
    seen = set()
    for chromosome in pareto_front([each for run in runs for each in chromosomes(run.population)]):
        try:
            terms, categories = terms_of(searched, chromosome)
        except ArithmeticError:  # a scale factor overflowed on its way into the user's units
            continue
        if (terms, categories) in seen or not all(term.is_defined(whole) for term in terms):
            continue
        seen.add((terms, categories))
        model = Multigene(Design(blocks, terms, categories))
        if math.isfinite(model.loss) and math.isfinite(model.printed(0)):
            yield Candidate(model, chromosome.size)


def unbeaten(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Leave out a model when a clearly smaller one of the other link fits better: rounding it would be wasted."""
    return [each for each in candidates if not any(_beats(other, each) for other in candidates)]


def _beats(first: Candidate, second: Candidate) -> bool:
    return (
        first.model.design.problem.link != second.model.design.problem.link
        and first.size + SIZE_ALLOWANCE <= second.size
        and first.model.loss < second.model.loss
    )
