"""The error measures that every method is judged by."""

import numpy as np
from numpy.typing import ArrayLike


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
