"""The designs that ship with grf, drawn by grf itself and kept on disk."""

import os
import subprocess
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.designs.base import Design, Draw, OutcomeColumns
from benchmarks.paths import CACHE

CAUSAL = (
    *("simple", "aw1", "aw2", "aw3", "aw3reverse", "ai1", "ai2", "kunzel"),
    *("nw1", "nw2", "nw3", "nw4"),
)
_TEST_ROWS = 1000


def _generate(kind: str, n: int, seed: int) -> pd.DataFrame:
    path = CACHE / "grf-draws" / f"{kind}-{n}-{seed}.csv"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        script = Path(__file__).with_name("grf_causal.R" if kind in CAUSAL else "grf_survival.R")
        subprocess.run(["Rscript", script, kind, str(n), str(seed), unfinished], check=True)
        unfinished.replace(path)
    return pd.read_csv(path)


def _survival(kind: str, n: int, seed: int) -> Draw:
    table = _generate(kind, n, seed)
    horizon = float(table["horizon"].iloc[0])
    return Draw(
        data=table.drop(columns=["cate", "horizon"]),
        static=list(table.filter(regex=r"^x\d+$").columns),
        outcome_columns=[OutcomeColumns("time", "survival", "time_event", horizon)],
        cate=table["cate"].to_frame("time"),
        population_effects=lambda: _generate(kind, 0, 0).mean(),
    )


def _causal(kind: str, n: int, seed: int) -> Draw:
    """Draw the test rows in the same call, since grf rescales each call's effects."""
    table = _generate(kind, n + _TEST_ROWS, seed)
    cate = table.pop("cate").to_frame("y")
    return Draw(
        data=table.iloc[:n],
        static=list(table.filter(regex=r"^x\d+$").columns),
        outcome_columns=[OutcomeColumns("y", "continuous")],
        cate=cate.iloc[:n],
        population_effects=cate.mean,
        test=table.iloc[n:],
        test_cate=cate.iloc[n:],
    )


DESIGNS = [
    *(Design(f"type{k}", "survival", partial(_survival, f"type{k}")) for k in (1, 2, 3, 4)),
    *(Design(kind, "grf", partial(_causal, kind), (1600,), draws=4) for kind in CAUSAL),
]
