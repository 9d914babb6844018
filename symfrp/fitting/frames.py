"""What is known before a search: a form to multiply, or dimensionless groups to work in.

A frame turns the user's tests into the sample that is searched, and the equation found into the whole equation.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from symfrp.algebra.expression import Name, call, substitute
from symfrp.algebra.intervals import Interval
from symfrp.equation import Equation, Lookup, Parameter, Quantity, Step, Variable, check
from symfrp.equation.boxes import Region
from symfrp.equation.wording import without_share
from symfrp.errors import InputError, quoted
from symfrp.fitting.pasted import pasted_equation
from symfrp.fitting.sample import Sample

FITTED_FACTOR = "the fitted factor"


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

    @cached_property
    def form(self) -> Equation:
        """The known steps, as an equation of their own."""
        return Equation(
            result=Quantity(symbol=self.known[-1].symbol),
            variables=self.outer.variables,
            parameters=self.parameters,
            steps=self.known,
            kind="mean",
        )

    def transform(self, values: Mapping[str, np.ndarray], count: int) -> tuple[Mapping[str, np.ndarray], np.ndarray]:
        """The values of everything known, and of the form."""
        if not self.known:
            return values, np.ones(count)
        found = self.form.run_steps(values, count)
        return found, found[self.form.result.symbol]

    @cached_property
    def inner(self) -> Sample:
        """The sample that the search sees. A form that is not proved finite and positive is refused."""
        outer = self.outer
        if not self.known:
            return outer
        report = check(self.form)
        for claim, verdict in (("finite", report.defined), ("positive", report.positive)):
            if verdict.status != "proved":
                why = "; ".join(each.what for each in verdict.violations) or verdict.reason
                raise InputError(f"The form must be {claim} over the range of the tests, but {why}.")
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
        """The equation in the user's variables, from steps fitted to the inner sample."""
        if not self.known:
            return self.outer.equation(steps)
        steps = [*steps[:-1], replace(steps[-1], description=FITTED_FACTOR)]
        product = call("mul", Name(steps[-1].symbol), Name(self.form.result.symbol))
        kept: list[Step | Lookup] = [*steps, Step(symbol=self.outer.result.symbol, formula=product)]
        for step in reversed(self.known):
            if any(step.symbol in later.uses for later in kept):
                kept.insert(0, step)
        return replace(self.outer.equation(kept, self.parameters), notes=self.notes)


def given_steps(
    sample: Sample, formula: str | Equation, name: str
) -> tuple[tuple[Step | Lookup, ...], tuple[Parameter, ...]]:
    """Formula text or an Equation as steps in the sample's symbols, the last of which is called `name`."""
    if isinstance(formula, str):
        formula = pasted_equation(sample, formula)
    by_header = {each.header: each for each in sample.variables}
    if missing := [each.header for each in formula.inputs if each.header not in by_header]:
        raise InputError(f"The formula needs {quoted(missing)} among the inputs.")
    symbols = {each.symbol: by_header[each.header].symbol for each in formula.inputs}
    for part in (*formula.parameters, *formula.steps[:-1]):
        symbols[part.symbol] = sample.new_symbol(part.symbol, [name, *symbols.values()])
    symbols[formula.result.symbol] = name
    names, levels = {old: Name(new) for old, new in symbols.items()}, {v.symbol: v.levels for v in sample.variables}
    steps: list[Step | Lookup] = []
    for step in formula.steps:
        renamed = replace(step, symbol=symbols[step.symbol], description=without_share(step.description))
        if isinstance(renamed, Step):
            steps.append(replace(renamed, formula=substitute(renamed.formula, names)))
            continue
        table, own = dict(renamed.table), levels[symbols[renamed.by]]
        if strange := [level for level in own if level not in table]:
            raise InputError(f"The formula has no value for the level {quoted(strange)}.")
        rows, pooled = tuple((level, table[level]) for level in own), float(np.mean(list(table.values())))
        steps.append(replace(renamed, by=symbols[renamed.by], table=rows, pooled=pooled, one_study=()))
    parameters = (replace(each, symbol=symbols[each.symbol], design=None) for each in formula.unfactored().parameters)
    return tuple(steps), tuple(parameters)


def origin_notes(formula: str | Equation, verb: str) -> tuple[str, ...]:
    """A note that credits the named equation on which a fit builds; none for a typed formula."""
    if isinstance(formula, str) or not formula.name:
        return ()
    return (f"It {verb} {formula.name} (status: {formula.origin.status or 'not stated'}), with safety factors at 1.",)


def form_frame(sample: Sample, form: str | Equation) -> Frame:
    """The frame in which a search finds a factor that corrects the given form."""
    steps, parameters = given_steps(sample, form, sample.new_symbol(f"{sample.result.symbol}_0"))
    steps = (*steps[:-1], replace(steps[-1], description="the given form"))
    return Frame(sample, steps, parameters, notes=origin_notes(form, "corrects"))
