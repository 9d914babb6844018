"""Least squares on the constants of a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize

from symfrp.equation import Equation
from symfrp.fitting.constants import Constant, distinct, with_values
from symfrp.fitting.effects import StudyEffects
from symfrp.fitting.figures import fewest_figures
from symfrp.fitting.sample import Sample

Values = Mapping[Constant, float]

_FAR = 1e3
"""The residual that is given to an undefined prediction, as a multiple of the range of the tests."""
_SIZES = [sign * 10.0 ** (half / 2) for half in sorted(range(-18, 19), key=abs) for sign in (1, -1)]
_EXPONENTS = [sign * size for size in (0.5, 1.0, 0.25, 2.0) for sign in (1, -1)]
_SWEEPS = 3
_NUDGE = 1e-6
_NEARLY_NIL = 1e-100


class LeastSquares:
    """The residuals of one formula on one set of tests, as a function of its constants."""

    def __init__(self, given: Equation, sample: Sample, effects: StudyEffects) -> None:
        self.given, self.sample, self.effects = given, sample, effects
        self.target = np.log(sample.y) if sample.is_positive else sample.y

    def equation(self, values: Values) -> Equation:
        """Return the formula with these constants changed."""
        return replace(self.given, steps=with_values(self.given.steps, values))

    def loss(self, values: Values) -> float:
        """Return the sum of the squared residuals, after study effects."""
        return float(np.sum(self._misses(values) ** 2))

    def separable(self, constants: Sequence[Constant]) -> list[Constant]:
        """Keep the constants whose effect the tests can distinguish from that of the earlier constants."""
        if not constants:
            return []
        start = {each: each.value for each in constants}
        gradients = optimize.approx_fprime(np.ones(len(start)), lambda x: self._misses(self._scaled(start, x)), 1e-7)
        return [constants[place] for place in distinct(gradients.reshape(-1, len(constants)))]

    def standard_errors(self, free: Sequence[Constant], values: Values) -> dict[Constant, float]:
        """Return each free constant's standard error at these values, as a share of its larger size, given or fitted.

        The error is infinite for a constant that has no effect there, such as a cap that no test reaches.
        """
        columns = []
        for each in free:
            nudge = _NUDGE * (max(abs(each.value), abs(values[each])) or 1.0)
            moved = self._misses({**values, each: values[each] + np.copysign(nudge, values[each])})
            columns.append((moved - self._misses(values)) / _NUDGE)
        gradients, errors = np.array(columns).T, {}
        scatter = np.sqrt(self.variance(values, len(free)))
        for place, each in enumerate(free):
            own, others = gradients[:, place], np.delete(gradients, place, axis=1)
            rest = float(np.linalg.norm(own - others @ np.linalg.lstsq(others, own, rcond=None)[0]))
            errors[each] = scatter / max(rest, _NEARLY_NIL) if own.any() else np.inf
        return errors

    def variance(self, values: Values, fitted: int) -> float:
        """Return the variance of a residual, after fitting this many constants."""
        return self.loss(values) / max(len(self.sample) - fitted, 1)

    def rounded_best(
        self, free: Sequence[Constant], fixed: Values, near: Values | None = None
    ) -> dict[Constant, float]:
        """Fit the free constants, and round them as far as possible without changing the predictions.

        The fit starts from their given values, and also from `near`, since caps can give it more than one optimum.
        """
        if not free:
            return {}
        given = {each: each.value for each in free}
        other = {each: near[each] for each in free} if near else given
        starts = [given] if other == given else [given, other]
        exact = min((self._best(start, fixed) for start in starts), key=lambda found: self.loss({**fixed, **found}))

        def rounded(figures: int) -> dict[Constant, float]:
            return {constant: float(f"{value:.{figures}g}") for constant, value in exact.items()}

        best = self._misses({**fixed, **exact})
        return rounded(fewest_figures(lambda figures: self._misses({**fixed, **rounded(figures)}), best, self.target))

    def starting_values(self, unknowns: Sequence[Constant]) -> dict[Constant, float]:
        """Find values for constants that have none, by trying each over many sizes and then fitting them together."""
        first = {each: 0.5 if each.role == "exponent" else 1.0 for each in unknowns}
        starts = [self._swept(first, _SIZES, is_centred=False)]
        # People write a formula so that its constants are positive, and two wrong signs can cancel each other.
        for sizes in ([each for each in _SIZES if each > 0], _SIZES):
            # Ignoring the mean at first stops one constant from compensating for another whose size is far from right.
            by_shape = self._swept(first, sizes, is_centred=True)
            starts += [by_shape, self._swept(by_shape, sizes, is_centred=False)]
        return min((self._best(start, {}) for start in starts), key=self.loss)

    def _swept(self, start: Values, sizes: Sequence[float], is_centred: bool) -> dict[Constant, float]:
        def loss(values: Values) -> float:
            misses = self._plain_misses(values)
            is_valid = np.isfinite(misses)
            level = misses[is_valid].mean() if is_centred and is_valid.any() else 0.0
            with np.errstate(over="ignore"):
                squares = float(np.sum(self._bounded(misses - level) ** 2))
            return float(f"{squares:.9g}")  # so that a tie keeps the earlier, plainer value

        values = dict(start)
        for _ in range(_SWEEPS):
            before = dict(values)
            for each in values:
                trials = [values[each], *(_EXPONENTS if each.role == "exponent" else sizes)]
                values[each] = trials[int(np.argmin([loss({**values, each: trial}) for trial in trials]))]
            if values == before:
                break
        return values

    def _best(self, start: Values, fixed: Values) -> dict[Constant, float]:
        def misses(factors: np.ndarray) -> np.ndarray:
            return self._misses({**fixed, **self._scaled(start, factors)})

        return self._scaled(start, optimize.least_squares(misses, np.ones(len(start)), x_scale="jac").x)

    def _scaled(self, start: Values, factors: np.ndarray) -> dict[Constant, float]:
        """Move each constant in proportion to its size. A constant that starts at zero moves on the scale of the tests."""
        usual = float(np.abs(self.sample.y).mean())
        pairs = zip(start.items(), factors, strict=True)
        return {each: float(value + (value or usual) * (factor - 1)) for (each, value), factor in pairs}

    def _misses(self, values: Values) -> np.ndarray:
        return self.effects.whiten(self._bounded(self._plain_misses(values)))

    def _plain_misses(self, values: Values) -> np.ndarray:
        sample = self.sample
        predicted = self.equation(values).run_steps(sample.values, len(sample))[sample.result.symbol]
        with np.errstate(all="ignore"):
            return self.target - (np.log(predicted) if sample.is_positive else predicted)

    def _bounded(self, misses: np.ndarray) -> np.ndarray:
        return np.where(np.isfinite(misses), misses, _FAR * np.ptp(self.target))
