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


class ANFISRegressor(EquationRegressor):
    """A Takagi-Sugeno rule base, fitted as an Equation. docs/anfis.md describes the parameters and the method.

    A parameter left at None (`n_rules`, `radius`, `n_memberships`, `regularization`, `log_inputs`) is chosen on studies
    held out inside the training data.

    Attributes
    ----------
    equation_ : the model, with named steps for each rule.
    rules_ : the rules in words.
    rule_base_ : the sets and consequents as arrays; None if no numeric input varies.
    history_ : a DataFrame of the cost after each iteration, on the training data and on held-out studies.
    n_rules_, regularization_, best_iteration_ : what was chosen.
    n_iter_ : how many iterations were tried.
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
        self.rules_, self.n_rules_ = rule_words(rules), len(rules.rule_sets)
        self.regularization_, self.best_iteration_ = trained.network.regularization, len(trained.costs) - 1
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
        self.rule_base_, self.rules_, self.n_rules_, self.regularization_ = None, [], 0, 0.0
        self.n_iter_ = self.best_iteration_ = 0
        self.history_ = pd.DataFrame(columns=["training", "held_out"])
        tests = scale_tests(sample, effects, target, False)[1]
        levels, misses = effects.whiten(tests.levels.T), effects.whiten(tests.target)
        solved = np.linalg.solve(levels.T @ levels + 1e-3 * np.eye(len(tests.levels)), levels.T @ misses)
        return result_steps(sample, target, [], level_tables(sample.categories, solved, target))

    def _candidates(self, sample: Sample, effects: StudyEffects, target: Scale, seed: int) -> Iterator[Candidate]:
        can_log = any(each.range[0] > 0 for each in sample.numeric)
        for log_inputs in [self.log_inputs] if self.log_inputs is not None else [True, False][not can_log :]:
            scales, tests = scale_tests(sample, effects, target, log_inputs)
            # Outward to short numbers, which the equation prints.
            ranges = (
                np.column_stack([np.floor(tests.inputs.min(axis=1) * 64), np.ceil(tests.inputs.max(axis=1) * 64)]) / 64
            )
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
        counts = [self.n_rules] if self.n_rules else [n for n in _RULE_COUNTS if 5 * n <= n_tests] or [1]
        return [partitions.fuzzy_c_means(inputs, n, rng) for n in counts]
