"""The demo, installed from a wheel that is built from a source archive, outside the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT

from symfrp import Equation
from symfrp.datasets import load_alkali_ageing
from symfrp.fitting.scores import log_error


@pytest.mark.slow
def test_the_demo_runs_from_a_built_wheel(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT], check=True, capture_output=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    script = f"import symfrp.cli as cli; assert cli.__file__.startswith({str(site)!r}); cli.main(['demo'])"
    environment = {**os.environ, "PYTHONPATH": str(site)}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Kim and H. Oh" in done.stdout and list((site / "symfrp" / "equations").glob("*.toml"))
    tests, derived = load_alkali_ageing(), Equation.load(tmp_path / "symfrp-demo" / "equation.toml")
    assert len(tests) == 30 and log_error(tests["fu (MPa)"], derived.predict(tests)) < 0.25
