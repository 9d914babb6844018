"""Fitting the constants of a given formula."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real

import numpy as np
import pandas as pd

from symfrp.algebra.printers import number_text
from symfrp.equation import Equation, Lookup
from symfrp.errors import InputError, listed, setting
from symfrp.fitting.constants import (
    ALL,
    Constant,
    constant_name,
    constants_in,
    named_constants,
    unknown_constants,
    without_exact_numbers,
)
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.exact_marks import as_provenance, marked
from symfrp.fitting.frames import origin_notes
from symfrp.fitting.given import Given, given_steps, with_tested_scope
from symfrp.fitting.sample import Sample
from symfrp.fitting.scores import is_invalid
from symfrp.fitting.uncertainty import resample_studies
from symfrp.regression.least_squares import LeastSquares
from symfrp.regression.properties import Refit, continuity, refit_keeping, sign_and_trends
from symfrp.regression.undetermined import first_doubt


class RefitRegressor(EquationRegressor):
    """A regressor that refits the numbers in `formula`: text in the inputs' symbols, or an Equation with their headers.

    Zeros, ones, whole or fractional exponents, thresholds, unit conversions and numbers from geometry stay as written.
    So do the numbers that the equation's file marks as exact. A clause's numbers keep their signs, and stay as written
    if the tests do not determine them. A number also stays as written if the tests cannot distinguish its effect from
    that of the others, counting from the result backwards. No number moves so far that the formula gains a jump, or
    loses its sign or a trend.

    Parameters
    ----------
    formula : str or Equation
        The form to keep. The fit starts from its numbers. A name that is not an input, such as C1, is a constant to
        fit.
    hold : sequence of str, optional
        Constants that stay as written: a step's symbol for all its constants, a number, both as in "k_d:0.2", or "all".
    handle_unknown : {"error", "pooled"}
        Whether a level that the fit never saw is refused, or takes the pooled value.

    Attributes
    ----------
    constants_ : a DataFrame of each refitted constant, with a 95% interval from resampling the studies.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"d": [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]})
    >>> model = RefitRegressor("2.5 * d").fit(X, [3.1, 5.9, 9.1, 11.9, 15.1, 17.9])
    >>> model.predict(X[:1]).round().tolist()
    [3.0]
    """

    def __init__(
        self, formula: str | Equation = "", *, hold: Sequence[str] | None = None, handle_unknown: str = "error"
    ) -> None:
        self.formula = formula
        self.hold = hold
        self.handle_unknown = handle_unknown

    def check_settings(self) -> None:
        """Refuse a `formula` that is neither text nor an Equation."""
        if not isinstance(self.formula, str | Equation):
            raise InputError(f"formula must be text or an Equation; got {self.formula!r}.")
        self._require_kind("hold", Collection, "a list of steps or numbers")
        if not all(isinstance(each, str | Real) for each in self.hold or ()):
            raise InputError(f"hold must be a list of steps or numbers; got {self.hold!r}.")

    def _inputs_to_keep(self, sample: Sample) -> Collection[str]:
        return sample.values.keys()  # the formula chooses its inputs

    def _fit_equation(self, sample: Sample) -> Equation:
        given = given_steps(sample, self.formula, sample.result.symbol, can_fit=True)
        effects = estimate_effects(sample, np.log(sample.y) if sample.is_positive else sample.y)
        fit = LeastSquares(replace(sample.equation(given.steps, given.parameters), scope=given.scope), sample, effects)
        if unknowns := unknown_constants(given.steps, given.unknowns):
            self._refuse_holding(given.unknowns)
            fit = LeastSquares(fit.equation(fit.starting_values(unknowns)), sample, effects)
        _require_predictions(fit.given, sample)
        fit = LeastSquares(with_tested_scope(fit.given, sample), sample, effects)

        unknowns = unknown_constants(fit.given.steps, given.unknowns)
        numbers = self._numbers(fit.given, given)
        by_mark = marked(given.steps, numbers, given.marks)
        movable = [each for each in without_exact_numbers(fit.given, numbers) if each not in by_mark]
        held = named_constants(given.steps, [*unknowns, *numbers], self.hold or ())
        # Held constants are counted here too, so that no other number is set free to undo the hold.
        separable = [each for each in fit.separable([*unknowns, *movable]) if each not in unknowns]
        free = [*unknowns, *(each for each in separable if each not in held)]
        if len(free) >= len(sample) or not (free or self.hold):
            raise InputError(
                "The formula needs a constant to refit, such as the 0.4 in 0.4*sqrt(fc) or the C1 in C1*sqrt(fc), and "
                "more tests than constants. A unit conversion is never refitted, nor is a number from mechanics."
            )
        # A constant with no given value implies no trend.
        properties = [*continuity(fit.given), *(() if unknowns else sign_and_trends(fit.given, sample))] if free else []
        refit = refit_keeping(fit, free, properties, partial(first_doubt, fit, unknowns, self._is_clause()))

        exact = [each for each in numbers if each not in movable and isinstance(self.formula, str)]
        equation = with_tested_scope(_with_lone_levels(fit.equation(refit.values), sample, free), sample)
        equation = replace(equation, notes=self._notes(given, refit, exact, by_mark))
        fitted = [each._replace(value=value) for each, value in refit.values.items() if each not in refit.limited]
        self.constants_ = _table(equation, fit, refit, unknowns)
        return equation.with_provenance(
            method="refit",
            settings=self._recorded_settings(),
            fitted_constants=[constant_name(equation.steps, each) for each in fitted],
            converting_steps=given.converting,
            **as_provenance(given.marks),
        )

    def _is_clause(self) -> bool:
        return not isinstance(self.formula, str) and self.formula.origin.fit is None

    def _numbers(self, equation: Equation, given: Given) -> list[Constant]:
        """List the numbers as written. A clause's tables are omitted; the tables of other formulas were fitted."""
        return constants_in(equation.steps, not self._is_clause(), [*given.converting, *given.unknowns])

    def _refuse_holding(self, unknowns: Sequence[str]) -> None:
        if held := [name for name in unknowns if {name, ALL} & {str(each).strip() for each in self.hold or ()}]:
            raise InputError(
                f'{setting("hold")} cannot keep "{held[0]}", which has no value. Write a number in its place, or '
                f'begin the formula with "{held[0]} = 0.2; ".'
            )

    def _notes(
        self, given: Given, refit: Refit, exact: Sequence[Constant], by_mark: Sequence[Constant]
    ) -> tuple[str, ...]:
        notes = list(origin_notes(self.formula, "refits the constants of" if refit.values else "was taken from"))
        if given.unknowns:
            notes.append(f"These names are not inputs, so they were fitted as constants: {listed(given.unknowns, 30)}.")
        if exact:
            numbers = listed(dict.fromkeys(number_text(abs(each.value)) for each in exact))
            notes.append(f"These numbers convert units or come from geometry, so they stay as written: {numbers}.")
        if by_mark:
            names = listed(dict.fromkeys(_in_words(given, each) for each in sorted(by_mark)), 30)
            notes.append(
                f"These numbers come from mechanics, geometry or a material, so they stay as written: {names}."
            )
        for constant, reason in refit.limited.items():
            value = refit.values[constant]
            action = "stays as written" if value == constant.value else f"moves only to {number_text(value)}"
            notes.append(f"The {_in_words(given, constant)} {action}, {reason}.")
        return tuple(notes)


def _in_words(given: Given, constant: Constant) -> str:
    return f"{number_text(constant.value)} in {given.steps[constant.step].symbol}"


def _require_predictions(start: Equation, sample: Sample) -> None:
    predicted = start.run_steps(sample.values, len(sample))[sample.result.symbol]
    if (is_invalid(predicted) if sample.is_positive else np.isnan(predicted)).any():
        raise InputError(
            "As written, the formula is undefined or not positive for some tests. "
            "Give starting constants that are nearer to the right values."
        )


def _with_lone_levels(equation: Equation, sample: Sample, free: Sequence[Constant]) -> Equation:
    """Mark the levels of each refitted table that only one study tested."""
    categories, steps = {each.symbol: each for each in sample.variables}, list(equation.steps)
    for place in {each.step for each in free}:
        if isinstance(step := steps[place], Lookup):
            lone = sample.lookup(categories[step.by], step.symbol, dict(step.table).values(), 1.0).one_study
            steps[place] = replace(step, one_study=lone)
    return replace(equation, steps=tuple(steps))


def _table(equation: Equation, fit: LeastSquares, refit: Refit, unknowns: Sequence[Constant]) -> pd.DataFrame:
    """Return a row for each constant that was fitted or moved. One that did not reach its best value has no interval."""
    rows = {
        each: [equation.steps[each.step].symbol, np.nan if each in unknowns else each.value, value, np.nan, np.nan]
        for each, value in refit.values.items()
        if each not in refit.limited or value != each.value
    }
    best = [each for each in rows if each not in refit.limited]
    at_best = [each._replace(value=refit.values[each]) for each in best]
    intervals = resample_studies(equation, fit.sample, fit.effects, at_best).intervals
    for place, low, high in zip(intervals.index, intervals["from"], intervals["to"], strict=True):
        rows[best[place]][-2:] = low, high
    return pd.DataFrame(list(rows.values()), columns=["step", "given", "fitted", "from", "to"])
