"""What was read, and a progress bar, while a job runs."""

from collections import Counter
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from symfrp.cli.terminal import heading, say, say_table
from symfrp.columns import is_category, unit_of
from symfrp.data import TestData
from symfrp.errors import counted, listed
from symfrp.fitting.folds import Folds
from symfrp.units import is_known
from symfrp.workflows.progress import Listener
from symfrp.workflows.scoring import MAY_FLATTER


class TerminalListener(Listener):
    def __init__(self) -> None:
        columns = (
            SpinnerColumn(),
            TextColumn("{task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
        )
        self.progress = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.progress.tasks:
            self.progress.stop()

    def begin(self, stage: str, steps: int) -> None:
        self.progress.start()
        self.task = self.progress.add_task(stage, total=steps)

    def note(self, sentence: str) -> None:
        say(sentence, "yellow")

    def advance(self) -> None:
        self.progress.advance(self.task)

    def read(self, tests: TestData, folds: Folds) -> None:
        heading(f"Read {tests.tally()}")
        rows = [("target", tests.target), *(("input", column) for _, column in tests.inputs.items())]
        say_table(
            ["Role", "Column", "Unit", "Values"],
            [
                (
                    role,
                    c.name,
                    _unit(unit_of(c, c.name)),
                    listed(sorted(set(c))) if is_category(c) else f"{c.min():.6g} to {c.max():.6g}",
                )
                for role, c in rows
            ],
        )
        for note in tests.notes:
            say(note)
        for header, reason in tests.left_out.items():
            say(f'Left out "{header}": {reason}.')
        for sentence in tests.account():
            say(sentence, "yellow")
        if tests.group_was_found:
            say(f'No --group was given; the column "{tests.group}" names the study, so it is used as the group.')
        for remark in tests.remarks:
            say(remark)
        _show_folds(tests, folds)
        say()


def _unit(unit: str) -> str:
    return unit if is_known(unit) else "unknown"


def _show_folds(tests: TestData, folds: Folds) -> None:
    origin = "taken from the fold column" if tests.folds is not None else "drawn by seed"
    say(f"{len(set(folds.numbers))} folds, {origin}{'; none splits a study' if tests.group else ''}.")
    if tests.studies is None:
        say(MAY_FLATTER, "yellow")
    elif folds.repeats:
        say("These studies list identical or near-identical tests, so they share a fold:", "yellow")
        pairs = [tuple(sorted(tests.studies[list(pair)])) for pair in folds.repeats]
        for pair, count in Counter(pairs).most_common(10):
            first, second = (tests.rows[row] for row in folds.repeats[pairs.index(pair)])
            say(f'  "{pair[0]}" and "{pair[1]}": {counted(count, "repeat")}, such as rows {first} and {second}')
        say("  summary.json lists every repeat.")
    if folds.moved:
        say(f"{counted(folds.moved, 'row')} moved to another fold, to stay with the same tests elsewhere.", "yellow")
