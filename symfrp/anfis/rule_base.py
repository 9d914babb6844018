"""The fitted rules with their printed constants: the source of the equation, words, plots and .fis file."""

from dataclasses import dataclass

import numpy as np

from symfrp.anfis.memberships import Shape
from symfrp.anfis.scaling import Scale
from symfrp.anfis.training import Trained
from symfrp.equation import Variable

_DECIMALS = 6
_WORDS = {
    1: ["typical"],
    2: ["low", "high"],
    3: ["low", "medium", "high"],
    4: ["very low", "low", "high", "very high"],
    5: ["very low", "low", "medium", "high", "very high"],
}


@dataclass(frozen=True)
class RuleBase:
    """A trained fuzzy system. Every number is on the standard scales."""

    inputs: list[Scale]
    target: Scale
    shape: Shape
    ranges: np.ndarray
    """The range of each input, as (input, 2)."""
    sets: np.ndarray
    """The fuzzy sets, as (input, set, parameter): the centre, then the sizes."""
    rule_sets: np.ndarray
    """The set that each rule takes, as (rule, input)."""
    consequents: np.ndarray
    """The consequents, as (rule, term): the constant, then any slopes."""
    categories: list[tuple[Variable, list[float]]]
    """Each level's effect on the scale of the result: a factor if the target is logged, and otherwise a term."""

    def grades(self, place: int, z: np.ndarray) -> np.ndarray:
        """Return one input's memberships, as (set, point)."""
        centres, *sizes = self.sets[place].T[..., None]
        return np.exp(self.shape.log_grade(z - centres, *sizes))

    def set_names(self, place: int) -> list[str]:
        """Name one input's sets: by rank on a grid, and otherwise by where the centre lies in the tested range."""
        centres, (low, high) = self.sets[place, :, 0], self.ranges[place]
        if len(self.rule_sets) != len(centres) and len(centres) in _WORDS:
            return [_WORDS[len(centres)][rank] for rank in np.argsort(np.argsort(centres))]
        return [_WORDS[5][fifth] for fifth in np.clip((centres - low) / (high - low) * 5, 0, 4).astype(int)]


def make_rule_base(trained: Trained, inputs: list[Scale], target: Scale, categories: list[Variable]) -> RuleBase:
    """Return the trained network with its constants rounded, and the global law added into each rule."""
    network, premises = trained.network, trained.network.premises
    n_terms = len(network.terms)
    law, levels, departures = np.split(trained.coefficients, [n_terms, network.n_shared])
    centres, sizes = trained.sets[..., :1], np.exp(trained.sets[..., 1:])
    return RuleBase(
        inputs=inputs,
        target=target,
        shape=premises.shape,
        ranges=premises.ranges,
        sets=_rounded(np.concatenate([centres, sizes], axis=-1)),
        rule_sets=premises.rule_sets,
        consequents=_rounded(law + departures.reshape(-1, n_terms)),
        categories=level_tables(categories, levels, target),
    )


def _rounded(values: np.ndarray) -> np.ndarray:
    return values.round(_DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0


def level_tables(categories: list[Variable], levels: np.ndarray, target: Scale) -> list[tuple[Variable, list[float]]]:
    """Return each category's printed factors or terms, from the levels' coefficients on the standard scale."""
    effects = np.exp(levels * target.spread) if target.is_logged else levels * target.spread
    tables = np.split(effects, np.cumsum([len(each.levels) for each in categories]))
    return [
        (each, [float(f"{x:.{_DECIMALS}g}") for x in table]) for each, table in zip(categories, tables, strict=False)
    ]
