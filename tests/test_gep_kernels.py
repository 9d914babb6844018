"""The compiled search against the plain evaluator."""

import importlib
import inspect
import pkgutil
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from filelock import FileLock
from support.builders import simulated_beams
from support.kernels import from_python

from symfrp import gep
from symfrp.algebra.expression import names_in
from symfrp.algebra.operators import evaluate
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.frames import Frame
from symfrp.fitting.sample import make_sample
from symfrp.gep.finishing.terms import express_gene
from symfrp.gep.kernels.breeding import breed, randomise
from symfrp.gep.kernels.compiling import SOURCES
from symfrp.gep.kernels.enclosure import enclose_gene
from symfrp.gep.kernels.gradients import backpropagate, constant_gradient
from symfrp.gep.kernels.interpreter import run_gene
from symfrp.gep.kernels.karva import CONSTANT, FUNCTIONS, MAX, MIN, has_free_constant, read_gene
from symfrp.gep.kernels.link import make_link
from symfrp.gep.kernels.logarithm import take_logs
from symfrp.gep.kernels.population import empty_population
from symfrp.gep.kernels.scoring import score_population
from symfrp.gep.kernels.whitening import whiten
from symfrp.gep.kernels.workspace import make_workspace
from symfrp.gep.search import kernel_loading
from symfrp.gep.search.constraints import read_constraints
from symfrp.gep.search.problem import Problem
from symfrp.gep.search.selection import NO_BARS
from symfrp.gep.search.settings import Settings, make_alphabet
from symfrp.gep.search.toolbox import make_toolbox
from symfrp.gep.search.vocabulary import Vocabulary

HEAD = 4
enclose_gene, run_gene, take_logs, whiten = map(from_python, (enclose_gene, run_gene, take_logs, whiten))
backpropagate, constant_gradient = map(from_python, (backpropagate, constant_gradient))
has_free_constant = from_python(has_free_constant)


@pytest.fixture(scope="module")
def problem():
    beams = simulated_beams(study_scatter=0.3).sort_values("study")
    sample = make_sample(beams.iloc[:, 1:-1], beams["V (kN)"], beams["study"], np.ones(len(beams)))
    free = read_constraints(Frame(sample), None, None, None)
    return Problem(
        sample,
        estimate_effects(sample, np.log(sample.y)),
        make_link("sum", False, True),
        "log",
        40,
        free,
        Vocabulary(sample, False),
    )


def random_chromosomes(problem, count):
    alphabet = make_alphabet(problem, Settings(10, 3, HEAD, FUNCTIONS, {}))
    symbols, constants = np.zeros((count * 3, 2 * HEAD + 1), np.int16), np.zeros((count * 3, 2 * HEAD + 1))
    randomise(np.random.default_rng(0), alphabet, symbols, constants)
    return alphabet, symbols.reshape(count, 3, -1), constants.reshape(count, 3, -1)


def test_kernels_agree_with_the_evaluator_and_with_finite_differences(problem):
    arrays, (_, symbols, constants) = problem.arrays, random_chromosomes(problem, 600)
    work, used = make_workspace(arrays, 3, 2 * HEAD + 1), set()
    for gene, values in zip(symbols.reshape(1800, -1), constants.reshape(1800, -1), strict=True):
        length, _ = read_gene(gene, False, work.tree)
        low, high = enclose_gene(gene, values, work.tree, length, arrays.wide_box, work.bounds)
        is_constant = not names_in(express_gene(problem, gene, values))
        if is_constant or not low < high < 1e4:
            continue
        run_gene(gene, values, work.tree, length, 0, arrays.inputs, work.nodes)
        sides = [work.nodes[work.tree.first_child[i] :][:2] for i in range(length) if gene[i] in (MIN, MAX)]
        if any((left == right).any() for left, right in sides):  # a tie has no gradient
            continue
        used.update(gene[:length].tolist())
        expected = evaluate(express_gene(problem, gene, values), problem.sample.values)
        np.testing.assert_allclose(work.nodes[0], expected, rtol=1e-7, atol=1e-10)
        assert low - 1e-9 <= expected.min() and expected.max() <= high + 1e-9
        work.gradients[0] = 1.0
        backpropagate(gene, values, work.tree, length, 0, work.nodes, work.gradients)
        for i in (i for i in range(length) if has_free_constant(gene[i], work.tree.is_fitted[i])):
            gradient, nudge = np.zeros(len(expected)), np.exp(1e-7 * (np.arange(len(gene)) == i))
            constant_gradient(gene[i], work.gradients[i], work.nodes[i], gradient)
            up, down = (
                evaluate(express_gene(problem, gene, v), problem.sample.values)
                for v in (values * nudge, values / nudge)
            )
            defined = np.isfinite(up)  # a negative base has no non-integer power
            np.testing.assert_allclose(gradient[defined], (up - down)[defined] / 2e-7, rtol=1e-3, atol=1e-4)
    assert used >= set(range(CONSTANT + 1))


def test_kernel_whitening_is_that_of_the_study_effects(problem):
    column, out = np.random.default_rng(0).normal(size=120), np.zeros(120)
    whiten(problem.arrays.whitener, column, out)
    assert problem.effects.pulls.max() > 0.5
    np.testing.assert_allclose(
        out, problem.effects.whiten(column * problem.loss_derivatives(problem.sample.y)), atol=1e-12
    )


def test_the_vectorised_logarithm_is_numpys():
    rng = np.random.default_rng(0)
    values = np.concatenate(
        [10 ** rng.uniform(-307, 308, 5000), rng.uniform(0.5, 2, 5000), 1 + np.arange(-9, 9) * 1e-15]
    )
    take_logs(logs := values.copy())
    np.testing.assert_allclose(logs, np.log(values), rtol=1e-15)


@pytest.mark.parametrize("slots", [1, 512])
def test_cached_columns_and_products_give_the_scores_of_a_fresh_workspace(problem, monkeypatch, slots):
    """With the smallest cache, genes keep evicting one another."""
    alphabet, *parents = random_chromosomes(problem, 30)
    children, used = empty_population(1500, parents[0].shape[1:]), empty_population(1500, parents[0].shape[1:])
    breed(np.random.default_rng(0), alphabet, *parents, children.symbols, children.constants)
    monkeypatch.setattr("symfrp.gep.kernels.workspace._CACHED_GENES", slots)
    work = make_workspace(problem.arrays, 3, 2 * HEAD + 1)
    score_population(problem.arrays, work, children.symbols, children.constants.copy(), 1, NO_BARS, used.scores)
    for row in (kept := np.flatnonzero(np.isfinite(used.scores[:, 0]))):
        child, work = children.take(slice(row, row + 1)), make_workspace(problem.arrays, 3, 2 * HEAD + 1)
        score_population(problem.arrays, work, child.symbols, child.constants, 1, NO_BARS, child.scores)
    assert len(kept) > 100 and np.array_equal(children.scores[kept], used.scores[kept])


def test_the_pool_keeps_the_best_distinct_chromosomes_of_each_size(problem):
    def scored(*scores):
        made = empty_population(len(scores), (1, 1))
        made.scores[:, :2], made.constants[:, 0, 0] = scores, [loss for loss, _ in scores]
        return made

    toolbox = make_toolbox(problem, Settings(60, 1, 1, FUNCTIONS, {}), rng=None, work=None)
    pool = toolbox.pool(scored((5, 3), (2, 9), (7, 3)))
    pool.admit(scored((4, 3), (np.inf, 4), (3.99999, 3), (8, 3), (6, 3), (9, 3), (3, 6)))
    assert pool.parents.scores[:, :2].tolist() == [[3.99999, 3], [2, 9], [5, 3]]
    survivors = pool.take(toolbox.select(pool.individuals()))
    assert sorted(survivors.scores[:3, 0]) == [2, 3, 3.99999] and survivors.scores[3:, 0].tolist() == [5, 6, 7]
    assert np.array_equal(survivors.constants[:, 0, 0], survivors.scores[:, 0])


def test_the_cache_digest_covers_every_file_that_holds_a_kernel():
    modules = [importlib.import_module(each.name) for each in pkgutil.walk_packages(gep.__path__, "symfrp.gep.")]
    files = {
        Path(each.__file__)
        for each in modules
        if re.search(r"@(compiled|inner|fused|reordered)", inspect.getsource(each))
    }
    assert len(files) > 10 and files <= set(SOURCES)


@pytest.mark.parametrize(("cached", "order"), [("b", "pbcda"), ("a", "bcda")])
def test_a_kernel_that_another_process_is_compiling_is_left_to_last(problem, tmp_path, monkeypatch, cached, order):
    calls = []

    class Kernel:
        def __init__(self, name):
            self.__name__, self.signatures, self.stats = name, [], SimpleNamespace(cache_path=str(tmp_path))
            self.py_func = SimpleNamespace(__qualname__=f"kernel_{name}")

        def __call__(self, *_):
            calls.append(self.__name__)
            self.signatures.append(None)
            if self.__name__ == "d":
                elsewhere.release()

    (tmp_path / f"kernel_{cached}.nbi").touch()
    monkeypatch.setattr(kernel_loading, "compile_scoring_parts", Kernel("p"))
    monkeypatch.setattr(kernel_loading, "_KERNELS", [Kernel(name) for name in "abcd"])
    (elsewhere := FileLock(tmp_path / "a.lock")).acquire()
    kernel_loading.load_kernels(problem, Settings(60, 1, 1, FUNCTIONS, {}), None)
    assert calls == list(order)
