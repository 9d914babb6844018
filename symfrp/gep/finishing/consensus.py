"""The choice of a clause. Many fit the tests about equally, and part beyond them; the one to print is the most typical.

The likely clauses vote on members like the tested ones, and on larger ones. Each clause's weights are then refitted to
that consensus, and the one that comes closest, for what it costs, is preferred.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from symfrp.gep.finishing.candidates import Candidate, candidates_from
from symfrp.gep.finishing.design import Blocks, Design
from symfrp.gep.finishing.left_out import left_out_loss
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.kernels.penalties import CONSTRAINT_PENALTY
from symfrp.gep.search.evolution import Run
from symfrp.gep.search.problem import CLAUSE_COST_SHARE, Problem
from symfrp.gep.search.selection import Chromosome, chromosomes

_FROM_A_RUN = 15
_SAME_LOSS = 1e-4
_OUT_OF_REACH = 40.0
"""A clause whose description is this much longer than the shortest would have next to no vote."""
_MOST_CONSTANTS_A_TEST = 2 / 3
"""More constants could pass through any tests."""
_EXACT = 1e-6

_TEMPERATURE = 5.0
"""At 2 a clause's vote would be its posterior probability. That trusts the tests' independence too far."""
_LOUDEST_VOTE = 1.0
"""In ln(result) from the likeliest clause, so that a wild one cannot carry the rest."""
_LENGTH_SHARE = 0.8
"""How much a clause's own description length counts, beside its distance from the consensus."""
_STIFFNESS = 1e-5
"""Keeps a weight where it is if the imagined members say nothing of it."""

_POINTS = 200
_SCATTER = 0.5
"""How far an imagined member's inputs stray from a test's, in their own standard deviations."""
_ENLARGEMENT = 1.5


def in_order_of_preference(
    runs: Sequence[Run], searched: Problem, whole: Blocks, rng: np.random.Generator
) -> Iterator[Multigene]:
    """Each likely clause drawn to the consensus, and then as it was, in case the first no longer keeps some rule.

    Where the search read only a sample of the tests, or they are fitted exactly, the weights are left to the tests.
    """
    blocks = whole if whole.problem is searched else Blocks(searched)
    lengths = {
        each.model: _description_length(each) for each in candidates_from(_likeliest(runs, searched), searched, blocks)
    }
    models = [model for model, length in lengths.items() if math.isfinite(length)]
    if not models:
        return
    changes, scores = _drawn_to_consensus(models, np.array([lengths[model] for model in models]), rng)
    for place in np.argsort(scores, kind="stable"):
        design = models[place].design
        parts = design.terms, design.categories, design.mechanisms
        if blocks is whole and models[place].error > _EXACT:
            yield Multigene(Design(whole, *parts, shift=design.columns @ changes[place]))
        yield Multigene(Design(whole, *parts))


def _likeliest(runs: Sequence[Run], problem: Problem) -> list[Chromosome]:
    """The best few distinct chromosomes of each run, at their whole cost, that keep the constraints if any does."""

    def charged(chromosome: Chromosome) -> float:
        return math.log(chromosome.loss) + (1 - CLAUSE_COST_SHARE) * chromosome.cost / problem.evidence

    found = []
    for run in runs:
        valid = sorted((each for each in chromosomes(run.population) if 0 < each.loss < math.inf), key=charged)
        distinct = {(each.size, round(charged(each) / _SAME_LOSS)): each for each in valid}
        found += list(distinct.values())[:_FROM_A_RUN]
    least = min((each.loss for each in found), default=0.0)
    found = [each for each in found if each.loss < least * math.sqrt(CONSTRAINT_PENALTY)]
    likeliest = min(map(charged, found), default=0.0)
    return [each for each in found if problem.evidence * (charged(each) - likeliest) < _OUT_OF_REACH]


def _description_length(candidate: Candidate) -> float:
    problem = candidate.model.design.problem
    count = problem.effects.count
    loss, n_constants = left_out_loss(candidate.model)
    if n_constants > max(_MOST_CONSTANTS_A_TEST * (count - 1), 0):
        return math.inf
    return 2 * problem.evidence * math.log(max(loss, _EXACT)) + candidate.cost * count / (count - n_constants)


def _drawn_to_consensus(
    models: Sequence[Multigene], lengths: np.ndarray, rng: np.random.Generator
) -> tuple[list[np.ndarray], list[float]]:
    """For each model, the change in its weights that brings it closest, and its score there. Lower is better."""
    problem = models[0].design.problem
    imagined = _imagined_members(problem, rng)
    columns = [_columns(model.design, imagined) for model in models]
    mechanisms = np.log([model.design.mechanisms.values(imagined) for model in models])
    votes = mechanisms + [each @ model.weights for model, each in zip(models, columns, strict=True)]
    beliefs = softmax(-lengths / _TEMPERATURE)
    leading = votes[np.argmax(beliefs)]
    consensus = leading + beliefs @ np.nan_to_num(np.clip(votes - leading, -_LOUDEST_VOTE, _LOUDEST_VOTE))
    scatter = max(beliefs @ [model.error for model in models], _EXACT)

    changes, scores = [], []
    for each, gap, length in zip(columns, consensus - votes, lengths, strict=True):
        gram = each.T @ each / len(gap) + _STIFFNESS * np.eye(each.shape[1])
        change = np.linalg.solve(gram, each.T @ gap / len(gap))
        distance = np.mean((gap - each @ change) ** 2)
        changes.append(change)
        scores.append(problem.evidence * distance / scatter**2 + _LENGTH_SHARE * length)
    return changes, scores


def _imagined_members(problem: Problem, rng: np.random.Generator) -> Problem:
    """Tests drawn at random: half with their inputs scattered, and half made larger. All stay within the wide box."""
    sample = problem.sample.take(rng.integers(len(problem.sample), size=2 * _POINTS))
    values, is_enlarged = dict(sample.values), np.arange(len(sample)) >= _POINTS
    for each in problem.vocabulary.inputs:
        tested, column = problem.values[each.symbol], values[each.symbol]
        strays = rng.normal(0, _SCATTER, len(sample)) * ~is_enlarged
        if tested.min() < 0 or not tested.any():
            column = column + strays * tested.std()
        else:
            column = column * np.exp(strays * np.log(tested[tested > 0]).std())
            column *= _ENLARGEMENT ** (each.growth * is_enlarged)
        values[each.symbol] = np.clip(column, *problem.wide_box[each.symbol])
    return replace(problem, sample=replace(sample, values=values))


def _columns(design: Design, imagined: Problem) -> np.ndarray:
    terms = (term.column(imagined) for term in design.terms)
    return np.column_stack([np.ones(len(imagined.sample)), *terms, *map(imagined.sample.indicators, design.categories)])
