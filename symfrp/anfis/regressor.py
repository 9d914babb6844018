"""ANFISRegressor: an adaptive neuro-fuzzy inference system as a scikit-learn estimator."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from symfrp.anfis import partitions
from symfrp.anfis.genetic import Genetic
from symfrp.anfis.hybrid import Hybrid
from symfrp.anfis.memberships import SHAPES
from symfrp.anfis.network import Network
from symfrp.anfis.optimiser import Optimiser
from symfrp.anfis.premises import Premises
from symfrp.anfis.rule_base import RuleBase, level_tables, make_rule_base
from symfrp.anfis.scaled import scale_tests
from symfrp.anfis.scaling import Scale, fit_scale
from symfrp.anfis.steps import result_steps, rule_steps
from symfrp.anfis.support_vectors import SupportVectors
from symfrp.anfis.swarm import Swarm
from symfrp.anfis.training import REGULARIZATIONS, Candidate, choose, train
from symfrp.anfis.words import rule_words
from symfrp.equation import Equation, Lookup, Step
from symfrp.errors import InputError, quoted
from symfrp.fitting.effects import StudyEffects, estimate_effects
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.sample import Sample

OPTIMISERS: dict[str, type[Optimiser]] = {"hybrid": Hybrid, "ga": Genetic, "pso": Swarm, "svm": SupportVectors}
MOST_RULES, MOST_INPUTS, MOST_UNKNOWNS = 250, 50, 2_500

_RULE_COUNTS = (2, 3, 4, 6, 8)
_RADII = (1.0, 0.8, 0.6, 0.45, 0.3)
_SET_COUNTS = (2, 3, 4)
_MOST_CHOSEN_RULES = 30
_LEAST_TESTS_A_RULE = 5
_RANGE_STEPS = 64
"""A range is widened to a multiple of one over this, so that the equation prints it exactly."""
_LEVEL_RIDGE = 1e-3
"""The levels of a category add up to a constant, so their solve needs a ridge."""


class ANFISRegressor(EquationRegressor):
    """An adaptive neuro-fuzzy inference system: a Takagi-Sugeno rule base, fitted as an Equation.

    Any of `n_rules`, `radius`, `n_memberships`, `regularization` and `log_inputs` that is left at None is chosen on
    studies held out inside the training data.

    Parameters
    ----------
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
        How hard each rule is shrunk towards one global law.
    max_iter : int, optional
        The most iterations of training. By default 100 for "hybrid", and otherwise 60.
    early_stopping : bool, default=True
        Whether to train only for as long as it helps on held-out studies.
    log_inputs : bool, optional
        Whether the rules see the logarithms of the positive inputs.
    log_target : bool, optional
        Whether the rules give the logarithm of the result. By default they do when every test is positive.
    study_effects : bool, default=True
        Whether to allow for the tests of one study, and replicates, erring together.
    handle_unknown : {"error", "pooled"}, default="error"
        At `predict`, a new category level is an error, or takes the pooled factor.
    random_state : int, RandomState or None, default=0
        One seed gives one model.

    Attributes
    ----------
    equation_ : Equation
        The model, with named steps for each rule.
    rules_ : list of str
        The rules in words.
    rule_base_ : RuleBase or None
        The sets and consequents as arrays; None if no numeric input varies.
    history_ : DataFrame
        The root of the cost after each iteration, in the columns training and held_out.
    n_rules_ : int
        The number of rules.
    regularization_ : float
        The regularisation that was used.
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
    >>> model = ANFISRegressor(n_rules=2).fit(X, y)
    >>> len(model.rules_)
    2
    >>> model.predict(pd.DataFrame({"d (mm)": [400], "fc (MPa)": [36]})).round(1)
    array([120.])
    """

    def __init__(
        self,
        *,
        optimizer: str = "hybrid",
        optimizer_options: Mapping[str, Any] | None = None,
        membership: str = "gaussian",
        consequent: str = "linear",
        partition: str = "fcm",
        n_rules: int | None = None,
        radius: float | None = None,
        n_memberships: int | None = None,
        bell_exponent: float | None = 2.0,
        regularization: float | None = None,
        max_iter: int | None = None,
        early_stopping: bool = True,
        log_inputs: bool | None = None,
        log_target: bool | None = None,
        study_effects: bool = True,
        handle_unknown: str = "error",
        random_state: Any = 0,
    ) -> None:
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
        """Raise an InputError for any parameter that is wrong whatever the tests are."""
        self._require_choice("optimizer", *OPTIMISERS)
        self._require_choice("membership", *SHAPES)
        self._require_choice("consequent", "linear", "constant")
        self._require_choice("partition", "fcm", "subtractive", "grid")
        self._require_whole("n_rules", 1, MOST_RULES, optional=True)
        self._require_whole("n_memberships", 2, MOST_RULES, optional=True)
        self._require_whole("max_iter", 0, optional=True)
        self._require_number("radius", 0.01, 10, optional=True)
        self._require_number("bell_exponent", 0.5, 10, optional=True)
        self._require_number("regularization", 0, 1e12, optional=True)
        self._require_flag("early_stopping", "log_inputs", "log_target", "study_effects")
        self._require_kind("optimizer_options", Mapping, "a dict of the optimiser's options")
        for name, partition in (("n_rules", "fcm"), ("radius", "subtractive"), ("n_memberships", "grid")):
            if getattr(self, name) is not None and self.partition != partition:
                raise InputError(f'{name} applies to partition="{partition}", not to "{self.partition}".')
        if self.optimizer == "svm" and self.partition != "fcm":
            raise InputError('optimizer="svm" places its own rules: leave partition at its default, and set n_rules.')
        self._make_optimiser()

    def _make_optimiser(self) -> Optimiser:
        kind, options = OPTIMISERS[self.optimizer], dict(self.optimizer_options or {})
        known = [each.name for each in fields(kind)]
        if unknown := options.keys() - known:
            raise InputError(f"optimizer_options has {quoted(unknown)}; {self.optimizer} takes {quoted(known)}.")
        return kind(**options)

    def _check_size(self, sample: Sample) -> None:
        n_inputs = len(sample.numeric)
        if n_inputs > MOST_INPUTS:
            raise InputError(f"ANFIS takes at most {MOST_INPUTS} numeric inputs; there are {n_inputs}.")
        if self.log_target and not sample.is_positive:
            raise InputError(f'log_target needs every "{sample.result.header}" to be positive.')
        n_rules = (self.n_memberships or 2) ** n_inputs if self.partition == "grid" else self.n_rules or 1
        unknowns = n_rules * (n_inputs + 1 if self.consequent == "linear" else 1)
        if n_rules > MOST_RULES or unknowns > MOST_UNKNOWNS:
            raise InputError(
                f"These settings need {n_rules:,} rules with {unknowns:,} coefficients on {n_inputs} inputs; the "
                f'limits are {MOST_RULES} and {MOST_UNKNOWNS:,}. Use partition="fcm", or fewer rules or inputs.'
            )
        if (self.n_rules or 1) > len(sample):
            raise InputError(f"n_rules={self.n_rules} needs at least as many tests; there are only {len(sample)}.")

    def _fit_equation(self, sample: Sample) -> Equation:
        self._check_size(sample)
        seed, optimiser = self._draw_seed(), self._make_optimiser()
        target = fit_scale(sample.result, sample.y, sample.is_positive if self.log_target is None else self.log_target)
        effects = estimate_effects(sample, target.standard(sample.y), self.study_effects)
        provenance: dict[str, Any] = {"method": "anfis", "settings": self._recorded_settings(random_state=seed)}
        if not sample.numeric:
            return sample.equation(self._without_rules(sample, effects, target), **provenance)

        regularizations = REGULARIZATIONS if self.regularization is None else (float(self.regularization),)
        candidate = choose(list(self._candidates(sample, effects, target, seed)), regularizations, seed)
        iterations = optimiser.default_iterations if self.max_iter is None else self.max_iter
        trained = train(candidate, optimiser, iterations, self.early_stopping, regularizations, seed)
        rules = make_rule_base(trained, candidate.scales, target, sample.categories)
        self.rule_base_: RuleBase | None = rules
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
        equation = sample.equation(rule_steps(sample, rules), **provenance, chosen=chosen)
        return equation if self.best_iteration_ else replace(equation, notes=(self._untrained_note(),))

    def _untrained_note(self) -> str:
        if self.n_iter_:
            why = f"Early stopping kept none of the {self.n_iter_} iterations of {self.optimizer} training"
        else:
            why = f"There was no {self.optimizer} training"
        return f"{why}: the fuzzy sets are the untrained start, and only the rules' consequents are fitted."

    def _without_rules(self, sample: Sample, effects: StudyEffects, target: Scale) -> list[Step | Lookup]:
        """With nothing to be fuzzy about, only a constant and the categories' effects are left."""
        self.rule_base_ = None
        self.rules_ = []
        self.regularization_ = 0.0
        self.n_rules_ = self.n_iter_ = self.best_iteration_ = 0
        self.history_ = pd.DataFrame(columns=["training", "held_out"])
        tests = scale_tests(sample, effects, target, False)[1]
        levels, residuals = effects.whiten(tests.levels.T), effects.whiten(tests.target)
        solved = np.linalg.solve(levels.T @ levels + _LEVEL_RIDGE * np.eye(len(tests.levels)), levels.T @ residuals)
        return result_steps(sample, target, [], level_tables(sample.categories, solved, target))

    def _candidates(self, sample: Sample, effects: StudyEffects, target: Scale, seed: int) -> Iterator[Candidate]:
        can_log = any(each.range[0] > 0 for each in sample.numeric)
        choices = [True, False] if can_log else [False]
        for log_inputs in choices if self.log_inputs is None else [self.log_inputs]:
            scales, tests = scale_tests(sample, effects, target, log_inputs)
            lows = np.floor(tests.inputs.min(axis=1) * _RANGE_STEPS)
            highs = np.ceil(tests.inputs.max(axis=1) * _RANGE_STEPS)
            ranges = np.column_stack([lows, highs]) / _RANGE_STEPS
            for rule_sets, centres, half_widths in self._partitions(tests.inputs, np.random.default_rng(seed)):
                premises = Premises(SHAPES[self.membership], rule_sets, ranges, self.bell_exponent)
                network = Network(premises, tests, self.consequent == "linear", 0.0)
                yield Candidate(scales, network, premises.make_sets(centres, half_widths))

    def _partitions(self, inputs: np.ndarray, rng: np.random.Generator) -> list[partitions.Partition]:
        """The fewest rules first."""
        n_inputs, n_tests = inputs.shape
        if self.partition == "grid":
            affordable = [n for n in _SET_COUNTS if n == 2 or n**n_inputs <= _MOST_CHOSEN_RULES]
            ranges = np.column_stack([inputs.min(axis=1), inputs.max(axis=1)])
            return [partitions.grid(ranges, n) for n in ([self.n_memberships] if self.n_memberships else affordable)]
        if self.partition == "subtractive":
            most = min(MOST_RULES, MOST_UNKNOWNS // (n_inputs + 1)) if self.radius else _MOST_CHOSEN_RULES
            return [
                partitions.subtractive(inputs, each, most, rng) for each in ([self.radius] if self.radius else _RADII)
            ]
        counts = (
            [self.n_rules] if self.n_rules else [n for n in _RULE_COUNTS if _LEAST_TESTS_A_RULE * n <= n_tests] or [1]
        )
        return [partitions.fuzzy_c_means(inputs, n, rng) for n in counts]
