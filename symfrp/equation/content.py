"""What an equation states, and the rules that make it well formed.

The file format and the wording need only this module. `Equation` builds on all three.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

from symfrp.algebra.expression import Expr, names_in
from symfrp.algebra.printers import as_text
from symfrp.equation.origin import Origin, SafeSide, read_origin
from symfrp.equation.parts import Lookup, Parameter, Quantity, Step, Variable
from symfrp.errors import InputError, quoted, suggestion

Kind = Literal["mean", "nominal", "characteristic", "design"]

_FINGERPRINT_DIGITS = 16


@dataclass(frozen=True, kw_only=True, repr=False)
class EquationContent:
    """The fields of an `Equation`, checked as they are set: every name is defined once, and before it is used."""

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

    @cached_property
    def inputs(self) -> tuple[Variable, ...]:
        """The variables that the steps or the scope use."""
        used = {name for step in self.steps for name in step.uses}.union(*map(names_in, self.scope))
        return tuple(variable for variable in self.variables if variable.symbol in used)

    @cached_property
    def origin(self) -> Origin:
        """The provenance as a typed record."""
        return read_origin(self.provenance)

    @cached_property
    def converting_symbols(self) -> tuple[str, ...]:
        """The symbols of the steps that only convert a table's columns to inputs, or the result to another unit."""
        return tuple(step.symbol for place, step in enumerate(self.steps) if place in self.origin.conversion_steps)

    @cached_property
    def needed_symbols(self) -> frozenset[str]:
        """The symbols on which the result or the scope depends."""
        needed = {self.result.symbol}.union(*map(names_in, self.scope))
        for step in reversed(self.steps):
            needed.update(step.uses if step.symbol in needed else ())
        return frozenset(needed)

    @cached_property
    def steps_sha256(self) -> str:
        """A fingerprint of the steps and their units. It changes with any edit that changes what they compute."""
        used = {name for step in self.steps for name in step.uses}
        units = [(each.symbol, each.unit) for each in self.variables if each.symbol in used]
        steps = [
            (step.symbol, sorted(step.table) if isinstance(step, Lookup) else as_text(step.formula))
            for step in self.steps
        ]
        text = repr((sorted(units), steps, self.result.unit))
        return hashlib.sha256(text.encode()).hexdigest()[:_FINGERPRINT_DIGITS]

    @property
    def differs_from_record(self) -> bool:
        """Whether a step or a parameter has changed since the equation was last fitted or scored."""
        fit = self.origin.fit
        if fit is None:
            return False
        has_moved = any(fit.scored_parameters.get(each.symbol, each.value) != each.value for each in self.parameters)
        return has_moved or fit.steps_sha256 not in (None, self.steps_sha256)

    @property
    def is_edited(self) -> bool:
        """Whether the steps or the parameters are known not to be those that were derived."""
        fit = self.origin.fit
        return fit is not None and (fit.is_scored_edit or self.differs_from_record)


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
