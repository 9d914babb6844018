"""Rounding each constant to the fewest figures that keep the score, refitting the others after each one."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from symfrp.algebra.expression import Call, Number, call, names_in, walk
from symfrp.gep.finishing.design import Design
from symfrp.gep.finishing.mechanisms import Mechanisms
from symfrp.gep.finishing.multigene import Multigene
from symfrp.gep.finishing.near_one import with_modifiers_near_one
from symfrp.gep.finishing.terms import Term, tidy_terms
from symfrp.gep.kernels.grammar import LARGEST_EXPONENT
from symfrp.gep.search.problem import Problem

_EXACT = 1e-10
_SHIFT = 0.0025
"""Rounding the leading constant, or any number that depends on the units, may move the predictions by this share."""
_FIGURES = range(1, 18)
_SHORT_FIGURES = 3
_SIMPLE_EXPONENTS = (1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3)
_SIMPLE_REACH = 0.15
"""A simple exponent is tried when the fitted exponent is within this share of it."""

# The share of the tolerance that may be used by the end of each stage.
# If the early constants could use it all, the last ones would need many figures.
_AFTER_DROPPING = 0.1
_AFTER_INNER_NUMBERS = 0.3
_AFTER_TIDYING = 0.35
_BEFORE_WEIGHTS, _FOR_WEIGHTS = 0.4, 0.4
_AFTER_LEVELS = 0.9
_NEGLIGIBLE = 0.02
"""Any one step may use this share of the tolerance, however much has been used already."""


def to_figures(value: float, figures: int) -> float:
    """Round the value to this many significant figures."""
    return float(f"{value:.{figures}g}")


def rounded(model: Multigene, tolerance: float, may_drop: bool = True) -> Multigene:
    """Return the model with negligible terms dropped and every constant held at a short value.

    All the rounding together may raise the error by `tolerance`, as a share.
    Pure numbers are rounded first. Numbers that depend on the units are rounded last and move little, so that all units
    give the same equation.
    """
    rounding = _Rounding(model, tolerance)
    for term in model.design.terms if may_drop else ():
        rounding.take_first([_with_terms(rounding.model, rounding.model.design.without(term).terms)], _AFTER_DROPPING)
    rounding.round_inner_numbers(with_units=False)
    rounding.take_first(_retidied(rounding.model), _AFTER_TIDYING)
    rounding.round_weights(with_units=False)
    rounding.round_levels()
    rounding.round_inner_numbers(with_units=True)
    rounding.round_weights(with_units=True)
    rounding.round_constants()
    return rounding.model


class _Rounding:
    """A model whose constants are being rounded."""

    def __init__(self, exact: Multigene, tolerance: float) -> None:
        self._tolerance = tolerance
        self.model = self._exact = exact
        self._problem = exact.design.problem

    def take_first(self, trials: Iterable[Multigene], share: float, with_units: bool = False) -> None:
        """Take the first trial that keeps within this share of the tolerance, if there is one."""
        model, allowed = self.model, 1 + self._tolerance * (1.0 if with_units else share)
        negligible = 1 + self._tolerance * _NEGLIGIBLE
        loss = max(self._exact.loss * allowed, model.loss * negligible) + _EXACT
        error = max(self._exact.error * allowed, model.error * negligible) + _EXACT
        if with_units:
            trials = (each for each in trials if np.mean(np.log(each.predicted / model.predicted) ** 2) <= _SHIFT**2)
        self.model = next((each for each in trials if each.loss <= loss and each.error <= error), model)

    def _has_units(self, term: Term) -> bool:
        return any(self._problem.vocabulary.terminals[name].dimension for name in names_in(term.formula))

    def round_inner_numbers(self, with_units: bool) -> None:
        for place, term in enumerate(self.model.design.terms):
            for index in _numbers_of(term, self._has_units(term), with_units):
                self.take_first(_shorter_numbers(self.model, place, index), _AFTER_INNER_NUMBERS, with_units)
        for place, mechanism in enumerate(self.model.design.mechanisms.members):
            if (own := mechanism.modifier) is not None:
                for index in _numbers_of(own, self._has_units(own), with_units):
                    self.take_first(_shorter_own_numbers(self.model, place, index), _AFTER_TIDYING, with_units)

    def round_weights(self, with_units: bool) -> None:
        terms, mechanisms = self.model.design.terms, self.model.design.mechanisms
        for place, mechanism in enumerate(mechanisms.members):
            if (own := mechanism.modifier) and (own.role == "multiple" and self._has_units(own)) == with_units:
                merged = Mechanisms((mechanism,)).merged_power(self._problem, own) or 0.0
                weights = (each - merged for each in _short_values(merged + mechanism.weight, own.role == "power"))
                self.take_first(_changed(self.model, place, "weight", weights), _BEFORE_WEIGHTS, with_units)
        for column, term in enumerate(terms, start=1):
            if (term.role == "multiple" and self._has_units(term)) == with_units:
                merged = mechanisms.merged_power(self._problem, term) or 0.0
                values = _short_values(merged + self.model.printed(column), is_exponent=term.role == "power")
                share = _BEFORE_WEIGHTS + _FOR_WEIGHTS * column / len(terms)
                self._hold_first(({column: value - merged} for value in values), [column], share, with_units)

    def round_levels(self) -> None:
        for columns in self.model.level_columns():
            self._hold_first(_short_tables(self.model, columns), columns, _AFTER_LEVELS)

    def _hold_first(
        self, values: Iterable[dict[int, float]], columns: Iterable[int], share: float, with_units: bool = False
    ) -> None:
        trials = map(self.model.holding, values)
        self.model = _unrounded(self.model, columns)
        self.take_first(trials, share, with_units)

    def round_constants(self) -> None:
        model = self.model = with_modifiers_near_one(self.model)
        if not model.design.mechanisms.members:
            self._hold_first(_short_constants(model), [0], 1.0)
            return
        # The leading constant is merged into each mechanism's coefficient.
        self.model = _with_mechanisms(model, model.design.mechanisms.scaled(model.printed(0))).holding({0: 1.0})
        self.take_first(_shorter_coefficients(self.model), 1.0, with_units=True)
        for place, mechanism in reversed(list(enumerate(self.model.design.mechanisms.members))):
            values = _short_values(mechanism.coefficient, is_exponent=False)
            self.take_first(_changed(self.model, place, "coefficient", values), 1.0, with_units=True)


def _numbers_of(term: Term, has_units: bool, with_units: bool) -> list[int]:
    """List the places of the term's numbers that depend on the units, or of those that do not."""
    return [
        index
        for index, number in enumerate(term.numbers)
        if (has_units and not _is_exponent(term, number)) == with_units
    ]


def _is_exponent(term: Term, number: Number) -> bool:
    return any(isinstance(n, Call) and n.operator == "pow" and n.args[1] is number for n in walk(term.formula))


def _unrounded(model: Multigene, columns: Iterable[int]) -> Multigene:
    return model.holding({column: model.printed(column) for column in columns})


def _with_terms(model: Multigene, terms: Iterable[Term]) -> Multigene:
    design = model.design
    return Multigene(
        Design(design.blocks, tuple(terms), design.categories, design.mechanisms), model.held, model.predicted
    )


def _with_mechanisms(model: Multigene, mechanisms: Mechanisms) -> Multigene:
    design = model.design
    return Multigene(Design(design.blocks, design.terms, design.categories, mechanisms), model.held)


def _changed(model: Multigene, place: int, field: str, values: Iterable[object]) -> Iterator[Multigene]:
    """Yield the model with each value in turn for one field of one mechanism."""
    trials = (model.design.mechanisms.changing(place, **{field: value}) for value in values)
    return (_with_mechanisms(model, each) for each in trials if each.is_sound(model.design.problem))


def _shorter_coefficients(model: Multigene) -> Iterator[Multigene]:
    """Yield the model with all mechanisms' coefficients rounded to the same figures, since their errors can cancel."""
    mechanisms = model.design.mechanisms
    for figures in _FIGURES:
        members = tuple(replace(each, coefficient=to_figures(each.coefficient, figures)) for each in mechanisms.members)
        if (shorter := replace(mechanisms, members=members)).is_sound(model.design.problem):
            yield _with_mechanisms(model, shorter)


def _short_values(value: float, is_exponent: bool) -> Iterator[float]:
    """Yield rounded values for a constant, the simplest first."""
    if is_exponent and value:
        simple = min(_SIMPLE_EXPONENTS, key=lambda each: abs(each - abs(value)))
        if abs(simple - abs(value)) < _SIMPLE_REACH * simple:
            yield simple if value > 0 else -simple
    limit = LARGEST_EXPONENT if is_exponent and abs(value) <= LARGEST_EXPONENT else math.inf
    yield from (
        short for short, _ in groupby(to_figures(value, figures) for figures in _FIGURES) if abs(short) <= limit
    )


def _short_tables(model: Multigene, columns: range) -> Iterator[dict[int, float]]:
    """Yield a category's values, all rounded to the same decimal place."""
    values = {column: model.printed(column) for column in columns}
    if not all(map(math.isfinite, values.values())):
        return
    magnitude = math.floor(math.log10(max(map(abs, values.values())) or 1.0))
    for figures in _FIGURES[1:]:
        yield {column: round(value, figures - 1 - magnitude) + 0.0 for column, value in values.items()}


def _short_constants(model: Multigene) -> Iterator[dict[int, float]]:
    problem, constant = model.design.problem, model.printed(0)
    reach = _SHIFT * (constant if problem.link.multiplies else float(abs(problem.sample.y).mean()))
    none_at_all = [0.0] if not problem.link.multiplies else []
    for value in (*none_at_all, *_short_values(constant, is_exponent=False)):
        if abs(value - constant) <= reach:
            yield {0: value}


def _shorter_numbers(model: Multigene, place: int, index: int) -> Iterator[Multigene]:
    """Yield the model with the `index`th number in one of its terms rounded."""
    terms = model.design.terms
    for shorter in _shorter_terms(model.design.problem, terms[place], index):
        yield _with_terms(model, (*terms[:place], shorter, *terms[place + 1 :]))


def _shorter_own_numbers(model: Multigene, place: int, index: int) -> Iterator[Multigene]:
    """Yield the model with the `index`th number in one mechanism's own modifier rounded."""
    modifier = model.design.mechanisms.members[place].modifier
    assert modifier is not None
    return _changed(model, place, "modifier", _shorter_terms(model.design.problem, modifier, index))


def _shorter_terms(problem: Problem, term: Term, index: int) -> Iterator[Term]:
    number = term.numbers[index]
    for value in _short_values(number.value, _is_exponent(term, number)):
        if value == number.value:
            return
        # The search leaves a cap as far out as the studies allow, so its nearest round value may be too far.
        choices = (term.with_number(index, each) for each in (value, _other_side(number.value, value)))
        yield from islice((each for each in choices if each.is_sound(problem)), 1)


def _other_side(value: float, short: float) -> float:
    """Return the number with as few figures as `short` that lies on the other side of the value."""
    figures = next(each for each in _FIGURES if to_figures(short, each) == short)
    step = 10.0 ** (math.floor(math.log10(abs(value))) + 1 - figures)
    return to_figures(short + math.copysign(step, value - short), figures)


def _retidied(model: Multigene) -> Iterator[Multigene]:
    """Yield the model with its terms tidied again. Rounding can leave a factor of 1, or make two terms alike."""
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
