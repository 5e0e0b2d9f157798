"""The README's examples run, and print what it shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def blocks(language):
    found = re.findall(f"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    return "\n".join(found)


def test_the_python_example_recovers_the_simulated_effects(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("python"), names)
    table = names["fit"].ate().set_index("outcome")
    for outcome, truth in names["study"].ate.items():
        assert abs(table.at[outcome, "estimate"] - truth) < 3 * table.at[outcome, "std_error"]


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
