"""The whole procedure: pose the problem, run independent searches, and hand their best models to the front."""

import math
from collections.abc import Sequence

import numpy as np

from symfrp.fitting.effects import estimate_effects
from symfrp.gep.finishing.candidates import SIZE_ALLOWANCE, Candidate, candidates_from, unbeaten
from symfrp.gep.finishing.front import Member, printed_front
from symfrp.gep.search.constraints import Constraints
from symfrp.gep.search.problem import Link, Loss, Problem
from symfrp.gep.search.rounds import Budget, Outcome, run_in_lockstep
from symfrp.gep.search.settings import Settings

MOST_SEARCH_ROWS = 2_500
"""The search for a form reads a random sample of this many tests; weights, rounding and the choice use them all."""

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
) -> tuple[list[Member], Outcome]:
    """One run for each entry of `links`, sharing the budget. The result does not depend on the number of workers."""
    sample = constraints.frame.inner
    rng = np.random.default_rng(seed)
    run_seeds = rng.integers(2**63, size=len(links)).tolist()
    size_limit = (max_size or _NO_SIZE_LIMIT) + SIZE_ALLOWANCE

    def pose(rows: np.ndarray) -> dict[Link, Problem]:
        if sample.studies is not None:
            rows = rows[np.argsort(sample.studies[rows], kind="stable")]
        part = sample.take(rows)
        target = np.log(part.y) if loss == "log" else part.y
        effects = estimate_effects(part, target, study_effects).tempered(part)
        return {link: Problem(part, effects, link, loss, size_limit, constraints) for link in links}

    whole = searched = pose(np.arange(len(sample)))
    if len(sample) > MOST_SEARCH_ROWS:
        searched = pose(rng.choice(len(sample), MOST_SEARCH_ROWS, replace=False))
    outcome = run_in_lockstep([searched[link] for link in links], settings, run_seeds, budget)

    with np.errstate(all="ignore"):  # a wild trial scores NaN, and loses
        candidates: list[Candidate] = []
        for link in whole:
            runs = [run for run, run_link in zip(outcome.runs, links, strict=True) if run_link == link]
            candidates += candidates_from(runs, searched[link], whole[link])
        if not (constraints.trends or constraints.required):  # or the better model might yet fail its proof
            candidates = unbeaten(candidates)
        front = printed_front([each.model for each in candidates], max_size or math.inf)
    return front, outcome
