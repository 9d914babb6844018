"""A rule base as the named steps of an Equation."""

from collections.abc import Sequence

from symfrp.algebra.expression import Expr, Name
from symfrp.algebra.monomials import Monomial, sum_of
from symfrp.algebra.parser import parse_formula
from symfrp.algebra.printers import as_text, number_text
from symfrp.anfis.premises import FAINTEST, FALLBACK_LEVEL, FALLBACK_SHARPNESS
from symfrp.anfis.rule_base import RuleBase
from symfrp.anfis.scaling import Scale
from symfrp.anfis.words import premise_words
from symfrp.equation import Lookup, Step
from symfrp.fitting.layout import Levels, product_steps, sum_steps
from symfrp.fitting.sample import Sample

_TERMS_A_STEP = 40
_MOST_UNCAPPED_RULES = 10
"""With more rules than this, the interval bounds on the weighted mean grow too wide for a proof."""


class _Steps:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.steps = sample, list[Step]()

    def add(self, name: str, formula: Expr | str, description: str) -> str:
        symbol = self.sample.new_symbol(name, [step.symbol for step in self.steps])
        tree = parse_formula(formula) if isinstance(formula, str) else formula
        self.steps.append(Step(symbol=symbol, formula=tree, description=description))
        return symbol

    def total(self, name: str, terms: Sequence[str]) -> str:
        """Return the text of a sum, with partial sums as steps when it is too long for one formula."""
        if len(terms) > _TERMS_A_STEP:
            parts = [terms[start : start + _TERMS_A_STEP] for start in range(0, len(terms), _TERMS_A_STEP)]
            terms = [self.add(f"{name}{i}", " + ".join(part), "partial sum") for i, part in enumerate(parts, start=1)]
        return " + ".join(terms)


def rule_steps(sample: Sample, rules: RuleBase) -> list[Step | Lookup]:
    """Return the steps: standardised inputs, each rule's strength and output, their weighted mean, and the result."""
    steps = _Steps(sample)
    inputs = [
        steps.add(f"z_{scale.quantity.symbol}", scale.formula, f"{scale.quantity.header}, standardised")
        for scale in rules.inputs
    ]
    numbers = range(1, len(rules.rule_sets) + 1)
    logs = [
        steps.add(f"L{n}", _log_strength(steps, rules, n, inputs), _about(rules, n))
        for n in numbers
        if len(numbers) > 1
    ]
    outputs = [steps.add(f"f{n}", _consequent(rules, n, inputs), f"rule {n}: output") for n in numbers]
    blend = outputs[0]
    if logs:
        # The min and max below never change a value. They state bounds that interval arithmetic cannot derive,
        # so that `check` can prove the whole equation.
        top = steps.add("Lmax", f"max({', '.join(logs)})", "the greatest log strength")
        weights = [
            steps.add(f"w{n}", f"exp(min({log} - {top}, 0))", f"rule {n}: weight")
            for n, log in zip(numbers, logs, strict=True)
        ]
        weighted = steps.total("N", [f"{weight} * {output}" for weight, output in zip(weights, outputs, strict=True)])
        mean = f"({weighted}) / max({steps.total('W', weights)}, 1)"
        if len(outputs) > _MOST_UNCAPPED_RULES:
            mean = f"min(max({mean}, min({', '.join(outputs)})), max({', '.join(outputs)}))"
        blend = steps.add("F", mean, "the rules' weighted mean")
    return [*steps.steps, *result_steps(sample, rules.target, [(Name(blend), rules.target.spread)], rules.categories)]


def result_steps(sample: Sample, target: Scale, terms: list[tuple[Expr, float]], levels: Levels) -> list[Step | Lookup]:
    """Return the last steps, which convert from the standard scale to the user's units and apply the categories."""
    if target.is_logged:
        return product_steps(sample, target.centre, [], terms, levels)
    return sum_steps(sample, target.centre, terms, levels)


def _about(rules: RuleBase, number: int) -> str:
    return f"rule {number}: log strength of {premise_words(rules, number - 1)}"


def _log_strength(steps: _Steps, rules: RuleBase, number: int, inputs: list[str]) -> str:
    parts, squares = [], []
    for place, (z, chosen) in enumerate(zip(inputs, rules.rule_sets[number - 1], strict=True)):
        centre, *sizes = rules.sets[place, chosen]
        offset = f"({as_text(sum_of([Monomial(1.0, ((Name(z), 1.0),)), Monomial(-centre)]))})"
        parts.append(rules.shape.formula.format(*map(number_text, sizes), offset=offset))
        squares.append(f"({offset} / {number_text(rules.ranges[place, 1] - rules.ranges[place, 0])})^2")
    if not rules.shape.has_edges:
        return f"-{' - '.join(parts)}"
    strength = steps.add(f"s{number}", " * ".join(parts), f"rule {number}: strength")
    distance = steps.add(f"D{number}", f"({' + '.join(squares)}) / {len(squares)}", f"rule {number}: squared distance")
    fallback = f"{number_text(FALLBACK_LEVEL)} - {number_text(FALLBACK_SHARPNESS)} * {distance}"
    return f"ln({strength}) if {strength} > {FAINTEST} else {fallback}"


def _consequent(rules: RuleBase, number: int, inputs: list[str]) -> Expr:
    constant, *slopes = rules.consequents[number - 1].tolist()
    return sum_of(
        [Monomial(constant), *(Monomial(slope, ((Name(z), 1.0),)) for slope, z in zip(slopes, inputs, strict=False))]
    )
