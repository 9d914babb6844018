"""Rounding each constant to the fewest figures that keep the score, refitting the others after each one."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from symfrp.algebra.expression import Call, call, walk
from symfrp.gep.finishing.design import Design
from symfrp.gep.finishing.mechanisms import Mechanisms
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.terms import Term, tidy_terms
from symfrp.gep.kernels.grammar import LARGEST_EXPONENT
from symfrp.gep.search.problem import Problem

TOLERANCE = 0.005
"""All the rounding together may raise the error by this share."""

_EXACT = 1e-10
_IDLE = 1.0
"""In twice a log likelihood: what a term that does nothing gains by chance, on average."""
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
    exact = model = _without_idle_modifiers(model) if may_drop and model.design.problem.link.is_clause else model

    def first_good(trials: Iterable[Multigene], share: float, fallback: Multigene) -> Multigene:
        allowed = 1 + TOLERANCE * share
        loss = max(exact.loss * allowed, fallback.loss * (1 + _NEGLIGIBLE)) + _EXACT
        error = max(exact.error * allowed, fallback.error * (1 + _NEGLIGIBLE)) + _EXACT
        return next((trial for trial in trials if trial.loss <= loss and trial.error <= error), fallback)

    for term in exact.design.terms if may_drop else ():
        others = [each for each in model.design.terms if each != term]
        model = first_good([_with_terms(model, others)], _AFTER_DROPPING, model)
    for place, term in enumerate(model.design.terms):
        for index in range(len(term.numbers)):
            model = first_good(_shorter_numbers(model, place, index), _AFTER_INNER_NUMBERS, model)
    for place, mechanism in enumerate(model.design.mechanisms.members):
        if mechanism.modifier is not None:
            for index in range(len(mechanism.modifier.numbers)):
                model = first_good(_shorter_own_numbers(model, place, index), _AFTER_TIDYING, model)
            weights = _short_values(mechanism.weight, is_exponent=mechanism.modifier.role == "power")
            model = first_good(_changed(model, place, "weight", weights), _BEFORE_WEIGHTS, model)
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
    if not model.design.mechanisms.members:
        return first_good(_short_constants(model), 1.0, _unrounded(model, [0]))

    # Each mechanism takes the leading constant into its own coefficient.
    model = _with_mechanisms(model, model.design.mechanisms.scaled(model.printed(0))).holding({0: 1.0})
    unrounded = model.predicted

    def unbiased(trials: Iterable[Multigene]) -> Iterator[Multigene]:
        return (trial for trial in trials if abs(np.log(trial.predicted / unrounded).mean()) <= _CONSTANT_SHIFT)

    model = first_good(unbiased(_shorter_coefficients(model)), 1.0, model)
    for place, mechanism in reversed(list(enumerate(model.design.mechanisms.members))):
        values = _short_values(mechanism.coefficient, is_exponent=False)
        model = first_good(unbiased(_changed(model, place, "coefficient", values)), 1.0, model)
    return model


def _without_idle_modifiers(model: Multigene) -> Multigene:
    """A modifier goes if it does nothing. One that the studies leave in doubt, but that matters between them, stays."""
    allowed = math.exp(_IDLE / (2 * model.design.problem.evidence))
    for term in model.design.terms:
        trial = _with_terms(model, [each for each in model.design.terms if each != term])
        model = trial if trial.loss <= model.loss * allowed and trial.error <= model.error * allowed else model
    return model


def _unrounded(model: Multigene, columns: Iterable[int]) -> Multigene:
    return model.holding({column: model.printed(column) for column in columns})


def _with_terms(model: Multigene, terms: Iterable[Term]) -> Multigene:
    design = model.design
    return Multigene(
        Design(design.blocks, tuple(terms), design.categories, design.mechanisms, design.shift), start=model.predicted
    )


def _with_mechanisms(model: Multigene, mechanisms: Mechanisms) -> Multigene:
    design = model.design
    return Multigene(Design(design.blocks, design.terms, design.categories, mechanisms, design.shift), model.held)


def _changed(model: Multigene, place: int, field: str, values: Iterable[object]) -> Iterator[Multigene]:
    """The model with each value in turn for one field of one mechanism."""
    trials = (model.design.mechanisms.changing(place, **{field: value}) for value in values)
    return (_with_mechanisms(model, each) for each in trials if each.is_sound(model.design.problem))


def _shorter_coefficients(model: Multigene) -> Iterator[Multigene]:
    """All the mechanisms' coefficients to the same number of figures, since their errors can offset one another."""
    mechanisms = model.design.mechanisms
    for figures in _FIGURES:
        members = tuple(replace(each, coefficient=to_figures(each.coefficient, figures)) for each in mechanisms.members)
        if (shorter := replace(mechanisms, members=members)).is_sound(model.design.problem):
            yield _with_mechanisms(model, shorter)


def _short_values(value: float, is_exponent: bool) -> Iterator[float]:
    """Candidates for a constant, the plainest first."""
    if is_exponent and value:
        handy = min(_HANDY_EXPONENTS, key=lambda each: abs(each - abs(value)))
        if abs(handy - abs(value)) < _HANDY_REACH * handy:
            yield handy if value > 0 else -handy
    limit = LARGEST_EXPONENT if is_exponent and abs(value) <= LARGEST_EXPONENT else math.inf
    yield from (
        short for short, _ in groupby(to_figures(value, figures) for figures in _FIGURES) if abs(short) <= limit
    )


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
    reach = _CONSTANT_SHIFT * (constant if problem.link.multiplies else float(abs(problem.sample.y).mean()))
    none_at_all = [0.0] if not problem.link.multiplies else []
    for value in (*none_at_all, *_short_values(constant, is_exponent=False)):
        if abs(value - constant) <= reach:
            yield model.holding({0: value})


def _shorter_numbers(model: Multigene, place: int, index: int) -> Iterator[Multigene]:
    """The model with the `index`th number in one of its terms made short."""
    terms = model.design.terms
    for shorter in _shorter_terms(model.design.problem, terms[place], index):
        yield _with_terms(model, (*terms[:place], shorter, *terms[place + 1 :]))


def _shorter_own_numbers(model: Multigene, place: int, index: int) -> Iterator[Multigene]:
    """The same for one mechanism's own modifier."""
    modifier = model.design.mechanisms.members[place].modifier
    assert modifier is not None
    return _changed(model, place, "modifier", _shorter_terms(model.design.problem, modifier, index))


def _shorter_terms(problem: Problem, term: Term, index: int) -> Iterator[Term]:
    number = term.numbers[index]
    is_exponent = any(isinstance(n, Call) and n.operator == "pow" and n.args[1] is number for n in walk(term.formula))
    for value in _short_values(number.value, is_exponent):
        if value == number.value:
            return
        # The search leaves a cap as far out as the studies allow, so its nearest round value may be too far.
        choices = (term.with_number(index, each) for each in (value, _other_side(number.value, value)))
        yield from islice((each for each in choices if each.is_sound(problem)), 1)


def _other_side(value: float, short: float) -> float:
    """The number on the far side of the value that has as few figures as `short`."""
    figures = next(each for each in _FIGURES if to_figures(short, each) == short)
    step = 10.0 ** (math.floor(math.log10(abs(value))) + 1 - figures)
    return to_figures(short + math.copysign(step, value - short), figures)


def _retidied(model: Multigene) -> Iterator[Multigene]:
    """Rounding can leave a factor of 1 to drop, or make two terms alike."""
    problem = model.design.problem
    if problem.link.is_clause:  # its terms hold their round reference values
        return
    in_exp = problem.link.multiplies
    genes = [call("exp", t.formula) if in_exp and t.role == "multiple" else t.formula for t in model.design.terms]
    terms = tidy_terms(problem, genes)
    numbers = (number.value for term in terms for number in term.numbers)
    old_numbers = {abs(number.value) for term in model.design.terms for number in term.numbers}
    is_short = all(abs(value) in old_numbers or value == to_figures(value, _SHORT_FIGURES) for value in numbers)
    if terms != model.design.terms and is_short and all(term.is_sound(problem) for term in terms):
        yield _with_terms(model, terms)
