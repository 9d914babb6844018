"""Installing as the README says, and the demo from a wheel that is built outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.machine import ROOT

from symfrp import Equation
from symfrp.datasets import load_alkali_ageing
from symfrp.fitting.scores import log_error


def reuse_compiled_kernels(site):
    """Copy the checkout's kernel cache to save half a minute. Numba needs the same file size and time."""
    kernels = Path("symfrp", "gep", "kernels")
    for source in (ROOT / kernels).glob("*.py"):
        os.utime(site / kernels / source.name, ns=(source.stat().st_atime_ns, source.stat().st_mtime_ns))
    (site / kernels / "__pycache__").mkdir()
    for cached in (ROOT / kernels / "__pycache__").glob("*.nb[ic]"):
        shutil.copy(cached, site / kernels / "__pycache__")


@pytest.mark.slow
def test_the_demo_runs_from_a_built_wheel(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT], check=True, capture_output=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    reuse_compiled_kernels(site)
    script = f"import symfrp.cli as cli; assert cli.__file__.startswith({str(site)!r}); cli.main(['demo'])"
    environment = {**os.environ, "PYTHONPATH": str(site)}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Kim and H. Oh" in done.stdout and list((site / "symfrp" / "equations").glob("*.toml"))
    tests, derived = load_alkali_ageing(), Equation.load(tmp_path / "symfrp-demo" / "equation.toml")
    assert len(tests) == 30 and log_error(tests["fu (MPa)"], derived.predict(tests)) < 0.25


@pytest.mark.parametrize("page", ["README.md", "docs/index.md"])
def test_the_lines_for_windows_are_the_same_steps_and_an_intel_mac_is_told_its_limit(page):
    """The PowerShell that Windows ships cannot parse &&, so each step has its own line."""
    text = (ROOT / page).read_text(encoding="utf-8")
    steps = re.split(" && |\n", re.search(r"```sh\n(.*?)\n```", text, re.DOTALL)[1])
    expected = [step.replace("python3", "py").replace(".venv/bin/", ".\\.venv\\Scripts\\") for step in steps]
    assert "symfrp propose" in steps[-1]
    assert re.search(r"```powershell\n(.*?)```", text, re.DOTALL)[1].splitlines() == expected
    assert "Intel Mac" in text and "3.13 at most" in text
