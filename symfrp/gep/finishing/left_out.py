"""How a model does on each study when its constants are fitted to the others, to first order and without refitting.

A shape that only describes one or two studies gains nothing here, however many tests they have.
"""

import numpy as np

from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import Term
from symfrp.gep.search.problem import Problem

_MOST_PARTS = 64
"""More studies than this are left out several at a time."""
_NUDGE = 0.02
"""Large enough to carry a cap past a few tests."""
_FEW_STUDIES = 8
"""With so few, leaving one out is itself a matter of luck, and counts for half."""
_LEAST_RIDGE = 1e-12


def left_out_loss(model: Multigene) -> tuple[float, int]:
    """The model's loss raised by what it loses on each study left out, and the number of constants that this refits."""
    design, problem = model.design, model.design.problem
    inner = _inner_gradients(model)
    gradients = np.column_stack([design.white[:, 1:], *([problem.effects.whiten(np.array(inner).T)] if inner else [])])
    residuals = design.white[:, 0] - design.white[:, 1:] @ model.weights
    # An inner constant is taken to be known to within a factor of e beforehand.
    ridges = np.append(design.ridges, np.full(len(inner), model.loss**2)) + _LEAST_RIDGE

    parts = problem.sample.blocks % _MOST_PARTS
    order = np.argsort(parts, kind="stable")
    table = np.column_stack([gradients, residuals])
    products = np.array([rows.T @ rows for rows in np.split(table[order], np.cumsum(np.bincount(parts))[:-1])])
    grams, pulls = products[:, :-1, :-1], products[:, :-1, -1:]
    changes = np.linalg.solve(grams.sum(axis=0) - grams + np.diag(ridges), pulls)[:, :, 0]
    # Whitening stays within a study, so a whitened row moves with its own study's constants alone.
    unseen = residuals + (gradients * changes[parts]).sum(axis=1)
    effective_studies = 1 / np.sum((np.bincount(parts) / len(parts)) ** 2)
    trust = effective_studies / (effective_studies + _FEW_STUDIES)
    inflation = (unseen @ unseen + _LEAST_RIDGE) / (residuals @ residuals + _LEAST_RIDGE)
    return model.loss * inflation ** (trust / 2), len(ridges) - 1


def _inner_gradients(model: Multigene) -> list[np.ndarray]:
    """The gradient of ln(result) in each constant that is not a weight."""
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
