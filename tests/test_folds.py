import numpy as np
import pandas as pd
import pytest
from support.builders import simulated_beams

import symfrp as package
from symfrp import GEPRegressor, InputError
from symfrp.assess import cross_predict
from symfrp.fitting.folds import make_folds
from symfrp.fitting.scores import log_error
from symfrp.regression import PowerLawRegressor


def folds_of(table, by_study=True, **options):
    return make_folds(table.iloc[:, 1:-1], table["V (kN)"], table["study"].to_numpy() if by_study else None, **options)


@pytest.fixture
def with_repeat():
    """The last row lists the first test again, under another study and more coarsely rounded."""
    table = simulated_beams()
    repeat = table.iloc[[0]].round(0).assign(study=next(name for name in table["study"] if name != table["study"][0]))
    return pd.concat([table, repeat], ignore_index=True)


def test_folds_never_split_a_study_and_depend_on_the_seed():
    table = simulated_beams()
    drawn = [folds_of(table, seed=seed).numbers for seed in range(5)]
    for numbers in drawn:
        assert table.assign(fold=numbers).groupby("study")["fold"].nunique().max() == 1
        assert sorted(set(numbers)) == [1, 2, 3, 4, 5] and np.bincount(numbers)[1:].min() >= 20
    assert len({numbers.tobytes() for numbers in drawn}) == 5


def test_studies_that_share_a_test_share_a_fold(with_repeat):
    for seed in range(10):
        folds = folds_of(with_repeat, seed=seed)
        assert folds.repeats == [(0, 120)] and folds.numbers[0] == folds.numbers[120]


def test_the_same_inputs_with_another_result_are_not_a_repeat(with_repeat):
    with_repeat.loc[120, "V (kN)"] *= 1.04
    assert folds_of(with_repeat).repeats == []


def test_supplied_folds_are_kept_except_to_join_repeats(with_repeat):
    supplied = pd.factorize(with_repeat["study"])[0]
    assert (folds_of(with_repeat[:120], supplied=supplied[:120]).numbers == supplied[:120]).all()
    folds = folds_of(with_repeat, supplied=supplied)
    assert folds.numbers[0] == folds.numbers[120] and folds.moved == 10
    with pytest.raises(InputError, match="splits the study"):
        folds_of(with_repeat, supplied=np.arange(121) % 5)


def test_dense_tests_are_not_all_mistaken_for_repeats():
    x = np.random.default_rng(0).uniform(1, 2, 500)
    folds = make_folds(pd.DataFrame({"x": x}), 2 * x, np.arange(500) % 10)
    assert folds.repeats == [] and len(set(folds.numbers)) == 5


def test_without_studies_identical_inputs_stay_together():
    table = pd.concat([simulated_beams(40)] * 3, ignore_index=True)
    table["V (kN)"] *= np.linspace(1, 1.1, 120)
    assert (np.ptp(folds_of(table, by_study=False).numbers.reshape(3, 40), axis=0) == 0).all()


@pytest.mark.parametrize("model", [GEPRegressor(max_evaluations=2000), PowerLawRegressor()], ids=["gep", "power law"])
def test_a_held_out_study_does_not_leak_into_its_own_predictions(model):
    table = simulated_beams()
    folds, changed = folds_of(table, n_folds=3).numbers, table["study"] == "lab 3"
    before, after = (
        cross_predict(model, table.iloc[:, 1:-1], y, folds, table["study"].to_numpy()).predicted
        for y in (table["V (kN)"], table["V (kN)"] * np.where(changed, 3, 1))
    )
    assert np.array_equal(before[changed], after[changed]) and not np.array_equal(before, after)


def test_a_level_new_to_its_fold_takes_the_pooled_factor_and_is_counted():
    table = simulated_beams()
    table.loc[table["study"] == "lab 0", "surface"] = "wrapped"
    held_out = cross_predict(PowerLawRegressor(), table.iloc[:, 1:-1], table["V (kN)"], folds_of(table).numbers)
    assert held_out.pooled.tolist() == (table["study"] == "lab 0").tolist() and np.isfinite(held_out.predicted).all()


def test_log_error_clips_and_counts_an_invalid_prediction_as_ten_times_low():
    assert log_error([np.e, 1], [1, 1]) == pytest.approx(0.5**0.5)
    assert log_error([1] * 5, [1e6, 1e-6, 0, -1, np.nan]) == pytest.approx(np.log(10))


def beams_with_fibres_in_all_but_one_study():
    table = simulated_beams(noise=0.03, study_scatter=0.02).drop(columns="surface")
    fibres = np.where(table["study"] == "lab 0", 0, np.random.default_rng(1).uniform(0.25, 1.5, 120).round(2))
    law = 0.002 * table["b (mm)"] * table["d (mm)"] ** 0.75 * np.sqrt(table["f'c (MPa)"]) * np.exp(0.5 * fibres)
    scatter = np.random.default_rng(2).lognormal(0, 0.04, 120)
    return table.drop(columns="V (kN)").assign(**{"x (%)": fibres, "V (kN)": law * scatter})


@pytest.mark.slow
def test_a_fold_allows_for_an_input_that_is_zero_only_in_its_held_out_study():
    table = beams_with_fibres_in_all_but_one_study()
    models = {
        "gep": GEPRegressor(max_evaluations=3000, random_state=0),
        "power": "power-law",
        "anfis": "anfis",
        "svr": "svr",
    }
    result = package.compare(table, "V (kN)", models, codes=[], folds=2, jobs=1, report=False)
    plain = result.predictions[table["study"] == "lab 0"]
    errors = {name: log_error(plain["V (kN)"], plain[name]) for name in models}
    assert max(errors.values()) < 0.25 and errors["power"] < 0.06, errors
