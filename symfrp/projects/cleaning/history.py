"""A table with its steps, and the changes that can be undone."""

from collections.abc import Iterable
from typing import Self

from symfrp.projects.cleaning.steps import Step
from symfrp.projects.cleaning.table import Table
from symfrp.projects.record import Record

_MOST_UNDOS = 100


class Cleaning(Record):
    """The table and the steps, which together decide which tests a job gets."""

    table: Table = Table()
    steps: tuple[Step, ...] = ()

    def with_steps(self, *steps: Step) -> Self:
        """Add these steps. Each replaces any earlier step with the same subject."""
        kept = {each.subject: each for each in self.steps}
        for step in steps:
            earlier = kept.get(step.subject)
            kept[step.subject] = step if earlier is None else step.replace(id=earlier.id)
        return self.replace(steps=tuple(kept.values()))

    def without(self, steps: Iterable[Step]) -> Self:
        """Remove these steps."""
        ids = {each.id for each in steps}
        return self.replace(steps=tuple(each for each in self.steps if each.id not in ids))


class Reversal(Record):
    """The data needed to undo one change. It holds only what differs."""

    label: str
    table: Table
    remove: tuple[str, ...]
    """The ids of the steps to remove."""
    insert: tuple[tuple[int, Step], ...]
    """The steps to insert, each with its position."""

    @classmethod
    def of(cls, label: str, before: Cleaning, after: Cleaning) -> "Reversal":
        """Work out how to get from `after` back to `before`."""
        later = {each.id: each for each in after.steps}
        same = {each.id for each in before.steps if later.get(each.id) == each}
        insert = tuple((place, each) for place, each in enumerate(before.steps) if each.id not in same)
        return cls(label=label, table=before.table, remove=tuple(sorted(later.keys() - same)), insert=insert)

    def applied_to(self, cleaning: Cleaning) -> Cleaning:
        """Return the cleaning as it was before the change."""
        steps = [each for each in cleaning.steps if each.id not in self.remove]
        for place, step in self.insert:
            steps.insert(place, step)
        return Cleaning(table=self.table, steps=tuple(steps))


class History(Record):
    """The cleaning as it is now, with what can be undone and redone. The latest is last."""

    now: Cleaning = Cleaning()
    undos: tuple[Reversal, ...] = ()
    redos: tuple[Reversal, ...] = ()

    def changed(self, label: str, cleaning: Cleaning) -> "History":
        """Return the history with a change added. A change that has no effect is not recorded."""
        if cleaning == self.now:
            return self
        return History(now=cleaning, undos=(*self.undos, Reversal.of(label, self.now, cleaning))[-_MOST_UNDOS:])

    def undone(self) -> "History":
        """Return the history with the latest change undone."""
        if not self.undos:
            return self
        before = self.undos[-1].applied_to(self.now)
        redo = Reversal.of(self.undos[-1].label, self.now, before)
        return History(now=before, undos=self.undos[:-1], redos=(*self.redos, redo))

    def redone(self) -> "History":
        """Return the history with the last undone change made again."""
        mirrored = History(now=self.now, undos=self.redos, redos=self.undos).undone()
        return History(now=mirrored.now, undos=mirrored.redos, redos=mirrored.undos)
