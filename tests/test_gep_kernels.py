"""The compiled search against the plain evaluator, and the genetic operators against their definitions."""

import numpy as np
import pytest
from builders import simulated_beams

from symfrp.algebra.expression import names_in
from symfrp.algebra.operators import evaluate
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.frames import Frame
from symfrp.fitting.sample import make_sample
from symfrp.gep import variation
from symfrp.gep.constraints import read_constraints
from symfrp.gep.interpreter import constant_slope, enclose_gene, pass_slopes_down, run_gene
from symfrp.gep.karva import ADD, CONSTANT, FIRST_INPUT, FUNCTIONS, MUL, SQRT, arity, has_free_constant, read_gene
from symfrp.gep.logarithm import take_logs
from symfrp.gep.problem import Problem
from symfrp.gep.scoring import score_brood
from symfrp.gep.search import Settings, make_alphabet
from symfrp.gep.selection import Pool, empty_brood
from symfrp.gep.terms import express_gene
from symfrp.gep.whitening import whiten
from symfrp.gep.workspace import make_workspace

HEAD = 4
A, B, C = range(FIRST_INPUT, FIRST_INPUT + 3)


@pytest.fixture(scope="module")
def problem():
    beams = simulated_beams(study_scatter=0.3).sort_values("study")
    sample = make_sample(beams.iloc[:, 1:-1], beams["V (kN)"], beams["study"], np.ones(len(beams)))
    free = read_constraints(Frame(sample), None, None, None)
    return Problem(sample, estimate_effects(sample, np.log(sample.y)), "sum", "log", 40, free)


def random_chromosomes(problem, count, rates=None):
    alphabet = make_alphabet(problem, Settings(10, 3, HEAD, FUNCTIONS, rates or {}))
    symbols, constants = np.zeros((count * 3, 2 * HEAD + 1), np.int16), np.zeros((count * 3, 2 * HEAD + 1))
    variation.randomise(np.random.default_rng(0), alphabet, symbols, constants)
    return alphabet, symbols.reshape(count, 3, -1), constants.reshape(count, 3, -1)


def test_kernels_agree_with_the_evaluator_and_with_finite_differences(problem):
    arrays, (_, symbols, constants) = problem.arrays, random_chromosomes(problem, 600)
    work, used = make_workspace(arrays, 3, 2 * HEAD + 1), set()
    for gene, values in zip(symbols.reshape(1800, -1), constants.reshape(1800, -1), strict=True):
        length, _ = read_gene(gene, False, work.tree)
        low, high = enclose_gene(gene, values, work.tree, length, arrays.wide_box, work.bounds)
        is_constant = not names_in(express_gene(problem, gene, values))
        if (
            is_constant
            or not low < high < 1e4
            or not run_gene(gene, values, work.tree, length, 0, arrays.inputs, work.nodes)
        ):
            continue
        used.update(gene[:length].tolist())
        expected = evaluate(express_gene(problem, gene, values), problem.sample.values)
        np.testing.assert_allclose(work.nodes[0], expected, rtol=1e-7, atol=1e-10)
        assert low - 1e-9 <= expected.min() and expected.max() <= high + 1e-9
        work.slopes[0] = 1.0
        pass_slopes_down(gene, values, work.tree, length, 0, work.nodes, work.slopes)
        for i in (i for i in range(length) if has_free_constant(gene[i], work.tree.is_fitted[i])):
            slope, nudge = np.zeros(len(expected)), np.exp(1e-7 * (np.arange(len(gene)) == i))
            constant_slope(gene[i], work.slopes[i], work.nodes[i], slope)
            up, down = (
                evaluate(express_gene(problem, gene, v), problem.sample.values)
                for v in (values * nudge, values / nudge)
            )
            defined = np.isfinite(up)  # a negative base has no power next to a whole one
            np.testing.assert_allclose(slope[defined], (up - down)[defined] / 2e-7, rtol=1e-3, atol=1e-4)
    assert used >= set(range(CONSTANT + 1))


def test_kernel_whitening_is_that_of_the_study_effects(problem):
    column, out = np.random.default_rng(0).normal(size=120), np.zeros(120)
    whiten(problem.arrays.whitener, column, out)
    assert problem.effects.pulls.max() > 0.5
    np.testing.assert_allclose(out, problem.effects.whiten(column * problem.loss_slopes(problem.sample.y)), atol=1e-12)


def test_the_vectorised_logarithm_is_numpys():
    rng = np.random.default_rng(0)
    values = np.concatenate(
        [10 ** rng.uniform(-307, 308, 5000), rng.uniform(0.5, 2, 5000), 1 + np.arange(-9, 9) * 1e-15]
    )
    take_logs(logs := values.copy())
    np.testing.assert_allclose(logs, np.log(values), rtol=1e-15)


@pytest.mark.parametrize("slots", [1, 512])
def test_cached_columns_and_products_give_the_scores_of_a_fresh_workspace(problem, monkeypatch, slots):
    """With the smallest store, genes keep evicting one another."""
    alphabet, *parents = random_chromosomes(problem, 30)
    children, used = empty_brood(1500, parents[0].shape[1:]), empty_brood(1500, parents[0].shape[1:])
    variation.breed(np.random.default_rng(0), alphabet, *parents, children.symbols, children.constants)
    monkeypatch.setattr("symfrp.gep.workspace._CACHED_GENES", slots)
    work = make_workspace(problem.arrays, 3, 2 * HEAD + 1)
    score_brood(problem.arrays, work, children.symbols, children.constants.copy(), 1, used.scores)
    for row in (kept := np.flatnonzero(np.isfinite(used.scores[:, 0]))):
        child, work = children.take(slice(row, row + 1)), make_workspace(problem.arrays, 3, 2 * HEAD + 1)
        score_brood(problem.arrays, work, child.symbols, child.constants, 1, child.scores)
    assert len(kept) > 100 and np.array_equal(children.scores[kept], used.scores[kept])


def test_the_pool_keeps_the_best_distinct_chromosomes_of_each_size():
    def brood(*scores):
        made = empty_brood(len(scores), (1, 1))
        made.scores[:], made.constants[:, 0, 0] = scores, [loss for loss, _ in scores]
        return made

    pool = Pool(brood((5, 3), (2, 9), (7, 3)), places=60, max_size=40)
    pool.admit(brood((4, 3), (np.inf, 4), (3.99999, 3), (8, 3), (6, 3), (9, 3), (3, 6)))
    assert pool.parents.scores.tolist() == [[3.99999, 3], [2, 9], [5, 3]]
    survivors = pool.survivors()
    assert sorted(survivors.scores[:3, 0]) == [2, 3, 3.99999] and survivors.scores[3:, 0].tolist() == [5, 6, 7]
    assert np.array_equal(survivors.constants[:, 0, 0], survivors.scores[:, 0])


@pytest.mark.parametrize("name", variation.OPERATOR_RATES)
def test_each_operator_alone_changes_chromosomes_and_keeps_them_valid(problem, name):
    alphabet, symbols, constants = random_chromosomes(
        problem, 20, {each: each == name for each in variation.OPERATOR_RATES}
    )
    brood = np.zeros((300, *symbols.shape[1:]), np.int16), np.zeros((300, *symbols.shape[1:]))
    variation.breed(np.random.default_rng(1), alphabet, symbols, constants, *brood)
    parents = {s.tobytes() + c.tobytes() for s, c in zip(symbols, constants, strict=True)}
    assert sum(s.tobytes() + c.tobytes() not in parents for s, c in zip(*brood, strict=True)) > 250
    assert not any(arity(symbol) for symbol in np.unique(brood[0][:, :, HEAD:]))


def outcomes(operator):
    """Every result of an operator on one gene, whose constants are their positions."""
    found, rng = set(), np.random.default_rng(0)
    for _ in range(600):
        symbols = np.array([[ADD, A, MUL, SQRT, B, C, A, B, C]], np.int16)
        original, constants = symbols[0].copy(), np.arange(9.0)[None]
        operator(rng, symbols, constants)
        positions = constants[0].astype(int)
        assert (symbols[0] == original[positions]).all() and positions[HEAD:].tolist() == [4, 5, 6, 7, 8]
        found.add("".join(map(str, positions[:HEAD])))
    return found


def test_inversion_reverses_part_of_the_head():
    found = outcomes(lambda rng, s, c: variation.inversion(rng, HEAD, s[0], c[0]))
    assert found == {"0123", "1023", "2103", "3210", "0213", "0321", "0132"}


def test_is_transposition_spares_the_root_and_ris_starts_with_a_function():
    inserted = outcomes(lambda rng, s, c: variation.transposition(rng, HEAD, s, c, False))
    assert {head[0] for head in inserted} == {"0"} and {"0561", "0182"} <= inserted
    rooted = outcomes(lambda rng, s, c: variation.transposition(rng, HEAD, s, c, True))
    assert rooted == {"0012", "0101", "0120", "2012", "2301", "2340", "3012", "3401", "3450"}


def test_gene_transposition_and_recombination_move_whole_runs():
    symbols, constants = np.arange(9, dtype=np.int16).reshape(3, 3), np.arange(9.0).reshape(3, 3)
    variation.gene_transposition(2, symbols, constants)
    assert symbols[:, 0].tolist() == constants[:, 0].tolist() == [6, 0, 3]
    variation.recombination(2, 5, symbols, constants, np.full_like(symbols, -1), np.full_like(constants, -1))
    assert symbols.ravel().tolist() == constants.ravel().tolist() == [6, 7, -1, -1, -1, 2, 3, 4, 5]
