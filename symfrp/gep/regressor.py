"""GEPRegressor: multigene gene expression programming as a scikit-learn estimator."""

import math
import os
import warnings
from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, Self, cast

import pandas as pd

from symfrp.equation import Equation
from symfrp.errors import InputError, SearchStoppedWarning, quoted
from symfrp.files import PathLike
from symfrp.fitting.dimensions import dimensionless_frame
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.frames import Frame, form_frame
from symfrp.fitting.sample import Sample
from symfrp.gep.constraints import read_constraints
from symfrp.gep.front import choose
from symfrp.gep.karva import FUNCTIONS, LONGEST_HEAD
from symfrp.gep.problem import Link, Loss
from symfrp.gep.procedure import search_front
from symfrp.gep.rounds import DEFAULT_EVALUATIONS, Budget
from symfrp.gep.search import Settings
from symfrp.gep.variation import OPERATOR_RATES


class GEPRegressor(EquationRegressor):
    """Derives a short equation that is proved finite over the range of the tests, and positive if they all are.

    Parameters
    ----------
    max_size : the most nodes that the equation may have, as `Equation.size` counts them; None for no limit.
    max_evaluations : how many candidates to score, over all runs; None for 160,000, or no limit with `max_time`.
    max_time : the most seconds to search for.
    monotonic_cst : 1 where the result may never fall with an input and -1 where it may never rise; a dict by header.
    required_inputs : inputs that must appear.
    bounds : the least and the greatest result, either of which may be None.
    form : a formula, as text or an Equation, for which only a multiplying factor is sought; `max_size` is the factor's.
    dimensionless : search only over dimensionless groups, formed from the units in the headers.
    link : "product" for `C * g1^w1 * g2^w2 ...`, "sum" for `w0 + w1*g1 + ...`, or "auto" to try both.
    loss : "log" for the error in ln y, "rmse", or "auto" for "log" when every test is positive.
    n_genes : genes in a chromosome, of which any may be silent; None for two more than there are inputs.
    head_length : the most functions in one gene.
    population_size : chromosomes that survive each generation.
    functions : names from add, sub, mul, div, min, max, pow, square, sqrt, cbrt, exp, ln; None for all.
    operator_rates : relative rates of the genetic operators, replacing those in `OPERATOR_RATES` by name.
    n_runs : independent searches, whose fronts are merged.
    study_effects : whether to allow for the tests of one study, and replicates, erring together.
    handle_unknown : at `predict`, a new category level is an "error", or takes the "pooled" factor.
    random_state : one seed gives one equation, whatever `n_jobs` is.
    n_jobs : runs to work on at once, as in joblib.
    warm_start : whether `fit` takes up this estimator's last search, if only the limits have changed.
    checkpoint : a folder in which a long search saves itself as it goes, and from which it resumes.

    Attributes
    ----------
    equation_ : the chosen Equation.
    front_ : a DataFrame of the best equation of each size: size, error, link, chosen, equation.
    logbooks_ : DEAP's logbook of each run.
    n_evaluations_ : how many candidates were scored. As `max_evaluations`, it repeats a timed or stopped fit.
    stop_reason_ : "max_evaluations", "max_time", or "interrupt" when Ctrl-C ended a long search with its best so far.
    """

    def __init__(
        self,
        *,
        max_size: int | None = 40,
        max_evaluations: int | None = None,
        max_time: float | None = None,
        monotonic_cst: Mapping[str, int] | Sequence[int] | None = None,
        required_inputs: Sequence[str] | None = None,
        bounds: tuple[float | None, float | None] | None = None,
        form: str | Equation | None = None,
        dimensionless: bool = False,
        link: str = "auto",
        loss: str = "auto",
        n_genes: int | None = None,
        head_length: int = 3,
        population_size: int = 100,
        functions: Sequence[str] | None = None,
        operator_rates: Mapping[str, float] | None = None,
        n_runs: int = 4,
        study_effects: bool = True,
        handle_unknown: str = "error",
        random_state: Any = 0,
        n_jobs: int | None = 1,
        warm_start: bool = False,
        checkpoint: PathLike | None = None,
    ) -> None:
        self.max_size = max_size
        self.max_evaluations = max_evaluations
        self.max_time = max_time
        self.monotonic_cst = monotonic_cst
        self.required_inputs = required_inputs
        self.bounds = bounds
        self.form = form
        self.dimensionless = dimensionless
        self.link = link
        self.loss = loss
        self.n_genes = n_genes
        self.head_length = head_length
        self.population_size = population_size
        self.functions = functions
        self.operator_rates = operator_rates
        self.n_runs = n_runs
        self.study_effects = study_effects
        self.handle_unknown = handle_unknown
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.warm_start = warm_start
        self.checkpoint = checkpoint

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Text columns of X are categories. `groups` names the study that each row comes from."""
        super().fit(X, y, sample_weight, groups)
        if self.stop_reason_ == "interrupt":
            message = f"The search was stopped. max_evaluations={self.n_evaluations_} repeats its equation."
            warnings.warn(message, SearchStoppedWarning, stacklevel=2)
        return self

    def check_settings(self) -> None:
        self._require_choice("link", "auto", "product", "sum")
        self._require_choice("loss", "auto", "log", "rmse")
        self._require_whole("max_size", 1, optional=True)
        self._require_whole("max_evaluations", 1, optional=True)
        if self.max_time is not None and not (isinstance(self.max_time, Real) and 0 < self.max_time < math.inf):
            raise InputError(f"max_time must be a number of seconds above zero, or None; got {self.max_time!r}.")
        self._require_whole("n_genes", 1, 100, optional=True)
        self._require_whole("head_length", 1, LONGEST_HEAD)
        self._require_whole("population_size", 4, 10_000)
        self._require_whole("n_runs", 1)
        self._require_whole("n_jobs", -1000, optional=True)
        if self.n_jobs == 0:
            raise InputError("n_jobs must be a number of workers, or -1 for one a core; got 0.")
        self._require_flag("dimensionless", "study_effects", "warm_start")
        self._require_kind("monotonic_cst", Collection, "a dict of 1 or -1 by header")
        self._require_kind("required_inputs", Collection, "a list of headers")
        self._require_kind("bounds", Collection, "a least and a greatest value")
        self._require_kind("form", str | Equation, "a formula or an Equation")
        self._require_kind("checkpoint", str | os.PathLike, "a folder")
        self._require_kind("operator_rates", Mapping, f"a dict of rates for any of {quoted(OPERATOR_RATES)}")
        names = f"a list of names from {quoted(FUNCTIONS)}"
        self._require_kind("functions", Collection, names)
        if self.functions is not None and not set() < set(map(str, self.functions)) <= set(FUNCTIONS):
            raise InputError(f"functions must be {names}; got {self.functions!r}.")
        rates = {**OPERATOR_RATES, **(self.operator_rates or {})}
        are_rates = all(isinstance(rate, Real) and 0 <= rate < float("inf") for rate in rates.values())
        if len(rates) > len(OPERATOR_RATES) or not are_rates or not any(rates.values()):
            raise InputError(f"operator_rates must give rates of zero or more to any of {quoted(OPERATOR_RATES)}.")

    def _fit_equation(self, sample: Sample) -> Equation:
        if not sample.is_positive and (self.link == "product" or self.loss == "log"):
            raise InputError(
                f'The product link and the log loss need every "{sample.result.header}" to be positive. '
                'Use link="sum" and loss="rmse", or leave them at "auto".'
            )
        loss = cast(Loss, self.loss if self.loss != "auto" else "log" if sample.is_positive else "rmse")
        constraints = read_constraints(self._frame(sample, loss), self.monotonic_cst, self.required_inputs, self.bounds)
        seed = self._draw_seed()
        front, ending = search_front(
            constraints,
            self._search_settings(constraints.frame.inner),
            links=self._links(sample),
            loss=loss,
            study_effects=self.study_effects,
            max_size=self.max_size,
            budget=self._budget(),
            seed=seed,
        )
        self.logbooks_, self._pause = [run.logbook() for run in ending.runs], ending.pause
        self.n_evaluations_, self.stop_reason_ = sum(run.spent for run in ending.runs), ending.reason
        count = self.max_evaluations if ending.reason == "max_evaluations" else self.n_evaluations_
        trends = {each.header: sign for each, sign in constraints.trends.items()} or None
        bounds = None if self.bounds is None else constraints.bounds
        settings = self._recorded_settings(
            random_state=seed, max_evaluations=count, max_time=None, loss=loss, monotonic_cst=trends, bounds=bounds
        )
        chosen = choose(front)
        equations = [
            sample.stamped(member.equation, chosen.equation).with_provenance(
                method="gep", link=member.link, settings=settings
            )
            for member in front
        ]
        self.front_ = pd.DataFrame({
            "size": [member.equation.size for member in front],
            "error": [member.error for member in front],
            "link": [member.link for member in front],
            "chosen": [member is chosen for member in front],
            "equation": equations,
        })  # fmt: skip
        return equations[front.index(chosen)]

    def _budget(self) -> Budget:
        return Budget(
            evaluations=self.max_evaluations or (math.inf if self.max_time else DEFAULT_EVALUATIONS),
            seconds=self.max_time or math.inf,
            n_jobs=self.n_jobs,
            checkpoint=None if self.checkpoint is None else Path(self.checkpoint),
            earlier=getattr(self, "_pause", None) if self.warm_start else None,
        )

    def _frame(self, sample: Sample, loss: Loss) -> Frame:
        if self.form is None and not self.dimensionless:
            return Frame(sample)
        if self.form is not None and self.dimensionless:
            raise InputError("Give either a form or dimensionless groups, not both.")
        if loss != "log":
            raise InputError("A form, or dimensionless groups, needs positive tests and the log loss.")
        return dimensionless_frame(sample) if self.form is None else form_frame(sample, self.form)

    def _links(self, sample: Sample) -> list[Link]:
        """The link of each run. Most physical laws are products, so sums get every fourth run."""
        n_runs = min(self.n_runs, self.max_evaluations or DEFAULT_EVALUATIONS)
        if self.link != "auto" or not sample.is_positive:
            return ["product" if self.link == "product" else "sum"] * n_runs
        return ["sum" if run % 4 == 1 else "product" for run in range(max(n_runs, 2))]

    def _search_settings(self, sample: Sample) -> Settings:
        room = (self.max_size or 100) // 3
        return Settings(
            population_size=self.population_size,
            n_genes=self.n_genes or min(len(sample.numeric) + len(sample.categories), room, 30) + 2,
            head_length=self.head_length,
            functions=[name for name in FUNCTIONS if self.functions is None or name in self.functions],
            operator_rates=self.operator_rates or {},
        )
