"""Every rival's predictions under every split of the same tests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from symfrp.assess import Entrant, OutOfFold, cross_validate
from symfrp.assess.splits import FEWEST_HELD_OUT, Split
from symfrp.data import TestData
from symfrp.fitting.folds import Folds
from symfrp.runtime.context import RunContext
from symfrp.workers import nothing
from symfrp.workflows.comparison.bias import remove_bias
from symfrp.workflows.comparison.largest import LARGEST, largest_split
from symfrp.workflows.comparison.rivals import Rival, Subject, enter
from symfrp.workflows.inputs.clauses import Clauses

BY_STUDY, TOGETHER, RANDOM = "by study", "replicates together", "random split"
_ROUNDING = 1e-6
"""The relative error of the held-out predictions in an equation's file, which are stored in four bytes."""


class LargestTrial(NamedTuple):
    """The predictions for the largest specimens, from one fit to the other tests."""

    rows: np.ndarray
    predictions: dict[str, OutOfFold]
    """The predictions by label."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Trials:
    """The rivals and their predictions. A clause has no prediction outside its scope."""

    tests: TestData
    folds: Folds
    splits: dict[str, Split]
    """The splits by name. The first gives the headline score."""
    rivals: dict[str, Rival]
    """The rivals by label."""
    out_of_fold: dict[str, dict[str, OutOfFold]]
    """The held-out predictions, by split and label."""
    on_largest: LargestTrial | None
    clauses: Clauses
    failed: dict[str, str]
    """The reason for the failure of each model that could not be fitted."""
    seed: int

    @property
    def headline(self) -> str:
        """The name of the split that ranks the models."""
        return next(iter(self.splits))

    @property
    def scored(self) -> np.ndarray:
        """A mask of the tests that the headline split scores: all of them, unless it is a hold-out."""
        return self.splits[self.headline].scored

    @property
    def subject(self) -> Rival | None:
        """The equation that the job is about, as it is written, if the job has one."""
        return next((each for each in self.rivals.values() if each.sort == "subject"), None)

    def held_out(self, split: str) -> dict[str, np.ndarray]:
        """Return each model's prediction for each row, from a fit that did not see that row.

        The prediction is NaN for a row that every fit saw, and for a row outside a clause's scope.
        """
        return {name: each.predicted for name, each in self.out_of_fold[split].items()}

    @property
    def fits(self) -> dict[str, dict[str, tuple[np.ndarray, ...]]]:
        """Each fit's predictions for every row, including its training rows, by split and model."""
        return {split: {name: each.by_fit for name, each in own.items()} for split, own in self.out_of_fold.items()}

    def covering(self, rows: np.ndarray) -> list[Rival]:
        """Return the rivals that may be scored on every one of these tests."""
        return [each for each in self.rivals.values() if each.covers(rows)]

    def with_subject(self, name: str, held_out: OutOfFold, is_given: bool = False) -> Self:
        """Return a copy whose subject has these predictions under the first split. Nothing is fitted again."""
        old = {label for label, each in self.rivals.items() if each.sort == "subject"}

        def others(by_label: Mapping[str, Any]) -> dict[str, Any]:
            return {label: each for label, each in by_label.items() if label not in old}

        subject = Rival(name, "subject", np.ones_like(self.scored), is_given=is_given)
        own = _in_scope([subject], {name: held_out}, self.tests, self.folds, self.splits[self.headline])
        forms = {each.label: each for each in (subject, subject.without_bias()) if each.label in own}
        out_of_fold = {split: others(each) for split, each in self.out_of_fold.items()}
        out_of_fold[self.headline] = own | out_of_fold[self.headline]
        return replace(
            self,
            rivals=forms | others(self.rivals),
            out_of_fold=out_of_fold,
            on_largest=self.on_largest and self.on_largest._replace(predictions=others(self.on_largest.predictions)),
        )


def grouped_split_name(tests: TestData) -> str:
    """Return the name of the split that keeps each study whole or, if no study is named, each set of replicates."""
    return BY_STUDY if tests.group else TOGETHER


def run_trials(
    tests: TestData,
    folds: Folds,
    models: Mapping[str, Entrant],
    clauses: Clauses,
    *,
    subject: Subject | None = None,
    splits: Mapping[str, Split] | None = None,
    with_largest: bool = False,
    any_models: bool = False,
    stage: str = "Comparing",
    seed: int,
    context: RunContext,
    meanwhile: Callable[[], object] = nothing,
) -> Trials:
    """Fit every rival to each set of training tests, and predict the others.

    The default split is the folds. With `any_models`, a model that fails is left out; otherwise its error is raised.
    This thread runs `meanwhile` while the workers begin.
    """
    splits = dict(splits or {grouped_split_name(tests): Split(folds.numbers)})
    entries = enter(tests, models, clauses, subject)
    entrants = {rival.label: entrant for rival, entrant in entries.items() if entrant is not None}
    known = {subject.name: subject.held_out} if subject and subject.held_out else {}
    largest = _largest_if_enough(tests, folds) if with_largest else None
    entrants |= {label: entrants[label]._replace(only_under=LARGEST) for label in known if label in entrants}

    # One batch, so that the quick fits fill the time while the last search ends.
    with context.on_workers():
        found, failed = cross_validate(
            entrants,
            tests.target,
            splits if largest is None else {**splits, LARGEST: largest},
            tests.studies,
            imputer=tests.imputer,
            weights=tests.weights,
            store=context.store,
            n_jobs=context.workers,
            on_start=partial(context.listener.begin, stage),
            on_fold=context.listener.advance,
            any_models=any_models,
            optional=[LARGEST],
            meanwhile=meanwhile,
        )
    headline = next(iter(splits))
    unrounded = {label: _without_rounding(each, found[headline]) for label, each in known.items()}
    found[headline] = unrounded | found[headline]
    fitted = [rival for rival in entries if rival.label not in failed]
    out_of_fold = {name: _in_scope(fitted, found[name], tests, folds, split) for name, split in splits.items()}
    on_largest = None
    if largest is not None:
        on_largest = LargestTrial(largest.scored, _in_scope(fitted, found[LARGEST], tests, folds, largest))

    forms = [form for each in fitted for form in ([each, each.without_bias()] if each.has_two_forms else [each])]
    return Trials(
        tests=tests,
        folds=folds,
        splits=splits,
        rivals={each.label: each for each in forms if each.label in out_of_fold[headline]},
        out_of_fold=out_of_fold,
        on_largest=on_largest,
        clauses=clauses,
        failed=failed,
        seed=seed,
    )


def _largest_if_enough(tests: TestData, folds: Folds) -> Split | None:
    """Return the split that holds out the largest specimens, if they come from enough studies to be scored."""
    largest = largest_split(tests, folds)
    is_enough = largest is not None and len(np.unique(folds.blocks[largest.scored])) >= FEWEST_HELD_OUT
    return largest if is_enough else None


def _without_rounding(known: OutOfFold, fitted: Mapping[str, OutOfFold]) -> OutOfFold:
    """Use a model's predictions if they equal the known ones except for rounding, which must not decide a verdict."""
    for each in fitted.values():
        if np.allclose(each.predicted, known.predicted, rtol=_ROUNDING, atol=0):
            return replace(known, predicted=each.predicted)
    return known


def _in_scope(
    rivals: list[Rival], predicted: Mapping[str, OutOfFold], tests: TestData, folds: Folds, split: Split
) -> dict[str, OutOfFold]:
    """Return the predictions by label.

    A formula's predictions are limited to its scope, and are followed by the same predictions with the bias removed.
    """
    measured, kept = tests.target.to_numpy(), {}
    for rival in rivals:
        if rival.label not in predicted:
            continue
        kept[rival.label] = own = predicted[rival.label]
        if not rival.has_two_forms:
            continue
        cut, *by_fit = (np.where(rival.rows, values, np.nan) for values in (own.predicted, *own.by_fit))
        kept[rival.label] = written = replace(own, predicted=cut, by_fit=tuple(by_fit))
        if (measured > 0).all() and (unbiased := remove_bias(written, measured, rival.rows, split, folds.blocks)):
            kept[rival.without_bias().label] = unbiased
    return kept
