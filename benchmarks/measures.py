"""The error measures that every method is judged by."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from benchmarks.store import Row


def rmse(errors: ArrayLike) -> float:
    """Return the root mean squared error, which is missing if any error is."""
    return float(np.sqrt(np.mean(np.asarray(errors, dtype=float) ** 2)))


def interval_measures(low: ArrayLike, high: ArrayLike, truth: ArrayLike) -> dict[str, float]:
    """Judge 95% intervals. The score is the width plus 40 times any miss (Gneiting and Raftery)."""
    truth = np.asarray(truth)
    below, above = np.asarray(low) - truth, truth - np.asarray(high)
    width, miss = -(below + above), np.maximum(np.maximum(below, above), 0)
    return {
        "cate_coverage": float(np.mean(miss == 0)),
        "cate_width": float(np.mean(width)),
        "cate_score": float(np.mean(width + 40 * miss)),
    }


def root_pehe(predicted: ArrayLike, truth: ArrayLike) -> float:
    """Return the root mean squared error of individual effects."""
    return rmse(np.asarray(predicted) - np.asarray(truth))


def judged(result: str, table: pd.DataFrame, truth: Any, jointly: bool = False) -> Iterator[Row]:
    """Give each outcome of a table its error, and say whether its intervals held its `truth`."""
    for outcome, part in table.groupby("outcome", sort=False):
        true = np.ravel(truth[outcome])
        covered = (part["conf_low"] <= true) & (true <= part["conf_high"])
        yield {
            "outcome": outcome,
            "result": result,
            "error": rmse(part["estimate"] - true),
            "covered": covered.all() * 1.0 if jointly else covered.mean(),
            "unbounded": np.isinf(part["conf_high"]).mean(),
        }
