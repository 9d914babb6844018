"""The sorts of change that can be made to a clause, and what each costs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from symfrp.algebra.expression import Call, Expr, call
from symfrp.algebra.printers import as_text, number_text
from symfrp.equation import Equation, Lookup, Step
from symfrp.equation.wording import readable_names, step_text
from symfrp.fitting.coefficient import with_factor, with_steps
from symfrp.fitting.constants import Constant, rewritten, with_values
from symfrp.fitting.products import Path, part_at

Sort = Literal["constant", "cap", "factor"]


class Costs(NamedTuple):
    """The prior costs of a change, as twice the natural logarithm of the odds against it."""

    change: float = 8.0
    a_test: float = 0.02
    """The further cost per change and per test, so that a change must remove enough error to be worth a ballot."""
    new_step: float = 1.0
    """The cost of a factor, which makes the clause longer."""
    one_sided: float = 4.0
    """The cost of a factor that acts only above or below some value."""
    new_quantity: float = 3.0
    """The cost of a factor on a ratio or on a step, where a factor on an input might be enough."""
    usual_exponent: float = 0.3
    usual_move: float = 0.5
    """A change of this size, in an exponent or in the logarithm of a constant, costs 1. The cost grows as its square."""


COSTS = Costs()


@dataclass(frozen=True)
class NewValue:
    """One number of the clause, changed."""

    constant: Constant
    value: float

    def made_to(self, clause: Equation) -> Equation:
        """Return the clause with this change made."""
        return replace(clause, steps=with_values(clause.steps, {self.constant: self.value}))

    def in_words(self, clause: Equation) -> str:
        """Describe the change. `clause` is the clause before any change."""
        old, new = number_text(abs(self.constant.value)), number_text(abs(self.value))
        return f"change {old} to {new} in {clause.steps[self.constant.step].symbol}"


@dataclass(frozen=True)
class DroppedCap:
    """One operand of a min or a max, removed."""

    step: int
    path: Path
    """The path to the min or the max."""
    operand: int

    def made_to(self, clause: Equation) -> Equation:
        """Return the clause with this change made."""
        steps = list(clause.steps)
        step = steps[self.step]
        assert isinstance(step, Step)
        steps[self.step] = replace(step, formula=rewritten(step.formula, self.path, self._without_it))
        return replace(clause, steps=tuple(steps))

    def in_words(self, clause: Equation) -> str:
        """Describe the change. `clause` is the clause before any change."""
        step = clause.steps[self.step]
        assert isinstance(step, Step)
        cap = part_at(step.formula, self.path)
        assert isinstance(cap, Call)
        side, limit = "upper" if cap.operator == "min" else "lower", cap.args[self.operand]
        return f"drop the {side} limit of {as_text(limit, readable_names(clause))} in {step.symbol}"

    def _without_it(self, cap: Expr) -> Expr:
        assert isinstance(cap, Call)
        others = [each for place, each in enumerate(cap.args) if place != self.operand]
        return others[0] if len(others) == 1 else call(cap.operator, *others)


@dataclass(frozen=True)
class NewFactor:
    """A step that multiplies the result."""

    step: Step | Lookup

    def made_to(self, clause: Equation) -> Equation:
        """Return the clause with this change made."""
        return with_factor(clause, self.step)

    def in_words(self, clause: Equation) -> str:
        """Describe the change."""
        return f"add the factor {self.step.symbol} = {step_text(self.step, clause)}"


Change = NewValue | DroppedCap | NewFactor


class Options(NamedTuple):
    """The changes that can be made at one place of a clause. An amendment takes one of them at most."""

    sort: Sort
    place: object
    """A key for the place, which is the same in every fit that has this place."""
    changes: Sequence[Change]
    effects: np.ndarray
    """A row for each change: what it does to the logarithm of the result, at every point."""
    costs: np.ndarray
    """The cost of each change, beyond what every change costs."""

    def keeping(self, is_kept: np.ndarray) -> "Options":
        """Return the options that the mask selects."""
        changes = [each for each, kept in zip(self.changes, is_kept, strict=True) if kept]
        return self._replace(changes=changes, effects=self.effects[is_kept], costs=self.costs[is_kept])


def can_go_together(first: Change, second: Change) -> bool:
    """Return whether both changes can be made: neither lies in a min or a max that the other changes."""
    for cap, other in ((first, second), (second, first)):
        if isinstance(cap, DroppedCap) and not isinstance(other, NewFactor):
            where = other.constant if isinstance(other, NewValue) else other
            if where.step == cap.step and where.path[: len(cap.path)] == cap.path:
                return False
    return True


def changed(clause: Equation, changes: Sequence[Change]) -> Equation:
    """Make the changes, and remove any step that the result and the scope no longer need."""
    # A new step moves the others, so it comes last.
    amended = clause
    for change in sorted(changes, key=lambda each: isinstance(each, NewFactor)):
        amended = change.made_to(amended)
    lost = clause.needed_symbols - amended.needed_symbols - set(clause.converting_symbols)
    return with_steps(amended, [step for step in amended.steps if step.symbol not in lost])
