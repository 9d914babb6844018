"""Other packages as scikit-learn regressors, each with its `search_seconds_` and `size_`. They need the bench extra."""

import contextlib
import operator
import time

import numpy as np
import sympy
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestRegressor

from symfrp.fitting.encoding import Encoder

_PREFIX_OPERATORS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}


def size_of(text: str) -> int:
    """Count SymPy nodes as `Equation.size` does, without the logarithms around a log-transformed model."""
    return sum(1 for _ in sympy.preorder_traversal(sympy.sympify(text, _PREFIX_OPERATORS)))


class Rival(RegressorMixin, BaseEstimator):
    """Base class of the other packages. `logged` takes logarithms of the target and of every all-positive input."""

    def __init__(self, logged: bool = True, random_state: int = 0) -> None:
        self.logged = logged
        self.random_state = random_state

    def fit(self, X, y):
        self.encoder_ = Encoder(log=self.logged).fit(X)
        inputs, target = self._encoded(X), np.array(np.log(y) if self.logged else y, dtype=float)
        self.model_ = self._prepare(inputs, target)
        start = time.process_time()
        self.model_.fit(inputs, target)
        self.search_seconds_, self.size_ = time.process_time() - start, self._size()
        return self

    def predict(self, X):
        with np.errstate(all="ignore"):
            predicted = self.model_.predict(self._encoded(X)).astype(float)
            return np.exp(predicted) if self.logged else predicted

    def _encoded(self, X):
        return np.asfortranarray(self.encoder_.transform(X))


class Operon(Rival):
    def _prepare(self, inputs, target):
        from pyoperon.sklearn import SymbolicRegressor

        forest = RandomForestRegressor(oob_score=True, random_state=self.random_state).fit(inputs, target)
        return SymbolicRegressor(
            allowed_symbols="add,sub,mul,div,constant,variable,sqrt,log,exp,square",
            objectives=["r2", "length"],
            optimizer_iterations=1,
            max_length=25,
            max_evaluations=500_000,
            uncertainty=[float(np.sqrt(np.mean((forest.oob_prediction_ - target) ** 2)))],
            n_threads=1,
            random_state=self.random_state,
        )

    def _size(self):
        return size_of(self.model_.get_model_string(self.model_.model_, 12))


class Geppy(Rival):
    def _prepare(self, inputs, target):
        from geppy_search import GeppySearch

        return GeppySearch(self.random_state)

    def _size(self):
        return size_of(str(self.model_))


class Gplearn(Rival):
    def _prepare(self, inputs, target):
        from gplearn.genetic import SymbolicRegressor

        functions = ("add", "sub", "mul", "div", "sqrt", "log")
        return SymbolicRegressor(
            population_size=1000, generations=20, function_set=functions, metric="rmse", random_state=self.random_state
        )

    def _size(self):
        return size_of(str(self.model_))


class CatBoost(Rival):
    def _prepare(self, inputs, target):
        from catboost import CatBoostRegressor

        return CatBoostRegressor(thread_count=1, random_seed=self.random_state, verbose=0, allow_writing_files=False)

    def _size(self):
        return np.nan


class RilsRols(Rival):
    def _prepare(self, inputs, target):
        from rils_rols.rils_rols import RILSROLSRegressor

        with contextlib.redirect_stdout(None):  # it prints its settings
            return RILSROLSRegressor(random_state=self.random_state)

    def _encoded(self, X):
        return np.ascontiguousarray(self.encoder_.transform(X))  # it reads the memory row by row, whatever the order

    def _size(self):
        return size_of(str(self.model_.model_string()))
