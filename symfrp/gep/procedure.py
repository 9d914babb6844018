"""The whole procedure: descend from fixed starts, evolve from there, and choose among all that was found."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from symfrp.gep.finishing.candidates import (
    CLAUSE_SIZE_ALLOWANCE,
    SIZE_ALLOWANCE,
    Candidate,
    candidates_from,
    worth_finishing,
)
from symfrp.gep.finishing.choice import Choice, choose
from symfrp.gep.finishing.design import Blocks
from symfrp.gep.kernels.link import Link
from symfrp.gep.kernels.population import LENGTH, Population, joined
from symfrp.gep.kernels.prior import PRIOR
from symfrp.gep.search.constraints import Constraints
from symfrp.gep.search.descent import Descent
from symfrp.gep.search.problem import Loss
from symfrp.gep.search.rounds import Budget, Outcome, run_in_lockstep
from symfrp.gep.search.selection import chromosomes, pareto_front
from symfrp.gep.search.settings import Settings
from symfrp.gep.search.setup import pose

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
) -> tuple[Choice, Outcome]:
    """Make one run for each entry of `links`, sharing the budget. The result does not depend on the number of workers.

    The mechanism link is never mixed with another link. A link that is not guarded uses only evolution, with no
    descent.
    """
    size_limit = (max_size or _NO_SIZE_LIMIT) + (CLAUSE_SIZE_ALLOWANCE if links[0].is_clause else SIZE_ALLOWANCE)
    searched, whole = pose(constraints, links, loss, study_effects, size_limit)
    descents = {
        link: Descent(problem, settings, max_size or _NO_SIZE_LIMIT)
        for link, problem in searched.items()
        if link.is_guarded
    }
    found = {link: descent.from_the_starts() for link, descent in descents.items()}

    run_seeds = np.random.default_rng(seed).integers(2**63, size=len(links)).tolist()
    run_settings = [replace(settings, found=found.get(link)) for link in links]
    outcome = run_in_lockstep([searched[link] for link in links], run_settings, run_seeds, budget)

    best: list[Candidate] = []
    for_the_front: list[Candidate] = []
    with np.errstate(all="ignore"):  # an invalid trial scores NaN, and loses
        for link in whole:
            blocks = Blocks(searched[link])
            both = blocks, blocks if whole is searched else Blocks(whole[link])
            evolved = joined(run.population for run, own in zip(outcome.runs, links, strict=True) if own == link)
            for_the_front += candidates_from(pareto_front(chromosomes(evolved)), *both, is_seed_free=False)
            if link in descents:
                best += candidates_from(chromosomes(found[link]), *both, is_seed_free=True)
                best += candidates_from(
                    chromosomes(_improved(descents[link], found[link], evolved)), *both, is_seed_free=False
                )
        # Under a constraint, the better model might still fail its proof.
        may_sift = not (constraints.trends or constraints.required)
        return choose(
            [*best, *for_the_front], worth_finishing(for_the_front) if may_sift else for_the_front, max_size or math.inf
        ), outcome


def _improved(descent: Descent, found: Population, evolved: Population) -> Population:
    """Descend from the best chromosome of evolution, if that may beat what the descent found by itself."""
    lengths = evolved.scores[:, LENGTH]
    if not lengths.min(initial=math.inf) < found.scores[0, LENGTH] - PRIOR.by_chance / 2:
        return evolved.take([])
    return descent.from_chromosome(evolved.take([int(np.argmin(lengths))]))
