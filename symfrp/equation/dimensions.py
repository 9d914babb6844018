"""The check that an equation adds, compares or caps only like quantities.

A formula's numbers state no units, so a part of it may have more than one possible dimension, called a reading. A join
is valid if its operands share a reading. A multiplier is never assumed to have a unit, or every join would be valid.
"""

from collections.abc import Iterable, Sequence
from itertools import islice, product

from symfrp.algebra.expression import Call, Expr, Name, Number, added_terms, names_in
from symfrp.algebra.operators import evaluate
from symfrp.algebra.printers import as_text
from symfrp.equation.content import EquationContent
from symfrp.equation.parts import Step
from symfrp.equation.wording import readable_names
from symfrp.units.dimensions import STRESS, dimension_of

Readings = frozenset[float] | None
"""The dimensions that a part may have. None for a bare constant, which takes the dimension of what it is joined to."""

_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3}
_DECIMALS = 6
_MOST_READINGS = 200


def unlike_joins(equation: EquationContent) -> list[str]:
    """Return a sentence for each place where unlike quantities are joined. An input with no unit is a pure number."""
    reader = _Reader(equation)
    for step in equation.steps:
        found = reader.read(step.formula, step.symbol) if isinstance(step, Step) else None
        # A step's stated unit is accepted: in an empirical clause, the constants account for any difference.
        reader.known[step.symbol] = _readings(dimension_of(step.unit)) if step.unit else found
    for condition in equation.scope:
        reader.read(condition, "")
    return reader.faults


def _readings(*dimensions: float) -> frozenset[float]:
    return frozenset(dimensions)


_PURE = _readings(0.0)


class _Reader:
    def __init__(self, equation: EquationContent) -> None:
        self.known: dict[str, Readings] = {
            each.symbol: _readings(dimension_of(each.unit)) for each in equation.variables
        }
        self.known |= {
            each.symbol: _readings(dimension_of(each.unit)) if each.unit else None for each in equation.parameters
        }
        self.faults: list[str] = []
        self._names = readable_names(equation)
        self._step = ""

    def read(self, formula: Expr, step: str) -> Readings:
        self._step = step
        return self._read(formula)

    def _read(self, expr: Expr) -> Readings:
        match expr:
            case Name(name):
                return self.known[name]
            case Call("add" | "sub", _):
                return self._joined(added_terms(expr), makes_pure=True)
            case Call("min" | "max", operands):
                return self._joined(operands, makes_pure=Number(1) in operands)
            case Call("lt" | "le" | "gt" | "ge", operands):
                self._joined(operands, makes_pure=False)
                return _PURE
            case Call("if", (condition, *branches)):
                self._read(condition)
                return self._joined(branches, makes_pure=Number(1) in branches)
            case Call("neg" | "abs", (operand,)):
                return self._read(operand)
            case Call("mul" | "div" as operator, (left, right)):
                return self._multiplied(left, right, 1 if operator == "mul" else -1)
            case Call("sqrt" | "cbrt" as root, (base,)):
                return _raised(self._read(base), _ROOTS[root])
            case Call("pow", (base, exponent)) if not names_in(exponent):
                return _raised(self._read(base), float(evaluate(exponent, {})))
            case Call(_, operands):  # exp, ln and the like give a pure number, whatever they are given
                return None if set(map(self._read, operands)) <= {None} else _PURE
        return None

    def _multiplied(self, left: Expr, right: Expr, sign: int) -> Readings:
        first, second = self._read(left), self._read(right)
        if first is None and second is None:
            return None
        found = _distinct(x + sign * y for x, y in product(first or _PURE, second or _PURE))
        has_constant = first is None or second is None
        is_over_reference = sign < 0 and has_constant and self._is_one_quantity(right if first is None else left)
        return found | _PURE if is_over_reference else found

    def _is_one_quantity(self, expr: Expr) -> bool:
        return sum(self.known[name] is not None for name in names_in(expr)) == 1

    def _joined(self, operands: Sequence[Expr], makes_pure: bool) -> Readings:
        """Return the readings that the operands share, and record a fault if there are none.

        With `makes_pure`, a bare constant among the operands lets the whole be a pure number, as 1 + d / 450 is.
        """
        read = [(each, self._read(each)) for each in operands]
        quantities = [(each, found) for each, found in read if found is not None]
        if not quantities:
            return None
        lead, shared = quantities[0]
        for operand, found in quantities[1:]:
            if not (common := frozenset(x for x in shared if _rounded(x) in map(_rounded, found))):
                place = f"in step {self._step}" if self._step else "in the scope"
                self.faults.append(
                    f"{place}, {as_text(lead, self._names)} is joined to {as_text(operand, self._names)}"
                )
                return None  # so that one fault is not reported again by every later step
            shared = common
        return shared | _PURE if makes_pure and len(quantities) < len(read) else shared


def _raised(base: Readings, exponent: float) -> Readings:
    """Return the readings of a power.

    A stress to a power below 1 may represent a stress, as sqrt(fc) does, or a factor on a stress.
    """
    if base is None:
        return None
    found = [exponent * each for each in base]
    if 0 < abs(exponent) < 1 and any(_rounded(each / STRESS) in (1, 2) for each in base):
        found += [0.0, STRESS if exponent > 0 else -STRESS]
    return _distinct(found)


def _rounded(dimension: float) -> float:
    return round(dimension, _DECIMALS)


def _distinct(dimensions: Iterable[float]) -> frozenset[float]:
    return frozenset(islice({_rounded(each): each for each in dimensions}.values(), _MOST_READINGS))
