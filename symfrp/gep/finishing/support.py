"""Checks that enough studies support the caps and bends of a printed formula. Tidying and rounding can move them."""

from collections.abc import Sequence

import numpy as np

from symfrp.algebra.expression import Call, Expr, added_terms
from symfrp.algebra.operators import evaluate
from symfrp.gep.kernels.support import CAP_MARGIN, is_supported_bend, is_supported_cap
from symfrp.gep.search.problem import Problem


def is_supported(problem: Problem, formula: Expr) -> bool:
    """Return whether enough studies support the formula's caps and bends. This is always true for an unguarded link."""
    if not problem.link.is_guarded or not isinstance(formula, Call):
        return True
    is_sum = formula.operator in ("add", "sub")
    operands = added_terms(formula) if is_sum else formula.args
    if formula.operator in ("min", "max") or (is_sum and problem.link.multiplies):
        columns = [evaluate(each, problem.values) for each in operands]
        if not is_supported_join(problem, "add" if is_sum else formula.operator, columns):
            return False
    return all(is_supported(problem, each) for each in operands)


def is_supported_join(problem: Problem, operator: str, columns: Sequence[np.ndarray]) -> bool:
    """Return whether each operand of "add", "min" or "max" contributes or governs in enough studies."""
    stacked = np.array([np.broadcast_to(each, len(problem.studies)) for each in columns], dtype=float)
    for place, column in enumerate(stacked):
        others = np.delete(stacked, place, axis=0)
        if operator == "add":
            is_fair = is_supported_bend(column, others.sum(axis=0), problem.studies)
        else:
            is_fair = is_supported_cap(column, getattr(np, operator)(others, axis=0), problem.studies, CAP_MARGIN)
        if not is_fair:
            return False
    return True
