"""The survival designs that ship with grf, drawn by grf itself and kept on disk."""

import os
import subprocess
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.designs.base import Design, Draw, OutcomeColumns
from benchmarks.paths import CACHE


def _generate(kind: str, n: int, seed: int) -> pd.DataFrame:
    path = CACHE / "grf-draws" / f"{kind}-{n}-{seed}.csv"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        script = Path(__file__).with_suffix(".R")
        subprocess.run(["Rscript", script, kind, str(n), str(seed), unfinished], check=True)
        unfinished.replace(path)
    return pd.read_csv(path)


def _draw(kind: str, n: int, seed: int) -> Draw:
    table = _generate(kind, n, seed)
    horizon = float(table["horizon"].iloc[0])
    return Draw(
        data=table.drop(columns=["cate", "horizon"]),
        static=list(table.filter(regex=r"^x\d+$").columns),
        outcome_columns=[OutcomeColumns("time", "survival", "time_event", horizon)],
        cate=table["cate"].to_frame("time"),
        population_effects=lambda: _generate(kind, 0, 0).mean(),
    )


DESIGNS = [
    Design(kind, "survival", partial(_draw, kind)) for kind in ("type1", "type2", "type3", "type4")
]
