"""Conversion of a SymPy expression to a formula. Anything that has no exact counterpart is refused."""

import math
from collections.abc import Mapping
from functools import partial, reduce
from typing import Any

import sympy

from symfrp.algebra.expression import Expr, Name, Number, call
from symfrp.errors import InputError

_FUNCTIONS = {
    sympy.exp: "exp",
    sympy.sin: "sin",
    sympy.cos: "cos",
    sympy.Abs: "abs",
    sympy.Min: "min",
    sympy.Max: "max",
}
_COMPARISONS = {sympy.Lt: "lt", sympy.Le: "le", sympy.Gt: "gt", sympy.Ge: "ge"}
_JOINTS = {sympy.And: "and", sympy.Or: "or"}
_SUPPORTED = "Use real numbers, symbols, arithmetic, powers, exp, log, sin, cos, Abs, sign, Min, Max and Piecewise."
_SHOWN_CHARACTERS = 60


def formula_from_sympy(expression: Any, names: Mapping[Any, str], positions: Mapping[Any, str]) -> Expr:
    """Return the formula that computes `expression`.

    `names` holds the name for each symbol, and for any part that is kept as a step. For a Piecewise that a category
    decides, `positions` names the step that says which of its cases applies, counting from 0.
    """
    return _Reader(names, positions).number(expression)


def real_value(constant: Any) -> float:
    """Return a SymPy constant as a finite float."""
    value = float(constant) if constant.is_extended_real else math.nan
    if not math.isfinite(value):
        raise _refusal(constant, "Every number must be real and finite.")
    return value


def _refusal(node: Any, remedy: str) -> InputError:
    return InputError(f'Cannot make an equation from SymPy\'s "{str(node)[:_SHOWN_CHARACTERS]}". {remedy}')


class _Reader:
    def __init__(self, names: Mapping[Any, str], positions: Mapping[Any, str]) -> None:
        self.names = names
        self.positions = positions

    def number(self, node: Any) -> Expr:
        if node in self.names:
            return Name(self.names[node])
        if node is sympy.pi:
            return call("pi")
        if node.is_Rational and not node.is_Integer:
            return call("div", real_value(sympy.Integer(node.p)), real_value(sympy.Integer(node.q)))
        if node.is_Atom and node.is_number:
            return Number(real_value(node))
        # Classes are compared exactly: a subclass, such as a sum of matrices, means something else.
        if node.func is sympy.Add:
            return self._sum(node.args)
        if node.func is sympy.Mul:
            return self._product(node.args)
        if node.func is sympy.Pow:
            return self._product([node]) if _is_divisor(node) else self._power(node.base, node.exp)
        if node.func is sympy.Piecewise:
            return self._choice(node)
        if node.func is sympy.log:
            # An unevaluated logarithm may keep its base as a second argument.
            return reduce(partial(call, "div"), (call("ln", self.number(arg)) for arg in node.args))
        if node.func is sympy.sign:
            value = self.number(node.args[0])
            return call("if", call("gt", value, 0), 1, call("if", call("lt", value, 0), -1, 0))
        if node.func in _FUNCTIONS:
            return call(_FUNCTIONS[node.func], *map(self.number, node.args))
        raise _refusal(node, _SUPPORTED)

    def _sum(self, terms: tuple[Any, ...]) -> Expr:
        first, *rest = sorted(terms, key=_is_subtracted)
        total = self.number(first)
        for term in rest:
            if _is_subtracted(term):
                coefficient, *factors = sympy.Mul.make_args(term)
                total = call("sub", total, self._product([-coefficient, *factors]))
            else:
                total = call("add", total, self.number(term))
        return total

    def _product(self, factors: Any) -> Expr:
        """Convert a product, restoring its divisions: SymPy keeps x/y as x * y**-1, and x/3 as (1/3) * x."""
        above: list[Expr] = []
        below: list[Expr] = []
        factors = list(factors)
        for signed in [each for each in factors if each.func is sympy.sign]:
            # A real cube root goes to SymPy as sign(x) * Abs(x)**(1/3).
            # As two separate factors, it could not be proved monotonic.
            root = sympy.Pow(sympy.Abs(*signed.args, evaluate=False), sympy.Rational(1, 3), evaluate=False)
            if root in factors:
                factors.remove(signed)
                factors.remove(root)
                above.append(call("cbrt", self.number(signed.args[0])))
        for factor in factors:
            if factor.is_Rational:
                above.append(self.number(sympy.Integer(factor.p)))
                below.append(self.number(sympy.Integer(factor.q)))
            elif _is_divisor(factor):
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self.number(factor))
        numerator, denominator = _multiplied(above), _multiplied(below)
        return numerator if denominator == Number(1) else call("div", numerator, denominator)

    def _power(self, base: Any, exponent: Any) -> Expr:
        if exponent is sympy.S.One:
            return self.number(base)
        if exponent is sympy.S.Half:
            return call("sqrt", self.number(base))
        return call("pow", self.number(base), self.number(exponent))

    def _choice(self, piecewise: Any) -> Expr:
        *cases, (otherwise, last_condition) = piecewise.args
        if piecewise in self.positions:
            tests = [call("le", Name(self.positions[piecewise]), position) for position in range(len(cases))]
        elif last_condition is sympy.true:
            tests = [self._condition(condition) for _, condition in cases]
        else:
            raise _refusal(piecewise, "End a Piecewise with the case (value, True), so that it always has a value.")
        formula = self.number(otherwise)
        for (value, _), test in zip(reversed(cases), reversed(tests), strict=True):
            formula = call("if", test, self.number(value), formula)
        return formula

    def _condition(self, node: Any) -> Expr:
        if node.func in (sympy.Not, sympy.ITE):
            rewritten = node.to_nnf(simplify=False)  # as And and Or
            if rewritten != node:
                return self._condition(rewritten)
        if node.func in _COMPARISONS:
            return call(_COMPARISONS[node.func], *map(self.number, node.args))
        if node.func in _JOINTS:
            return call(_JOINTS[node.func], *map(self._condition, node.args))
        raise _refusal(node, "A condition compares numbers with <, <=, > or >=, joined by And, Or and Not.")


def _is_divisor(node: Any) -> bool:
    return bool(node.func is sympy.Pow and node.exp.is_Number and node.exp.is_negative)


def _is_subtracted(term: Any) -> bool:
    coefficient = sympy.Mul.make_args(term)[0]
    return bool(coefficient.is_Number and coefficient.is_negative)


def _multiplied(factors: list[Expr]) -> Expr:
    needed = [factor for factor in factors if factor != Number(1)]
    return reduce(partial(call, "mul"), needed) if needed else Number(1)
