"""The audit keeps good tests and true inputs, and judges alike in any order and any units. All data is simulated."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from support.builders import code_beams

from symfrp import Equation, InputError
from symfrp.columns import split_header
from symfrp.data import select
from symfrp.data.roles import assign_roles
from symfrp.data.selection import audited
from symfrp.units import conversion

BEAMS = code_beams(96, n_studies=16)
V, TAU = "V (kN)", "tau (MPa)"
OTHER_UNITS = {"mm": "in", "MPa": "psi", "GPa": "ksi", "kN": "kip", "°C": "°F", "%": "fraction"}


def scatter(rng, count, deviation):
    return np.exp(rng.normal(0, deviation, count))


def pull_outs(seed=0, n_specimens=72, repeats=1, per_study=6, places=2):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({
        "study": [f"S{number // per_study}" for number in range(n_specimens)],
        "db (mm)": rng.choice([10.0, 12, 16, 20], n_specimens),
        "fc (MPa)": rng.uniform(25, 55, n_specimens).round(1),
        "c (mm)": rng.choice([30.0, 60, 75], n_specimens),
        "le (mm)": rng.choice([50.0, 60, 100], n_specimens),
    })  # fmt: skip
    table = table.loc[table.index.repeat(repeats)].reset_index(drop=True)
    law = 6 * np.sqrt(table["fc (MPa)"]) * table["db (mm)"] ** -0.35
    return table.assign(**{TAU: (law * scatter(rng, len(table), 0.02 if repeats > 1 else 0.08)).round(places)})


def weakened(table, rows, factor):
    return table.assign(**{TAU: table[TAU].mask(rows, table[TAU] * factor)})


def bars(deviation, sizes=None):
    rng = np.random.default_rng(0)
    db = rng.uniform(4, 32, 72).round(1) if sizes is None else rng.choice(sizes, 72)
    fu = (1000 * scatter(rng, 72, deviation)).round()
    columns = {"study": [f"S{n // 6}" for n in range(72)], "db (mm)": db, "fu (MPa)": fu}
    columns["L (mm)"] = (45 * db * scatter(rng, 72, 0.15)).round(-1)
    return pd.DataFrame({**columns, "Pu (kN)": (np.pi / 4000 * db**2 * fu * scatter(rng, 72, deviation)).round(2)})


def refusal(table, target, **roles):
    with pytest.raises(InputError) as caught:
        select(table, target, **roles)
    return str(caught.value)


def test_a_strong_cause_is_not_dropped_as_a_leak(symfrp, save):
    options = ("--target", "Pu (kN)", "--method", "power-law", "--out", "out")
    assert symfrp("derive", save(bars(0.015)), *options).status == 0
    small, large = Equation.load("out/equation.toml").predict(
        pd.DataFrame({"db (mm)": [10, 20], "fu (MPa)": 1000, "L (mm)": [450, 900]})
    )
    assert (small, large) == pytest.approx((78.5, 314), rel=0.03)
    for table in (bars(0.01), bars(0.01, np.geomspace(4, 40, 25).round(1))):
        assert not select(table, "Pu (kN)").left_out


def test_a_leak_that_is_not_certain_is_a_question_and_a_named_input_is_never_dropped():
    exact, close = np.log(BEAMS[V]).round(4), BEAMS[V] * scatter(np.random.default_rng(0), 96, 0.01)
    for table, header, roles in [
        (BEAMS.drop(columns="study").assign(z=exact), "z", {}),
        (BEAMS[["study", "Ef (GPa)", V]].assign(z=exact), "z", {}),
        (BEAMS[["Ef (GPa)", V]].assign(**{"ln(V)": exact}), "ln(V)", {}),
        (BEAMS.assign(z=BEAMS[V] / (100 + BEAMS[V])), "z", {}),
        (BEAMS.assign(**{"P (kN)": close}), "P (kN)", {}),
        (BEAMS.assign(z=exact), "z", {"inputs": ["z", "b (mm)", "d (mm)"]}),
    ]:
        assert f'exclude="{header}"' in refusal(table, V, **roles)
    assert "P (kN)" in select(BEAMS.assign(**{"P (kN)": close}), V, inputs=["P (kN)", "b (mm)"]).inputs


@pytest.mark.parametrize("has_studies", [True, False])
def test_replicates_are_kept_in_any_order_and_their_copies_are_dropped(has_studies):
    table = pull_outs(n_specimens=32, repeats=3, per_study=4, places=1)
    table = table if has_studies else table.drop(columns="study")
    assert table.duplicated().sum() >= 5
    for rows in (table, table.sample(frac=1, random_state=0), pd.concat([table, table]).sample(frac=1, random_state=0)):
        tests = select(rows.reset_index(drop=True), TAU)
        assert sorted(tests.target) == sorted(table[TAU])
        assert any("kept as replicates" in remark for remark in tests.remarks)


@pytest.mark.parametrize("studies", [["S10", "S11"], ["S11"]], ids=["two studies", "one study"])
@pytest.mark.parametrize("factor", [0.14, 0.05])
def test_weak_results_that_a_category_or_a_nonlinear_trend_explains_are_kept(studies, factor):
    table = pull_outs()
    is_weak = table["study"].isin(studies)
    surface = np.where(is_weak, "smooth", np.resize(["ribbed", "sanded"], 72))
    heat = np.where(is_weak, np.resize([250.0, 300, 350], 72), np.resize([20.0, 40, 60, 80, 100], 72))
    for cause in ({"surface": surface}, {"T (°C)": heat}):
        assert len(select(weakened(table, is_weak, factor).assign(**cause), TAU).rows) == 72


def test_a_gradual_loss_with_temperature_is_kept():
    heat = np.concatenate([np.resize([20.0, 40, 60, 80], 54), np.linspace(100, 350, 18)])
    table = pull_outs().assign(**{"T (°C)": heat})
    assert len(select(weakened(table, heat > 0, 0.04 + 1 / (1 + np.exp((heat - 170) / 20))), TAU).rows) == 72


@pytest.mark.parametrize("factor", [7, 145, 0.001])
def test_a_level_of_its_own_does_not_hide_a_study_in_another_unit(factor):
    table = pull_outs()
    is_off = table["study"] == "S11"
    table = weakened(table, is_off, factor).assign(surface=np.where(is_off, "wrapped", "ribbed"))
    assert f'"{TAU}" may be in mixed units: row 66-71' in refusal(table, TAU)


def test_a_nonlinear_trend_does_not_hide_a_weak_study_in_the_middle_of_a_range():
    table = pull_outs().assign(**{"age (day)": np.repeat(np.linspace(20, 90, 12), 6)})
    assert "row 36-41" in refusal(weakened(table, table["study"] == "S6", 0.145), TAU)


def test_a_conversion_that_raises_results_is_advised_only_with_other_evidence():
    table = pull_outs()
    in_ksi = table["study"] == "S11"
    table = weakened(table, in_ksi, 0.145)
    message = refusal(table, TAU)
    assert "very low" in message and "units=" not in message and 'exclude_rows="66-71"' in message
    table = pull_outs().assign(**{"fc (MPa)": lambda each: each["fc (MPa)"].mask(in_ksi, each["fc (MPa)"] / 1000)})
    assert f'"{TAU}": "GPa in rows 66-71"' in refusal(weakened(table, in_ksi, 0.001), TAU)
    too_low = BEAMS.assign(**{V: BEAMS[V].mask(BEAMS.index < 6, BEAMS[V] / 1000)})
    assert f'"{V}": "MN in rows 0-5"' in refusal(too_low, V)


@pytest.mark.parametrize(
    ("header", "few", "usual"),
    [("dg (mm)", 2, [19, 20, 25]), ("dg (mm)", 0.5, [19, 20, 25]), ("Vf (%)", 0.1, [0, 1, 1.5, 2, 1.5])],
)
def test_a_gap_that_the_results_do_not_contradict_is_listed(header, few, usual):
    tests = select(BEAMS.assign(**{header: np.where(BEAMS.index < 12, few, np.resize(usual, 96))}), V)
    (gap,) = (each for each in tests.findings if each.header == header)
    assert len(tests.rows) == 96 and gap.outcome == "listed" and gap.rows == tuple(range(12))


def test_a_label_that_restates_a_number_is_left_out_unless_it_is_named_or_has_its_own_effect():
    table = pull_outs()
    table["size"] = table["db (mm)"].map({10: "small", 12: "medium", 16: "large", 20: "huge"})
    assert select(table, TAU).left_out == {"size": 'it restates "db (mm)"'}
    for tests in (
        select(table, TAU, inputs=["db (mm)", "size", "fc (MPa)"]),
        select(weakened(table, table["size"] == "medium", 0.6), TAU),
    ):
        assert "size" in tests.inputs and any('"size" is one range of "db (mm)"' in each for each in tests.remarks)


def untidy_table(rng, n_specimens):
    """Build a table with replicates, categories and random copies, gaps, unit errors, leaks and labels."""
    table = pull_outs(rng.integers(1000), n_specimens, rng.integers(1, 4), places=rng.integers(1, 3))

    def a_study():
        return table["study"] == rng.choice(table["study"])

    def sometimes():
        return rng.random() < 0.4

    table["surface"] = np.where(table["fc (MPa)"] * 10 % 3 < 1, "ribbed", "sanded")
    table["T (°C)"] = table["le (mm)"] - rng.choice([45, 60])
    table["Vf (%)"] = np.where(a_study(), rng.choice([0.01, 0.125, 0.5]), table["c (mm)"].map({30: 0, 60: 1, 75: 2}))
    if sometimes():
        table = weakened(table, hot := a_study(), rng.choice([0.06, 0.15]))
        table.loc[hot, "T (°C)"] = 300
    if sometimes():
        table.loc[a_study(), rng.choice([TAU, "fc (MPa)", "db (mm)"])] *= rng.choice([0.001, 0.125, 0.2, 8, 145])
    if sometimes():
        table["size"] = "D" + table["db (mm)"].astype(str)
    if sometimes():
        table["z"] = np.log(table[TAU]).round(3)
    elif sometimes():
        table["F (kN)"] = table[TAU] * table["db (mm)"] * table["le (mm)"] * np.pi / 1000
    if sometimes():
        for place, header in enumerate(["c (mm)", "le (mm)"]):  # equally many, in different rows
            table[header] = table[header].mask(table.index % 6 == place)
    for study in (None, "review", "S1"):
        if sometimes():
            block = table[(start := rng.integers(len(table))) : start + rng.integers(1, 20)]
            table = pd.concat([table, block.assign(study=study) if study else block], ignore_index=True)
    return table if rng.random() < 0.8 else table.drop(columns="study")


def in_other_units(table):
    columns = {}
    for header, column in table.items():
        name, unit = split_header(header)
        change = conversion(unit, OTHER_UNITS[unit]) if unit in OTHER_UNITS else None
        columns[f"{name} ({OTHER_UNITS[unit]})" if change else header] = (
            column * change.factor + change.offset if change else column
        )
    return pd.DataFrame(columns)


def outcome(table, target, contents):
    """Return the audit's outcome, with each row given by its content and each column by its name."""
    names = {header: split_header(header)[0] for header in table} | {"": ""}
    tests = audited(table, assign_roles(table, next(h for h in table if names[h] == split_header(target)[0])))

    def content(rows):
        return tuple(sorted(contents[row] for row in rows))

    return {
        "inputs": {names[header]: str(kind) for header, kind in tests.inputs.dtypes.items()},
        "kinds": {names[header]: kind.name for header, kind in tests.kinds.items()},
        "left out": {names[header] for header in tests.left_out},
        "read": content(tests.rows),
        "dropped": content(tests.dropped),
        "copies": Counter((contents[copy.kept_row], contents[copy.row]) for copy in tests.copies),
        "findings": Counter((each.outcome, names[each.header], content(each.rows)) for each in tests.findings),
    }


def assert_alike_in_any_order_and_units(table, target, rng):
    contents = dict(zip(table.index, map(str, table.itertuples(index=False)), strict=True))
    expected = outcome(table, target, contents)
    for changed in (table.sample(frac=1, random_state=rng), table.sample(frac=1, axis=1, random_state=rng)):
        assert outcome(changed, target, contents) == expected
    assert outcome(in_other_units(table), target, contents) == expected
    return expected


def test_order_and_units_change_nothing_that_is_read_set_aside_or_refused():
    rng, seen = np.random.default_rng(0), Counter()
    for n_specimens in [*[48] * 14, 5100]:  # the last is large enough to be sampled
        found = assert_alike_in_any_order_and_units(untidy_table(rng, n_specimens), TAU, rng)
        seen.update(key for key in ("left out", "dropped", "copies") if found[key])
        seen.update({kind for kind, *_ in found["findings"]})
    assert all(seen[key] >= 3 for key in ("left out", "dropped", "copies", "refused", "done", "listed"))
