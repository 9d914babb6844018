"""The scikit-learn interface for every model whose fitted form is an Equation."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from symfrp.algebra.naming import safe_symbol
from symfrp.columns import require_aligned, require_columns
from symfrp.equation import Equation
from symfrp.equation.file import as_toml
from symfrp.errors import InputError, quoted
from symfrp.fitting.restatements import without_restatements
from symfrp.fitting.sample import Sample, make_sample, require_complete
from symfrp.threads import one_thread

UNRECORDED = ("n_jobs", "handle_unknown", "warm_start", "checkpoint")
"""Settings that cannot change the equation."""


class EquationRegressor(RegressorMixin, BaseEstimator):
    """The base class of models whose fitted form is an Equation.

    A subclass supplies `_fit_equation`, and `check_settings` if it has settings.
    """

    handle_unknown: str

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit the equation. Text columns of X are categories. `groups` names the study that each row comes from."""
        self._require_choice("handle_unknown", "error", "pooled")
        self.check_settings()
        require_aligned(X=X, y=y, groups=groups, sample_weight=sample_weight)
        table = self._as_table(X, y=y, reset=True)
        target = _as_target(y, table)
        sample = make_sample(table, target, groups, _as_weights(sample_weight, len(table)))
        # A threaded BLAS adds up in another order on another machine, which would change the equation.
        with one_thread():
            offered, notes = without_restatements(sample, self._inputs_to_keep(sample))
            equation = self._fit_equation(offered)
        self.equation_ = sample.stamped(replace(equation, notes=(*equation.notes, *notes)), equation)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predict with `equation_`, including its rounded constants."""
        check_is_fitted(self, "equation_")
        headers = [variable.header for variable in self.equation_.variables]
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            table = X.rename(columns=str)
            require_columns(table, headers)
        else:
            table = self._as_table(X, reset=False).set_axis(headers, axis=1)
        for variable in self.equation_.inputs:
            require_complete(table[variable.header], table[variable.header].to_numpy())
        return self.equation_.predict(table, pool_unseen=self.handle_unknown == "pooled")

    def _fit_equation(self, sample: Sample) -> Equation:
        raise NotImplementedError

    def _inputs_to_keep(self, sample: Sample) -> Collection[str]:
        """Return the symbols of the inputs that the fit must be given, even if another input restates them."""
        return ()

    def check_settings(self) -> None:
        """Refuse any setting that is wrong whatever the tests are. `fit` does this first."""

    def _as_table(self, X: Any, reset: bool, y: Any = "no_validation") -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            if X.empty:
                raise InputError(f"X needs at least one row and one column; got shape {X.shape}.")
            require_columns(X, map(str, X.columns))
            is_named = any(isinstance(header, str) for header in X.columns)
            table = X.rename(columns=str) if is_named else X.rename(columns="x{}".format)
            validate_data(self, table if is_named else X, y, reset=reset, skip_check_array=True)
            return table
        has_text = isinstance(X, list | np.ndarray) and np.asarray(X).dtype.kind in "OU" and any(
            isinstance(cell, str) for cell in np.asarray(X, dtype=object).flat
        )  # fmt: skip
        rows = check_array(X, dtype=object if has_text else np.float64, estimator=self, input_name="X")
        validate_data(self, rows, y, reset=reset, skip_check_array=True)
        return pd.DataFrame(rows).rename(columns="x{}".format)

    def _draw_seed(self) -> int:
        """Return a whole number that repeats the fit. With no `random_state` it is not drawn from the caller's generator."""
        if self.random_state is None:
            return int(np.random.default_rng().integers(2**31))
        if isinstance(self.random_state, Integral):
            self._require_whole("random_state", 0)
            return int(self.random_state)
        self._require_kind("random_state", np.random.RandomState, "a whole number, a RandomState or None")
        return int(check_random_state(self.random_state).randint(2**31))

    def _recorded_settings(self, **resolved: Any) -> dict[str, Any]:
        """Return the settings in a form that TOML can hold."""
        settings = {**self.get_params(deep=False), **resolved}
        return {name: _plain(value) for name, value in settings.items() if value is not None and name not in UNRECORDED}

    def _require_choice(self, name: str, *choices: str) -> None:
        if not isinstance(getattr(self, name), str) or getattr(self, name) not in choices:
            raise InputError(f"{name} must be one of {quoted(choices)}; got {getattr(self, name)!r}.")

    def _require_kind(self, name: str, kind: Any, what: str) -> None:
        """Check the type of a setting that may be None. Text is not accepted as a collection of its letters."""
        value = getattr(self, name)
        if value is not None and (not isinstance(value, kind) or (isinstance(value, str) and kind is Collection)):
            raise InputError(f"{name} must be {what}; got {value!r}.")

    def _require_flag(self, *names: str) -> None:
        for name in names:
            self._require_kind(name, bool | np.bool_, "True or False")

    def _require_whole(self, name: str, least: int, most: float = np.inf, optional: bool = False) -> None:
        value = getattr(self, name)
        if not (optional and value is None) and not (isinstance(value, Integral) and least <= int(value) <= most):
            bounds = f"of at least {least}" if most == np.inf else f"from {least} to {most}"
            raise InputError(f"{name} must be a whole number {bounds}{', or None' if optional else ''}; got {value!r}.")

    def _require_number(self, name: str, least: float, most: float, optional: bool = False) -> None:
        value = getattr(self, name)
        if not (optional and value is None) and not (isinstance(value, Real) and least <= float(value) <= most):
            raise InputError(f"{name} must be from {least} to {most}{', or None' if optional else ''}; got {value!r}.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def checkpointed(model: Any, folder: Path) -> Any:
    """Return the model, set to save a long search in `folder` if it has such a search and no folder of its own."""
    can_save = isinstance(model, EquationRegressor) and getattr(model, "checkpoint", folder) is None
    return clone(model).set_params(checkpoint=folder) if can_save else model


def with_workers(model: Any, n_jobs: int) -> Any:
    """Return a copy of the model, set to use `n_jobs` threads if it is a symfrp model that can work in parallel."""
    can_share = isinstance(model, EquationRegressor) and "n_jobs" in model.get_params()
    return clone(model).set_params(n_jobs=n_jobs) if can_share else clone(model)


def place_within(sizes: Sequence[int], most: int) -> int:
    """Return the position of the largest member of a front with at most `most` nodes, or else of the smallest member.

    `sizes` is in increasing order.
    """
    return max(bisect_right(sizes, most) - 1, 0)


def _plain(value: Any) -> Any:
    if isinstance(value, Equation):
        return {"equation_file": as_toml(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, bool | str):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return [_plain(each) for each in value]


def _as_target(y: Any, table: pd.DataFrame) -> pd.Series:
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    target = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    check_consistent_length(table, target)
    if isinstance(target.name, str) and target.name.strip() and target.name not in table.columns:
        return target
    # pandas names 2 * table["x"] after its column, and that name is the input's.
    return target.rename(safe_symbol("y", table.columns))


def accepted_keywords(model: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Keep those keywords that have a value, and that the model's `fit` takes."""
    return {name: value for name, value in keywords.items() if value is not None and has_fit_parameter(model, name)}


def _as_weights(sample_weight: Any, count: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(count)
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (count,):
        raise InputError(f"sample_weight must have one weight for each of the {count} rows; got shape {weights.shape}.")
    if (weights < 0).any() or not weights.any():
        raise InputError("Each sample weight must be zero or more, and they cannot all be zero.")
    return weights
