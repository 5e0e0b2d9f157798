"""Time each method, in seconds."""

import os
import pickle
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.designs import Draw
from benchmarks.paths import ROOT
from benchmarks.peers.bridge import numeric_features


def cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def machine() -> str:
    """Describe the hardware."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return f"{cores()} cores of {model[1] if model else platform.machine()}"


def _numbers_printed_by(command: Sequence[str | Path], **variables: str) -> list[float]:
    environment = {"RETICULATE_PYTHON": sys.executable} | dict(os.environ) | variables
    run = subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=ROOT, env=environment)
    return [float(word) for word in run.stdout.split()]


def time_python(draws: Sequence[Draw], programs: str) -> list[float]:
    """Time a fit to each draw in one new process, with this folder of compiled `programs`.

    The first time includes start-up and imports.
    """
    jobs = [
        {"data": draw.data, "outcomes": draw.outcomes, "covariates": draw.covariates, "seed": seed}
        for seed, draw in enumerate(draws)
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "jobs.pickle"
        path.write_bytes(pickle.dumps(jobs))
        start = time.time()
        command = sys.executable, "-m", "benchmarks.speed.fresh_process", path
        ends = _numbers_printed_by(command, MTCNNLSTM_PROGRAM_CACHE=programs)
    return [float(seconds) for seconds in np.diff([start, *ends])]


def time_r(draws: Sequence[Draw]) -> list[float]:
    """Time a fit to each draw through the R package, in one R session."""
    outcomes = draws[0].outcome_columns
    forms = {"count": "counts({0.name})", "survival": "Surv({0.name}, {0.event})"}
    terms = [forms.get(outcome.kind, "{0.name}").format(outcome) for outcome in outcomes]
    formula = f"{' + '.join(terms)} ~ {' + '.join(draws[0].static)}"
    horizon = next(outcome.horizon for outcome in outcomes if outcome.horizon)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"{index}.csv" for index in range(len(draws))]
        for draw, file in zip(draws, files, strict=True):
            draw.data.to_csv(file, index=False)
        script = Path(__file__).with_name("through_r.R")
        return _numbers_printed_by(["Rscript", script, ROOT, formula, str(horizon), *files])


def time_doubleml(draw: Draw) -> float:
    """Time DoubleML's interactive model with LightGBM, on each outcome that is not censored."""
    from doubleml import DoubleMLData, DoubleMLIRM
    from lightgbm import LGBMClassifier, LGBMRegressor

    features = numeric_features(draw)
    start = time.perf_counter()
    for outcome in draw.outcome_columns:
        if outcome.kind != "survival":
            data = DoubleMLData(features.join(draw.data[["z", outcome.name]]), outcome.name, "z")
            regressor = LGBMRegressor(n_jobs=cores(), verbose=-1)
            DoubleMLIRM(data, regressor, LGBMClassifier(n_jobs=cores(), verbose=-1)).fit()
    return time.perf_counter() - start
