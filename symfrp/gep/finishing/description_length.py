"""What decides the choice of an equation: its misfit, plus a cost for everything that it says.

Costs are in units of twice a log likelihood. A weight costs its Occam factor, so one that the tests leave uncertain
stays, shrunk, and one that they pin near zero goes. A shape costs more: it is the luckiest of the many that were tried.
"""

import math

import numpy as np

from symfrp.algebra.expression import Name, Number, names_in, walk
from symfrp.gep.finishing.design import Design
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import Term
from symfrp.gep.kernels.penalties import EXPONENTIAL_COST, REPEAT_COST
from symfrp.gep.search.problem import Problem

_DEAREST_WEIGHT = 6.0
_INPUT_CREDIT = 2.0
"""The user chose the inputs because they are likely to matter."""
_LEAST_WEIGHT_SHARE = 0.5
"""A plain factor is cheap to print, so up to twice as many tests count for it as for a shape."""
_NODE_COST = 4.0
_LINK_COST = 6.0
_MOST_CONSTANTS_A_TEST = 2 / 3
"""More constants could pass through any tests."""
_EXACT = 1e-9


def description_length(model: Multigene, loss: float) -> float:
    """The misfit, after study effects, plus the costs of the model's weights and shapes."""
    design, problem = model.design, model.design.problem
    count = problem.effects.count
    terms = [term for column, term in enumerate(design.terms, start=1) if model.printed(column)]
    nodes = [node for term in terms for node in walk(term.formula)]
    names = [node.name for node in nodes if isinstance(node, Name)]
    n_levels = sum(len(each.levels) for each in design.categories)
    n_constants = len(terms) + n_levels + sum(isinstance(node, Number) for node in nodes)
    if n_constants > max(_MOST_CONSTANTS_A_TEST * (count - 1), 0):
        return math.inf
    cost = (
        _weights_cost(design)
        + EXPONENTIAL_COST * sum(_could_be_a_power(problem, term) for term in terms)
        + _NODE_COST * (len(nodes) - len(terms))
        + REPEAT_COST * (len(names) - len(set(names)))
        + _LINK_COST * (not problem.is_linear and bool(terms))
    )
    misfit = 2 * problem.evidence * np.log(max(loss, _EXACT))
    return float(misfit + cost * count / (count - n_constants))


def _weights_cost(design: Design) -> float:
    problem = design.problem
    costs = np.minimum(design.occam_factors, _DEAREST_WEIGHT)
    of_terms, of_levels = np.split(costs, [len(design.terms)])
    total = np.maximum(of_terms - _INPUT_CREDIT, 0).sum() + of_levels.sum()
    return max(problem.evidence / problem.effects.count, _LEAST_WEIGHT_SHARE) * total


def _could_be_a_power(problem: Problem, term: Term) -> bool:
    """Whether the term stands inside exp, though all its inputs are positive."""
    is_exponential = problem.link.multiplies and term.role == "multiple"
    return is_exponential and all(problem.wide_box[name][0] > 0 for name in names_in(term.formula))
