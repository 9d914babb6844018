"""Classic multigene GEP on geppy: five genes of head 9, weighted by least squares, 100 chromosomes for 150 generations."""

import random

import geppy
import numpy as np
from deap import base, tools

_CONSTANTS_A_GENE = 10
_RATES = {  # geppy runs the operators whose names begin with "mut" or "cx", with these probabilities
    "mut_invert": (geppy.invert, 0.1),
    "mut_is": (geppy.is_transpose, 0.1),
    "mut_ris": (geppy.ris_transpose, 0.1),
    "mut_gene": (geppy.gene_transpose, 0.1),
    "mut_dc": (geppy.mutate_uniform_dc, 1.0),
    "cx_one": (geppy.crossover_one_point, 0.3),
    "cx_two": (geppy.crossover_two_point, 0.2),
    "cx_gene": (geppy.crossover_gene, 0.1),
}
_FUNCTIONS = {  # protected, as is usual in GEP
    "add": (np.add, 2),
    "sub": (np.subtract, 2),
    "mul": (np.multiply, 2),
    "div": (lambda x, y: np.where(np.abs(y) > 1e-6, np.divide(x, y), 1.0), 2),
    "sqrt": (lambda x: np.sqrt(np.abs(x)), 1),
    "log": (lambda x: np.log(np.abs(x) + 1e-6), 1),
}


class Misfit(base.Fitness):
    weights = (-1.0,)


class GeppySearch:
    def __init__(self, random_state: int) -> None:
        self.random_state = random_state

    def fit(self, inputs: np.ndarray, target: np.ndarray) -> None:
        random.seed(self.random_state)
        self.primitives = geppy.PrimitiveSet("genes", [f"X{i}" for i in range(inputs.shape[1])])
        for name, (function, arity) in _FUNCTIONS.items():
            self.primitives.add_function(function, arity, name)
        self.primitives.add_rnc_terminal()
        toolbox = geppy.Toolbox()
        toolbox.register("evaluate", lambda chromosome: (self._weigh(chromosome, inputs, target)[1],))
        toolbox.register("select", tools.selTournament, tournsize=3)
        toolbox.register("mut_uniform", geppy.mutate_uniform, pset=self.primitives, pb=1.0)
        toolbox.register("mut_constants", geppy.mutate_rnc_array_dc, rnc_gen=_constant, pb=1.0)
        for name, (operator, rate) in _RATES.items():
            toolbox.register(name, operator, pb=rate)
        population, _ = geppy.gep_simple([self._chromosome() for _ in range(100)], toolbox, 150, verbose=False)
        self.best = tools.selBest(population, 1)[0]
        self.weights = self._weigh(self.best, inputs, target)[0]

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self._columns(self.best, inputs) @ self.weights

    def __str__(self) -> str:
        return " + ".join(f"{weight} * ({gene})" for weight, gene in zip(self.weights, [1, *self.best], strict=True))

    def _chromosome(self) -> geppy.Chromosome:
        chromosome = geppy.Chromosome(lambda: geppy.GeneDc(self.primitives, 9, _constant, _CONSTANTS_A_GENE), 5)
        chromosome.fitness = Misfit()
        return chromosome

    def _columns(self, chromosome: geppy.Chromosome, inputs: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            genes = geppy.compile_(chromosome, self.primitives)(*inputs.T)
        return np.column_stack(np.broadcast_arrays(np.ones(len(inputs)), *genes))

    def _weigh(self, chromosome: geppy.Chromosome, inputs: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
        columns = self._columns(chromosome, inputs)
        if not np.isfinite(sizes := np.abs(columns).max(axis=0) + 1e-300).all():
            return np.zeros(len(sizes)), np.inf
        weights = np.linalg.lstsq(columns / sizes, target, rcond=1e-10)[0] / sizes
        return weights, float(np.mean((columns @ weights - target) ** 2))


def _constant() -> float:
    return round(random.uniform(-5, 5), 2)
