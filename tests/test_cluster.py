"""A real Dask cluster on loopback, with simulated tests."""

import os
import signal
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from support.machine import unavailable

from symfrp import GEPRegressor
from symfrp.assess import cross_predict
from symfrp.assess.fold_store import FoldStore
from symfrp.errors import InputError
from symfrp.regression import PowerLawRegressor
from symfrp.runtime.cluster import on_cluster


def local_cluster(**settings):
    if find_spec("distributed") is None:
        unavailable('the "cluster" extra is not installed')
    from distributed import LocalCluster

    return LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **settings)


@pytest.fixture(scope="module")
def address():
    with local_cluster(n_workers=2, threads_per_worker=1) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(1, 9, (2, 90))
    return pd.DataFrame({"study": np.arange(90) // 6, "a": a, "b": b, "y": a * b**0.5 * rng.lognormal(0, 0.1, 90)})


@pytest.mark.slow
@pytest.mark.parametrize("job", [("derive", "--max-evaluations", 2000), ("compare", "--models", "power-law,svr")])
@pytest.mark.usefixtures("two_folds")
def test_a_cluster_gives_the_results_of_one_process(symfrp, address, table, tmp_path, job):
    table.to_csv(tmp_path / "tests.csv", index=False)
    command = (*job, tmp_path / "tests.csv", "--target", "y", "--group", "study", "--out")
    assert symfrp(*command, tmp_path / "here", "--jobs", 1).status == 0
    assert symfrp(*command, tmp_path / "there", "--cluster", address).status == 0
    here, there = (
        {file.name: file.read_text() for file in (tmp_path / out).glob("*.csv")} for out in ("here", "there")
    )
    assert here == there != {}


@pytest.mark.slow
def test_killed_workers_lose_nothing(address, table, tmp_path):
    from distributed import get_worker

    parent = os.getpid()

    class KillsItsWorkerOnce(PowerLawRegressor):
        def fit(self, X, y, groups=None):
            if os.getpid() != parent and not (marker := tmp_path / str(get_worker().name)).exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().fit(X, y, groups=groups)

    rows = table[["a", "b"]], table["y"], table["study"].to_numpy() % 5
    with on_cluster(address):
        predicted = cross_predict(KillsItsWorkerOnce(), *rows).predicted
    assert any(tmp_path.iterdir())
    np.testing.assert_array_equal(predicted, cross_predict(PowerLawRegressor(), *rows).predicted)


@pytest.mark.slow
def test_a_timed_search_on_a_cluster_repeats_in_one_process(address, table):
    rows = table[["a", "b"]], table["y"]
    with on_cluster(address):
        timed = GEPRegressor(max_time=0.3, n_jobs=2).fit(*rows)
    assert timed.equation_ == GEPRegressor(max_evaluations=timed.n_evaluations_).fit(*rows).equation_


@pytest.mark.slow
def test_finished_folds_are_kept_on_this_side_of_a_cluster(address, table, tmp_path):
    class FitsOnlyOnce(PowerLawRegressor):
        def fit(self, X, y, groups=None):
            (tmp_path / f"fitted {y.sum()}").touch(exist_ok=False)
            return super().fit(X, y, groups=groups)

    class ByRowsAlone(FoldStore):
        def files_for(self, jobs):  # a local class cannot be hashed
            return [self.folder / f"{job.train.argmin()}.npz" for job in jobs]

    rows = FitsOnlyOnce(), table[["a", "b"]], table["y"], table["study"].to_numpy() % 5
    with on_cluster(address):
        first, again = (cross_predict(*rows, store=ByRowsAlone(tmp_path / "kept", False)) for _ in range(2))
    assert np.array_equal(first.predicted, again.predicted) and len(list(tmp_path.glob("fitted*"))) == 5


@pytest.mark.slow
def test_threaded_workers_are_refused():
    with (
        local_cluster(n_workers=1, threads_per_worker=2) as cluster,
        pytest.raises(InputError, match="--nthreads 1"),
        on_cluster(cluster.scheduler_address),
    ):
        pass
