"""The whole procedure: pose the problem, run independent searches, and hand their best models to the front."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from symfrp.fitting.effects import estimate_effects
from symfrp.gep.constraints import Constraints
from symfrp.gep.design import Blocks, Design
from symfrp.gep.front import Member, printed_front
from symfrp.gep.multigene import Multigene
from symfrp.gep.problem import Link, Loss, Problem
from symfrp.gep.rounds import Budget, Ending, run_abreast
from symfrp.gep.search import Settings
from symfrp.gep.selection import Chromosome, best_for_size, chromosomes
from symfrp.gep.terms import terms_of

MOST_SEARCH_ROWS = 2_500
"""The search for a form reads a random sample of this many tests; weights, rounding and the choice use them all."""

_SIZE_ALLOWANCE = 4
"""The search only estimates sizes, and rounding an exponent to 1 saves two nodes."""
_NO_SIZE_LIMIT = 100_000


def search_front(
    constraints: Constraints,
    settings: Settings,
    *,
    links: Sequence[Link],
    loss: Loss,
    study_effects: bool,
    max_size: int | None,
    budget: Budget,
    seed: int,
) -> tuple[list[Member], Ending]:
    """One run for each entry of `links`, sharing the budget. The result does not depend on the number of workers."""
    sample, rng = constraints.frame.inner, np.random.default_rng(seed)
    run_seeds = rng.integers(2**63, size=len(links)).tolist()

    def pose(rows: np.ndarray) -> dict[Link, Problem]:
        part = sample.take(rows if sample.studies is None else rows[np.argsort(sample.studies[rows], kind="stable")])
        effects = estimate_effects(part, np.log(part.y) if loss == "log" else part.y, study_effects).tempered(part)
        problem = Problem(part, effects, links[0], loss, (max_size or _NO_SIZE_LIMIT) + _SIZE_ALLOWANCE, constraints)
        return {link: replace(problem, link=link) for link in links}

    whole = searched = pose(np.arange(len(sample)))
    if len(sample) > MOST_SEARCH_ROWS:
        searched = pose(rng.choice(len(sample), MOST_SEARCH_ROWS, replace=False))
    ending = run_abreast([searched[link] for link in links], settings, run_seeds, budget)
    with np.errstate(all="ignore"):  # a wild trial scores NaN, and loses
        models: list[tuple[int, Multigene]] = []
        for link in whole:
            own = [run for run, each in zip(ending.runs, links, strict=True) if each == link]
            found = [each for run in own for each in chromosomes(run.population)]
            models += _tidied(searched[link], whole[link], best_for_size(found))
        is_free = not (constraints.trends or constraints.required)
        front = printed_front(_unbeaten(models) if is_free else [model for _, model in models], max_size or math.inf)
    return front, ending


def _tidied(searched: Problem, whole: Problem, found: list[Chromosome]) -> Iterator[tuple[int, Multigene]]:
    seen, blocks = set(), Blocks(whole)
    for chromosome in found:
        try:
            terms, categories = terms_of(searched, chromosome)
        except ArithmeticError:  # a scale factor overflowed on its way into the user's units
            continue
        if (terms, categories) not in seen and all(term.is_defined(whole) for term in terms):
            seen.add((terms, categories))
            model = Multigene(Design(blocks, terms, categories))
            if math.isfinite(model.loss) and math.isfinite(model.printed(0)):
                yield chromosome.size, model


def _unbeaten(models: list[tuple[int, Multigene]]) -> list[Multigene]:
    """Leave out a model when a clearly smaller one of the other link fits better: rounding it would be wasted."""
    return [
        model
        for size, model in models
        if not any(
            other.design.problem.link != model.design.problem.link
            and other_size + _SIZE_ALLOWANCE <= size
            and other.loss < model.loss
            for other_size, other in models
        )
    ]
