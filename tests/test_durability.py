import numpy as np
import pandas as pd
import pytest
from support.ageing import COLUMNS, DAYS, HEAT, NOISE, SHIFTED, SIMULATED

from symfrp import Equation
from symfrp.datasets import load_alkali_ageing
from symfrp.durability import LAWS, AgeingTests, fit_ageing
from symfrp.durability.reduction import fib_40, huang_aboutaha, time_shift
from symfrp.equation import check, trends
from symfrp.workflows.durability.ageing_tests import read_ageing


@pytest.mark.slow
@pytest.mark.parametrize("law", LAWS)
def test_a_known_activation_energy_is_recovered_from_simulated_tests(law):
    assert fit_ageing(AgeingTests(HEAT, DAYS, SIMULATED[law]), law, with_band=False).constants["Ea"] == pytest.approx(
        60, abs=1e-3
    )
    fit = fit_ageing(AgeingTests(HEAT, DAYS, SIMULATED[law] + NOISE), law)
    _, low, high = fit.activation_energy
    assert 52 < low < 60 < high < 70
    retention, (middle, least, most) = fit.equation(20, 3650), fit.retention(20, 3650)
    assert (
        retention.predict({"T (°C)": 20, "t (day)": 3650})[0] == pytest.approx(middle, rel=1e-3)
        and least < middle < most
    )
    assert check(retention).defined.status == "proved" and trends(retention)["t (day)"].direction == -1


def test_the_worked_examples():
    assert time_shift(60, 60, 20) == pytest.approx(19.213, abs=5e-4)
    for law, plateau, expected in (("exponential", 0, 38.7), ("plateau", 50, 69.3)):
        tests = AgeingTests(HEAT, DAYS, plateau + (100 - plateau) * np.exp(-SHIFTED / 1000))
        assert fit_ageing(tests, law, with_band=False).retention(20, 50 * 365.25)[0] == pytest.approx(
            expected, abs=0.06
        )
    assert [fib_40(15, "moist", 20, 50, extra) for extra in (0, 2)] == pytest.approx([0.5945, 0.4295], abs=5e-5)
    assert huang_aboutaha(0.1, 0.1, 50, 0.5) == pytest.approx(0.760, abs=5e-4)


@pytest.mark.slow
def test_dropping_untestable_specimens_is_unsafe_and_censoring_is_not():
    rng, truth, errors = np.random.default_rng(0), 100 * np.exp(-SHIFTED / 200), []
    for _ in range(15):
        drawn = truth + rng.normal(0, 8, len(truth))
        kept = drawn > 45
        both = (
            AgeingTests(HEAT, DAYS, np.where(kept, drawn, np.nan), 45),
            AgeingTests(HEAT[kept], DAYS[kept], drawn[kept]),
        )
        errors.append([fit_ageing(each, with_band=False).retention(60, 180)[0] - 100 * np.exp(-0.9) for each in both])
    censored, dropped = np.mean(errors, axis=0)
    assert abs(censored) < 1.5 and dropped > 3


@pytest.mark.slow
def test_the_demo_data_before_censoring():
    sets = read_ageing(load_alkali_ageing(), "fu (MPa)", "t (day)", "T (°C)", by="fibre", series=["D (mm)"])
    for tests in sets.values():
        energy, low, high = fit_ageing(tests).activation_energy
        assert 25 < low < 40 < energy < 55 < high < 80
    assert sets["BFRP"].retention[0] == pytest.approx(100 * 953.9 / 1067.2)


@pytest.mark.slow
def test_the_command_on_tests_and_on_its_own_model(symfrp, tmp_path):
    done = symfrp("durability", "alkali_ageing", "--out", tmp_path, "--life", 1)
    assert (
        done.status == 0 and "BFRP: 2 empty results counted as too degraded" in done.out and "ACI 440.11-22" in done.out
    )
    model = tmp_path / "retention-gfrp-exponential.toml"
    again = symfrp("durability", model, *COLUMNS[2:], "--out", tmp_path / "again")
    energy = Equation.load(tmp_path / "again" / "retention-all_tests-exponential.toml").parameters[0].value
    assert "there is no band" in again.out and energy == pytest.approx(
        Equation.load(model).parameters[0].value, rel=1e-3
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("heat", "message"),
    [
        (np.full(36, 40.0), "one temperature"),
        (85 - HEAT, "does not clearly speed up"),
        (np.tile([25, 40, 60], 12), "speed up"),
    ],
)
def test_it_refuses_to_extrapolate_without_acceleration(symfrp, tmp_path, heat, message):
    table = pd.DataFrame({"T (°C)": heat, "t (day)": DAYS, "kept (%)": SIMULATED["exponential"] + NOISE})
    table.to_csv(tmp_path / "tests.csv", index=False)
    assert symfrp("durability", tmp_path / "tests.csv", *COLUMNS, "--out", tmp_path / "out").refused(message)
