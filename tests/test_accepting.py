"""Accepting only some values of a column, and keeping a copy as a replicate. The beams are simulated."""

import pandas as pd
import pytest
from support.builders import code_beams

import symfrp
from symfrp import InputError

V, FC = "V (kN)", "fc (MPa)"


def derive(table, **settings):
    return symfrp.derive(table, V, "power-law", codes="none", report=False, **settings)


def in_psi(*spans):
    table = code_beams()
    for first, last in spans:
        table.loc[first:last, FC] *= 145.04
    return table


def test_accepted_rows_do_not_hide_a_unit_error_in_other_rows():
    assert len(derive(in_psi((10, 14)), accept="fc in rows 10-14").tests.rows) == 60
    with pytest.raises(InputError, match="psi in rows 30-34") as refusal:
        derive(in_psi((10, 14), (30, 34)), accept="fc in rows 10-14")
    assert "10-14" not in str(refusal.value)
    assert len(derive(in_psi((10, 14), (30, 34)), accept="fc").tests.rows) == 60


def test_a_column_that_is_accepted_as_an_input_still_has_its_values_checked():
    table = code_beams().assign(**{"deflection (mm)": [5 + row % 11 * 1.3 for row in range(60)]})
    with pytest.raises(InputError, match="may be a result of the test"):
        derive(table, accept="deflection in rows 2-9")
    assert "deflection (mm)" in derive(table, accept="deflection as input").tests.inputs
    with pytest.raises(InputError, match="psi in rows 10-14"):
        derive(in_psi((10, 14)), accept="fc as input")


def test_copies_are_named_and_a_replicate_stays_in_the_fold_of_its_original():
    beams = code_beams()
    table = pd.concat([beams, beams[:3].assign(study="Review")], ignore_index=True)
    (finding,) = [each for each in derive(table).tests.findings if each.outcome == "done"]
    assert finding.rows == (60, 61, 62) and "row 60 (as 0), 61 (as 1), 62 (as 2)" in finding.text
    assert 62 in derive(table, replicates=[2]).tests.rows  # either row of a pair may be given
    for seed in range(3):
        result = derive(table, replicates="60-61", seed=seed)
        folds = dict(zip(result.tests.rows, result.folds.numbers, strict=True))
        assert 62 not in folds and folds[60] == folds[61] == folds[0]
