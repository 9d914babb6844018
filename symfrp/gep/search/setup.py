"""Setting up the problem: the tests in a standard order, with their weights and study effects."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.ordering import column_order, group_numbers, row_order
from symfrp.fitting.outliers import outlier_weights
from symfrp.fitting.sample import Sample
from symfrp.gep.kernels.link import Link
from symfrp.gep.search.constraints import Constraints
from symfrp.gep.search.inputs import read_input
from symfrp.gep.search.pinned import PinnedFrame
from symfrp.gep.search.problem import Loss, Problem
from symfrp.gep.search.vocabulary import Vocabulary

MOST_SEARCH_ROWS = 2_500
"""The search for a form reads a fixed sample of this many tests. Weights and rounding use them all."""


def in_standard_order(sample: Sample) -> Sample:
    """Sort the tests by study and by their values, so that the order of the user's rows changes nothing."""
    columns = list(sample.values.values())
    rows = row_order(columns, sample.y, sample.weights)
    if sample.studies is None:
        return sample.take(rows)
    studies = group_numbers(columns, sample.y, sample.studies)
    return replace(sample, studies=studies).take(rows[np.argsort(studies[rows], kind="stable")])


def pose(
    constraints: Constraints, links: Iterable[Link], loss: Loss, study_effects: bool, max_size: int
) -> tuple[dict[Link, Problem], dict[Link, Problem]]:
    """Return each link's problem on the tests that the search reads, and on all the tests.

    The tests must be sorted by study.
    """
    sample, is_clause = constraints.frame.inner, any(each.is_clause for each in links)
    supplied = constraints.frame.supplied if isinstance(constraints.frame, PinnedFrame) else {}
    vocabulary = Vocabulary(sample, is_clause, [each.symbol for each in constraints.optional], supplied)

    def on(part: Sample) -> dict[Link, Problem]:
        if is_clause:
            weights = part.weights * outlier_weights(_in_column_order(_in_kelvin(part)))
            part = replace(part, weights=weights / weights.mean())
        target = np.log(part.y) if loss == "log" else part.y
        rough = _in_column_order(_in_kelvin(part) if is_clause else part)
        effects = estimate_effects(rough, target, study_effects).tempered(part)
        return {link: Problem(part, effects, link, loss, max_size, constraints, vocabulary) for link in links}

    whole = on(sample)
    if len(sample) <= MOST_SEARCH_ROWS:
        return whole, whole
    return on(sample.take(np.linspace(0, len(sample) - 1, MOST_SEARCH_ROWS).astype(int))), whole


def _in_column_order(sample: Sample) -> Sample:
    """Sort the inputs by their values. Their order changes the last bits of a sum, which can change a search."""
    places = column_order([sample.values[each.symbol] for each in sample.variables], sample.y)
    return replace(sample, variables=tuple(sample.variables[place] for place in places))


def _in_kelvin(sample: Sample) -> Sample:
    """Convert the temperatures to kelvin, since the rough power-law fit that sets the weights takes logarithms."""
    variables, values = list(sample.variables), dict(sample.values)
    for variable in sample.numeric:
        if (each := read_input(variable)).is_temperature:
            values[each.symbol] = each.size * values[each.symbol] + each.zero
            ends = (float(values[each.symbol].min()), float(values[each.symbol].max()))
            variables[variables.index(variable)] = replace(variable, range=ends)
    return replace(sample, variables=tuple(variables), values=values)
