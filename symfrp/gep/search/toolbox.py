"""The DEAP Toolbox of a run. Its operators act on a batch at a time, so that the work stays in compiled code."""

import numpy as np
from deap import base, tools

from symfrp.gep.kernels.alphabet import Alphabet
from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.breeding import breed
from symfrp.gep.kernels.population import LOSS, Population, empty_population
from symfrp.gep.kernels.scoring import score_population
from symfrp.gep.kernels.workspace import Workspace
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.seeding import first_generation
from symfrp.gep.search.selection import NO_BARS, Pool
from symfrp.gep.search.settings import Settings, make_alphabet

_POLISH_STEPS = 40
_RETUNING_STEPS = 3


def make_toolbox(problem: Problem, settings: Settings, rng: np.random.Generator, work: Workspace) -> base.Toolbox:
    """The operators of one run.

    - `populate(count)` gives the first generation, and `breed(parents, count)` any later offspring.
    - `evaluate(offspring, bars)` scores them in place, and gives the number rejected.
    - `pool(population)` opens a generation's Pool, and `select(individuals)` ranks its survivors by NSGA-II.
    - `polish(population)` gives a copy whose constants are fitted to convergence.
    - `retune(population)` gives a clause's constants a few steps, since a new modifier moves the best values of the rest.
    """
    alphabet = make_alphabet(problem, settings)
    toolbox = base.Toolbox()
    toolbox.register("populate", first_generation, rng, alphabet, problem, settings)
    toolbox.register("breed", _breed, rng, alphabet)
    toolbox.register("evaluate", _evaluate, problem.arrays, work)
    toolbox.register("pool", Pool, places=settings.population_size, max_size=problem.max_size)
    toolbox.register("select", tools.selNSGA2, k=settings.population_size, nd="log")
    toolbox.register("polish", _polish, problem.arrays, work, _POLISH_STEPS)
    toolbox.register("retune", _polish, problem.arrays, work, _RETUNING_STEPS if problem.link.is_clause else 0)
    return toolbox


def _breed(rng: np.random.Generator, alphabet: Alphabet, parents: Population, count: int) -> Population:
    offspring = empty_population(count, parents.symbols.shape[1:])
    breed(rng, alphabet, parents.symbols, parents.constants, offspring.symbols, offspring.constants)
    return offspring


def _evaluate(arrays: ProblemArrays, work: Workspace, offspring: Population, bars: np.ndarray) -> int:
    score_population(arrays, work, offspring.symbols, offspring.constants, 0, bars, offspring.scores)
    return int(np.isinf(offspring.scores[:, LOSS]).sum())


def _polish(arrays: ProblemArrays, work: Workspace, n_steps: int, population: Population) -> Population:
    if not n_steps:
        return population
    polished = Population(*map(np.copy, population))
    score_population(arrays, work, polished.symbols, polished.constants, n_steps, NO_BARS, polished.scores)
    return polished
