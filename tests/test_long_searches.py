"""Time limits, Ctrl-C and resuming, on simulated tests and a simulated clock."""

import signal
import tomllib

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from support.builders import simulated_beams
from support.machine import contents

from symfrp import Equation, GEPRegressor, InputError, SearchStoppedWarning
from symfrp.assess import cross_predict
from symfrp.gep.search import rounds
from symfrp.runtime.context import Listener
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.job import run_job
from symfrp.workflows.starting import job_for

BEAMS = simulated_beams()
X, Y = BEAMS.iloc[:, 1:-1], BEAMS["V (kN)"]
LONG, A_SECOND = 30_003, 10_000


class Machine:
    """A simulated machine that scores 10,000 candidates a second and can receive Ctrl-C."""

    def __init__(self):
        self.scored, self.presses = 0, []

    def evolve(self, problem, settings, run, evaluations, watcher, may_converge, evolve=rounds.evolve):
        self.scored += evaluations - run.evaluations
        while self.presses and self.scored >= self.presses[0]:
            self.presses.pop(0)
            signal.raise_signal(signal.SIGINT)
        return evolve(problem, settings, run, evaluations, watcher, may_converge)


@pytest.fixture
def machine(monkeypatch):
    made, before = Machine(), signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(rounds, "evolve", made.evolve)
    monkeypatch.setattr(rounds, "monotonic", lambda: made.scored / A_SECOND)
    monkeypatch.setattr(rounds, "DEFAULT_EVALUATIONS", 100)  # so that a quick search counts as a long one
    yield made
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def model(**settings):
    return GEPRegressor(**{"population_size": 10, "max_evaluations": LONG, **settings})


@pytest.fixture(scope="module")
def unbroken():
    return model().fit(X, Y)


def stopped_at(machine, count, **settings):
    machine.presses = [machine.scored + count]
    with pytest.warns(SearchStoppedWarning, match="max_evaluations="):
        return model(**settings).fit(X, Y)


def test_pausing_between_rounds_changes_nothing(machine, unbroken):
    paused = model().fit(X, Y)
    assert paused.front_.equals(unbroken.front_) and paused.logbooks_ == unbroken.logbooks_
    assert (paused.stop_reason_, paused.n_evaluations_, machine.scored) == ("max_evaluations", LONG, LONG)


@pytest.mark.parametrize("seconds", [0.1, 1, 3.7])
def test_a_timed_search_uses_its_time_and_no_more_and_can_be_repeated(machine, seconds):
    timed = model(max_evaluations=None, max_time=seconds).fit(X, Y)
    uncharged, generation = 4 * 20, 4 * 1000
    assert -generation < machine.scored - uncharged - seconds * A_SECOND <= 0 and timed.stop_reason_ == "max_time"
    recorded = timed.equation_.provenance["settings"]
    assert recorded["max_evaluations"] == timed.n_evaluations_ == machine.scored and "max_time" not in recorded
    assert GEPRegressor(**recorded, n_jobs=2).fit(X, Y).front_.equals(timed.front_)


def test_the_nearer_limit_ends_the_search(machine, unbroken):
    assert model(max_time=1000).fit(X, Y).equation_ == unbroken.equation_
    assert model(max_time=1).fit(X, Y).n_evaluations_ < LONG / 2


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), "1"])
def test_an_invalid_time_limit_is_refused(seconds):
    with pytest.raises(InputError, match="max_time"):
        model(max_time=seconds).fit(X, Y)


def test_ctrl_c_keeps_the_best_so_far_and_a_warm_start_finishes_the_search(machine, unbroken):
    stopped = stopped_at(machine, 5000, warm_start=True)
    assert stopped.stop_reason_ == "interrupt" and 5000 <= stopped.n_evaluations_ < LONG
    count, equation = stopped.n_evaluations_, stopped.equation_
    assert stopped.fit(X, Y).equation_ == unbroken.equation_ and machine.scored == LONG
    assert model(max_evaluations=count).fit(X, Y).equation_ == equation


def test_a_second_ctrl_c_is_not_deferred(machine):
    machine.presses = [5000, 5000]
    with pytest.raises(KeyboardInterrupt):
        model().fit(X, Y)


def test_a_checkpoint_resumes_only_the_same_search(machine, unbroken, tmp_path):
    count = stopped_at(machine, 5000, checkpoint=tmp_path).n_evaluations_
    for settings, target in [({"max_evaluations": 2000}, Y), ({"random_state": 1}, Y), ({}, Y * X.iloc[:, 0])]:
        machine.scored = 0
        assert model(checkpoint=tmp_path, **settings).fit(X, target).n_evaluations_ == machine.scored
    machine.scored = 0
    assert model(checkpoint=tmp_path).fit(X, Y).equation_ == unbroken.equation_ and machine.scored == LONG - count


def test_a_search_that_used_its_time_does_not_run_on_when_resumed(machine, tmp_path):
    first, again = (model(max_time=1, checkpoint=tmp_path).fit(X, Y) for _ in range(2))
    assert first.equation_ == again.equation_ and machine.scored == first.n_evaluations_


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:999], lambda data: data[:900] + data[:899:-1]])
def test_a_damaged_checkpoint_only_costs_time(machine, unbroken, tmp_path, damage):
    stopped_at(machine, 1000, checkpoint=tmp_path)
    [file] = tmp_path.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert model(checkpoint=tmp_path).fit(X, Y).equation_ == unbroken.equation_


@pytest.mark.parametrize("wrap", [lambda each: each, make_pipeline])
def test_a_stopped_fold_is_never_scored(machine, wrap):
    machine.presses = [5000]
    with pytest.raises(KeyboardInterrupt):
        cross_predict(wrap(model()), X, Y, np.arange(len(Y)) % 2)


@pytest.fixture
def derive(symfrp, tmp_path):
    BEAMS.to_csv(tmp_path / "tests.csv", index=False)
    command = "derive", tmp_path / "tests.csv", "--target", "V (kN)", "--folds", 2, "--jobs", 1
    return lambda out, *options: symfrp(*command, "--out", tmp_path / out, *options)


@pytest.mark.slow
@pytest.mark.parametrize("moment", [2000, LONG + 2000], ids=["in the search", "in a fold"])
@pytest.mark.usefixtures("few_starts")
def test_a_stopped_command_saves_its_equation_and_resumes(machine, derive, tmp_path, moment):
    machine.presses = [moment]
    stopped = derive("broken", "--max-evaluations", LONG)
    [file] = (tmp_path / "broken").glob("*.toml")
    best = Equation.load(file)
    assert (
        stopped.status == 130 and f"--max-evaluations {best.provenance['settings']['max_evaluations']}" in stopped.out
    )
    assert "before this equation was scored" in best.notes[-1] and "score" not in best.provenance
    assert derive("broken", "--max-evaluations", LONG).status == 0 and machine.scored < 3 * LONG + 5000
    file.unlink()
    assert derive("unbroken", "--max-evaluations", LONG).status == 0
    assert contents(tmp_path / "broken") == contents(tmp_path / "unbroken")


@pytest.mark.slow
def test_a_timed_command_saves_a_study_that_repeats_it(machine, derive, symfrp, tmp_path):
    assert derive("timed", "--max-time", 3).status == 0 and 1.5 < machine.scored / A_SECOND < 3.03
    study = tmp_path / "timed" / "study.toml"
    assert tomllib.loads(study.read_text())["search"] == {"max_evaluations": machine.scored / 3}
    assert symfrp("run", study, "--out", tmp_path / "again", "--jobs", 1).status == 0
    assert contents(tmp_path / "timed") == contents(tmp_path / "again")


def test_time_limits_are_refused_where_they_do_not_belong(derive, symfrp, tmp_path):
    assert derive("out", "--max-time", 1, "--method", "anfis").refused("--max-time does not apply")
    study = 'format = 1\njob = "compare"\ndata = { file = "tests.csv", target = "V (kN)" }\n'
    (tmp_path / "mine.toml").write_text(study + 'models = [{ name = "gep", settings = { max_time = 1 } }]')
    assert symfrp("run", tmp_path / "mine.toml").refused("max_evaluations instead")


def test_a_converged_search_that_is_stopped_while_scoring_is_not_told_to_set_a_limit(tmp_path):
    class Stopper(Listener):
        def show(self, section):
            shown.extend(getattr(block, "text", "") for block in section.blocks)

        def begin(self, stage, steps):
            if stage.startswith("Scoring"):
                raise KeyboardInterrupt

    shown, spec = [], DeriveSpec.of({"file": X.assign(**{Y.name: Y}), "target": Y.name, "out": tmp_path / "out"})
    with pytest.raises(KeyboardInterrupt):
        run_job(job_for(spec), spec, Stopper())
    assert shown[-1] == "To score and export it, run again with the same settings."
