"""A fingerprint of each test that an equation was fitted to, by which those tests are recognised in any table."""

import base64
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, model_validator

from symfrp.equation.parts import Quantity, Variable

MOST_TESTS = 100_000
"""The most tests that are recorded. Beyond this number a sample is recorded, which still shows an overlap."""

_FIGURES = 3
"""The figures in a fingerprint: few enough that a test is recognised after its numbers were converted and rounded."""
_OFF_THE_TIES = 1.000123
"""A factor that avoids ties: a number such as 100.5 must round the same way despite the noise of a conversion."""
_MIX = np.uint64(0x9E3779B97F4A7C15)


class SeenTests(BaseModel):
    """The fingerprints of the fitted tests. The numbers of a test cannot be read back from its fingerprint."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    result: str
    units: dict[str, str]
    """The units of the result and of every input that was available to the fit, by header."""
    categories: list[str] = []
    matched_on: list[str]
    """The numeric inputs that go into a fingerprint, besides the result."""
    fingerprints: str
    """The fingerprints: four bytes per test, in base 64."""
    held_out: str = ""
    """Each test's ln(test / prediction) from the fold that held it out: four bytes per test, in base 64."""
    folds: str = ""
    """The number of the fold that held out each test: four bytes per test, in base 64."""

    @model_validator(mode="after")
    def _require_whole(self) -> Self:
        count = len(_decoded(self.fingerprints, "<u4"))
        if any(each and len(_decoded(each, "<u4")) != count for each in (self.held_out, self.folds)):
            raise ValueError("the held-out ratios do not match the tests")
        if not {self.result, *self.categories, *self.matched_on} <= self.units.keys():
            raise ValueError("a column has no unit")
        return self

    @classmethod
    def record(
        cls,
        result: Quantity,
        variables: Sequence[Variable],
        used: Sequence[Variable],
        tests: pd.DataFrame,
        held_out: np.ndarray | None = None,
        folds: np.ndarray | None = None,
    ) -> Self:
        """Record the fingerprints of the tests.

        `tests` has a column for the result and for each `used` variable; `held_out` is the folds' predictions.
        """
        matched_on = [each.header for each in used if not each.levels]
        fingerprints = _fingerprints(tests[header] for header in (*matched_on, result.header))
        kept = np.argsort(fingerprints, kind="stable")[:MOST_TESTS]
        with np.errstate(all="ignore"):
            ratios = None if held_out is None else np.log(tests[result.header].to_numpy() / held_out)
        return cls(
            result=result.header,
            units={each.header: each.unit for each in (result, *variables)},
            categories=[each.header for each in variables if each.levels],
            matched_on=matched_on,
            fingerprints=_encoded(fingerprints[kept], "<u4"),
            held_out="" if ratios is None else _encoded(ratios[kept], "<f4"),
            folds="" if folds is None else _encoded(pd.factorize(folds, sort=True)[0][kept], "<u4"),
        )

    def find(self, tests: pd.DataFrame) -> np.ndarray:
        """Return each row's position in this record, or -1. `tests` has the recorded headers and units."""
        own = _decoded(self.fingerprints, "<u4")
        wanted = _fingerprints(tests[header] for header in (*self.matched_on, self.result))
        first, beyond = (np.searchsorted(own, wanted, side) for side in ("left", "right"))
        # Replicates can share a fingerprint. They are matched in order.
        turn = pd.Series(wanted).groupby(wanted).cumcount().to_numpy()
        return np.where(beyond > first, np.minimum(first + turn, beyond - 1), -1)

    def held_out_ratios(self) -> np.ndarray:
        """Return test over held-out prediction, for each position in the record; empty if the fit was never scored."""
        return np.exp(_decoded(self.held_out, "<f4").astype(float))

    def sure_folds(self) -> np.ndarray:
        """Return the fold of each position in the record; -1 if unknown, or if another fold has the same fingerprint."""
        own = _decoded(self.fingerprints, "<u4")
        folds = pd.Series(_decoded(self.folds, "<u4").astype(int) if self.folds else np.full(len(own), -1))
        return np.where(folds.groupby(own).transform("nunique") == 1, folds, -1)


def _fingerprints(columns: Iterable[pd.Series]) -> np.ndarray:
    mixed = np.zeros(1, dtype=np.uint64)
    for column in columns:
        mixed = (mixed ^ _rounded(column.to_numpy(dtype=float)).view(np.uint64)) * _MIX
        mixed ^= mixed >> np.uint64(29)
    return ((mixed * _MIX) >> np.uint64(32)).astype(np.uint32)


def _rounded(values: np.ndarray) -> np.ndarray:
    """Return whole numbers that are equal for values that agree in their first figures."""
    sizes = np.nan_to_num(np.abs(values) * _OFF_THE_TIES, nan=0.0, posinf=0.0)
    is_sized = sizes > 1e-12  # a zero may not survive a change of temperature scale exactly
    decades = np.floor(np.log10(np.where(is_sized, sizes, 1.0)))
    digits = np.round(sizes / 10.0 ** (decades - _FIGURES + 1))
    rolls_over = digits == 10**_FIGURES  # as 9.996 does, into the next decade
    codes = (decades + rolls_over) * 10**_FIGURES + np.where(rolls_over, digits / 10, digits)
    return np.where(is_sized, 2 * np.round(codes) + (values < 0), 0).astype(np.int64)


def _encoded(values: np.ndarray, kind: str) -> str:
    return base64.b64encode(values.astype(kind).tobytes()).decode()


def _decoded(text: str, kind: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text, validate=True), dtype=kind)
