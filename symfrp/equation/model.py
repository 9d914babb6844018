"""The Equation: the one form that every fitted model and code clause takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from symfrp.algebra.compact import compact_steps
from symfrp.algebra.expression import Expr
from symfrp.algebra.operators import evaluate
from symfrp.algebra.printers import as_text, number_text
from symfrp.equation.binding import as_table, read_inputs
from symfrp.equation.content import EquationContent, Kind
from symfrp.equation.far_points import FAR, positions
from symfrp.equation.geometry import size_limits
from symfrp.equation.labels import as_display_math
from symfrp.equation.limits import printed_ends
from symfrp.equation.locating import locate
from symfrp.equation.parts import Lookup, Parameter, Step
from symfrp.equation.tolerance import checked_condition, checked_ends, meets
from symfrp.equation.toml_format import encode, read_file
from symfrp.equation.wording import step_lines
from symfrp.errors import InputError, suggestion
from symfrp.files import PathLike, write_atomically

_MOST_STEPS_TO_COMPACT = 40
"""A longer equation, such as a fuzzy system's, is not a clause, and is left as written."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Equation(EquationContent):
    """Named steps from the user's variables to one result, with the range over which they hold.

    `variables` may include inputs that no step uses. Those inputs record what the tests covered: `predict` does not
    need them, and `flags` checks them when they are given.

    Parameters
    ----------
    result : Quantity
        What the last step gives.
    variables : tuple of Variable
        The inputs, each with its valid range or its levels.
    steps : tuple of Step or Lookup
        In order; each may use the variables, the parameters and earlier steps.
    kind : {"mean", "nominal", "characteristic", "design"}
        What margin the result has.
    safe_side : {"lower", "higher"}, optional
        The direction in which a margin moves the result.
    parameters : tuple of Parameter
        Named constants that a user may change, such as safety factors.
    scope : tuple of conditions
        What must hold, besides the ranges, for the equation to apply.
    name : str
        Its title in every export.
    notes : tuple of str
        What a reader must know besides the formulas.
    provenance : mapping
        Where it comes from; `origin` is the typed form.

    Examples
    --------
    >>> import sympy
    >>> from symfrp import Equation
    >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
    >>> print(area)
    A = b^2
    """

    @classmethod
    def load(cls, path: PathLike) -> "Equation":
        """Open an equation file, or an entry of the catalogue.

        Parameters
        ----------
        path : str or path
            A file, or an entry's name as `symfrp codes` lists it. An existing file of that name takes precedence.

        Examples
        --------
        >>> Equation.load("csa-s806-12-shear").kind
        'nominal'
        """
        return read_file(cls, locate(path))

    @classmethod
    def from_sympy(
        cls,
        expression: Any,
        kind: Kind = "mean",
        *,
        result: str = "y",
        units: Mapping[str, str] | None = None,
        ranges: Mapping[str, tuple[float, float]] | None = None,
    ) -> "Equation":
        """Create an equation from a SymPy expression, whose symbols become its inputs. This is the reverse of `sympy`.

        Parameters
        ----------
        expression : sympy.Expr
            Made of real numbers, symbols, arithmetic, powers, exp, log, sin, cos, Abs, sign, Min, Max and Piecewise.
            Text is refused.
        kind : {"mean", "nominal", "characteristic", "design"}
            What margin the result has. An expression does not state this.
        result : str
            The result's name.
        units : dict, optional
            The unit that the expression is written in, by the name of an input or of the result. Nothing is
            converted. An input `d` in mm is read from the column "d (mm)".
        ranges : dict, optional
            The least and greatest valid value, by the name of an input. `check` needs one for every input.

        Examples
        --------
        >>> import sympy
        >>> fc, d = sympy.symbols("fc d")
        >>> shear = Equation.from_sympy(sympy.sqrt(fc) * d / 6, result="v", units={"fc": "MPa", "d": "mm"})
        >>> shear.predict({"fc (MPa)": 36, "d (mm)": 400})
        array([400.])
        """
        from symfrp.equation.sympy_bridge import parts_from_sympy

        parts = parts_from_sympy(expression, result, units or {}, ranges or {})
        return cls(result=parts.result, variables=parts.variables, steps=parts.steps, kind=kind)

    def save(self, path: PathLike) -> None:
        """Write the equation file, which is TOML. A failure leaves any earlier file intact.

        Parameters
        ----------
        path : str or path
            The file to write or replace.
        """
        write_atomically(path, encode(self))

    def with_provenance(self, **entries: Any) -> "Equation":
        """Return a copy with these entries added to its provenance."""
        return replace(self, provenance={**self.provenance, **entries})

    def restated(self, **changes: Any) -> "Equation":
        """Return an equivalent copy in other units, columns or steps, which does not count as edited."""
        copy, fit, margin = replace(self, **changes), self.origin.fit, self.origin.calibration
        stamp = {"steps_sha256": copy.steps_sha256}
        if fit is not None and fit.steps_sha256 == self.steps_sha256:
            copy = copy.with_provenance(**stamp)
        if margin is not None and margin.steps_sha256 == self.steps_sha256:
            copy = copy.with_provenance(calibration={**self.provenance["calibration"], **stamp})
        return copy

    @property
    def settable(self) -> list[Parameter]:
        """The parameters that a column can set. Safety factors are included only in a design equation."""
        others = [
            each for each in self.parameters if each.design is None and each.symbol not in self.origin.idle_factors
        ]
        return list(self.parameters) if self.kind == "design" else others

    def with_parameter_columns(self, headers: Iterable[str]) -> "Equation":
        """Return the equation in which each parameter that has a column of its name in `headers` becomes an input."""
        free = set(headers) - {each.header for each in (self.result, *self.variables)}
        found = {each: header for each in self.settable for header in each.headers if header in free}
        if not found:
            return self
        return self.restated(
            variables=(*self.variables, *(each.as_variable(header) for each, header in found.items())),
            parameters=tuple(each for each in self.parameters if each not in found),
        )

    @cached_property
    def checked_scope(self) -> tuple[Expr, ...]:
        """The scope as it is checked: each condition with its allowance for rounding.

        Examples
        --------
        >>> from symfrp.algebra.printers import as_text
        >>> as_text(Equation.load("aci-440-1r-15-shear").checked_scope[0])
        'a_d >= 2.49995'
        """
        return tuple(map(checked_condition, self.scope))

    @cached_property
    def checked_conditions(self) -> tuple[Expr, ...]:
        """The conditions that a calculator checks besides the ranges: `checked_scope`, then possible geometry.

        Examples
        --------
        >>> from symfrp.algebra.printers import as_text
        >>> as_text(Equation.load("csa-s806-12-shear").checked_conditions[-1])
        'd <= 1.0001 * h'
        """
        return (*self.checked_scope, *(limit.condition for limit in size_limits(self)))

    @cached_property
    def compact_steps(self) -> dict[str, Expr]:
        """The shortest formulas, by symbol: a step that is used once is substituted, and constants are gathered."""
        steps = {step.symbol: step.formula for step in self.steps if isinstance(step, Step)}
        tables = {step.symbol: dict(step.table).values() for step in self.steps if isinstance(step, Lookup)}
        bounds = {each.symbol: each.range for each in self.variables}
        bounds |= {each.symbol: each.possible for each in self.parameters}
        bounds |= {symbol: (min(values), max(values)) for symbol, values in tables.items()}
        try:
            return compact_steps(steps, bounds) if len(steps) <= _MOST_STEPS_TO_COMPACT else steps
        except (ArithmeticError, ValueError, RecursionError):  # a constant has no value, or the formula is too deep
            return steps

    @cached_property
    def size(self) -> int:
        """The number of SymPy nodes in the steps, or in `compact_steps` if fewer. A lookup counts one per level."""
        from symfrp.algebra.symbolic import size_of

        written = sum(size_of(step.formula) for step in self.steps if isinstance(step, Step))
        compact = sum(map(size_of, self.compact_steps.values()))
        return min(written, compact) + sum(len(step.table) for step in self.steps if isinstance(step, Lookup))

    def predict(self, table: Any, *, pool_unseen: bool = False) -> np.ndarray:
        """Return the result for each row; NaN where an input is empty or impossible, or the equation is undefined.

        Parameters
        ----------
        table : DataFrame, Series, dict or 2-D array
            Columns are matched by header, and a column named after a parameter sets it. A plain array holds the
            variables in order; it may leave out all those that only `flags` reads.
        pool_unseen : bool
            Use the pooled factor for a level that the equation does not list, which is otherwise an error.

        Examples
        --------
        >>> import sympy
        >>> from symfrp import Equation
        >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
        >>> area.predict({"b (mm)": [3, 4]}).tolist()
        [9.0, 16.0]
        """
        return self.evaluate(table, pool_unseen=pool_unseen)[self.result.symbol]

    def evaluate(self, table: Any, *, pool_unseen: bool = False) -> dict[str, np.ndarray]:
        """Return the value of every input, parameter and step, by symbol.

        Parameters
        ----------
        table : DataFrame, Series, dict or 2-D array
            The inputs by header, as in `predict`.
        pool_unseen : bool
            As in `predict`.

        Examples
        --------
        >>> import sympy
        >>> from symfrp import Equation
        >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
        >>> area.evaluate({"b (mm)": 3})
        {'b': array([3.]), 'A': array([9.])}
        """
        rows = as_table(table, self.variables, self.inputs)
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
        """Evaluate the steps as `evaluate` does, from `count` unchecked values of each input, given by symbol."""
        values = {**inputs, **{each.symbol: np.full(count, float(each.value)) for each in self.parameters}}
        for step in self.steps:
            if isinstance(step, Lookup):
                table: dict[str | None, float] = dict([*step.table, (None, np.nan)])
                found = np.array([table.get(level, step.pooled) for level in values[step.by]], dtype=float)
            else:
                found = evaluate(step.formula, values)
            values[step.symbol] = np.full(count, found)
        return values

    def flags(self, table: Any) -> list[str]:
        """Return, for each row, why the equation should not be trusted there; empty if there is no reason.

        A row is flagged outside the range or scope. A derived equation also flags a row inside them that is far from
        every test.

        Parameters
        ----------
        table : DataFrame, Series, dict or 2-D array
            The inputs by header, as in `predict`.

        Examples
        --------
        >>> import sympy
        >>> from symfrp import Equation
        >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
        >>> area.flags({"b (mm)": [3, 60]})
        ['', 'b (mm) is above 50']
        """
        flags, region = self.range_flags(table), self.origin.tested_region
        limits = size_limits(self)
        if region is None and not limits:
            return flags
        values = self.evaluate(table)
        for limit in limits:
            for row in np.flatnonzero(limit.is_broken(values)):
                flags[row] = "; ".join(filter(None, [flags[row], limit.flag]))
        if region is None or not (places := positions(self, values)):
            return flags
        return [flag or (FAR if is_far else "") for flag, is_far in zip(flags, region.is_far(places), strict=True)]

    def range_flags(self, table: Any) -> list[str]:
        """Return the `flags` for the range and scope alone, which show whether the equation applies to a test.

        Parameters
        ----------
        table : DataFrame, Series, dict or 2-D array
            The inputs by header, as in `predict`.

        Examples
        --------
        >>> import sympy
        >>> from symfrp import Equation
        >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
        >>> area.range_flags({"b (mm)": [0.5, 3]})
        ['b (mm) is below 1', '']
        """
        rows = as_table(table, self.variables, self.inputs)
        if (extended := self.with_parameter_columns(rows.columns)) is not self:
            return extended.range_flags(rows)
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
            column, (low, high) = values[variable.symbol], checked_ends(variable.range)
            if variable.levels:
                flag([level not in (*variable.levels, None) for level in column], f"{variable.header} is a new level")
            else:
                # The printed ends lie inside the checked ends, so the message is true for both.
                least, greatest = map(number_text, printed_ends(variable.range))
                flag(column < low, f"{variable.header} is below {least}")
                flag(column > high, f"{variable.header} is above {greatest}")
        for condition in self.scope:
            flag(~meets([condition], values) & ~incomplete, f"outside the scope {as_text(condition)}")
        flag(np.isnan(values[self.result.symbol]) & ~incomplete, "the equation is undefined here")
        return ["; ".join(found) for found in reasons]

    def with_parameters(self, **values: float) -> "Equation":
        """Return a copy with other values for some parameters.

        Parameters
        ----------
        **values : float
            The new values, by symbol.

        Examples
        --------
        >>> from symfrp import Equation
        >>> clause = Equation.load("csa-s806-12-shear")
        >>> lightweight = clause.with_parameters(lambda_=0.75)
        >>> {each.symbol: each.value for each in lightweight.parameters}["lambda_"]
        0.75
        """
        known = [parameter.symbol for parameter in self.parameters]
        for symbol in values:
            if symbol not in known:
                raise InputError(f'The equation has no parameter "{symbol}".{suggestion(symbol, known)}')
        changed = (replace(each, value=float(values.get(each.symbol, each.value))) for each in self.parameters)
        return replace(self, parameters=tuple(changed))

    def factored(self) -> "Equation":
        """Return the design equation: every safety factor at its design value.

        Examples
        --------
        >>> Equation.load("csa-s806-12-shear").factored().kind
        'design'
        """
        values = {each.symbol: each.design for each in self.parameters if each.design is not None}
        if not values and self.kind != "design":
            raise InputError(f"This {self.kind} equation has no safety factors, so it has no design form.")
        return replace(self.with_parameters(**values), kind="design")

    def unfactored(self) -> "Equation":
        """Return the form to compare with tests: every safety factor at 1.

        Examples
        --------
        >>> Equation.load("csa-s806-12-shear").factored().unfactored().kind
        'nominal'
        """
        ones = {each.symbol: 1.0 for each in self.parameters if each.design is not None}
        return replace(self.with_parameters(**ones), kind="nominal" if ones and self.kind == "design" else self.kind)

    def sympy(self) -> Any:
        """Return the result as one SymPy expression in the variables' symbols, with steps and parameters substituted.

        A lookup becomes a Piecewise on `Eq(category, level)`, both symbols. Units, ranges, scope and kind are lost,
        and SymPy may cancel a pole, so make proofs with `check` on the Equation itself.

        Examples
        --------
        >>> import sympy
        >>> from symfrp import Equation
        >>> area = Equation.from_sympy(sympy.Symbol("b") ** 2, result="A", units={"b": "mm", "A": "mm^2"}, ranges={"b": (1, 50)})
        >>> area.sympy()
        b**2
        """
        from symfrp.equation.sympy_bridge import whole_expression

        return whole_expression(self)

    def __str__(self) -> str:
        return "\n".join(step_lines(self))

    def _repr_latex_(self) -> str:
        return as_display_math(self)

    def __repr__(self) -> str:
        return f"<{self.kind} Equation: {'; '.join(str(self).splitlines())}>"
