"""Rounding each constant to the fewest figures that keep the score, refitting the others after each one."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby

from symfrp.algebra.expression import Call, Expr, Number, call, walk
from symfrp.gep.finishing.design import Design
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import Term, tidy_terms

TOLERANCE = 0.005
"""All the rounding together may raise the error by this share."""

_EXACT = 1e-10
_CONSTANT_SHIFT = 0.005
"""The leading constant moves every prediction the same way, so its own rounding is held to this share of them."""
_FIGURES = range(1, 18)
_SHORT_FIGURES = 3
_HANDY_EXPONENTS = (1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3)
_HANDY_REACH = 0.15
"""A handy exponent is tried when the fitted one is within this share of it."""

# The share of the tolerance that may be spent by the end of each stage.
# If the early constants could spend it all, the last would need many figures.
_AFTER_DROPPING = 0.1
_AFTER_INNER_NUMBERS = 0.3
_AFTER_TIDYING = 0.35
_BEFORE_WEIGHTS, _FOR_WEIGHTS = 0.4, 0.4
_AFTER_LEVELS = 0.9
_NEGLIGIBLE = TOLERANCE / 50
"""Any one step may cost this much, whatever has been spent."""


def to_figures(value: float, figures: int) -> float:
    """The value to this many significant figures."""
    return float(f"{value:.{figures}g}")


def rounded(model: Multigene, may_drop: bool = True) -> Multigene:
    """The model with dead terms dropped and every constant held at a short value."""
    exact = model

    def first_good(trials: Iterable[Multigene], share: float, fallback: Multigene) -> Multigene:
        allowed = 1 + TOLERANCE * share
        loss = max(exact.loss * allowed, fallback.loss * (1 + _NEGLIGIBLE)) + _EXACT
        error = max(exact.error * allowed, fallback.error * (1 + _NEGLIGIBLE)) + _EXACT
        return next((trial for trial in trials if trial.loss <= loss and trial.error <= error), fallback)

    for term in exact.design.terms if may_drop else ():
        others = [each for each in model.design.terms if each != term]
        model = first_good([_with_terms(model, others)], _AFTER_DROPPING, model)
    for place, term in enumerate(model.design.terms):
        for index in range(len(_numbers(term.formula))):
            model = first_good(_shorter_numbers(model, place, index), _AFTER_INNER_NUMBERS, model)
    model = first_good(_retidied(model), _AFTER_TIDYING, model)

    terms = model.design.terms
    for column, term in enumerate(terms, start=1):
        values = _short_values(model.printed(column), is_exponent=term.role == "power")
        trials = map(model.holding, ({column: value} for value in values))
        share = _BEFORE_WEIGHTS + _FOR_WEIGHTS * column / len(terms)
        model = first_good(trials, share, _unrounded(model, [column]))
    for columns in model.level_columns():
        trials = map(model.holding, _short_tables(model, columns))
        model = first_good(trials, _AFTER_LEVELS, _unrounded(model, columns))
    return first_good(_short_constants(model), 1.0, _unrounded(model, [0]))


def _unrounded(model: Multigene, columns: Iterable[int]) -> Multigene:
    return model.holding({column: model.printed(column) for column in columns})


def _with_terms(model: Multigene, terms: Iterable[Term]) -> Multigene:
    return Multigene(Design(model.design.blocks, tuple(terms), model.design.categories), start=model.predicted)


def _short_values(value: float, is_exponent: bool) -> Iterator[float]:
    """Candidates for a constant, the plainest first."""
    if is_exponent and value:
        handy = min(_HANDY_EXPONENTS, key=lambda each: abs(each - abs(value)))
        if abs(handy - abs(value)) < _HANDY_REACH * handy:
            yield handy if value > 0 else -handy
    yield from (short for short, _ in groupby(to_figures(value, figures) for figures in _FIGURES))


def _short_tables(model: Multigene, columns: range) -> Iterator[dict[int, float]]:
    """A category's values, all to the same decimal place."""
    values = {column: model.printed(column) for column in columns}
    if not all(map(math.isfinite, values.values())):
        return
    magnitude = math.floor(math.log10(max(map(abs, values.values())) or 1.0))
    for figures in _FIGURES[1:]:
        yield {column: round(value, figures - 1 - magnitude) + 0.0 for column, value in values.items()}


def _short_constants(model: Multigene) -> Iterator[Multigene]:
    problem, constant = model.design.problem, model.printed(0)
    reach = _CONSTANT_SHIFT * (constant if problem.link == "product" else float(abs(problem.sample.y).mean()))
    none_at_all = [0.0] if problem.link == "sum" else []
    for value in (*none_at_all, *_short_values(constant, is_exponent=False)):
        if abs(value - constant) <= reach:
            yield model.holding({0: value})


def _numbers(formula: Expr) -> list[Number]:
    return [node for node in walk(formula) if isinstance(node, Number)]


def _shorter_numbers(model: Multigene, place: int, index: int) -> Iterator[Multigene]:
    """The model with the `index`th number in one of its terms made short."""
    terms = list(model.design.terms)
    term = terms[place]
    number = _numbers(term.formula)[index]
    is_exponent = any(isinstance(n, Call) and n.operator == "pow" and n.args[1] is number for n in walk(term.formula))
    for value in _short_values(number.value, is_exponent):
        if value == number.value:
            return
        terms[place] = Term(_replaced(term.formula, number, Number(value)), term.role)
        if terms[place].is_defined(model.design.problem):
            yield _with_terms(model, terms)


def _replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    if isinstance(expr, Call):
        return call(expr.operator, *(_replaced(arg, old, new) for arg in expr.args))
    return new if expr is old else expr


def _retidied(model: Multigene) -> Iterator[Multigene]:
    """Rounding can leave a factor of 1 to drop, or make two terms alike."""
    problem = model.design.problem
    in_exp = problem.link == "product"
    genes = [call("exp", t.formula) if in_exp and t.role == "multiple" else t.formula for t in model.design.terms]
    terms = tidy_terms(problem, genes)
    numbers = (number.value for term in terms for number in _numbers(term.formula))
    old_numbers = {abs(number.value) for term in model.design.terms for number in _numbers(term.formula)}
    is_short = all(abs(value) in old_numbers or value == to_figures(value, _SHORT_FIGURES) for value in numbers)
    if terms != model.design.terms and is_short and all(term.is_defined(problem) for term in terms):
        yield _with_terms(model, terms)
