"""Independent runs, advanced in step. Wherever they are stopped, one evaluation count reproduces the result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import Literal, NamedTuple
from uuid import uuid4

import joblib

from symfrp.fitting.software import software_digest
from symfrp.gep.search.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from symfrp.gep.search.evolution import Run, evolve, new_run
from symfrp.gep.search.interrupts import deferred_interrupt
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.settings import Settings
from symfrp.gep.search.watching import WATCHER
from symfrp.workers import task

DEFAULT_EVALUATIONS = 160_000

_SECONDS_A_ROUND = 1.0
_SHORTEST_ROUND = 1e-6
"""The least time that is counted for a round, in seconds. A coarse clock may not have advanced at all."""
_GROWTH = 8
"""Early rounds are too short to time well, so none is more than this many times the search so far."""

StopReason = Literal["max_evaluations", "max_time", "interrupt", "settled"]


@dataclass(frozen=True)
class Budget:
    """The limits of a search. Both count from its start, however often it has been resumed."""

    evaluations: float
    seconds: float
    may_converge: bool
    """Whether a run may end before the limits. Only a short search may."""
    n_jobs: int | None
    folder: Path | None
    """The folder in which checkpoints are kept."""
    warm_start: Checkpoint | None

    @property
    def is_short(self) -> bool:
        """Whether the search is short. A short search takes about one round, and pausing would only slow it."""
        return self.evaluations <= DEFAULT_EVALUATIONS and self.seconds == math.inf


class Outcome(NamedTuple):
    """How a search ended."""

    runs: list[Run]
    """The runs, with their constants polished."""
    reason: StopReason
    checkpoint: Checkpoint | None
    """The state from which a warm start continues, or None after a short search."""


def run_in_lockstep(
    problems: Sequence[Problem], settings: Sequence[Settings], seeds: Sequence[int], budget: Budget
) -> Outcome:
    """Do one run for each problem, with its settings and its seed. The runs share the evaluations."""
    fresh = [new_run(*each) for each in zip(problems, settings, seeds, strict=True)]
    shares = _shares(budget.evaluations, len(problems))

    def advance(runs: Sequence[Run], goal: float) -> tuple[list[Run], list[Run]]:
        steps = zip(problems, settings, runs, shares, strict=True)
        tasks = [task(evolve, *run, int(min(goal, share)), WATCHER.get(), budget.may_converge) for *run, share in steps]
        resumable, polished = zip(*joblib.Parallel(budget.n_jobs, prefer="threads")(tasks), strict=True)
        return list(resumable), list(polished)

    if budget.is_short:
        _, polished = advance(fresh, math.inf)
        has_converged = sum(run.evaluations for run in polished) < budget.evaluations
        return Outcome(polished, "settled" if has_converged else "max_evaluations", None)

    # A user's own operators cannot be compared with those of an earlier search, so such a search never resumes.
    plain = [replace(each, toolbox=each.toolbox and uuid4()) for each in settings]
    key = joblib.hash((software_digest(), [each.arrays for each in problems], plain, seeds), hash_name="sha1")
    stored = load_checkpoint(budget.folder, key) if budget.folder else None
    earlier = [each for each in (stored, budget.warm_start) if each and each.key == key]
    usable = [each for each in earlier if each.evaluations <= min(shares)]
    state = max(usable, key=lambda each: each.evaluations, default=Checkpoint(key, fresh, 0.0))

    def save(checkpoint: Checkpoint) -> None:
        # A shorter search must not overwrite the work of a longer one.
        if budget.folder and (stored is None or checkpoint.evaluations >= stored.evaluations):
            save_checkpoint(budget.folder, checkpoint)

    with deferred_interrupt() as interrupted:
        # The first round may compile the kernels, so it is as short as possible, and its time is not counted.
        reached = state.evaluations or settings[0].generation_end(0)
        runs, polished = advance(state.runs, reached)
        state = state._replace(runs=runs)
        pace = 0.0
        while reached < max(shares) and not interrupted.is_set():
            goal = _next_goal(settings[0], reached, pace, budget.seconds - state.seconds)
            if not goal:
                # Count all the time as used, or a resumed search would run one more generation.
                state = state._replace(seconds=max(state.seconds, budget.seconds))
                break
            start = monotonic()
            runs, polished = advance(state.runs, goal)
            seconds = max(monotonic() - start, _SHORTEST_ROUND)
            state = Checkpoint(key, runs, state.seconds + seconds)
            pace = (goal - reached) / seconds
            reached = goal
            save(state)
        save(state)
    limit: StopReason = "max_evaluations" if reached >= max(shares) else "max_time"
    return Outcome(polished, "interrupt" if interrupted.is_set() else limit, state)


def _shares(evaluations: float, n_runs: int) -> list[float]:
    """Divide the evaluations among the runs as equally as possible. Each run gets at least one."""
    if evaluations == math.inf:
        return [math.inf] * n_runs
    return [max((evaluations + run) // n_runs, 1) for run in range(n_runs)]


def _next_goal(settings: Settings, reached: int, pace: float, seconds_left: float) -> int:
    """Return the end of a generation about one round ahead, at `pace` evaluations a second; 0 if no time is left."""
    goal = settings.generation_end(reached)
    if seconds_left <= 0 or (pace and goal - reached > pace * seconds_left):
        return 0
    reach = reached + min(pace * min(seconds_left, _SECONDS_A_ROUND), _GROWTH * reached)
    while settings.generation_end(goal) <= reach:
        goal = settings.generation_end(goal)
    return goal
