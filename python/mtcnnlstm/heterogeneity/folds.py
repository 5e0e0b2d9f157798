"""Tests of held-out predictions, whose folds train on each other and so are dependent."""

import numpy as np
from scipy.special import stdtr

from ..core.arrays import Array
from ..core.errors import InputError
from ..inference.estimates import Estimates, count_units
from ..scores.aipw import RowScores

# Fold j's noise shapes the predictions tested in fold k, and the reverse. Where the predictions
# are mostly noise, the two products are the same number, which doubles the variance of their sum.
DEPENDENCE = 2
_FEWEST_UNITS = 3


def fold_rows(folds: Array, weights: Array, clusters: Array | None) -> list[Array]:
    """List the rows of each fold that carry weight."""
    masks = [(folds == fold) & (weights > 0) for fold in np.unique(folds)]
    if min(count_units(mask, clusters) for mask in masks) < _FEWEST_UNITS:
        raise InputError(
            f"Testing held-out predictions needs at least {_FEWEST_UNITS} rows, or clusters, in "
            "each fold. Fit with fewer `folds`, or compare subgroups with group_test()."
        )
    return [np.flatnonzero(mask) for mask in masks]


def varying_effect(scores: RowScores, rows: Array) -> Array:
    """Return a fold's predicted effects, made constant if they differ only by rounding."""
    effect = scores.predicted[rows]
    rounding = 1e-6 * scores.effect.std() + 1e-6 * np.abs(scores.fitted[rows]).max()
    return effect if np.ptp(effect) > rounding else np.full(len(rows), effect.mean())


def one_sided(estimates: Estimates, position: int) -> float:
    """Return the p-value against the alternative that an estimate is positive."""
    error = estimates.error[position]
    return (
        float(stdtr(estimates.df[position], -estimates.value[position] / error))
        if error > 0
        else 1.0
    )
