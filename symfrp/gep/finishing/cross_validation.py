"""How a model does on each study when its constants are fitted to the others, to first order and without refitting.

A shape that only describes one or two studies gains nothing here, however many tests those studies have.
"""

from typing import NamedTuple

import numpy as np

from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import Term
from symfrp.gep.search.problem import Problem

_NUDGE = 0.02
"""The relative change in a constant. It is large enough to move a cap past a few tests."""
_LEAST_RIDGE, _RELATIVE_RIDGE = 1e-12, 1e-10


class LeftOut(NamedTuple):
    """A model's results on each fold of the studies, when it is fitted to the other folds."""

    squares: np.ndarray
    """The sum of the squared residuals of each fold."""
    weights: np.ndarray
    """The weights when each fold is left out, with the shape (fold, column)."""


def left_out(model: Multigene) -> LeftOut:
    """Score the model on folds of whole studies."""
    design, problem = model.design, model.design.problem
    inner = _inner_gradients(model)
    white = design.white if problem.is_linear else design.whitened_at(model.predicted)
    gradients = np.column_stack([white[:, 1:], *([problem.effects.whiten(np.array(inner).T)] if inner else [])])
    residuals = white[:, 0] - white[:, 1:] @ model.weights
    # The prior of an inner constant has a spread of a factor of e.
    ridges = np.append(design.ridges, np.full(len(inner), model.loss**2)) + _LEAST_RIDGE

    folds = problem.folds
    table = np.column_stack([gradients, residuals])
    products = np.array([rows.T @ rows for rows in (table[folds == fold] for fold in range(folds.max() + 1))])
    grams, pulls = products[:, :-1, :-1], products[:, :-1, -1:]
    ridges += _RELATIVE_RIDGE * grams.sum(axis=0).diagonal()  # two constants may have the same effect
    changes = np.linalg.solve(grams.sum(axis=0) - grams + np.diag(ridges), pulls)[:, :, 0]
    # Whitening stays within a study, so a whitened row moves with its own fold's constants alone.
    squares = np.bincount(folds, (residuals + (gradients * changes[folds]).sum(axis=1)) ** 2)
    return LeftOut(squares, model.weights - changes[:, : len(model.weights)])


def _inner_gradients(model: Multigene) -> list[np.ndarray]:
    """Return the gradient of ln(result) with respect to each constant that is not a weight."""
    problem, mechanisms = model.design.problem, model.design.mechanisms
    gradients = []
    for term, weight in zip(model.design.terms, model.weights[1:], strict=False):
        gradients += [weight * each for each in _term_gradients(problem, term)]
    if len(mechanisms.members) > 1:
        shares = mechanisms.shares(problem)
        gradients += list(shares[1:])
        for mechanism, share in zip(mechanisms.members, shares, strict=True):
            if mechanism.modifier is not None:
                gradients.append(share * mechanism.modifier.column(problem))
                gradients += [share * mechanism.weight * each for each in _term_gradients(problem, mechanism.modifier)]
    return gradients


def _term_gradients(problem: Problem, term: Term) -> list[np.ndarray]:
    if term.is_plain(problem):
        return []
    column = term.column(problem)
    nudged = (term.with_number(i, each.value * (1 + _NUDGE)) for i, each in enumerate(term.numbers) if each.value != 1)
    gradients = ((each.column(problem) - column) / _NUDGE for each in nudged)
    return [each for each in gradients if np.isfinite(each).all()]
