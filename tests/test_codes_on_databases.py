"""Which clauses a comparison takes for each real database, with no mapping, and how well they do."""

import pytest

from symfrp import read_table
from symfrp.catalogue import bind, find_equation
from symfrp.data import select
from symfrp.fitting.scores import log_error
from symfrp.workflows.inputs.clauses import find_clauses

# The mean of test over prediction, and the log error, on the tests in scope and with every safety factor at 1.
SCORES = {
    "cfst_beam": {},
    "cfst_circular": {"aisc-360-22-circular-tube": (1.306, 0.305), "en-1994-2004-circular-tube": (1.111, 0.171)},
    "concrete_strength": {},
    "corroded_rebar_yield": {},
    "frp_bar_bond_seawater": {},
    "frp_bar_bond_uhpc": {
        "aci-440-1r-15-bond": (0.626, 0.671),
        "csa-s6-14-bond": (2.236, 0.849),
        "csa-s806-12-bond": (5.907, 1.667),
        "jsce-1997-bond": (4.536, 1.457),
    },
    "frp_beam_shear": {
        "aashto-gfrp-2018-shear": (2.204, 0.802),
        "aci-440-11-22-shear": (1.753, 0.592),
        "aci-440-1r-15-shear": (1.981, 0.706),
        "cnr-dt203-shear": (0.901, 0.363),
        "csa-s806-12-shear": (1.308, 0.432),
        "istructe-1999-shear": (1.277, 0.370),
        "jsce-1997-shear": (1.415, 0.426),
    },
    "frp_rc_beam_flexure": {"aci-440-1r-15-flexure": (1.149, 0.211)},
    "frp_shear_strengthening": {"aci-440-2r-17-strengthened-beam": (1.520, 0.527)},
    "grouted_sleeve_bond": {},
    "rc_column_rectangular": {},
    "rc_wall_shear": {"aci-318-19-wall-shear": (0.992, 0.506)},
    "recycled_concrete_strength": {},
    "slab_punching": {
        "aci-318-19-punching": (1.399, 0.401),
        "en-1992-2004-punching": (1.181, 0.235),
        "en-1992-2023-punching": (1.111, 0.193),
    },
    "stone_masonry_wall": {"en-1998-3-2005-masonry-flexure": (1.054, 0.332), "ntc-masonry-flexure": (1.065, 0.336)},
}

# Calculated independently of symfrp: the mean, the coefficient of variation and the log error.
# The tubes' figures are for 864 tests, before 22 repeats were dropped, so they have a wider tolerance.
INDEPENDENT = [
    ("slab_punching", "en-1992-2004-punching", 1.18, 0.18, 0.231),
    ("slab_punching", "en-1992-2023-punching", 1.11, 0.18, 0.196),
    ("slab_punching", "aci-318-19-punching", 1.40, 0.25, 0.401),
    ("frp_beam_shear", "aashto-gfrp-2018-shear", 2.12, 0.41, 0.767),
    ("frp_rc_beam_flexure", "aci-440-1r-15-flexure", 1.15, 0.17, 0.211),
    ("cfst_circular", "aisc-360-22-circular-tube", 1.31, 0.21, 0.308),
    ("cfst_circular", "en-1994-2004-circular-tube", 1.13, 0.21, 0.198),
    ("rc_wall_shear", "aci-318-19-wall-shear", 0.99, 0.48, 0.506),
]


@pytest.mark.parametrize("database", SCORES)
def test_the_clauses_that_each_database_is_compared_with(shared, database):
    table = read_table(shared / f"{database}.csv").drop(columns="fold")
    tests = select(table, table.columns[-1], group="study")
    clauses = find_clauses(tests, None)
    assert set(clauses.bound) == set(SCORES[database])
    for name, binding in clauses.bound.items():
        rows = clauses.rows_of(name)
        measured, predicted = tests.target[rows], binding.equation.predict(tests.table)[rows]
        scores = (measured / predicted).mean(skipna=False), log_error(measured, predicted)
        assert scores == pytest.approx(SCORES[database][name], abs=6e-4), name


@pytest.mark.parametrize(("database", "name", "mean", "variation", "error"), INDEPENDENT)
def test_scores_agree_with_an_independent_calculation(shared, database, name, mean, variation, error):
    table = read_table(shared / f"{database}.csv")
    table = table[table["a/d"] >= 2.5] if "a/d" in table else table
    target, slack = table.columns[-1], 0.0015 * (database == "cfst_circular")
    predicted = bind(find_equation(name), table, target=target).equation.predict(table)
    ratios = table[target] / predicted
    assert (ratios.mean(), ratios.std() / ratios.mean()) == pytest.approx((mean, variation), abs=0.005 + slack)
    assert log_error(table[target], predicted) == pytest.approx(error, abs=0.0005 + slack)
