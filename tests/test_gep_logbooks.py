"""What a search records about its own progress, on simulated tests."""

import numpy as np
from support.builders import simulated_beams

from symfrp import GEPRegressor
from symfrp.gep.kernels.population import empty_population
from symfrp.gep.search.history import as_logbook, empty_history, with_record
from symfrp.gep.search.selection import chromosomes


def test_a_record_describes_the_survivors():
    survivors = empty_population(3, (1, 1))
    survivors.scores[:, :2] = [(0.25, 1), (0.01, 12), (0.04, 5)]  # mean squares and sizes
    logbook = as_logbook(with_record(empty_history(), chromosomes(survivors), evaluations=200, rejected=7))
    assert logbook == [
        {
            "generation": 0,
            "evaluations": 200,
            "rejected": 7,
            "loss": 0.1,
            "median_loss": 0.2,
            "size": 12,
            "mean_size": 6,
        }
    ]


def test_each_run_logs_a_loss_that_never_rises():
    beams = simulated_beams()
    model = GEPRegressor(link="sum", max_evaluations=6000, n_runs=2).fit(beams.iloc[:, 1:-1], beams["V (kN)"])
    assert len(model.logbooks_) == 2
    for logbook in model.logbooks_:
        assert logbook.select("evaluations") == [200, 800, 1400, 2100, 3000]
        loss, median = map(np.array, logbook.select("loss", "median_loss"))
        assert (np.diff(loss) <= 0).all() and loss[-1] < loss[0] and (loss < median).all()
