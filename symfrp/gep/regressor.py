"""GEPRegressor: multigene gene expression programming as a scikit-learn estimator."""

import math
import os
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, Self, cast

import pandas as pd
from deap import base

from symfrp.equation import Equation
from symfrp.errors import InputError, SearchStoppedWarning, quoted
from symfrp.files import PathLike
from symfrp.fitting.dimensions import dimensionless_frame
from symfrp.fitting.estimator import EquationRegressor, place_within
from symfrp.fitting.exponents import read_exponent
from symfrp.fitting.frames import Frame, form_frame
from symfrp.fitting.sample import Sample
from symfrp.gep.finishing.choice import Choice
from symfrp.gep.finishing.front import FrontEquation
from symfrp.gep.kernels.breeding import OPERATOR_RATES
from symfrp.gep.kernels.karva import FUNCTIONS, LONGEST_HEAD
from symfrp.gep.kernels.link import LinkName, make_link
from symfrp.gep.procedure import search_front
from symfrp.gep.search.constraints import read_constraints
from symfrp.gep.search.history import as_logbook
from symfrp.gep.search.inputs import has_dimension
from symfrp.gep.search.own_operators import registered
from symfrp.gep.search.pinned import pinned_frame
from symfrp.gep.search.problem import Loss
from symfrp.gep.search.rounds import DEFAULT_EVALUATIONS, Budget
from symfrp.gep.search.settings import Settings
from symfrp.gep.search.setup import in_standard_order

_SUM_EVERY = 4
"""Most physical laws are products, so sums get only one run in this many."""
_SMALLEST_GENE = 3
"""The printed nodes of an input with its weight."""
_NOMINAL_SIZE = 100
"""The size from which the number of genes is computed when there is no `max_size`."""
_MOST_PLAIN_GENES = 30
_SPARE_GENES = 2


class GEPRegressor(EquationRegressor):
    """A regressor that derives a short equation by multigene gene expression programming.

    By default the equation reads like a clause, as mechanisms times modifiers. It is proved finite over the range of
    the tests, and positive if all the tests are positive. Its trends are proved monotonic (see `free_inputs`).

    Parameters
    ----------
    max_size : int or None, default=40
        The most nodes that the equation may have, as `Equation.size` counts them; None for no limit.
    size : int, optional
        Take the largest member of the front that has at most this many nodes, or else the smallest, in place of the
        automatic choice. The search is the same.
    max_evaluations : int, optional
        How many candidates to score, over all runs of evolution. With neither this nor `max_time`, each run continues
        until it stops finding better equations, and all runs together score 160,000 at most.
    max_time : float, optional
        The longest time to search for, in seconds.
    monotonic_cst : dict or sequence of int, optional
        1 where the result may never fall with an input, and -1 where it may never rise. A dict by header, or one
        entry for each input, with 0 for a free one.
    free_inputs : sequence of str, optional
        Inputs with which the result may both rise and fall. With any other input, the result is monotonic unless a
        reversal recurs on studies that are left out, and a resistance never falls as a material gets stronger or
        stiffer.
    required_inputs : sequence of str, optional
        Inputs that must appear.
    optional_inputs : sequence of str, optional
        Inputs that a member may lack altogether, so that the equation must hold when they are zero. You need not list
        an input that is zero in some test, or that has a usual name for stirrups, web steel or an axial load.
    exponents : dict, optional
        By header, a power to which the result must be proportional: a number, or text such as "1/3".
    bounds : tuple of float, optional
        The least and the greatest result, either of which may be None.
    form : str or Equation, optional
        A formula for which only a multiplying factor is sought. `max_size` then limits only the factor.
    dimensionless : bool, default=False
        Search only over dimensionless groups, formed from the units in the headers.
    link : {"auto", "mechanisms", "product", "sum"}, default="auto"
        "mechanisms" for a clause: up to three dimensionally exact products, added or with the least governing, times
        modifiers. "product" for `C * g1^w1 * g2^w2 ...` and "sum" for `w0 + w1*g1 + ...`, in any dimensions and with
        any exponents or trends, by evolution alone. "auto" takes "mechanisms" if the headers state units and the loss
        is "log", and else tries the other two.
    loss : {"auto", "log", "rmse"}, default="auto"
        "log" is the error in ln y. "auto" takes it when every test is positive.
    n_genes : int, optional
        The number of genes in a chromosome, besides any mechanisms. Any gene may be silent. The default is two more
        than the number of inputs, as far as `max_size` allows.
    head_length : int, default=3
        The most functions in one gene.
    population_size : int, default=100
        Chromosomes that survive each generation.
    functions : sequence of str, optional
        Names from add, sub, mul, div, min, max, pow, square, sqrt, cbrt, exp and ln. By default all of them.
    operator_rates : dict, optional
        Relative rates of the genetic operators, by name. An operator that is not named keeps its usual rate.
    toolbox : deap.base.Toolbox, optional
        Your own operators, with DEAP's usual signatures. `mate` and `mutate` make half of the offspring. Each individual
        is a list of genes, and each gene a list of `symfrp.gep.Symbol`. `select` chooses a generation's survivors by
        their `fitness`, which is the loss and the size.
    n_runs : int, default=4
        Independent searches, whose fronts are merged.
    study_effects : bool, default=True
        Whether to allow for correlated errors among the tests of one study, and among replicates.
    handle_unknown : {"error", "pooled"}, default="error"
        At `predict`, a new category level is an error, or takes the pooled factor.
    random_state : int, RandomState or None, default=0
        One seed gives one equation, whatever `n_jobs` is.
    n_jobs : int or None, default=1
        The number of runs to work on at once, as in joblib.
    warm_start : bool, default=False
        Whether `fit` resumes this estimator's last long search, if only the limits have changed.
    checkpoint : path, optional
        A folder in which a long search saves its progress, and from which it resumes.

    Attributes
    ----------
    equation_ : Equation
        The chosen equation, with the rounded constants that `predict` uses.
    front_ : DataFrame
        The best equation of each size, in the columns size, error, link, chosen and equation.
    logbooks_ : list of deap.tools.Logbook
        One for each run, with a record for each `generation`: the run's `evaluations` so far, the offspring
        `rejected` in that generation, the survivors' least `loss` and `median_loss`, the `size` of the best, and
        their `mean_size`. The loss is the search's own: the error after study effects, raised by its penalties, and
        by a factor of 1e10 for a broken constraint. The sizes are estimates, made before rounding.
    n_evaluations_ : int
        How many candidates evolution scored. Give it as `max_evaluations` to reproduce a timed or stopped fit.
    stop_reason_ : {"settled", "max_evaluations", "max_time", "interrupt"}
        "settled" means that a run had stopped finding better equations, and "interrupt" that
        Ctrl-C ended a long search, with its best so far.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from symfrp import GEPRegressor
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"d (mm)": rng.uniform(150, 600, 60), "fc (MPa)": rng.uniform(20, 80, 60)})
    >>> y = (0.05 * X["d (mm)"] * np.sqrt(X["fc (MPa)"])).rename("V (kN)")
    >>> model = GEPRegressor(max_evaluations=4000).fit(X, y)
    >>> model.predict(pd.DataFrame({"d (mm)": [400], "fc (MPa)": [36]})).round(1)
    array([120.])
    """

    def __init__(
        self,
        *,
        max_size: int | None = 40,
        size: int | None = None,
        max_evaluations: int | None = None,
        max_time: float | None = None,
        monotonic_cst: Mapping[str, int] | Sequence[int] | None = None,
        free_inputs: Sequence[str] | None = None,
        required_inputs: Sequence[str] | None = None,
        optional_inputs: Sequence[str] | None = None,
        exponents: Mapping[str, float | str] | None = None,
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
        toolbox: base.Toolbox | None = None,
        n_runs: int = 4,
        study_effects: bool = True,
        handle_unknown: str = "error",
        random_state: Any = 0,
        n_jobs: int | None = 1,
        warm_start: bool = False,
        checkpoint: PathLike | None = None,
    ) -> None:
        self.max_size = max_size
        self.size = size
        self.max_evaluations = max_evaluations
        self.max_time = max_time
        self.monotonic_cst = monotonic_cst
        self.free_inputs = free_inputs
        self.required_inputs = required_inputs
        self.optional_inputs = optional_inputs
        self.exponents = exponents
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
        self.toolbox = toolbox
        self.n_runs = n_runs
        self.study_effects = study_effects
        self.handle_unknown = handle_unknown
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.warm_start = warm_start
        self.checkpoint = checkpoint

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search for the equation.

        Parameters
        ----------
        X : DataFrame or array of shape (n_tests, n_inputs)
            The inputs. Text columns are categories.
        y : Series or array of shape (n_tests,)
            The measured results.
        sample_weight : array of shape (n_tests,), optional
            How much each test counts against the others.
        groups : array of shape (n_tests,), optional
            The study that each test comes from.

        Returns
        -------
        GEPRegressor
            This estimator, fitted.
        """
        super().fit(X, y, sample_weight, groups)
        if self.stop_reason_ == "interrupt":
            message = f"The search was stopped. max_evaluations={self.n_evaluations_} repeats its equation."
            warnings.warn(message, SearchStoppedWarning, stacklevel=2)
        return self

    def check_settings(self) -> None:
        """Raise an InputError for any parameter that is invalid regardless of the tests."""
        self._require_choice("link", "auto", "mechanisms", "product", "sum")
        self._require_choice("loss", "auto", "log", "rmse")
        self._require_whole("max_size", 1, optional=True)
        self._require_whole("size", 1, optional=True)
        self._require_whole("max_evaluations", 1, optional=True)
        if self.max_time is not None and not (isinstance(self.max_time, Real) and 0 < self.max_time < math.inf):
            raise InputError(f"max_time must be a number of seconds above zero, or None; got {self.max_time!r}.")
        self._require_whole("n_genes", 1, 100, optional=True)
        self._require_whole("head_length", 1, LONGEST_HEAD)
        self._require_whole("population_size", 4, 10_000)
        self._require_whole("n_runs", 1)
        self._require_whole("n_jobs", -1000, optional=True)
        if self.n_jobs == 0:
            raise InputError("n_jobs must be a number of workers, or -1 for one per core; got 0.")
        self._require_flag("dimensionless", "study_effects", "warm_start")
        self._require_kind("monotonic_cst", Collection, "a dict of 1 or -1 by header")
        self._require_kind("free_inputs", Collection, "a list of headers")
        self._require_kind("required_inputs", Collection, "a list of headers")
        self._require_kind("optional_inputs", Collection, "a list of headers")
        self._require_kind("exponents", Mapping, "a dict of powers by header")
        for name, exponent in (self.exponents or {}).items():
            read_exponent(name, exponent)
        self._require_kind("bounds", Collection, "a least and a greatest value")
        self._require_kind("form", str | Equation, "a formula or an Equation")
        self._require_kind("checkpoint", str | os.PathLike, "a folder")
        self._require_kind("toolbox", base.Toolbox, "a deap.base.Toolbox")
        registered(self.toolbox)
        self._check_functions()
        self._check_operator_rates()

    def _check_functions(self) -> None:
        names = f"a list of names from {quoted(FUNCTIONS)}"
        self._require_kind("functions", Collection, names)
        if self.functions is not None and not set() < set(map(str, self.functions)) <= set(FUNCTIONS):
            raise InputError(f"functions must be {names}; got {self.functions!r}.")

    def _check_operator_rates(self) -> None:
        self._require_kind("operator_rates", Mapping, f"a dict of rates for any of {quoted(OPERATOR_RATES)}")
        rates = {**OPERATOR_RATES, **(self.operator_rates or {})}
        are_rates = all(isinstance(rate, Real) and 0 <= rate < math.inf for rate in rates.values())
        if len(rates) > len(OPERATOR_RATES) or not are_rates or not any(rates.values()):
            raise InputError(f"operator_rates must give rates of zero or more to any of {quoted(OPERATOR_RATES)}.")

    def _inputs_to_keep(self, sample: Sample) -> Collection[str]:
        """Return every numeric input, which a mechanism may need for its dimension, and any required or form category."""
        named = {*(() if self.required_inputs is None else map(str, self.required_inputs))}
        in_form = self.form.inputs if isinstance(self.form, Equation) else ()
        named |= {each.header for each in in_form}
        return [each.symbol for each in sample.variables if not each.levels or {each.symbol, each.header} & named]

    def _fit_equation(self, sample: Sample) -> Equation:
        loss = self._loss(sample)
        is_guarded = self.link in ("auto", "mechanisms")
        constraints = read_constraints(
            self._frame(in_standard_order(sample), loss),
            self.monotonic_cst,
            self.required_inputs,
            self.bounds,
            self.optional_inputs,
            self.free_inputs,
            is_steady=is_guarded,
        )
        seed = self._draw_seed()
        links = self._links(sample if self.exponents else constraints.frame.inner, loss)
        if constraints.optional and "mechanisms" not in links:
            raise InputError(
                "Optional inputs need the mechanism link, which needs units in the headers and positive test results."
            )
        choice, outcome = search_front(
            constraints,
            self._search_settings(constraints.frame.inner),
            links=[make_link(name, is_guarded, sample.is_positive) for name in links],
            loss=loss,
            study_effects=self.study_effects,
            max_size=self.max_size,
            budget=self._budget(),
            seed=seed,
        )
        self.logbooks_ = [as_logbook(run.history) for run in outcome.runs]
        self.n_evaluations_ = sum(run.evaluations for run in outcome.runs)
        self.stop_reason_ = outcome.reason
        self._last_search = outcome.checkpoint
        count = self.max_evaluations if outcome.reason in ("max_evaluations", "settled") else self.n_evaluations_
        trends = {each.header: sign for each, sign in constraints.trends.items()} or None
        bounds = None if self.bounds is None else constraints.bounds
        settings = self._recorded_settings(
            random_state=seed,
            max_evaluations=count,
            max_time=None,
            loss=loss,
            monotonic_cst=trends,
            bounds=bounds,
            toolbox=registered(self.toolbox) or None,
        )
        return self._keep_front(sample, choice, settings)

    def _keep_front(self, sample: Sample, choice: Choice, settings: Mapping[str, Any]) -> Equation:
        """Set `front_`, and return the chosen equation."""
        front, chosen = choice.front, choice.chosen
        if self.size is not None:
            chosen = front[place_within([member.equation.size for member in front], self.size)]
        equations = [
            sample.stamped(_with_notes(member, choice), chosen.equation).with_provenance(
                method="gep", link=member.link, settings=settings, data_sha256=sample.fingerprint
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

    def _loss(self, sample: Sample) -> Loss:
        if not sample.is_positive and (self.link == "product" or self.loss == "log"):
            raise InputError(
                f'The product link and the log loss need every "{sample.result.header}" to be positive. '
                'Use link="sum" and loss="rmse", or leave them at "auto".'
            )
        if self.link == "mechanisms" and (self.loss == "rmse" or not sample.is_positive):
            raise InputError(
                f'The mechanism link needs the log loss, and every "{sample.result.header}" to be positive.'
            )
        if self.loss == "auto":
            return "log" if sample.is_positive else "rmse"
        return cast(Loss, self.loss)

    def _budget(self) -> Budget:
        return Budget(
            evaluations=self.max_evaluations or (math.inf if self.max_time else DEFAULT_EVALUATIONS),
            seconds=self.max_time or math.inf,
            may_converge=self.max_evaluations is None and self.max_time is None,
            n_jobs=self.n_jobs,
            folder=None if self.checkpoint is None else Path(self.checkpoint),
            warm_start=getattr(self, "_last_search", None) if self.warm_start else None,
        )

    def _frame(self, sample: Sample, loss: Loss) -> Frame:
        asked = [self.form is not None, self.dimensionless, bool(self.exponents)]
        if not any(asked):
            return Frame(sample)
        if self.exponents and sum(asked) > 1:
            raise InputError(
                "Pinned exponents cannot be used with a form or with dimensionless groups. Put them in the form."
            )
        if sum(asked) > 1:
            raise InputError("Give either a form or dimensionless groups, not both.")
        if loss != "log":
            raise InputError(
                "A form, a pinned exponent or dimensionless groups can be used only with positive tests and the log loss."
            )
        if self.exponents:
            return pinned_frame(sample, self.exponents, "mechanisms" in self._links(sample, loss))
        return dimensionless_frame(sample) if self.form is None else form_frame(sample, self.form)

    def _links(self, sample: Sample, loss: Loss) -> list[LinkName]:
        """Return the link of each run."""
        n_runs = min(self.n_runs, self.max_evaluations or DEFAULT_EVALUATIONS)
        has_units = any(map(has_dimension, sample.numeric))
        if self.link == "mechanisms" or (self.link == "auto" and loss == "log" and has_units):
            return ["mechanisms"] * n_runs
        if self.link != "auto" or not sample.is_positive:
            return ["product" if self.link == "product" else "sum"] * n_runs
        return ["sum" if run % _SUM_EVERY == 1 else "product" for run in range(max(n_runs, 2))]

    def _search_settings(self, sample: Sample) -> Settings:
        n_inputs = len(sample.numeric) + len(sample.categories)
        most_genes = (self.max_size or _NOMINAL_SIZE) // _SMALLEST_GENE
        return Settings(
            population_size=self.population_size,
            n_genes=self.n_genes or min(n_inputs, most_genes, _MOST_PLAIN_GENES) + _SPARE_GENES,
            head_length=self.head_length,
            functions=[name for name in FUNCTIONS if self.functions is None or name in self.functions],
            operator_rates=self.operator_rates or {},
            toolbox=self.toolbox,
        )


def _with_notes(member: FrontEquation, choice: Choice) -> Equation:
    notes = choice.notes if member is choice.chosen else ()
    return replace(member.equation, notes=(*member.equation.notes, *notes))
