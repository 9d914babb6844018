"""The estimator that amends a clause."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache, partial

from symfrp.equation import Equation
from symfrp.equation.origin import AMENDMENT, IDLE_FACTORS, SERVICE_FACTORS
from symfrp.equation.safety_factors import safety_factors
from symfrp.errors import InputError
from symfrp.fitting.coefficient import movable_constants
from symfrp.fitting.constants import constant_name
from symfrp.fitting.estimator import EquationRegressor
from symfrp.fitting.exact_marks import KEY, as_provenance
from symfrp.fitting.frames import origin_notes, parent_record
from symfrp.fitting.given import given_steps, with_tested_scope
from symfrp.fitting.sample import Sample
from symfrp.regression.amending.clause import with_its_tests
from symfrp.regression.amending.search import RESCALE, Amended, Search
from symfrp.regression.properties import continuity, sign_and_trends

_PASSED_ON = ("conversion_steps", "family", KEY, SERVICE_FACTORS)
_BOXES_FOR_A_PROOF = 5
"""A claim that this many boxes prove for the clause must be proved for its amendment.

For the other claims, it is enough that no fault is found.
"""


class AmendRegressor(EquationRegressor):
    """A regressor that finds the smallest change to a clause that the tests support: none, a rescaling, one change, or
    two.

    A change is another value for a constant or a cap, a cap dropped, or a new factor. Every amendment has round constants,
    and keeps the clause's continuity and trends. Give it only tests that lie inside the clause's scope.

    Parameters
    ----------
    form : Equation
        The clause, under the headers of the inputs, as `symfrp.catalogue.bind` gives it.
    take : str, optional
        The amendment to take in place of the best, by its sort and its rank in that sort: "cap 1" or "factor 2".
    check_all : bool
        Whether every amendment is checked for a jump, or only the one that is taken, which is quicker.
    handle_unknown : {"error", "pooled"}
        Whether a level that the fit never saw is refused, or takes the pooled value.

    Attributes
    ----------
    ranked_ : a dict of the amendments, best first, by the names that `take` accepts.

    Examples
    --------
    >>> import numpy as np, pandas as pd, sympy
    >>> clause = Equation.from_sympy(2 * sympy.Symbol("d"), result="V")
    >>> X = pd.DataFrame({"d": np.geomspace(100, 900, 30)})
    >>> print(AmendRegressor(clause).fit(X, (2 * X["d"] * (300 / X["d"]) ** 0.25).rename("V")).equation_)
    k_d = (300 / d)^0.25
    V = 2 * k_d * d
    """

    def __init__(
        self,
        form: Equation | None = None,
        *,
        take: str | None = None,
        check_all: bool = True,
        handle_unknown: str = "error",
    ) -> None:
        self.form = form
        self.take = take
        self.check_all = check_all
        self.handle_unknown = handle_unknown

    def check_settings(self) -> None:
        """Refuse a `form` that is not an Equation."""
        if not isinstance(self.form, Equation):
            raise InputError(f"form must be an Equation; got {self.form!r}.")
        self._require_kind("take", str, 'a sort of amendment and its place, such as "factor 2"')

    def _inputs_to_keep(self, sample: Sample) -> Collection[str]:
        assert self.form is not None
        headers = {each.header for each in self.form.inputs}
        return [each.symbol for each in sample.variables if each.header in headers]

    def _fit_equation(self, sample: Sample) -> Equation:
        assert self.form is not None
        clause, tests = with_its_tests(self.form.unfactored(), sample)
        sound = _without_lost_properties(
            Search(clause, tests).ranked(), clause, tests, self.check_all or bool(self.take)
        )
        names = [f"{each.sort} {[one.sort for one in sound[: n + 1]].count(each.sort)}" for n, each in enumerate(sound)]
        self.ranked_ = {
            name: replace(each, equation=self._recorded(each, clause, tests, None if name == names[0] else name))
            for name, each in zip(names, sound, strict=True)
        }
        amended = self.taken(self.take).equation
        given = given_steps(sample, amended, sample.result.symbol)
        record = {"converting_steps": given.converting, **as_provenance(given.marks), **parent_record(self.form)}
        equation = sample.equation(given.steps, given.parameters, method=AMENDMENT, **record)
        equation = with_tested_scope(replace(equation, scope=given.scope, notes=amended.notes), sample)
        return equation.with_provenance(settings=self._recorded_settings(), fitted_constants=[])

    def taken(self, name: str | None) -> Amended:
        """Return the amendment with this name, or the best for None. If there is no such amendment, return the rescaling."""
        return self.ranked_.get(name or next(iter(self.ranked_))) or self.ranked_[f"{RESCALE} 1"]

    def _recorded(self, amended: Amended, clause: Equation, tests: Sample, take: str | None) -> Equation:
        """Record the amendment as a mean equation. The safety factors stay at 1, since they were not set for a mean."""
        assert self.form is not None
        changed, count = amended.equation, len(amended.places)
        before = {constant_name(clause.steps, each) for each in movable_constants(clause)}
        now = [constant_name(changed.steps, each) for each in movable_constants(changed)]
        record = {key: changed.provenance[key] for key in _PASSED_ON if key in changed.provenance}
        record |= parent_record(self.form) | {"changes": list(amended.words[:count])}
        record |= {"rescaling": amended.words[-1]} if amended.words[count:] else {}
        record |= {IDLE_FACTORS: list(factors)} if (factors := safety_factors(clause)) else {}
        parameters = tuple(replace(each, design=None) for each in changed.parameters)
        equation = tests.equation(changed.steps, parameters, method=AMENDMENT, **record).with_provenance(
            settings=self._recorded_settings(take=take), fitted_constants=[each for each in now if each not in before]
        )
        notes = origin_notes(self.form, "amends")
        equation = replace(equation, scope=changed.scope, safe_side=clause.safe_side, notes=notes)
        return equation.with_provenance(steps_sha256=equation.steps_sha256)


def _without_lost_properties(ranked: list[Amended], clause: Equation, tests: Sample, check_all: bool) -> list[Amended]:
    """Leave out each amendment with a jump, and check again the sign and the trends of the best.

    The search has already checked the sign and the trends of every amendment, at points across the range.
    """
    smooth = cache(partial(continuity, clause))
    claims = cache(lambda: list(sign_and_trends(clause, tests, _BOXES_FOR_A_PROOF)))
    kept: list[Amended] = []
    for each in ranked:
        wanted = smooth() if _moves_a_number(each) and (check_all or not kept) else []
        if all(one.holds(each.equation) for one in (*wanted, *(claims() if each.places and not kept else ()))):
            kept.append(each)
    return kept


def _moves_a_number(amended: Amended) -> bool:
    return bool(amended.places) and amended.sort != "factor"
