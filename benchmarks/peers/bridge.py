"""Hand one draw to a peer in R, and read back what it estimated."""

import json
import subprocess
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.designs import Draw


def numeric_features(draw: Draw) -> pd.DataFrame:
    """Return the covariates as numbers, for the training rows and then any test rows."""
    rows = draw.data if draw.test is None else pd.concat([draw.data, draw.test])
    readings = draw.history.columns if draw.history else ()
    return pd.get_dummies(rows[[*draw.static, *readings]], dtype=float)


def fit_peer(
    method: str, draw: Draw, *, seed: int, threads: int = 1, intervals: bool = False
) -> dict[str, Any]:
    """Fit ``"grf"``, ``"grf_fpca"`` or ``"bart"`` at its defaults.

    Returns
    -------
    dict
        ``seconds``, without R's start-up, and ``outcomes``. Each outcome has its average effect's
        ``estimate`` and ``std_error``, the ``cate`` of the judged rows and, from a forest asked
        for `intervals`, their ``cate_variance``.
    """
    features, n = numeric_features(draw), len(draw.data)
    observed = [c for o in draw.outcome_columns for c in (o.name, o.event) if c is not None]
    job = {
        "method": method,
        "seed": seed,
        "threads": threads,
        "intervals": intervals,
        "test": draw.test is not None,
        "features": list(features.columns),
        "outcomes": [asdict(outcome) for outcome in draw.outcome_columns],
        "history": asdict(draw.history) if draw.history else None,
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "job.json").write_text(json.dumps(job))
        train = features.iloc[:n].join(draw.data[["z", *observed]])
        train.to_csv(folder / "train.csv", index=False)
        features.iloc[n:].to_csv(folder / "test.csv", index=False)
        subprocess.run(["Rscript", Path(__file__).with_name("fit.R"), folder], check=True)
        result: dict[str, Any] = json.loads((folder / "result.json").read_text())
    return result
