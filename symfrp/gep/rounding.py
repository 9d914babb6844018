"""Rounding each constant to the fewest figures that keep the score, refitting the others after each one."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby

from symfrp.algebra.expression import Call, Expr, Number, call, walk
from symfrp.gep.design import Design
from symfrp.gep.multigene import Multigene
from symfrp.gep.terms import Term, tidy_terms

TOLERANCE = 0.005
"""All the rounding together may raise the error by this share."""

_EXACT = 1e-10
_CONSTANT_SHIFT = 0.005
"""The leading constant moves every prediction the same way, so its own rounding is held to this share of them."""
_FIGURES = range(1, 18)
_HANDY_EXPONENTS = (1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3)


def to_figures(value: float, figures: int) -> float:
    return float(f"{value:.{figures}g}")


def rounded(model: Multigene, may_drop: bool = True) -> Multigene:
    """The model with dead terms dropped and every constant held at a short value."""
    exact = model

    def first_good(trials: Iterable[Multigene], share: float, fallback: Multigene) -> Multigene:
        # Early constants may spend only a share of the tolerance, or the last would need many figures.
        limit, least = 1 + TOLERANCE * share, 1 + TOLERANCE / 50
        loss = max(exact.loss * limit, fallback.loss * least) + _EXACT
        error = max(exact.error * limit, fallback.error * least) + _EXACT
        return next((trial for trial in trials if trial.loss <= loss and trial.error <= error), fallback)

    for term in exact.design.terms if may_drop else ():
        model = first_good([_with_terms(model, [each for each in model.design.terms if each != term])], 0.1, model)
    for place, term in enumerate(model.design.terms):
        for index in range(_count_numbers(term.formula)):
            model = first_good(_shorter_numbers(model, place, index), 0.3, model)
    model = first_good(_retidied(model), 0.35, model)

    n_terms = len(model.design.terms)
    for column in range(1, n_terms + 1):
        is_exponent = model.design.terms[column - 1].role == "power"
        trials = map(model.holding, ({column: value} for value in _short_values(model.printed(column), is_exponent)))
        model = first_good(trials, 0.4 + 0.4 * column / n_terms, model.holding({column: model.printed(column)}))
    for columns in model.level_columns():
        trials = map(model.holding, _short_tables(model, columns))
        model = first_good(trials, 0.9, model.holding({column: model.printed(column) for column in columns}))
    return first_good(_short_constants(model), 1.0, model.holding({0: model.printed(0)}))


def _with_terms(model: Multigene, terms: Iterable[Term]) -> Multigene:
    return Multigene(Design(model.design.blocks, tuple(terms), model.design.categories), start=model.predicted)


def _short_values(value: float, is_exponent: bool) -> Iterator[float]:
    """Candidates for a constant, the plainest first."""
    if is_exponent and value:
        handy = min(_HANDY_EXPONENTS, key=lambda each: abs(each - abs(value)))
        if abs(handy - abs(value)) < 0.15 * handy:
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
    for value in (*([0.0] if problem.link == "sum" else []), *_short_values(constant, is_exponent=False)):
        if abs(value - constant) <= reach:
            yield model.holding({0: value})


def _count_numbers(formula: Expr) -> int:
    return sum(isinstance(node, Number) for node in walk(formula))


def _shorter_numbers(model: Multigene, place: int, index: int) -> Iterator[Multigene]:
    """The model with the `index`th number in one of its terms made short."""
    terms = list(model.design.terms)
    term = terms[place]
    number = [node for node in walk(term.formula) if isinstance(node, Number)][index]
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
    numbers = (node.value for term in terms for node in walk(term.formula) if isinstance(node, Number))
    old_numbers = {abs(n.value) for t in model.design.terms for n in walk(t.formula) if isinstance(n, Number)}
    is_short = all(abs(value) in old_numbers or value == to_figures(value, 3) for value in numbers)
    if terms != model.design.terms and is_short and all(term.is_defined(problem) for term in terms):
        yield _with_terms(model, terms)
