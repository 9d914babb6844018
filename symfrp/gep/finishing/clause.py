"""A fitted model laid out as a clause: a named step for each ratio, modifier and mechanism, and then their product."""

from collections.abc import Sequence
from functools import partial, reduce

from symfrp.algebra.expression import Call, Expr, Name, Number, call, names_in, substitute
from symfrp.algebra.monomials import Monomial, multiplied, product_of
from symfrp.algebra.noise import without_noise
from symfrp.algebra.tidy import multiple_of
from symfrp.equation import Lookup, Step
from symfrp.equation.wording import share_text
from symfrp.fitting.layout import Levels, level_tables
from symfrp.gep.finishing.mechanisms import Mechanism, Mechanisms
from symfrp.gep.finishing.references import neatened
from symfrp.gep.finishing.terms import Term
from symfrp.gep.search.inputs import PURE, modifier_for
from symfrp.gep.search.problem import Problem
from symfrp.units.dimensions import FORCE, STRESS

_MOST_FIGURES = 4

Inside = dict[str, tuple[Expr, float]]
"""By an input's symbol, what a mechanism holds in its place, and to what power."""


def clause_steps(
    problem: Problem, constant: float, mechanisms: Mechanisms, modifiers: Sequence[tuple[Term, float]], levels: Levels
) -> list[Step | Lookup]:
    """Return the steps of constant * level factors * shared modifiers * joined mechanisms."""
    clause, result = _Clause(problem), problem.sample.result
    clause.steps += level_tables(problem.sample, levels, "k", pooled=1.0)
    factors: list[Expr] = [Name(step.symbol) for step in clause.steps]
    if problem.constraints.frame.known:  # the form is the mechanism, and this is its one modifier
        factors += [clause.modifier_formula(term, weight) for term, weight in modifiers]
        product = reduce(Monomial.times, (multiple_of(each, 1.0) for each in factors), Monomial(constant))
        return [*clause.steps, Step(symbol=result.symbol, formula=product_of(product))]

    inside: Inside = {}
    for term, weight in modifiers:
        if written := written_inside(problem, term, weight, mechanisms):
            inside |= written
        else:
            factors.append(clause.add_modifier(term, weight))
    mechanisms = mechanisms.scaled(constant)
    if len(mechanisms.members) > 1:
        shares = [share_text(each, mechanisms.join == "min") for each in mechanisms.shares(problem)]
        parts: list[Expr] = [
            clause.add_mechanism(each, inside, share) for each, share in zip(mechanisms.members, shares, strict=True)
        ]
        base = call("min", *parts) if mechanisms.join == "min" else reduce(partial(call, "add"), parts)
    else:
        base = clause.mechanism_formula(mechanisms.members[0], inside) if mechanisms.members else Number(constant)
        if factors:
            base = clause.add(f"{result.symbol}_0", base, result.unit, "the value when every modifier is 1")
    whole = multiplied([*factors, base])
    return [*clause.steps, Step(symbol=result.symbol, formula=whole)]


class _Clause:
    """The steps written so far."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.steps: list[Step | Lookup] = []
        self._written: dict[str, Expr] = {}
        """The expression that is written for each terminal used so far."""

    def add(self, name: str, formula: Expr, unit: str, description: str) -> Name:
        symbol = self.problem.sample.new_symbol(name, [step.symbol for step in self.steps])
        self.steps.append(Step(symbol=symbol, formula=formula, unit=unit, description=description))
        return Name(symbol)

    def add_modifier(self, term: Term, weight: float) -> Name:
        terminals = [self.problem.vocabulary.terminals[name] for name in names_in(term.formula)]
        inputs = [each.symbol for each in terminals[0].inputs]
        subject = "_".join(inputs) if len(inputs) == 2 else inputs[0]
        places = sorted({each.place for terminal in terminals for each in terminal.inputs})
        about = modifier_for(self.problem.sample.numeric[place] for place in places)
        return self.add(f"k_{subject}", self.modifier_formula(term, weight), PURE, about)

    def modifier_formula(self, term: Term, weight: float) -> Expr:
        if term.role == "multiple":
            formula = call("exp", _times(weight, term.formula))
        elif weight < 0 and (inverse := self._inverse(term.formula)) is not None:
            formula = product_of(Monomial(1.0, ((inverse, -weight),)))
        else:
            formula = product_of(Monomial(1.0, ((term.formula, weight),)))
        return _times(term.factor, neatened(self._written_out(formula)))

    def _inverse(self, base: Expr) -> Expr | None:
        """Return the inverse, so that (d / 300)^-0.2 reads (300 / d)^0.2. Return None if the divisor could be zero."""
        match base:
            case Call("div", (top, bottom)) if self.problem.tidier.range_of(top)[0] > 0:
                return call("div", bottom, top)
            case Call("min" | "max" as operator, (Number(1.0), side)) if (inverse := self._inverse(side)) is not None:
                return call("max" if operator == "min" else "min", 1, inverse)
        return None

    def _written_out(self, formula: Expr) -> Expr:
        """Write out the terminals: two inputs in place, as in L / (18 * D), and any longer quantity as its own step."""
        for symbol in names_in(formula):
            terminal = self.problem.vocabulary.terminals[symbol]
            if symbol not in self._written:
                parts = terminal.step, terminal.formula, terminal.unit, terminal.description
                self._written[symbol] = self.add(*parts) if terminal.step else terminal.formula
            match self._written[symbol]:
                case Call("div", (top, bottom)):
                    formula = _in_place(formula, Name(symbol), top, bottom)
        return substitute(formula, self._written)

    def add_mechanism(self, mechanism: Mechanism, inside: Inside, share: str) -> Name:
        """Add a mechanism's step, named after its source of strength, as codes write V_c and V_s."""
        inputs = sorted((each for each, _ in mechanism.product.powers), key=lambda each: each.place)
        source = max(inputs, key=lambda each: (each.is_optional, each.has(STRESS) or each.has(FORCE)))
        result = self.problem.sample.result
        return self.add(
            f"{result.symbol}_{source.symbol}", self.mechanism_formula(mechanism, inside), result.unit, share
        )

    def mechanism_formula(self, mechanism: Mechanism, inside: Inside) -> Expr:
        """Return a mechanism's formula.

        The unit conversion is kept apart from the coefficient, which is then a pure number of ordinary size.
        """
        conversion, coefficient = self.problem.vocabulary.conversion(mechanism.product), mechanism.coefficient
        top, bottom = list[Expr](), list[Expr]()
        if mechanism.modifier is not None:
            if written := written_inside(self.problem, mechanism.modifier, mechanism.weight, Mechanisms((mechanism,))):
                inside = inside | written
            else:
                top.append(self.add_modifier(mechanism.modifier, mechanism.weight))
        for each, power in sorted(mechanism.product.powers, key=lambda power: power[0].place):
            factor, exponent = inside.get(each.symbol, (Name(each.symbol), power))
            if not each.dimension and each.size != 1:  # a percentage
                factor = call("div", factor, without_noise(1 / each.size))
                conversion /= each.size**exponent
            (top if exponent > 0 else bottom).append(product_of(Monomial(1.0, ((factor, abs(exponent)),))))
        whole_number = without_noise(max(conversion, 1 / conversion))
        if whole_number != float(f"{whole_number:.{_MOST_FIGURES}g}"):  # between systems of units
            top.append(Number(without_noise(conversion)))
        elif whole_number != 1:
            (top if conversion > 1 else bottom).append(Number(whole_number))
        numerator = multiplied(top if coefficient == 1 else [Number(coefficient), *top])
        return call("div", numerator, multiplied(bottom)) if bottom else numerator


def written_inside(problem: Problem, term: Term, weight: float, mechanisms: Mechanisms) -> Inside:
    """Return what the mechanisms hold in place of this modifier. It is empty if the modifier needs its own step.

    sqrt(fc) * fc^0.1 is fc^0.6, and sqrt(fc) / sqrt(max(1, fc / 60)) is sqrt(min(fc, 60)).
    """
    symbol = names_in(term.formula)[0]
    if (power := mechanisms.merged_power(problem, term)) is not None:
        return {symbol: (Name(symbol), without_noise(power + weight))}
    match term.formula:
        case Call("min" | "max" as operator, (Number(1.0), Call("div", (Name(), Number(limit))))):
            if term.role == "power" and mechanisms.shared_power(symbol) == -weight:
                return {symbol: (call("max" if operator == "min" else "min", Name(symbol), limit), -weight)}
    return {}


def _times(rate: float, formula: Expr) -> Expr:
    match formula:
        case _ if rate == 1:
            return formula
        case Call("div", (Number(1.0), bottom)):
            return call("div", rate, bottom)
        case Call("div", (top, bottom)):
            return call("div", _times(rate, top), bottom)
    return call("neg", formula) if rate == -1 else call("mul", rate, formula)


def _in_place(formula: Expr, ratio: Name, top: Expr, bottom: Expr) -> Expr:
    match formula:
        case _ if formula == ratio:
            return call("div", top, bottom)
        case Call("div", (first, Number(reference))) if first == ratio:
            return call("div", top, _times(reference, bottom))
        case Call("div", (Number(reference), second)) if second == ratio:
            return call("div", _times(reference, bottom), top)
        case Call(operator, operands):
            return call(operator, *(_in_place(each, ratio, top, bottom) for each in operands))
    return formula
