"""One evolutionary run. It can pause after any generation, and its path does not depend on where it will end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from deap import base, tools

from symfrp.fitting.power_law import is_logged
from symfrp.gep.karva import CONSTANT, EXP, FIRST_INPUT, FUNCTIONS
from symfrp.gep.problem import Problem
from symfrp.gep.scoring import score_brood
from symfrp.gep.selection import Brood, Pool, empty_brood
from symfrp.gep.variation import OPERATOR_RATES, Alphabet, breed, randomise
from symfrp.gep.workspace import Workspace, make_workspace

_FIRST_GENERATION, _LONGEST_GENERATION = 2, 100
"""In children for each place in the population."""
_LITTERS_A_GENERATION = 8
_SMALLEST_LITTER = 50
_POLISH_STEPS = 40


@dataclass(frozen=True)
class Settings:
    population_size: int
    n_genes: int
    head_length: int
    functions: Sequence[str]
    operator_rates: Mapping[str, float]

    @property
    def shape(self) -> tuple[int, int]:
        """A tail one longer than the head can feed any head of two-operand functions."""
        return self.n_genes, 2 * self.head_length + 1

    def generation_end(self, spent: int) -> int:
        """Generations start short, while the ranking changes fast, and double in length."""
        shortest, longest = _FIRST_GENERATION * self.population_size, _LONGEST_GENERATION * self.population_size
        return spent + min(max(spent, shortest), longest)


class Run(NamedTuple):
    """All that the next generation depends on."""

    generator: dict[str, Any]
    population: Brood
    seen_keys: np.ndarray
    history: np.ndarray
    """For each generation: the evaluations so far, the candidates rejected, and the least loss."""

    @property
    def spent(self) -> int:
        return int(self.history[-1, 0]) if len(self.history) else 0

    def logbook(self) -> tools.Logbook:
        logbook = tools.Logbook()
        for generation, (spent, rejected, loss) in enumerate(self.history.tolist()):
            logbook.record(generation=generation, evaluations=int(spent), rejected=int(rejected), loss=loss)
        return logbook


def new_run(settings: Settings, seed: int) -> Run:
    generator = dict(np.random.default_rng(seed).bit_generator.state)
    return Run(generator, empty_brood(0, settings.shape), np.zeros(0, np.uint64), np.zeros((0, 3)))


def evolve(problem: Problem, settings: Settings, run: Run, evaluations: int) -> tuple[Run, Run]:
    """The run after its last whole generation, to go on from; and at exactly `evaluations`, with constants polished."""
    rng, alphabet = np.random.default_rng(0), make_alphabet(problem, settings)
    work, paused = make_workspace(problem.arrays, *settings.shape), run
    rng.bit_generator.state, work.seen_keys[: len(run.seen_keys)] = run.generator, run.seen_keys
    toolbox = base.Toolbox()
    toolbox.register("sow", _sow, rng, alphabet, problem, settings)
    toolbox.register("breed", breed, rng, alphabet)
    toolbox.register("evaluate", _score, problem, work)
    toolbox.register("select", Pool.survivors)
    while run.spent < evaluations:
        end = settings.generation_end(run.spent)
        pool, rejected = Pool(run.population, settings.population_size, problem.max_size), 0
        for count in _litters(run.spent, min(end, evaluations)):
            litter = empty_brood(count, settings.shape)
            if run.spent:
                toolbox.breed(pool.parents.symbols, pool.parents.constants, litter.symbols, litter.constants)
            else:
                toolbox.sow(litter)
            rejected += toolbox.evaluate(litter)
            pool.admit(litter)
        population = toolbox.select(pool)
        record = min(end, evaluations), rejected, population.scores[:, 0].min() ** 0.5
        run = Run(dict(rng.bit_generator.state), population, work.seen_keys.copy(), np.vstack([run.history, record]))
        paused = run if run.spent == end else paused
    polished = Brood(*map(np.copy, run.population))
    toolbox.evaluate(polished, _POLISH_STEPS)
    return paused, run._replace(population=polished)


def make_alphabet(problem: Problem, settings: Settings) -> Alphabet:
    rates = np.cumsum([settings.operator_rates.get(name, rate) for name, rate in OPERATOR_RATES.items()])
    return Alphabet(
        functions=np.array([FUNCTIONS.index(name) for name in settings.functions]),
        n_inputs=len(problem.sample.numeric),
        n_categories=len(problem.sample.categories),
        head=settings.head_length,
        thresholds=rates / rates[-1],
    )


def _litters(start: int, end: int) -> list[int]:
    """How many children to breed at a time; those of one litter can be parents of the next."""
    size = max((end - start) // _LITTERS_A_GENERATION, _SMALLEST_LITTER) if start else end
    return [min(size, end - first) for first in range(start, end, size)]


def _sow(rng: np.random.Generator, alphabet: Alphabet, problem: Problem, settings: Settings, brood: Brood) -> None:
    """A constant, the power law (or the plane) in all the inputs and in random subsets of them, and random genes."""
    symbols, constants, _ = brood
    randomise(rng, alphabet, symbols.reshape(-1, symbols.shape[2]), constants.reshape(-1, symbols.shape[2]))
    plain = [
        [FIRST_INPUT + i] if problem.link == "sum" or is_logged(each) else [EXP, FIRST_INPUT + i]
        for i, each in enumerate(problem.sample.numeric)
    ]
    plain = [gene for gene in plain if gene[0] != EXP or "exp" in settings.functions]
    plain += [[-1 - i] for i in range(alphabet.n_categories)]
    for child in range(len(symbols)):
        n_active = (0, settings.n_genes)[child] if child < 2 else rng.integers(1, settings.n_genes + 1)
        symbols[child, n_active:, 0] = CONSTANT
        if child < max(len(symbols) // 2, 2):
            symbols[child, :, 0] = CONSTANT
            for place, choice in enumerate(rng.permutation(len(plain))[:n_active]):
                symbols[child, place if len(plain) > settings.n_genes else choice, : len(plain[choice])] = plain[choice]


def _score(problem: Problem, work: Workspace, brood: Brood, polish_steps: int = 0) -> int:
    """Gives the number rejected."""
    score_brood(problem.arrays, work, brood.symbols, brood.constants, polish_steps, brood.scores)
    return int(np.isinf(brood.scores[:, 0]).sum())
