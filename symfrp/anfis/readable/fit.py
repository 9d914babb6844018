"""Fitting a readable rule base: search for the switches, solve the constants, and prove the stated trends."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from symfrp.anfis.optimiser import Optimiser
from symfrp.anfis.readable.constants import solved_rules
from symfrp.anfis.readable.problem import Choice, Problem
from symfrp.anfis.readable.rules import ReadableRules
from symfrp.anfis.readable.search import choices
from symfrp.anfis.readable.steps import Written, written
from symfrp.anfis.readable.switches import Axis
from symfrp.anfis.support_vectors import SupportVectors
from symfrp.equation import Equation, Variable
from symfrp.equation.trends import WORDS, non_monotonic_inputs, prove_trend
from symfrp.errors import InputError
from symfrp.fitting.ordering import row_order
from symfrp.fitting.sample import Sample

_MOST_SEARCHED = 2_000
"""The search uses at most this many tests. The constants are solved on all the tests."""


class Fitted(NamedTuple):
    """A rule base, its equation's steps, and the record of its search."""

    rules: ReadableRules
    written: Written
    errors: list[float]
    """The error of the best choice so far, at the start and after each iteration."""
    best_iteration: int
    """The first iteration that found the choice; 0 if the result is the shared law alone."""
    lost_to_trends: bool
    """Whether a better choice was rejected because a stated trend was not proved for it."""


def fit_rules(
    sample: Sample,
    optimiser: Optimiser,
    iterations: int,
    most_rules: int,
    is_logged: bool,
    by_study: bool,
    trends: Mapping[Variable, int],
    seed: int,
) -> Fitted:
    """Fit at most `most_rules` rules. `trends` has the direction that the result must keep with some inputs."""
    axes = [Axis(each, sample.values[each.symbol]) for each in sample.numeric]
    problem = Problem(sample, axes, is_logged, by_study, most_rules)
    searched = problem
    if len(sample) > _MOST_SEARCHED:
        spaced = np.linspace(0, len(sample) - 1, _MOST_SEARCHED).astype(int)
        rows = row_order(list(sample.values.values()), sample.y)[spaced]
        searched = Problem(sample.take(rows), axes, is_logged, by_study, most_rules)
    history = [searched.one_rule]
    if most_rules > 1 and iterations:
        history += islice(choices(searched, optimiser, np.random.default_rng(seed)), iterations)

    directions = {number: trends[each] for number, each in enumerate(sample.numeric) if each in trends}
    refit = optimiser.rule_coefficients if isinstance(optimiser, SupportVectors) else None
    for rank, choice in enumerate(_with_simpler_ones(searched, history[-1])):
        rules = solved_rules(sample, problem, choice, is_logged, directions, refit)
        own = written(sample, rules)
        unproved = _unproved(sample.equation(own.steps), trends)
        if not unproved:
            found_at = history.index(history[-1]) if rules.factors else 0
            return Fitted(rules, own, [each.error for each in history], found_at, lost_to_trends=rank > 0)
    raise InputError(
        f'No rule base was proved {WORDS[trends[unproved[0]]]} in "{unproved[0].header}". If another input is worked '
        "out from this one, state its trend too, or leave it out."
    )


def _unproved(equation: Equation, trends: Mapping[Variable, int]) -> list[Variable]:
    """List the inputs whose trend is not proved: first by a short proof, and then by a long one."""
    in_doubt = non_monotonic_inputs(equation, {each: (sign,) for each, sign in trends.items()}) if trends else []
    return [each for each in in_doubt if prove_trend(equation, each, trends[each]).verdict.status != "proved"]


def _with_simpler_ones(problem: Problem, best: Choice) -> list[Choice]:
    """List the choice, each of its switches alone, and the shared law alone, with the least cost first."""
    alone = [problem.choice([each]) for each in best.switches]
    offered = dict.fromkeys([problem.one_rule, *alone, best])
    return sorted((each for each in offered if each.cost <= 0), key=lambda each: each.cost)
