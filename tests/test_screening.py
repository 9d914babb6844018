"""What screening finds, and what the screen sets aside. The beams are simulated, except those of ../shared."""

import numpy as np
import pandas as pd
import pytest
from support.builders import slender_beams

import symfrp
from symfrp import InputError

BEAMS, V, FC = slender_beams(), "V (kN)", "fc (MPa)"
PSI = 145.0377


def screen(table, target=V, **settings):
    return symfrp.describe(table, target, **settings).tests


def rows_of(table, *studies):
    return set(table.index[table["study"].isin(studies)])


def gone(table, **settings):
    return set(table.index) - set(screen(table, screen=True, **settings).rows)


def scaled(study, factor, header=V, table=BEAMS):
    return table.assign(**{header: table[header].mask(table["study"] == study, table[header] * factor)})


def about(tests, study):
    return " ".join(each.about for each in tests.findings if each.study == study)


def listed_again(change, table=BEAMS):
    again = table[table["study"] == "S4"].assign(study="again")
    return pd.concat([table, again.assign(**change(again))], ignore_index=True)


RELISTINGS = {
    "times as large": lambda own: {"b (mm)": (own["b (mm)"] * 0.9).round(), "d (mm)": own["d (mm)"] - 30},
    "self-weight": lambda own: {V: (own[V] + own["d (mm)"] / 80).round(2)},
    "twice as large": lambda own: {V: own[V] * 2},
    "cube strength": lambda own: {FC: (own[FC] / 0.8).round(1)},
}


def test_sound_tests_have_no_finding_and_the_screen_keeps_them_all():
    tests = screen(BEAMS, screen=True)
    assert [(each.checked, each.broken) for each in tests.screening.limits] == [(160, ())]
    assert len(tests.rows) == 160 and not tests.findings


@pytest.mark.parametrize("evidence", RELISTINGS)
def test_a_series_that_is_listed_again_counts_as_one_study_and_the_screen_keeps_the_first_listing(evidence):
    table = listed_again(RELISTINGS[evidence])
    tests = screen(table)
    (series,) = tests.screening.series
    assert series.studies == ("S4", "again") and len(series.tests) == 8 and evidence in about(tests, "again")
    assert len(tests.rows) == 168 and set(tests.studies[tests.citations == "again"]) == {"S4 + again"}
    assert gone(table) == rows_of(table, "again")


def test_supplied_folds_do_not_split_a_series():
    table = listed_again(RELISTINGS["cube strength"])
    tests = screen(table.assign(fold=pd.factorize(table["study"])[0] % 5))
    assert len(set(tests.folds[tests.studies == "S4 + again"])) == 1 and tests.moved_with_a_series == 8


@pytest.mark.parametrize("seed", range(4))
def test_laboratories_that_test_the_same_standard_specimens_are_not_a_series(seed):
    rng, standard = np.random.default_rng(seed), BEAMS.head(6)
    parts = [
        standard.assign(study=f"lab {lab}", **{V: (standard[V] * rng.lognormal(0, 0.05, 6)).round()})
        for lab in range(12)
    ]
    assert screen(pd.concat([BEAMS[8:], *parts], ignore_index=True)).screening.series == ()


def test_a_doubled_study_is_named_with_its_cause_and_is_set_aside_whole():
    table = scaled("S7", 2)
    table.loc[50, V] = BEAMS.loc[50, V]
    assert "the total load may be given for the shear" in about(screen(table), "S7")
    assert len(screen(table).rows) == 160 and gone(table) == rows_of(table, "S7")


def test_a_study_is_judged_on_its_tests_outside_a_range_too():
    table = scaled("S7", 2).assign(**{"h (mm)": np.where(BEAMS.index.isin([50]) | (BEAMS["study"] != "S7"), 700, 900)})
    table.loc[50, V] = BEAMS.loc[50, V]
    assert gone(table, where="h < 800") == rows_of(table, "S7")


def test_one_test_over_the_limit_is_set_aside_alone_unless_it_is_accepted():
    table = BEAMS.assign(**{V: BEAMS[V].mask(BEAMS.index == 20, BEAMS[V] * 2.2)})
    assert gone(table) == {20} and gone(table, accept="V in rows 20") == set()


def test_a_weak_study_is_listed_and_never_set_aside():
    table = scaled("S7", 0.5)
    assert "about half" in about(screen(table), "S7") and gone(table) == set()
    assert gone(table, limit="V >= 0.00015 * b * d * 3") == set()


def test_a_ratio_that_was_scaled_to_steel_is_named():
    table = BEAMS.copy()
    own = table["study"] == "S7"
    table.loc[own, V] *= (42 / table["Ef (GPa)"] * 0.6 / table["rho (%)"]) ** 0.38
    table.loc[own, ["Ef (GPa)", "rho (%)"]] = 42, 0.6 * 42 / 200
    assert "equivalent ratio of steel" in about(screen(table), "S7")


def test_the_order_and_the_units_change_nothing():
    table = scaled("S7", 2, table=listed_again(RELISTINGS["self-weight"]))
    other = table.assign(**{FC: table[FC] * PSI, V: table[V] / 4.448222, "rho (%)": table["rho (%)"] / 100})
    other = other.rename(columns={FC: "fc (psi)", V: "V (kip)", "rho (%)": "rho (fraction)"})
    other = other.sample(frac=1, random_state=0).iloc[:, ::-1]
    assert gone(other, target="V (kip)") == gone(table) == rows_of(table, "S7", "again")


def test_a_limit_that_most_tests_break_is_not_used():
    tests = screen(BEAMS.assign(**{V: BEAMS[V] * 2}), screen=True)
    assert len(tests.rows) == 160 and "is not used" in tests.remarks[0]


def test_a_users_own_limit():
    widest = set(BEAMS.index[BEAMS["b (mm)"] > 1.7 * BEAMS["d (mm)"]])
    assert widest and gone(BEAMS, limit="b <= 1.7 * d") == widest
    with pytest.raises(InputError, match="one comparison"):
        screen(BEAMS, limit="b == d")


@pytest.mark.parametrize("limit", ["1 / V <= 0.02", "-V <= -50", "half >= 25"])
def test_a_lower_limit_removes_no_test_however_it_is_written(limit):
    tests = screen(BEAMS, screen=True, define="half = V / 2", limit=limit)
    own = tests.screening.limits[1]
    assert (own.side, len(own.broken), len(tests.rows)) == ("lower", (BEAMS[V] < 50).sum(), 160) and own.broken


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("V <= 0.17 * sqrt(fc) * b * d", "missing factor"), ("V <= 1 / 0", "worked out"), ("abs(V - 90) <= 80", "either")],
)
def test_an_implausible_limit_is_refused(limit, cause):
    with pytest.raises(InputError, match=cause):
        screen(BEAMS, limit=limit)


@pytest.mark.parametrize("marks", [("plain", "post-tensioned"), (0.0, 0.6)])
def test_a_limit_is_not_used_for_members_that_another_column_singles_out(marks):
    is_other = BEAMS["study"].isin(["S1", "S2", "S3", "S4"])
    table = scaled("S7", 2).assign(extra=[marks[each] for each in is_other])
    table[V] *= 1 + is_other
    assert gone(table) == rows_of(table, "S7")
    assert gone(table, exclude="extra") == rows_of(table, "S1", "S2", "S3", "S4", "S7")


def test_a_screen_that_leaves_no_test_says_so():
    with pytest.raises(InputError, match="leaves 0 of 160 tests"):
        screen(BEAMS, screen=True, limit="V <= 5")


def test_impossible_geometry_is_found_in_a_table():
    table = BEAMS.assign(**{"h (cm)": BEAMS["d (mm)"] / 10 + np.where(BEAMS.index == 9, -2, 5)})
    assert 'breaks the rule "d (mm) is at most h (cm)"' in about(screen(table), "S2") and gone(table) == {9}


def test_two_regimes_are_split_at_a_round_value():
    rng = np.random.default_rng(0)
    table = slender_beams(300, n_studies=30).drop(columns="Ef (GPa)").assign(**{"a/d": rng.uniform(1, 6, 300).round(2)})
    arching = np.where(table["a/d"] < 2.5, (2.5 / table["a/d"]) * rng.lognormal(0, 0.4, 300), 1)
    table[V] = (table["b (mm)"] * table["d (mm)"] / 1000 * arching * rng.lognormal(0, 0.08, 300)).round(2)
    assert any('`where="a/d >= 2.5"`' in each for each in screen(table).remarks)


@pytest.mark.slow
def test_the_real_shear_tests(shared):
    tests = screen(shared / "frp_beam_shear.csv", screen=True)
    found = [set(each.studies) for each in tests.screening.series]
    assert {"文献[11]", "Bentz", "Massam"} in found and {"孙英明", "柳根金", "Liu"} in found
    assert all("total load" in about(tests, study) for study in ("Nehdi", "Abed", "彭长岭"))
    assert len(tests.screening.limits[0].broken) == 56 and len(tests.rows) >= 460
    slender = screen(shared / "frp_beam_shear.csv", screen=True, where="a/d >= 2.5")
    assert slender.rows == np.array(tests.rows)[tests.inputs["a/d"] >= 2.5].tolist()
