"""The Equation: the one form that every fitted model and code clause takes."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from symfrp.algebra.expression import Expr, names_in
from symfrp.algebra.operators import evaluate
from symfrp.algebra.printers import as_text, number_text
from symfrp.equation.binding import as_table, read_inputs
from symfrp.equation.origin import Origin, SafeSide, read_origin
from symfrp.equation.parts import Lookup, Parameter, Quantity, Step, Variable
from symfrp.errors import InputError, quoted, suggestion
from symfrp.files import PathLike

Kind = Literal["mean", "nominal", "characteristic", "design"]


@dataclass(frozen=True, kw_only=True, repr=False)
class Equation:
    """Named steps from the user's variables to one result, with the range over which they hold.

    `variables` may include inputs that no step uses. They record what the tests covered: `predict` does not need them,
    and `flags` checks them when they are given.
    """

    result: Quantity
    variables: tuple[Variable, ...]
    steps: tuple[Step | Lookup, ...]
    kind: Kind
    safe_side: SafeSide | None = None
    """Whether a lower or a higher result is safe; None if that is not stated."""
    parameters: tuple[Parameter, ...] = ()
    scope: tuple[Expr, ...] = ()
    name: str = ""
    notes: tuple[str, ...] = ()
    provenance: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise InputError(f'The kind "{self.kind}" is not one of {quoted(get_args(Kind))}.')
        if self.safe_side not in (None, *get_args(SafeSide)):
            raise InputError(f'The safe side "{self.safe_side}" is not one of {quoted(get_args(SafeSide))}.')
        if not self.steps or self.steps[-1].symbol != self.result.symbol:
            raise InputError(f'The last step must give the result, "{self.result.symbol}".')
        _check_unique("symbol", [part.symbol for part in (*self.variables, *self.parameters, *self.steps)])
        _check_unique("header", [variable.header for variable in self.variables])
        categories = {variable.symbol: variable for variable in self.variables if variable.levels}
        numbers = {part.symbol for part in (*self.variables, *self.parameters)} - set(categories)
        for step in self.steps:
            if isinstance(step, Lookup):
                _check_lookup(step, categories)
            else:
                _check_names(f'The step "{step.symbol}"', step.uses, numbers, categories)
            numbers.add(step.symbol)
        for condition in self.scope:
            _check_names("The scope", names_in(condition), numbers, categories)

    @classmethod
    def load(cls, path: PathLike) -> "Equation":
        from symfrp.equation.file import load

        return load(path)

    def save(self, path: PathLike) -> None:
        from symfrp.equation.file import save

        save(self, path)

    @cached_property
    def inputs(self) -> tuple[Variable, ...]:
        """The variables that the steps or the scope use."""
        used = {name for step in self.steps for name in step.uses}.union(*map(names_in, self.scope))
        return tuple(variable for variable in self.variables if variable.symbol in used)

    @cached_property
    def origin(self) -> Origin:
        """The provenance, typed."""
        return read_origin(self.provenance)

    @cached_property
    def steps_sha256(self) -> str:
        """A fingerprint of the steps and their units. It changes with any edit that changes what they compute."""
        used = {name for step in self.steps for name in step.uses}
        units = [(each.symbol, each.unit) for each in self.variables if each.symbol in used]
        steps = [
            (step.symbol, sorted(step.table) if isinstance(step, Lookup) else as_text(step.formula))
            for step in self.steps
        ]
        return hashlib.sha256(repr((sorted(units), steps, self.result.unit)).encode()).hexdigest()[:16]

    @property
    def is_edited(self) -> bool:
        """Whether the steps are known not to be those that were derived."""
        fit = self.origin.fit
        return fit is not None and fit.steps_sha256 not in (None, self.steps_sha256)

    def with_provenance(self, **entries: Any) -> "Equation":
        """A copy with more on record."""
        return replace(self, provenance={**self.provenance, **entries})

    def restated(self, **changes: Any) -> "Equation":
        """A copy in other units, columns or steps that still says the same, and so does not count as edited."""
        copy, fit, margin = replace(self, **changes), self.origin.fit, self.origin.calibration
        stamp = {"steps_sha256": copy.steps_sha256}
        if fit is not None and fit.steps_sha256 == self.steps_sha256:
            copy = copy.with_provenance(**stamp)
        if margin is not None and margin.steps_sha256 == self.steps_sha256:
            copy = copy.with_provenance(calibration={**self.provenance["calibration"], **stamp})
        return copy

    @property
    def settable(self) -> list[Parameter]:
        """The parameters that a column can set. A safety factor is one only in a design equation."""
        return [each for each in self.parameters if each.design is None or self.kind == "design"]

    def with_parameter_columns(self, headers: Iterable[str]) -> "Equation":
        """The equation with each parameter that one of these columns is named after as an input."""
        free = set(headers) - {each.header for each in (self.result, *self.variables)}
        found = {each: header for each in self.settable for header in each.headers if header in free}
        if not found:
            return self
        return self.restated(
            variables=(*self.variables, *(each.as_variable(header) for each, header in found.items())),
            parameters=tuple(each for each in self.parameters if each not in found),
        )

    @cached_property
    def size(self) -> int:
        """SymPy nodes, summed over the steps; a lookup counts one a level."""
        from symfrp.algebra.symbolic import size_of

        return sum(len(step.table) if isinstance(step, Lookup) else size_of(step.formula) for step in self.steps)

    def predict(self, table: Any, *, pool_unseen: bool = False) -> np.ndarray:
        """One float a row; NaN where an input is empty or impossible, or the equation is undefined.

        Columns are matched by header, and one named after a parameter sets it; a plain array must hold every variable,
        in order. A level that the equation does not know is an error, unless `pool_unseen` asks for the pooled factor.
        """
        return self.evaluate(table, pool_unseen=pool_unseen)[self.result.symbol]

    def evaluate(self, table: Any, *, pool_unseen: bool = False) -> dict[str, np.ndarray]:
        """The value of every input, parameter and step, by symbol."""
        rows = as_table(table, self.variables)
        if (extended := self.with_parameter_columns(rows.columns)) is not self:
            return extended.evaluate(rows, pool_unseen=pool_unseen)
        lookups = [step for step in self.steps if isinstance(step, Lookup)]
        strict = {step.by for step in lookups if not pool_unseen or step.pooled is None}
        inputs = read_inputs(rows, self.inputs, known_levels_only=strict)
        values = self.run_steps(inputs, len(rows))
        for variable in self.inputs:
            column = inputs[variable.symbol]
            values[self.result.symbol][pd.isna(column) | variable.is_impossible(column)] = np.nan
        return values

    def run_steps(self, inputs: Mapping[str, np.ndarray], count: int) -> dict[str, np.ndarray]:
        """As `evaluate`, from `count` values of each input, given by symbol and taken on trust."""
        values = {**inputs, **{each.symbol: np.full(count, float(each.value)) for each in self.parameters}}
        for step in self.steps:
            if isinstance(step, Lookup):
                table: dict[str | None, float] = dict([*step.table, (None, np.nan)])
                found = np.array([table.get(level, step.pooled) for level in values[step.by]], dtype=float)
            else:
                found = evaluate(step.formula, values)
            values[step.symbol] = np.broadcast_to(found, count).copy()
        return values

    def flags(self, table: Any) -> list[str]:
        """For each row, why the equation should not be trusted there; empty for a row inside its range and scope."""
        rows = as_table(table, self.variables)
        if (extended := self.with_parameter_columns(rows.columns)) is not self:
            return extended.flags(rows)
        values = self.evaluate(rows)
        spare = [each for each in self.variables if each not in self.inputs and each.header in rows.columns]
        values.update(read_inputs(rows, spare, known_levels_only=()))
        reasons: list[list[str]] = [[] for _ in range(len(rows))]

        def flag(where: Any, reason: str) -> None:
            for row in np.flatnonzero(np.broadcast_to(where, len(rows))):
                reasons[row].append(reason)

        incomplete = np.zeros(len(rows), dtype=bool)
        for variable in self.inputs:
            empty = pd.isna(values[variable.symbol])
            flag(empty, f"{variable.header} is empty")
            impossible = variable.is_impossible(values[variable.symbol])
            flag(impossible, f"{variable.header} is not physically possible")
            incomplete |= empty | impossible
        for variable in (*self.inputs, *spare):
            column, (low, high) = values[variable.symbol], variable.range
            if variable.levels:
                flag([level not in (*variable.levels, None) for level in column], f"{variable.header} is a new level")
            else:
                flag(column < low, f"{variable.header} is below {number_text(low)}")
                flag(column > high, f"{variable.header} is above {number_text(high)}")
        for condition in self.scope:
            flag((evaluate(condition, values) != 1) & ~incomplete, f"outside the scope {as_text(condition)}")
        flag(np.isnan(values[self.result.symbol]) & ~incomplete, "the equation is undefined here")
        return ["; ".join(found) for found in reasons]

    def with_parameters(self, **values: float) -> "Equation":
        known = [parameter.symbol for parameter in self.parameters]
        for symbol in values:
            if symbol not in known:
                raise InputError(f'The equation has no parameter "{symbol}".{suggestion(symbol, known)}')
        changed = (replace(each, value=float(values.get(each.symbol, each.value))) for each in self.parameters)
        return replace(self, parameters=tuple(changed))

    def factored(self) -> "Equation":
        """The design equation: every safety factor at its design value."""
        values = {each.symbol: each.design for each in self.parameters if each.design is not None}
        if not values and self.kind != "design":
            raise InputError(f"This {self.kind} equation has no safety factors, so it has no design form.")
        return replace(self.with_parameters(**values), kind="design")

    def unfactored(self) -> "Equation":
        """The form to set against tests: every safety factor at 1."""
        ones = {each.symbol: 1.0 for each in self.parameters if each.design is not None}
        return replace(self.with_parameters(**ones), kind="nominal" if ones and self.kind == "design" else self.kind)

    def sympy(self) -> Any:
        """The result as one SymPy expression in the variables' symbols, with steps and parameters put in."""
        import sympy

        from symfrp.algebra.symbolic import as_sympy

        known: dict[str, Any] = {each.symbol: sympy.Float(each.value, precision=53) for each in self.parameters}
        for step in self.steps:
            if isinstance(step, Lookup):
                category = sympy.Symbol(step.by)
                cases = [
                    (value, sympy.Eq(category, sympy.Symbol(level), evaluate=False)) for level, value in step.table
                ]
                known[step.symbol] = sympy.Piecewise(*cases)
            else:
                known[step.symbol] = as_sympy(step.formula, known)
        return known[self.result.symbol]

    def __str__(self) -> str:
        from symfrp.equation.wording import step_lines

        return "\n".join(step_lines(self))

    def _repr_latex_(self) -> str:
        from symfrp.equation.labels import as_display_math

        return as_display_math(self)

    def __repr__(self) -> str:
        return f"<{self.kind} Equation: {'; '.join(str(self).splitlines())}>"


def _check_unique(what: str, names: list[str]) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"The {what} {quoted({name for name in names if names.count(name) > 1})} is used twice.")


def _check_names(user: str, names: Iterable[str], numbers: set[str], categories: Mapping[str, Variable]) -> None:
    for name in names:
        if name in categories:
            raise InputError(f'{user} uses the category "{name}" as a number. Look a number up from it in a step.')
        if name not in numbers:
            raise InputError(
                f'{user} uses "{name}", which is not a variable, a parameter or an earlier step.'
                f"{suggestion(name, sorted(numbers))}"
            )


def _check_lookup(lookup: Lookup, categories: Mapping[str, Variable]) -> None:
    if lookup.by not in categories:
        raise InputError(f'The step "{lookup.symbol}" looks up by "{lookup.by}", which is not a variable with levels.')
    levels = categories[lookup.by].levels
    if sorted(level for level, _ in lookup.table) != sorted(levels) or not set(lookup.one_study) <= set(levels):
        raise InputError(f'The table of "{lookup.symbol}" must have exactly the levels {quoted(levels)}.')
