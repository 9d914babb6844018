"""An equation restated in a table's own columns and units."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from symfrp.algebra.column_formula import Column
from symfrp.algebra.expression import Expr, Name, call, names_in, rescaled, substitute
from symfrp.algebra.naming import safe_symbol
from symfrp.algebra.noise import without_noise
from symfrp.catalogue.matching import Match, Matcher
from symfrp.catalogue.members import MEMBERS, STEEL_SYMBOL, FamilyRequirements, cautions, mismatches
from symfrp.catalogue.plausibility import impossible_values
from symfrp.catalogue.reasons import UnfitTableError
from symfrp.catalogue.recipes import MEASURED_PARAMETERS, RECIPES
from symfrp.columns import require_columns, split_header
from symfrp.equation import Equation, Lookup, Parameter, Quantity, Step, Variable
from symfrp.equation.parts import UNBOUNDED
from symfrp.equation.safety_factors import safety_factors
from symfrp.equation.wording import safe_side_of
from symfrp.errors import InputError, quoted
from symfrp.glossary import recognise
from symfrp.units import SAME, Conversion, as_difference, conversion, measure


@dataclass(frozen=True)
class Binding:
    """An equation that takes a table as it is."""

    equation: Equation
    """The bound equation, whose first steps are the unit conversions."""
    sources: tuple[str, ...]
    """Where each input came from and what was assumed, in words."""
    worked_out: tuple[str, ...] = ()
    """The symbols of the inputs that have no column, and became steps."""
    unchecked: tuple[Variable, ...] = ()
    """The variables that only restrict the equation, such as a clause's fibres, and that the table lacks."""


def bind(
    equation: Equation,
    table: pd.DataFrame,
    *,
    target: str | None = None,
    mapping: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> Binding:
    """Match each input to a column, by `mapping` (symbol to header), header, name or kind, and convert its unit.

    A column that is named after a parameter sets it. Raises InputError, listing everything that the table lacks and
    every column that holds an impossible value. With a `target`, a clause also refuses tests of another kind of
    member, such as beams with FRP bars under a clause for steel.

    Parameters
    ----------
    equation : Equation
        A clause, or a fitted equation.
    table : DataFrame
        The user's tests.
    target : str, optional
        The column of results; the equation's result is converted to its unit.
    mapping : dict, optional
        A header for a symbol, where no match is found automatically.
    units : dict, optional
        By header, the units that headers lack.

    Examples
    --------
    >>> import sympy
    >>> from symfrp import Equation
    >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
    >>> table = pd.DataFrame({"width (cm)": [2.0]})
    >>> bind(area, table, mapping={"b": "width (cm)"}).equation.predict(table).round(6).tolist()
    [400.0]
    """
    require_columns(table, [*(mapping or {}).values(), *(units or {}), *filter(None, [target])])
    is_clause = equation.origin.is_clause
    return _Binder(equation, Matcher(table, equation.variables, target, mapping or {}, units or {}, is_clause)).bind()


def mappable_symbols(equation: Equation) -> set[str]:
    """Return the symbols that a mapping may give a column for."""
    parts = {each.symbol for each in (*equation.variables, *equation.parameters)}
    defining = {column.symbol for each in equation.variables if each.definition for column in each.definition.columns}
    in_recipes = {symbol for recipe in RECIPES.values() for symbol in recipe.needs}
    member = MEMBERS.get(equation.origin.family)
    shown = {STEEL_SYMBOL} if member and member.needs_steel else set()
    return parts | defining | in_recipes | shown | {each.symbol.rstrip("_") for each in equation.parameters}


class _Binder:
    def __init__(self, equation: Equation, matcher: Matcher) -> None:
        self.equation, self.matcher = equation, matcher
        self.taken = {part.symbol for part in (*equation.variables, *equation.parameters, *equation.steps)}
        self.variables: dict[str, Variable] = {}
        self.first_steps: list[Step] = []
        self.levels: dict[str, dict[str, str]] = {}
        self.limits: list[Expr] = []
        self.worked_out: list[str] = []
        self.sources: list[str] = []
        self.lacks: list[InputError] = []

    def bind(self) -> Binding:
        equation = self.equation
        absent = {each.symbol for each in equation.variables if not self._bind_variable(each)}
        parameters = tuple(each for each in equation.parameters if not self._bind_parameter(each))
        result, last_steps = self._bind_result()
        self._check_member()
        if self.lacks:
            raise UnfitTableError(equation.name, self.lacks)
        *own_steps, own_result = map(self._with_own_levels, equation.steps)
        if last_steps:  # the equation's result is now an intermediate step, and must state its unit
            about = equation.result.description
            own_result = replace(own_result, unit=equation.result.unit, description=own_result.description or about)
        bound = equation.restated(
            result=result,
            safe_side=equation.safe_side or (safe_side_of(equation) if result != equation.result else None),
            variables=tuple(self.variables.values()),
            parameters=parameters,
            steps=(*self.first_steps, *own_steps, own_result, *last_steps),
            provenance={**equation.provenance, **self._conversion_steps(len(last_steps))},
            scope=(*(each for each in equation.scope if not absent.intersection(names_in(each))), *self.limits),
        )
        unchecked = tuple(each for each in equation.variables if each.symbol in absent and each not in equation.inputs)
        return Binding(bound, tuple(self.sources), tuple(self.worked_out), unchecked)

    def _check_member(self) -> None:
        """Refuse tests of another kind of member.

        Without results there is no score that could mislead, so this is only noted.
        """
        if not self.matcher.is_clause:
            return
        member = MEMBERS.get(self.equation.origin.family, FamilyRequirements())
        if self.matcher.target:
            self.lacks += mismatches(member, safe_side_of(self.equation), self.matcher)
        self.sources += cautions(member, self.matcher)

    def _conversion_steps(self, last: int) -> dict[str, list[int]]:
        """Return the positions of the conversion steps, so that a refit does not change their numbers."""
        first, end = len(self.first_steps), len(self.first_steps) + len(self.equation.steps)
        earlier = [first + position for position in self.equation.origin.conversion_steps]
        positions = [*range(first), *earlier, *range(end, end + last)]
        return {"conversion_steps": positions} if positions else {}

    def _bind_variable(self, variable: Variable) -> bool:
        """Bind a variable, and return whether the table supplies it."""
        is_needed = any(variable.symbol in step.uses for step in self.equation.steps)
        try:
            if variable.levels:
                self._bind_category(variable, is_needed)
            else:
                self._bind_number(variable, self.matcher.number(variable), variable in self.equation.inputs)
        except InputError as error:
            if is_needed:
                self.lacks.append(error)
            elif variable in self.equation.inputs:
                self.sources.append(f"its scope is not checked, since there is no column for {variable.header}")
            return False
        return True

    def _bind_parameter(self, parameter: Parameter) -> bool:
        """Bind a parameter, and return whether a column sets it."""
        name = parameter.symbol.rstrip("_")
        chosen = self.matcher.mapping.get(parameter.symbol) or self.matcher.mapping.get(name)
        finder = replace(self.matcher, is_clause=self.matcher.is_clause and name in MEASURED_PARAMETERS)
        try:
            header = chosen or finder.header_for(parameter.symbol, name, recognise(name, parameter.unit))
            if header is None and finder.has_parts_of(parameter.symbol):
                variable = parameter.as_variable(parameter.headers[0])
                self._bind_number(variable, self.matcher.number(variable), True)
                return True
            if header is None or (header in self.variables and not chosen):
                self._note_assumption(parameter)
                return False
            if reason := self._reason_to_ignore(parameter, header, bool(chosen)):
                self.sources.append(f'{name} stays at {parameter.value:g}, since "{header}" {reason}')
                return False
            variable = parameter.as_variable(parameter.headers[0])
            variable = replace(variable, possible=parameter.possible) if chosen else variable
            match = replace(self.matcher, mapping={variable.symbol: header}).number(variable)
            self._bind_number(variable, replace(match, source=f'{name} from "{header}", row by row'), True)
        except InputError as error:
            self.lacks.append(error)
        return True

    def _note_assumption(self, parameter: Parameter) -> None:
        """Note the value that is assumed for a parameter.

        A safety factor is not an assumption about the member, and each job says how it is set.
        """
        origin, factors = self.equation.origin, safety_factors(self.equation)
        if self.matcher.is_clause and (origin.status or origin.fit) and parameter.symbol not in factors:
            unit = "" if parameter.unit == "fraction" else parameter.unit
            self.sources.append(f"{parameter.symbol.rstrip('_')} assumed to be {parameter.value:g} {unit}".rstrip())

    def _reason_to_ignore(self, parameter: Parameter, header: str, is_chosen: bool) -> str | None:
        if parameter not in self.equation.settable:
            return "would set a safety factor, and this is not a design equation"
        own, wanted = measure(split_header(header)[1]), measure(parameter.unit)
        is_unlike = own is not None and wanted is not None and own.dimension != wanted.dimension
        return "is another quantity" if is_unlike and split_header(header)[1] and not is_chosen else None

    def _bind_number(self, variable: Variable, match: Match, is_used: bool) -> None:
        if variable.possible != UNBOUNDED and (fault := impossible_values(variable, match, self.matcher.table)):
            self.lacks.append(InputError(fault))
        header = match.value.columns[0].header if match.change else ""
        if not is_used and not header:
            return
        self.sources.append(match.source)
        if match.change == SAME and header not in self.variables:
            self.variables[header] = replace(variable, header=header)
            return
        columns = {column.symbol: Name(self._column(column).symbol) for column in match.value.columns}
        if match.change:
            self.variables[header] = _narrowed(self.variables[header], variable, match.change)
        else:
            self.worked_out.append(variable.symbol)
            self.limits += range_as_scope(variable.symbol, *variable.range)
        if is_used:
            about = {key: getattr(variable, key) for key in ("label", "unit", "description")}
            self.first_steps.append(
                Step(symbol=variable.symbol, formula=substitute(match.value.formula, columns), **about)
            )

    def _column(self, column: Column) -> Variable:
        """Return the table's column as a variable under a new symbol, unless it already is a variable."""
        if column.header not in self.variables:
            name = f"{split_header(column.header)[0]} {column.unit.replace('%', 'percent')}"
            self.taken.add(symbol := safe_symbol(name, self.taken))
            kind = self.matcher.kind(column.header)
            self.variables[column.header] = Variable(
                symbol=symbol, header=column.header, unit=kind.unit_for(column.unit), kind=kind.name
            )
        return self.variables[column.header]

    def _bind_category(self, variable: Variable, is_needed: bool) -> None:
        header = self.matcher.category(variable)
        found = self.matcher.levels(variable, header)
        strange = [level for level, own in found.items() if own is None]
        # Under its own header, `predict` refuses a new level by its row.
        if strange and is_needed and (header != variable.header or self.matcher.target):
            raise InputError(f'"{header}" holds {quoted(strange)}, and the levels are {quoted(variable.levels)}')
        spellings = {level: own for level, own in found.items() if own is not None}
        self.levels[variable.symbol] = {**{level: level for level in variable.levels}, **spellings}
        self.variables[header] = replace(variable, header=header, levels=tuple(self.levels[variable.symbol]))
        self.sources.append(f'{variable.symbol} from "{header}"')

    def _with_own_levels(self, step: Step | Lookup) -> Step | Lookup:
        if isinstance(step, Step):
            return step
        return replace(step, table=tuple((own, dict(step.table)[known]) for own, known in self.levels[step.by].items()))

    def _bind_result(self) -> tuple[Quantity, list[Step]]:
        result, target = self.equation.result, self.matcher.target
        if target is None:
            return result, []
        try:
            unit, change = self.matcher.unit_change(target, result)
        except InputError as error:
            self.lacks.append(error)
            return result, []
        if change == SAME:
            return replace(result, header=target), []
        symbol = safe_symbol(split_header(target)[0], self.taken)
        unit = unit if change.offset else as_difference(unit)
        step = Step(symbol=symbol, formula=rescaled(Name(result.symbol), *conversion(result.unit, unit)))
        return replace(result, symbol=symbol, header=target, unit=unit, label=""), [step]


def range_as_scope(symbol: str, low: float, high: float) -> list[Expr]:
    """Return a range as scope conditions, for a quantity that is a step and so has no range of its own.

    A lower bound of zero gives no condition.
    """
    above = [call("ge", Name(symbol), low)] if low not in (0, UNBOUNDED[0]) else []
    return [*above, *([call("le", Name(symbol), high)] if high != UNBOUNDED[1] else [])]


def _narrowed(column: Variable, variable: Variable, change: Conversion) -> Variable:
    """Return the column's variable, narrowed to the limits of the variable that it is converted to."""

    def within(own: tuple[float, float], converted: tuple[float, float]) -> tuple[float, float]:
        low, high = (without_noise((end - change.offset) / change.factor) for end in converted)
        return max(low, own[0]), min(high, own[1])

    return replace(
        column, range=within(column.range, variable.range), possible=within(column.possible, variable.possible)
    )
