"""What is known before a search: a form to multiply, or dimensionless groups to work in.

A frame turns the user's tests into the sample that is searched, and the equation found into the whole equation.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from symfrp.algebra.expression import Expr, Name, call
from symfrp.algebra.intervals import Interval
from symfrp.equation import Equation, Lookup, Parameter, Quantity, Step, Variable, check
from symfrp.equation.boxes import Region
from symfrp.errors import InputError, counted, setting
from symfrp.fitting.exact_marks import Mark, as_provenance
from symfrp.fitting.given import given_steps, with_tested_scope
from symfrp.fitting.sample import Sample
from symfrp.fitting.scores import is_invalid

FITTED_FACTOR = "the fitted factor"
_BOXES_FOR_A_FORM = 2_000


@dataclass(frozen=True)
class Frame:
    """The user's tests, and the known steps that turn them into the problem that is searched."""

    outer: Sample
    known: tuple[Step | Lookup, ...] = ()
    """Steps in the user's variables; the last is the form that the search multiplies."""
    parameters: tuple[Parameter, ...] = ()
    groups: Mapping[str, str] | None = None
    """The symbols to search over, each with its name, in place of the numeric inputs."""
    notes: tuple[str, ...] = ()
    scope: tuple[Expr, ...] = ()
    converting: tuple[str, ...] = ()
    """The symbols of the known steps that only convert the user's columns."""
    marks: tuple[Mark, ...] = ()
    """The numbers of the known steps that their file marks as exact."""
    parent: str | Equation = ""
    """The formula or equation that the known steps were taken from."""

    @cached_property
    def form(self) -> Equation:
        """The known steps, as an equation of their own."""
        return Equation(
            result=Quantity(symbol=self.known[-1].symbol),
            variables=self.outer.variables,
            parameters=self.parameters,
            steps=self.known,
            scope=self.scope,
            kind="mean",
        )

    def transform(self, values: Mapping[str, np.ndarray], count: int) -> tuple[Mapping[str, np.ndarray], np.ndarray]:
        """Return the values of all known symbols, and the values of the form."""
        if not self.known:
            return values, np.ones(count)
        found = self.form.run_steps(values, count)
        return found, found[self.form.result.symbol]

    @cached_property
    def inner(self) -> Sample:
        """The sample that is searched."""
        outer = self.outer
        if not self.known:
            return outer
        values, form = self.transform(outer.values, len(outer))
        variables = outer.variables
        if self.groups is not None:
            region, own = Region(self.form), {each.symbol: each.range for each in variables}
            ranges = {**region.enclose_steps(region.whole), **own}
            numeric = [
                Variable(symbol=s, header=name, range=cast(Interval, ranges[s])) for s, name in self.groups.items()
            ]
            variables = (*numeric, *(each for each in variables if each.levels))
        return replace(
            outer,
            variables=variables,
            values={
                symbol: column
                for symbol, column in values.items()
                if symbol in outer.values or symbol in (self.groups or ())
            },
            y=outer.y / form,
            result=Quantity(symbol=outer.new_symbol("k", values)),
            reserved=frozenset({outer.result.symbol, *values}),
        )

    def whole(self, steps: list[Step | Lookup]) -> Equation:
        """Return the equation in the user's variables, from steps fitted to the inner sample."""
        if not self.known:
            return self.outer.equation(steps)
        steps = [*steps[:-1], replace(steps[-1], description=FITTED_FACTOR)]
        product = call("mul", Name(steps[-1].symbol), Name(self.form.result.symbol))
        kept: list[Step | Lookup] = [*steps, Step(symbol=self.outer.result.symbol, formula=product)]
        for step in reversed(self.known):
            if any(step.symbol in later.uses for later in kept):
                kept.insert(0, step)
        record: dict[str, Any] = {"given_steps": [step.symbol for step in self.known]}
        record |= {"converting_steps": list(self.converting)}
        record |= as_provenance(self.marks) | parent_record(self.parent)
        return replace(self.outer.equation(kept, self.parameters, **record), notes=self.notes, scope=self.scope)


def origin_notes(formula: str | Equation, verb: str) -> tuple[str, ...]:
    """Return a note that credits the named equation on which a fit builds; none for a typed formula."""
    if isinstance(formula, str) or not formula.name:
        return ()
    return (f"It {verb} {formula.name} (status: {formula.origin.status or 'not stated'}), with safety factors at 1.",)


def parent_record(formula: str | Equation) -> dict[str, str]:
    """Return the entry that names the equation on which a fit builds; none for a typed formula."""
    return {} if isinstance(formula, str) or not formula.name else {"parent": formula.name}


def form_frame(sample: Sample, form: str | Equation) -> Frame:
    """Make the frame in which a search finds a factor that corrects the given form."""
    given = given_steps(sample, form, sample.new_symbol(f"{sample.result.symbol}_0"))
    steps = (*given.steps[:-1], replace(given.steps[-1], description="the given form"))
    frame = Frame(
        sample, steps, given.parameters, scope=given.scope, converting=tuple(given.converting), marks=given.marks
    )
    if isinstance(form, str):
        _refuse_faults(frame.form)
    if invalid := int(is_invalid(frame.transform(sample.values, len(sample))[1]).sum()):
        raise InputError(
            f"The formula is undefined, zero or negative for {counted(invalid, 'test')}, so no factor can correct it "
            f"there. Leave out such tests with {setting('where')} or {setting('exclude_rows')}."
        )
    scope = with_tested_scope(frame.form, sample).scope
    return replace(frame, scope=scope, notes=origin_notes(form, "corrects"), parent=form)


def _refuse_faults(typed: Equation) -> None:
    """Refuse a typed form that is shown to fail. The user cannot change a clause, so its faults are only reported."""
    report = check(typed, _BOXES_FOR_A_FORM)
    for claim, verdict in (("finite", report.defined), ("positive", report.positive)):
        if verdict.status == "violated":
            why = "; ".join(each.what for each in verdict.violations)
            raise InputError(f"The form must be {claim} over the range of the tests, but {why}.")
