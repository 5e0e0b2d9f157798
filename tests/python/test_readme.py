"""The README's examples run, and print what it shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


def blocks(language):
    found = re.findall(f"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    return "\n".join(found)


def test_the_python_example_agrees_with_least_squares(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("python"), names)
    data, effect = names["study"].data, names["fit"].ate().iloc[0]
    # The true model of y1 is linear, so least squares is the best that this draw allows.
    design = data[["z", "x1", "x3"]].assign(one=1)
    best = np.linalg.lstsq(design, data["y1"], rcond=None)[0][0]
    assert effect["estimate"] == pytest.approx(best, abs=effect["std_error"] / 2)
    assert (tmp_path / "effects.png").stat().st_size > 0


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="R is not installed")
def test_the_r_example_runs_and_its_estimate_is_the_one_shown(tmp_path):
    code = blocks("r")
    script = f"pkgload::load_all(commandArgs(TRUE), quiet = TRUE)\n{code}\ncat('', coef(fit))"
    (tmp_path / "example.R").write_text(script)
    run = subprocess.run(
        ["Rscript", "example.R", ROOT],
        cwd=tmp_path,
        env=os.environ | {"RETICULATE_PYTHON": sys.executable},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    shown, error = map(float, re.search(r"#>.*time +rmst +(\S+) +(\S+)", code).groups())
    # Other processors round differently, and training magnifies that.
    assert float(run.stdout.split()[-1]) == pytest.approx(shown, abs=error / 4)
