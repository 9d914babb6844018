"""Characteristic and design values that hold on new studies, after EN 1990 Annex D. No ratio is ever clipped."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
from scipy import stats

from symfrp.assess.annex_d import (
    FEWEST_TESTS,
    FRACTILE,
    SENSITIVITY,
    USUAL_BETA,
    AnnexD,
    annex_d_factor,
    design_probability,
    fractile_factor,
    known_factors,
    plain_annex_d,
)
from symfrp.assess.scatter import NO_SCATTER, TAIL_FREEDOM, Scatter, effective_studies, measure_scatter
from symfrp.assess.weak_parts import weakest_part
from symfrp.columns import require_aligned
from symfrp.equation.margin_side import SideSource
from symfrp.equation.origin import SafeSide
from symfrp.errors import InputError

Bias = Literal["geometric", "slope"]
BETAS = (2.5, 6.0)
"""The least and the greatest reliability index."""

STATUS = "The procedure is unverified against EN 1990 itself; its Tables D1 and D2 are confirmed."
SIGNS = {"lower": 1, "higher": -1}

_CONFIDENCE = 0.95
"""The tests contradict a value if the count beyond it exceeds this quantile of the count that chance would give."""
_INTERVAL = 0.95
_JUST_BEYOND = 1 + 1e-9
"""A factor that stops rounding from putting the test that sets a value on the wrong side of it."""


class Factors(NamedTuple):
    """A calibration's factors as they are printed and saved everywhere: three figures, on the safe side."""

    characteristic: float
    partial: float
    """The factor that turns the characteristic value into the design value."""
    design: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class WeakPart:
    """A part of the range that contradicted the 5% value, and so moved the margin."""

    where: str
    """A description, such as `"d (mm)" is at least 800`."""
    tests: int
    studies: int
    beyond: int
    """How many of its tests lay on the unsafe side before the margin was moved."""


@dataclass(frozen=True)
class Calibration:
    """The result of a calibration. Every factor multiplies the prediction."""

    tests: int
    effective_sample_size: float
    """The equivalent number of independent tests."""
    count: float
    """The n of the fractile factors: the effective sample size, but no more than the effective number of studies."""
    safe_side: SafeSide
    geometric_bias: float
    log_deviation: float
    tail_scale: float
    input_cov: float
    kn: float
    kdn: float
    beta: float
    characteristic: float
    design: float
    interval: tuple[float, float]
    """The interval that holds 95% of the tests of a new study."""
    annex_d: AnnexD
    """The plain procedure, for comparison."""
    weak_parts: tuple[WeakPart, ...] = ()
    """The weak parts, in the order in which they moved the margin."""
    side_source: SideSource | None = None
    """Where the safe side came from, if the caller said."""

    @property
    def slope(self) -> float:
        """Annex D's b."""
        return self.annex_d.slope

    @property
    def partial_factor(self) -> float:
        """The partial factor, which is at least 1.

        It divides a resistance, and multiplies a result for which higher is safe.
        """
        return (self.characteristic / self.design) ** SIGNS[self.safe_side]

    @property
    def error_cov(self) -> float:
        """The coefficient of variation of the error term."""
        return math.sqrt(math.expm1(self.log_deviation**2))

    @property
    def factors(self) -> Factors:
        """The rounded factors. They are rounded only here."""
        sign = SIGNS[self.safe_side]
        characteristic = rounded_safely(self.characteristic, upward=sign < 0)
        partial = rounded_safely(max((characteristic / self.design) ** sign, 1.0), upward=True)
        design = rounded_safely(characteristic / partial**sign, upward=sign < 0)
        interval = rounded_safely(self.interval[0]), rounded_safely(self.interval[1], upward=True)
        return Factors(characteristic, partial, design, interval)


class _Tails(NamedTuple):
    scatter: Scatter
    n: float
    kn: float
    kdn: float
    is_contradicted: bool
    """Whether too many tests lay beyond the 5% value, so that it had to be moved."""

    def values(self, sign: int) -> tuple[float, ...]:
        """Return the logarithms of both values, signed so that less is safer.

        They are rounded, since one test may set two of them to the same value.
        """
        return tuple(round(sign * self.scatter.mean - k * self.scatter.deviation, 6) for k in (self.kn, self.kdn))


def calibrate(
    tests: Any,
    predicted: Any,
    studies: Any = None,
    *,
    held_out: Any = None,
    least_deviation: float = 0.0,
    inputs: pd.DataFrame | None = None,
    safe_side: SafeSide = "lower",
    side_source: SideSource | None = None,
    beta: float = USUAL_BETA,
    input_cov: float = 0.0,
    bias: Bias = "geometric",
) -> Calibration:
    """Return the safety margin for the formula that gave `predicted`. docs/calibration.md explains the rules.

    Parameters
    ----------
    tests, predicted : array-like
        The measured results, and the formula's values for them.
    studies : array-like, optional
        The study that each test comes from.
    held_out : array-like, optional
        Needed if the formula was fitted to these tests: each test's prediction from a fit that never saw it. The
        scatter is never taken below that of these predictions.
    least_deviation : float
        A held-out scatter that is known only as a number.
    inputs : DataFrame, optional
        The tests' inputs. With them, a part of the range that contradicts the margin sets it.
    safe_side : {"lower", "higher"}
        "lower" for a resistance, "higher" for something like a development length.
    side_source : {"user", "equation", "derivation", "kind"}, optional
        Where that side came from, for the record.
    beta : float
        The reliability index.
    input_cov : float
        Annex D's Vrt.
    bias : {"geometric", "slope"}
        The geometric mean of test over prediction, or Annex D's b.

    Examples
    --------
    >>> tests = np.random.default_rng(0).lognormal(sigma=0.1, size=50)
    >>> margin = calibrate(tests, np.ones(50))
    >>> margin.design < margin.characteristic < 1
    True
    """
    require_aligned(tests=tests, predicted=predicted, studies=studies, held_out=held_out, inputs=inputs)
    y, p = np.asarray(tests, dtype=float), np.asarray(predicted, dtype=float)
    check_settings(beta, bias, safe_side, input_cov)
    is_usable = np.isfinite(y * p) & (y > 0) & (p > 0)
    if bad := int((~is_usable).sum()):
        raise InputError(f"Calibration needs every test and prediction to be positive, and {bad} are not.")
    if len(y) < FEWEST_TESTS:
        raise _too_few(len(y), len(y))
    sign = SIGNS[safe_side]
    tails = _fit_tails(*_scatter(y, p, studies, held_out, least_deviation, weighted=True), sign, beta)
    if tails.is_contradicted:  # weighted by independent shares, a large study on the unsafe side counts for too little
        alike = _fit_tails(*_scatter(y, p, studies, held_out, least_deviation, weighted=False), sign, beta)
        tails = min(tails, alike, key=lambda each: each.values(sign))
    scatter = tails.scatter

    plain = plain_annex_d(y, p, beta, input_cov, sign)
    geometric = math.exp(scatter.mean)
    centre = plain.slope if bias == "slope" else geometric
    weak_parts: tuple[WeakPart, ...] = ()
    if inputs is not None and scatter.deviation > NO_SCATTER:
        median = math.log(centre) - (scatter.deviation**2 / 2 if bias == "slope" else 0.0)
        tails, weak_parts = _set_by_weak_parts(tails, sign * (np.log(y / p) - median), inputs, studies, beta)
    _, count, kn, kdn, _ = tails
    characteristic, design = (
        annex_d_factor(centre, scatter.deviation, input_cov, sign * k_inputs, sign * k_error, bias == "slope")
        for k_inputs, k_error in zip(known_factors(beta), (kn, kdn), strict=True)
    )
    spread = math.exp(fractile_factor((1 - _INTERVAL) / 2, count) * scatter.deviation)
    return Calibration(
        tests=len(y),
        effective_sample_size=scatter.effective_sample_size,
        count=count,
        safe_side=safe_side,
        geometric_bias=geometric,
        log_deviation=scatter.deviation,
        tail_scale=scatter.tail_scale,
        input_cov=input_cov,
        kn=kn,
        kdn=kdn,
        beta=beta,
        characteristic=characteristic,
        design=design,
        interval=(geometric / spread, geometric * spread),
        annex_d=plain,
        weak_parts=weak_parts,
        side_source=side_source,
    )


def check_settings(beta: float, bias: str, safe_side: str | None, input_cov: float = 0.0) -> None:
    """Refuse settings that no calibration can take."""
    if bias not in get_args(Bias) or not BETAS[0] <= beta <= BETAS[1] or not 0 <= input_cov < 1:
        raise InputError('Calibration needs a bias of "geometric" or "slope", beta from 2.5 to 6, and scatter under 1.')
    if safe_side not in (None, *SIGNS):
        raise InputError(f'The safe side must be "lower" or "higher"; got "{safe_side}".')


def rounded_safely(factor: float, upward: bool = False) -> float:
    """Round a factor to three significant figures, on the safe side."""
    places = 2 - math.floor(math.log10(factor))
    scaled = round(factor * 10**places, 9)  # 1.1 * 100 must not round up to 111
    return round((math.ceil if upward else math.floor)(scaled) / 10**places, places)


def _scatter(
    tests: np.ndarray, predicted: np.ndarray, studies: Any, held_out: Any, least_deviation: float, weighted: bool
) -> tuple[Scatter, list[np.ndarray]]:
    """Return the formula's own bias with the wider of its own and the held-out scatter, and each set of centred residuals."""
    logs = np.log(tests / predicted)
    scatter = measure_scatter(logs, studies, weighted)
    misses = [logs - scatter.mean]
    if held_out is not None:
        folds = np.asarray(held_out, dtype=float)
        valid = np.isfinite(folds) & (folds > 0)  # a fold's equation may give no number where this formula does
        if valid.sum() < FEWEST_TESTS:
            raise _too_few(len(tests), valid.sum())
        unseen_logs = np.log(tests[valid] / folds[valid])
        unseen = measure_scatter(unseen_logs, None if studies is None else np.asarray(studies)[valid], weighted)
        misses.append(unseen_logs - unseen.mean)
        wider = unseen if unseen.deviation > scatter.deviation else scatter
        scatter = replace(
            scatter,
            deviation=max(scatter.deviation, unseen.deviation),
            tail_scale=max(scatter.tail_scale, unseen.tail_scale),
            effective_sample_size=wider.effective_sample_size,
        )
    if least_deviation > scatter.deviation:
        scatter = replace(scatter, deviation=least_deviation, tail_scale=least_deviation)
    if scatter.effective_sample_size < FEWEST_TESTS:
        raise _too_few(len(tests), scatter.effective_sample_size)
    return scatter, misses


def _fit_tails(scatter: Scatter, misses: list[np.ndarray], sign: int, beta: float) -> _Tails:
    count = min(scatter.effective_sample_size, max(scatter.studies, FEWEST_TESTS))
    kn, kdn = _fractile_factors(scatter, count, beta)
    if not scatter.deviation:
        return _Tails(scatter, count, kn, kdn, is_contradicted=False)
    least_kn, least_kdn = (
        max(_least_distance(sign * each, probability) for each in misses) / scatter.deviation
        for probability in (FRACTILE, stats.norm.sf(SENSITIVITY * beta))
    )
    return _Tails(scatter, count, max(kn, least_kn), max(kdn, kn, least_kn, least_kdn), is_contradicted=least_kn > kn)


def _set_by_weak_parts(
    tails: _Tails, misses: np.ndarray, inputs: pd.DataFrame, studies: Any, beta: float
) -> tuple[_Tails, tuple[WeakPart, ...]]:
    """Move both values until no part of the range contradicts the 5% value. A negative residual is on the unsafe side."""
    numbers = np.arange(len(misses)) if studies is None else pd.factorize(np.asarray(studies))[0]
    deviation, weak_parts = tails.scatter.deviation, []
    while part := weakest_part(inputs, misses, is_beyond := misses < -tails.kn * deviation, numbers):
        rows = part.holds(inputs)
        # A part may hold one study, so its tests count equally, and its few studies widen its kn instead.
        own = replace(measure_scatter(misses[rows], None), studies=effective_studies(numbers[rows]))
        own_kn = _fit_tails(own, [misses[rows] - own.mean], 1, beta).kn
        kn = (own_kn * own.deviation - own.mean) * _JUST_BEYOND / deviation
        if kn <= tails.kn:
            break
        # A part has too few tests to estimate a design value. So the design value keeps its distance from the 5% value,
        # or that distance grows with the part's scatter.
        kdn = kn + (tails.kdn - tails.kn) * max(own.tail_scale / tails.scatter.tail_scale, 1.0)
        tails = tails._replace(kn=kn, kdn=kdn)
        weak_parts.append(WeakPart(str(part), int(rows.sum()), len(set(numbers[rows])), int(is_beyond[rows].sum())))
    return tails, tuple(weak_parts)


def _fractile_factors(scatter: Scatter, count: float, beta: float) -> tuple[float, float]:
    """Return kn and kdn, in standard deviations."""
    tail_share = scatter.tail_scale / scatter.deviation if scatter.deviation else 1.0
    # A few outliers inflate the standard deviation, but toward the 5% value each counts only as one test.
    heavy_over_normal = stats.t.isf(FRACTILE, TAIL_FREEDOM) / stats.norm.isf(FRACTILE)
    kn = fractile_factor(FRACTILE, count) * min(tail_share * heavy_over_normal, 1.0)
    probability = design_probability(beta)
    heavy_tailed = stats.t.isf(probability, TAIL_FREEDOM) * math.sqrt(1 + 1 / count) * tail_share
    return float(kn), float(max(fractile_factor(probability, scatter.effective_sample_size), heavy_tailed))


def _least_distance(misses: np.ndarray, probability: float) -> float:
    """Return how far below the mean a value must lie if these tests are not to contradict it."""
    allowed = int(stats.binom.ppf(_CONFIDENCE, len(misses), probability))
    return float(-np.sort(misses)[allowed]) * _JUST_BEYOND


def _too_few(count: int, effective_sample_size: float) -> InputError:
    return InputError(
        f"Too few tests for a fractile: these {count} are worth {effective_sample_size:.1f} independent ones, and "
        f"Annex D needs at least {FEWEST_TESTS}. Add tests from other studies."
    )
