"""Studies whose results lie beyond a limit or far from the rest, each with its likely cause and the evidence."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from symfrp.columns import unit_of
from symfrp.data.audit.findings import Finding
from symfrp.data.audit.rough_fit import RoughFit
from symfrp.errors import InputError
from symfrp.screening.database import Database
from symfrp.screening.limits import Limit, is_beyond
from symfrp.screening.study_levels import MAY_BE_DOUBLED, study_levels
from symfrp.units import conversion

STUDY_SHARE, FEWEST_BROKEN = 1 / 3, 2
"""If this share of a study's tests break a limit, and at least this number, then its other tests are in doubt too."""
_MOST_EXPLAINED = 200
_ABOUT_TWICE = math.log(1.7), math.log(2.6)
_EXTREME, _USUAL = 0.03, 0.05
"""Shares of the other tests that have a value further out than a study's."""
_ERROR_FACTORS = (2.0, 10.0, 25.4, 100.0, 1000.0)
_LEAST_ERROR_FACTOR = 3.0
"""The least factor of an entry error that is reported without evidence from a limit.

Small or large specimens lie far from a rough fit anyway.
"""
_STEEL_MODULUS = 200.0
"""The modulus of steel, in GPa."""
_BEYOND = {"upper": "over", "lower": "under"}
_MOST_LEFT = 0.2
"""Of a study's tests beyond a limit, the share that may still be beyond it once their results are halved."""


class _Study(NamedTuple):
    name: str
    tests: np.ndarray
    """Positions among the complete tests."""
    gap: float
    """The study's mean residual, minus that of the median study. NaN if there is no rough fit."""


def is_in_doubt(is_broken: np.ndarray, is_checked: np.ndarray) -> bool:
    """Return whether so many tests of one study break a limit that the whole study is in doubt."""
    return bool(is_broken.sum() >= max(FEWEST_BROKEN, STUDY_SHARE * is_checked.sum() - 1e-9))


class StudyFindings:
    """The writer of the findings on each study."""

    def __init__(self, database: Database, law: RoughFit | None, limits: list[Limit], relisted: set[str]) -> None:
        self.database, self.law = database, law
        self.members = pd.Series(database.studies).groupby(database.studies).indices if database.names else {}
        self.levels = study_levels(database, law)
        self.codes = {name: code for code, name in enumerate(database.names)}
        self.is_beam_shear = any(each.is_for_shear for each in limits)
        self.has_several_limits = sum(each.side != "geometry" for each in limits) > 1
        self.relisted = relisted
        """The studies that repeat a more credible listing. The comparison with that one already shows their errors."""
        self.explained = 0

    def on_a_limit(self, limit: Limit, name: str, places: np.ndarray, is_screened: bool, is_doubted: bool) -> Finding:
        """Describe the tests of a study that break a limit.

        `places` are all the study's rows of the table. `is_doubted` says that the screen sets all of them aside.
        """
        excess = limit.excess[places]
        broken, checked = is_beyond(excess), ~np.isnan(excess)
        count = f"{broken.sum()} of {checked.sum()} tests" if checked.sum() > 1 else "One test"
        is_one, header = broken.sum() == 1, limit.headers[0]
        if limit.side == "geometry":
            about = f'{count} {"breaks" if is_one else "break"} the rule "{limit.title}".'
        else:
            most = float(np.nanmax(excess))
            share = most - 1 if limit.side == "upper" else 1 - 1 / most
            by = f", by {'' if is_one else 'up to '}{math.ceil(100 * share)}%" if math.isfinite(most) else ""
            which = f'the limit "{limit.title}"' if self.has_several_limits or not name else "the limit of mechanics"
            about = f"{count} {'is' if is_one else 'are'} {_BEYOND[limit.side]} {which}{by}."
        if is_doubted and not broken.all():
            about += " So the whole study is in doubt."
        if is_in_doubt(broken, checked) and limit.side == "upper" and name in self.codes.keys() - self.relisted:
            header, cause = self._cause(self._study(name), limit)
            about = f"{about} {cause}".rstrip()
        rows = tuple(self.database.table_rows[places if is_doubted else places[broken]])
        finding = Finding.on_study(name, about, header, rows, is_screened)
        return finding._replace(is_unsafe=not is_screened)

    def outlying(self, explained: set[str]) -> Iterator[Finding]:
        """Describe each study that lies far from the rest, apart from those that already have a cause."""
        for code in self.levels.outlying():
            if (study := self._study(self.database.names[code])).name not in explained:
                header, cause = self._cause(study, None)
                usual = math.exp(2 * self.levels.deviation)
                about = (
                    f"Outlying: its tests are {math.exp(study.gap):.2f} times a rough power-law fit to the other studies, "
                    f"and most studies are within a factor of {usual:.2f}. {cause}"
                )
                finding = Finding.on_study(study.name, about.rstrip(), header, tuple(self.database.rows[study.tests]))
                yield finding._replace(is_unsafe=(study.gap < 0) == self.database.is_lower_safe)

    def _study(self, name: str) -> _Study:
        return _Study(name, self.members[self.codes[name]], float(self.levels.levels[self.codes[name]]))

    def _cause(self, study: _Study, limit: Limit | None) -> tuple[str, str]:
        """Return the column that is likely to be wrong, and a sentence that says why.

        The sentence is empty if no cause is found.
        """
        self.explained += 1
        scaled = self._scaled_input(study, limit) if self.explained <= _MOST_EXPLAINED else None
        return scaled or (self.database.target, self._doubled(study, limit))

    def _doubled(self, study: _Study, limit: Limit | None) -> str:
        cause = "the total load may be given for the shear" if self.is_beam_shear else "its results may be doubled"
        if limit is None:
            if not _ABOUT_TWICE[0] <= abs(study.gap) <= _ABOUT_TWICE[1] or len(study.tests) < FEWEST_BROKEN:
                return ""
            if study.gap < 0:
                return "That is about half. Its results may be halved, or its specimens may truly be weaker."
            return f"That is about twice, so {cause}."
        excess = limit.excess[self.database.places[study.tests]]
        left = int(is_beyond(excess / 2).sum())
        if left > is_beyond(excess).sum() * _MOST_LEFT or study.gap < MAY_BE_DOUBLED[0]:
            return ""
        halved = f"If its results were halved, {left or 'none'} would be over the limit"
        if not math.isnan(study.gap):
            halved += (
                f", and they would be {math.exp(study.gap) / 2:.2f} times a rough power-law fit to the other studies"
            )
        return f"{halved}. So {cause}."

    def _scaled_input(self, study: _Study, limit: Limit | None) -> tuple[str, str] | None:
        """Find an input with extreme values, where correcting a common entry error would make it and the results ordinary."""
        found = []
        for header, column in self.database.numbers.items():
            own, others = column.to_numpy()[study.tests], np.delete(column.to_numpy(), study.tests)
            if own.min() <= 0 or not len(others) or _share_further_out(own, others) > _EXTREME:
                continue
            for is_general, factors, error in self._entry_errors(header, study):
                is_ordinary = _share_further_out(own * factors, others) >= _USUAL
                if is_ordinary and (miss := self._miss_if_scaled(study, header, factors, limit)) is not None:
                    found.append((is_general, miss, header, error, float((others > np.median(own)).mean())))
        if not found:
            return None
        *_, header, error, above = min(found)
        extreme = f"{'lower' if above > 0.5 else 'higher'} than in {math.floor(100 * max(above, 1 - above))}%"
        gain = "bring it near the rest" if limit is None else "bring most of its tests inside the limit"
        return (
            header,
            f'Its "{header}" is {extreme} of the other tests, as if it were {error}. Correcting that would {gain}.',
        )

    def _entry_errors(self, header: str, study: _Study) -> Iterator[tuple[bool, np.ndarray | float, str]]:
        """Yield each common entry error: whether any column can have it, the factors that correct it, and its description."""
        database = self.database
        moduli = [each for each in database.numbers if database.kind(each).is_a("FRP modulus")]
        if database.kind(header).is_a("reinforcement ratio") and len(moduli) == 1:
            with suppress(InputError):  # the modulus has no unit
                change = conversion(unit_of(database.table, moduli[0]), "GPa")
                shares = (
                    np.maximum(change.apply(database.numbers[moduli[0]].to_numpy()[study.tests]), 1) / _STEEL_MODULUS
                )
                yield False, 1 / shares, "multiplied by Ef / 200 GPa, to give an equivalent ratio of steel"
        for factor in _ERROR_FACTORS:
            yield True, factor, f"divided by {factor:g}"
            yield True, 1 / factor, f"multiplied by {factor:g}"

    def _miss_if_scaled(
        self, study: _Study, header: str, factors: np.ndarray | float, limit: Limit | None
    ) -> float | None:
        """Return how far the study would then lie from the rest. None if the correction would not explain the finding."""
        power = 0.0 if self.law is None else self.law.exponents.get(header, 0.0)
        miss = abs(np.nan_to_num(study.gap) - power * float(np.mean(np.log(factors))))
        if limit is None:
            if np.abs(np.log(factors)).max() < math.log(_LEAST_ERROR_FACTOR):
                return None
            return miss if miss < min(abs(study.gap) / 2, 2 * self.levels.deviation) else None
        if header not in limit.headers:
            return None
        cells = limit.cells.iloc[self.database.places[study.tests]]
        excess = limit.excess_in(cells.assign(**{header: cells[header] * factors}))
        is_corrected = (
            not np.isnan(excess).all() and is_beyond(excess).sum() < is_beyond(limit.excess_in(cells)).sum() / 2
        )
        return miss if is_corrected else None


def _share_further_out(own: np.ndarray, others: np.ndarray) -> float:
    middle = np.median(own)
    return float(min((others <= middle).mean(), (others >= middle).mean()))
