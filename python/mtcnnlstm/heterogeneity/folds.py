"""Tests of held-out predictions, whose folds train on each other and so are dependent."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

from ..arrays import Array
from ..effects.influence import Estimates, count_units
from ..errors import InputError
from ..scores.aipw import Scores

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


def varying_effect(scores: Scores, rows: Array) -> Array:
    """Return a fold's predicted effects, made constant if they differ only by rounding."""
    effect = scores.predicted[rows]
    rounding = 1e-6 * scores.effect.std() + 1e-6 * np.abs(scores.fitted[rows]).max()
    return effect if np.ptp(effect) > rounding else np.full(len(rows), effect.mean())


def one_sided(found: Estimates, position: int) -> float:
    """Return the p-value against the alternative that an estimate is positive."""
    error = found.error[position]
    return float(stdtr(found.df[position], -found.value[position] / error)) if error > 0 else 1.0


def combined(splits: Sequence[Sequence[float]]) -> float:
    """Combine the p-values of each split's folds, by rules that hold under any dependence.

    Bonferroni's rule joins the folds, and Rueger's, about twice the median, joins the splits.
    """
    each = np.sort([len(folds) * min(folds) for folds in splits])
    middle = -(-len(each) // 2)
    return min(float(each[middle - 1]) * len(each) / middle, 1.0)
