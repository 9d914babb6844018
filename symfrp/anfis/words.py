"""The rules in words, in the user's own variables. The numbers are rounded for reading; the equation has all digits."""

import numpy as np

from symfrp.algebra.expression import Expr, Name, call
from symfrp.algebra.monomials import Monomial, product_of, sum_of
from symfrp.algebra.printers import as_text
from symfrp.anfis.rule_base import RuleBase

_FIGURES = 3
_LEADING_FIGURES = 4


def natural_consequent(rules: RuleBase, rule: int) -> tuple[float, np.ndarray]:
    """Return the constant and slopes of a rule's output on the natural scales: ln x where logged, and otherwise x."""
    constant, *slopes = rules.consequents[rule]
    natural = np.array([rules.target.spread * w / x.spread for w, x in zip(slopes, rules.inputs, strict=False)])
    origins = np.array([x.origin for x in rules.inputs[: len(slopes)]])
    return float(rules.target.natural(constant) - natural @ origins), natural


def premise_words(rules: RuleBase, rule: int, with_centres: bool = False) -> str:
    """Return a rule's condition, such as `d is low AND fc is high`."""
    parts = []
    for place, (scale, chosen) in enumerate(zip(rules.inputs, rules.rule_sets[rule], strict=True)):
        centre = f" (about {_short(scale.original(rules.sets[place, chosen, 0]), _FIGURES):g})" if with_centres else ""
        parts.append(f"{scale.quantity.symbol} is {rules.set_names(place)[chosen]}{centre}")
    return " AND ".join(parts)


def rule_words(rules: RuleBase) -> list[str]:
    """Return each rule as one IF-THEN sentence."""
    factors = "".join(
        f", {'times the factor' if rules.target.is_logged else 'plus the term'} for {each.header}"
        for each, _ in rules.categories
    )
    return [
        f"IF {premise_words(rules, rule, with_centres=True)} "
        f"THEN {rules.target.quantity.symbol} = {as_text(_output(rules, rule))}{factors}"
        for rule in range(len(rules.rule_sets))
    ]


def _output(rules: RuleBase, rule: int) -> Expr:
    """Return a rule's output, centred on the inputs' typical values so that rounded numbers stay nearly right."""
    constant, *slopes = rules.consequents[rule]
    powers, terms = [], []
    for slope, scale in zip(natural_consequent(rules, rule)[1], rules.inputs[: len(slopes)], strict=True):
        x = Name(scale.quantity.symbol)
        centred = (
            call("div", x, scale.centre)
            if scale.is_logged
            else sum_of([Monomial(1.0, ((x, 1.0),)), Monomial(-scale.centre)])
        )
        if scale.is_logged and rules.target.is_logged:
            powers.append((centred, _short(slope, _FIGURES)))
        else:
            terms.append(
                Monomial(_short(slope, _FIGURES), ((call("ln", centred) if scale.is_logged else centred, 1.0),))
            )
    typical = _short(rules.target.original(constant), _LEADING_FIGURES)
    if rules.target.is_logged:
        if terms:
            powers.append((call("exp", sum_of(terms)), 1.0))
        return product_of(Monomial(typical, tuple(powers)))
    return sum_of([Monomial(typical), *terms])


def _short(value: float | np.ndarray, figures: int) -> float:
    return float(f"{float(value):.{figures}g}")
