"""A seeded random walk over a project, beside a plain model of what its user has done. The beams are simulated.

After every step, each current result and download must be of the chosen equation and of the tests on screen, a result
must be current if nothing that it read has changed, and nothing that the user made may be gone.
"""

import io
import json
import os
import random
from collections import Counter
from dataclasses import dataclass, replace

import pandas as pd
import pytest
from support import projects as tools
from support.builders import code_beams
from support.projects import FC, V

from symfrp import InputError
from symfrp.equation.file import from_toml
from symfrp.projects import equation_scores, planning, state, view
from symfrp.projects.cleaning import decisions, review, table
from symfrp.projects.cleaning import steps as st
from symfrp.projects.downloads import current_kinds, result_download
from symfrp.projects.editing import Candidate, choose, members_of
from symfrp.projects.equations import with_deleted
from symfrp.projects.jobs import JOBS
from symfrp.runtime import swapping

pytestmark = pytest.mark.usefixtures("without_pictures", "few_starts", "few_explained", "short_workbooks")

SEEDS, STEPS = int(os.environ.get("SYMFRP_WALKS", "1")), 50
ALL = code_beams(80, n_studies=16).assign(specimen=lambda beams: [f"B-{row}" for row in beams.index])
IN_PSI = frozenset(ALL.index[ALL["study"] == "S3"])
RUN = ("derive", "calibrate", "compare")


@dataclass(frozen=True)
class Cleaning:
    """The expected state of the cleaning. Each test is identified by its index in ALL."""

    in_file: tuple = tuple(range(76))
    left_out: frozenset = frozenset()
    studies_out: frozenset = frozenset()
    depth: str = "d"

    @property
    def tests(self):
        return [
            each for each in self.in_file if each not in self.left_out and ALL["study"][each] not in self.studies_out
        ]

    def workbook(self):
        beams = ALL.loc[list(self.in_file)]
        return beams.assign(**{FC: beams[FC].mask(beams.index.isin(IN_PSI), beams[FC] * 145.0377)})

    @property
    def as_read(self):
        """Return the state that a job can read."""
        return [(self.in_file.index(each), each) for each in self.tests], self.depth


class Killed(BaseException):
    pass


class Walk:
    def __init__(self, root, seed):
        self.rng, self.now, self.undos, self.redos = random.Random(seed), Cleaning(), [], []
        self.project = tools.new_project(root, self.now.workbook(), **tools.QUICK)
        self.project.clean(*tools.remedies(self.project)["Read as psi"])
        tools.fill(self.project, "compare", models=["power-law"], codes=["none"])
        self.settings = {"derive": 0, "calibrate": 3.8, "compare": 0}
        for job, value in self.settings.items():
            self._fill(job, value)
        self.equations, self.deleted, self.chosen, self.is_users_choice = {}, set(), None, False
        self.read, self.counts = {}, Counter()
        self.other_tab = tools.review(self.project), self.now
        self.run("derive")

    def _fill(self, job, value):
        self.settings[job] = value
        tools.fill(self.project, job, **{"beta" if job == "calibrate" else "seed": value})

    def _reads(self, job):
        return self.now.as_read, self.settings[job], None if job == "derive" else self.chosen

    def _clean(self, change, **changes):
        before = self.project.state().cleaning.now
        change()
        if self.project.state().cleaning.now != before:
            self.undos, self.redos = [*self.undos, self.now], []
        self.now = replace(self.now, **changes)

    def _some_test(self, cleaning):
        test = self.rng.choice(cleaning.in_file)
        return test, cleaning.in_file.index(test) + 2

    def _note_new_equations(self):
        seen = self.project.view()
        self.equations |= {each.id: seen.content(each.file) for each in seen.equations if each.id not in self.equations}
        self.deleted -= {seen.state.chosen}
        return seen

    def leave_out(self, found=None, cleaning=None):
        test, row = self._some_test(cleaning or self.now)
        decision = decisions.leave_out(found or tools.review(self.project), [row])
        self._clean(lambda: self.project.clean(*decision), left_out=self.now.left_out | {test})

    def leave_out_in_another_tab(self):
        """Exclude tests from a second tab, which still shows the table as it was some steps ago."""
        self.leave_out(*self.other_tab)
        self.other_tab = tools.review(self.project), self.now

    def put_back(self):
        tests = [
            each
            for each in sorted(self.now.left_out)
            if each in self.now.in_file and ALL["study"][each] not in self.now.studies_out
        ]
        if tests:
            test = self.rng.choice(tests)
            rows = [self.now.in_file.index(test) + 2]
            self._clean(
                lambda: tools.decide(self.project, decisions.put_back, rows), left_out=self.now.left_out - {test}
            )

    def tick_a_study(self):
        name = self.rng.choice(["S5", "S9"])
        is_used = name in self.now.studies_out
        self._clean(
            lambda: tools.decide(self.project, decisions.set_studies, [name], is_used),
            studies_out=self.now.studies_out ^ {name},
        )

    def rename(self):
        name, column = self.rng.choice(["d", "depth", "d_eff"]), tools.column(self.project, f"{self.now.depth} (mm)")
        self._clean(lambda: tools.decide(self.project, decisions.set_name, column, name), depth=name)

    def replace_the_workbook(self):
        in_file = self.rng.sample(range(80), 77)
        self._clean(lambda: tools.replace(self.project, Cleaning(tuple(in_file)).workbook()), in_file=tuple(in_file))

    def drop_a_broken_file(self):
        with pytest.raises(InputError):
            tools.preview(self.project, b"broken", "newer.xlsx")

    def undo(self):
        if self.undos:
            self.project.undo()
            self.redos, self.now = [*self.redos, self.now], self.undos.pop()

    def redo(self):
        if self.redos:
            self.project.redo()
            self.undos, self.now = [*self.undos, self.now], self.redos.pop()

    def change_a_setting(self):
        job = self.rng.choice(RUN)
        self._fill(job, self.rng.choice([3.3, 3.8] if job == "calibrate" else [0, 1]))

    def go_back(self):
        job = self.rng.choice(list(self.read))
        self.project.restore_fields(JOBS[job], tools.status(self.project, job).request.typed)
        self.settings[job] = self.read[job][1]

    def choose(self):
        seen = self.project.view()
        members = [
            each
            for each in members_of(seen, self.rng.randrange(len(seen.state.fronts)))
            if seen.equation(each.file).size > 4
        ]
        candidate = self.rng.choice([*members, *map(Candidate.of, seen.equations)])
        choose(self.project, candidate)
        self.chosen, self.is_users_choice = seen.content(candidate.file), True
        self._note_new_equations()

    def edit(self):
        if self.chosen is not None:
            factor, parent = self.rng.choice([0.8, 0.9, 1.1]), from_toml(self.chosen, "")
            edit = tools.take_edit(self.project, factor)
            assert self._values(edit) == pytest.approx(factor * self._values(parent))
            seen = self._note_new_equations()
            self.chosen, self.is_users_choice = seen.content(seen.chosen.file), True

    def delete(self):
        if equations := self.project.view().equations:
            kept = self.rng.choice(equations)
            self.project.change(lambda seen: with_deleted(seen.state, kept))
            self.deleted.add(kept.id)
            if self.equations[kept.id] == self.chosen:
                self.chosen, self.is_users_choice = None, False

    def run(self, job=None):
        job = job or self.rng.choice(RUN)
        if job != "calibrate" or self.chosen is not None:
            tools.run(self.project, job)
            self._ran(job)

    def _ran(self, job):
        if job == "derive":
            derived, seen = (self.project.folder / "equation.toml").read_bytes(), self._note_new_equations()
            self.deleted -= {each.id for each in seen.equations if self.equations[each.id] == derived}
            self.chosen = self.chosen if self.is_users_choice else derived
        self.read[job] = self._reads(job)

    def kill_a_job_as_its_files_are_swapped_in(self):
        job, moves, move = self.rng.choice(RUN), iter(range(self.rng.randrange(1, 16))), swapping._move
        if job == "calibrate" and self.chosen is None:
            return

        def dying_move(source, destination):
            if next(moves, None) is None:
                patch.setattr(swapping, "undo", lambda _: None)  # a killed process does no clean-up
                raise Killed
            move(source, destination)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(swapping, "_move", dying_move)
            try:
                tools.run(self.project, job)
            except Killed:
                self.counts["killed"] += 1
                return
        self._ran(job)

    def reload(self):
        """Reload the project from disk, as after a restart."""
        for module in (equation_scores, planning, review, state, table, view):
            for each in vars(module).values():
                getattr(each, "cache_clear", lambda: None)()

    def _values(self, equation):
        return equation.predict(ALL.assign(**{f"{name} (mm)": ALL["d (mm)"] for name in ("depth", "d_eff")}))

    def check(self):
        seen, expected = self.project.view(), ALL.loc[self.now.tests]
        tests = seen.review.tests
        assert tests.table["specimen"].tolist() == expected["specimen"].tolist() and seen.review.allows_fit
        assert tests.inputs[FC].tolist() == pytest.approx(expected[FC].tolist(), rel=1e-5)
        assert tests.inputs[f"{self.now.depth} (mm)"].tolist() == expected["d (mm)"].tolist()
        assert {each.id: seen.content(each.file) for each in seen.state.equations} == self.equations
        assert {each.id for each in seen.state.equations if each.is_deleted} == self.deleted
        assert (seen.chosen and seen.content(seen.chosen.file)) == self.chosen
        assert sum(isinstance(each, st.Convert) for each in seen.review.cleaning.steps) == 1
        if self.chosen is not None:
            assert self._values(tools.exported(self.project)) == pytest.approx(self._values(from_toml(self.chosen, "")))
        for job in RUN:
            wanted = (
                "missing"
                if job not in self.read
                else "current"
                if self.read[job] == self._reads(job)
                else "out of date"
            )
            assert tools.status(self.project, job).state == wanted, job
            self.counts[wanted] += 1
            if wanted == "current":
                self._check_files(seen, job, expected)
            elif wanted == "out of date":
                with pytest.raises(InputError, match="out of date"):
                    result_download(seen, job, "all.zip")
        assert ("design" in current_kinds(seen)) == (self.read.get("calibrate") == self._reads("calibrate"))

    def _check_files(self, seen, job, expected):
        def content(name):
            return result_download(seen, job, name).content

        chosen = self.chosen and from_toml(self.chosen, "")
        if job == "calibrate":
            record, design = json.loads(content("calibration.json")), tools.exported(self.project, "design")
            aside = [row for each in record["data"]["rows_set_aside"] for row in each["rows"]]
            used = [test for row, test in enumerate(self.now.in_file, start=2) if row not in aside]
            assert record["beta"] == self.settings[job] and used == self._in_range(chosen, expected)
            assert self._values(design) == pytest.approx(record["printed"]["design"] * self._values(chosen), rel=0.01)
            return
        rows = pd.read_csv(io.BytesIO(content("predictions.csv")))
        if job == "compare" and chosen:
            assert json.loads(content("summary.json"))["equation"]["size"] == chosen.size
            assert rows[V].tolist() == ALL[V][self._in_range(chosen, expected)].tolist()
        else:
            assert rows[V].tolist() == expected[V].tolist() and f"{self.now.depth} (mm)" in rows

    def _in_range(self, equation, tests):
        named = tests.assign(**{f"{name} (mm)": tests["d (mm)"] for name in ("depth", "d_eff")})
        return [test for test, flag in zip(tests.index, equation.range_flags(named), strict=True) if not flag]


MOVES = {
    **dict.fromkeys(
        ("leave_out", "leave_out_in_another_tab", "put_back", "tick_a_study", "rename", "redo", "go_back"), 1
    ),
    **dict.fromkeys(("replace_the_workbook", "drop_a_broken_file", "change_a_setting", "delete", "reload"), 1),
    **dict.fromkeys(("choose", "edit", "kill_a_job_as_its_files_are_swapped_in"), 2),
    **{"undo": 3, "run": 5},
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_walk_loses_or_swaps_the_users_work(tmp_path, seed):
    walk, done = Walk(tmp_path, seed), []
    # Every move is made at least once.
    for move in walk.rng.sample(
        [*MOVES, *walk.rng.choices(list(MOVES), list(MOVES.values()), k=STEPS - len(MOVES))], STEPS
    ):
        done.append(move)
        try:
            getattr(walk, move)()
            walk.check()
        except Exception as error:
            error.add_note(f"After: {', '.join(done)}")
            raise
    assert min(walk.counts["current"], walk.counts["out of date"]) > 5
