"""ANFISRegressor: an adaptive neuro-fuzzy inference system as a scikit-learn estimator."""

from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from symfrp.anfis import readable
from symfrp.anfis.full import MOST_RULES, FullSettings
from symfrp.anfis.genetic import Genetic
from symfrp.anfis.hybrid import Hybrid
from symfrp.anfis.memberships import SHAPES
from symfrp.anfis.optimiser import Optimiser
from symfrp.anfis.rule_base import RuleBase, level_tables, make_rule_base
from symfrp.anfis.scaled_tests import scale_tests
from symfrp.anfis.scaling import Scale, fit_scale
from symfrp.anfis.steps import result_steps, rule_steps
from symfrp.anfis.support_vectors import SupportVectors
from symfrp.anfis.swarm import Swarm
from symfrp.anfis.training import REGULARIZATIONS, choose, train
from symfrp.anfis.words import rule_words
from symfrp.equation import Equation, Lookup, Step
from symfrp.equation.trends import read_trends
from symfrp.errors import InputError, quoted
from symfrp.fitting.effects import StudyEffects, estimate_effects
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.sample import Sample

OPTIMISERS: dict[str, type[Optimiser]] = {"hybrid": Hybrid, "ga": Genetic, "pso": Swarm, "svm": SupportVectors}
RULE_BASES = ("readable", "full", "paper")
MOST_INPUTS = 50

_FULL_SETTINGS = tuple(each.name for each in fields(FullSettings))
_FULL_OPTIONS = ("search", "step_size")
_PAPER_SETTINGS = {"log_inputs": False, "early_stopping": False}
_PAPER_OPTIONS: dict[str, dict[str, Any]] = {
    "ga": {"search": "all", "selection": "roulette", "crossover": "uniform", "mutation": "bits", "mutation_rate": 0.01},
    "pso": {"search": "all", "inertia": 0.5, "damping": 0.98, "cognitive": 1, "social": 2},
}

_LEVEL_RIDGE = 1e-3
"""The levels of a category add up to a constant, so their solve needs a ridge."""


class ANFISRegressor(EquationRegressor):
    """An adaptive neuro-fuzzy inference system: a Takagi-Sugeno rule base, fitted as an Equation.

    By default it has at most four rules, with round numbers. The parameters from `membership` to `log_inputs`, except
    `max_iter`, belong to the full rule base, and giving one selects it. There, any of `n_rules`, `radius`,
    `n_memberships`, `regularization` and `log_inputs` that is left at None is chosen on studies held out inside the
    training data.

    Parameters
    ----------
    rule_base : {"readable", "full", "paper"}, optional
        "readable" gives a few short rules. In "full", each rule tests every input. "paper" is "full" with the settings
        of the literature.
    max_rules : int, optional
        The most rules of a readable rule base, from 1 to 4. By default 4.
    monotonic_cst : dict or list, optional
        For a readable rule base, by header: 1 if the result may never fall with the input, and -1 if it may never rise.
    optimizer : {"hybrid", "ga", "pso", "svm"}, default="hybrid"
        What trains the fuzzy sets: Jang's hybrid rule, a genetic algorithm, a particle swarm or support vectors.
    optimizer_options : dict, optional
        That optimiser's own options, such as `{"population_size": 50}`.
    membership : {"gaussian", "bell", "triangular", "trapezoidal"}, default="gaussian"
        The shape of the fuzzy sets.
    consequent : {"linear", "constant"}, default="linear"
        The output of each rule.
    partition : {"fcm", "subtractive", "grid"}, default="fcm"
        Where the rules start: fuzzy c-means, subtractive clustering or a grid.
    n_rules : int, optional
        The number of rules, for "fcm".
    radius : float, optional
        A cluster's radius as a share of each input's range, for "subtractive".
    n_memberships : int, optional
        The sets for each input, for "grid".
    bell_exponent : float or None, default=2.0
        The exponent of a bell; None to learn it.
    regularization : float, optional
        How strongly each rule is shrunk towards one global law.
    max_iter : int, optional
        The most iterations of training. By default 100 for "hybrid", and otherwise 60.
    early_stopping : bool, default=True
        Whether to train only for as long as it helps on held-out studies.
    log_inputs : bool, optional
        Whether the rules use the logarithms of the positive inputs.
    log_target : bool, optional
        Whether the rules give the logarithm of the result. By default they do when every test is positive.
    study_effects : bool, default=True
        Whether to allow for correlated errors among the tests of one study, and among replicates.
    handle_unknown : {"error", "pooled"}, default="error"
        At `predict`, a new category level is an error, or takes the pooled factor.
    random_state : int, RandomState or None, default=0
        The seed. The same seed gives the same model.

    Attributes
    ----------
    equation_ : Equation
        The model, with named steps for each rule.
    rules_ : list of str
        The rules in words.
    rule_base_ : ReadableRules, RuleBase or None
        The sets and the laws as numbers; None if no numeric input varies.
    history_ : DataFrame
        The error after each iteration, in the columns training and held_out. Only a full rule base has the second.
    n_rules_ : int
        The number of rules.
    regularization_ : float
        The regularisation that was used; 0 for a readable rule base.
    best_iteration_ : int
        How many iterations were kept.
    n_iter_ : int
        How many iterations were tried.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from symfrp import ANFISRegressor
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"d (mm)": rng.uniform(150, 600, 60), "fc (MPa)": rng.uniform(20, 80, 60)})
    >>> y = (0.05 * X["d (mm)"] * np.sqrt(X["fc (MPa)"])).rename("V (kN)")
    >>> model = ANFISRegressor().fit(X, y)
    >>> model.rules_
    ['One rule, for all the tests: V = 0.05 * d * sqrt(fc)']
    >>> model.predict(pd.DataFrame({"d (mm)": [400], "fc (MPa)": [36]})).round(1)
    array([120.])
    """

    def __init__(
        self,
        *,
        rule_base: str | None = None,
        max_rules: int | None = None,
        monotonic_cst: Any = None,
        optimizer: str = "hybrid",
        optimizer_options: Mapping[str, Any] | None = None,
        membership: str | None = None,
        consequent: str | None = None,
        partition: str | None = None,
        n_rules: int | None = None,
        radius: float | None = None,
        n_memberships: int | None = None,
        bell_exponent: float | None = 2.0,
        regularization: float | None = None,
        max_iter: int | None = None,
        early_stopping: bool | None = None,
        log_inputs: bool | None = None,
        log_target: bool | None = None,
        study_effects: bool = True,
        handle_unknown: str = "error",
        random_state: Any = 0,
    ) -> None:
        self.rule_base = rule_base
        self.max_rules = max_rules
        self.monotonic_cst = monotonic_cst
        self.optimizer = optimizer
        self.optimizer_options = optimizer_options
        self.membership = membership
        self.consequent = consequent
        self.partition = partition
        self.n_rules = n_rules
        self.radius = radius
        self.n_memberships = n_memberships
        self.bell_exponent = bell_exponent
        self.regularization = regularization
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.log_inputs = log_inputs
        self.log_target = log_target
        self.study_effects = study_effects
        self.handle_unknown = handle_unknown
        self.random_state = random_state

    def check_settings(self) -> None:
        """Raise an InputError for any parameter that is invalid for any set of tests."""
        self._require_choice("optimizer", *OPTIMISERS)
        choices = {
            "rule_base": RULE_BASES,
            "membership": tuple(SHAPES),
            "consequent": ("linear", "constant"),
            "partition": ("fcm", "subtractive", "grid"),
        }
        for name in (each for each in choices if getattr(self, each) is not None):
            self._require_choice(name, *choices[name])
        self._require_whole("max_rules", 1, readable.MOST_RULES, optional=True)
        self._require_kind("monotonic_cst", Collection, "a dict by header, or one entry for each input")
        self._require_whole("n_rules", 1, MOST_RULES, optional=True)
        self._require_whole("n_memberships", 2, MOST_RULES, optional=True)
        self._require_whole("max_iter", 0, optional=True)
        self._require_number("radius", 0.01, 10, optional=True)
        self._require_number("bell_exponent", 0.5, 10, optional=True)
        self._require_number("regularization", 0, 1e12, optional=True)
        self._require_flag("early_stopping", "log_inputs", "log_target", "study_effects")
        self._require_kind("optimizer_options", Mapping, "a dict of the optimiser's options")
        self._check_rule_base()
        self._make_optimiser()

    def _check_rule_base(self) -> None:
        if self.is_readable:
            if given := self._given_for_full:
                raise InputError(f'{quoted(given)} cannot apply to rule_base="readable". Use rule_base="full".')
            return
        if self.max_rules is not None:
            raise InputError(f'max_rules applies to rule_base="readable". For "{self._rule_base}", set n_rules.')
        if self.monotonic_cst is not None and len(self.monotonic_cst):
            raise InputError(f'Only rule_base="readable" can keep a trend; this one is "{self._rule_base}".')
        own = self._full_settings.partition
        for name, partition in (("n_rules", "fcm"), ("radius", "subtractive"), ("n_memberships", "grid")):
            if getattr(self, name) is not None and own != partition:
                raise InputError(f'{name} applies to partition="{partition}", not to "{own}".')
        if self.optimizer == "svm" and own != "fcm":
            raise InputError('optimizer="svm" places its own rules: leave partition at its default, and set n_rules.')

    @property
    def is_readable(self) -> bool:
        """Whether these parameters give the readable rule base."""
        return self._rule_base == "readable"

    @property
    def _given_for_full(self) -> list[str]:
        options = [name for name in _FULL_OPTIONS if name in (self.optimizer_options or {})]
        return [*(name for name in _FULL_SETTINGS if getattr(self, name) is not None), *options]

    @property
    def _rule_base(self) -> str:
        return self.rule_base or ("full" if self._given_for_full else "readable")

    @property
    def _full_settings(self) -> FullSettings:
        given = {name: getattr(self, name) for name in _FULL_SETTINGS if getattr(self, name) is not None}
        return FullSettings(**(_PAPER_SETTINGS | given if self._rule_base == "paper" else given))

    def _make_optimiser(self) -> Optimiser:
        kind, options = OPTIMISERS[self.optimizer], dict(self.optimizer_options or {})
        known = [each.name for each in fields(kind)]
        if unknown := options.keys() - known:
            raise InputError(f"optimizer_options has {quoted(unknown)}; {self.optimizer} takes {quoted(known)}.")
        return kind(**(_PAPER_OPTIONS.get(self.optimizer, {}) | options if self._rule_base == "paper" else options))

    def _inputs_to_keep(self, sample: Sample) -> Collection[str]:
        return [each.symbol for each in read_trends(sample.variables, self.monotonic_cst)]

    def _fit_equation(self, sample: Sample) -> Equation:
        if len(sample.numeric) > MOST_INPUTS:
            raise InputError(f"ANFIS takes at most {MOST_INPUTS} numeric inputs; there are {len(sample.numeric)}.")
        if self.log_target and not sample.is_positive:
            raise InputError(f'log_target needs every "{sample.result.header}" to be positive.')
        is_paper, seed = self._rule_base == "paper", self._draw_seed()
        is_logged = sample.is_positive and not is_paper if self.log_target is None else self.log_target
        trends = {each.header: sign for each, sign in read_trends(sample.variables, self.monotonic_cst).items()}
        settings = self._recorded_settings(random_state=seed, rule_base=self._rule_base, monotonic_cst=trends or None)
        optimiser = self._make_optimiser()
        iterations = optimiser.default_iterations if self.max_iter is None else self.max_iter
        if self.is_readable and sample.numeric:
            equation = self._fit_readable(sample, optimiser, iterations, is_logged, seed)
        else:
            equation = self._fit_full(sample, optimiser, iterations, is_logged, seed)
        return equation.with_provenance(method="anfis", settings=settings)

    def _fit_readable(
        self, sample: Sample, optimiser: Optimiser, iterations: int, is_logged: bool, seed: int
    ) -> Equation:
        most_rules, trends = self.max_rules or readable.MOST_RULES, read_trends(sample.variables, self.monotonic_cst)
        found = readable.fit_rules(
            sample, optimiser, iterations, most_rules, is_logged, self.study_effects, trends, seed
        )
        self.rule_base_: readable.ReadableRules | RuleBase | None = found.rules
        self.rules_ = found.written.rules.words
        self.n_rules_ = len(self.rules_)
        self.regularization_ = 0.0
        self.best_iteration_, self.n_iter_ = found.best_iteration, len(found.errors) - 1
        self.history_ = pd.DataFrame({"training": found.errors, "held_out": np.nan}).rename_axis("iteration")
        notes = []
        if found.lost_to_trends:
            notes.append("A rule base that fitted better was given up, because a stated trend was not proved for it.")
        elif self.n_iter_ and not self.best_iteration_:
            notes.append(
                f"The {self.optimizer} search changed nothing: in {self.n_iter_} iterations it found no rule that the "
                "tests support. This is the untrained start, which is one law."
            )
        chosen = {"rules": self.n_rules_, "iterations": self.best_iteration_}
        equation = sample.equation(found.written.steps, chosen=chosen, fuzzy_rules=found.written.rules.model_dump())
        return replace(equation, notes=tuple(notes))

    def _fit_full(self, sample: Sample, optimiser: Optimiser, iterations: int, is_logged: bool, seed: int) -> Equation:
        own = self._full_settings
        own.check_size(sample)
        target = fit_scale(sample.result, sample.y, is_logged)
        effects = estimate_effects(sample, target.standard(sample.y), self.study_effects and self._rule_base != "paper")
        if not sample.numeric:
            return sample.equation(self._without_rules(sample, effects, target))

        regularizations = REGULARIZATIONS if own.regularization is None else (float(own.regularization),)
        starts = own.candidates(sample, effects, target, self.bell_exponent, seed)
        candidate = choose(list(starts), regularizations, seed)
        trained = train(candidate, optimiser, iterations, own.early_stopping, regularizations, seed)
        self.rule_base_ = rules = make_rule_base(trained, candidate.scales, target, sample.categories)
        self.rules_ = rule_words(rules)
        self.n_rules_ = len(rules.rule_sets)
        self.regularization_ = trained.network.regularization
        self.best_iteration_ = len(trained.costs) - 1
        self.n_iter_ = max(len(trained.costs), len(trained.held_out_costs)) - 1
        costs = pd.DataFrame(
            {"training": pd.Series(trained.costs), "held_out": pd.Series(trained.held_out_costs, dtype=float)}
        )
        self.history_ = (np.sqrt(costs) * target.spread).rename_axis("iteration")
        chosen = {"rules": self.n_rules_, "regularization": self.regularization_, "iterations": self.best_iteration_}
        equation = sample.equation(rule_steps(sample, rules), chosen=chosen)
        return equation if self.best_iteration_ else replace(equation, notes=(self._untrained_note(),))

    def _untrained_note(self) -> str:
        if self.n_iter_:
            why = f"Early stopping kept none of the {self.n_iter_} iterations of {self.optimizer} training"
        else:
            why = f"There was no {self.optimizer} training"
        return f"{why}: the fuzzy sets are the untrained start, and only the rules' consequents are fitted."

    def _without_rules(self, sample: Sample, effects: StudyEffects, target: Scale) -> list[Step | Lookup]:
        """Fit only a constant and the categories' effects, when there is no numeric input."""
        self.rule_base_ = None
        self.rules_ = []
        self.regularization_ = 0.0
        self.n_rules_ = self.n_iter_ = self.best_iteration_ = 0
        self.history_ = pd.DataFrame(columns=["training", "held_out"])
        tests = scale_tests(sample, effects, target, False)[1]
        levels, residuals = effects.whiten(tests.levels.T), effects.whiten(tests.target)
        solved = np.linalg.solve(levels.T @ levels + _LEVEL_RIDGE * np.eye(len(tests.levels)), levels.T @ residuals)
        return result_steps(sample, target, [], level_tables(sample.categories, solved, target))
