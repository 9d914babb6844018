"""A point inside the valid range but far from every test is flagged, also in saved and exported equations."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.builders import python_module, sheet_column

import symfrp as package
from symfrp import Equation, InputError
from symfrp.catalogue import bind
from symfrp.equation import convert_units
from symfrp.equation.far_points import FAR
from symfrp.equation.file import as_toml, from_toml
from symfrp.equation.origin import REGION
from symfrp.equation.wording import readable_record
from symfrp.export import to_excel
from symfrp.export.cell_formulas import FAR_FROM_TESTS, INSIDE, OUTSIDE, verdict
from symfrp.fitting.sample import make_sample
from symfrp.regression import PowerLawRegressor

B, D, T, V = "b (mm)", "d (mm)", "T (°C)", "V (kN)"


def with_results(table, rng):
    law = 0.001 * table[B] * table[D] ** 0.8 * np.exp(-0.01 * table[T])
    return table.assign(**{V: law * rng.lognormal(0, 0.03, len(table))})


def beams_in_proportion(count=120):
    """Simulated beams that grow in width and depth together, so that none is wide and shallow."""
    rng = np.random.default_rng(0)
    size = 10 ** rng.uniform(0, 1, count)
    columns = {B: 100 * size * rng.lognormal(0, 0.1, count), D: 150 * size, T: rng.uniform(-10, 60, count).clip(0)}
    return with_results(pd.DataFrame({"study": np.arange(count) % 12, **columns}), rng)


TESTS = beams_in_proportion()
POINTS = pd.DataFrame({B: [300, 950, 5000], D: [450, 160, 450], T: [20, 20, 20]})
"""Among the tests; wide and shallow; and outside the range."""


@pytest.fixture(scope="module")
def shear():
    return package.derive(TESTS, V, "power-law", group="study", report=False, jobs=1).equation


@pytest.fixture(scope="module")
def box(shear):
    rng = np.random.default_rng(1)
    return pd.DataFrame({each.header: rng.uniform(*each.range, 60) for each in shear.variables})


def are_far(equation, table):
    return [flag == FAR for flag in equation.flags(table)]


def in_us_units(table):
    return pd.DataFrame({"b (in)": table[B] / 25.4, "d (in)": table[D] / 25.4, "T (°F)": 1.8 * table[T] + 32})


def edited(equation, *changes):
    text = as_toml(equation)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return from_toml(text.encode(), "edited.toml")


def test_an_untested_combination_is_flagged_and_no_test_is(shear, box):
    assert list(shear.origin.tested_region.axes) == ["b", "d", "T"] and TESTS[T].min() == 0
    assert shear.flags(POINTS)[:2] == ["", FAR] and shear.flags(POINTS)[2].startswith("b (mm) is above")
    assert not any(shear.flags(TESTS))
    assert 0 < sum(are_far(shear, box)) < len(box)


def test_range_and_scope_can_be_asked_alone(shear):
    assert shear.range_flags(POINTS) == ["", "", shear.flags(POINTS)[2]]
    assert python_module(shear)["in_range"](POINTS).tolist() == [True, True, False]


def test_an_empty_table_or_cell_is_not_far(shear):
    assert shear.flags(POINTS[:0]) == []
    assert shear.flags({B: 950, D: 160, T: np.nan}) == ["T (°C) is empty"]


@pytest.mark.parametrize("studies", [None, "one", "each its own"])
def test_no_test_is_flagged_however_the_studies_are_named(studies):
    groups = {None: None, "one": np.zeros(len(TESTS)), "each its own": np.arange(len(TESTS))}[studies]
    equation = PowerLawRegressor().fit(TESTS[[B, D, T]], TESTS[V], groups=groups).equation_
    assert not any(equation.flags(TESTS)) and are_far(equation, POINTS) == [False, True, False]


def test_the_record_is_small_for_many_tests_and_holds_no_result(shear):
    many = beams_in_proportion(100_000)
    stamped = [
        make_sample(many[[B, D, T]], results, many["study"], np.ones(len(many))).stamped(shear, shear)
        for results in (many[V], many[V] ** 2)
    ]
    assert stamped[0].provenance[REGION] == stamped[1].provenance[REGION]
    assert len(str(stamped[0].provenance[REGION])) < 2000 and not any(are_far(stamped[0], many))
    assert REGION not in readable_record(shear)


def test_an_equation_of_very_many_inputs_still_fits_a_workbook(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (200, 70))).add_prefix("x")
    equation = PowerLawRegressor().fit(table, (table**0.3).prod(axis=1)).equation_
    to_excel(equation, tmp_path / "wide.xlsx", data=table[:2])
    assert len(equation.inputs) == 70 and not any(equation.flags(table))
    assert "Region" in openpyxl.load_workbook(tmp_path / "wide.xlsx").sheetnames


def test_the_record_survives_saving_and_other_units_and_columns(shear, box, tmp_path):
    shear.save(tmp_path / "shear.toml")
    us, expected = in_us_units(box), are_far(shear, box)
    renamed = us.rename(columns={"b (in)": "web (in)"})
    bound = bind(shear, renamed, mapping={"b": "web (in)"}).equation
    assert are_far(Equation.load(tmp_path / "shear.toml"), box) == expected
    assert are_far(convert_units(shear, {B: "in", D: "in", T: "°F"}), us) == expected
    assert are_far(bound, renamed) == expected
    assert are_far(convert_units(bound, "si"), box.rename(columns={B: "web (mm)"})) == expected


def test_the_record_survives_an_edit(shear, box):
    def with_formula(formula, *changes):
        bare = as_toml(shear).partition("[steps.")[0]
        return edited(shear, (as_toml(shear), f'{bare}[steps.V]\nformula = "{formula}"\n'), *changes)

    assert are_far(with_formula("b * d / (100 + T)"), box) == are_far(shear, box)
    assert are_far(with_formula("bw * d / (100 + T)", ("[variables.b]", "[variables.bw]")), box) == are_far(shear, box)
    assert are_far(with_formula("b * d"), POINTS) == [False, True, False]
    assert not any(with_formula("b * d").flags(TESTS)) and not any(with_formula("d").flags(box))


def test_a_calibration_keeps_a_far_test_and_adds_it_to_the_record(shear):
    wide = with_results(POINTS[1:2], np.random.default_rng(0)).assign(study=12)
    tests = pd.concat([TESTS, wide], ignore_index=True)
    same, more = (package.calibrate(shear, table, group="study") for table in (TESTS, tests))
    assert are_far(same.design, POINTS) == [False, True, False]
    assert more.calibration.tests == len(tests) and not any(more.design.flags(tests))
    assert more.design.flags({B: 110, D: 1400, T: 20}) == [FAR]


def test_an_equation_without_the_record_is_checked_for_range_alone(shear, box, tmp_path):
    bare = replace(shear, provenance={key: value for key, value in shear.provenance.items() if key != REGION})
    to_excel(bare, tmp_path / "bare.xlsx")
    assert not any(bare.flags(box))
    assert openpyxl.load_workbook(tmp_path / "bare.xlsx").sheetnames == ["Calculator", "Data"]


@pytest.mark.parametrize(
    "damage",
    [
        {"centres": "not base 64"},
        {"centres": "AAAAAA=="},
        {"centres": "////"},
        {"centres": ""},
        {"radius": float("nan")},
        {"radius": 0.1},
        {"axes": {}},
        {"axes": {"b": {"header": B, "least": 0, "greatest": 1}}},
    ],
)
def test_a_damaged_record_is_refused(shear, damage):
    text = as_toml(shear.with_provenance(**{REGION: {**shear.provenance[REGION], **damage}}))
    with pytest.raises(InputError, match=r"shear\.toml .* damaged, at tested_region"):
        from_toml(text.encode(), "shear.toml")


def test_predict_warns_of_far_rows_apart_from_those_outside(shear, symfrp, save):
    file = save(POINTS)
    shear.save(Path("shear.toml"))
    done = symfrp("predict", "shear.toml", file)
    assert done.table["flag"][1] == FAR
    assert f"1 of 3 rows are {FAR} (row 3)" in done.err
    assert "1 of 3 rows are outside the valid range or incomplete (row 4)" in done.err


@pytest.mark.slow
def test_the_workbook_flags_what_predict_does(shear, box, recalculate, tmp_path):
    rows = pd.concat([POINTS, box, TESTS[[B, D, T]], POINTS.assign(**{T: np.nan})], ignore_index=True)
    us = in_us_units(rows)
    cases = [(shear, rows), (convert_units(shear, {B: "in", D: "in", T: "°F"}), us), (bind(shear, us).equation, us)]
    paths = [tmp_path / f"{number}.xlsx" for number in range(len(cases))]
    for (equation, table), path in zip(cases, paths, strict=True):
        to_excel(equation, path, data=table)

    def type_the_far_point(book):
        typed = {header: table[header][1] for _, table in cases for header in table}
        for row in book["Calculator"].iter_rows():
            if row[0].value in typed:
                row[2].value = typed[row[0].value]

    for (equation, table), path, book in zip(cases, paths, recalculate(paths, type_the_far_point), strict=True):
        expected, stored = list(map(verdict, equation.flags(table))), openpyxl.load_workbook(path, data_only=True)
        assert expected[:3] == [INSIDE, FAR_FROM_TESTS, OUTSIDE]
        assert sheet_column(book, "Range check") == sheet_column(stored, "Range check") == expected
        assert (stored["Calculator"]["G4"].value, book["Calculator"]["G4"].value) == (INSIDE, FAR_FROM_TESTS)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["frp_beam_shear", "slab_punching", "rc_column_rectangular"])
def test_tests_of_an_unseen_study_are_seldom_far(shared, name):
    table, far = pd.read_csv(shared / f"{name}.csv"), 0
    for _, unseen in table.groupby("fold"):
        seen = table.drop(unseen.index)
        equation = PowerLawRegressor().fit(seen.iloc[:, 2:-1], seen.iloc[:, -1], groups=seen["study"]).equation_
        assert not any(equation.flags(seen))
        far += sum(are_far(equation, unseen))
    assert far < 0.05 * len(table)
