"""Screening a table, and adding the outcome to a job's tests."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from symfrp.columns import row_labels
from symfrp.data import TestData
from symfrp.data.audit.findings import Finding, refuse_all
from symfrp.data.audit.rough_fit import fit_rough_law
from symfrp.data.history import SetAside, history_of
from symfrp.data.screened import Screening, Series
from symfrp.data.selection import FEWEST_ROWS
from symfrp.errors import counted, setting
from symfrp.screening.database import Database
from symfrp.screening.limits import Limit, bound_limits
from symfrp.screening.listings import find_relistings
from symfrp.screening.outlying_studies import StudyFindings, is_in_doubt
from symfrp.screening.regimes import regime_findings
from symfrp.screening.series import gather_series, repeated_rows

_AGAIN = "of a series that is listed again"
_BEYOND = "beyond a limit of mechanics"
_WITH_THEIR_STUDY = "of a study in which a third are beyond a limit"


def screened(tests: TestData, whole: pd.DataFrame | None = None, may_refuse: bool = True) -> TestData:
    """Add what screening finds to audited tests. Studies that list the same series become one study.

    If the table's history asks for the screen, the flagged tests are set aside. Without `may_refuse`, a screen that
    leaves too few tests is only a finding. `whole` is the table before any range was applied, as by "a/d >= 2.5".
    A study is judged on all its tests there, since an error in a paper does not stop at the end of a range.
    """
    if tests.offered is None or tests.target.name is None or not tests.target.notna().any():
        return tests
    screening, findings = _Screener(Database.of(tests, whole), row_labels(tests.offered[0])).run()
    tests = replace(_with_joined_studies(tests, screening.series), screening=screening)
    if screening.is_applied:
        unscreened = tests = replace(tests, findings=(*tests.findings, *findings))
        for lot in screening.doubtful:
            tests = tests.keeping(~pd.Index(tests.rows).isin(lot.rows), lot.reason)
        tests = replace(tests, unscreened=unscreened)
        findings = _too_few(tests, unscreened)
    if tests.offered is not None and tests.offered[1].is_for_fit:
        findings += regime_findings(tests)
    if may_refuse:
        refuse_all(findings)
    return replace(tests, findings=(*tests.findings, *findings))


def _too_few(tests: TestData, whole: TestData) -> list[Finding]:
    is_for_fit = tests.offered is not None and tests.offered[1].is_for_fit
    needed = max(FEWEST_ROWS, 2 * (tests.inputs.shape[1] + 1)) if is_for_fit else 1
    if len(tests.rows) >= min(needed, len(whole.rows)):
        return []
    text = (
        f"The screen leaves {len(tests.rows)} of {counted(len(whole.rows), 'test')}, which is too few. "
        f"Check any {setting('limit')}, or leave out {setting('screen')}."
    )
    return [Finding("refused", text)]


def _with_joined_studies(tests: TestData, series: tuple[Series, ...]) -> TestData:
    """Join the studies of each series under one name, and in one fold.

    They are not joined if only one study would be left.
    """
    if tests.studies is None or not series:
        return tests
    names = {name: " + ".join(sorted(each.studies)) for each in series for name in each.studies}
    studies = np.array([names.get(name, name) for name in tests.studies], dtype=object)
    if len(set(studies)) < 2:
        return tests
    folds = tests.folds
    if folds is not None:
        folds = folds.copy()
        for name in set(names.values()).intersection(studies):
            counts = Counter(folds[studies == name])
            folds[studies == name] = min(counts, key=lambda fold: (-counts[fold], fold))
    return replace(tests, studies=studies, folds=folds)


def _confirmed_rows(database: Database) -> np.ndarray:
    """Mark the rows whose results the user has accepted by number.

    Accepting the whole column confirms no single test.
    """
    accepted = history_of(database.table).accepted_values.get(database.target, frozenset())
    marked = pd.Index(database.table_rows).isin(accepted)
    return marked & ~marked.all()


def _on_other_members(limit: Limit) -> list[Finding]:
    if (others := limit.other_members) is None:
        return []
    text = (
        f'Tests from several studies break the limit "{limit.title}" where "{others.header}" {others.which}. The limit '
        f"does not read that column, so it is not used{'' if others.rows.all() else ' for those tests'}. "
        f"If the column has no effect, add {setting('exclude', others.header)}."
    )
    return [Finding("listed", text, others.header)]


class _Screener:
    def __init__(self, database: Database, rows_in_range: list[Any]) -> None:
        self.database, self.limits = database, bound_limits(database)
        self.rows_in_range = set(rows_in_range)
        self.is_in_range = pd.Index(database.table_rows).isin(rows_in_range)
        self.is_applied = history_of(database.table).screen
        self.counts = ~pd.Index(database.table_rows).isin([copy.row for copy in database.tests.copies])
        """A mask of the rows of the table that are not copies."""
        self.is_confirmed = _confirmed_rows(database)
        self.is_open = self.counts & ~self.is_confirmed
        self.beyond = self._any([each.is_broken for each in self.limits if self._removes(each)]) & self.is_open
        studies = pd.Series(database.table_studies[self.counts])
        self.members = {
            name: np.flatnonzero(self.counts)[own] for name, own in studies.groupby(studies).indices.items()
        }
        """By study, the positions of its rows in the table."""

    def run(self) -> tuple[Screening, list[Finding]]:
        database, trusted = self.database, ~self.beyond[self.database.places]
        law = fit_rough_law(database.inputs, database.tests.target, database.tests.citations, trusted)
        misses = None if law is None else law.misses_of_the_rest
        gathered = gather_series(database, find_relistings(database, misses), ~trusted, misses)
        series, on_series = tuple(each for each, _ in gathered), [each for _, own in gathered for each in own]
        judge = StudyFindings(database, law, self.limits, {each.study for each in on_series})
        doubted = self._studies_in_doubt()
        on_limits = [finding for limit in self.limits for finding in self._on_a_limit(limit, judge, doubted)]
        findings = [*on_series, *on_limits, *judge.outlying(set(doubted))]
        findings = [each for each in findings if not each.rows or not self.rows_in_range.isdisjoint(each.rows)]
        screening = Screening(
            table=database.table,
            series=tuple(each for each in series if self._is_in_range(each)),
            limits=tuple(each.record(database, self.counts & self.is_in_range) for each in self.limits),
            ratios=pd.Series(dtype=float) if misses is None else pd.Series(np.exp(misses), database.rows),
            doubted_studies=tuple(name for name in doubted if self.is_in_range[self.members[name]].any()),
            doubtful=self._doubtful(series, doubted),
            is_applied=self.is_applied,
        )
        return screening, [self._with_advice(each)._replace(is_of_screening=True) for each in findings]

    def _is_in_range(self, series: Series) -> bool:
        """Return whether a series has a test in range, or joins two studies that have other tests in range."""
        n_studies = sum(self.is_in_range[self.members[name]].any() for name in series.studies)
        return n_studies > 1 or any(not self.rows_in_range.isdisjoint(each.values()) for each in series.tests)

    def _with_advice(self, finding: Finding) -> Finding:
        if not finding.is_screened:
            return finding
        if self.is_applied:
            return finding._replace(outcome="done", text=f"{finding.text} The screen sets such tests aside.")
        return finding._replace(text=f"{finding.text} To set such tests aside, add {setting('screen', True)}.")

    def _any(self, masks: list[np.ndarray]) -> np.ndarray:
        return np.any([np.zeros(len(self.database.table), dtype=bool), *masks], axis=0)

    def _removes(self, limit: Limit) -> bool:
        """Return whether the screen removes the tests beyond a limit.

        A test is never removed for being on the unsafe side of a limit, since such tests decide the margin.
        """
        unsafe = "lower" if self.database.is_lower_safe else "upper"
        return limit.is_used and limit.side != unsafe

    def _studies_in_doubt(self) -> list[str]:
        on_results = [each for each in self.limits if self._removes(each) and each.side != "geometry"]
        broken, checked = (
            self._any(each) for each in ([e.is_broken for e in on_results], [~np.isnan(e.excess) for e in on_results])
        )
        return [name for name, own in self.members.items() if is_in_doubt((broken & self.is_open)[own], checked[own])]

    def _on_a_limit(self, limit: Limit, judge: StudyFindings, doubted: list[str]) -> list[Finding]:
        return [*_on_other_members(limit), *self._on_broken_tests(limit, judge, doubted)]

    def _on_broken_tests(self, limit: Limit, judge: StudyFindings, doubted: list[str]) -> list[Finding]:
        broken, database = limit.is_broken & self.is_open, self.database
        if not broken.any():
            return []
        if not limit.is_used:
            text = (
                f'The limit "{limit.title}" is not used, since {broken.sum()} of the tests break it. Check that '
                f'"{limit.headers[0]}" is the quantity that it limits, and check the units.'
            )
            return [Finding("listed", text, limit.headers[0])]
        if not self.members:
            return [judge.on_a_limit(limit, "", np.flatnonzero(self.counts), self._removes(limit), is_doubted=False)]
        names = sorted(set(database.table_studies[broken]) - {None})
        removes = self._removes(limit)
        takes_studies = removes and limit.side != "geometry"
        return [
            judge.on_a_limit(limit, name, self.members[name], removes, takes_studies and name in doubted)
            for name in names
        ]

    def _doubtful(self, series: tuple[Series, ...], studies: list[str]) -> tuple[SetAside, ...]:
        """Return the rows to set aside, each under the first of its reasons.

        A copy of a row is set aside too, in case a job counts the copy.
        """
        database = self.database
        lots = {
            _AGAIN: [row for each in series for row in repeated_rows(each)],
            _BEYOND: list(database.table_rows[self.beyond]),
            _WITH_THEIR_STUDY: [row for name in studies for row in database.table_rows[self.members[name]]],
        }
        reasons = {row: reason for reason, rows in reversed(lots.items()) for row in rows}
        reasons |= {copy.row: reasons[copy.kept_row] for copy in database.tests.copies if copy.kept_row in reasons}
        found = (
            SetAside(
                tuple(
                    row
                    for row in database.table_rows[self.is_in_range & ~self.is_confirmed]
                    if reasons.get(row) == each
                ),
                each,
            )
            for each in lots
        )
        return tuple(lot for lot in found if lot.rows)
