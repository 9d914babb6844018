"""Which code clauses can be compared with a table of tests, and on which of its rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.assess import Entrant
from symfrp.catalogue import Binding, UnfitTableError, bind, catalogue, mappable_symbols
from symfrp.catalogue.overlap import Overlap, find_overlap, fitted_columns, recorded_mapping, restate
from symfrp.catalogue.plausibility import unit_mistake
from symfrp.catalogue.reasons import NoColumnError, NoUnitError
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.parent import clause_amended_by
from symfrp.equation.parts import UNBOUNDED
from symfrp.errors import InputError, quoted, setting
from symfrp.workflows.inputs.equation_on_table import check_mapping
from symfrp.workflows.inputs.given_equations import TYPED, as_equation, is_typed, typed_equation
from symfrp.workflows.inputs.models import recorded_model

_MOST_NEAR_MISSES = 2
_MOST_BIAS = 30.0
"""A clause may be compared however conservative it is, but not with a unit mistake such as N for kN or psi for MPa."""
_SAME = 1e-5
"""Values that differ by less than this share are from one formula, perhaps in other units."""


class _NotNamedError(InputError):
    """A fitted entry of the catalogue is compared only when the user names it."""


class _OutOfScopeError(InputError):
    """A clause has all its inputs, but no test is in its scope."""


class Part(NamedTuple):
    """The tests that a clause can use, where some tests lack an input or were used to fit the clause."""

    rows: np.ndarray
    condition: str
    """What these tests have in common, as words that follow "the tests that"."""


@dataclass(frozen=True)
class Clauses:
    """The formulas of one comparison, by label."""

    bound: dict[str, Binding] = field(default_factory=dict)
    """The formulas in the table's columns, with every safety factor at 1."""
    as_given: dict[str, Equation] = field(default_factory=dict)
    """The same formulas in their own symbols and units, and any that `rival_clauses` left out."""
    lacking: dict[str, str] = field(default_factory=dict)
    """The catalogue's other entries, each with the reason that it is left out."""
    causes: dict[str, list[type[InputError]]] = field(default_factory=dict)
    """For each entry in `lacking`, the type of each problem."""
    in_scope: dict[str, np.ndarray] = field(default_factory=dict)
    """For each formula in `bound`, the rows inside its scope and range."""
    parts: dict[str, Part] = field(default_factory=dict)
    procedures: dict[str, Entrant] = field(default_factory=dict)
    """For each equation that was derived from these same tests: the estimator that derived it, and its inputs."""

    def rows_of(self, name: str) -> np.ndarray:
        """Return a mask of the tests that a clause is scored on: those in its scope that it can use."""
        return self.in_scope[name] & self.parts[name].rows if name in self.parts else self.in_scope[name]

    def status_of(self, name: str) -> str:
        """Return a clause's verification status, which is shown wherever its results are."""
        return self.bound[name].equation.origin.status or "not stated"

    @property
    def have_sources(self) -> bool:
        """Whether any formula is more than typed text, and so has safety factors and a status to explain."""
        return any(self.status_of(name) != TYPED for name in self.bound)

    def left_out(self) -> pd.DataFrame:
        """List each entry that is not compared, with the reason. The entries with the fewest problems are first."""
        names = sorted(self.lacking, key=lambda name: (_NotNamedError in self.causes[name], len(self.causes[name])))
        return pd.DataFrame({"formula": names, "why it is left out": [self.lacking[name] for name in names]})

    @property
    def nearly_fitting(self) -> list[str]:
        """The entries that lack only a unit or a test in their scope; or, if no entry fits, only one column."""
        nearly = [[NoUnitError], [_OutOfScopeError], *([] if self.bound else [[NoColumnError]])]
        return [name for name, causes in self.causes.items() if causes in nearly]

    def near_misses(self) -> list[str]:
        """Say why each of the first few entries that nearly fit is not compared."""
        return [f"{name} is not compared: {self.lacking[name]}" for name in self.nearly_fitting[:_MOST_NEAR_MISSES]]


def find_clauses(
    tests: TestData,
    names: Sequence[Any] | None,
    mapping: Mapping[str, str] | None = None,
    new_tests: bool = False,
    subjects_symbols: Collection[str] = (),
) -> Clauses:
    """Match formulas to the tests: the named equations, which must fit, or with None the catalogue entries that fit.

    `new_tests` confirms that no named equation was fitted to these tests. It is needed for an equation that has no
    record of its own tests. A mapping of one of the `subjects_symbols` applies only to the formulas that have that
    symbol too. Otherwise it would stop the other formulas from finding that column under their own symbols.
    """
    entries = {name: each for name, each in catalogue().items() if not each.origin.limit} if names is None else {}
    for number, given in enumerate(names or (), start=1):
        equation = typed_equation(given, tests) if is_typed(given) else as_equation(given)
        labels = _labels(given, number)
        entries[next((label for label in labels if label not in entries), labels[-1])] = equation
    mapping, clauses = mapping or {}, Clauses()
    for name, equation in entries.items():
        try:
            if names is None and equation.origin.fit is not None:
                raise _NotNamedError(
                    f"It was fitted to a database that may hold these very tests; name it with {setting('codes')}."
                )
            foreign = set(subjects_symbols) - mappable_symbols(equation)
            own = {symbol: column for symbol, column in mapping.items() if symbol not in foreign}
            _enter(clauses, name, equation.unfactored(), tests, own, new_tests)
        except InputError as error:
            if names is not None:
                raise InputError(f"{name}: {error}") from None
            clauses.lacking[name] = f"{'; '.join(error.lacks)}." if isinstance(error, UnfitTableError) else str(error)
            reasons = error.reasons if isinstance(error, UnfitTableError) else [error]
            clauses.causes[name] = [type(each) for each in reasons]
    return clauses


def rival_clauses(
    subject: Equation,
    tests: TestData,
    names: Sequence[Any] | None,
    mapping: Mapping[str, str],
    new_tests: bool,
    subjects_symbols: Collection[str] = (),
) -> tuple[Clauses, list[str]]:
    """Find the clauses to compare an equation with, and name those that are left out because they give its values."""
    clauses = find_clauses(tests, names, mapping, new_tests, subjects_symbols)
    own, same = subject.predict(tests.inputs), []
    for name, binding in list(clauses.bound.items()):
        rows = clauses.rows_of(name)
        if np.allclose(binding.equation.predict(tests.table)[rows], own[rows], rtol=_SAME, atol=0):
            same.append(name)
            for entries in (clauses.bound, clauses.in_scope, clauses.parts):
                entries.pop(name, None)
    return clauses, same


def _labels(given: Any, number: int) -> list[str]:
    """List the possible labels of a formula. The first label that is still free is used."""
    if isinstance(given, Equation):
        return [*filter(None, [given.name]), f"equation {number}"]
    return [Path(given).stem, given] if not is_typed(given) and Path(given).is_file() else [given]


def check_matching(table: pd.DataFrame, mapping: Mapping[str, str], names: Sequence[Any]) -> None:
    """Check that each mapped symbol belongs to an entry of the catalogue, or to one of the named equations."""
    if mapping:
        check_mapping(table, mapping, [*catalogue().values(), *map(as_equation, names)])


def require_unseen_form(model: Any, tests: TestData) -> None:
    """Refuse a model that starts from an equation fitted to these tests, since they would leak into every fold."""
    if _starts_from(model, tests.filled_table, str(tests.target.name), {}):
        raise InputError(
            "The equation to correct or refit was itself fitted to these tests, so no study would be unseen in its "
            f"score. Derive from the tests alone, or score it beside its parent with derive's {setting('refit')}."
        )


def require_same_units(formula: Equation, measured: np.ndarray, predicted: np.ndarray) -> None:
    """Refuse predictions that are so far from the tests that a unit must be wrong."""
    if slip := unit_mistake(formula.result, measured, predicted, _MOST_BIAS):
        raise InputError(slip)


def _starts_from(model: Any, table: pd.DataFrame, target: str, mapping: Mapping[str, str]) -> bool:
    forms = [form for name in ("form", "formula") if isinstance(form := getattr(model, name, None), Equation)]
    return any(find_overlap(form, table, target, mapping).is_large for form in forms)


def _require_unseen(overlap: Overlap, new_tests: bool) -> None:
    if overlap.is_large:
        raise InputError(
            f"It was fitted to {overlap.seen.sum()} of these {len(overlap.seen)} tests, so it has no score on them as "
            f"unseen ones. To score the method that gave it, name the method with {setting('models')}. To score an edit, "
            f"give it to compare's {setting('equation')}, or to derive's {setting('refit')}."
        )
    if not overlap.is_sure and not new_tests:
        raise InputError(
            "It was fitted to tests, and its record cannot show whether these are among them. "
            f"Add {setting('new_tests', True)} if none is."
        )


def _enter(
    clauses: Clauses, name: str, equation: Equation, tests: TestData, mapping: Mapping[str, str], new_tests: bool
) -> None:
    filled, target = tests.filled_table, str(tests.target.name)
    binding = bind(equation, filled, target=target, mapping=mapping)
    overlap = find_overlap(equation, filled, target, mapping)
    # A procedure is scored on every test, and an amendment holds only in its clause's scope.
    can_repeat = overlap.is_large and clause_amended_by(equation) is None
    if can_repeat and (procedure := recorded_procedure(equation, tests, mapping)):
        clauses.procedures[name] = procedure
        return
    _require_unseen(overlap, new_tests)
    table = tests.table  # an imputed value is not used in a clause, and cannot show that a test is in its scope
    needed = [
        v.header for v in binding.equation.inputs if any(v.symbol in step.uses for step in binding.equation.steps)
    ]
    limited = [v for v in binding.equation.variables if v not in binding.equation.inputs and v.range != UNBOUNDED]
    gaps = table[[*needed, *(v.header for v in limited if v.header in table)]].isna()
    usable = ~gaps.any(axis=1).to_numpy() & ~overlap.seen
    reasons = [f"have {quoted(gaps.columns[gaps.any()])}"] if gaps.any(axis=None) else []
    reasons += [f"{name} was not fitted to"] if overlap.seen.any() else []
    if not usable.any():
        raise InputError(f"There are no tests that {' and that '.join(reasons)}.")
    flags = binding.equation.range_flags(table)
    in_scope = np.array([not flag for flag in flags])
    inside = usable & in_scope
    if not inside.any():
        first = int(np.argmax(usable))
        raise _OutOfScopeError(f"None of these tests is in its scope. In row {tests.rows[first]}: {flags[first]}.")
    measured, predicted = tests.target.to_numpy()[inside], binding.equation.predict(table)[inside]
    require_same_units(binding.equation, measured, predicted)
    clauses.bound[name], clauses.as_given[name] = binding, equation
    clauses.in_scope[name] = in_scope
    if reasons:
        clauses.parts[name] = Part(usable, " and that ".join(reasons))


def recorded_procedure(equation: Equation, tests: TestData, mapping: Mapping[str, str]) -> Entrant | None:
    """Return the procedure that derived the equation, if it is on record and the formula is unchanged since."""
    fit = equation.origin.fit
    if fit is None or fit.steps_sha256 is None or equation.is_edited or equation.origin.calibration:
        return None
    (result, variables), mapping = fitted_columns(equation), recorded_mapping(equation, tests.table, mapping)
    try:
        columns = restate(tests.filled_table, str(tests.target.name), mapping, result, variables)
    except InputError:
        return None
    if columns.isna().any(axis=None) or not np.array_equal(columns[result.header], tests.target):
        return None
    model = recorded_model(equation)
    # The starting equation is in the recorded columns, and may have used other columns that only the table has.
    tables = [(columns, result.header, {}), (tests.filled_table, str(tests.target.name), mapping)]
    if any(_starts_from(model, *each) for each in tables):
        return None
    return Entrant(model, tests.with_gaps(columns.drop(columns=result.header)))
