"""The evidence for an equation: the uncertainty of its constants, whether its form recurs, and where it fails."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from symfrp.algebra.expression import names_in
from symfrp.data import TestData
from symfrp.equation import Equation, Step
from symfrp.equation.wording import readable_names
from symfrp.fitting.effects import estimate_effects
from symfrp.fitting.fitted_constants import fitted_constants, is_reference
from symfrp.fitting.given import given_steps
from symfrp.fitting.sample import make_sample
from symfrp.fitting.uncertainty import resample_studies, roots_in
from symfrp.workflows.records.result_files import records

_MOST_CONSTANTS = 60
"""The limit on constants that are analysed. A fuzzy system has hundreds, and none has a meaning on its own."""
_STUDIES_SHOWN, _TESTS_SHOWN = 5, 10


@dataclass(frozen=True, eq=False)
class Defence:
    """The tables of evidence for an equation. A table is empty if it does not apply."""

    constants: pd.DataFrame
    """Each constant's step, what it is, its value, and its 95% interval, given the form."""
    inputs: pd.DataFrame
    """For each input: whether the equation has it, and how many of the other derivations do."""
    mechanisms: pd.DataFrame
    """The same for each mechanism. A mechanism is identified by its inputs."""
    repeats: dict[str, int]
    """The number of other derivations, by the name of the column that counts them."""
    studies: pd.DataFrame
    """The studies whose removal changes the predictions most."""
    worst_tests: pd.DataFrame
    """The tests that are furthest from their held-out prediction."""


def defend(
    equation: Equation, tests: TestData, held_out: np.ndarray, others: Mapping[str, Sequence[Equation]], seed: int
) -> Defence:
    """Collect the evidence for an equation.

    `others` holds the other equations that the same procedure gave, under the keys "folds" and "seeds".
    """
    constants, studies = _resampled(equation, tests, seed)
    alone = Defence(constants, pd.DataFrame(), pd.DataFrame(), {}, studies, _worst_tests(tests, held_out))
    return with_recurrence(alone, equation, others, list(tests.inputs.columns))


def with_recurrence(
    defence: Defence, equation: Equation, others: Mapping[str, Sequence[Equation]], offered: Sequence[str]
) -> Defence:
    """Count the `others` that have each of the `offered` inputs, and each mechanism."""
    others = {name: equations for name, equations in others.items() if equations}
    return replace(
        defence,
        inputs=_recurrence("input", _inputs, equation, others, offered),
        mechanisms=_recurrence("mechanism", _mechanisms, equation, others),
        repeats={name: len(equations) for name, equations in others.items()},
    )


def _resampled(equation: Equation, tests: TestData, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    if equation.origin.fit is None or not all(each.header in tests.inputs for each in equation.inputs):
        return pd.DataFrame(), pd.DataFrame()
    constants, roots = fitted_constants(equation)
    if len(constants) > _MOST_CONSTANTS:
        return pd.DataFrame(), pd.DataFrame()
    weights = np.ones(len(tests.target)) if tests.weights is None else tests.weights
    sample = make_sample(tests.inputs, tests.target, tests.studies, weights)
    given = given_steps(sample, equation, sample.result.symbol)
    own = sample.equation(given.steps, given.parameters)
    places = {(each.step, each.path) for each in roots}  # a renamed column has another symbol in the sample
    roots = [each for each in roots_in(own.steps) if (each.step, each.path) in places]
    effects = estimate_effects(sample, np.log(sample.y) if sample.is_positive else sample.y).tempered(sample)
    intervals, shifts = resample_studies(own, sample, effects, constants, roots, seed)
    # Where a coefficient of 1 is not printed, a reference value moves in its place. It was not fitted, so it has no row.
    references = [place for place, each in enumerate(constants) if is_reference(equation, each)]
    intervals = intervals.drop(index=references, errors="ignore")
    intervals["step"] = intervals["step"].map(
        {new.symbol: old.symbol for new, old in zip(own.steps, equation.steps, strict=True)}
    )
    intervals = intervals.reset_index(drop=True)
    if shifts is None or tests.studies is None or sample.blocks is not sample.studies:
        return intervals, pd.DataFrame()
    shift = {"shift (%)": 100 * np.expm1(shifts)} if sample.is_positive else {"shift": shifts}
    studies = pd.DataFrame({"study": pd.unique(tests.studies), "tests": np.bincount(sample.blocks), **shift})
    return intervals, studies.iloc[np.argsort(-shifts, kind="stable")[:_STUDIES_SHOWN]].reset_index(drop=True)


def _recurrence(
    what: str,
    parts_of: Callable[[Equation], list[str]],
    equation: Equation,
    others: Mapping[str, Sequence[Equation]],
    offered: Sequence[str] = (),
) -> pd.DataFrame:
    own = parts_of(equation)
    elsewhere = [name for equations in others.values() for each in equations for name in parts_of(each)]
    candidates = list(dict.fromkeys([*offered, *own, *elsewhere]))
    if not others or not candidates:
        return pd.DataFrame()
    counts = {
        column: [sum(name in parts_of(each) for each in equations) for name in candidates]
        for column, equations in others.items()
    }
    table = pd.DataFrame({what: candidates, "in the equation": [name in own for name in candidates], **counts})
    return table.sort_values(["in the equation", *counts], ascending=False, kind="stable", ignore_index=True)


def _inputs(equation: Equation) -> list[str]:
    used = {name for step in equation.steps for name in step.uses}
    return [each.header for each in equation.variables if each.symbol in used]


def _mechanisms(equation: Equation) -> list[str]:
    """Name each mechanism by its inputs, ignoring their powers, as in "b, d, fc"."""
    if equation.provenance.get("link") != "mechanisms" or not equation.result.unit:
        return []
    *earlier, last = equation.steps
    steps = [each for each in earlier if each.unit == equation.result.unit] or [last]
    names = readable_names(equation)
    held = [names_in(each.formula) for each in steps if isinstance(each, Step)]
    lists = [[names.get(each.symbol, each.symbol) for each in equation.variables if each.symbol in own] for own in held]
    return [", ".join(each) for each in lists if each]


def _worst_tests(tests: TestData, held_out: np.ndarray) -> pd.DataFrame:
    measured, is_positive = tests.target.to_numpy(), (tests.target > 0).all()
    with np.errstate(all="ignore"):
        ratios = measured / held_out
        misses = np.nan_to_num(np.abs(np.log(ratios) if is_positive else measured - held_out), nan=np.inf)
    labels = [header for header, kind in tests.kinds.items() if header in tests.left_out and kind.is_a("test label")]
    columns = {
        "row": tests.rows,
        **({} if tests.studies is None else {"study": tests.citations}),
        **({"specimen": tests.table[labels[-1]].map(_label).to_numpy()} if labels else {}),
        "test": measured,
        "predicted": held_out,
        **({"test / predicted": ratios} if is_positive else {}),
    }
    return pd.DataFrame(columns).iloc[np.argsort(-misses, kind="stable")[:_TESTS_SHOWN]].reset_index(drop=True)


def _label(cell: object) -> str:
    return "" if pd.isna(cell) else str(cell).removesuffix(".0")


def defence_record(defence: Defence) -> dict[str, Any]:
    """Return the evidence for summary.json, without the constants."""
    recurrence = {"of": defence.repeats, "inputs": records(defence.inputs), "mechanisms": records(defence.mechanisms)}
    return {
        "recurrence": recurrence,
        "influential_studies": records(defence.studies),
        "worst_tests": records(defence.worst_tests),
    }
