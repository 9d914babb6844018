"""Bringing each modifier near 1 for a typical member, so that the mechanisms keep their meaning."""

from dataclasses import replace

import numpy as np

from symfrp.gep.finishing.clause import written_inside
from symfrp.gep.finishing.design import Design
from symfrp.gep.finishing.mechanisms import Mechanisms
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import Term
from symfrp.gep.search.problem import Problem

_NEAR = 1.25
"""A modifier whose median is within this factor of 1 needs no factor of its own."""


def with_modifiers_near_one(model: Multigene) -> Multigene:
    """Put a round factor before each modifier that needs one. The leading constant must still be free."""
    design, problem = model.design, model.design.problem
    if not problem.link.is_clause or problem.constraints.frame.known:
        return model
    mechanisms = design.mechanisms
    terms = [_with_factor(problem, term, model.printed(i), mechanisms) for i, term in enumerate(design.terms, start=1)]
    for place, each in enumerate(design.mechanisms.members):
        if each.modifier is not None:
            own = _with_factor(problem, each.modifier, each.weight, Mechanisms((each,)))
            mechanisms = mechanisms.changing(place, modifier=own, coefficient=each.coefficient / own.factor)
    return Multigene(Design(design.blocks, tuple(terms), design.categories, mechanisms), model.held)


def _with_factor(problem: Problem, term: Term, weight: float, mechanisms: Mechanisms) -> Term:
    wanted = float(np.exp(-weight * np.median(term.column(problem))))
    if 1 / _NEAR <= wanted <= _NEAR or not 0 < wanted < np.inf or written_inside(problem, term, weight, mechanisms):
        return term
    return replace(term, factor=float(f"{wanted:.2g}"))
