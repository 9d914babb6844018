"""Multiple linear and quadratic response-surface regression with stepwise selection, on statsmodels."""

from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from symfrp.algebra.expression import Expr, Name, call
from symfrp.algebra.noise import FROM_SOLVING, without_noise
from symfrp.equation import Equation
from symfrp.errors import InputError
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.layout import sum_steps
from symfrp.fitting.sample import Sample

Term = tuple[str, ...]
"""The symbols that are multiplied: one, or two for a square or a product."""

_ROWS_AT_ONCE = 5000
_MOST_TERMS = 90


class StepwiseRegressor(EquationRegressor):
    """Ordinary least squares on the inputs (`degree=1`), or on their squares and products too (`degree=2`).

    A term enters when its p-value is under `enter`, and leaves when it is over `remove`. A square or a product keeps
    its linear terms. A term that repeats the others is skipped, and a category enters with all its levels. The p-values
    assume that the rows are independent, but tests from one study are not independent.

    Parameters
    ----------
    degree : {1, 2}
        Linear, or a quadratic response surface.
    stepwise : bool
        If False, terms are not selected by their p-values.
    enter, remove : float
        The p-values at which a term enters and leaves.
    handle_unknown : {"error", "pooled"}
        Whether a level that the fit never saw is refused, or takes the pooled value.

    Attributes
    ----------
    coefficients_ : a DataFrame of each coefficient with its standard error, t, p, VIF and tolerance.
    anova_ : a DataFrame of each term's sequential sum of squares and contribution, and its partial F and p.
    statistics_ : R2, adjusted R2, F, p, RMSE and Durbin-Watson.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"d": [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]})
    >>> model = StepwiseRegressor().fit(X, [3.1, 4.9, 7.1, 8.9, 11.1, 12.9])
    >>> model.predict(X[:2]).round().tolist()
    [3.0, 5.0]
    """

    def __init__(
        self,
        *,
        degree: int = 1,
        stepwise: bool = True,
        enter: float = 0.05,
        remove: float = 0.10,
        handle_unknown: str = "error",
    ) -> None:
        self.degree = degree
        self.stepwise = stepwise
        self.enter = enter
        self.remove = remove
        self.handle_unknown = handle_unknown

    def check_settings(self) -> None:
        """Refuse settings out of range. With `remove` under `enter`, a term could enter and leave for ever."""
        self._require_whole("degree", 1, 2)
        self._require_flag("stepwise")
        self._require_number("enter", 0, 1)
        self._require_number("remove", self.enter, 1)

    def _fit_equation(self, sample: Sample) -> Equation:
        design = _Design(sample, self.degree)
        terms = design.select(self.enter, self.remove) if self.stepwise else design.all_distinct()
        if len(terms) > _MOST_TERMS:
            raise InputError(
                f"The regression would have {len(terms)} terms; the limit is {_MOST_TERMS}. Use fewer inputs."
            )
        with np.errstate(all="ignore"):  # an exact fit has no finite t or F
            self.coefficients_, self.statistics_ = design.report(terms)
            self.anova_ = design.anova(terms)
        values = self.coefficients_["coefficient"].tolist()
        constant, multiples, offsets = values.pop(0), [], []
        for term in terms:
            if category := design.categories.get(term[0]):
                levels = [0.0, *(values.pop(0) for _ in category.levels[1:])]
                constant += (centre := float(np.mean(levels)))
                offsets.append((category, [without_noise(level - centre, FROM_SOLVING) for level in levels]))
            else:
                multiples.append((_formula(term), without_noise(values.pop(0), FROM_SOLVING)))
        is_nil = abs(constant) < FROM_SOLVING * np.abs(sample.y).max()
        steps = sum_steps(sample, 0.0 if is_nil else without_noise(constant, FROM_SOLVING), multiples, offsets)
        return sample.equation(steps, method="stepwise regression", settings=self._recorded_settings())


def _formula(term: Term) -> Expr:
    if len(term) == 1:
        return Name(term[0])
    return call("pow", Name(term[0]), 2) if term[0] == term[1] else call("mul", *map(Name, term))


def _label(term: Term) -> str:
    return f"{term[0]}^2" if term[1:] == term[:1] else "*".join(term)


class _Design:
    def __init__(self, sample: Sample, degree: int) -> None:
        self.sample, self.categories = sample, {each.symbol: each for each in sample.categories}
        symbols = [each.symbol for each in sample.numeric]
        seconds = [*((symbol, symbol) for symbol in symbols), *combinations(symbols, 2)] if degree == 2 else []
        self.columns: dict[Term, np.ndarray] = {
            **{(symbol,): sample.values[symbol][:, None] for symbol in symbols},
            **{(symbol,): sample.indicators(each)[:, 1:] for symbol, each in self.categories.items()},
            **{(first, second): (sample.values[first] * sample.values[second])[:, None] for first, second in seconds},
        }
        self.floor = 1e-20 * float(sample.y @ sample.y) + 1e-300
        self._solved: dict[tuple[Term, ...], tuple[float, int]] = {}

    def matrix(self, terms: list[Term]) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns scaled to unit length, and their lengths. Unscaled, 200000^2 and 0.01 would spoil the solve."""
        matrix = np.column_stack([np.ones(len(self.sample)), *(self.columns[term] for term in terms)])
        norms = np.linalg.norm(matrix, axis=0) + 1e-300
        return matrix / norms, norms

    def squares(self, terms: list[Term]) -> tuple[float, int]:
        """Return the residual sum of squares and the degrees of freedom, which are 0 if a term is aliased."""
        if (key := tuple(terms)) not in self._solved:
            ones, columns, y = self._condensed
            matrix = np.column_stack([ones, *(columns[term] for term in terms)])
            solution, _, rank, _ = np.linalg.lstsq(matrix, y, rcond=1e-11)
            residual_squares = max(float(np.sum((y - matrix @ solution) ** 2)), self.floor)
            self._solved[key] = residual_squares, len(self.sample) - rank if rank == matrix.shape[1] else 0
        return self._solved[key]

    @cached_property
    def _condensed(self) -> tuple[np.ndarray, dict[Term, np.ndarray], np.ndarray]:
        """The weighted intercept, terms and result, rotated into no more rows than columns. The solution is the same."""
        parts = [np.ones((len(self.sample), 1)), *self.columns.values()]
        norms = np.append(np.concatenate([np.linalg.norm(each, axis=0) for each in parts]) + 1e-300, 1.0)
        parts.append(self.sample.y[:, None])
        root, upper = np.sqrt(self.sample.weights)[:, None], np.zeros((0, len(norms)))
        for start in range(0, len(root), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            block = np.hstack([each[rows] for each in parts]) / norms * root[rows]
            upper = np.asarray(np.linalg.qr(np.vstack([upper, block]), mode="r"))
        ones, *columns, y = np.split(upper, np.cumsum([each.shape[1] for each in parts[:-1]]), axis=1)
        return ones, dict(zip(self.columns, columns, strict=True)), y[:, 0]

    def partial_f(self, term: Term, terms: list[Term]) -> tuple[float, float]:
        """Return F and p for one of the terms, given the others."""
        (full, freedom), (reduced, _) = self.squares(terms), self.squares([each for each in terms if each != term])
        if freedom <= 0:
            return 0.0, 1.0
        f = (reduced - full) / (width := self.columns[term].shape[1]) / (full / freedom)
        return f, float(special.fdtrc(width, freedom, max(f, 0.0)))

    def _with(self, terms: list[Term], term: Term) -> list[Term]:
        return [each for each in self.columns if each in (*terms, term, *((symbol,) for symbol in term))]

    def select(self, enter: float, remove: float) -> list[Term]:
        terms: list[Term] = []
        seen = [terms]
        while True:
            # A linear term cannot leave while a square or a product uses it.
            in_products = {symbol for term in terms if len(term) == 2 for symbol in term}
            free = [term for term in terms if len(term) == 2 or term[0] not in in_products]
            leaving = [(self.partial_f(term, terms)[1], term) for term in free]
            if leaving and max(leaving)[0] > remove:
                changed = [term for term in terms if term != max(leaving)[1]]
            else:
                tests = {
                    term: self.partial_f(term, self._with(terms, term)) for term in self.columns if term not in terms
                }
                best = min(tests, key=lambda term: (tests[term][1], -tests[term][0]), default=None)
                changed = self._with(terms, best) if best and tests[best][1] < enter else terms
            if changed in seen or len(changed) > _MOST_TERMS:
                return terms
            seen.append(terms := changed)

    def all_distinct(self) -> list[Term]:
        terms: list[Term] = []
        for term in self.columns:
            if self.squares([*terms, term])[1] > 0:
                terms.append(term)
        return terms

    def report(self, terms: list[Term]) -> tuple[pd.DataFrame, dict[str, Any]]:
        from statsmodels.regression.linear_model import WLS
        from statsmodels.stats.stattools import durbin_watson

        matrix, norms = self.matrix(terms)
        fit = WLS(self.sample.y, matrix, self.sample.weights, hasconst=True).fit()
        names = ["constant"]
        for term in terms:
            category = self.categories.get(term[0])
            names += [f"{term[0]}: {level}" for level in category.levels[1:]] if category else [_label(term)]
        # The variance inflation factor is a coefficient's variance over what it would be on its own.
        centred = matrix - np.average(matrix, axis=0, weights=self.sample.weights)
        inflation = np.append(np.nan, (np.diag(fit.normalized_cov_params) * (self.sample.weights @ centred**2))[1:])
        table = {
            "coefficient": fit.params / norms,
            "standard error": fit.bse / norms,
            "t": fit.tvalues,
            "p": fit.pvalues,
        }
        statistics = {"R2": fit.rsquared, "adjusted R2": fit.rsquared_adj, "RMSE": np.sqrt(fit.ssr / fit.nobs)}
        statistics |= {"F": fit.fvalue, "p": fit.f_pvalue} if terms else {"F": np.nan, "p": np.nan}
        statistics["Durbin-Watson"] = durbin_watson(fit.wresid)
        coefficients = pd.DataFrame({**table, "VIF": inflation, "tolerance": 1 / inflation}, index=names)
        return coefficients, {name: float(value) for name, value in statistics.items()}

    def anova(self, terms: list[Term]) -> pd.DataFrame:
        left = np.array([self.squares(terms[:count])[0] for count in range(len(terms) + 1)])
        squares = np.append(-np.diff(left), left[-1])
        tests = [self.partial_f(term, terms) for term in terms]
        f, p = np.array([*tests, (np.nan, np.nan)]).T
        table = {"sum of squares": squares, "contribution (%)": 100 * squares / left[0], "F": f, "p": p}
        return pd.DataFrame(table, index=[*map(_label, terms), "residual"])
