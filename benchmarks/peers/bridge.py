"""Hand one draw to a peer in R, and read back what it estimated."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.designs import Draw
from benchmarks.peers.rscript import run_r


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
    train = features.iloc[:n].join(draw.data[["z", *observed]])
    return run_r(Path(__file__).with_name("fit.R"), job, train=train, test=features.iloc[n:])
