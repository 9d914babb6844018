"""The whole procedure: pose the problem, run independent searches, and hand their best models to the front."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.outliers import outlier_weights
from symfrp.gep.finishing.candidates import (
    CLAUSE_SIZE_ALLOWANCE,
    SIZE_ALLOWANCE,
    Candidate,
    candidates_from,
    merged_front,
    unbeaten,
)
from symfrp.gep.finishing.consensus import in_order_of_preference
from symfrp.gep.finishing.design import Blocks
from symfrp.gep.finishing.front import Member, printed_front
from symfrp.gep.kernels.link import LinkName, make_link
from symfrp.gep.search.constraints import Constraints
from symfrp.gep.search.pinned import PinnedFrame
from symfrp.gep.search.problem import Loss, Problem
from symfrp.gep.search.rounds import Budget, Outcome, run_in_lockstep
from symfrp.gep.search.settings import Settings
from symfrp.gep.search.sums import promising_sums
from symfrp.gep.search.vocabulary import Vocabulary

MOST_SEARCH_ROWS = 2_500
"""The search for a form reads a random sample of this many tests; weights and rounding use them all."""

_NO_SIZE_LIMIT = 100_000
_FEWEST_MECHANISMS = (0, 3, 2, 0)
"""What the runs are steered towards, in turn. Left alone, one mechanism with many modifiers crowds out a young sum."""


class Found(NamedTuple):
    """What the procedure gives."""

    front: list[Member]
    chosen: Member
    outcome: Outcome


def search_front(
    constraints: Constraints,
    settings: Settings,
    *,
    links: Sequence[LinkName],
    loss: Loss,
    is_guarded: bool,
    study_effects: bool,
    max_size: int | None,
    budget: Budget,
    seed: int,
) -> Found:
    """One run for each entry of `links`, sharing the budget. The result does not depend on the number of workers.

    The mechanism link is never mixed with another.
    """
    sample, is_clause = constraints.frame.inner, "mechanisms" in links
    rng = np.random.default_rng(seed)
    run_seeds = rng.integers(2**63, size=len(links)).tolist()
    size_limit = (max_size or _NO_SIZE_LIMIT) + (CLAUSE_SIZE_ALLOWANCE if is_clause else SIZE_ALLOWANCE)
    supplied = constraints.frame.supplied if isinstance(constraints.frame, PinnedFrame) else {}
    vocabulary = Vocabulary(sample, is_clause, [each.symbol for each in constraints.optional], supplied)

    def pose(rows: np.ndarray) -> dict[LinkName, Problem]:
        if sample.studies is not None:
            rows = rows[np.argsort(sample.studies[rows], kind="stable")]
        part = sample.take(rows)
        if is_clause:
            weights = part.weights * outlier_weights(part)
            part = replace(part, weights=weights / weights.mean())
        target = np.log(part.y) if loss == "log" else part.y
        effects = estimate_effects(part, target, study_effects).tempered(part)
        return {
            link: Problem(
                part,
                effects,
                make_link(link, is_guarded, sample.is_positive),
                loss,
                size_limit,
                constraints,
                vocabulary,
            )
            for link in links
        }

    whole = searched = pose(np.arange(len(sample)))
    if len(sample) > MOST_SEARCH_ROWS:
        searched = pose(rng.choice(len(sample), MOST_SEARCH_ROWS, replace=False))
    problems = [searched[link] for link in links]
    outcome = run_in_lockstep(problems, _steered(settings, problems), run_seeds, budget)

    runs = {link: [run for run, own in zip(outcome.runs, links, strict=True) if own == link] for link in whole}
    blocks = {link: Blocks(problem) for link, problem in whole.items()}

    def candidates() -> Iterator[Candidate]:
        """One at a time, since each holds columns as long as the table."""
        for link in whole:
            yield from candidates_from(merged_front(runs[link]), searched[link], blocks[link])

    with np.errstate(all="ignore"):  # a wild trial scores NaN, and loses
        # Under a constraint, the better model might yet fail its proof.
        may_sift = len(whole) > 1 and not (constraints.trends or constraints.required)
        models = (each.model for each in (unbeaten(candidates) if may_sift else candidates()))
        clause = links[0]
        preferred = in_order_of_preference(runs[clause], searched[clause], blocks[clause], rng) if is_clause else ()
        front, chosen = printed_front(models, max_size or math.inf, preferred)
    return Found(front, chosen, outcome)


def _steered(settings: Settings, problems: Sequence[Problem]) -> list[Settings]:
    """The settings of each run."""
    if not problems[0].vocabulary.products:
        return [settings] * len(problems)
    sums = promising_sums(problems[0])
    counts = islice(cycle(_FEWEST_MECHANISMS), len(problems))
    return [replace(settings, fewest_mechanisms=count, first_sums=sums) for count in counts]
