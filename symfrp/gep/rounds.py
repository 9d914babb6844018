"""Independent runs, advanced abreast. Wherever the clock or Ctrl-C stops them, one evaluation count repeats the result."""

import math
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Literal, NamedTuple

import joblib

from symfrp.fitting.software import software_digest
from symfrp.fitting.tasks import task
from symfrp.gep.checkpoint import Pause, load_pause, save_pause
from symfrp.gep.problem import Problem
from symfrp.gep.search import Run, Settings, evolve, new_run

DEFAULT_EVALUATIONS = 160_000

_SECONDS_A_ROUND = 1.0
_GROWTH = 8
"""Early rounds are too short to time well, so none is more than this many times the search so far."""

StopReason = Literal["max_evaluations", "max_time", "interrupt"]


@dataclass(frozen=True)
class Budget:
    """Both limits count from the start of the search, however often it has been resumed."""

    evaluations: float
    seconds: float
    n_jobs: int | None
    checkpoint: Path | None
    earlier: Pause | None

    @property
    def is_short(self) -> bool:
        """A short search takes about one round, and pausing it would only slow it."""
        return self.evaluations <= DEFAULT_EVALUATIONS and self.seconds == math.inf


class Ending(NamedTuple):
    runs: list[Run]
    """With their constants polished."""
    reason: StopReason
    pause: Pause | None


def run_abreast(problems: Sequence[Problem], settings: Settings, seeds: Sequence[int], budget: Budget) -> Ending:
    """One run for each problem and seed, sharing the evaluations."""
    count, fresh = len(problems), [new_run(settings, seed) for seed in seeds]
    is_endless = budget.evaluations == math.inf
    shares = [math.inf if is_endless else max((budget.evaluations + i) // count, 1) for i in range(count)]

    def advance(runs: Sequence[Run], goal: float) -> tuple[list[Run], list[Run]]:
        steps = zip(problems, runs, shares, strict=True)
        tasks = [task(evolve, problem, settings, run, int(min(goal, share))) for problem, run, share in steps]
        paused, polished = zip(*joblib.Parallel(budget.n_jobs, prefer="threads")(tasks), strict=True)
        return list(paused), list(polished)

    def keep(pause: Pause) -> None:
        if budget.checkpoint and (stored is None or pause.spent >= stored.spent):
            save_pause(budget.checkpoint, pause)

    if budget.is_short:
        return Ending(advance(fresh, math.inf)[1], "max_evaluations", None)

    key = joblib.hash((software_digest(), [each.arrays for each in problems], settings, seeds), hash_name="sha1")
    stored = load_pause(budget.checkpoint, key) if budget.checkpoint else None
    usable = [each for each in (stored, budget.earlier) if each and each.key == key and each.spent <= min(shares)]
    pause = max(usable, key=lambda each: each.spent, default=Pause(key, fresh, 0.0))
    with _deferred_interrupt() as interrupted:
        # The first round may compile the kernels, so it is as short as can be, and is not charged.
        reached, pace = pause.spent or settings.generation_end(0), 0.0
        runs, polished = advance(pause.runs, reached)
        pause = pause._replace(runs=runs)
        while reached < max(shares) and not interrupted.is_set():
            if not (goal := _next_goal(settings, reached, pace, budget.seconds - pause.seconds)):
                # Used up to the last, or a resumed search would squeeze in one more generation.
                pause = pause._replace(seconds=max(pause.seconds, budget.seconds))
                break
            start = monotonic()
            runs, polished = advance(pause.runs, goal)
            took = max(monotonic() - start, 1e-6)
            pause, pace, reached = Pause(key, runs, pause.seconds + took), (goal - reached) / took, goal
            keep(pause)
        keep(pause)
    limit: StopReason = "max_evaluations" if reached >= max(shares) else "max_time"
    return Ending(polished, "interrupt" if interrupted.is_set() else limit, pause)


def _next_goal(settings: Settings, spent: int, pace: float, seconds_left: float) -> int:
    """The end of a generation about one round ahead, at `pace` evaluations a second; 0 if time is up."""
    goal = settings.generation_end(spent)
    if seconds_left <= 0 or (pace and goal - spent > pace * seconds_left):
        return 0
    reach = spent + min(pace * min(seconds_left, _SECONDS_A_ROUND), _GROWTH * spent)
    while settings.generation_end(goal) <= reach:
        goal = settings.generation_end(goal)
    return goal


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event; a second one raises as usual. A program's own handler is left alone."""
    event, usual = threading.Event(), signal.default_int_handler
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield event
        return

    def note(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        event.set()

    signal.signal(signal.SIGINT, note)
    try:
        yield event
    finally:
        signal.signal(signal.SIGINT, usual)
