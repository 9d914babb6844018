"""Fitting the constants of a given formula."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import optimize, stats

from symfrp.algebra.expression import Call, Expr, Number, call, names_in
from symfrp.equation import Equation, Lookup, Step
from symfrp.errors import InputError
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.frames import given_steps, origin_notes
from symfrp.fitting.sample import Sample
from symfrp.fitting.scores import is_invalid

Place = tuple[int, tuple[int, ...]]
"""A step, and the path to a number in its formula or its row in a table."""

_DISTINCT = 1e-5
_FAR = 1e3


class RefitRegressor(EquationRegressor):
    """Refits the numbers in `formula`, which is text in the inputs' symbols, or an Equation under their headers.

    Zeros, ones, whole or fractional exponents, thresholds and unit conversions stay as written. So does a number whose
    effect the tests cannot tell from that of the others, counting from the result backwards.

    Parameters
    ----------
    formula : str or Equation
        The form to keep. Its numbers are where the fit starts.
    handle_unknown : {"error", "pooled"}
        Whether a level that the fit never saw is refused, or takes the pooled value.

    Attributes
    ----------
    constants_ : a DataFrame of each refitted constant, with a 95% interval that allows for studies.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"d": [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]})
    >>> model = RefitRegressor("2.5 * d").fit(X, [3.1, 5.9, 9.1, 11.9, 15.1, 17.9])
    >>> model.predict(X[:1]).round().tolist()
    [3.0]
    """

    def __init__(self, formula: str | Equation = "", *, handle_unknown: str = "error") -> None:
        self.formula = formula
        self.handle_unknown = handle_unknown

    def check_settings(self) -> None:
        """Refuse a `formula` that is neither text nor an Equation."""
        if not isinstance(self.formula, str | Equation):
            raise InputError(f"formula must be text or an Equation; got {self.formula!r}.")

    def _fit_equation(self, sample: Sample) -> Equation:
        steps, parameters = given_steps(sample, self.formula, sample.result.symbol)
        target = np.log(sample.y) if sample.is_positive else sample.y
        effects, given = estimate_effects(sample, target), sample.equation(steps, parameters)
        conversions = [] if isinstance(self.formula, str) else self.formula.origin.conversion_steps
        numbers = {
            (index, path): value
            for index, step in reversed(list(enumerate(steps)))
            if isinstance(step, Step) and index not in conversions
            for path, value in _adjustable(step.formula, ())
        }
        if isinstance(self.formula, str):  # a clause's tables are its own, and a pasted one was fitted
            numbers |= _table_values(steps)
        # Each constant moves in proportion to its size. A term that starts at zero moves on the scale of the tests.
        scales = {place: value or float(np.abs(sample.y).mean()) for place, value in numbers.items()}

        def predicted(places: Sequence[Place], factors: np.ndarray) -> np.ndarray:
            changed = _with_numbers(
                steps, {p: numbers[p] + scales[p] * (f - 1) for p, f in zip(places, factors, strict=True)}
            )
            return replace(given, steps=changed).run_steps(sample.values, len(sample))[sample.result.symbol]

        def misses(factors: np.ndarray, places: Sequence[Place]) -> np.ndarray:
            with np.errstate(all="ignore"):
                values = predicted(places, factors)
                return effects.whiten(
                    np.nan_to_num(
                        target - (np.log(values) if sample.is_positive else values), False, *[_FAR * np.ptp(target)] * 3
                    )
                )

        start = predicted([], np.zeros(0))
        if (is_invalid(start) if sample.is_positive else np.isnan(start)).any():
            raise InputError(
                "As written, the formula is undefined or not positive for some tests. Give nearer constants."
            )
        free = (
            _distinct(list(numbers), optimize.approx_fprime(np.ones(len(numbers)), misses, 1e-7, list(numbers)))
            if numbers
            else []
        )
        if not free or len(free) >= len(sample):
            raise InputError(
                "The formula needs a constant to refit, such as the 0.4 in 0.4*sqrt(fc), and more tests than constants."
            )
        fit = optimize.least_squares(misses, np.ones(len(free)), x_scale="jac", args=(free,))
        starts = np.array([numbers[place] for place in free])
        sizes = np.array([scales[place] for place in free])
        found = starts + sizes * (fit.x - 1)
        reach = np.abs(sizes) * _half_widths(fit.jac, fit.fun, sample.blocks)
        values = [
            float(f"{x:.{int(np.clip(3 + np.log10(abs(x) / (r + 1e-300) + 1e-300), 4, 12))}g}")
            for x, r in zip(found, reach, strict=True)
        ]
        table = {"step": [steps[index].symbol for index, _ in free], "given": starts, "fitted": values}
        self.constants_ = pd.DataFrame({**table, "from": found - reach, "to": found + reach})
        fitted = _with_numbers(steps, dict(zip(free, values, strict=True)))
        equation = sample.equation(fitted, parameters, method="refit", settings=self._recorded_settings())
        return replace(equation, notes=origin_notes(self.formula, "refits the constants of"))


def _adjustable(expr: Expr, path: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], float]]:
    if isinstance(expr, Number) and abs(expr.value) not in (0, 1):
        yield path, expr.value
    for place, arg in enumerate(expr.args if isinstance(expr, Call) else ()):
        assert isinstance(expr, Call)
        is_exact = not names_in(arg) and not (isinstance(arg, Number) and not arg.value.is_integer())
        if (expr.operator, place) != ("if", 0) and not ((expr.operator, place) == ("pow", 1) and is_exact):
            yield from _adjustable(arg, (*path, place))


def _table_values(steps: Sequence[Step | Lookup]) -> dict[Place, float]:
    lookups = [(index, step) for index, step in enumerate(steps) if isinstance(step, Lookup)]
    return {(index, (row,)): value for index, lookup in lookups for row, (_, value) in enumerate(lookup.table)}


def _with_numbers(steps: Sequence[Step | Lookup], numbers: dict[Place, float]) -> tuple[Step | Lookup, ...]:
    def rebuilt(expr: Expr, index: int, path: tuple[int, ...]) -> Expr:
        if isinstance(expr, Call):
            return call(expr.operator, *(rebuilt(arg, index, (*path, place)) for place, arg in enumerate(expr.args)))
        return Number(numbers[index, path]) if (index, path) in numbers else expr

    def changed(step: Step | Lookup, index: int) -> Step | Lookup:
        if isinstance(step, Step):
            return replace(step, formula=rebuilt(step.formula, index, ()))
        table = {level: numbers.get((index, (row,)), value) for row, (level, value) in enumerate(step.table)}
        return replace(step, table=tuple(table.items()), pooled=float(np.mean(list(table.values()))))

    return tuple(changed(step, index) for index, step in enumerate(steps))


def _distinct(places: list[Place], jacobian: np.ndarray) -> list[Place]:
    """The places whose slope is neither nil nor a blend of the slopes before it."""
    jacobian, kept = jacobian.reshape(-1, len(places)), list[int]()
    for index, column in enumerate(jacobian.T):
        rest = (
            column - jacobian[:, kept] @ np.linalg.lstsq(jacobian[:, kept], column, rcond=None)[0] if kept else column
        )
        if np.linalg.norm(rest) > _DISTINCT * np.linalg.norm(column) > 0:
            kept.append(index)
    return [places[index] for index in kept]


def _half_widths(jacobian: np.ndarray, misses: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Of 95% intervals, from the sandwich estimate over studies."""
    study_scores = pd.DataFrame(jacobian * misses[:, None]).groupby(blocks).sum().to_numpy()
    influences = study_scores @ np.linalg.pinv(jacobian.T @ jacobian)
    count = max(len(influences), 2)
    rows, constants = jacobian.shape
    small_sample = count / (count - 1) * (rows - 1) / (rows - constants)
    return stats.t.ppf(0.975, count - 1) * np.sqrt(small_sample * (influences**2).sum(axis=0))
