"""The lower layers' use of scikit-learn, and the text that they may store."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support.machine import ROOT

from symfrp.assess.metrics import metrics
from symfrp.data import select
from symfrp.data.cleaning import Cleaning, clean
from symfrp.errors import InputError
from symfrp.fitting.encoding import Encoder
from symfrp.fitting.scores import rmse


def test_a_measure_that_is_not_defined_is_nan_and_no_error():
    assert np.isnan([metrics([1, 2, 3], [1, np.nan, 3])[name] for name in ("R2", "MSE", "RMSE", "MAE")]).all()
    assert np.isnan(metrics([0, 2, 3], [1, 2, 3])["MAPE (%)"])
    assert np.isnan(metrics([2, 2, 2], [2, 2, 2])["R2"])
    assert rmse([1, 2], [1, np.inf]) == np.inf


def test_the_encoder_fills_gaps_and_gives_a_new_level_no_column():
    seen = pd.DataFrame({"bar": ["glass", "carbon", None], "d": [1.0, np.nan, 3.0], "e": [-1.0, 0.0, 1.0]})
    new = pd.DataFrame({"e": [5.0, np.nan], "d": [np.nan, 0.0], "bar": ["basalt", "glass"]})
    expected = np.array([[np.log(2), 5, 0, 0], [np.log(0.001), 0, 0, 1]])
    assert Encoder(log=True).fit(seen).transform(new) == pytest.approx(expected)


def test_the_encoder_does_not_magnify_a_column_that_never_varied():
    encoder = Encoder(scale=True).fit(pd.DataFrame({"t": [0.1] * 3}))
    assert encoder.transform(pd.DataFrame({"t": [0.1, 0.3]})).ravel() == pytest.approx([0, 0.2])


@pytest.mark.slow
def test_using_an_equation_does_not_import_scikit_learn(tmp_path):
    (file := tmp_path / "beam.csv").write_text("b (mm),d (mm),f'c (MPa),a/d,surface\n200,400,36,3,ribbed\n")
    arguments = ["predict", str(ROOT / "tests" / "stored" / "equation-format-1.toml"), str(file)]
    script = (
        "import atexit, sys; from symfrp.cli import main; "
        f"atexit.register(lambda: print('sklearn' in sys.modules)); main({arguments!r})"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[-1]) == (0, "False"), done.stderr


def test_the_row_count_summary_that_an_equation_file_stores_names_no_setting():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"d (mm)": rng.uniform(100, 500, 30), "V (kN)": rng.uniform(40, 90, 30)})
    tally = select(clean(table, Cleaning(exclude_rows=["2-4"])).table, "V (kN)").tally()
    assert "3 excluded by row number" in tally and InputError(tally).settings == []
