"""Inputs that were defined from other columns, such as a/d, and so change when those columns change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from symfrp.algebra.column_formula import Column
from symfrp.algebra.expression import Expr, Name, call, rescaled, substitute
from symfrp.algebra.naming import safe_symbol
from symfrp.columns import split_header
from symfrp.equation.model import Equation
from symfrp.equation.parts import Step, Variable
from symfrp.units import conversion


@dataclass
class DependentInputs:
    """The inputs that change with one input, each as a step that computes it."""

    moving: list[Variable] = field(default_factory=list)
    held: list[Variable] = field(default_factory=list)
    """The other columns that those inputs are defined from, and that are not inputs themselves."""
    steps: list[Step] = field(default_factory=list)
    """The steps that compute those inputs. Each value is clipped to its valid range."""
    scope: list[Expr] = field(default_factory=list)
    """The conditions under which no value needs clipping."""

    def written_into(self, equation: Equation) -> Equation:
        """Return the equation with those inputs as its first steps."""
        free = [each for each in equation.variables if each not in self.moving]
        return replace(
            equation,
            variables=(*free, *self.held),
            steps=(*self.steps, *equation.steps),
            scope=(*equation.scope, *self.scope),
        )


def followers(variables: Sequence[Variable], moved: Variable, taken: Iterable[str] = ()) -> DependentInputs:
    """Return the inputs that change with `moved`, directly or through another input. `taken` are symbols in use."""
    found, symbols = DependentInputs(), {*taken, *(each.symbol for each in variables)}
    by_name = {_name(each.header): each for each in variables if not each.levels}

    def value_of(column: Column) -> Expr:
        if _name(column.header) not in by_name:
            symbols.add(symbol := safe_symbol(column.symbol, symbols))
            found.held.append(Variable(symbol=symbol, header=column.header, unit=column.unit, range=column.range))
            by_name[_name(column.header)] = found.held[-1]
        source = by_name[_name(column.header)]
        return _in_unit(Name(source.symbol), source.unit, column.unit)

    for variable in _in_order_of_need(variables, moved):
        assert variable.definition is not None
        values = {column.symbol: value_of(column) for column in variable.definition.columns}
        formula = _in_unit(substitute(variable.definition.formula, values), variable.definition.unit, variable.unit)
        low, high = variable.range
        found.moving.append(variable)
        found.steps.append(Step(symbol=variable.symbol, formula=call("min", call("max", formula, low), high)))
        found.scope += [call("ge", formula, low), call("le", formula, high)]
    return found


def _in_order_of_need(variables: Sequence[Variable], moved: Variable) -> list[Variable]:
    """Return the defined inputs that depend on `moved`, each after those that it is defined from."""
    sources = {
        each: {_name(header) for header in each.definition.headers}
        for each in variables
        if each.definition and each != moved
    }
    moving = {_name(moved.header)}
    for _ in sources:
        moving |= {_name(each.header) for each, names in sources.items() if names & moving}
    waiting = [each for each in sources if _name(each.header) in moving]
    ordered: list[Variable] = []
    while ready := [each for each in waiting if not sources[each] & {_name(other.header) for other in waiting}]:
        ordered += ready
        waiting = [each for each in waiting if each not in ready]
    return ordered


def _name(header: str) -> str:
    """Return the header without its unit, so that a column is still recognised after a conversion."""
    return split_header(header)[0]


def _in_unit(expr: Expr, old: str, new: str) -> Expr:
    return rescaled(expr, *conversion(old, new)) if old and new else expr
