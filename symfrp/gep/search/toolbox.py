"""The DEAP Toolbox of a run. Its operators act on a batch at a time, so that the work stays in compiled code."""

import numpy as np
from deap import base, tools

from symfrp.gep.kernels.alphabet import Alphabet
from symfrp.gep.kernels.arrays import ProblemArrays
from symfrp.gep.kernels.breeding import breed
from symfrp.gep.kernels.population import LOSS, Population, empty_population, joined
from symfrp.gep.kernels.scoring import score_population
from symfrp.gep.kernels.workspace import Workspace
from symfrp.gep.search.own_operators import OwnOperators
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.seeding import first_generation
from symfrp.gep.search.selection import NO_BARS, Pool, chromosomes, pareto_front
from symfrp.gep.search.settings import Settings, make_alphabet

_POLISH_STEPS = 40


def make_toolbox(problem: Problem, settings: Settings, rng: np.random.Generator, work: Workspace) -> base.Toolbox:
    """Make the toolbox with the operators of one run.

    - `populate(count)` returns the first generation, and `breed(parents, count)` any later offspring.
    - `evaluate(offspring, bars)` scores them in place, and returns the number rejected.
    - `pool(population)` makes a generation's Pool, and `select(individuals)` ranks its survivors by NSGA-II.
    - `polish(population)` returns its front, with the constants fitted to convergence.

    A user's own `select` replaces NSGA-II, and their `mate` and `mutate` make half of the offspring.
    """
    alphabet = make_alphabet(problem, settings)
    toolbox = base.Toolbox()
    toolbox.register("populate", first_generation, rng, alphabet, problem, settings)
    toolbox.register("breed", _breed, rng, alphabet)
    toolbox.register("evaluate", _evaluate, problem.arrays, work)
    toolbox.register("pool", Pool, places=settings.population_size, max_size=problem.max_size)
    toolbox.register("select", tools.selNSGA2, k=settings.population_size, nd="log")
    toolbox.register("polish", _polish, problem.arrays, work)
    if settings.toolbox is not None:
        own = OwnOperators(settings.toolbox, problem, settings.head_length, rng)
        if hasattr(settings.toolbox, "select"):
            toolbox.register("select", own.select, count=settings.population_size)
        if hasattr(settings.toolbox, "mate") or hasattr(settings.toolbox, "mutate"):
            toolbox.register("breed", _breed_with, own, rng, alphabet)
    return toolbox


def _breed_with(
    own: OwnOperators, rng: np.random.Generator, alphabet: Alphabet, parents: Population, count: int
) -> Population:
    """Make half of the offspring with the user's operators, from parents that each win a tournament of two."""
    offspring = parents.take(rng.integers(len(parents.scores), size=(count // 2, 2)).min(axis=1))
    own.vary(offspring)
    return joined([offspring, _breed(rng, alphabet, parents, count - count // 2)])


def _breed(rng: np.random.Generator, alphabet: Alphabet, parents: Population, count: int) -> Population:
    offspring = empty_population(count, parents.symbols.shape[1:])
    breed(rng, alphabet, parents.symbols, parents.constants, offspring.symbols, offspring.constants)
    return offspring


def _evaluate(arrays: ProblemArrays, work: Workspace, offspring: Population, bars: np.ndarray) -> int:
    score_population(arrays, work, offspring.symbols, offspring.constants, 0, bars, offspring.scores)
    return int(np.isinf(offspring.scores[:, LOSS]).sum())


def _polish(arrays: ProblemArrays, work: Workspace, population: Population) -> Population:
    front = population.take([each.row for each in pareto_front(chromosomes(population))])
    score_population(arrays, work, front.symbols, front.constants, _POLISH_STEPS, NO_BARS, front.scores)
    return front
