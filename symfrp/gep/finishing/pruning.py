"""Dropping the terms of a clause that the tests do not justify."""

import numpy as np

from symfrp.algebra.expression import names_in
from symfrp.equation import Variable
from symfrp.gep.finishing.cross_validation import left_out
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import Term
from symfrp.gep.kernels.prior import PRIOR

_LEAST_SPREAD = 0.0165
"""The least standard deviation of a modifier's logarithm. It then moves the tests by over 3%, even after rounding."""


def pruned(model: Multigene) -> Multigene:
    """Drop, the weakest first, each modifier that hardly moves the tests or that does not recur across folds."""
    while model.design.problem.link.is_clause:
        design = model.design
        trials = (Multigene(design.without(part)) for part in _in_question(model))
        # As with any rule, a term stays if it halves the error.
        simpler = next((each for each in trials if each.loss**2 < PRIOR.broken_rule * model.loss**2), None)
        if simpler is None:
            return model
        model = simpler
    return model


def _in_question(model: Multigene) -> list[Term | Variable]:
    """List the terms and categories that fail a rule and hold no required input, the smallest effect first."""
    design, weights = model.design, model.weights
    problem, fold_weights = design.problem, left_out(model).weights
    required = set(problem.constraints.must_search)
    spreads: dict[Term | Variable, float] = {}
    for column, term in enumerate(design.terms, start=1):
        spread = abs(weights[column]) * design.columns[:, column].std()
        recurs = (fold_weights[:, column] * weights[column] > 0).all()
        inputs = {each.symbol for name in names_in(term.formula) for each in problem.vocabulary.terminals[name].inputs}
        if (spread < _LEAST_SPREAD or not recurs) and not inputs & required:
            spreads[term] = spread
    for category, columns in zip(design.categories, model.level_columns(), strict=True):
        spread = np.std(design.columns[:, columns] @ weights[columns])
        if spread < _LEAST_SPREAD and category.symbol not in required:
            spreads[category] = spread
    return sorted(spreads, key=spreads.__getitem__)
