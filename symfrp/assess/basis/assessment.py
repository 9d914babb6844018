"""The reliability of designing with a multiple of some predictions: by the committee's formula, and by symfrp's steps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

from symfrp.assess.basis.file import Basis
from symfrp.assess.basis.formulas import IN_WORDS, Resistance, plain_index
from symfrp.assess.basis.materials import Materials
from symfrp.assess.calibration import Calibration
from symfrp.assess.reliability import LoadCase, ModelError, factor_for, model_errors, probability_of_failure
from symfrp.assess.scatter import TAIL_FREEDOM, measure_scatter

IndexAt = Callable[[float, LoadCase], float]
"""The index of a member whose predicted resistance, times a factor, equals its factored load."""

_FEW_STUDIES = "The studies are few"
_CAUSES = (
    "Integral: lognormal resistance, Gumbel load",
    "Tests of one study have correlated errors",
    "The scatter is that on unseen studies",
    _FEW_STUDIES,
    "The tails are heavy",
    "Some tests are lower than the fitted tail",
)
_STEP_OF_SHARES = 0.1
_SAME = 1e-6


@dataclass(frozen=True, eq=False)
class Assessment:
    """The reliability methods for one basis. A factor here always multiplies the predictions."""

    basis: Basis
    methods: dict[str, IndexAt]
    """The methods, by display name.

    The first is the committee's. Each later one adds a cause, and the last is symfrp's own.
    """

    @property
    def plain(self) -> str:
        """The name of the committee's method."""
        return next(iter(self.methods))

    @property
    def final(self) -> str:
        """The name of the last method, which sets the design equation."""
        return list(self.methods)[-1]

    @property
    def lost_to_few_studies(self) -> float:
        """The share of the design value that is lost to the allowance for few studies."""
        place = _CAUSES.index(_FEW_STUDIES)
        return 1 - self.factor(_FEW_STUDIES) / self.factor(_CAUSES[place - 1])

    def _nearest(self, method: str) -> str:
        """Return the method, or else the nearest earlier one.

        A cause that changes nothing here has no method of its own.
        """
        earlier = _CAUSES[: _CAUSES.index(method) + 1] if method in _CAUSES else ()
        return next((each for each in reversed(earlier) if each in self.methods), self.plain)

    @property
    def cases(self) -> list[tuple[str, float]]:
        """Each load with each share at which the target must be reached."""
        return [(name, share) for name, load in self.basis.loads.items() for share in shares_from(*load.shares)]

    def index(self, factor: float, method: str = "", cases: list[tuple[str, float]] | None = None) -> float:
        """Return the least index over the cases. By default, all the cases and the last method are used."""
        index_at = self.methods[self._nearest(method) if method else self.final]
        return min(index_at(factor, self.basis.case(*each)) for each in cases or self.cases)

    def factor(self, method: str = "", cases: list[tuple[str, float]] | None = None) -> float:
        """Return the greatest factor that reaches the target in all the cases. NaN if no factor does."""
        return factor_for(self.basis.target.beta, partial(self.index, method=method, cases=cases))


def methods_of(assessments: list[Assessment]) -> list[str]:
    """List in order the methods that any of these assessments has."""
    return [assessments[0].plain, *(cause for cause in _CAUSES if any(cause in each.methods for each in assessments))]


def shares_from(least: float, greatest: float) -> list[float]:
    """List both ends, and the tenths between them."""
    tenths = (round(each, 2) for each in np.arange(0, 1, _STEP_OF_SHARES).tolist())
    least, greatest = sorted((least, greatest))
    return sorted({least, greatest, *(each for each in tenths if least < each < greatest)})


def assess(
    basis: Basis, materials: Materials, ratios: np.ndarray, studies: Any, found: Calibration, is_held_out: bool
) -> Assessment:
    """Set up every method. `found` is the calibration of these ratios of test to prediction, for the basis's target.

    `is_held_out` says whether the calibration also used the scatter of held-out predictions.
    """
    logs, own = np.log(ratios), measure_scatter(np.log(ratios), studies)
    few_tests, heavy_tails = model_errors(found)
    fitted_tails = min(heavy_tails.scale, found.tail_scale * math.sqrt(1 + 1 / found.count))
    by_study = ModelError(math.exp(own.mean), own.deviation, math.inf)
    unseen = ModelError(found.geometric_bias, found.log_deviation, math.inf)
    is_fitted = unseen.scale > by_study.scale + _SAME and is_held_out
    accounts = (
        [ModelError(math.exp(logs.mean()), logs.std(ddof=1), math.inf)],
        None if studies is None else [by_study if is_fitted else unseen],
        [unseen] if is_fitted else None,
        [few_tests],
        [few_tests, ModelError(found.geometric_bias, fitted_tails, TAIL_FREEDOM)],
        [few_tests, heavy_tails] if heavy_tails.scale > fitted_tails + _SAME else None,
    )
    causes = dict(zip(_CAUSES, accounts, strict=True))
    model_cov = float(ratios.std(ddof=1) / ratios.mean())
    resistance = Resistance(float(ratios.mean()), model_cov, materials.bias, materials.cov, len(ratios))
    methods: dict[str, IndexAt] = {
        f"Committee's formula: {IN_WORDS[basis.formula.name]}": partial(plain_index, basis.formula, resistance),
        **{cause: partial(_integrated_index, errors, materials) for cause, errors in causes.items() if errors},
    }
    return Assessment(basis, methods)


def _integrated_index(errors: list[ModelError], materials: Materials, factor: float, loads: LoadCase) -> float:
    """Return the lowest index that any of these distributions of the model error gives."""
    deviation = math.sqrt(math.log1p(materials.cov**2))
    probability = max(probability_of_failure(factor / materials.median, each, loads, deviation) for each in errors)
    return float(stats.norm.isf(np.clip(probability, 1e-300, 1 - 1e-15)))
