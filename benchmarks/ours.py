"""Fit mtcnnlstm to a draw, and keep the results under the version of the code that made them."""

import hashlib
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.designs import DESIGNS
from benchmarks.paths import BENCHMARKS, CACHE, CORE, ROOT
from benchmarks.store import Cell, Row, Store

ESTIMATE = ("estimate", "std_error", "conf_low", "conf_high")


def source_hash(*folders: Path) -> str:
    """Hash the Python files under these folders."""
    digest = hashlib.sha256()
    for path in sorted(path for folder in folders for path in folder.rglob("*.py")):
        digest.update(path.relative_to(ROOT).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:12]


def source_key() -> str:
    """Hash the source of the core and of the designs, unless MTCNNLSTM_BENCH_KEY pins the key."""
    return os.environ.get("MTCNNLSTM_BENCH_KEY") or source_hash(CORE, BENCHMARKS / "designs")


def our_store(part: str) -> Store:
    """Return a part's results for the present source. An edit starts an empty store."""
    return Store(CACHE / source_key() / f"{part}.csv")


def default_fit(
    data: pd.DataFrame, outcomes: Sequence[Any], covariates: Sequence[Any], seed: int
) -> Any:
    """Fit the treatment ``"z"`` with the default settings, on one thread."""
    import mtcnnlstm

    # Poor overlap and unsupported rows are part of some designs.
    warnings.simplefilter("ignore", mtcnnlstm.OverlapWarning)
    return mtcnnlstm.fit_mtcnnlstm(
        data,
        outcomes=outcomes,
        treatment="z",
        covariates=covariates,
        seed=seed,
        control=mtcnnlstm.Control(threads=1),
        progress=False,
    )


def measure(cell: Cell) -> list[Row]:
    """Fit a draw, and return each outcome's average effect."""
    draw = DESIGNS[cell.design].draw(cell.n, cell.draw)
    effects = default_fit(draw.data, draw.outcomes, draw.covariates, cell.draw).ate()
    table = effects[["outcome", *ESTIMATE]].assign(checksum=draw.checksum)
    return list(table.assign(truth=draw.ate[table["outcome"]].to_numpy()).to_dict("records"))
